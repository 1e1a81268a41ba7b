"""Applies rules to facts until nothing new follows, and finds how a fact follows."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from operator import itemgetter
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array

from kgcomplete.deduction.facts import OBJECT, PREDICATE, SUBJECT, Keys, Table, Universe, contains, unknown
from kgcomplete.deduction.growth import Growth
from kgcomplete.deduction.join import Goal, Rows, Tests, bind, join, scan
from kgcomplete.deduction.rules import Atom, Rule
from kgcomplete.model.matrices import entries
from kgcomplete.model.triples import Mask

MOST_FACTS = 100_000_000
_FEW = 8
_PENDING = 1 << 23  # Conclusions held before repeats are dropped.


class Matches(NamedTuple):
    """Ways in which one rule applies."""

    rule: Rule
    premises: Keys  # Shape (ways, premises).
    rows: Rows


@dataclass
class Closure:
    """Facts that grow round by round. Each round joins only what is new with the rest (semi-naive evaluation)."""

    universe: Universe
    rules: Sequence[Rule]
    tests: Tests
    settled: Sequence[Table] = ()  # Facts that are closed under the rules already.
    world_bits: int = 0
    most: int = field(default_factory=lambda: MOST_FACTS)
    added: list[Table] = field(default_factory=list)  # Ever smaller, so that merging them stays cheap.

    def __post_init__(self) -> None:
        self.growth = Growth(self.universe)

    def __len__(self) -> int:
        return sum(map(len, self.added))

    @property
    def tables(self) -> list[Table]:
        return [*self.settled, *self.added]

    def rounds(self, keys: Keys) -> Iterator[Table]:
        """Adds the keys and what follows. Yields each round's new facts before they are used; they may be thinned."""
        keys = unknown([keys], self.tables, self.world_bits)
        while len(keys):
            self.added.append(Table(keys, self.universe, self.world_bits))
            if not self.world_bits:
                _spare_same_as(self.added[-1])
            yield self.added[-1]
            keys = self._conclude()
            # The first table stays apart: it holds the axioms, whose indexes would be built again and again.
            while len(self.added) > 2 and len(self.added[-2]) < 2 * len(self.added[-1]) + 4096:
                merged = np.concatenate([self.added.pop().keys, self.added.pop().keys])
                merged.sort(kind="stable")
                self.added.append(Table(merged, self.universe, self.world_bits))

    def _conclude(self) -> Keys:
        parts, pending = [], 0
        for rule, rows in self._new_rows(self.rules):
            self.growth.count(rule, rows)
            for conclusion in rule.conclusions:
                parts.append(self._keys(conclusion, rows) << 1 | (not rule.shortcut))
                pending += len(parts[-1])
            if pending > _PENDING:
                parts, pending = [self._unknown(parts)], 0
        return self._unknown(parts)

    def _unknown(self, parts: list[Keys]) -> Keys:
        keys = unknown(parts, self.tables, self.world_bits)
        if len(self) + len(keys) > self.most:
            raise self.growth.refusal(self.most)
        return keys

    def _keys(self, conclusion: Atom, rows: Rows) -> Keys:
        columns = conclusion.fill(rows)
        keys = self.universe.pack(*columns)
        if self.world_bits:
            keys = keys << self.world_bits | rows["world"]
        literal = self.universe.is_literal(columns[SUBJECT]) | self.universe.is_literal(columns[PREDICATE])
        if conclusion.pattern[PREDICATE] == self.universe.same_as:
            literal |= self.universe.is_literal(columns[OBJECT])
        return keys[~literal] if literal.any() else keys

    def _new_rows(self, rules: Sequence[Rule]) -> Iterator[tuple[Rule, Rows]]:
        """Each way to apply a rule that uses a fact of the last round, once."""
        *older, newest = self.tables
        old, new, both = _Goals(older), _Goals([newest]), _Goals(self.tables)
        present = set().union(*(table.spans for table in self.tables))
        for rule in rules:
            if not rule.needs <= present or not all(both[atom].size for atom in reversed(rule.premises)):
                continue
            for i, atom in enumerate(rule.premises):
                if new[atom].size:
                    others = [*map(old.__getitem__, rule.premises[:i]), *map(both.__getitem__, rule.premises[i + 1 :])]
                    # A world must be known before the other premises are looked up in it.
                    goals = [new[atom], *_by_size(others)] if self.world_bits else _by_size([new[atom], *others])
                    for start in scan(goals[0]):
                        for rows in join(start, goals[1:], rule.tests, self.tests):
                            yield rule, rows
                if not old[atom].size:
                    break

    def new_matches(self, rules: Sequence[Rule]) -> Iterator[Matches]:
        """Where these rules apply to a fact of the last round."""
        return (self._matches(rule, rows) for rule, rows in self._new_rows(rules))

    def matches(self, rules: Sequence[Rule], more_tests: Tests | None = None) -> Iterator[Matches]:
        """Where these rules apply to any facts."""
        facts, tests = _Goals(self.tables), {**self.tests, **(more_tests or {})}
        for rule in rules:
            first, *others = _by_size([facts[atom] for atom in rule.premises])
            for start in scan(first):
                yield from (self._matches(rule, rows) for rows in join(start, others, rule.tests, tests))

    def is_settled(self, facts: Keys) -> Mask:
        return contains(self.settled, facts)

    def derivations(self, facts: Keys) -> Iterator[Matches]:
        """Every way in which a rule concludes one of these facts, which is `rows["fact"]`."""
        table, goals = Table(np.unique(facts) << 1, self.universe), _Goals(self.tables)
        for rule in self.rules:
            for conclusion in rule.conclusions:
                wanted = table.select(conclusion.pattern)
                if wanted and all(goals[atom].size for atom in rule.premises):
                    start = bind(conclusion, wanted.columns, {"fact": self.universe.pack(*wanted.columns)})
                    for rows in join(start, _by_size([goals[a] for a in rule.premises]), rule.tests, self.tests):
                        yield self._matches(rule, rows)

    def _matches(self, rule: Rule, rows: Rows) -> Matches:
        return Matches(rule, np.stack([self.universe.pack(*atom.fill(rows)) for atom in rule.premises], axis=1), rows)


class _Goals(dict[Atom, Goal]):
    def __init__(self, tables: Sequence[Table]) -> None:
        self._tables = tables

    def __missing__(self, atom: Atom) -> Goal:
        relations = [relation for table in self._tables if (relation := table.select(atom.pattern))]
        self[atom] = Goal(sum([relation.size for relation in relations]), atom, relations)
        return self[atom]


def _spare_same_as(table: Table) -> None:
    """Marks as shortcuts all sameAs facts but a spanning forest. Else merging k names would take k³ work."""
    span = table.spans.get(table.universe.same_as)
    if span and span.stop - span.start > _FEW:
        from scipy.sparse.csgraph import minimum_spanning_tree

        keys, size = table.keys[span], table.universe.count
        s, _, o = table.universe.unpack(keys >> 1)
        step = keys & 1 == 1
        forest = minimum_spanning_tree(csr_array((np.minimum(s, o)[step] + 1.0, (s[step], o[step])), (size, size)))
        keys[entries(csr_array(forest + forest.T), s, o) == 0] &= ~1


def _by_size(goals: list[Goal]) -> list[Goal]:
    return sorted(goals, key=itemgetter(0))
