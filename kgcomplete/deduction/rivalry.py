"""Decides between guesses that are sound alone but conflict together.

The outcome is that of admitting one guess at a time, in order, unless it conflicts with those before it. But the rules
are applied in bulk, to all guesses at once. Only the steps that lead to a conflict are then replayed in order.
"""

from collections import defaultdict
from collections.abc import Iterator
from itertools import compress, groupby
from operator import itemgetter
from typing import NamedTuple

import numpy as np

from kgcomplete.deduction.engine import Closure, Matches
from kgcomplete.deduction.facts import Keys, to_keys
from kgcomplete.deduction.growth import TooManyFactsError
from kgcomplete.deduction.rules import Rule
from kgcomplete.deduction.supposing import Conflict, Consequences, Supposer


class _Firing(NamedTuple):
    """One application of a rule."""

    needs: list[int]  # The premises that are not known facts.
    conclusion: int | None  # None for a conflict.
    rule: Rule
    premises: list[int]


def rivalries(supposer: Supposer, guesses: Keys, alone: Consequences) -> dict[int, Conflict]:
    """The guesses that must give way to earlier ones. `alone` is what follows from each by itself."""
    steps: dict[int, list[_Firing]] = defaultdict(list)  # By each fact that they need.
    conflicts: dict[int, Conflict] = {}
    while True:
        standing = alone.without(conflicts)
        closure = supposer.closure(more=2 * len(standing.keys))
        found: list[Matches] = []
        try:
            for round, _ in enumerate(closure.rounds(standing.keys)):
                found += closure.new_matches(supposer.guards)
                # Much nonsense can follow from a conflict, so settle those at hand before it grows.
                has_grown = len(closure) > 2 * len(standing.keys) + 10_000
                if found and (round == 0 or has_grown):
                    break
        except TooManyFactsError:
            if not found:
                dropped = _less_confident_half(closure, guesses, np.unique(standing.guesses)).tolist()
                return dict.fromkeys(dropped, Conflict(None)) | rivalries(supposer, guesses, alone.without(dropped))
        if not found:
            return conflicts
        for step in _steps_to(found, closure):
            for fact in step.needs:
                steps[fact].append(step)
        # Refusing a guess may clear the way for one that lost to it, so the outcome is checked again.
        conflicts = _replay(steps, alone)


def _less_confident_half(closure: Closure, guesses: Keys, standing: Keys) -> Keys:
    """Of the guesses with the predicate that has outgrown all others, such as a transitive one."""
    universe = closure.universe
    busiest = np.bincount(universe.unpack(closure.added[-1].facts)[1]).argmax()
    suspects = standing[universe.unpack(guesses[standing])[1] == busiest]
    suspects = suspects if len(suspects) else standing
    return suspects[len(suspects) // 2 :]


def _steps_to(found: list[Matches], closure: Closure) -> Iterator[_Firing]:
    """The conflicts, and all that leads to them from what the guesses entail alone."""
    traced = np.empty(0, np.int64)
    while found:
        needed = []
        for rule, premises, rows in found:
            new = ~closure.is_settled(premises)
            needed.append(premises[new])
            conclusions = rows["fact"].tolist() if "fact" in rows else [None] * len(premises)
            for used, marks, conclusion in zip(premises.tolist(), new.tolist(), conclusions, strict=True):
                yield _Firing(list(compress(used, marks)), conclusion, rule, used)
        facts = np.setdiff1d(np.concatenate(needed), traced)
        facts = facts[closure.added[0].lacks(to_keys(facts))]  # The first table holds what the guesses entail alone.
        traced = np.concatenate([traced, facts])
        found = list(closure.derivations(facts))


def _replay(steps: dict[int, list[_Firing]], alone: Consequences) -> dict[int, Conflict]:
    """Adds the guesses in order, fires the steps that each completes, and takes back one that leads to a conflict."""
    facts = alone.facts
    involved = np.isin(facts, list(steps))
    pairs = sorted(zip(alone.guesses[involved].tolist(), facts[involved].tolist(), strict=True))
    held: dict[int, frozenset[int]] = {}  # The facts so far, and the guesses that each rests on.
    conflicts = {}
    for guess, group in groupby(pairs, itemgetter(0)):
        added = [fact for _, fact in group if fact not in held]
        held |= dict.fromkeys(added, frozenset([guess]))
        triggered = (step for fact in added for step in steps.get(fact, ()))  # Lazy, since `added` grows below.
        for step in triggered:
            if step.conclusion not in held and all(fact in held for fact in step.needs):
                support = frozenset().union(*(held[fact] for fact in step.needs))
                if step.conclusion is None:
                    conflicts[guess] = Conflict(step.rule, step.premises, sorted(support - {guess}))
                    for fact in added:
                        del held[fact]
                    break
                held[step.conclusion] = support
                added.append(step.conclusion)
    return conflicts
