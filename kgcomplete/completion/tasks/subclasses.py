"""Which broader classes does a class belong under?"""

import re
from dataclasses import replace

import numpy as np
from scipy.sparse import csr_array

from kgcomplete.completion.tasks.base import Plan, Task
from kgcomplete.methods.sharing import shared
from kgcomplete.methods.subclasses.hierarchy import Hierarchy
from kgcomplete.methods.text import words
from kgcomplete.model.matrices import entries, ones_where, overlap, transitive_closure
from kgcomplete.model.settings import Effort
from kgcomplete.model.snapshot import Snapshot
from kgcomplete.model.terms import Term
from kgcomplete.model.triples import ANY, Ids, Mask, Triples, TripleSet, distinct, stack
from kgcomplete.model.vocabulary import DISJOINT, NOTHING, SUBCLASS, THING, TYPE, term

_SHARE = 1 / 8
_ORPHANS, _ORPHANED = 25, (0.02, 0.25)  # Classes to leave without a parent in all, within these shares.
_FEW_FACTS = 150
_EFFORTS = {"quick": (4, 2000), "normal": (24, 10_000), "thorough": (48, 40_000)}  # Most trials, and facts in all.
_NEGATION = re.compile(r"\b(?:non|un|anti|pseudo) ?")
_PROPERTY_DECLARATIONS = ("rdf:Property", "owl:ObjectProperty", "owl:DatatypeProperty")


class Subclasses(Task):
    name = "subclasses"

    def plan(self, graph: Snapshot, effort: Effort) -> Plan:
        """A small share keeps trials close to the graph as it is. A tiny hierarchy has too few facts to divide so."""
        facts = len(self.facts(graph))
        trials = 20 if effort == "thorough" else 5
        plan = Plan(1 / 5, trials, top=10, trees=60, only_hidden=True, ceiling=0.95, least_missing=0.03)
        if facts < _FEW_FACTS:
            return plan
        trials, most_hidden = _EFFORTS[effort]
        trials = int(np.clip(most_hidden // (facts * _SHARE), 2, trials))
        questions = min(facts // 4, 8000)  # Those with a hidden answer, and as many others.
        return replace(plan, share=_SHARE, trials=trials, trial_questions=questions, trees=150, averaged=True)

    def facts(self, graph: Snapshot) -> Triples:
        stated = graph.hierarchy_facts[graph.stated.contains(graph.hierarchy_facts)]
        s, o = graph.derive(Hierarchy).standing_for[stated[:, ::2].T]
        direct = (entries(graph.parents, s, o) > 0) & graph.guessable[s] & graph.guessable[o]
        return distinct(stack(s, graph.derive(_properties)[s], o)[direct])

    def without(self, graph: Snapshot, hidden: Triples, random: np.random.Generator) -> Triples:
        """Most classes end up one level too high, and a few lose that branch of the hierarchy altogether."""
        hierarchy = graph.derive(Hierarchy)
        same, orphaned = hierarchy.equivalents, np.clip(_ORPHANS / max(hierarchy.parents.nnz, 1), *_ORPHANED)
        lifted = graph.matrix(hidden[random.random(len(hidden)) >= orphaned]) @ same @ hierarchy.parents
        left = transitive_closure(ones_where(graph.parents - same @ graph.matrix(hidden) @ same) + lifted + same)
        # Sources often spell out distant ancestors too, and these would give the hidden steps away.
        asserted = graph.unmirrored(graph.asserted)
        placing = np.flatnonzero(TripleSet(graph.hierarchy_facts).contains(asserted))
        kept = np.delete(graph.asserted, placing[entries(left, *asserted[placing, ::2].T) == 0], axis=0)
        (lower, upper), properties, ends = lifted.nonzero(), graph.derive(_properties), hidden[:, ::2].ravel()
        still_classes = stack(ends, properties[ends], graph.terms.id(THING))
        return distinct(np.concatenate([kept, stack(lower, properties[lower], upper), still_classes]))

    def questions(self, graph: Snapshot) -> Triples:
        """A class that the graph only points to, such as one of another vocabulary, is not the user's to place."""
        classes = np.flatnonzero(graph.derive(_placeable))
        classes = classes[graph.derive(Hierarchy).standing_for[classes] == classes]
        if np.isin(classes, graph.attributes[:, 0]).mean() > 0.5:
            classes = classes[np.isin(classes, np.concatenate([graph.asserted[:, 0], graph.type_facts[:, 2]]))]
        return stack(classes, graph.derive(_properties)[classes], ANY)

    def holds(self, graph: Snapshot, triples: Triples) -> Mask:
        return entries(graph.ancestors, triples[:, 0], triples[:, 2]) > 0

    def telling(self, graph: Snapshot, triples: Triples) -> Mask:
        """Pairs of siblings. Other gaps, such as a class without a parent, are rarer in life than in a trial."""
        siblings: Mask = overlap(graph.parents, triples[:, 0], graph.parents, triples[:, 2]) > 0
        return siblings

    def is_sensible(self, graph: Snapshot, triples: Triples) -> Mask:
        hierarchy, properties = graph.derive(Hierarchy), graph.derive(_properties)
        (s, o), up, names = hierarchy.standing_for[triples[:, ::2].T], hierarchy.up, shared(graph, _names)
        sensible: Mask = graph.derive(_placeable)[triples[:, ::2]].all(axis=1) & ~graph.derive(_left_to_deduction)[o]
        sensible &= (properties[s] == properties[o]) & (entries(up, o, s) == 0)
        sensible &= names[s] != names[o]  # Duplicates, homonyms or opposites.
        sensible &= overlap(up, o, graph.derive(_excluded), s) == 0
        return sensible


def _placeable(graph: Snapshot) -> Mask:
    """Classes, but for unsatisfiable ones and properties that a stray axiom made into classes."""
    under, types = graph.having(SUBCLASS), graph.having(TYPE)
    empty = under[under[:, 2] == graph.terms.id(NOTHING), 0]
    properties = types[np.isin(types[:, 2], graph.terms.ids(map(term, _PROPERTY_DECLARATIONS))), 0]
    classes = np.setdiff1d(graph.classes, np.concatenate([empty, properties]))
    return np.isin(np.arange(len(graph.terms)), classes) & graph.guessable


def _left_to_deduction(graph: Snapshot) -> Mask:
    """Classes with a logical definition, under which the authors put nothing by hand."""
    s, p, o = graph.asserted.T
    defined = s[(p == graph.terms.id(term("owl:equivalentClass"))) & ~graph.terms.is_iri[o]]
    return np.isin(np.arange(graph.size), np.setdiff1d(defined, o[p == graph.terms.id(SUBCLASS)]))


def _names(graph: Snapshot) -> Ids:
    """A number for each class, the same for those whose labels are equal, or equal but for a negation."""
    labels = [_NEGATION.sub("", " ".join(words(graph.label(c)))) for c in graph.classes.tolist()]
    numbers = np.zeros(graph.size, np.int32)
    numbers[graph.classes] = np.unique(np.array(labels, object), return_inverse=True)[1]
    return numbers


def _properties(graph: Snapshot) -> Ids:
    """By term, the hierarchy property that a class is written in, and ANY for what is not a class."""
    used, types = graph.having(*graph.settings.hierarchy_properties), graph.having(TYPE)
    properties = np.full(len(graph.terms), ANY, np.int32)
    ranked = sorted(np.unique(used[:, 1]).tolist(), key=lambda p: np.count_nonzero(used[:, 1] == p))
    properties[graph.classes] = ranked[-1] if ranked else graph.terms.id(SUBCLASS)
    for kind, predicate in ((term("owl:Class"), SUBCLASS), (term("skos:Concept"), term("skos:broader"))):
        if predicate in graph.settings.hierarchy_properties:
            properties[types[types[:, 2] == graph.terms.id(kind), 0]] = graph.terms.id(predicate)
    for predicate in ranked:
        properties[graph.hierarchy_facts[graph.hierarchy_facts[:, 1] == predicate, ::2]] = predicate
    return properties


def _excluded(graph: Snapshot) -> csr_array:
    """From each class to those that it or an ancestor is disjoint with, and to those that SKOS calls related."""

    def either_way(predicate: Term) -> csr_array:
        stated = graph.having(predicate)
        pairs = hierarchy.equivalents @ graph.matrix(stated[stated[:, 2] < graph.size]) @ hierarchy.equivalents
        return pairs + pairs.T

    hierarchy = graph.derive(Hierarchy)
    return ones_where(hierarchy.up @ either_way(DISJOINT) + either_way(term("skos:related")))
