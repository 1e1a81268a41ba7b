"""Which classes does a thing belong to?"""

import numpy as np
from scipy.sparse import csr_array

from kgcomplete.completion.tasks.base import SINGLE_VALUED, Plan, Task
from kgcomplete.model.matrices import entries, ones_where
from kgcomplete.model.settings import Effort
from kgcomplete.model.snapshot import Snapshot
from kgcomplete.model.triples import ANY, Ids, Mask, Triples, TripleSet, distinct, stack
from kgcomplete.model.vocabulary import SUBPROPERTY, TYPE, term


class Types(Task):
    name = "types"

    def plan(self, graph: Snapshot, effort: Effort) -> Plan:
        count = len(self.facts(graph))
        # Small graphs need more trials to give enough examples. Trees then learn the very candidates by heart.
        trials = int(np.clip(2 * round(20_000 / count), 4, 10))
        if effort == "quick" and count > 1000:
            return Plan(0.2, 2, top=3, trial_questions=8000, trees=60)
        repeats = 3 if effort == "thorough" else 1
        return Plan(0.1, trials * repeats, top=5, trial_questions=8000, trees=120, averaged=trials * repeats == 4)

    def facts(self, graph: Snapshot) -> Triples:
        stated = graph.type_facts[graph.stated.contains(graph.type_facts)]
        return stated[entries(graph.own_types, stated[:, 0], stated[:, 2]) > 0]

    def without(self, graph: Snapshot, hidden: Triples, random: np.random.Generator) -> Triples:
        """Half of the hidden types leave the parent class behind, as when someone knew less, and half nothing."""
        gone, own = graph.matrix(hidden), graph.own_types
        vaguer = graph.matrix(hidden[random.random(len(hidden)) < 0.5]) @ graph.parents
        # Sources often spell out a type's superclasses too, and these would give it away.
        erased = ones_where(graph.with_ancestors(gone) - graph.with_ancestors(ones_where(own - gone) + vaguer))
        asserted = graph.unmirrored(graph.asserted)
        typing = np.flatnonzero(TripleSet(graph.type_facts).contains(asserted))
        dropped = typing[entries(erased, asserted[typing, 0], asserted[typing, 2]) > 0]
        return distinct(np.concatenate([np.delete(graph.asserted, dropped, axis=0), _triples(graph, vaguer)]))

    def questions(self, graph: Snapshot) -> Triples:
        return stack(np.flatnonzero(graph.derive(_individuals)), graph.derive(_property), ANY)

    def holds(self, graph: Snapshot, triples: Triples) -> Mask:
        return entries(graph.types, triples[:, 0], triples[:, 2]) > 0

    def is_sensible(self, graph: Snapshot, triples: Triples) -> Mask:
        s, _, o = triples.T
        sensible: Mask = graph.derive(_individuals)[s] & graph.guessable[o] & np.isin(o, graph.classes) & (s != o)
        return sensible

    def telling(self, graph: Snapshot, triples: Triples) -> Mask:
        """Facts mostly go missing at the bottom: the thing is known down to a parent of a class that is often last."""
        known, above = graph.types[triples[:, 0]], graph.ancestors[triples[:, 2]]
        is_next = (above.multiply(known).sum(axis=1) == np.diff(above.indptr)) & (np.diff(known.indptr) > 0)
        telling: Mask = is_next & graph.derive(_often_narrowest)[triples[:, 2]]
        return telling

    def settled(self, graph: Snapshot, triples: Triples) -> Mask:
        """Where things have one narrowest class each, one that has no subclasses is the last word."""
        has_one_class = graph.own_types.nnz < SINGLE_VALUED * np.count_nonzero(np.diff(graph.own_types.indptr))
        at_leaf = graph.own_types @ (graph.strict_ancestors.sum(axis=0) == 0) > 0
        return np.asarray(has_one_class & at_leaf[triples[:, 0]])

    def implied(self, graph: Snapshot, triples: Triples) -> Triples:
        above = graph.ancestors[triples[:, 2]].tocoo()
        return stack(triples[above.row, 0], triples[above.row, 1], above.col)


def _triples(graph: Snapshot, types: csr_array) -> Triples:
    things, classes = types.nonzero()
    return stack(things, graph.derive(_property), classes)


def _often_narrowest(graph: Snapshot) -> Mask:
    often: Mask = graph.own_types.sum(axis=0) >= graph.class_sizes / 3
    return often


def _property(graph: Snapshot) -> int:
    """The type property that the graph uses most."""
    used = graph.type_facts[:, 1]
    return int(np.bincount(used).argmax()) if len(used) else graph.terms.id(TYPE)


def _individuals(graph: Snapshot) -> Mask:
    """What may get a type. Classes and properties may only where the graph gives types to such things."""
    triples, declared = graph.known.triples, graph.having(TYPE)
    properties: Ids = np.concatenate(
        [
            np.unique(triples[:, 1]),
            graph.having(SUBPROPERTY, term("rdfs:domain"), term("rdfs:range"))[:, 0],
            declared[graph.built_in[declared[:, 2]] & ~np.isin(declared[:, 2], graph.terms.ids(_THINGS)), 0],
        ]
    )
    individual = np.zeros(len(graph.terms), bool)
    individual[triples[:, ::2].ravel()] = True
    typed = np.zeros_like(individual)
    typed[graph.type_facts[:, 0]] = True
    for schema in (graph.classes, np.setdiff1d(properties, graph.classes)):
        if typed[schema].sum() < len(schema) / 4:
            individual[schema] = typed[schema]
    return individual & graph.guessable


_THINGS = tuple(map(term, ("owl:Thing", "owl:NamedIndividual", "rdfs:Resource")))
