"""Filtered ranks of hidden links: the measure that link prediction is usually reported in."""

from dataclasses import dataclass
from functools import partial

import numpy as np

from kgcomplete.learning.predictor import Predictor
from kgcomplete.methods.links.arrays import Array, batches, matches, pairs
from kgcomplete.model.parallel import run_parallel
from kgcomplete.model.snapshot import Snapshot
from kgcomplete.model.triples import ANY, Triples, TripleSet, distinct

_DEPTH = 100  # Wrong answers that each method proposes. An answer that none proposes counts as never found.
_ANSWERS_AT_ONCE = 50_000


@dataclass(frozen=True, slots=True)
class Ranking:
    relation: str  # Its label; empty for all relations together.
    links: int
    mrr: float
    hits1: float
    hits3: float
    hits10: float


def rank_links(predictor: Predictor, graph: Snapshot, hidden: Triples, true: Triples) -> list[Ranking]:
    """Asks for both ends of each hidden link: first all relations together, then each, the commonest first.

    `predictor` was trained on `graph`. Other answers among `true` or `hidden` do not count against the one asked for.
    """
    if not len(hidden):
        return []
    others = TripleSet(graph.unmirrored(np.concatenate([hidden, true])))
    ranks = np.column_stack([_ranks(predictor, graph, hidden, others, end) for end in (0, 2)])
    relations, counts = np.unique(hidden[:, 1], return_counts=True)
    groups = [(graph.label(p), ranks[hidden[:, 1] == p]) for p in relations[np.argsort(-counts, kind="stable")]]
    return [
        Ranking(label, len(group), float((1 / group).mean()), *(float((group <= k).mean()) for k in (1, 3, 10)))
        for label, group in [("", ranks), *groups]
    ]


def fair_ranks(question: Array, scores: Array, right: Array) -> Array:
    """For each `right` score, 1 + the wrong `scores` of its question above it + half of those equal to it."""
    above = (scores > right[question]) + (scores == right[question]) / 2
    return np.where(np.isnan(right), np.inf, 1 + np.bincount(question, above, len(right)))


def _ranks(predictor: Predictor, graph: Snapshot, hidden: Triples, others: TripleSet, end: int) -> Array:
    def asked(triples: Triples) -> Array:
        return pairs(triples[:, 1], triples[:, 2 - end])

    def rank_batch(rows: Array) -> Array:
        questions = distinct(np.where(np.arange(3) == end, ANY, hidden[rows]))
        found = predictor.ensemble.propose(graph, questions, int(depths[rows].max()))
        found = found[np.argsort(asked(found), kind="stable")]
        scores = predictor.confidence(graph, graph.unmirrored(found))
        row, place = matches(asked(found), asked(hidden[rows]))
        right = np.full(len(rows), np.nan)
        is_right = found[place, end] == hidden[rows[row], end]
        right[row[is_right]] = scores[place[is_right]]
        wrong = ~others.contains(graph.unmirrored(found))[place]
        return fair_ranks(row[wrong], scores[place[wrong]], right)

    new = np.sort(asked(others.triples[~predictor.ensemble.task.holds(graph, others.triples)]))
    depths = _DEPTH + np.bincount(matches(new, asked(hidden))[0], minlength=len(hidden))
    order = np.lexsort((asked(hidden), depths))
    jobs = [partial(rank_batch, order[batch]) for batch in batches(depths[order], _ANSWERS_AT_ONCE)]
    ranks = run_parallel(jobs, "links: ranking")
    return np.concatenate(ranks)[np.argsort(order)]
