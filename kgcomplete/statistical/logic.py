"""What follows with certainty, from the axioms and from shares of 0 and 1.

A *basic* concept is a name or an `r some C`, which includes `r value a`.
Every concept is a set of basic ones: its conjuncts.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import lru_cache
from itertools import combinations, product
from typing import TypeAlias

from kgcomplete.model.concepts import And, Concept, Conditional, Some, conjuncts
from kgcomplete.model.terms import Term
from kgcomplete.model.vocabulary import NOTHING, THING

Basics: TypeAlias = frozenset[Concept]

CACHED = 2**15
#: How many `some` deep the axioms are followed. They may be circular, and stopping early is sound.
_DEPTH = 3


def basics_of(*concepts: Concept) -> Basics:
    return frozenset(part for concept in concepts for part in conjuncts(concept))


def mentions(conditional: Conditional) -> Basics:
    return basics_of(conditional.target, conditional.given) - {NOTHING}


def is_certain(conditional: Conditional) -> bool:
    return conditional.lower == 1 or conditional.upper == 0


def as_implication(certain: Conditional) -> tuple[Basics, Basics]:
    """The body and the head. A share of 0 says that both sides together imply owl:Nothing."""
    if certain.upper == 0:
        return basics_of(certain.given, certain.target), basics_of(NOTHING)
    return basics_of(certain.given), basics_of(certain.target)


@dataclass(frozen=True)
class Axioms:
    rules: Sequence[Conditional] = ()  # With shares of 0 and 1.
    exclusive: Sequence[Basics] = ()  # Groups of pairwise disjoint concepts.
    super_roles: Mapping[Term, set[Term]] = field(default_factory=dict)
    ranges: Mapping[Term, set[Concept]] = field(default_factory=dict)


class Logic:
    """Forward chaining. It is sound, and complete where there are no roles."""

    def __init__(self, axioms: Axioms, stated: Sequence[Conditional] = (), others: Iterable[Concept] = ()) -> None:
        """A closure holds only the existentials that the axioms, the stated conditionals or `others` mention."""
        self.axioms = axioms
        self.rules = [*axioms.rules, *filter(is_certain, stated)]
        self.implications = defaultdict[Concept, list[tuple[Basics, Basics]]](list)  # By each part of their body.
        self._rivals = defaultdict[Concept, list[Basics]](list)  # A concept excludes the rest of each such set.
        self._index_rules()
        concepts = [concept for c in (*axioms.rules, *stated) for concept in (c.target, c.given)]
        mentioned = list(existentials_in(concepts))
        self.has_roles = bool(mentioned)
        self._existentials = defaultdict[tuple[Term, Concept], set[Some]](set)  # By role and a part of the filler.
        for some in (*mentioned, *existentials_in(others)):
            first_part = next(iter(conjuncts(some.filler)), THING)
            self._existentials[some.role, first_part].add(some)
        self.closure = lru_cache(CACHED)(self._closure)
        self.entails = lru_cache(CACHED)(self._entails)

    def _index_rules(self) -> None:
        disjoint = defaultdict[Concept, set[Concept]](set)
        for rule in self.rules:
            body, head = as_implication(rule)
            if NOTHING in head and len(body) == 2:
                for basic in body:
                    disjoint[basic] |= body
            else:
                for basic in body or [THING]:
                    self.implications[basic].append((body, head))
        for basic, others in disjoint.items():
            self._rivals[basic].append(frozenset(others))
        for group in self.axioms.exclusive:
            for basic in group:
                self._rivals[basic].append(group)

    def roles_above(self, role: Term) -> set[Term]:
        return {role, *self.axioms.super_roles.get(role, ())}

    def _successor(self, some: Some) -> Basics:
        """What the existential says of the value: that it is in the filler and in the role's ranges."""
        ranges = [range for role in self.roles_above(some.role) for range in self.axioms.ranges.get(role, ())]
        return basics_of(some.filler, *ranges)

    def _closure(self, basics: Basics, depth: int = _DEPTH) -> Basics:
        """The basic concepts that hold of whatever is in all of `basics`. If nothing can be, owl:Nothing is one."""
        found = set[Concept]()
        waiting = [THING, *basics]
        while waiting:
            basic = waiting.pop()
            if basic in found:
                continue
            found.add(basic)
            for body, head in self.implications.get(basic, ()):
                if body <= found:
                    waiting += head
            if isinstance(basic, Some):
                waiting += self._wider_existentials(basic, depth)
        if any(len(group & found) > 1 for basic in found for group in self._rivals.get(basic, ())):
            found.add(NOTHING)
        return frozenset(found - {THING})

    def _wider_existentials(self, some: Some, depth: int) -> Iterator[Concept]:
        """Those with a wider role or filler, and owl:Nothing if the filler must be empty."""
        successor = self._successor(some)
        if depth:
            successor = self.closure(successor, depth - 1)
        if NOTHING in successor:
            yield NOTHING
        for key in product(self.roles_above(some.role), (*successor, THING)):
            yield from (wider for wider in self._existentials.get(key, ()) if basics_of(wider.filler) <= successor)

    def is_empty(self, basics: Basics) -> bool:
        return NOTHING in self.closure(basics)

    def has_rivals(self, basics: Basics) -> bool:
        """Whether being in all of `basics` rules out some other basic concept."""
        return not self._rivals.keys().isdisjoint(self.closure(basics))

    def _entails(self, basics: Basics, wanted: Concept) -> bool:
        """Whether whatever is in all of `basics` is in `wanted`, which no rule need mention."""
        closure = self.closure(basics)
        if wanted in closure or NOTHING in closure:
            return True
        if isinstance(wanted, Some):
            return any(
                wanted.role in self.roles_above(some.role) and self.entails(self._successor(some), wanted.filler)
                for some in closure
                if isinstance(some, Some)
            )
        if isinstance(wanted, And):
            return all(self.entails(basics, part) for part in wanted.parts)
        return wanted == THING

    def certain_share(self, target: Concept, given: Concept) -> float | None:
        if self.is_empty(basics_of(target, given)):
            return 0.0
        return 1.0 if self.entails(basics_of(given), target) else None

    def rules_about(self, basics: Basics) -> list[Conditional]:
        """The rules that can have a part in the closure of `basics`."""
        reach = set[Concept]()
        waiting = [basics]
        while waiting:
            new = self.closure(waiting.pop()) - reach
            reach |= new
            waiting += (self._successor(some) for some in new if isinstance(some, Some))
        rules = [rule for rule in self.rules if basics_of(rule.given, rule.target) <= reach]
        for group in self.axioms.exclusive:
            rules += (Conditional(a, b, 0.0, 0.0) for a, b in combinations(sorted(group & reach, key=str), 2))
        return rules

    def limited_to(self, rules: Sequence[Conditional]) -> "Logic":
        return Logic(replace(self.axioms, rules=rules, exclusive=()))


def existentials_in(concepts: Iterable[Concept]) -> Iterator[Some]:
    """Each `r some C`, nested ones included."""
    for concept in concepts:
        for part in conjuncts(concept):
            if isinstance(part, Some):
                yield part
                yield from existentials_in([part.filler])
