"""Whether an open question has an answer at all: a person has a birthplace, but perhaps no spouse."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy.special import expit

from kgcomplete.learning.classifier import Classifier, Labelled
from kgcomplete.learning.propensity import true_if_unstated
from kgcomplete.learning.trials import Examples
from kgcomplete.methods.candidates import Candidates
from kgcomplete.methods.task import Plan
from kgcomplete.model.priors import Doubles
from kgcomplete.model.triples import Floats, TripleSet

_SCEPTICISM = 5  # See `missing_odds`. Having no value at all is often simply true.
_DRAWS = 4  # A candidate is kept with this many times its chance of being true.
_FEWEST_FOR_SIGNALS = 300  # Questions. With fewer, chance differences in the methods' signals would pass for a trait.
_USUAL = 5  # Where a share s of such things have a value, one that lacks it has a gap with a chance of at least s⁵.


@dataclass(frozen=True, eq=False)
class Answerability:
    """Tells the questions that a trial opened from those that were open already, as seen from their likely answers."""

    classifier: Classifier
    reads_signals: bool

    @classmethod
    def fit(cls, plan: Plan, examples: Examples, log_odds: Floats, seed: int) -> Self:
        """`examples` answer open questions, and have these log odds of being true if there is an answer."""
        weights = examples.weights * _shares_of_question(plan, examples, expit(log_odds))
        drawn = np.random.default_rng(seed).random(len(weights)) < _DRAWS * weights
        drawn[weights.argmax()] = True
        candidates = examples.candidates.take(drawn)
        stripped = examples.stripped[drawn]
        reads_signals = len(TripleSet(candidates.situations.questions[stripped])) >= _FEWEST_FOR_SIGNALS
        inputs = _inputs(candidates, log_odds[drawn], reads_signals)
        counts = weights[drawn].clip(min=1 / _DRAWS).astype(np.float32)
        rows = Labelled(inputs, candidates.situations, stripped, counts, checked=np.zeros_like(stripped))
        return cls(Classifier.fit(plan, rows, _SCEPTICISM, seed), reads_signals)

    def chance(self, candidates: Candidates, log_odds: Floats, exceptions: float, log_factor: float) -> Doubles:
        """`log_factor` says how much more is missing than was estimated."""
        situations, propensity = candidates.situations, self.classifier.propensity
        has_answer = self.classifier.log_odds(_inputs(candidates, log_odds, self.reads_signals), situations)
        # The more values are usual, the less likely that all were left out, and the likelier that there are none.
        exceptional = exceptions * (2.0 * situations.most_answers - 2).clip(min=1)
        by_plateau = true_if_unstated(has_answer, propensity.log_missing(situations) + log_factor, exceptional)
        answered = expit(has_answer) * (1 - propensity.missing(situations))
        by_custom = answered ** situations.most_answers.clip(min=_USUAL)
        chance: Doubles = np.maximum(by_plateau, by_custom * min(np.exp(log_factor), 1))
        return chance


def _shares_of_question(plan: Plan, examples: Examples, chances: Floats) -> Doubles:
    """A question is one piece of evidence, however many likely answers it has."""
    questions = examples.candidates.situations.questions
    question = 2 * TripleSet(questions).find(questions) + examples.stripped
    times_asked = np.where(examples.stripped, 1, plan.trials)
    shares: Doubles = chances / (np.bincount(question, chances)[question] / times_asked).clip(min=1)
    return shares


def _inputs(candidates: Candidates, log_odds: Floats, reads_signals: bool) -> Floats:
    columns = [expit(log_odds).round(2), candidates.familiarity, candidates.situations.described]
    if reads_signals:
        columns += [log_odds, candidates.signals]
    return np.column_stack(columns).astype(np.float32)
