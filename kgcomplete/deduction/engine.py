"""Applies rules to facts until nothing new follows, and finds how a fact follows."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from operator import attrgetter
from typing import NamedTuple

import numpy as np
import scipy  # Its submodules load on first use, and most writes need none.

from kgcomplete.deduction.facts import (
    OBJECT,
    PREDICATE,
    SUBJECT,
    Keys,
    Table,
    Universe,
    as_shortcuts,
    contains,
    facts_of,
    is_step,
    to_keys,
    unknown,
)
from kgcomplete.deduction.growth import Growth
from kgcomplete.deduction.join import Goal, Rows, Tests, bind, join, scan
from kgcomplete.deduction.rules import Atom, Rule
from kgcomplete.model.matrices import entries
from kgcomplete.model.triples import Mask

MOST_FACTS = 100_000_000
_FEW_SAME_AS = 8  # So few are not worth a spanning forest.
_SMALL_TABLE = 4096  # Merging so few keys costs less than searching one more table.
_MOST_PENDING = 1 << 23  # Conclusions held before repeats are dropped.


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
        """Adds the keys and all that follows, and yields each round's new facts before rules are applied to them.

        The caller may then replace `added[-1]` by a part of it, so that nothing is concluded from the rest.
        """
        keys = unknown([keys], self.tables, self.world_bits)
        while len(keys):
            self.added.append(Table(keys, self.universe, self.world_bits))
            if not self.world_bits:
                _keep_same_as_forest(self.added[-1])
            yield self.added[-1]
            keys = self._conclude()
            self._merge_newest_tables()

    def _merge_newest_tables(self) -> None:
        """The first table stays apart: it holds the axioms, whose indexes would be built again and again."""
        while len(self.added) > 2 and len(self.added[-2]) < 2 * len(self.added[-1]) + _SMALL_TABLE:
            merged = np.concatenate([self.added.pop().keys, self.added.pop().keys])
            merged.sort(kind="stable")
            self.added.append(Table(merged, self.universe, self.world_bits))

    def _conclude(self) -> Keys:
        """The new facts that follow in one step from those of the last round."""
        parts = []
        pending = 0
        for rule, rows in self._new_rows(self.rules):
            self.growth.count(rule, rows)
            for conclusion in rule.conclusions:
                parts.append(self._keys(conclusion, rows, rule.shortcut))
                pending += len(parts[-1])
            if pending > _MOST_PENDING:
                parts = [self._unknown(parts)]
                pending = 0
        return self._unknown(parts)

    def _unknown(self, parts: list[Keys]) -> Keys:
        keys = unknown(parts, self.tables, self.world_bits)
        if len(self) + len(keys) > self.most:
            raise self.growth.refusal(self.most)
        return keys

    def _keys(self, conclusion: Atom, rows: Rows, shortcut: bool) -> Keys:
        """Without those that have a literal where RDF allows none."""
        columns = conclusion.fill(rows)
        worlds = rows["world"] if self.world_bits else None
        keys = to_keys(self.universe.pack(*columns), worlds, self.world_bits, shortcut=shortcut)
        literal = self.universe.is_literal(columns[SUBJECT]) | self.universe.is_literal(columns[PREDICATE])
        if conclusion.pattern.predicate == self.universe.same_as:
            literal |= self.universe.is_literal(columns[OBJECT])
        return keys[~literal] if literal.any() else keys

    def _new_rows(self, rules: Sequence[Rule]) -> Iterator[tuple[Rule, Rows]]:
        """Each way to apply a rule that uses a fact of the last round, once.

        Each premise in turn is the first to match a new fact: those before it match old facts, those after it any.
        """
        *older, newest = self.tables
        old, new, both = _Goals(older), _Goals([newest]), _Goals(self.tables)
        present = set().union(*(table.spans for table in self.tables))
        for rule in rules:
            if not rule.predicates <= present or not all(both[atom].size for atom in reversed(rule.premises)):
                continue
            for i, atom in enumerate(rule.premises):
                if new[atom].size:
                    others = [old[before] for before in rule.premises[:i]]
                    others += [both[after] for after in rule.premises[i + 1 :]]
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
        goals = _Goals(self.tables)
        tests = {**self.tests, **(more_tests or {})}
        for rule in rules:
            first, *others = _by_size([goals[atom] for atom in rule.premises])
            for start in scan(first):
                yield from (self._matches(rule, rows) for rows in join(start, others, rule.tests, tests))

    def is_settled(self, facts: Keys) -> Mask:
        return contains(self.settled, facts)

    def derivations(self, facts: Keys) -> Iterator[Matches]:
        """Every way in which a rule concludes one of these facts, which is `rows["fact"]`."""
        table = Table(to_keys(np.unique(facts)), self.universe)
        goals = _Goals(self.tables)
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
    """The facts of some tables that fit each atom, selected when first asked for."""

    def __init__(self, tables: Sequence[Table]) -> None:
        self._tables = tables

    def __missing__(self, atom: Atom) -> Goal:
        relations = [relation for table in self._tables if (relation := table.select(atom.pattern))]
        self[atom] = Goal(sum([relation.size for relation in relations]), atom, relations)
        return self[atom]


def _keep_same_as_forest(table: Table) -> None:
    """Marks as shortcuts all sameAs facts but a spanning forest. Else merging k names would take k³ work."""
    span = table.spans.get(table.universe.same_as)
    if span and span.stop - span.start > _FEW_SAME_AS:
        keys = table.keys[span]
        s, _, o = table.universe.unpack(facts_of(keys))
        step = is_step(keys)
        weights = np.minimum(s, o)[step] + 1.0  # They favour a star around the lowest id, and zero would be no edge.
        size = table.universe.count
        edges = scipy.sparse.csr_array((weights, (s[step], o[step])), (size, size))
        forest = scipy.sparse.csgraph.minimum_spanning_tree(edges)
        in_forest = entries(scipy.sparse.csr_array(forest + forest.T), s, o) != 0
        table.keys[span] = np.where(in_forest, keys, as_shortcuts(keys))


def _by_size(goals: list[Goal]) -> list[Goal]:
    return sorted(goals, key=attrgetter("size"))
