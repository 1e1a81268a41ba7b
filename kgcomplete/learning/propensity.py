"""How much is missing, place by place. docs/confidence.md gives the reasoning."""

from dataclasses import dataclass, replace
from itertools import product
from typing import Self

import numpy as np
import scipy
from scipy.special import expit, softmax

from kgcomplete.learning.plateau import RankedCandidates, Strata, missing_odds
from kgcomplete.methods.candidates import ELSEWHERE, Situations
from kgcomplete.model.priors import Doubles, normalised
from kgcomplete.model.triples import ANY, Floats, Ids

_LEVELS = 6  # Of how well a thing is described.

# A part may have these multiples of the expected gaps, and its candidates these log odds more than they seem to.
_MULTIPLES = np.exp(np.arange(-4, 4.0))
_BIASES = np.array([-2.0, -1, 0, 1])
_BIAS_PRIOR = np.array([0.05, 0.22, 0.6, 0.13])
_MOST_MISSING = 0.75
_MOST_EVIDENCE = 50  # Hidden facts.
_PRIOR_WEIGHT = 10  # The parts that the first prior counts for.
_ROUNDS = 50
_HOPELESS = -5  # The log odds of a candidate that shows nothing about gaps.


@dataclass(frozen=True, eq=False)
class Propensity:
    """A fact can be missing because of the part that it is in, or because little is said of its subject."""

    parts: Ids  # Sorted.
    part_odds: Floats  # Kinds of gap × (parts, and last any other): the odds of a true fact being missing.
    corrections: Floats  # Likewise: see `corrected`.
    described: Floats  # Rising logarithms of the amount of description,
    obscurity: Floats  # and the share that is missing at each, beyond that of the best-described things.

    @classmethod
    def fit(cls, ranking: RankedCandidates, situations: Situations, scepticism: float) -> Self:
        """Each kind of gap is rarer than the one before, and gets more scepticism."""
        parts, places = np.unique(situations.part, return_inverse=True)
        described, obscurity = _obscurity(ranking, situations, scepticism)
        by_obscurity = np.interp(np.log1p(situations.described), described, obscurity) * ranking.hidden
        count = len(parts) + 1
        part_odds = []
        for kind in range(situations.kind.max(initial=0) + 1):
            rows = situations.kind == kind
            odds = missing_odds(ranking.take(rows), places[rows], count, scepticism * (1 + kind))
            # What a part lacks because its things are little known must not count twice.
            hidden = np.bincount(places[rows], ranking.hidden[rows], count)
            explained = np.bincount(places[rows], by_obscurity[rows], count) / hidden.clip(min=1)
            explained[hidden == 0] = by_obscurity[rows].sum() / max(hidden.sum(), 1)
            part_odds.append(np.maximum((1 + odds) * (1 - explained) - 1, odds / 4))
        table = np.array(part_odds, np.float32)
        return cls(parts, table, np.zeros_like(table), described, obscurity)

    def places(self, situations: Situations) -> Strata:
        """Of each one's part in `parts`, or just past them."""
        places = np.searchsorted(self.parts, situations.part)
        return np.where(np.append(self.parts, ANY)[places] == situations.part, places, len(self.parts))

    def renumbered(self, parts: Ids) -> Self:
        """`parts` are their ids in another graph, which has them in the same order, or ANY where it lacks one."""
        kept = np.append(parts != ANY, True)
        return replace(
            self, parts=parts[kept[:-1]], part_odds=self.part_odds[:, kept], corrections=self.corrections[:, kept]
        )

    def _strata(self, situations: Situations) -> Strata:
        kinds, width = self.part_odds.shape
        strata: Strata = situations.kind.clip(max=kinds - 1) * width + self.places(situations)
        return strata

    def missing(self, situations: Situations) -> Floats:
        """The share of the true facts in each situation that the graph lacks."""
        obscurity = np.interp(np.log1p(situations.described), self.described, self.obscurity)
        stated = (1 - obscurity) / (1 + self.part_odds.take(self._strata(situations)))
        missing: Floats = (1 - stated).astype(np.float32)
        return missing

    def log_missing(self, situations: Situations) -> Floats:
        """What being unstated adds to the log odds of being true."""
        logs: Floats = np.log(self.missing(situations)) + self.corrections.take(self._strata(situations))
        return logs

    def corrected(self, ranking: RankedCandidates, situations: Situations) -> Self:
        """The ranking of a small part has no shape to speak of. But once scores are log odds of being true, its
        likely candidates show whether more of them are unstated than elsewhere. They may be gaps or be misjudged,
        so both are summed over, under priors that are learned from all parts.
        """
        informative = ranking.scores > _HOPELESS
        ranking = ranking.take(informative)
        situations = situations.take(informative)
        used, strata = np.unique(self._strata(situations), return_inverse=True)
        if not len(used):
            return self
        expected = self.missing(situations)
        signs = np.where(ranking.hidden, -1, 1)
        counts = ranking.counts * ranking.tempering(strata, len(used), _MOST_EVIDENCE)[strata]
        logs, factors = np.zeros((2, len(used), len(_MULTIPLES), len(_BIASES)))
        for (i, multiple), (j, bias) in product(enumerate(_MULTIPLES), enumerate(_BIASES)):
            missing = (multiple * expected / (multiple * expected + 1 - expected)).clip(max=_MOST_MISSING)
            hidden_odds = ranking.exposure * (1 - missing) / (np.exp(-ranking.scores - bias) + missing)
            logs[:, i, j] = np.bincount(strata, -counts * np.log1p(hidden_odds**signs))
            factors[:, i, j] = np.exp(bias) * np.bincount(strata, missing) / np.bincount(strata, expected)

        likelihood = softmax(logs, axis=(1, 2))
        first_multiples = softmax(-((np.log(_MULTIPLES) + 0.5) ** 2) / 2)  # Log-normal, with a mean of one.
        multiples, biases = first_multiples, _BIAS_PRIOR
        for _ in range(_ROUNDS):
            posterior = likelihood * multiples[:, None] * biases
            posterior /= posterior.sum(axis=(1, 2), keepdims=True)
            multiples = normalised(posterior.sum(axis=(0, 2)) + _PRIOR_WEIGHT * first_multiples)
            biases = normalised(posterior.sum(axis=(0, 1)) + _PRIOR_WEIGHT * _BIAS_PRIOR)
        corrections = np.zeros_like(self.corrections)
        corrections.flat[used] = np.log((posterior * factors).sum(axis=(1, 2)))
        return replace(self, corrections=corrections)


def true_if_unstated(log_odds: Floats, log_missing: Floats, exceptions: float | Doubles) -> Doubles:
    """y m / (y m + 1 − y), for logit y and log m, and then × m / (m + exceptions).

    Even of the surest candidates some are exceptions, and these look just like gaps.
    """
    chance: Doubles = expit(log_odds + log_missing, dtype=float) * expit(log_missing - np.log(exceptions))
    return chance


def _obscurity(ranking: RankedCandidates, situations: Situations, scepticism: float) -> tuple[Floats, Floats]:
    """The missing share at each level of description, beyond that of the best level."""
    refining = situations.kind != ELSEWHERE
    ranking = ranking.take(refining)
    described = np.log1p(situations.described[refining])
    if not ranking.hidden.any():
        return np.zeros(1, np.float32), np.zeros(1, np.float32)
    edges = np.unique(np.quantile(described, np.arange(1, _LEVELS) / _LEVELS, method="lower"))
    levels = np.unique(np.searchsorted(edges, described), return_inverse=True)[1]
    sizes = np.bincount(levels, ranking.hidden) + 1e-3
    odds = missing_odds(ranking, levels, len(sizes), scepticism)
    stated = scipy.optimize.isotonic_regression(1 / (1 + odds), weights=sizes).x
    typical = [np.median(described[levels == level]) for level in range(len(sizes))]
    return np.array(typical, np.float32), (1 - stated / stated[-1]).astype(np.float32)
