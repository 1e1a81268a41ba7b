"""The missing share of a stratum, from the level at which its ranking flattens. docs/confidence.md says why.

A candidate is stated with the chance s = (1 − m) y, where y is its chance of being true and m the missing share.
Trials show s. Up the ranking y tends to one, so s levels off at 1 − m. The model is

    logit y = centre + spread × Φ⁻¹(rank among the hidden facts)

and m, centre and spread are summed over on a grid. Where s is still rising at the top,
m is left to the prior, which is learned from all strata (empirical Bayes).
"""

from dataclasses import dataclass
from typing import Self, TypeAlias

import numpy as np
from numpy.typing import NDArray
from scipy.special import expit, ndtri, softmax

from kgcomplete.methods.task import Plan
from kgcomplete.model.priors import Doubles, learned_prior
from kgcomplete.model.triples import Floats, Mask

Strata: TypeAlias = NDArray[np.intp]

_MISSING = expit(np.linspace(-7, 1, 21))
_CENTRES = np.arange(-5, 10, 0.5)
_SPREADS = np.array([0.8, 1.2, 1.6, 2.1, 2.7, 3.5, 4.5])
# The edges of the bins. The very top is left out: there, traces of the hiding tell hidden facts from missing ones.
_RECALLS = np.linspace(0.1, 0.9, 9)
_MOST_EVIDENCE = 100  # Hidden facts. With more, the model's own error would outweigh chance.
_PRIOR_WEIGHT = 2  # The strata that the first prior counts for.
_FEWEST_HIDDEN = 8
_ROUNDS = 30


@dataclass(frozen=True)
class RankedCandidates:
    """The candidates of all trials."""

    scores: Floats
    hidden: Mask
    counts: Doubles  # How many distinct candidates each stands for.
    exposure: float  # The share of the stated facts that some trial hid.

    @classmethod
    def of(cls, plan: Plan, scores: Floats, hidden: Mask, weights: Floats) -> Self:
        """Each trial meets the same other candidates again, and a hidden fact again only after all were hidden."""
        times_hidden = max(1, plan.trials * plan.share)
        counts = weights / np.where(hidden, times_hidden, plan.trials)
        return cls(scores, hidden, counts, plan.trials * plan.share / times_hidden)

    def take(self, rows: Mask) -> "RankedCandidates":
        return RankedCandidates(self.scores[rows], self.hidden[rows], self.counts[rows], self.exposure)

    def tempering(self, strata: Strata, count: int, most: float) -> Doubles:
        """By stratum, the factor that lets its evidence count for no more hidden facts than were seen, or `most`."""
        seen, claimed = (np.bincount(strata, self.hidden * worth, count) for worth in (1, self.counts))
        factors: Doubles = np.divide(seen.clip(max=most), claimed, out=np.ones(count), where=claimed > 0)
        return factors.clip(max=1)


def missing_odds(ranking: RankedCandidates, strata: Strata, count: int, scepticism: float) -> Doubles:
    """The posterior mean of m / (1 − m) in each stratum. The first prior falls as exp(−scepticism × m)."""
    # The ranking of a small stratum has no shape to speak of, so these are ranked together.
    pools = np.where(np.bincount(strata, ranking.hidden, count) >= _FEWEST_HIDDEN, np.arange(count), count)
    found, others = _binned(ranking, pools[strata], count + 1)
    informative = np.flatnonzero(found.any(axis=1))
    likelihood = _likelihood(found[informative], others[informative], ranking.exposure)

    first_prior = softmax(np.log(_MISSING) / 4 - scepticism * _MISSING)
    shares, share_posterior = learned_prior(likelihood, first_prior, _PRIOR_WEIGHT, _ROUNDS)
    posterior = np.tile(shares, (count + 1, 1))
    posterior[informative] = share_posterior
    odds: Doubles = posterior[pools] @ (_MISSING / (1 - _MISSING))
    return odds


def _likelihood(found: Doubles, others: Doubles, exposure: float) -> Doubles:
    """Strata × missing shares, up to a factor for each stratum."""
    ranks = ndtri(1 - (_RECALLS[1:] + _RECALLS[:-1]) / 2)
    true = expit(_CENTRES[:, None, None] + _SPREADS[:, None] * ranks).reshape(-1, len(ranks))
    stated = (1 - _MISSING)[:, None, None] * true
    hidden = exposure * stated / (exposure * stated + 1 - stated)
    logs = np.tensordot(found, np.log(hidden), (1, 2)) + np.tensordot(others, np.log1p(-hidden), (1, 2))
    likelihood: Doubles = np.exp(logs - logs.max(axis=(1, 2), keepdims=True)).sum(axis=2)
    return likelihood


def _binned(ranking: RankedCandidates, strata: Strata, count: int) -> tuple[Doubles, Doubles]:
    """Strata × bins: the hidden facts, and the other candidates, each of which goes with the next hidden fact down."""
    order = np.lexsort((np.random.default_rng(0).random(len(strata)), -ranking.scores, strata))
    counts = (ranking.counts * ranking.tempering(strata, count, _MOST_EVIDENCE)[strata])[order]
    strata, hidden = strata[order], ranking.hidden[order]
    totals = np.bincount(strata, hidden, count)
    hidden_ahead = np.cumsum(hidden) - hidden - (np.cumsum(totals) - totals)[strata]
    bins = np.searchsorted(_RECALLS, (hidden_ahead + 1) / (totals[strata] + 1), side="right") - 1
    width = len(_RECALLS) - 1
    cells = strata * width + bins
    inside = (bins >= 0) & (bins < width)
    found, others = (
        np.bincount(cells[rows], counts[rows], count * width) for rows in (inside & hidden, inside & ~hidden)
    )
    return found.reshape(count, width).astype(float), others.reshape(count, width).astype(float)
