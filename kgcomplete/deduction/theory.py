"""A graph with everything that follows from it."""

from functools import cached_property

import numpy as np

from kgcomplete.deduction.datatypes import tests_for
from kgcomplete.deduction.engine import Closure
from kgcomplete.deduction.expressions import DEFINING, Expressions
from kgcomplete.deduction.facts import Ids, Keys, Universe, contains, facts_of, nearest, to_keys
from kgcomplete.deduction.rules import built_in_rules, compile_rules
from kgcomplete.model.snapshot import Snapshot
from kgcomplete.model.triples import Mask, Terms, Triples

_REFLEXIVE = ("rdfs:subClassOf", "rdfs:subPropertyOf", "owl:equivalentClass", "owl:equivalentProperty", "owl:sameAs")
_TRUE_OF_THING = ("rdf:type", "rdfs:subClassOf", "rdfs:domain", "rdfs:range")


class Theory:
    """The closure of the asserted triples under the built-in rules. Get a graph's with `graph.derive(Theory.of)`."""

    def __init__(self, terms: Terms, asserted: Triples, more_rules: str = "", most: int | None = None) -> None:
        self.terms = terms
        self.universe = universe = Universe(terms)
        self.expressions = Expressions(universe, asserted)
        self._given, self._origins = self.expressions.restated()
        rules = compile_rules(built_in_rules() + more_rules, universe)
        self.clash_rules = [rule for rule in rules if not rule.conclusions]
        self.closure = Closure(universe, [rule for rule in rules if rule.conclusions], tests_for(universe))
        self.closure.most = min(most or self.closure.most, self.closure.most)
        #: The keys that each round found. The first are the given ones.
        self.rounds = [table.keys for table in self.closure.rounds(to_keys(self.pack(self._given)))]

    @classmethod
    def of(cls, graph: Snapshot) -> "Theory":
        return cls(graph.terms, graph.asserted)

    def pack(self, triples: Triples) -> Keys:
        return self.universe.pack(*triples.T)

    def unpack(self, facts: Keys) -> Triples:
        return np.stack(self.universe.unpack(facts), axis=1, dtype=np.int32)

    def holds(self, triples: Triples) -> Mask:
        return contains(self.closure.tables, self.pack(triples))

    def entailed(self) -> Triples:
        concluded = facts_of(np.concatenate([np.empty(0, np.int64), *self.rounds[1:]]))
        triples = self.unpack(concluded)
        return triples[self.worth_stating(triples)]

    @cached_property
    def _cells(self) -> Ids:
        """List cells that stand for the rest of an intersection or a chain."""
        loops = self._given[self._given[:, 0] == self._given[:, 2]]
        cells: Ids = loops[np.isin(loops[:, 1], [self.universe.id(":defines"), self.universe.id(":implies")]), 0]
        return cells

    @cached_property
    def private(self) -> Mask:
        """Ids that only serve deduction: shadows, anonymous expressions, and the list cells that stand for some."""
        private = np.arange(self.universe.count) >= self.universe.size
        private[self.expressions.anonymous] = True
        private[self._cells] = True
        return private

    def trivial(self, triples: Triples) -> Mask:
        """What is true whatever the sources say."""
        s, p, o = triples.T
        id = self.universe.id
        trivial = np.zeros(len(triples), bool)
        for suspects, words in (
            (s == o, _REFLEXIVE),
            (o == id("owl:Thing"), _TRUE_OF_THING),
            (s == id("owl:Nothing"), ["rdfs:subClassOf"]),
        ):
            trivial[suspects] |= (p[suspects, None] == [id(word) for word in words]).any(axis=1)
        return trivial

    def worth_stating(self, triples: Triples) -> Mask:
        """What is valid RDF, is not trivial, and mentions nothing private."""
        s, p, o = triples.T
        no_iris = [id for id in self.universe.predicates.tolist() if self.private[id] or self.terms[id][0] != "<"]
        worth: Mask = ~(self.private[s] | np.isin(p, no_iris) | self.private[o] | self.trivial(triples))
        return worth

    @cached_property
    def _origin_by_fact(self) -> tuple[Keys, Triples]:
        facts, first = np.unique(self.pack(self._given), return_index=True)
        return facts, self._origins[first]

    def as_stated(self, facts: Keys) -> Triples:
        """The facts as triples: a given one as the sources have it."""
        given, origins = self._origin_by_fact
        triples = self.unpack(facts)
        if len(given):
            at = nearest(given, facts)
            found = given[at] == facts
            triples[found] = origins[at[found]]
        return triples

    def silent(self, triples: Triples) -> Mask:
        """What an explanation leaves out: shadows, and the triples that spell out an expression or a list."""
        s, p, o = triples.T
        spelling = self.private[s] & np.isin(p, [self.universe.id(word) for word in DEFINING])
        spelling |= np.isin(o, [self.universe.id("owl:AllDifferent"), self.universe.id("owl:AllDisjointProperties")])
        has_shadow = (triples >= self.universe.size).any(axis=1)
        has_list_cell = np.isin(triples, self._cells).any(axis=1)
        silent: Mask = spelling | has_shadow | has_list_cell
        return silent
