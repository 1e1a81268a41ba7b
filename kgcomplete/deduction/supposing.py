"""What would follow if guesses were true, and which of them cannot be."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from kgcomplete.deduction.engine import Closure
from kgcomplete.deduction.facts import Ids, Keys, Table, firsts
from kgcomplete.deduction.growth import TooManyFactsError
from kgcomplete.deduction.join import Tests
from kgcomplete.deduction.rules import Rule
from kgcomplete.deduction.theory import Theory

_WORLD_BITS = 16  # Guesses are supposed in batches of at most 2^16.
MOST_CONSEQUENCES = 5_000_000  # Of one batch.


class Conflict(NamedTuple):
    """Why a guess cannot be admitted."""

    rule: Rule | None  # None if too much follows to check it.
    premises: Sequence[int] = ()  # The facts that break the rule.
    rivals: Sequence[int] = ()  # The other guesses that they rest on.


class Consequences(NamedTuple):
    """New facts, each beside a guess that it follows from. A guess follows from itself."""

    guesses: Ids
    keys: Keys  # With the shortcut bit.


class Supposer:
    """Reasons on top of a theory, which it leaves unchanged. `guards` are rules that no new fact may break."""

    def __init__(self, theory: Theory, rules: Sequence[Rule], guards: Sequence[Rule], tests: Tests) -> None:
        self.theory, self.guards = theory, guards
        closure = theory.closure
        self._blank = Closure(
            theory.universe, rules, {**closure.tests, **tests}, closure.tables, most=MOST_CONSEQUENCES
        )

    def closure(self, world_bits: int = 0, more: int = 0) -> Closure:
        return replace(self._blank, world_bits=world_bits, most=self._blank.most + more, added=[])

    def alone(self, guesses: Keys) -> tuple[Consequences, dict[int, Conflict]]:
        """Supposes each guess in a world of its own. One that has a conflict there has no consequences."""
        conflicts: dict[int, Conflict] = {}
        size = 1 << max(1, min(_WORLD_BITS, self.theory.universe.spare_bits - 2))
        parts = [Consequences(guesses[:0], guesses[:0])]
        for start in range(0, len(guesses), size):
            parts += self._batches(guesses[start : start + size], start, conflicts)
        return Consequences(*map(np.concatenate, zip(*parts, strict=True))), conflicts

    def _batches(self, guesses: Keys, start: int, conflicts: dict[int, Conflict]) -> Iterator[Consequences]:
        bits = max(1, (len(guesses) - 1).bit_length())
        closure, sound = self.closure(bits), np.ones(len(guesses), bool)
        try:
            for table in closure.rounds((guesses << bits | np.arange(len(guesses))) << 1 | 1):
                for rule, premises, rows in closure.new_matches(self.guards):
                    order = rows["world"].argsort(kind="stable")
                    order = order[firsts(rows["world"][order]) & sound[rows["world"][order]]]
                    worlds = rows["world"][order]
                    for world, used in zip(worlds.tolist(), premises[order].tolist(), strict=True):
                        conflicts[start + world] = Conflict(rule, used)
                    sound[worlds] = False
                if not (kept := sound[table.worlds]).all():
                    closure.added[-1] = Table(table.keys[kept], table.universe, bits)
        except TooManyFactsError:
            closure.added.clear()
            if half := len(guesses) // 2:
                yield from self._batches(guesses[:half], start, conflicts)
                yield from self._batches(guesses[half:], start + half, conflicts)
            else:
                conflicts[start] = Conflict(None)
        for table in closure.added:
            kept = sound[table.worlds]
            yield Consequences(start + table.worlds[kept], (table.facts << 1 | table.keys & 1)[kept])
