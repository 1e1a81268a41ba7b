"""Follows sequences of steps, as products of sparse matrices."""

import numpy as np
from scipy.sparse import csr_array

from kgcomplete.methods.links.arrays import Array, best_in_groups
from kgcomplete.methods.links.steps import Steps
from kgcomplete.model.triples import ANY, Floats, Ids, Triples, stack


def walk(steps: Steps, starts: Ids, bodies: Ids, without: Ids | None = None) -> tuple[Array, Array, Floats]:
    """Where `bodies[i]` leads from `starts[i]`: arrays of i, of an end, and of the summed weights of the paths to it.

    Walk i does not use the edge at row `without[i]` of `steps.edges`, in either direction.
    """
    walks = np.arange(len(starts), dtype=np.int32)
    ends = starts
    mass = np.ones(len(starts), np.float32)
    bounds = np.arange(len(starts) + 1, dtype=np.int32)
    found = []
    for depth in range(bodies.shape[1]):
        slots = steps.slot(ends, np.repeat(bodies[walks, depth], np.diff(bounds)))
        frontier = csr_array((mass, slots, bounds), shape=(len(walks), len(steps.slots)))
        reached = frontier @ steps.weighted
        if without is not None:
            reached = reached - _by_edge(steps, frontier, without[walks])
        sizes = np.diff(reached.indptr)
        is_going_on = bodies[walks, depth + 1] != ANY if depth + 1 < bodies.shape[1] else np.zeros(len(walks), bool)
        arrived = reached[~is_going_on]
        found.append((np.repeat(walks[~is_going_on], sizes[~is_going_on]), arrived.indices, arrived.data.clip(min=0)))
        is_going_on &= sizes > 0
        walks = walks[is_going_on]
        onward = reached[is_going_on]
        ends, mass, bounds = onward.indices, onward.data, onward.indptr
        if not len(walks):
            break
    walks, ends, mass = map(np.concatenate, zip(*found, strict=True))
    return walks, ends, mass


def _by_edge(steps: Steps, frontier: csr_array, edges: Ids) -> csr_array:
    """The part of each row's next step that goes along one edge, or along it backwards."""
    cells = frontier.tocoo()
    parts = []
    for edge, counts in ((edges, True), (steps.opposite[edges], steps.opposite[edges] != edges)):
        using = np.flatnonzero(cells.col == np.where(counts, steps.slot_of_edge[edge], ANY)[cells.row])
        rows = cells.row[using]
        parts.append((cells.data[using] * steps.weighted.data[edge[rows]], rows, steps.edges[edge[rows], 2]))
    mass, rows, ends = map(np.concatenate, zip(*parts, strict=True))
    return csr_array((mass, (rows, ends)), shape=(len(edges), steps.size))


def trace(steps: Steps, edges: Triples, bodies: Ids) -> Ids:
    """For each edge, the resources on one path from its start to its end along its body, which must have one."""
    lengths = (bodies != ANY).sum(axis=1)
    places = np.full((len(edges), bodies.shape[1] + 1), ANY, np.int32)
    places[:, 0], places[np.arange(len(edges)), lengths] = edges[:, 0], edges[:, 2]
    for depth in range(lengths.max(initial=0) - 1, 0, -1):
        rows = np.flatnonzero(lengths > depth)
        walks, ends, mass = walk(steps, edges[rows, 0], bodies[rows, :depth])
        rows = rows[walks]
        leads_on = steps.known.contains(stack(ends, bodies[rows, depth], places[rows, depth + 1]))
        rows, ends, mass = rows[leads_on], ends[leads_on], mass[leads_on]
        is_on_path = (ends[:, None] == places[rows]).any(axis=1)  # Such a resource is taken only if there is no other.
        best = best_in_groups(rows, mass - 2 * mass.max(initial=1) * is_on_path, 1)
        places[rows[best], depth] = ends[best]
    return places
