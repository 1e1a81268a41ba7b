"""Profiles: which steps a resource has and which common traits, each predicted from the rest by ridge regression.

One inverse of the columns' Gram matrix gives all these regressions (Steck 2019).
"""

from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy.linalg import inv
from scipy.sparse import csr_array

from kgcomplete.methods.base import Signals
from kgcomplete.methods.links.arrays import Array, IndexedMatrix, Keys, pairs, totals, unpaired
from kgcomplete.methods.links.steps import Steps
from kgcomplete.model.matrices import indicator
from kgcomplete.model.snapshot import Snapshot
from kgcomplete.model.triples import ANY, Floats, Ids, Triples, stack

_RIDGE = 30


@dataclass(frozen=True, eq=False)
class Profiles:
    columns: Ids  # Sorted rows of (step, end): having that step to that end, or to ANY.
    weights: Array  # Shape (2, columns, columns): each column from all others, and from those of other steps.

    @classmethod
    def fit(cls, steps: Steps, most_columns: int, fewest_holders: int = 3) -> Self:
        """A particular value needs `fewest_holders` to be a column."""
        used = np.flatnonzero(steps.slot_count)
        to_anything = np.column_stack([used, np.full(len(used), ANY)])
        to_a_value = np.column_stack([steps.back[steps.slots[:, 1]], steps.slots[:, 0]])
        columns = np.concatenate([to_anything, to_a_value])
        counts = np.concatenate([steps.slot_count[used], np.where(steps.fan >= fewest_holders, steps.fan, 0)])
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

    def _table(self, graph: Snapshot) -> IndexedMatrix:
        return IndexedMatrix(_profiles(graph.derive(Steps), self.columns))

    def predict(self, graph: Snapshot, edges: Triples) -> Signals:
        """How well each edge fits its start's profile."""
        from_all, from_other_steps = self._predicted(graph, edges)
        return {
            "value from profile": from_all,
            "value from other relations": from_other_steps,
            "relation from other relations": self.has_step(graph, edges),
        }

    def has_step(self, graph: Snapshot, edges: Triples) -> Floats:
        """How far the other steps of each edge's start predict that it has this one."""
        expected: Floats = self._predicted(graph, stack(edges[:, 0], edges[:, 1], ANY))[1]
        return expected

    def _predicted(self, graph: Snapshot, edges: Triples) -> Floats:
        table = graph.derive(self._table)
        found, column = Keys(pairs(*self.columns.T)).find(pairs(edges[:, 1], edges[:, 2]))
        cases, same = np.unique(pairs(column, edges[found, 0]), return_inverse=True)
        case_columns, case_starts = unpaired(cases)
        case, places = table.cells(case_starts)
        cells = case_columns[case] * len(self.columns) + table.matrix.indices[places]
        predicted = np.full((2, len(edges)), np.nan, np.float32)
        predicted[:, found] = [totals(case, weights.ravel()[cells], len(cases))[same] for weights in self.weights]
        return predicted


def _profiles(steps: Steps, columns: Ids) -> csr_array:
    """Resources × columns, of ones."""
    starts = np.r_[steps.edges[:, 0], steps.slots[1:, 0]]
    keys = np.r_[pairs(steps.edges[:, 1], steps.edges[:, 2]), pairs(steps.slots[1:, 1], np.array(ANY))]
    found, column = Keys(pairs(*columns.T)).find(keys)
    return indicator(starts[found], column, (steps.size, len(columns)))
