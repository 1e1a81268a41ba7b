"""A prior that many small cases lend each other (empirical Bayes)."""

from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

Doubles: TypeAlias = NDArray[np.float64]


def learned_prior(likelihoods: Doubles, first: Doubles, weight: float, rounds: int) -> tuple[Doubles, Doubles]:
    """The prior, by expectation-maximisation, and the posterior of each case in the last round.

    `likelihoods` has the shape (cases, values). The `first` prior counts for `weight` cases.
    """
    prior = first
    for _ in range(rounds):
        posteriors = normalised(likelihoods * prior)
        prior = normalised(posteriors.sum(axis=0) + weight * first)
    return prior, posteriors


def normalised(weights: Doubles) -> Doubles:
    """Summing to one along the last axis."""
    shares: Doubles = weights / weights.sum(axis=-1, keepdims=True)
    return shares
