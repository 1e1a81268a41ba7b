"""The hierarchy as matrices."""

from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array, diags_array, eye_array

from kgcomplete.model.matrices import ones_where, overlap, scale_columns, strongest
from kgcomplete.model.snapshot import Snapshot
from kgcomplete.model.triples import Floats, Ids, IdTriple


class Taxonomy:
    """Get it with `graph.derive(Taxonomy)`.

    Of equivalent classes, the one that most is said of represents all, and only it has entries in the matrices.
    """

    def __init__(self, graph: Snapshot) -> None:
        self.equivalents = ones_where(graph.ancestors - graph.strict_ancestors + eye_array(graph.size))
        statements = np.bincount(graph.asserted[:, 0], minlength=graph.size)
        rank = 1 + statements.argsort(kind="stable").argsort()
        self.representative: Ids = strongest(scale_columns(self.equivalents, rank), 1).indices
        itself = diags_array(self.representative == np.arange(graph.size), dtype=np.float32)
        self.parents = ones_where(itself @ graph.parents @ itself)
        self.ancestors = ones_where(itself @ graph.strict_ancestors @ itself)
        self.children: csr_array = self.parents.T.tocsr()
        self.up = ones_where(self.ancestors + itself)  # To itself and its ancestors.
        self.down: csr_array = self.up.T.tocsr()  # To itself and its descendants.
        self.has_parent = np.diff(self.parents.indptr) > 0
        self.child_counts = self.children.sum(axis=1)
        self.sizes = self.down.sum(axis=1)
        self._facts = graph.hierarchy_facts[np.argsort(graph.hierarchy_facts[:, 0], kind="stable")]
        self._starts = np.searchsorted(self._facts[:, 0], np.arange(graph.size + 1))

    def path(self, lower: int, upper: int) -> tuple[IdTriple, ...]:
        """The fewest known triples that lead from a class up to its ancestor."""
        paths: dict[int, tuple[IdTriple, ...]] = {lower: ()}
        reached = [lower]
        for at in reached:
            for _, predicate, above in self._facts[self._starts[at] : self._starts[at + 1]].tolist():
                if above not in paths:
                    paths[above] = (*paths[at], (at, predicate, above))
                    reached.append(above)
            if upper in paths:
                break
        return paths[upper]

    def steps_missing(self, lower: Ids, upper: Ids) -> Floats:
        """How many parents of the upper class the lower one is not yet under."""
        missing: Floats = np.diff(self.parents.indptr)[upper] - overlap(self.parents, upper, self.ancestors, lower)
        return missing

    def among_children(self, values: NDArray[Any]) -> Floats:
        """For each class the mean over its children, drawn towards zero where they are few."""
        mean: Floats = self.children @ values / (self.child_counts + 1)
        return mean
