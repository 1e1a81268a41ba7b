"""The names that a question may use: those of the graph, and those that only conditionals mention."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

import numpy as np

from kgcomplete.model.concepts import Concept, Conditional, Nominal, Some, conjuncts
from kgcomplete.model.snapshot import Snapshot
from kgcomplete.model.terms import Term
from kgcomplete.model.vocabulary import NOTHING, THING
from kgcomplete.statistical.logic import Axioms, basics_of, existentials_in


class Signature:
    def __init__(self, graph: Snapshot, axioms: Axioms, stated: Sequence[Conditional]) -> None:
        self._graph = graph
        concepts = {concept for c in (*axioms.rules, *stated) for concept in (c.target, c.given)}
        existentials = set(existentials_in(concepts))
        basics = basics_of(*concepts, *(some.filler for some in existentials)).union(*axioms.exclusive)
        self.classes = {basic for basic in basics if isinstance(basic, str)} | {THING, NOTHING}
        self.classes.update(graph.terms[id] for id in graph.classes)
        self.roles = {some.role for some in existentials}
        self._mentioned_values = defaultdict[Term, set[Term]](set)
        for some in existentials:
            if isinstance(some.filler, Nominal):
                self._mentioned_values[some.role].add(some.filler.individual)
        self._individuals = set[Term]().union(*self._mentioned_values.values())

    def values_of(self, role: Term) -> set[Term]:
        in_graph = np.unique(self._graph.having(role)[:, 2]).tolist()
        return {self._graph.terms[id] for id in in_graph} | self._mentioned_values.get(role, set())

    def unknown(self, *concepts: Concept) -> Iterator[tuple[Term, str]]:
        """The names that are not known to be what they are used as: a "class", a "property" or a "value"."""
        for concept in concepts:
            for part in conjuncts(concept):
                match part:
                    case Some(role, filler):
                        if role not in self.roles and role not in self._graph.terms:
                            yield role, "property"
                        yield from self.unknown(filler)
                    case Nominal(individual):
                        if individual not in self._individuals and individual not in self._graph.terms:
                            yield individual, "value"
                    case str(name) if name not in self.classes:
                        yield name, "class"
