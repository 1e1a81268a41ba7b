"""ComplEx: resources and steps as complex vectors. Trained in torch, and used with numpy alone.

score(start, step, end) = Re ⟨start, step, conj(end)⟩, with a vector of its own for each direction of a relation.
Vectors are held as real and imaginary parts in turn.
"""

from dataclasses import dataclass, replace
from itertools import groupby
from operator import itemgetter
from typing import Self

import numpy as np

from kgcomplete.methods.base import Method, Reason, Signals
from kgcomplete.methods.links.arrays import Array, batches, best_in_groups, in_batches, signals_in_batches, spans
from kgcomplete.methods.links.reasons import as_triple, phrase
from kgcomplete.methods.links.steps import Steps, answered
from kgcomplete.model.matrices import top_columns
from kgcomplete.model.settings import Options
from kgcomplete.model.snapshot import Snapshot
from kgcomplete.model.triples import Floats, Ids, Mask, Triples, stack

FEWEST_FOR_TORCH = 2000  # With fewer links, what it trains adds too little to be worth loading it.
_POOL = 20_000  # The best-connected resources, among which it proposes: comparing all would take quadratic time.
_OUTSIDERS = 2000  # Of those, the ones that it compares, beside the known ends, for a step that seldom has a new end.
_SELDOM = 0.1
_SCORES_AT_ONCE = 4_000_000  # With fewer, the time goes into fetching the pool's vectors.
_CASES = 50  # Known cases compared at each end, to explain a guess.


@dataclass(frozen=True, eq=False)
class Embedding(Method):
    last_resort = True

    resources: Ids  # Sorted, as are the steps.
    steps: Ids
    resource_vectors: Floats
    step_vectors: Floats

    @classmethod
    def fit(cls, graph: Snapshot, options: Options, earlier: Self | None = None) -> Self:
        steps = graph.derive(Steps)
        edges = steps.known.having(*steps.link_steps.tolist())
        worth_it = options.effort != "quick" and len(edges) >= 2 * FEWEST_FOR_TORCH
        if not len(edges) or not (worth_it or len(options.methods) == 1):
            return cls(edges[:0, 0], edges[:0, 0], np.empty((0, 2), np.float32), np.empty((0, 2), np.float32))
        from kgcomplete.methods.links.training import train

        resources = np.unique(edges[:, 0])
        start = None
        if earlier is not None and len(earlier.resources):
            start = (
                _vectors(earlier.resources, earlier.resource_vectors, resources, 0),
                _vectors(earlier.steps, earlier.step_vectors, steps.link_steps, 0),
            )
        places = stack(*map(np.searchsorted, (resources, steps.link_steps, resources), edges.T))
        return cls(resources, steps.link_steps, *train(places, options, start))

    def refitted(self, graph: Snapshot, options: Options) -> Self:
        """Vectors know their facts by heart, and take too long to train again. So this has no opinion, unless alone."""
        return self.fit(graph, replace(options, effort="quick"))

    def _queries(self, starts: Ids, steps: Ids) -> Floats:
        """The vector whose dot product with a resource's is the score of that end; NaN for what was not trained."""
        start = _vectors(self.resources, self.resource_vectors, starts).view(np.complex64)
        return (start * _vectors(self.steps, self.step_vectors, steps).view(np.complex64)).view(np.float32)

    def _best_connected(self, graph: Snapshot) -> tuple[Ids, Floats]:
        """The resources that may be proposed for any step, best first, and their vectors."""
        rows = np.argsort(-graph.derive(Steps).degree[self.resources], kind="stable")[:_POOL]
        return self.resources[rows], self.resource_vectors[rows]

    def propose(self, graph: Snapshot, questions: Triples, top: int) -> Triples:
        if not len(self.resources):
            return questions[:0]
        steps = graph.derive(Steps)
        _, asked = steps.asked(questions)
        pool, vectors = graph.derive(self._best_connected)
        has_few_ends = steps.slot_count[steps.back[asked]] + _OUTSIDERS < len(pool)
        has_shortlist = has_few_ends & graph.derive(_seldom_new_ends)[asked]
        proposals = [self._nearest(steps, questions[~has_shortlist], pool, vectors, top)]
        for step in np.unique(asked[has_shortlist]):
            known_ends = steps.slots[slice(*steps.slots_of(steps.back[step])), 0]
            shortlist = np.union1d(known_ends, pool[:_OUTSIDERS])
            listed = _vectors(self.resources, self.resource_vectors, shortlist)
            proposals.append(self._nearest(steps, questions[asked == step], shortlist, listed, top))
        return np.concatenate(proposals)

    def _nearest(self, steps: Steps, questions: Triples, pool: Ids, vectors: Floats, top: int) -> Triples:
        """The best new answers among the resources of `pool`, which have these vectors."""

        def propose_batch(batch: slice) -> Triples:
            starts, asked = steps.asked(questions[batch])
            scores = self._queries(starts, asked) @ vectors.T
            scores[steps.ends[steps.slot(starts, asked)][:, pool].nonzero()] = -np.inf
            best = top_columns(scores, top)
            new = np.take_along_axis(scores, best, axis=1) > -np.inf
            return answered(questions[batch][new.nonzero()[0]], pool[best[new]])

        return in_batches(propose_batch, np.full(len(questions), len(pool)), _SCORES_AT_ONCE)

    def _relations(self, graph: Snapshot) -> tuple[Ids, Floats]:
        """The properties, and for each the vector that gives the mean of its scores forwards and backwards."""
        forward = self.steps[self.steps % 2 == 0]
        ahead, back = (
            _vectors(self.steps, self.step_vectors, s, 0) for s in (forward, graph.derive(Steps).back[forward])
        )
        return forward // 2, np.asarray((ahead + back.view(np.complex64).conj().view(np.float32)) / 2, np.float32)

    def score(self, graph: Snapshot, triples: Triples) -> Signals:
        """The score, and its log share among all the relations that could join the two ends."""
        properties, relations = graph.derive(self._relations)

        def score_batch(batch: slice) -> Signals:
            s, p, o = graph.unmirrored(triples[batch]).T
            start, end = (_vectors(self.resources, self.resource_vectors, ids).view(np.complex64) for ids in (s, o))
            between = (start.conj() * end).view(np.float32)
            score = np.vecdot(between, _vectors(properties, relations, p))
            others = between @ relations.T
            best = others.max(axis=1, initial=0)
            log_share = score - best - np.log(np.exp(others - best[:, None]).sum(axis=1) + 1e-30)
            return {"score": score, "log share among relations": log_share}

        return signals_in_batches(score_batch, np.full(len(triples), 2 * sum(relations.shape)))

    def explain(self, graph: Snapshot, triples: Triples) -> list[Reason | None]:
        """Names the known facts of the same relation that differ from the triple in one end, and least in that."""
        steps = graph.derive(Steps)
        edges = steps.both_ways(triples).reshape(-1, 2, 3)
        slots = steps.slot(edges[..., 0].ravel(), edges[..., 1].ravel()).reshape(-1, 2)
        reasons: list[Reason | None] = [None] * len(triples)
        for batch in batches(steps.fan[slots].clip(max=_CASES).sum(axis=1) * self.step_vectors.shape[1]):
            first = steps.ends.indptr[slots[batch].ravel()]
            edge, places = spans(first, first + steps.fan[slots[batch].ravel()].clip(max=_CASES))
            cases = steps.edges[places]
            own = edges[batch].reshape(-1, 3)[edge, 2]
            likeness = self._likeness(cases[:, 2], own)
            alike = np.flatnonzero(likeness > 0)
            best = alike[best_in_groups(edge[alike] // 2, likeness[alike], 2)]
            nearest = np.column_stack([batch.start + edge[best] // 2, cases[best]]).tolist()
            for row, group in groupby(nearest, key=itemgetter(0)):
                known = [case[1:] for case in group]
                named = ", and ".join(phrase(graph, *case) for case in known)
                text = f"The embedding suggests it; the nearest known cases are: {named}."
                reasons[row] = Reason(text, tuple(as_triple(*case) for case in known), record=0)
        return reasons

    def _likeness(self, first: Ids, second: Ids) -> Array:
        a, b = (_vectors(self.resources, self.resource_vectors, ids) for ids in (first, second))
        return np.asarray(np.vecdot(a, b) / np.sqrt(np.vecdot(a, a) * np.vecdot(b, b) + 1e-12))


def _seldom_new_ends(graph: Snapshot) -> Mask:
    """By step. The share of its edges whose end has no other is the chance that the next end is new (Good-Turing)."""
    steps = graph.derive(Steps)
    single = np.bincount(steps.slots[steps.fan == 1, 1], minlength=len(steps.back))
    return np.asarray(single[steps.back] < _SELDOM * steps.edge_count)


def _vectors(ids: Ids, vectors: Floats, wanted: Ids, unknown: float = np.nan) -> Floats:
    if not len(ids):
        return np.full((len(wanted), vectors.shape[1]), unknown, np.float32)
    rows = np.searchsorted(ids, wanted).clip(max=len(ids) - 1)
    found: Floats = vectors[rows]
    found[ids[rows] != wanted] = unknown
    return found
