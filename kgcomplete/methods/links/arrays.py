"""Grouping, joining and ranking on flat arrays: the inner loops of the link methods."""

from collections.abc import Callable
from functools import cached_property
from itertools import pairwise
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from kgcomplete.methods.base import Signals
from kgcomplete.model.triples import Floats, Ids

Array: TypeAlias = NDArray[Any]

BATCH = 1_000_000  # Elements in memory at once.


def batches(costs: Array, budget: float = BATCH) -> list[slice]:
    """Consecutive runs that cost about `budget` each. There is always at least one."""
    cuts = np.flatnonzero(np.diff(np.cumsum(costs) // budget)) + 1
    return [slice(start, end) for start, end in pairwise([0, *cuts.tolist(), len(costs)])]


def in_batches(work: Callable[[slice], Array], costs: Array, budget: float = BATCH) -> Array:
    return np.concatenate([work(batch) for batch in batches(costs, budget)])


def signals_in_batches(work: Callable[[slice], Signals], costs: Array) -> Signals:
    parts = [work(batch) for batch in batches(costs)]
    return {name: np.concatenate([part[name] for part in parts], dtype=np.float32) for name in parts[0]}


def prefixed(prefix: str, signals: Signals) -> Signals:
    return {f"{prefix}: {name}": values for name, values in signals.items()}


def spans(starts: Array, ends: Array) -> tuple[Array, Array]:
    """All the ranges from `starts[i]` to `ends[i]`, joined: for each element its i, and itself."""
    lengths = ends - starts
    owners = np.repeat(np.arange(len(starts)), lengths)
    return owners, np.arange(len(owners)) + np.repeat(ends - np.cumsum(lengths), lengths)


def matches(keys: Array, wanted: Array) -> tuple[Array, Array]:
    """Every pair of positions i, j with `wanted[i] == keys[j]`, for sorted keys."""
    return spans(np.searchsorted(keys, wanted), np.searchsorted(keys, wanted, "right"))


def pairs(first: Array, second: Array) -> Array:
    """One integer for two ids, which sorts as they do."""
    return np.asarray((first.astype(np.int64) << 32) + second)


def unpaired(keys: Array) -> tuple[Ids, Ids]:
    """The two ids of each of `pairs`, for ids that are not negative."""
    return (keys >> 32).astype(np.int32), keys.astype(np.int32)


def best_in_groups(groups: Array, values: Array, top: int) -> Array:
    """The positions of the `top` highest values of each group, in order of group and then best first."""
    # Values are squeezed into the gap between two groups, since one sort is much faster than `lexsort`.
    fractions = values / (4 * np.abs(values).max(initial=1e-30).astype(np.float64))
    order = np.argsort(groups - fractions)
    sizes = np.bincount(groups)
    starts = np.cumsum(sizes) - sizes
    return np.asarray(order[spans(starts, starts + sizes.clip(max=top))[1]])


def totals(groups: Array, values: Array, count: int) -> Floats:
    return np.bincount(groups, values, count).astype(np.float32)


def summed(rows: Array, columns: Array, values: Array, shape: tuple[int, int]) -> csr_array:
    """The values added up by cell. As a product, since SciPy's own way sorts every row."""
    each = np.arange(len(rows) + 1, dtype=np.int32)
    by_row = csr_array((values, rows.astype(np.int32), each), shape=(len(rows), shape[0])).T.tocsr()
    return by_row @ csr_array((np.ones_like(values), columns.astype(np.int32), each), shape=(len(rows), shape[1]))


def highest(groups: Array, values: Array, count: int) -> Floats:
    """The greatest value of each group, or zero."""
    best = np.zeros(count, np.float32)
    np.maximum.at(best, groups, values.astype(np.float32, copy=False))
    return best


def rule_signals(groups: Array, confidences: Floats, count: int) -> Signals:
    """Of the rules that fire for each triple. Their noisy-or is given as −log(1 − it)."""
    signals: Signals = {
        "noisy-or": totals(groups, -np.log1p(-confidences), count),
        "rules": np.bincount(groups, minlength=count),
    }
    for name in ("best rule", "second rule", "third rule"):
        best = highest(groups, confidences, count)
        signals[name] = best
        confidences = np.where(confidences < best[groups], confidences, 0)
    return signals


class Keys:
    """Sorted integers, looked up in bulk. A hash table settles most look-ups, and binary search the rest."""

    _EMPTY, _SHARED = -1, -2

    def __init__(self, keys: Array) -> None:
        self._sorted = keys
        self._bits = (3 * len(keys) + 1).bit_length()
        self._places = np.full(2**self._bits, self._EMPTY, np.int32)
        buckets = self._buckets(keys)
        places = np.arange(len(keys))
        self._places[buckets] = places
        self._places[buckets[self._places[buckets] != places]] = self._SHARED

    def _buckets(self, keys: Array) -> Array:
        """Fibonacci hashing."""
        scrambled = keys.view(np.uint64) * 0x9E3779B97F4A7C15
        return (scrambled >> (64 - self._bits)).view(np.int64)

    def find(self, wanted: Array) -> tuple[Array, Array]:
        """The positions in `wanted` of those that are here, and their positions here."""
        places = self._places.take(self._buckets(wanted))
        maybe = np.flatnonzero(places != self._EMPTY)
        wanted, places = wanted[maybe], places[maybe]
        shared = np.flatnonzero(places == self._SHARED)
        places[shared] = np.searchsorted(self._sorted[:-1], wanted[shared])
        found = np.flatnonzero(self._sorted.take(places) == wanted)
        return maybe[found], places[found]


class IndexedMatrix:
    """A sparse matrix in which many entries can be looked up, at a cost that hubs do not raise."""

    def __init__(self, matrix: csr_array) -> None:
        self.matrix = matrix.sorted_indices()
        self.lengths = np.diff(matrix.indptr)

    @cached_property
    def _cells(self) -> Array:
        return pairs(np.repeat(np.arange(len(self.lengths), dtype=np.int32), self.lengths), self.matrix.indices)

    @cached_property
    def _keys(self) -> Keys:
        return Keys(self._cells)

    def find(self, rows: Array, columns: Array) -> tuple[Array, Array]:
        """Which of these cells are set, and their places in the matrix's data."""
        return self._keys.find(pairs(rows, columns))

    def cells(self, rows: Array) -> tuple[Array, Array]:
        """The cells that are set in each of these rows: its position in `rows`, and their places in the data."""
        return spans(self.matrix.indptr[rows], self.matrix.indptr[rows + 1])

    def between(self, rows: Array, first: Array, last: Array) -> tuple[Array, Array]:
        """Like `cells`, but only in the columns from `first[i]` to just before `last[i]`."""
        order = np.argsort(pairs(rows, first))  # Searches in order find the memory that they need in the cache.
        which, places = spans(*(np.searchsorted(self._cells, pairs(rows, columns)[order]) for columns in (first, last)))
        return order[which], places

    def overlap(self, rows: Array, other: "IndexedMatrix", other_rows: Array) -> tuple[Array, Array]:
        """For each i, the cells of `rows[i]` in columns that `other_rows[i]` has too: i, and the place in the data."""
        shorter = self.lengths[rows] <= other.lengths[other_rows]
        ours = np.flatnonzero(shorter)
        theirs = np.flatnonzero(~shorter)
        owners, places = self.cells(rows[ours])
        shared, _ = other.find(other_rows[ours][owners], self.matrix.indices[places])
        other_owners, other_places = other.cells(other_rows[theirs])
        other_shared, found = self.find(rows[theirs][other_owners], other.matrix.indices[other_places])
        return np.r_[ours[owners[shared]], theirs[other_owners[other_shared]]], np.r_[places[shared], found]
