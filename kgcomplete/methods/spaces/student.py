"""Where a class's next member will lie on each quality dimension."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import ArrayLike
from scipy.sparse import csr_array
from scipy.special import betaln

from kgcomplete.model.triples import Floats

_PRIOR = 2.0  # It counts for this many members: both κ₀ and ν₀.
_LEAST_VARIANCE = 1e-2


@dataclass(frozen=True, eq=False)
class Student:
    """Student t distributions, independent for each group and dimension."""

    mean: Floats  # (groups, dimensions)
    scale: Floats  # (groups, dimensions)
    freedom: Floats  # (groups, 1)

    @classmethod
    def fit(cls, points: Floats, groups: csr_array, prior: "Student | None" = None) -> Self:
        """Equation 3: for m members, m − 1 degrees of freedom and squared scale (1 + 1/m)s².

        A prior, of one group, enters as in the normal-inverse-χ² update (Murphy 2007). It gives a spread to
        groups of one member or of equal members, and thins the tails of small ones.
        Shapes: `points` is points × dimensions, and `groups` is groups × points, of ones.
        """
        m = groups.sum(axis=1)[:, None]
        mean = groups @ points / m
        scatter = groups @ points**2 - m * mean**2
        weight, freedom = m, m - 1
        if prior is not None:
            weight, freedom = m + _PRIOR, freedom + _PRIOR
            scatter += _PRIOR * prior.scale**2 + _PRIOR * m / weight * (mean - prior.mean) ** 2
            mean = (m * mean + _PRIOR * prior.mean) / weight
        return cls(mean, np.sqrt((scatter / freedom).clip(min=_LEAST_VARIANCE) * (1 + 1 / weight)), freedom)

    def log_density(self, points: Floats, groups: ArrayLike = 0) -> Floats:
        """Of each point in the group beside it. Shape: points × dimensions."""
        at = np.asarray(groups)
        width = self.scale * np.sqrt(self.freedom)
        peak = -np.log(width) - betaln(self.freedom / 2, np.float32(0.5))
        density: Floats = peak[at] - (self.freedom[at] + 1) / 2 * np.log1p(((points - self.mean[at]) / width[at]) ** 2)
        return density

    def rough_log_density(self, points: Floats) -> Floats:
        """As if Gaussian, which takes only two products. Shape: points × groups, summed over dimensions."""
        precision = self.scale**-2
        constant = (self.mean**2 * precision / 2 + np.log(self.scale)).sum(axis=1)
        density: Floats = points @ (self.mean * precision).T - points**2 @ (precision.T / 2) - constant
        return density
