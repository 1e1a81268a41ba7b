"""The graph as something to walk on.

A *step* is a property in one direction: 2p forwards and 2p + 1 backwards. An *edge* is a triple (start, step, end),
and every fact gives two. A *slot* is a start and a step with at least one end: a question with known answers.
"""

from functools import cached_property

import numpy as np
from scipy.sparse import csr_array

from kgcomplete.methods.links.arrays import Array, IndexedMatrix, pairs
from kgcomplete.model.matrices import entries, indicator, strongest
from kgcomplete.model.snapshot import Snapshot
from kgcomplete.model.triples import ANY, Ids, Triples, TripleSet, stack


class Steps:
    """Built once for a graph, by `graph.derive(Steps)`. Slot 0 stands for every question without a known answer."""

    def __init__(self, graph: Snapshot) -> None:
        self.size = graph.size
        self.forward = 2 * np.arange(graph.size, dtype=np.int32)  # By property.
        self.back = np.arange(2 * graph.size, dtype=np.int32) ^ 1  # By step.
        for mirror, original in graph.mirrors.items():
            if mirror == original:
                self.back[2 * mirror] = 2 * mirror
            else:
                is_symmetric = graph.mirrors.get(original) == original
                self.forward[mirror] = 2 * original if is_symmetric else 2 * original + 1

        narrower = graph.hierarchy_facts
        narrower = narrower[entries(graph.parents, narrower[:, 0], narrower[:, 2]) > 0]
        edges = self.edges_of(np.concatenate([graph.links, graph.type_facts, narrower]))
        self.known = TripleSet(np.concatenate([edges, self.turned(edges)]))
        self.edges = self.known.triples
        used = self.forward[np.unique(graph.links[:, 1])]
        self.link_steps: Ids = np.union1d(used, self.back[used])

        opens_slot = np.diff(self.edges[:, :2], axis=0, prepend=ANY).any(axis=1)
        self.slot_of_edge = np.cumsum(opens_slot, dtype=np.int32)
        self.slots: Ids = np.concatenate([[[0, 0]], self.edges[opens_slot, :2]], dtype=np.int32)  # (start, step)
        numbers = np.arange(1, len(self.slots), dtype=np.int32)
        self.slots_from = csr_array((numbers, tuple(self.slots[1:].T)), shape=(self.size, 2 * self.size))
        self.ends = indicator(self.slot_of_edge, self.edges[:, 2], (len(self.slots), self.size))  # Data as `edges`.
        self.fan = np.diff(self.ends.indptr)  # By slot: the number of its ends.
        self.degree = np.bincount(self.edges[:, 0], minlength=self.size)
        self.edge_count = np.bincount(self.edges[:, 1], minlength=2 * self.size)  # By step.
        self.edge_bounds = np.cumsum(np.r_[0, self.edge_count])
        self.slot_count = np.bincount(self.slots[1:, 1], minlength=2 * self.size)
        self.slot_bounds = np.cumsum(np.r_[1, self.slot_count])  # A step's slots are consecutive, like its edges.

    def edges_of(self, triples: Triples) -> Triples:
        return stack(triples[:, 0], self.forward[triples[:, 1]], triples[:, 2])

    def turned(self, edges: Triples, where: Array | bool = True) -> Triples:
        """The same facts, seen from their other end."""
        return np.where(np.reshape(where, (-1, 1)), stack(edges[:, 2], self.back[edges[:, 1]], edges[:, 0]), edges)

    def oriented(self, triples: Triples) -> Triples:
        """Each triple as the edge that starts from its relation's more varied side: from the person to the country."""
        edges = self.edges_of(triples)
        start, step, end = edges.T
        return self.turned(edges, np.where(self.back[step] == step, start > end, ~self.is_leading(step)))

    def both_ways(self, triples: Triples) -> Triples:
        """Two edges for each triple: the oriented one, and then the other."""
        edges = self.oriented(triples)
        return np.stack([edges, self.turned(edges)], axis=1).reshape(-1, 3)

    def is_leading(self, step: Ids) -> Array:
        """Whether a step has more starts than its opposite. A tie goes to the forward one."""
        back = self.back[step]
        starts, ends = self.slot_count[step], self.slot_count[back]
        return np.asarray((starts > ends) | ((starts == ends) & (step <= back)))

    def asked(self, questions: Triples) -> tuple[Ids, Ids]:
        """Where each question starts, and its step."""
        edges = self.turned(self.edges_of(questions), questions[:, 0] == ANY)
        return edges[:, 0], edges[:, 1]

    def slot(self, starts: Array, steps: Array) -> Ids:
        return np.asarray(self.slots_from[starts, steps] if len(starts) else [], np.int32)

    def slots_of(self, steps: Array) -> tuple[Array, Array]:
        """The first slot of each step, and the one just after its last."""
        return self.slot_bounds[steps], self.slot_bounds[steps + 1]

    def best_answers(self, questions: Triples, scores: csr_array, top: int) -> Triples:
        """The new answers with the highest positive scores, given as questions × resources."""
        known = self.ends[self.slot(*self.asked(questions))]
        best = strongest(scores - known * np.float32(1e30), top).tocoo()
        return answered(questions[best.row[best.data > 0]], best.col[best.data > 0])

    @cached_property
    def holders(self) -> IndexedMatrix:
        return IndexedMatrix(self.ends)

    @cached_property
    def memberships(self) -> IndexedMatrix:
        """Resources × the slots that they are an end of: everything that is known about each."""
        return IndexedMatrix(self.ends.T.tocsr())

    @cached_property
    def opposite(self) -> Ids:
        """By edge: the row of the same fact seen from its other end."""
        turned = self.turned(self.edges)
        return np.argsort(pairs(self.slot(turned[:, 0], turned[:, 1]), turned[:, 2])).astype(np.int32)

    @cached_property
    def weighted(self) -> csr_array:
        """`ends`, with 1 / √(the fans at the two ends of an edge), so that a path through hubs counts for little."""
        fans = self.fan[self.slot_of_edge].astype(np.float32)
        return csr_array(((fans * fans[self.opposite]) ** -0.5, self.ends.indices, self.ends.indptr), self.ends.shape)


def answered(questions: Triples, answers: Array) -> Triples:
    return np.where(questions == ANY, answers[:, None], questions).astype(np.int32)
