"""Resources as dense vectors."""

from typing import Any, Self

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from kgcomplete.model.matrices import mean_rows, top_columns
from kgcomplete.model.triples import Floats, Ids, Mask

#: For `softened`: how quickly the votes of neighbours fade with their cosine.
TEMPERATURES = {"near": 0.12, "nearest": 0.04}

_PENALTY = 2
_NEIGHBOURS = 30
_MOST_COMPARED = 100_000  # Neighbours are sought among a sample this large, which keeps the search linear.
_CELLS_AT_ONCE = 10_000_000
_PAIRS_AT_ONCE = 2000


class Meanings:
    """A vector for each resource, which is zero where it has no text. Those of texts have length one."""

    def __init__(self, size: int, ids: Ids, vectors: Floats) -> None:
        self.size = size
        self.ids = ids
        self._vectors = np.vstack([vectors, np.zeros((1, vectors.shape[1]), np.float32)])
        self._rows = np.full(size, len(ids), np.int32)
        self._rows[ids] = np.arange(len(ids))

    def __getitem__(self, resources: Ids) -> Floats:
        return self._vectors[self._rows[resources]]

    def has_text(self, resources: Ids) -> Mask:
        found: Mask = self._rows[resources] < len(self.ids)
        return found

    def products(self, resources: Ids, others: Self, other_resources: Ids) -> Floats:
        """The dot product of each pair, or NaN where one has no text."""
        products = np.empty(len(resources), np.float32)
        for start in range(0, len(resources), _PAIRS_AT_ONCE):
            span = slice(start, start + _PAIRS_AT_ONCE)
            products[span] = np.einsum("ij,ij->i", self[resources[span]], others[other_resources[span]])
        products[~(self.has_text(resources) & others.has_text(other_resources))] = np.nan
        return products

    def regression(self, classes: csr_array) -> "Meanings":
        """For each class, the weights that predict being in it: (XᵀX + λI)⁻¹ XᵀY, over the resources that have one."""
        classified = self.ids[np.diff(classes.indptr)[self.ids] > 0]
        x = self[classified]
        members = classes[classified].T.tocsr()
        ids = np.flatnonzero(np.diff(members.indptr)).astype(np.int32)
        inverse = np.linalg.inv(x.T @ x + _PENALTY * np.eye(x.shape[1], dtype=np.float32))
        return Meanings(members.shape[0], ids, members[ids] @ x @ inverse)

    def summed(self, groups: csr_array) -> "Meanings":
        """For each row of `groups`, the direction of the sum of its resources."""
        members = groups[:, self.ids]
        ids = np.flatnonzero(np.diff(members.indptr)).astype(np.int32)
        return Meanings(groups.shape[0], ids, unit(members[ids] @ self._vectors[:-1]))

    def nearest(self, resources: Ids, others: Self) -> csr_array:
        """From each of these resources to the others that are most like it: the cosine, where it is positive."""
        step = 1 + len(others.ids) // _MOST_COMPARED
        compared = others.ids[::step]
        compared_vectors = others._vectors[:-1:step]
        cells = [(self.ids[:0], self.ids[:0], np.empty(0, np.float32))]
        block = 1 + _CELLS_AT_ONCE // (len(compared) + 1)
        for start in range(0, len(resources) if len(compared) else 0, block):
            ids = resources[start : start + block]
            cosines = self[ids] @ compared_vectors.T
            best = top_columns(cosines, _NEIGHBOURS + (others is self))
            highest = np.take_along_axis(cosines, best, axis=1)
            row, rank = np.nonzero((highest > 0) & (compared[best] != ids[:, None]))
            cells.append((ids[row], compared[best[row, rank]], highest[row, rank]))
        rows, columns, values = map(np.concatenate, zip(*cells, strict=True))
        return csr_array((values, (rows, columns)), shape=(self.size, others.size))


def softened(cosines: csr_array, temperature: float) -> csr_array:
    """The softmax of each row's entries."""
    weights = cosines.copy()
    weights.data = np.exp((weights.data - 1) / np.float32(temperature))
    return mean_rows(weights)


def unit(vectors: NDArray[Any]) -> Floats:
    vectors = vectors.astype(np.float32)
    scaled: Floats = vectors / np.linalg.norm(vectors, axis=1, keepdims=True).clip(min=1e-9)
    return scaled
