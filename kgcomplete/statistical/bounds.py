"""Bounds on a share: what the axioms and the stated conditionals entail.

They are exact if one program can hold every concept that is connected to the question. Otherwise it holds the
nearest. Leaving out conditionals can only widen the bounds, so they stay sound.
"""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property, lru_cache
from itertools import combinations, islice

from kgcomplete.model.concepts import Concept, Conditional, Some, conjunction
from kgcomplete.model.vocabulary import NOTHING
from kgcomplete.statistical.logic import CACHED, Basics, Logic, basics_of, is_certain
from kgcomplete.statistical.neighbours import Neighbours, mentions
from kgcomplete.statistical.programs import MAX_BASICS, TOLERANCE, Program, TooLargeError

_NEAREST = 8


@dataclass(frozen=True, slots=True)
class Bounds:
    lower: float
    upper: float
    exact: bool
    tolerance: float = 0.0
    empty: bool = False  # The condition can have no members.
    contradictory: bool = False  # Some condition nearby can have none, even within the tolerance.


class Theory:
    def __init__(self, logic: Logic, stated: Sequence[Conditional]) -> None:
        self.logic, self.stated, self._neighbours = logic, stated, Neighbours(logic, stated)
        self._about = defaultdict[tuple[Concept, Concept], list[Conditional]](list)
        for conditional in stated:
            self._about[conditional.target, conditional.given].append(conditional)
        self.bounds = lru_cache(CACHED)(self._bounds)
        self._program_over = lru_cache(16)(self._build)

    def stated_about(self, target: Concept, given: Concept) -> list[Conditional]:
        return self._about.get((target, given), [])

    def _bounds(self, target: Concept, given: Concept) -> Bounds:
        if self.logic.is_empty(basics_of(given)):
            return Bounds(0.0, 1.0, exact=True, empty=True)
        asked, share = basics_of(target, given) - {NOTHING}, self.logic.certain_share(target, given)
        no_roles = not (self.logic.has_roles or any(isinstance(basic, Some) for basic in asked))
        plain = (0.0, 1.0) if share is None else (share, share)
        if not self._connected(asked):
            return Bounds(*plain, exact=no_roles or share is not None)
        lowers, uppers = zip(plain, *((c.lower, c.upper) for c in self.stated_about(target, given)), strict=True)
        lower, upper, whole = max(lowers), min(uppers), self._whole(asked)
        # A share that is already fixed cannot be narrowed.
        if program := whole or (lower != upper and self.program(asked)):
            contradictory = program.tolerance is None
            tolerance = TOLERANCE if program.tolerance is None else program.tolerance
            if limits := program.limits(target, given, tolerance):
                return Bounds(*limits, bool(whole) and no_roles and not contradictory, tolerance, False, contradictory)
            # An outer program may only have been upset by rounding.
            if (whole and given not in program.conditions) or not program.allows([given], TOLERANCE):
                return Bounds(0.0, 1.0, exact=True, empty=True, contradictory=contradictory)
        return Bounds(min(lower, upper), max(lower, upper), exact=False)

    def program(self, asked: Basics) -> Program | None:
        """The program that bounds questions about these concepts, unless they alone are too many."""
        if whole := self._whole(asked):
            return whole
        nearest = tuple(islice(self._neighbours.nearest(asked), max(_NEAREST, len(asked))))
        programs = (self._program_over(nearest[:size]) for size in range(len(nearest), len(asked) - 1, -1))
        return next(filter(None, programs), None)

    def is_exact(self, asked: Basics) -> bool:
        """Whether one program holds all that bears on these concepts."""
        return not self.logic.has_roles and self._whole(asked) is not None

    def _whole(self, asked: Basics) -> Program | None:
        connected = self._connected(asked)
        if sum(map(len, connected)) > MAX_BASICS:
            return None
        return self._program_over(tuple(sorted(asked.union(*connected), key=str)))

    def _build(self, basics: tuple[Concept, ...]) -> Program | None:
        if len(basics) > MAX_BASICS:
            return None
        logic, chosen = self.logic, frozenset(basics)
        found = [c for c in self._neighbours.within(basics) if not is_certain(c)]
        # Certain shares come from the logic, which also knows what follows by way of concepts that are left out.
        joint = [body for basic in basics for body, _ in logic.implications.get(basic, ()) if body <= chosen]
        for body in dict.fromkeys([frozenset(), *(frozenset([basic]) for basic in basics), *joint]):
            heads = (head for head in (NOTHING, *basics) if head not in body and logic.entails(body, head))
            found += (Conditional(head, conjunction(*body), 1.0, 1.0) for head in heads)
        found += (Conditional(a, b, 0.0, 0.0) for a, b in combinations(basics, 2) if logic.is_empty(frozenset((a, b))))
        with suppress(TooLargeError):
            return Program(basics, found)
        return None

    def _connected(self, asked: Basics) -> set[Basics]:
        """The groups of concepts that an exact program needs. None, if no uncertain share bears on these."""
        return {self._groups[key] for key in self._keys(asked) if key in self._groups}

    def _keys(self, basics: Iterable[Concept]) -> set[Concept]:
        """Existentials of one role can imply each other, so the role connects them."""
        roles = (role for basic in basics if isinstance(basic, Some) for role in self.logic.roles_above(basic.role))
        return {*basics, *roles} - {NOTHING}

    @cached_property
    def _groups(self) -> dict[Concept, Basics]:
        """For each concept that is connected to an uncertain share, the concepts that it needs."""
        needed = {basic for c in self.stated if not is_certain(c) for basic in mentions(c)}
        axioms, seeds, groups = self.logic.axioms, set(needed), dict[Concept, Basics]()
        linked = defaultdict[Concept, set[Concept]](set)
        for basics in {*map(mentions, (*self.stated, *axioms.rules)), *axioms.exclusive} if needed else ():
            for key in (keys := list(self._keys(basics))):
                linked[key].add(keys[0])
                linked[keys[0]].add(key)
        # The other rules relate two concepts, and the logic follows them through those that are left out.
        rules = (rule for rules in self.logic.implications.values() for rule in rules)
        needed.update(basic for body, head in rules if len(body) > 1 for basic in body | head)
        while seeds:
            reached = frontier = {seeds.pop()}
            while frontier := {other for key in frontier for other in linked[key]} - reached:
                reached |= frontier
            seeds -= reached
            groups |= dict.fromkeys(reached, frozenset(reached & needed))
        return groups
