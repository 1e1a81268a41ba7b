"""Bags of words, or of any other keys, as matrices. Further rows can be read later into the same columns."""

from collections.abc import Hashable, Iterable, Mapping
from typing import Self, TypeAlias

import numpy as np
from scipy.sparse import csr_array

from kgcomplete.model.matrices import matrix_of, ones_where, scale_columns, unit_rows
from kgcomplete.model.triples import Floats

Weighted: TypeAlias = Iterable[tuple[int, Hashable, float]]  # Row, key and weight.

_SPARE_COLUMNS = 1000  # For the keys of later rows that no known row has. They match nothing, but have weight.


class Bags:
    """A matrix for each group, all with the same column for the same key. A repeated key keeps its first weight."""

    def __init__(self, height: int, *groups: Weighted, known: Self | None = None) -> None:
        self._columns: dict[Hashable, int] = {}
        self._known_columns = known._columns if known else None
        cells: list[dict[tuple[int, int], float]] = [{} for _ in groups]
        for found, group in zip(cells, groups, strict=True):
            for row, key, weight in group:
                found.setdefault((row, self._column(key)), weight)
        width = len((known or self)._columns) + _SPARE_COLUMNS
        self.matrices = [matrix_of(found, (height, width)) for found in cells]

    def _column(self, key: Hashable) -> int:
        known = self._known_columns
        if known and key in known:
            return known[key]
        number = self._columns.setdefault(key, len(self._columns))
        return number if known is None else len(known) + number % _SPARE_COLUMNS


class TfIdf:
    """`vectors` has rows of length one, in which rare keys weigh most."""

    def __init__(self, height: int, rows: Mapping[int, Iterable[Hashable]], known: Self | None = None) -> None:
        cells = ((row, key, 1) for row, keys in rows.items() for key in keys)
        self._bags: Bags = Bags(height, cells, known=known._bags if known else None)
        [bag] = self._bags.matrices
        self._rarity: Floats = known._rarity if known else rarity(bag)
        self.vectors = unit_rows(scale_columns(bag, self._rarity))


def rarity(bag: csr_array) -> Floats:
    """The inverse document frequency of each column."""
    uses = ones_where(bag).sum(axis=0)
    weights: Floats = np.log1p(np.count_nonzero(np.diff(bag.indptr)) / uses.clip(min=1))
    return weights
