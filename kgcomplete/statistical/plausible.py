"""Shares in the world: each thing counts by its chance of being in a concept.

Chances have the shape (3, ids), for three scenarios: little is missing, as much as expected, and much.
"""

from dataclasses import dataclass
from functools import cached_property, lru_cache
from math import hypot

import numpy as np
from scipy.sparse import csr_array

from kgcomplete.model.concepts import Concept, Nominal, Some
from kgcomplete.model.matrices import row_of
from kgcomplete.model.snapshot import Snapshot
from kgcomplete.model.triples import ANY, Floats, Mask, Triples
from kgcomplete.model.vocabulary import THING
from kgcomplete.statistical.completeness import Completeness
from kgcomplete.statistical.counting import Population
from kgcomplete.statistical.logic import Basics, Logic, basics_of

_LOW, _EXPECTED, _HIGH = range(3)
#: In each scenario, the factor on the odds of every guess. Confidence is itself an estimate.
_ODDS = np.array([[0.6], [1], [1.7]], np.float32)
_MISPLACED = 0.2  # How far the unstated members that a condition is given may be off, as a part of them.
_BELOW_CUT = np.array([0, 1, 1.5], np.float32)  # In each scenario, as a multiple of the weakest guesses.
_Z = 1.645  # Nine tenths of a normal distribution lie within this many standard deviations.
_CACHED_CELLS = 20_000_000


@dataclass(frozen=True)
class Guessed:
    """The stored guesses, and what reviewers rejected, as ids."""

    triples: Triples
    confidence: Floats
    rejected: Triples
    cut: float  # The confidence below which guesses were not stored.


@dataclass(frozen=True)
class LikelyShare:
    share: float
    lower: float
    upper: float
    size: float  # The known and guessed members of the condition.


class World:
    def __init__(self, population: Population, logic: Logic, guessed: Guessed) -> None:
        self._graph = population.graph
        self._population = population
        self._logic = logic
        self._guessed = guessed
        self._guessed_members = _by_class(self._graph, guessed.triples, guessed.confidence)
        self._rejected_members = _by_class(self._graph, guessed.rejected, np.ones(len(guessed.rejected), np.float32))
        self._subclasses = csr_array(self._graph.ancestors.T)
        cached = lru_cache(max(16, _CACHED_CELLS // (3 * self._graph.size)))
        self._chances = cached(self._chances_of)

    def share(self, target: Concept, given: Concept) -> LikelyShare | None:
        """None if nothing is known or guessed to be in the condition.

        Members that no guess has found are counted in the target. In the condition, the found ones stand for them.
        """
        in_given = self._in_all(basics_of(given), unfound=False)
        things = np.flatnonzero(in_given[_EXPECTED])
        if not len(things):
            return None
        weights = in_given[:, things].astype(float)
        chances = self._conditional_chances(basics_of(target), basics_of(given), things)
        shares = chances @ weights.T / weights.sum(axis=1)  # By the scenario of the target, and of the condition.
        share = shares[_EXPECTED, _EXPECTED]

        size = weights[_EXPECTED].sum()
        most = self._in_all(basics_of(given), unfound=True)[_HIGH].sum()
        known = len(self._population.members(given))
        error = hypot(
            _Z * _sampling_error(chances[_EXPECTED], weights[_EXPECTED], most - known),
            np.ptp(shares[_EXPECTED]) / 2,
            1 / size,  # Any count may be off by one.
        )
        # The interval spans the scenarios. In each, the unstated members may lie elsewhere than they were put.
        is_unstated = chances[_LOW] < 1
        misplaced = _MISPLACED * (chances[:, is_unstated] @ weights[_EXPECTED, is_unstated]) / size
        lower = shares[_LOW, _EXPECTED] - hypot(error, misplaced[_LOW])
        upper = shares[_HIGH, _EXPECTED] + hypot(error, misplaced[_HIGH])
        return LikelyShare(float(share), float(lower), float(upper), float(size))

    def _conditional_chances(self, target: Basics, given: Basics, things: np.ndarray) -> Floats:
        """Of being in the target, for things that are in the condition. The two are independent unless nested."""
        wanted = frozenset(basic for basic in target if not self._logic.entails(given, basic))
        chances = self._in_all(wanted, unfound=True)[:, things]
        if implied := frozenset(basic for basic in given if self._logic.entails(wanted, basic)):
            in_implied = self._in_all(implied, unfound=False)[:, things]
            chances = np.minimum(1, chances / np.where(in_implied > 0, in_implied, 1))
        return chances

    def _in_all(self, basics: Basics, unfound: bool) -> Floats:
        narrowest = set(basics)
        for basic in sorted(basics, key=str):
            if self._logic.entails(frozenset(narrowest - {basic}), basic):
                narrowest.remove(basic)
        chances: Floats = np.prod([self._chances(basic, unfound) for basic in narrowest or [THING]], axis=0)
        return chances

    def _chances_of(self, basic: Concept, unfound: bool) -> Floats:
        """With `unfound`, members that are expected beyond the guesses count too."""
        graph = self._graph
        if isinstance(basic, Some):
            chances = self._linked(basic, unfound)
        elif isinstance(basic, str) and basic != THING and basic in graph.terms:
            chances = self._in_class(graph.terms.id(basic), unfound)
        else:
            chances = np.zeros((3, graph.size), np.float32)
        chances[:, self._population.members(basic)] = 1
        return chances

    def _in_class(self, class_id: int, unfound: bool) -> Floats:
        graph = self._graph
        narrower = np.append(row_of(self._subclasses, class_id), class_id)
        chances = _with_odds(self._guessed_members[narrower].max(axis=0).toarray(), _ODDS)
        if unfound and graph.class_sizes[class_id] and self._may_guess[class_id]:
            shortfall = self._completeness.shortfall(class_id)
            sizes = np.maximum(shortfall.sizes, self._below_cut(chances[_EXPECTED]))
            weights = shortfall.weights * (1 - chances[_EXPECTED])
            weights[row_of(graph.members, class_id)] = 0
            weights[self._rejected_members[np.append(row_of(graph.ancestors, class_id), class_id)].indices] = 0
            if weights.any():
                chances += sizes[:, None] * weights / weights.sum()
        return chances.clip(max=1)

    def _linked(self, some: Some, unfound: bool) -> Floats:
        """One minus the chance that every link fails: by being false, or by leading outside the filler."""
        graph, guessed = self._graph, self._guessed
        known = graph.having(some.role)
        is_role = guessed.triples[:, 1] == graph.terms.id(some.role)
        links = np.concatenate([known, guessed.triples[is_role]])
        confidence = np.concatenate([np.ones(len(known), np.float32), guessed.confidence[is_role]])
        holds = _with_odds(confidence, _ODDS)
        if isinstance(some.filler, Nominal):
            holds *= links[:, 2] == graph.terms.id(some.filler.individual)
        elif some.filler != THING:
            in_filler = self._in_all(basics_of(some.filler), unfound)
            holds *= np.where(links[:, 2] < graph.size, in_filler.take(links[:, 2], axis=1, mode="clip"), 0)
        possible = holds[_HIGH] > 0
        fails = np.ones((3, graph.size), np.float32)
        np.multiply.at(fails.T, links[possible, 0], 1 - holds[:, possible].T)
        return 1 - fails

    def _below_cut(self, confidence: Floats) -> Floats:
        """The true facts among the guesses too weak to store: about as many as among the weakest stored."""
        cut = self._guessed.cut
        is_weak = confidence < min(3 * cut, cut + 0.2) - 0.005
        facts: Floats = _BELOW_CUT * confidence[is_weak].sum()
        return facts

    @cached_property
    def _may_guess(self) -> Mask:
        """By class."""
        graph = self._graph
        barred = graph.mask(graph.settings.never_guess)[: graph.size]
        if barred[np.unique(graph.type_facts[:, 1])].all():
            return np.zeros_like(barred)
        allowed: Mask = graph.guessable[: graph.size] & ~barred & (graph.ancestors @ barred == 0)
        return allowed

    @cached_property
    def _completeness(self) -> Completeness:
        # A rejected guess is an unstated thing that is accounted for, so rejecting it does not pass its chance on.
        return Completeness(self._graph, (self._guessed_members + self._rejected_members).sum(axis=1))


def _by_class(graph: Snapshot, triples: Triples, values: Floats) -> csr_array:
    """The values of those triples that give a thing a type. Shape (classes, things)."""
    is_type = np.isin(triples[:, 1], graph.terms.ids(graph.settings.type_properties)) & (triples != ANY).all(axis=1)
    things, _, classes = triples[is_type].T
    shape = graph.size, graph.size
    return csr_array((values[is_type], (classes, things)), shape=shape).minimum(1)


def _with_odds(chances: Floats, factors: Floats) -> Floats:
    raised = chances * factors
    changed: Floats = raised / (raised + (1 - chances))
    return changed


def _sampling_error(chances: Floats, weights: np.ndarray, unknown: float) -> float:
    """The standard deviation of a share, if each thing is in the target by a draw of its own.

    The condition also has `unknown` members. The known ones are a sample for these, and count half, as no random one.
    """
    size = weights.sum()
    share = (chances @ weights + 1) / (size + 2)
    from_target = weights @ (chances * (1 - chances))
    from_condition = size * share * (1 - share) * min(1, 2 * max(0, unknown) / size)
    return float(np.sqrt(from_target + from_condition) / size)
