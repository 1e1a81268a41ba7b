"""From a score to the chance that a guess is true. docs/confidence.md gives the reasoning.

q is the chance that a candidate is a fact hidden in a trial, and q* what q is for candidates that are certainly
true. Then P(true) = odds(q) / odds(q*).
"""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np
import scipy
from scipy.special import expit, logit

from kgcomplete.completion.ensemble import BARE
from kgcomplete.completion.ranked import Ranked, Scores
from kgcomplete.completion.tasks.base import Plan
from kgcomplete.model.triples import Ids, Mask

HIGHEST = 0.99
_CAUTIOUS_MISSING = 0.15
_CAUTIOUS_CEILING = 0.9  # Without a flat top, nothing shows that even the best candidates are certain.
_COMPLETE_CEILING = 0.75  # Where nearly nothing is missing, an exception to a rule looks just like a gap.
_COMPLETE = 0.02  # Where less is missing, a flat stretch may be a kind of fact that is just never left out.
_MOST_MISSING = 0.6  # A lower flat stretch is likelier to be many equally doubtful candidates than certain ones.
_FEWEST_IN_STRATUM = 30


@dataclass(frozen=True)
class Calibration:
    knots: Scores  # Rising scores,
    log_odds: Scores  # and log odds(q) at each.
    certain: float  # log odds(q*),
    own_certain: list[tuple[int, float]]  # except in these strata.
    bare_ceiling: float  # q* for things of which nothing is known.
    basis: str
    hidden_share: float
    soft_ceiling: float | None = None  # What confidence tends to, where even the best evidence may mislead.

    @classmethod
    def fit(cls, ranked: Ranked, plan: Plan, missing: float | None) -> "Calibration":
        bare, (knots, log_odds) = ranked.take(ranked.strata == BARE), ranked.curve()
        ceiling = float(expit(bare.plateau(np.inf) or bare.level(0, 0.4))) if bare.found.any() else 1

        def resting_on(basis: str, certain: float, own: dict[int, float], soft: float | None) -> Calibration:
            if basis != "stated" and certain >= _certain_if(max(_COMPLETE, plan.least_missing), plan):
                soft = _COMPLETE_CEILING
            return cls(knots, log_odds, certain, list(own.items()), ceiling, basis, plan.share, soft)

        if missing is not None:
            return resting_on("stated", _certain_if(missing, plan), {}, plan.ceiling)
        (telling, complete), highest = _telling(ranked, plan), _certain_if(plan.least_missing, plan)
        level = telling.plateau(_certain_if(_COMPLETE, plan))
        if level is not None and _certain_if(_MOST_MISSING, plan) <= level <= highest:
            return resting_on("estimated", level, complete, plan.ceiling)
        level = float(np.clip(telling.certain(0, 0.3), _certain_if(_CAUTIOUS_MISSING, plan), highest))
        return resting_on("cautious", level, complete, _CAUTIOUS_CEILING)

    @property
    def missing(self) -> float:
        """The share of true facts that the graph lacks, as this calibration has it."""
        return float(expit(np.log(self.hidden_share) - self.certain))

    def confidence(self, scores: Scores, strata: Ids) -> Scores:
        """Within a stratum it rises strictly with the score, so that it also ranks."""
        log_odds = np.interp(scores, self.knots, self.log_odds) + np.minimum(scores - self.knots[0], 0)
        ceiling = np.where(strata == BARE, np.minimum(expit(log_odds) / self.bare_ceiling, HIGHEST), HIGHEST)
        ratio = np.exp(log_odds - self.certain_in(strata))
        if self.soft_ceiling and self.basis != "reviews":
            ratio = _bent(ratio, self.soft_ceiling)
        has_no_gaps = np.isin(strata, [stratum for stratum, _ in self.own_certain])
        ratio[has_no_gaps] = _bent(ratio[has_no_gaps], _COMPLETE_CEILING)
        confidence: Scores = np.minimum(ratio, ceiling)
        confidence *= 1 - 1e-3 * expit(-scores)
        return confidence

    def certain_in(self, strata: Ids) -> Scores:
        certain = np.full(len(strata), self.certain)
        for stratum, level in self.own_certain:
            certain[strata == stratum] = level
        return certain

    def aligned(self, ranked: Ranked, plan: Plan, scores: Scores, weight: float) -> Self:
        """The whole graph has more evidence than a trial, for false candidates too, so its `scores` run higher.

        Each of them, standing for `weight` candidates, is worth no more than the trials' candidate of the same rank.
        Averaged scores may also run low, since some folds saw the candidate as not hidden. Only part of that is made
        up, since they also look low where the whole graph just has fewer false candidates.
        """
        if not len(scores):
            return self
        ahead = np.interp(-self.knots, -ranked.scores, ranked.others.cumsum() / plan.trials)
        ahead *= 1 + self.hidden_share / 2  # It also brings a few more true ones to light.
        equal = np.interp(ahead, weight * np.arange(len(scores)), -np.sort(-scores))
        return replace(self, knots=np.maximum(equal, self.knots + plan.made_up * (equal - self.knots)))

    def reviewed(self, scores: Scores, strata: Ids, accepted: Mask) -> Self:
        """Moved so that its mean confidence in a random sample is the share that people accepted."""

        def excess(certain: float) -> float:
            claimed = replace(self, certain=certain, basis="reviews").confidence(scores, strata).mean()
            return float(claimed - HIGHEST * (accepted.sum() + 0.5) / (len(scores) + 2))

        lowest = self.certain - 20
        certain = scipy.optimize.brentq(excess, lowest, 50) if excess(lowest) > 0 else self.certain
        return replace(self, certain=certain, basis="reviews")


def _bent(chances: Scores, ceiling: float) -> Scores:
    """Unchanged up to one half, and from there tending to the ceiling."""
    room = ceiling - 0.5
    return np.where(chances < 0.5, chances, 0.5 + room * np.tanh((chances - 0.5) / room))


def _certain_if(missing: float, plan: Plan) -> float:
    """log odds(q*). Of certain candidates, a share of the known ones are hidden, and `missing` were never there."""
    return float(np.log(plan.share) - logit(np.clip(missing, 1e-9, 1 - 1e-9)))


def _telling(ranked: Ranked, plan: Plan) -> tuple[Ranked, dict[int, float]]:
    """The candidates that show how much is missing, and the level of each stratum in which nothing is."""
    if ranked.found[ranked.strata != BARE].sum() >= ranked.found.sum() / 5:
        ranked = ranked.take(ranked.strata != BARE)
    strata, complete = np.unique(ranked.strata).tolist(), {}
    for stratum in strata if len(strata) > 1 else ():
        part = ranked.take(ranked.strata == stratum)
        if np.count_nonzero(part.found) >= _FEWEST_IN_STRATUM and part.level(0, 0.5) >= _certain_if(_COMPLETE, plan):
            complete[stratum] = part.level(0, 0.5)
    rest = ranked.take(~np.isin(ranked.strata, list(complete)))
    # If the rest is nearly complete too, it is just the less predictable part of a complete graph.
    has_gaps = rest.found.any() and rest.level(0, 0.3) < _certain_if(2 * _COMPLETE, plan)
    return rest if has_gaps else ranked, complete
