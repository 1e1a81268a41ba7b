"""Where a thing stands in the hierarchy: do its known classes stop just short of this one?"""

from dataclasses import dataclass

import numpy as np

from kgcomplete.methods.base import Reason
from kgcomplete.methods.types.reasons import from_own_class
from kgcomplete.methods.types.votes import Ballot, Voting, nearest_parent
from kgcomplete.model.matrices import scale_columns, scale_rows
from kgcomplete.model.snapshot import Snapshot
from kgcomplete.model.triples import ANY, Floats, Triples


@dataclass(frozen=True, eq=False)
class Hierarchy(Voting):
    """A thing's narrowest classes vote for their children, by size. The other signals are context for the combiner."""

    floor = 0.2
    last_resort = True

    def ballots(self, graph: Snapshot) -> list[Ballot]:
        size = graph.class_sizes
        children = scale_rows(scale_columns(graph.parents.T.tocsr(), size), 1 / (size + 1))
        return [Ballot(graph.own_types, children[:, self.classes], growth=0)]

    def score(self, graph: Snapshot, triples: Triples) -> Floats:
        thing, _, kind = triples.T
        size, own, parent = graph.class_sizes, graph.own_types, graph.derive(nearest_parent)[kind]
        final, company, activity = graph.derive(_habits)
        above, known = graph.ancestors[kind], graph.types[thing]
        reached, refined = above.multiply(known).sum(axis=1), above.multiply(own[thing])
        signals = {
            "share of a narrowest class": super().score(graph, triples)[:, 0],
            "share of its parent": size[kind] / np.where(parent == ANY, size.max(), size[parent] + 1),
            "size": size[kind] / graph.types.nnz,
            "depth": np.diff(above.indptr),
            "classes above that the thing lacks": np.diff(above.indptr) - reached,
            "classes of the thing elsewhere": np.diff(known.indptr) - reached,
            "narrowest classes": np.diff(own.indptr)[thing],
            "narrowest classes that it refines": refined.sum(axis=1),
            "how often those are narrowest": refined @ final,
            "how often all its narrowest are": own[thing] @ final,
            "how often the class is narrowest": final[kind],
            "narrowest classes of its members": company[kind] / self.density,
            "links": activity[thing],
        }
        return np.column_stack(list(signals.values())).astype(np.float32)

    def reason(self, graph: Snapshot, thing: int, kind: int, voters: list[int]) -> Reason:
        return from_own_class(graph, thing, voters[0], kind)


def _habits(graph: Snapshot) -> tuple[Floats, Floats, Floats]:
    own = graph.own_types
    direct = own.sum(axis=0)
    links = np.bincount(graph.links[:, ::2].ravel(), minlength=graph.size).astype(np.float32)
    return direct / (graph.class_sizes + 1), own.T @ np.diff(own.indptr) / (direct + 0.01), links
