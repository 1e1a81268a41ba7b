"""A space for each semantic type, with labelled quality dimensions."""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
from scipy.sparse import csr_array

from kgcomplete.model.matrices import row_of
from kgcomplete.model.triples import Floats, Ids

#: Stands for the class above all others.
EVERYTHING = -1

_MOST_SPACES, _FEWEST_POINTS = 10, 30
_MOST_AXES, _MOST_WORDS, _MOST_POINTS = 48, 4000, 3000


@dataclass(frozen=True, eq=False)
class Space:
    """A word is any column of the vectors, so relations and neighbours count as words."""

    type: int
    words: Ids
    projection: Floats  # (words, n)
    origin: Floats  # (n,)
    directions: Floats  # (n, 2n): the quality dimensions.
    labels: list[list[int]]  # For each dimension the words of its cluster, the best fitting first.

    @classmethod
    def fit(cls, type: int, vectors: csr_array, random: np.random.Generator) -> Self:
        """Equation 1, pᵢ·vⱼ ≈ log cᵢⱼ − bᵢ − bⱼ, by least squares. Rows of length one need no bᵢ."""
        uses = np.bincount(vectors.indices, minlength=vectors.shape[1])
        words = np.argsort(-uses, kind="stable")[: min(_MOST_WORDS, np.count_nonzero(uses > 1))].astype(np.int32)
        counts = vectors[:, words]
        bias = counts.sum(axis=0) / np.float32(max(counts.shape[0], 1))
        variance = (counts.power(2).sum(axis=0) - counts.shape[0] * bias**2).clip(min=1e-4)
        axes, lengths = _principal_axes(counts, bias, variance.sum(), random)
        # The paper's plain error would favour rare words, which have little to explain.
        explained = ((axes * lengths) ** 2).sum(axis=1)
        best = np.argsort(-(explained**2) / variance, kind="stable")[: 5 * len(lengths)]
        directions, clusters = _cluster(unit(axes[best]), 2 * len(lengths))
        projection = (axes / np.sqrt(lengths)).astype(np.float32)
        return cls(
            type, words, projection, bias @ projection, directions.T, [words[best[c]].tolist() for c in clusters]
        )

    def locate(self, vectors: csr_array) -> Floats:
        """Coordinates on the quality dimensions, for any vectors, seen in fitting or not."""
        rows, projection = self._lookup
        counts = csr_array(
            (vectors.data, rows.take(vectors.indices, mode="clip"), vectors.indptr), (vectors.shape[0], len(projection))
        )
        points = unit(counts @ projection - self.origin)
        # Most points lie near zero and a few far out. Drawing those in makes a class roughly Gaussian.
        coordinates: Floats = np.arcsinh(points @ (20 * self.directions))
        return coordinates

    @cached_property
    def _lookup(self) -> tuple[Ids, Floats]:
        """Each word's row of a projection that ends in zeros for all others. Slicing columns costs their number."""
        rows = np.full(self.words.max(initial=0) + 2, len(self.words), np.int32)
        rows[self.words] = np.arange(len(self.words))
        return rows, np.pad(self.projection, ((0, 1), (0, 0)))


def fit_spaces(vectors: csr_array, members: csr_array, seed: int) -> list[Space]:
    """The space of everything, then those of the largest classes that are not much the same as an earlier one.

    Shapes: `vectors` is points × words, and `members` is points × classes.
    """
    random = np.random.default_rng(seed)
    instances = members.T.tocsr()
    sizes = np.diff(instances.indptr)
    chosen = {EVERYTHING: np.flatnonzero(members.sum(axis=1)).astype(np.int32)}
    for type in np.argsort(-sizes, kind="stable")[: np.count_nonzero(sizes >= _FEWEST_POINTS)].tolist():
        points = row_of(instances, type)
        if len(chosen) < _MOST_SPACES and all(np.isin(other, points).mean() < 0.6 for other in chosen.values()):
            chosen[type] = points
    return [Space.fit(t, vectors[random.permutation(points)[:_MOST_POINTS]], random) for t, points in chosen.items()]


def _principal_axes(
    counts: csr_array, bias: Floats, total: float, random: np.random.Generator
) -> tuple[Floats, Floats]:
    """A randomised SVD of the centred counts. It keeps the axes that explain more than an average one would."""

    def covary(axes: Floats) -> Floats:
        product: Floats = counts.T @ (counts @ axes) - counts.shape[0] * np.outer(bias, bias @ axes)
        return product

    axes = random.standard_normal((len(bias), min(_MOST_AXES + 8, len(bias))), np.float32)
    for _ in range(2):
        axes = np.linalg.qr(covary(axes))[0]
    variance, turn = np.linalg.eigh(axes.T @ covary(axes))
    kept = np.flatnonzero(variance > 0.99 * total / max(min(counts.shape), 1))[::-1][:_MOST_AXES]
    return axes @ turn[:, kept], np.sqrt(variance[kept])


def _cluster(vectors: Floats, k: int) -> tuple[Floats, list[Ids]]:
    """k-means by cosine, started from vectors far apart. Gives the centres and their members."""
    if not len(vectors):
        return vectors, []
    chosen = [0]
    similar = vectors @ vectors.T
    while len(chosen) < min(k, len(vectors)):
        chosen.append(int(similar[chosen].max(axis=0).argmin()))
    centres = vectors[chosen]
    for _ in range(5):
        nearest = (vectors @ centres.T).argmax(axis=1)
        clusters = np.unique(nearest)[:, None] == nearest
        centres = unit(clusters @ vectors)
    return centres, [np.flatnonzero(cluster).astype(np.int32) for cluster in clusters]


def unit(rows: Floats) -> Floats:
    scaled: Floats = rows / np.linalg.norm(rows, axis=1, keepdims=True).clip(min=1e-9)
    return scaled
