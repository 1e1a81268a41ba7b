"""A class that sits too high belongs under one of its siblings, most often a large one."""

import numpy as np
from scipy.sparse import csr_array, hstack

from kgcomplete.methods.subclasses.clues import Clue, Signals
from kgcomplete.methods.subclasses.hierarchy import Hierarchy
from kgcomplete.model.matrices import overlap, scale_columns, strongest
from kgcomplete.model.snapshot import Snapshot
from kgcomplete.model.triples import Ids

_SIBLINGS = 30


class Position(Clue):
    def affinity(self, graph: Snapshot) -> csr_array:
        """Classes without a parent count as siblings of each other."""
        hierarchy = graph.derive(Hierarchy)
        roots = np.isin(np.arange(graph.size), graph.classes) & (hierarchy.up.sum(axis=1) == 1)
        families = hstack([hierarchy.parents, csr_array(roots[:, None])], format="csr")
        return families @ strongest(scale_columns(families.T.tocsr(), hierarchy.fan + 0.5), _SIBLINGS)

    def signals(self, graph: Snapshot, lower: Ids, upper: Ids) -> Signals:
        hierarchy = graph.derive(Hierarchy)
        parents, ancestors = hierarchy.parents, hierarchy.ancestors
        fan, depth, count = hierarchy.fan, np.diff(ancestors.indptr), np.diff(parents.indptr)
        above_both, missing = overlap(ancestors, lower, ancestors, upper), hierarchy.steps_missing(lower, upper)
        parents_of_both = overlap(parents, lower, parents, upper)
        nephews = (parents @ (hierarchy.children @ (fan + 0.3)) - count * fan)[lower]
        return [
            (fan[upper] + 0.3) / (nephews + 1) * (missing == 0),  # Its share of the places one level down.
            fan[upper],
            hierarchy.sizes[upper],
            count[lower],
            depth[lower],
            depth[upper] - above_both,
            depth[lower] - above_both,
            missing,
            parents_of_both,
            overlap(parents, lower, scale_columns(parents, fan), upper) / parents_of_both.clip(min=1),
            overlap(parents, lower, (hierarchy.children @ parents).sorted_indices(), upper) / (fan[upper] + 1),
            hierarchy.among_children(count - 1)[upper],
        ]

    def reason(self, graph: Snapshot, lower: int, upper: int) -> None:
        """Place alone is no reason: it would put every animal under the largest kind of animal."""
