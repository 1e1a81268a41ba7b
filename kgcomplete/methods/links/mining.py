"""Finds the bodies of path rules: the sequences of steps that join the two ends of known facts."""

from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array

from kgcomplete.methods.links.arrays import Array, matches, pairs, spans
from kgcomplete.methods.links.steps import Steps
from kgcomplete.model.matrices import entries
from kgcomplete.model.triples import ANY, Ids, Triples

LONGEST = 5
_BEAM = 300  # Paths kept at each depth, from each end of a fact.
_SPARSE_DEGREE = 8  # Below this mean degree, paths longer than three steps are affordable and often needed.
_HASH = np.random.default_rng(0).integers(2**62, size=LONGEST + 1) * 2 + 1


class _Beam(NamedTuple):
    """Paths of one length that leave one end of each fact."""

    fact: Array
    end: Array
    previous: Array  # The resource before `end`.
    body: Ids  # Shape (paths, length).
    choices: Array  # The product of the fans on the way.

    def between(self, facts: Triples) -> "_Beam":
        """Those that stop at neither end of their fact, and so cannot have used the fact itself."""
        return self.take((self.end != facts[self.fact, 0]) & (self.end != facts[self.fact, 2]))

    def take(self, rows: Array) -> "_Beam":
        return _Beam(*(column[rows] for column in self))


class Miner:
    def __init__(self, steps: Steps) -> None:
        self.steps = steps
        self.longest = LONGEST if len(steps.edges) < _SPARSE_DEGREE * np.count_nonzero(steps.degree) else 3
        slots = steps.slots_from
        fans = csr_array((steps.fan[slots.data].astype(np.float64), slots.indices, slots.indptr), shape=slots.shape)
        # Steps × steps. Summed over the starts of one step: the fan of another, and the product of both fans.
        self._beside = csr_array(fans.sign().T @ fans)
        self._through = csr_array(fans.T @ fans)

    def bodies(self, facts: Triples, most: int, budget: float) -> tuple[Ids, Array]:
        """The most useful bodies for edges of one step, padded with ANY, and how many paths each has for a question.

        Together they have at most `budget` paths for an average question.
        """
        bodies, support = self._connecting(facts)
        head = facts[0, 1]
        sides = self.steps.slot_count[[head, self.steps.back[head]]]
        costs = self._paths(head, bodies) + self._paths(self.steps.back[head], reverse(self.steps, bodies))
        costs /= sides.sum()
        order = np.argsort(-support / np.sqrt(costs + 10), kind="stable")
        order = order[costs[order] < budget / 2]
        chosen = order[np.cumsum(costs[order]) < budget][:most]
        return bodies[chosen], costs[chosen]

    def _paths(self, head: int, bodies: Ids) -> Array:
        """Estimates the paths, and their beginnings, from all starts of `head`. A step depends on the one before."""
        steps = self.steps
        reached = total = entries(self._beside, np.full(len(bodies), head), bodies[:, 0]).astype(np.float64)
        for last, step in zip(bodies.T, bodies.T[1:], strict=False):
            onward = entries(self._through, steps.back[last], step) / steps.edge_count[last].clip(min=1)
            reached = reached * onward * (step != ANY)
            total = total + reached
        return total

    def _connecting(self, facts: Triples) -> tuple[Ids, Array]:
        """The bodies that connect at least two of the facts, and how many each connects."""
        left, right = self._trees(facts, facts[:, 0]), self._trees(facts, facts[:, 2])
        meetings = [(i, j) for i in range(len(left)) for j in range(len(right)) if 0 < i + j <= self.longest]
        found = np.concatenate([self._joined(facts, left[i], right[j]) for i, j in meetings if abs(i - j) <= 2])
        found = found[(found[:, 1] != facts[0, 1]) | (found[:, 2] != ANY)]
        bodies = found[np.unique(found @ _HASH, return_index=True)[1], 1:]
        _, first, support = np.unique(bodies @ _HASH[1:], return_index=True, return_counts=True)
        return bodies[first[support > 1]], support[support > 1]

    def _joined(self, facts: Triples, left: _Beam, right: _Beam) -> Ids:
        """Rows of a fact and a body, where a path from its start meets one from its end."""
        if left.body.shape[1] and right.body.shape[1]:
            left = left.between(facts)
        i, j = matches(pairs(right.fact, right.end), pairs(left.fact, left.end))
        onward = left.previous[i] != right.previous[j]
        i, j = i[onward], j[onward]
        padding = np.full((len(i), LONGEST - left.body.shape[1] - right.body.shape[1]), ANY)
        return np.column_stack([left.fact[i], left.body[i], self.steps.back[right.body[j, ::-1]], padding])

    def _trees(self, facts: Triples, roots: Ids) -> list[_Beam]:
        count = len(facts)
        levels = [_Beam(np.arange(count), roots, np.full(count, ANY), np.empty((count, 0), np.int32), np.ones(count))]
        for _ in range((self.longest + 1) // 2):
            levels.append(self._extended(levels[-1].between(facts) if len(levels) > 1 else levels[0]))
        return [paths.take(np.argsort(pairs(paths.fact, paths.end))) for paths in levels]

    def _extended(self, paths: _Beam) -> _Beam:
        """One step further, along the slots with the fewest choices until the beam of each fact is full."""
        steps, index = self.steps, self.steps.slots_from
        options = np.diff(index.indptr)[paths.end]
        paths = paths.take(_running(paths.fact, options) - options < 2 * _BEAM)
        parent, places = spans(index.indptr[paths.end], index.indptr[paths.end + 1])
        slot, fact = index.data[places], paths.fact[parent]
        choices = paths.choices[parent] * steps.fan[slot]
        order = np.argsort(fact - 1 / (choices + 1))
        kept = order[_running(fact, steps.fan[slot[order]]) <= _BEAM]
        which, places = spans(steps.ends.indptr[slot[kept]], steps.ends.indptr[slot[kept] + 1])
        onward = steps.edges[places, 2] != paths.previous[parent[kept[which]]]
        kept, edges = kept[which[onward]], steps.edges[places[onward]]
        body = np.column_stack([paths.body[parent[kept]], edges[:, 1]])
        return _Beam(fact[kept], edges[:, 2], edges[:, 0], body, choices[kept])


def _running(groups: Array, values: Array) -> Array:
    """Cumulative sums that start anew in each of the sorted groups."""
    sums = np.bincount(groups, values)
    return np.asarray(np.cumsum(values) - (np.cumsum(sums) - sums)[groups])


def reverse(steps: Steps, bodies: Ids) -> Ids:
    """The same paths, walked from their other end."""
    places = (bodies != ANY).sum(axis=1, keepdims=True) - 1 - np.arange(bodies.shape[1])
    return np.where(places >= 0, steps.back[np.take_along_axis(bodies, places, axis=1)], ANY)
