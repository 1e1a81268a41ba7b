"""From the methods' signals to the chance that a candidate is true. docs/confidence.md gives the reasoning."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Self

import numpy as np
import scipy
from scipy.special import expit

from kgcomplete.learning.candidates import Candidates
from kgcomplete.learning.classifier import Classifier, Labelled
from kgcomplete.learning.familiarity import Familiarity
from kgcomplete.learning.plateau import Doubles, E
from kgcomplete.learning.tasks.base import Plan, Task
from kgcomplete.learning.trials import Examples
from kgcomplete.model.errors import StoreError
from kgcomplete.model.triples import Floats, Mask

HIGHEST = 0.99
# How unlikely a large missing share is beforehand. Having no value at all is often simply true.
_SCEPTICISM_OF_FACTS, _SCEPTICISM_OF_ANSWERS = E('SC',3), E('SA',5)
_FURTHEST_ALIGNMENT, _FURTHEST_REVIEW = E('FA',1), 8  # Shifts, in log odds.


@dataclass(frozen=True, eq=False)
class Combiner:
    """Rates a candidate by the question that it answers.

    An open question: P(it has an answer) × P(the candidate is one | it has).
    A partly answered one: P(true | not stated), by the share that is missing there.
    """

    truth: Classifier
    answerable: Classifier | None  # Whether an open question has an answer, unless a thing always has one.
    familiarity: Familiarity
    exceptions: float  # See `Task.exceptions`.
    # Added to log odds: of a partly answered question's candidates, of an open question having an answer, and of all.
    partial_shift: float = 0
    answerable_shift: float = 0
    review_shift: float = 0

    @classmethod
    def fit(cls, task: Task, plan: Plan, examples: Examples, seed: int) -> Self:
        """Questions that were open all along teach nothing about which answers are right."""
        is_open = examples.candidates.situations.is_open
        answered = examples.take(~is_open | examples.stripped)
        candidates = answered.candidates
        rows = Labelled(_inputs(candidates), candidates.situations, answered.hidden, answered.weights, answered.stripped)
        truth = Classifier.fit(plan, rows, _SCEPTICISM_OF_FACTS, seed)
        familiarity = Familiarity.fit(*(_by_thing(examples, rows) for rows in (examples.stripped, is_open & ~examples.stripped)))
        if task.answers_are_classes or not examples.stripped.any():
            return cls(truth, None, familiarity, task.exceptions)
        return cls(truth, _fit_answerable(plan, examples.take(is_open), truth, seed), familiarity, task.exceptions)

    def log_odds(self, candidates: Candidates, out_of_fold: bool = False) -> Floats:
        """Of being true, by the signals alone: whatever is missing, and given that the question has an answer."""
        inputs = _inputs(candidates)
        if inputs.shape[1] != len(self.truth.networks[0].scaling.quantiles):
            raise StoreError("The models were trained by another version of a method. Run 'kgcomplete complete'.")
        return self.truth.log_odds(inputs, candidates.situations, out_of_fold)

    def confidence(self, candidates: Candidates, out_of_fold: bool = False) -> Doubles:
        """It rises strictly with the evidence, so that it also ranks."""
        return self._rating(candidates, out_of_fold)(self)

    def _rating(self, candidates: Candidates, out_of_fold: bool = False) -> Callable[["Combiner"], Doubles]:
        """Runs the networks once, for a function that gives the confidences under any combiner's shifts."""
        is_open, scores = candidates.situations.is_open, self.log_odds(candidates, out_of_fold).astype(float)
        log_missing = self.truth.propensity.log_missing(candidates.situations)
        if_answerable = expit(scores) * self.familiarity.chance(candidates.familiarity)
        if self.answerable:
            open = candidates.take(is_open)
            has_answer = self.answerable.log_odds(open.signals, open.situations, out_of_fold)
            log_unanswered = self.answerable.propensity.log_missing(open.situations)

        def under(shifts: Combiner) -> Doubles:
            chance = np.where(is_open, if_answerable, self._unstated(scores, log_missing + shifts.partial_shift))
            if self.answerable:
                chance[is_open] *= self._unstated(has_answer, log_unanswered + shifts.answerable_shift)
            raised = chance * np.exp(shifts.review_shift)
            confidence: Doubles = HIGHEST * raised / (raised + 1 - chance)
            return confidence

        return under

    def _unstated(self, log_odds: Doubles | Floats, log_missing: Floats) -> Doubles:
        """P(true | not stated). Even of the surest candidates some are exceptions, which look just like gaps."""
        chance: Doubles = expit(log_odds + log_missing, dtype=float) * expit(log_missing - np.log(self.exceptions))
        return chance

    def aligned(self, plan: Plan, examples: Examples, candidates: Candidates, weights: Floats) -> Self:
        """Moved so that it expects as many true facts among the whole graph's `candidates` as the trials do.

        Both lack the same facts, but scores differ: the whole graph has more evidence, and fewer near misses.
        """
        tried = examples.take(~examples.hidden & ~examples.stripped)
        expected = self.confidence(tried.candidates, out_of_fold=True) * tried.weights / plan.trials
        rating, was_open, is_open = self._rating(candidates), tried.candidates.situations.is_open, candidates.situations.is_open

        def shift(name: str, rows: Mask, total: float) -> float:
            return _solved(lambda shift: rating(replace(self, **{name: shift}))[rows] @ weights[rows] - total, 0, _FURTHEST_ALIGNMENT)

        return replace(
            self,
            partial_shift=shift("partial_shift", ~is_open, expected[~was_open].sum()),
            answerable_shift=shift("answerable_shift", is_open, expected[was_open].sum()) if self.answerable else 0,
        )

    def with_more_missing(self, factor: float) -> Self:
        """The odds of a gap are multiplied everywhere alike, so the complete parts stay far below the others."""
        shift = float(np.log(factor))
        return replace(self, partial_shift=self.partial_shift + shift, answerable_shift=self.answerable_shift + shift)

    def reviewed(self, sample: Candidates, accepted: Mask) -> Self:
        """Moved so that its mean confidence in a random sample is the share that people accepted."""
        rating, share = self._rating(sample), HIGHEST * (accepted.sum() + 0.5) / (len(accepted) + 1)
        return replace(self, review_shift=_solved(lambda shift: rating(replace(self, review_shift=shift)).mean() - share, -_FURTHEST_REVIEW, _FURTHEST_REVIEW))


def _inputs(candidates: Candidates) -> Floats:
    situations = candidates.situations
    columns = candidates.signals, situations.is_open, situations.kind, situations.described, candidates.familiarity
    return np.column_stack([column.astype(np.float32, copy=False) for column in columns])


def _by_thing(examples: Examples, rows: Mask) -> Floats:
    first = np.unique(examples.candidates.triples[rows, 0], return_index=True)[1]
    return examples.candidates.familiarity[rows][first]


def _fit_answerable(plan: Plan, examples: Examples, truth: Classifier, seed: int) -> Classifier:
    """Tells the questions that a trial opened from those that were open already, as seen from their likely answers."""
    candidates = examples.candidates
    weights = examples.weights * expit(truth.log_odds(_inputs(candidates), candidates.situations))
    drawn = np.random.default_rng(seed).random(len(weights)) < 4 * weights
    drawn[weights.argmax()] = True
    candidates, stripped = candidates.take(drawn), examples.stripped[drawn]
    rows = Labelled(candidates.signals, candidates.situations, stripped, weights[drawn].clip(min=1 / 4), np.zeros_like(stripped))
    return Classifier.fit(plan, rows, _SCEPTICISM_OF_ANSWERS, seed)


def _solved(excess: Callable[[float], float], least: float, most: float) -> float:
    """The shift at which a rising function is zero, or the nearest that is allowed."""
    if excess(least) >= 0:
        return least
    if excess(most) <= 0:
        return most
    return float(scipy.optimize.brentq(excess, least, most, xtol=1e-3))
