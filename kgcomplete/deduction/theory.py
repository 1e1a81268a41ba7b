"""A graph with everything that follows from it."""

from functools import cached_property

import numpy as np

from kgcomplete.deduction.checkpoint import Checkpoint
from kgcomplete.deduction.datatypes import tests_for
from kgcomplete.deduction.engine import Closure
from kgcomplete.deduction.expressions import DEFINING, Expressions
from kgcomplete.deduction.facts import Ids, Keys, Table, Universe, contains, facts_of, nearest, to_keys
from kgcomplete.deduction.rules import built_in_rules, compile_rules
from kgcomplete.model.snapshot import Snapshot
from kgcomplete.model.triples import Mask, Terms, Triples

_REFLEXIVE = ("rdfs:subClassOf", "rdfs:subPropertyOf", "owl:equivalentClass", "owl:equivalentProperty", "owl:sameAs")
_TRUE_OF_THING = ("rdf:type", "rdfs:subClassOf", "rdfs:domain", "rdfs:range")
_WORTH_KEEPING = 0.1  # Concluded facts for each given one.


def known_checkpoint(graph: Snapshot) -> Checkpoint | None:
    """None, unless the graph was told to `remember` one."""
    return None


class Theory:
    """The closure of the asserted triples under the built-in rules. Get a graph's with `graph.derive(Theory.of)`."""

    def __init__(
        self,
        terms: Terms,
        asserted: Triples,
        more_rules: str = "",
        most: int | None = None,
        earlier: Checkpoint | None = None,
    ) -> None:
        """With an `earlier` one of a part of these triples, the rules are applied only to what is new."""
        self.terms = terms
        self._asserted = asserted
        self.universe = universe = Universe(terms)
        self.expressions = Expressions(universe, asserted)
        self._given, self._origins = self.expressions.restated()
        rules = compile_rules(built_in_rules() + more_rules, universe)
        self.clash_rules = [rule for rule in rules if not rule.conclusions]
        rules = [rule for rule in rules if rule.conclusions]
        given = self.pack(self._given)
        settled = earlier.settled(universe, len(rules), given) if earlier else given[:0]
        self.closure = Closure(universe, rules, tests_for(universe), [Table(settled, universe)] if len(settled) else [])
        self.closure.most = min(most or self.closure.most, self.closure.most) - len(settled)
        #: The keys that each round found. From scratch, the first are the given ones.
        self.rounds = [table.keys for table in self.closure.rounds(to_keys(given))]

    @classmethod
    def of(cls, graph: Snapshot) -> "Theory":
        return cls(graph.terms, graph.asserted, earlier=graph.derive(known_checkpoint))

    def from_scratch(self) -> "Theory":
        """Proofs are read off the rounds, and must not depend on the order in which facts were loaded."""
        return self._again if self.closure.settled else self

    @cached_property
    def _again(self) -> "Theory":
        return Theory(self.terms, self._asserted)

    def checkpoint(self) -> Checkpoint | None:
        """None if so little was concluded that starting again is as quick."""
        given, concluded = self._given_and_concluded()
        if len(concluded) <= _WORTH_KEEPING * len(given):
            return None
        return Checkpoint.of(self.universe, len(self.closure.rules), given, concluded)

    def _given_and_concluded(self) -> tuple[Keys, Keys]:
        none = np.empty(0, np.int64)
        if not self.closure.settled:
            given, *concluded = self.rounds or [none]
            return given, np.concatenate([none, *concluded])
        keys = np.concatenate([table.keys for table in self.closure.tables])
        is_given = contains([Table(to_keys(np.sort(self.pack(self._given))), self.universe)], facts_of(keys))
        return keys[is_given], keys[~is_given]

    def pack(self, triples: Triples) -> Keys:
        return self.universe.pack(*triples.T)

    def unpack(self, facts: Keys) -> Triples:
        return np.stack(self.universe.unpack(facts), axis=1, dtype=np.int32)

    def holds(self, triples: Triples) -> Mask:
        return contains(self.closure.tables, self.pack(triples))

    def entailed(self) -> Triples:
        triples = self.unpack(facts_of(self._given_and_concluded()[1]))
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
