"""Bounds on a share: what the axioms and the stated conditionals entail.

They are exact if one program can hold every concept that is connected to the question. Otherwise it holds the
nearest. Leaving out conditionals can only widen the bounds, so they stay sound.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from itertools import chain, combinations, islice

from scipy.cluster.hierarchy import DisjointSet

from kgcomplete.model.concepts import Concept, Conditional, Some, conjunction
from kgcomplete.model.vocabulary import NOTHING
from kgcomplete.statistical.index import ConditionalIndex
from kgcomplete.statistical.logic import CACHED, Basics, Logic, basics_of, is_certain, mentions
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

    @property
    def width(self) -> float:
        return self.upper - self.lower

    @property
    def middle(self) -> float:
        return (self.lower + self.upper) / 2

    def clamp(self, share: float) -> float:
        return min(max(share, self.lower), self.upper)


class TBox:
    """The axioms and the stated conditionals: all that is said of concepts rather than of individuals."""

    def __init__(self, logic: Logic, stated: Sequence[Conditional]) -> None:
        self.logic = logic
        self.stated = stated
        self._index = ConditionalIndex(logic, stated)
        self._by_question = defaultdict[tuple[Concept, Concept], list[Conditional]](list)
        for conditional in stated:
            self._by_question[conditional.target, conditional.given].append(conditional)
        self.bounds = lru_cache(CACHED)(self._bounds)
        self._program_over = lru_cache(16)(self._build_program)

    @cached_property
    def without_stated(self) -> Logic:
        """What follows from the axioms alone."""
        return Logic(self.logic.axioms) if self.stated else self.logic

    @cached_property
    def uncertain_concepts(self) -> Basics:
        """The basic concepts in stated shares other than 0 and 1."""
        return frozenset(basic for c in self.stated if not is_certain(c) for basic in mentions(c))

    def stated_about(self, target: Concept, given: Concept) -> list[Conditional]:
        return self._by_question.get((target, given), [])

    def program(self, asked: Basics) -> Program | None:
        """The program that bounds questions about these concepts, unless they alone are too many."""
        if complete := self._complete_program(asked):
            return complete
        nearest = tuple(islice(self._index.nearest(asked), max(_NEAREST, len(asked))))
        for size in range(len(nearest), len(asked) - 1, -1):
            if program := self._program_over(nearest[:size]):
                return program
        return None

    def is_exact(self, asked: Basics) -> bool:
        """Whether one program holds all that bears on these concepts."""
        return not self.logic.has_roles and self._complete_program(asked) is not None

    def components(self, asked: Basics) -> set[Basics]:
        """The connected sets of concepts that an exact program needs. Empty if no uncertain share bears on these."""
        return {self._component_of[node] for node in self._nodes(asked) if node in self._component_of}

    def _bounds(self, target: Concept, given: Concept) -> Bounds:
        if self.logic.is_empty(basics_of(given)):
            return Bounds(0.0, 1.0, exact=True, empty=True)
        asked = basics_of(target, given) - {NOTHING}
        certain = self.logic.certain_share(target, given)
        lower, upper = (0.0, 1.0) if certain is None else (certain, certain)
        has_roles = self.logic.has_roles or any(isinstance(basic, Some) for basic in asked)
        if not self.components(asked):
            return Bounds(lower, upper, exact=certain is not None or not has_roles)

        for conditional in self.stated_about(target, given):
            lower = max(lower, conditional.lower)
            upper = min(upper, conditional.upper)
        program = self._complete_program(asked)
        is_complete = program is not None
        if not program and lower != upper:  # A share that is already fixed cannot be narrowed.
            program = self.program(asked)
        if program:
            contradictory = program.tolerance is None
            tolerance = TOLERANCE if program.tolerance is None else program.tolerance
            if limits := program.limits(target, given, tolerance):
                exact = is_complete and not has_roles and not contradictory
                return Bounds(*limits, exact, tolerance, contradictory=contradictory)
            # An outer program may only have been upset by rounding.
            if (is_complete and given not in program.conditions) or not program.allows([given], TOLERANCE):
                return Bounds(0.0, 1.0, exact=True, empty=True, contradictory=contradictory)
        return Bounds(min(lower, upper), max(lower, upper), exact=False)

    def _complete_program(self, asked: Basics) -> Program | None:
        components = self.components(asked)
        if sum(map(len, components)) > MAX_BASICS:
            return None
        return self._program_over(tuple(sorted(asked.union(*components), key=str)))

    def _build_program(self, basics: tuple[Concept, ...]) -> Program | None:
        if len(basics) > MAX_BASICS:
            return None
        uncertain = [c for c in self._index.within(basics) if not is_certain(c)]
        try:
            return Program(basics, [*uncertain, *self._certain_among(basics)])
        except TooLargeError:
            return None

    def _certain_among(self, basics: tuple[Concept, ...]) -> Iterator[Conditional]:
        """Shares of 0 and 1 come from the logic, which also knows what follows by way of concepts that are left out."""
        logic = self.logic
        chosen = frozenset(basics)
        bodies: list[Basics] = [frozenset(), *(frozenset([basic]) for basic in basics)]
        for basic in basics:
            bodies += (body for body, _ in logic.implications.get(basic, ()) if body <= chosen)
        for body in dict.fromkeys(bodies):
            for head in (NOTHING, *basics):
                if head not in body and logic.entails(body, head):
                    yield Conditional(head, conjunction(*body), 1.0, 1.0)
        for one, other in combinations(basics, 2):
            if logic.is_empty(frozenset((one, other))):
                yield Conditional(one, other, 0.0, 0.0)

    def _nodes(self, basics: Basics) -> set[Concept]:
        """The concepts and their roles. Existentials of one role can imply each other, so the role connects them."""
        nodes = set(basics) - {NOTHING}
        for basic in basics:
            if isinstance(basic, Some):
                nodes |= self.logic.roles_above(basic.role)
        return nodes

    @cached_property
    def _component_of(self) -> dict[Concept, Basics]:
        """For each node that is connected to an uncertain share, the concepts that a program about it needs."""
        if not self.uncertain_concepts:
            return {}
        axioms = self.logic.axioms
        connected = DisjointSet()
        for basics in {*map(mentions, (*self.stated, *axioms.rules)), *axioms.exclusive}:
            nodes = list(self._nodes(basics))
            for node in nodes:
                connected.add(node)
                connected.merge(nodes[0], node)
        # A rule with one premise needs no place in a program: the logic follows it through concepts that are left out.
        needed = set(self.uncertain_concepts)
        for body, head in chain.from_iterable(self.logic.implications.values()):
            if len(body) > 1:
                needed |= body | head
        component_of: dict[Concept, Basics] = {}
        for component in connected.subsets():
            if not self.uncertain_concepts.isdisjoint(component):
                component_of |= dict.fromkeys(component, frozenset(component & needed))
        return component_of
