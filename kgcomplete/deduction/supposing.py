"""What would follow if guesses were true, and which of them cannot be."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from kgcomplete.deduction.engine import Closure
from kgcomplete.deduction.facts import Ids, Keys, Table, facts_of, to_keys
from kgcomplete.deduction.growth import TooManyFactsError
from kgcomplete.deduction.join import Tests
from kgcomplete.deduction.rules import Rule
from kgcomplete.deduction.theory import Theory
from kgcomplete.model.triples import firsts

_WORLD_BITS = 16  # Guesses are supposed in batches of at most 2^16.
MOST_CONSEQUENCES = 5_000_000  # Of one batch.


class Conflict(NamedTuple):
    """Why a guess cannot be admitted."""

    rule: Rule | None  # None if too much follows to check it.
    premises: Sequence[int] = ()  # The facts that break the rule.
    rivals: Sequence[int] = ()  # The other guesses that they rest on.


class Consequences(NamedTuple):
    """New facts, each beside a guess that it follows from. A guess follows from itself."""

    guesses: Ids  # Places among those that were supposed.
    keys: Keys  # Without worlds.

    @property
    def facts(self) -> Keys:
        return facts_of(self.keys)

    def without(self, guesses: Collection[int]) -> "Consequences":
        kept = ~np.isin(self.guesses, list(guesses))
        return Consequences(self.guesses[kept], self.keys[kept])


class Supposer:
    """Reasons on top of a theory, which it leaves unchanged. `guards` are rules that no new fact may break."""

    def __init__(self, theory: Theory, rules: Sequence[Rule], guards: Sequence[Rule], tests: Tests) -> None:
        self.theory = theory
        self.guards = guards
        closure = theory.closure
        self._template = Closure(
            theory.universe, rules, {**closure.tests, **tests}, closure.tables, most=MOST_CONSEQUENCES
        )

    def closure(self, world_bits: int = 0, more: int = 0) -> Closure:
        """A fresh one on top of the theory's, which may hold `more` facts than usual."""
        return replace(self._template, world_bits=world_bits, most=self._template.most + more, added=[])

    def alone(self, guesses: Keys) -> tuple[Consequences, dict[int, Conflict]]:
        """Supposes each guess in a world of its own. One that has a conflict there has no consequences."""
        conflicts: dict[int, Conflict] = {}
        spare_bits = self.theory.universe.spare_bits - 2  # Consequences may need slots for more predicates.
        size = 2 ** max(1, min(_WORLD_BITS, spare_bits))
        parts = [Consequences(guesses[:0], guesses[:0])]
        for start in range(0, len(guesses), size):
            parts += self._batches(guesses[start : start + size], start, conflicts)
        return Consequences(*map(np.concatenate, zip(*parts, strict=True))), conflicts

    def _batches(self, guesses: Keys, start: int, conflicts: dict[int, Conflict]) -> Iterator[Consequences]:
        """Adds to `conflicts`. `start` is the place of the first guess. A batch that entails too much is halved."""
        bits = max(1, (len(guesses) - 1).bit_length())
        closure = self.closure(bits)
        sound = np.ones(len(guesses), bool)  # By world.
        try:
            for table in closure.rounds(to_keys(guesses, np.arange(len(guesses)), bits)):
                for rule, premises, rows in closure.new_matches(self.guards):
                    by_world = rows["world"].argsort(kind="stable")
                    worlds = rows["world"][by_world]
                    is_first_conflict = firsts(worlds) & sound[worlds]
                    broken, causes = worlds[is_first_conflict], premises[by_world[is_first_conflict]]
                    for world, used in zip(broken.tolist(), causes.tolist(), strict=True):
                        conflicts[start + world] = Conflict(rule, used)
                    sound[broken] = False
                kept = sound[table.worlds]
                if not kept.all():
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
            yield Consequences(start + table.worlds[kept], table.keys_without_worlds()[kept])
