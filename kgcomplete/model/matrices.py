"""Sparse matrices: relations between terms as ones, and weighted rows."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from typing import TYPE_CHECKING, Any

import numpy as np
import scipy  # Its submodules load on first use, and most writes need none.
from numpy.typing import NDArray

from kgcomplete.model.triples import Floats, Ids, Triples, stack

if TYPE_CHECKING:
    from scipy.sparse import csr_array

_CLOSURE_BLOCKS = (200, 4000, 80_000)


def indicator(rows: NDArray[Any], columns: NDArray[Any], shape: tuple[int, int]) -> csr_array:
    return ones_where(scipy.sparse.csr_array((np.ones(len(rows), np.float32), (rows, columns)), shape=shape))


def matrix_of(cells: Mapping[tuple[int, int], float], shape: tuple[int, int]) -> csr_array:
    places = np.array(list(cells), np.int32).reshape(-1, 2).T
    return scipy.sparse.csr_array((np.fromiter(cells.values(), np.float32), tuple(places)), shape=shape)


def ones_where(matrix: csr_array) -> csr_array:
    """A one wherever the matrix is positive."""
    ones = scipy.sparse.csr_array(matrix > 0, dtype=np.float32)
    ones.sum_duplicates()
    return ones


class TooManyReachedError(Exception):
    def __init__(self, row: int) -> None:
        super().__init__(row)
        self.row = row


def transitive_closure(steps: csr_array, most: float = np.inf) -> csr_array:
    """A one from each row to all that it reaches. Raises `TooManyReachedError` if one reaches more than `most`.

    Rows are closed in random order, in ever larger blocks. So where many rows are too long, one is found at once.
    """
    rows = np.flatnonzero(np.diff(steps.indptr)).astype(steps.indices.dtype)
    rows = np.random.default_rng(0).permutation(rows)
    starts, ends = [rows[:0]], [rows[:0]]
    for block in np.split(rows, [cut for cut in _CLOSURE_BLOCKS if cut < len(rows)]):
        places, reached = _reached_from(block, steps, most).nonzero()
        starts.append(block[places])
        ends.append(reached)
    return indicator(np.concatenate(starts), np.concatenate(ends), steps.shape)


def _reached_from(rows: Ids, steps: csr_array, most: float) -> csr_array:
    reached = frontier = steps[rows]
    while frontier.nnz:
        lengths = np.diff(reached.indptr)
        if lengths.max() > most:
            raise TooManyReachedError(int(rows[lengths.argmax()]))
        frontier = ones_where(ones_where(frontier @ steps) - reached)
        reached = reached + frontier
    return reached


def widened(triples: Triples, above: csr_array) -> tuple[Ids, Triples]:
    """Each triple with every class above its object in that one's place: the row that it came from, and itself."""
    pairs = above[triples[:, 2]].tocoo()
    return pairs.row, stack(triples[pairs.row, 0], triples[pairs.row, 1], pairs.col)


def row_of(matrix: csr_array, row: int) -> Ids:
    """The columns that are set in one row."""
    columns: Ids = matrix.indices[matrix.indptr[row] : matrix.indptr[row + 1]]
    return columns


def entries(matrix: csr_array, rows: NDArray[Any], columns: NDArray[Any]) -> Floats:
    """`matrix[rows[i], columns[i]]` for each i."""
    return np.asarray(matrix[rows, columns] if len(rows) else [], np.float32)


def products(narrow: csr_array, rows: Ids, wide: csr_array, others: Ids) -> csr_array:
    """`narrow[rows] * wide[others]`, without copying the rows of `wide`, whose indices should be sorted."""
    own = narrow[rows]
    places = np.stack([np.repeat(others, np.diff(own.indptr)), own.indices])
    if own.nnz > 100:  # scipy scans whole rows, unless it is asked for more than a tenth as many entries as there are.
        places = np.pad(places, ((0, 0), (0, max(wide.nnz // 10 + 1 - own.nnz, 0))))
    data = own.data * entries(wide, *places)[: own.nnz]
    return scipy.sparse.csr_array((data, own.indices, own.indptr), shape=own.shape)


def overlap(narrow: csr_array, rows: Ids, wide: csr_array, others: Ids) -> Floats:
    """The dot product of each pair of rows."""
    sums: Floats = products(narrow, rows, wide, others).sum(axis=1)
    return sums


def highest(matrix: csr_array) -> Floats:
    """Of each row."""
    values: Floats = matrix.max(axis=1).toarray()
    return values


def scale_columns(matrix: csr_array, factors: NDArray[Any]) -> csr_array:
    data = (matrix.data * factors[matrix.indices]).astype(np.float32)
    return _with_data(matrix, data)


def scale_rows(matrix: csr_array, factors: NDArray[Any]) -> csr_array:
    data = (matrix.data * np.repeat(factors, np.diff(matrix.indptr))).astype(np.float32)
    return _with_data(matrix, data)


def unit_rows(matrix: csr_array) -> csr_array:
    """Rows of Euclidean length one. Empty rows stay empty."""
    return scale_rows(matrix, 1 / np.sqrt(matrix.power(2).sum(axis=1)).clip(min=1e-12))


def mean_rows(matrix: csr_array) -> csr_array:
    """Rows that sum to one. Empty rows stay empty."""
    return scale_rows(matrix, 1 / matrix.sum(axis=1).clip(min=1e-30))


def largest(values: Floats, count: int) -> Ids:
    """The places of the largest values above zero, in rising order of place."""
    return np.sort(np.argsort(-values, kind="stable")[: min(count, np.count_nonzero(values))]).astype(np.int32)


def top_columns(scores: NDArray[Any], top: int) -> NDArray[np.intp]:
    """The columns of the highest scores in each dense row, in no order."""
    return np.argpartition(-scores, min(top, scores.shape[1]) - 1, axis=1)[:, :top]


def strongest(matrix: csr_array, top: int) -> csr_array:
    """Keeps the `top` highest entries of each row."""
    kept = np.ones(matrix.nnz, bool)
    for row in np.flatnonzero(np.diff(matrix.indptr) > top).tolist():
        span = slice(matrix.indptr[row], matrix.indptr[row + 1])
        kept[span] = False
        kept[span][np.argpartition(-matrix.data[span], top)[:top]] = True
    starts = np.concatenate([[0], np.minimum(np.diff(matrix.indptr), top).cumsum()]).astype(matrix.indptr.dtype)
    return scipy.sparse.csr_array((matrix.data[kept], matrix.indices[kept], starts), shape=matrix.shape)


def at_least(matrix: csr_array | Floats, floor: float) -> csr_array:
    if isinstance(matrix, np.ndarray):
        places = np.divmod(np.flatnonzero(matrix >= floor), matrix.shape[1])
        return scipy.sparse.csr_array((matrix[places], np.array(places, np.int32)), shape=matrix.shape)
    matrix = matrix.tocsr()
    kept = _with_data(matrix, matrix.data * (matrix.data >= floor))
    kept.eliminate_zeros()
    return kept


def in_blocks(work: Callable[[csr_array], csr_array], matrix: csr_array, rows: int = 20_000) -> csr_array:
    """Row-wise work whose intermediate results would be too large all at once."""
    blocks = [work(matrix[start : start + rows]) for start in range(0, max(matrix.shape[0], 1), rows)]
    return scipy.sparse.vstack(blocks, "csr")


def _with_data(matrix: csr_array, data: NDArray[Any]) -> csr_array:
    """The indices are copied, since SciPy sorts them in place whenever it likes."""
    return scipy.sparse.csr_array((data, matrix.indices.copy(), matrix.indptr.copy()), shape=matrix.shape)
