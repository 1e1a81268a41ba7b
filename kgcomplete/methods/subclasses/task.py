"""Which broader classes does a class belong under?"""

import numpy as np
from scipy.sparse import csr_array

from kgcomplete.methods.arrivals import per_subject, subjects
from kgcomplete.methods.candidates import ELSEWHERE, Situations
from kgcomplete.methods.subclasses.opposites import opposites
from kgcomplete.methods.subclasses.resemblance import nearest_classes
from kgcomplete.methods.subclasses.taxonomy import Taxonomy
from kgcomplete.methods.subclasses.texts import ClassTexts, asked_texts, have_same_label
from kgcomplete.methods.task import Plan, Task, class_counts, in_families, usual_most
from kgcomplete.model.matrices import (
    entries,
    highest,
    indicator,
    ones_where,
    overlap,
    scale_columns,
    strongest,
    transitive_closure,
)
from kgcomplete.model.settings import Effort
from kgcomplete.model.snapshot import Snapshot
from kgcomplete.model.terms import Term
from kgcomplete.model.triples import ANY, Floats, Ids, Mask, Triples, TripleSet, asking_for_object, distinct, stack
from kgcomplete.model.vocabulary import DISJOINT, NOTHING, SUBCLASS, THING, TYPE, term

_SHARE = 1 / 8
_FAMILIAR = 0.1  # A cosine. Being more alike than this does not make having a parent likelier.
_FEW_FACTS = 150
_MOST_SIBLINGS = 500  # Of one family, the classes that a trial may choose as a wrong parent.
_EFFORTS = {"quick": (4, 2000), "normal": (16, 8000), "thorough": (48, 40_000)}  # Most trials, and facts in all.
# What becomes of a class whose parent is hidden: it stays under that parent's parents, or goes under a class near
# the parent, or just loses that parent.
_LIFTED, _MOVED, _DROPPED = range(3)
_FATES = 0.75, 0.15, 0.1
_PROPERTY_DECLARATIONS = ("rdf:Property", "owl:ObjectProperty", "owl:DatatypeProperty")


class Subclasses(Task):
    """The kinds of gap: 0 is one step down from where the class is, and 1 further down in its branch."""

    name = "subclasses"
    answers_are_classes = True
    asks_about_classes = True
    excerpt = ClassTexts
    exceptions = 0.02  # Where a class goes is partly a matter of convention.

    def plan(self, graph: Snapshot, effort: Effort) -> Plan:
        """A small share keeps trials close to the graph as it is. A tiny hierarchy has too few facts to divide so."""
        facts = len(self.facts(graph))
        if facts < _FEW_FACTS:
            return Plan(1 / 5, trials=20 if effort == "thorough" else 10, top=10)
        trials, most_hidden = _EFFORTS[effort]
        trials = int(np.clip(most_hidden // (facts * _SHARE), 2, trials))
        return Plan(_SHARE, trials, top=10, trial_questions=min(facts // 2, 8000))

    def facts(self, graph: Snapshot) -> Triples:
        stated = graph.hierarchy_facts[graph.stated.contains(graph.hierarchy_facts)]
        s, o = graph.derive(Taxonomy).representative[stated[:, ::2].T]
        direct = (entries(graph.parents, s, o) > 0) & graph.guessable[s] & graph.guessable[o]
        return distinct(stack(s, graph.derive(_properties)[s], o)[direct])

    def stripped(self, graph: Snapshot, facts: Triples, share: float, random: np.random.Generator) -> Mask:
        classes = (random.random(graph.size) < share / 2) | in_families(graph, facts, share / 2, random)
        stripped: Mask = classes[facts[:, 0]]
        return stripped

    def without(self, graph: Snapshot, hidden: Triples, stripped: Triples, random: np.random.Generator) -> Triples:
        """A class whose parent is hidden ends up one level too high."""
        return _rearranged(graph, np.concatenate([hidden, stripped]), _lifted(graph, hidden))

    def in_trial(self, graph: Snapshot, hidden: Triples, stripped: Triples, random: np.random.Generator) -> Triples:
        """Some end up in another branch instead, or just lose that parent. A stripped leaf keeps only its text."""
        fates = random.choice(len(_FATES), len(hidden), p=_FATES)
        instead = _lifted(graph, hidden[fates == _LIFTED]) + _moved(graph, hidden[fates == _MOVED], random)
        new = stripped[graph.derive(Taxonomy).child_counts[stripped[:, 0]] == 0, 0]
        asserted = _rearranged(graph, np.concatenate([hidden, stripped]), instead)
        is_link = (asserted[:, 2] < graph.size) & (asserted[:, 2] != graph.terms.id(THING))
        return asserted.compress(~(is_link & np.isin(asserted[:, ::2], new).any(axis=1)), axis=0)

    def questions(self, graph: Snapshot) -> Triples:
        """A class that the graph only points to, such as one of another vocabulary, is not the user's to place."""
        classes = np.flatnonzero(graph.derive(_placeable))
        classes = classes[graph.derive(Taxonomy).representative[classes] == classes]
        if np.isin(classes, graph.attributes[:, 0]).mean() > 0.5:
            classes = classes[np.isin(classes, np.concatenate([graph.asserted[:, 0], graph.type_facts[:, 2]]))]
        return stack(classes, graph.derive(_properties)[classes], ANY)

    def holds(self, graph: Snapshot, triples: Triples) -> Mask:
        return entries(graph.ancestors, triples[:, 0], triples[:, 2]) > 0

    def is_sensible(self, graph: Snapshot, triples: Triples) -> Mask:
        taxonomy, properties = graph.derive(Taxonomy), graph.derive(_properties)
        s, o = taxonomy.representative[triples[:, ::2].T]
        sensible: Mask = graph.derive(_placeable)[triples[:, ::2]].all(axis=1) & ~graph.derive(_left_to_deduction)[o]
        sensible &= (properties[s] == properties[o]) & (entries(taxonomy.up, o, s) == 0)
        sensible &= ~have_same_label(graph, s, o)  # Duplicates or homonyms.
        sensible &= overlap(taxonomy.up, o, graph.derive(_excluded), s) == 0
        sensible &= overlap(taxonomy.up, o, graph.derive(opposites), s) == 0
        return sensible

    def situations(self, graph: Snapshot, triples: Triples) -> Situations:
        taxonomy = graph.derive(Taxonomy)
        lower, upper = taxonomy.representative[triples[:, ::2].T]
        questions = asking_for_object(triples)
        is_open = self.answer_counts(graph, questions) == 0
        is_sibling = overlap(taxonomy.parents, lower, taxonomy.parents, upper) > 0
        is_in_branch = overlap(taxonomy.parents, lower, taxonomy.ancestors, upper) > 0
        kind = np.select([is_sibling | is_open, is_in_branch], [0, 1], ELSEWHERE).astype(np.int32)
        described = subjects(graph).derive(_statements)[lower]
        return Situations(questions, is_open, self.most_answers(graph, questions), upper, kind, described)

    def answer_counts(self, graph: Snapshot, questions: Triples) -> Ids:
        return class_counts(graph.parents, questions)

    def most_answers(self, graph: Snapshot, questions: Triples) -> Ids:
        return np.full(len(questions), graph.derive(_most_parents), np.int32)

    def familiarity(self, graph: Snapshot, questions: Triples) -> Floats:
        """How like a class in the hierarchy it is, and how little lies under it: a root has no parent."""
        lower = questions[:, 0]
        below = graph.derive(Taxonomy).sizes[lower]
        return np.column_stack([graph.derive(_likeness_to_placed)[lower], -below]).astype(np.float32)


def _rearranged(graph: Snapshot, gone: Triples, instead: csr_array) -> Triples:
    """The asserted triples, with some parents gone and others in their place."""
    same = graph.derive(Taxonomy).equivalents
    properties = graph.derive(_properties)
    left = transitive_closure(ones_where(graph.parents - same @ graph.matrix(gone) @ same) + instead + same)
    # Sources often spell out distant ancestors too, and these would give the hidden steps away.
    asserted = graph.unmirrored(graph.asserted)
    placing = np.flatnonzero(TripleSet(graph.hierarchy_facts).contains(asserted))
    kept = np.delete(graph.asserted, placing[entries(left, *asserted[placing, ::2].T) == 0], axis=0)
    lower, upper = instead.nonzero()
    still_classes = stack(graph.classes, properties[graph.classes], graph.terms.id(THING))
    return distinct(np.concatenate([kept, stack(lower, properties[lower], upper), still_classes]))


def _lifted(graph: Snapshot, facts: Triples) -> csr_array:
    taxonomy = graph.derive(Taxonomy)
    return graph.matrix(facts) @ taxonomy.equivalents @ taxonomy.parents


def _moved(graph: Snapshot, facts: Triples, random: np.random.Generator) -> csr_array:
    """From the class of each fact to a wrong parent: a sibling, an uncle or a cousin of the right one."""
    taxonomy = graph.derive(Taxonomy)
    lower, _, upper = facts.T
    weights = taxonomy.child_counts + 0.1  # Large classes are chosen most.
    children = strongest(scale_columns(taxonomy.children, weights), _MOST_SIBLINGS)
    grandparents = taxonomy.parents[upper]
    uncles = grandparents @ taxonomy.parents @ children
    near = ones_where(uncles + (grandparents + uncles) @ children)
    rows, others = near.nonzero()
    is_above = entries(taxonomy.up, lower[rows], others) > 0
    is_below = entries(taxonomy.up, others, upper[rows]) > 0
    is_wrong = ~is_above & ~is_below
    near = indicator(rows[is_wrong], others[is_wrong], near.shape)
    near.data = random.random(near.nnz, np.float32) ** (1 / weights[near.indices])
    rows, wrong = strongest(near, 1).nonzero()
    return indicator(lower[rows], wrong, graph.parents.shape)


def _most_parents(graph: Snapshot) -> int:
    return usual_most(graph.derive(Taxonomy).parents)


def _statements(graph: Snapshot) -> Floats:
    """Other than its place in the hierarchy."""
    others = graph.asserted[~np.isin(graph.asserted[:, 1], graph.terms.ids(graph.settings.hierarchy_properties))]
    return np.bincount(others[:, ::2].ravel(), minlength=graph.size)[: graph.size].astype(np.float32)


@per_subject
def _likeness_to_placed(graph: Snapshot) -> Floats:
    taxonomy = graph.derive(Taxonomy)
    is_placed = taxonomy.up.sum(axis=1) + taxonomy.sizes > 2
    return highest(scale_columns(graph.derive(asked_texts).derive(nearest_classes), is_placed)).clip(max=_FAMILIAR)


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


def _properties(graph: Snapshot) -> Ids:
    """By term, the hierarchy property that a class is written in, and ANY for what is not a class."""
    used = graph.having(*graph.settings.hierarchy_properties)
    types = graph.having(TYPE)
    properties = np.full(len(graph.terms), ANY, np.int32)
    ranked = sorted(np.unique(used[:, 1]).tolist(), key=lambda p: np.count_nonzero(used[:, 1] == p))
    properties[graph.classes] = ranked[-1] if ranked else graph.terms.id(SUBCLASS)
    if ranked[-1:] == [graph.terms.id(term("skos:broader"))]:
        # A thesaurus has classes too, such as that of its concepts, and they are not concepts.
        true_classes = np.union1d(types[:, 2], graph.declared("rdfs:Class"))
        properties[np.intersect1d(true_classes, graph.classes)] = graph.terms.id(SUBCLASS)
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
        pairs = taxonomy.equivalents @ graph.matrix(stated[stated[:, 2] < graph.size]) @ taxonomy.equivalents
        return pairs + pairs.T

    taxonomy = graph.derive(Taxonomy)
    return ones_where(taxonomy.up @ either_way(DISJOINT) + either_way(term("skos:related")))
