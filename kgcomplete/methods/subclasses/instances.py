"""A class whose instances are all in another is likely to be under it."""

import numpy as np
from scipy.sparse import csr_array

from kgcomplete.methods.base import Reason
from kgcomplete.methods.subclasses.clues import Clue, Signals
from kgcomplete.methods.subclasses.hierarchy import Hierarchy
from kgcomplete.model.matrices import entries, row_of, scale_rows
from kgcomplete.model.snapshot import Snapshot
from kgcomplete.model.triples import Ids, Triples
from kgcomplete.model.wording import listing


class Instances(Clue):
    def affinity(self, graph: Snapshot) -> csr_array:
        """The share of each class's instances that are in each other class, drawn towards zero where they are few."""
        return scale_rows(graph.members @ graph.types, 1 / (graph.class_sizes + 1)).sorted_indices()

    def signals(self, graph: Snapshot, lower: Ids, upper: Ids) -> Signals:
        shares, counts = graph.derive(self.affinity), graph.class_sizes
        return [
            entries(shares, lower, upper),
            counts[lower],
            counts[upper],
            graph.derive(Hierarchy).among_children(counts > 0)[upper],
        ]

    def reason(self, graph: Snapshot, lower: int, upper: int) -> Reason | None:
        own = row_of(graph.members, lower)
        both = np.intersect1d(own, row_of(graph.members, upper), assume_unique=True)
        if len(both) <= len(own) / 4:
            return None
        facts, examples = graph.derive(_facts), both[:2].tolist()
        up = graph.derive(Hierarchy).up
        evidence = [
            next((s, p, o) for s, p, o in facts[slice(*np.searchsorted(facts[:, 0], [x, x + 1]))].tolist() if up[o, c])
            for x in examples
            for c in (lower, upper)
        ]
        text = f"{len(both)} of its {len(own)} instances are also in {graph.label(upper)}"
        return Reason(f"{text}, such as {listing(map(graph.label, examples))}.", tuple(dict.fromkeys(evidence)))


def _facts(graph: Snapshot) -> Triples:
    return graph.type_facts[np.argsort(graph.type_facts[:, 0], kind="stable")]
