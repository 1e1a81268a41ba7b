"""Where a thing stands in the hierarchy: do its known classes stop just short of this one?"""

from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array

from kgcomplete.methods.arrivals import per_subject, subjects
from kgcomplete.methods.base import Reason, Signals
from kgcomplete.methods.types.reasons import from_own_class
from kgcomplete.methods.types.votes import Ballot, Voting, nearest_parent
from kgcomplete.model.matrices import scale_columns, scale_rows, strongest
from kgcomplete.model.snapshot import Snapshot
from kgcomplete.model.triples import ANY, Floats, Triples

_MOST_CHILDREN = 1000  # The others have next to no share, and every member of the class would vote for each.


@dataclass(frozen=True, eq=False)
class Hierarchy(Voting):
    """A thing's narrowest classes vote for their children, by size. The other signals are context for the combiner."""

    floor = 0.2
    last_resort = True

    @per_subject
    def ballots(self, graph: Snapshot) -> dict[str, Ballot]:
        return {"share of a narrowest class": Ballot(subjects(graph).own_types, graph.derive(self._votes), growth=0)}

    def _votes(self, graph: Snapshot) -> csr_array:
        size = graph.class_sizes
        children = strongest(scale_columns(graph.parents.T.tocsr(), size), _MOST_CHILDREN)
        return scale_rows(children, 1 / (size + 1))[:, self.classes]

    def score(self, graph: Snapshot, triples: Triples) -> Signals:
        thing, _, kind = triples.T
        asked = subjects(graph)
        size, own = graph.class_sizes, asked.own_types
        parent = graph.derive(nearest_parent)[kind]
        often_narrowest, narrowest_of_members = graph.derive(_statistics)
        above, known = graph.ancestors[kind], asked.types[thing]
        reached = above.multiply(known).sum(axis=1)
        refined = above.multiply(own[thing])
        return {
            "share of a narrowest class": super().score(graph, triples)["share of a narrowest class"],
            "share of its parent": size[kind] / np.where(parent == ANY, size.max(), size[parent] + 1),
            "size": size[kind] / graph.types.nnz,
            "depth": np.diff(above.indptr),
            "classes above that the thing lacks": np.diff(above.indptr) - reached,
            "classes of the thing elsewhere": np.diff(known.indptr) - reached,
            "narrowest classes": np.diff(own.indptr)[thing],
            "narrowest classes that it refines": refined.sum(axis=1),
            "how often those are narrowest": refined @ often_narrowest,
            "how often all its narrowest are": own[thing] @ often_narrowest,
            "how often the class is narrowest": often_narrowest[kind],
            "narrowest classes of its members": narrowest_of_members[kind] / self.density,
            "links": asked.derive(_link_counts)[thing],
        }

    def reason(self, graph: Snapshot, thing: int, kind: int, voters: list[int]) -> Reason:
        return from_own_class(graph, thing, voters[0], kind)


def _statistics(graph: Snapshot) -> tuple[Floats, Floats]:
    """By class, how often it is a member's narrowest, and how many narrowest such members have."""
    own = graph.own_types
    direct = own.sum(axis=0)
    return direct / (graph.class_sizes + 1), own.T @ np.diff(own.indptr) / (direct + 0.01)


def _link_counts(graph: Snapshot) -> Floats:
    return np.bincount(graph.links[:, ::2].ravel(), minlength=graph.size).astype(np.float32)
