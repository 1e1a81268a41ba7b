"""From the methods' signals to the chance that a candidate is true. docs/confidence.md gives the reasoning."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Self

import numpy as np
import scipy
from scipy.special import expit

from kgcomplete.learning.answerability import Answerability
from kgcomplete.learning.classifier import Classifier, Labelled
from kgcomplete.learning.familiarity import Familiarity
from kgcomplete.learning.propensity import true_if_unstated
from kgcomplete.learning.trials import Examples
from kgcomplete.methods.candidates import Candidates
from kgcomplete.methods.task import Plan, Task
from kgcomplete.model.priors import Doubles
from kgcomplete.model.triples import Floats, Ids, Mask

HIGHEST = 0.99
_SCEPTICISM = 3  # See `missing_odds`.
_FURTHEST_ALIGNMENT, _FURTHEST_REVIEW = 1, 8  # In log odds.


@dataclass(frozen=True, eq=False)
class Combiner:
    """Rates a candidate by the question that it answers.

    An open question: P(it has an answer) × P(the candidate is one | it has).
    A partly answered one: P(true | not stated), by the share that is missing there.
    """

    truth: Classifier
    answerability: Answerability | None  # For a relation, which a thing may rightly lack.
    familiarity: Familiarity  # For a class, which every thing has, though perhaps none that the graph knows.
    exceptions: float  # See `Task.exceptions`.
    alignment: float = 0  # See `aligned`.
    log_factor: float = 0  # See `with_more_missing`.
    review_shift: float = 0  # See `reviewed`.

    @classmethod
    def fit(cls, task: Task, plan: Plan, examples: Examples, seed: int) -> Self:
        """Questions that were open all along teach nothing about which answers are right."""
        is_open, stripped = examples.candidates.situations.is_open, examples.stripped
        answered = examples.take(~is_open | stripped)
        situations = answered.candidates.situations
        rows = Labelled(_inputs(answered.candidates), situations, answered.hidden, answered.weights, answered.stripped)
        truth = Classifier.fit(plan, rows, _SCEPTICISM, seed)
        familiarity = Familiarity.fit(examples.candidates.take(stripped), examples.candidates.take(is_open & ~stripped))
        combiner = cls(truth, None, familiarity, task.exceptions)
        if task.answers_are_classes or not stripped.any():
            return combiner
        open = examples.take(is_open)
        log_odds = combiner.log_odds(open.candidates, out_of_fold=True)
        return replace(combiner, answerability=Answerability.fit(plan, open, log_odds, seed))

    def log_odds(self, candidates: Candidates, out_of_fold: bool = False) -> Floats:
        """Of being true, by the signals alone: whatever is missing, and given that the question has an answer."""
        return self.truth.log_odds(_inputs(candidates), candidates.situations, out_of_fold)

    def confidence(self, candidates: Candidates) -> Doubles:
        log_odds = self.log_odds(candidates)
        is_open = candidates.situations.is_open
        log_missing = self.truth.propensity.log_missing(candidates.situations) + self.log_factor
        chance = true_if_unstated(log_odds + self.alignment, log_missing, self.exceptions)
        open = candidates.take(is_open)
        if_answered = log_odds[is_open]
        if self.answerability:
            has_answer = self.answerability.chance(open, if_answered, self.exceptions, self.log_factor)
        else:
            has_answer = self.familiarity.chance(open.familiarity)
        chance[is_open] = has_answer * expit(if_answered, dtype=float)
        return HIGHEST * _shifted(chance, self.review_shift)

    def aligned(self, task: Task, plan: Plan, examples: Examples, candidates: Candidates, weights: Floats) -> Self:
        """Moved until it expects as many gaps in the whole graph's answered questions as the trials do.

        Both lack the same facts. But the whole graph has more evidence, for false candidates too, and lacks the near
        misses that come with each hidden fact.
        """

        def expected(some: Candidates, weights: Floats, out_of_fold: bool) -> Callable[[float], float]:
            rows = ~some.situations.is_open
            log_odds = self.log_odds(some.take(rows), out_of_fold)
            log_missing = self.truth.propensity.log_missing(some.situations.take(rows))
            return lambda shift: float(true_if_unstated(log_odds + shift, log_missing, self.exceptions) @ weights[rows])

        unlabelled = examples.take(~examples.hidden)
        # The evidence that a trial hid brings about that share more of them to light.
        wanted = expected(unlabelled.candidates, unlabelled.weights, True)(0) / plan.trials * (1 + plan.share)
        in_the_graph = expected(candidates, weights, False)
        shift = _solved(lambda shift: in_the_graph(shift) - wanted, _FURTHEST_ALIGNMENT)
        # Links are the evidence for links, so there the whole graph's higher scores are earned.
        return replace(self, alignment=shift if task.answers_are_classes else max(shift, 0))

    def places(self) -> Ids:
        """The classes or relations whose missing shares it knows."""
        classifiers = [self.truth, self.answerability.classifier] if self.answerability else [self.truth]
        return np.unique(np.concatenate([classifier.propensity.parts for classifier in classifiers]))

    def renumbered(self, new_ids: Callable[[Ids], Ids]) -> Self:
        """For a graph in which the `places` have other ids."""

        def moved(classifier: Classifier) -> Classifier:
            propensity = classifier.propensity
            return replace(classifier, propensity=propensity.renumbered(new_ids(propensity.parts)))

        answerability = self.answerability and replace(
            self.answerability, classifier=moved(self.answerability.classifier)
        )
        return replace(self, truth=moved(self.truth), answerability=answerability)

    def with_more_missing(self, factor: float) -> Self:
        """The odds of a gap are multiplied everywhere alike, so the complete parts stay far below the others."""
        return replace(self, log_factor=float(np.log(factor)))

    def reviewed(self, sample: Candidates, accepted: Mask) -> Self:
        """With all odds multiplied alike, so that the mean confidence in a random sample is the share accepted."""
        chance = self.confidence(sample) / HIGHEST
        share = (accepted.sum() + 0.5) / (len(accepted) + 1)
        shift = _solved(lambda shift: _shifted(chance, shift).mean() - share, _FURTHEST_REVIEW)
        return replace(self, review_shift=shift)


def _inputs(candidates: Candidates) -> Floats:
    situations = candidates.situations
    columns = candidates.signals, situations.is_open, situations.kind, situations.described, candidates.familiarity
    return np.column_stack([column.astype(np.float32, copy=False) for column in columns])


def _shifted(chance: Doubles, log_odds: float) -> Doubles:
    raised = chance * np.exp(log_odds)
    shifted: Doubles = raised / (raised + 1 - chance)
    return shifted


def _solved(excess: Callable[[float], float], furthest: float) -> float:
    """The shift at which a rising function is zero, or the nearest that is allowed."""
    least = excess(-furthest)
    most = excess(furthest)
    if least == most:
        return 0
    if least >= 0 or most <= 0:
        return -furthest if least >= 0 else furthest
    return float(scipy.optimize.brentq(excess, -furthest, furthest, xtol=1e-3))
