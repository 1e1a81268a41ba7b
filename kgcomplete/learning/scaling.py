"""Signals as a network's inputs."""

import warnings
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
from scipy.special import expit

from kgcomplete.model.triples import Floats

_LOG_ODDS = np.linspace(-6, 6, 41)  # Of the quantiles that are kept. The best candidates are far out in the tails.
_SAMPLE = 20_000
_FURTHEST = 6  # Standard deviations.


@dataclass(frozen=True, eq=False)
class Scaling:
    """Each signal gives two inputs, its value and its rank, as many are counts or tiny shares. No opinion gives 0."""

    quantiles: Floats  # Signals × quantiles.
    limits: Floats  # The lowest and the highest of each signal. A network says anything of a value beyond them.
    centre: Floats  # Of each input,
    spread: Floats  # and infinite for one that never varies.

    @classmethod
    def fit(cls, signals: Floats) -> Self:
        sample = signals[:: 1 + len(signals) // _SAMPLE]
        sample = np.where(np.isfinite(sample), sample, np.nan)
        with warnings.catch_warnings(action="ignore"):  # A method may have no opinion at all.
            quantiles = np.nan_to_num(np.nanquantile(sample, expit(_LOG_ODDS), axis=0).T)
            limits = np.nan_to_num([np.nanmin(sample, axis=0), np.nanmax(sample, axis=0)])
            ranks = np.column_stack([_ranks(*each) for each in zip(sample.T, quantiles, strict=True)])
            inputs = np.hstack([sample, ranks])
            centre = np.nan_to_num(np.nanmean(inputs, axis=0))
            spread = np.nanstd(inputs, axis=0)
        spread = np.where(spread > 1e-6, spread, np.inf)
        return cls(*(figure.astype(np.float32) for figure in (quantiles, limits, centre, spread)))

    def inputs(self, signals: Floats) -> Floats:
        leading_bits = np.ascontiguousarray(signals).view(np.uint32) >> 16
        ranks = self._rank_table.take(leading_bits + (np.arange(signals.shape[1], dtype=np.uint32) << 16))
        inputs: Floats = np.hstack([signals.clip(*self.limits), ranks])
        inputs -= self.centre
        inputs /= self.spread
        inputs.clip(-_FURTHEST, _FURTHEST, out=inputs)
        inputs[np.isnan(inputs)] = 0
        return inputs

    @cached_property
    def _rank_table(self) -> Floats:
        """For each signal, the rank by a number's first 16 bits: a look-up is far quicker than interpolating."""
        numbers = (np.arange(1 << 16, dtype=np.uint32) << 16).view(np.float32)
        with np.errstate(invalid="ignore"):
            return np.concatenate([_ranks(numbers, quantiles) for quantiles in self.quantiles])


def _ranks(values: Floats, quantiles: Floats) -> Floats:
    """As log odds. A value that many share gets the middle of their ranks."""
    distinct, places = np.unique(_truncated(quantiles), return_inverse=True)
    log_odds = np.bincount(places, _LOG_ODDS) / np.bincount(places)
    ranks: Floats = np.interp(_truncated(values), distinct, log_odds).astype(np.float32)
    return ranks


def _truncated(values: Floats) -> Floats:
    return (values.astype(np.float32).view(np.uint32) >> 16 << 16).view(np.float32)
