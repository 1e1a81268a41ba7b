"""Profiles: which steps a resource has and which common traits, each predicted from the rest by ridge regression.

One inverse of the columns' Gram matrix gives all these regressions (Steck 2019).
"""

from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy.linalg import inv
from scipy.sparse import csr_array

from kgcomplete.methods.links.arrays import Array, Keys, Table, pairs, totals
from kgcomplete.methods.links.steps import Steps
from kgcomplete.model.matrices import indicator
from kgcomplete.model.snapshot import Snapshot
from kgcomplete.model.triples import ANY, Floats, Ids, Triples

_RIDGE = 30


@dataclass(frozen=True, eq=False)
class Profiles:
    columns: Ids  # Sorted rows of (step, end): having that step to that end, or to ANY.
    weights: Array  # Shape (2, columns, columns): each column from all others, and from those of other steps.

    @classmethod
    def fit(cls, steps: Steps, most_columns: int, fewest_holders: int = 3) -> Self:
        """A particular value needs `fewest_holders` to be a column."""
        used = np.flatnonzero(steps.slot_count)
        columns = np.r_[np.c_[used, np.full(len(used), ANY)], np.c_[steps.back[steps.slots[:, 1]], steps.slots[:, 0]]]
        counts = np.r_[steps.slot_count[used], steps.fan * (steps.fan >= fewest_holders)]
        common = np.argsort(-counts, kind="stable")[: min(most_columns, np.count_nonzero(counts > 2))]
        columns = np.unique(columns[common], axis=0).astype(np.int32)
        if not len(columns):
            return cls(columns, np.empty((2, 0, 0), np.float16))
        profiles = _profiles(steps, columns)
        inverse = inv((profiles.T @ profiles).toarray() + _RIDGE * np.eye(len(columns), dtype=np.float32))
        weights = np.stack([-inverse / inverse.diagonal()[:, None], inverse])
        for step in np.unique(columns[:, 0]):
            own = slice(*np.searchsorted(columns[:, 0], [step, step + 1]))
            weights[1, own] = -inv(inverse[own, own]) @ inverse[own]
            weights[1, own, own] = 0
        np.fill_diagonal(weights[0], 0)
        return cls(columns, weights.astype(np.float16))

    def _table(self, graph: Snapshot) -> Table:
        return Table(_profiles(graph.derive(Steps), self.columns))

    def predict(self, graph: Snapshot, edges: Triples) -> list[Floats]:
        """How well each edge fits its start's profile: with and without that step's other ends, and the step alone."""
        return [*self._predicted(graph, edges), self.has_step(graph, edges)]

    def has_step(self, graph: Snapshot, edges: Triples) -> Floats:
        """How far the other steps of each edge's start predict that it has this one."""
        expected: Floats = self._predicted(graph, np.where([1, 1, 0], edges, ANY))[1]
        return expected

    def _predicted(self, graph: Snapshot, edges: Triples) -> Floats:
        table = graph.derive(self._table)
        found, column = Keys(pairs(*self.columns.T)).find(pairs(edges[:, 1], edges[:, 2]))
        cases, same = np.unique(pairs(column, edges[found, 0]), return_inverse=True)
        case, places = table.cells(cases.astype(np.int32))
        cells = (cases >> 32)[case] * len(self.columns) + table.matrix.indices[places]
        predicted = np.full((2, len(edges)), np.nan, np.float32)
        predicted[:, found] = [totals(case, weights.ravel()[cells], len(cases))[same] for weights in self.weights]
        return predicted


def _profiles(steps: Steps, columns: Ids) -> csr_array:
    """Resources × columns, of ones."""
    starts = np.r_[steps.edges[:, 0], steps.slots[1:, 0]]
    keys = np.r_[pairs(steps.edges[:, 1], steps.edges[:, 2]), pairs(steps.slots[1:, 1], np.array(ANY))]
    found, column = Keys(pairs(*columns.T)).find(keys)
    return indicator(starts[found], column, (steps.size, len(columns)))
