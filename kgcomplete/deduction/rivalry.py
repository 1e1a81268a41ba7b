"""Decides between guesses that are sound alone but conflict together.

The outcome is that of admitting one guess at a time, in order, unless it conflicts with those before it. But the rules
are applied in bulk, to all guesses at once. Only the steps that lead to a conflict are then replayed in order.
"""

from collections import defaultdict
from collections.abc import Iterator
from itertools import groupby
from operator import itemgetter
from typing import NamedTuple

import numpy as np

from kgcomplete.deduction.engine import Closure, Matches
from kgcomplete.deduction.facts import Keys
from kgcomplete.deduction.growth import TooManyFactsError
from kgcomplete.deduction.rules import Rule
from kgcomplete.deduction.supposing import Conflict, Consequences, Supposer


class _Step(NamedTuple):
    needs: list[int]  # The premises that are not known facts.
    conclusion: int | None  # None for a conflict.
    rule: Rule
    premises: list[int]


def rivalries(supposer: Supposer, guesses: Keys, alone: Consequences) -> dict[int, Conflict]:
    """The guesses that must give way to earlier ones."""
    steps: dict[int, list[_Step]] = defaultdict(list)  # By each fact that they need.
    conflicts: dict[int, Conflict] = {}
    while True:
        keys = alone.keys[~np.isin(alone.guesses, list(conflicts))]
        closure, found = supposer.closure(more=2 * len(keys)), list[Matches]()
        try:
            for round, _ in enumerate(closure.rounds(keys)):
                found += closure.new_matches(supposer.guards)
                # Much nonsense can follow from a conflict, so settle those at hand before it grows.
                if found and (not round or len(closure) > 2 * len(keys) + 10_000):
                    break
        except TooManyFactsError:
            if not found:
                crowd = _less_confident_half(closure, guesses, np.setdiff1d(alone.guesses, list(conflicts)))
                alone = Consequences(*(column[~np.isin(alone.guesses, crowd)] for column in alone))
                return dict.fromkeys(crowd.tolist(), Conflict(None)) | rivalries(supposer, guesses, alone)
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


def _steps_to(found: list[Matches], closure: Closure) -> Iterator[_Step]:
    """The conflicts, and all that leads to them from what the guesses entail alone."""
    traced = np.empty(0, np.int64)
    while found:
        needed = []
        for rule, premises, rows in found:
            new = ~closure.is_settled(premises)
            needed.append(premises[new])
            conclusions = rows["fact"].tolist() if "fact" in rows else [None] * len(premises)
            for used, marks, conclusion in zip(premises.tolist(), new.tolist(), conclusions, strict=True):
                yield _Step([fact for fact, is_new in zip(used, marks, strict=True) if is_new], conclusion, rule, used)
        facts = np.setdiff1d(np.concatenate(needed), traced)
        facts = facts[closure.added[0].lacks(facts << 1, 0)]
        traced = np.concatenate([traced, facts])
        found = list(closure.derivations(facts))


def _replay(steps: dict[int, list[_Step]], alone: Consequences) -> dict[int, Conflict]:
    involved = np.isin(alone.keys >> 1, list(steps))
    pairs = sorted(zip(alone.guesses[involved].tolist(), (alone.keys[involved] >> 1).tolist(), strict=True))
    held: dict[int, frozenset[int]] = {}  # The facts so far, and the guesses that each rests on.
    conflicts = {}
    for guess, group in groupby(pairs, itemgetter(0)):
        added = [fact for _, fact in group if fact not in held]
        held |= dict.fromkeys(added, frozenset([guess]))
        for step in (step for fact in added for step in steps.get(fact, ())):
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
