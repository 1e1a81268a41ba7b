"""The candidates of all trials in one list, and the shape of its precision curve."""

from dataclasses import dataclass
from typing import Self, TypeAlias

import numpy as np
import scipy
from numpy.typing import NDArray
from scipy.special import expit, logit

from kgcomplete.model.triples import Ids, Mask

Scores: TypeAlias = NDArray[np.float64]

_FLAT = 0.33  # In log odds, between the two halves of a stretch.
_FEWEST_HIDDEN = 150  # With fewer, chance alone makes stretches flat.
_BENEFIT_OF_DOUBT = 10  # True candidates added to the settled ones, so that a few false ones count for little.


@dataclass(frozen=True)
class Ranked:
    """Best first, by out-of-fold score. q is the share of them that were hidden facts."""

    scores: Scores
    found: Scores  # The weight of each that was hidden, else 0;
    others: Scores  # and of each that was not.
    strata: Ids
    settled: Mask  # See `Task.settled`.

    @classmethod
    def of(
        cls, scores: Scores, hidden: Mask, weights: NDArray[np.floating], strata: Ids, settled: Mask | None = None
    ) -> Self:
        order, weights = np.argsort(-scores, kind="stable"), weights.astype(float)
        settled = np.zeros_like(hidden) if settled is None else settled
        return cls(scores, weights * hidden, weights * ~hidden, strata, settled).take(order)

    def take(self, rows: Mask | NDArray[np.intp]) -> Self:
        return type(self)(self.scores[rows], self.found[rows], self.others[rows], self.strata[rows], self.settled[rows])

    def level(self, low: float, high: float) -> float:
        """log odds(q) between two recalls."""
        rows = self._between(low, high)
        return float(np.log((self.found[rows].sum() + 0.5) / (self.others[rows].sum() + 0.5)))

    def _between(self, low: float, high: float) -> Mask:
        recall = self.found.cumsum() / max(self.found.sum(), 1)
        return np.asarray((recall >= low) & (recall <= high))

    def certain(self, low: float, high: float) -> float:
        """log odds(q*), if the candidates between two recalls are true as often as the settled ones among them."""
        rows = self._between(low, high) & self.settled
        false_for_each_true = self.others[rows].sum() / (self.found[rows].sum() + _BENEFIT_OF_DOUBT)
        return self.level(low, high) + float(np.log1p(false_for_each_true))

    def plateau(self, complete: float) -> float | None:
        """log odds(q*), from the first flat stretch below `complete`, or from a long one above it."""
        if np.count_nonzero(self.found) < _FEWEST_HIDDEN:
            return None
        for start in (0.1, 0.2, 0.3, 0.4):
            first, second = self.level(start, start + 0.2), self.level(start + 0.2, start + 0.4)
            if first - second < _FLAT and self.level(start + 0.05, start + 0.45) < complete:
                return self.certain(start + 0.05, start + 0.45)
        return self.level(0.1, 0.4) if self.level(0.4, 0.6) >= complete else None

    def curve(self) -> tuple[Scores, Scores]:
        """Rising scores and log odds(q) at each, from bins that hold equally many hidden facts."""
        count, weights = int(np.clip(np.sqrt(np.count_nonzero(self.found)) / 2, 2, 40)), self.found + self.others
        # Equal shares of the hidden facts would lump together the long tail in which few are left.
        edges = np.append(np.arange(1, count) / count, [1 - 0.5 / count, 1 - 0.2 / count])
        bins = np.searchsorted(edges, (self.found.cumsum() - self.found) / self.found.sum())
        bins = np.unique(bins, return_inverse=True)[1]
        size = np.bincount(bins, weights)[::-1]
        rate = scipy.optimize.isotonic_regression(
            (np.bincount(bins, self.found)[::-1] + 0.5) / (size + 1), weights=size
        ).x
        return logit(np.bincount(bins, weights * expit(self.scores))[::-1] / size), logit(rate)
