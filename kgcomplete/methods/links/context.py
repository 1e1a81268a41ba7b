"""What surrounds a link: how many values its ends have and usually have, and what else joins them."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy.sparse import csr_array

from kgcomplete.methods.base import Method, Reason
from kgcomplete.methods.links.arrays import Array, Table, in_batches, pairs, spans, totals
from kgcomplete.methods.links.roles import Roles
from kgcomplete.methods.links.steps import Steps, answered
from kgcomplete.methods.text import bags_of_words, words
from kgcomplete.model.matrices import indicator, ones_where, row_of, scale_columns, scale_rows, unit_rows
from kgcomplete.model.settings import Options
from kgcomplete.model.snapshot import Snapshot
from kgcomplete.model.triples import Floats, Triples, stack

_WHOLE_NAME = 0.9  # Of its words, by weight.


@dataclass(frozen=True, eq=False)
class Context(Method):
    """Learns nothing: every signal is counted on the graph at hand."""

    last_resort = True

    @classmethod
    def fit(cls, graph: Snapshot, options: Options, earlier: Self | None = None) -> Self:
        return cls()

    def propose(self, graph: Snapshot, questions: Triples, top: int) -> Triples:
        """The commonest values of the relation."""
        steps = graph.derive(Steps)
        starts, asked = steps.asked(questions)
        first, last = steps.slot_bounds[steps.back[asked] + np.array([[0], [1]])]
        question, places = spans(first, np.minimum(last, first + top))
        answers = graph.derive(_by_popularity)[places]
        new = ~steps.known.contains(stack(starts[question], asked[question], answers))
        return answered(questions[question[new]], answers[new])

    def score(self, graph: Snapshot, triples: Triples) -> Floats:
        steps, counts, texts = graph.derive(Steps), graph.derive(_Counts), graph.derive(_Texts)

        def score_batch(batch: slice) -> Floats:
            ahead, behind = edges[batch], steps.turned(edges[batch])
            start, step, end = ahead.T
            signals = [
                *counts.at_start(behind),
                *counts.at_start(ahead),
                *counts.links_between(triples[batch]),
                counts.mutual[step],
                steps.edge_count[step] / len(steps.edges),
                start == end,
                *texts.between(start, end),
                *graph.derive(Roles).unmet(behind),
            ]
            return np.column_stack([signal.astype(np.float32) for signal in signals])

        edges, triples = steps.oriented(triples), graph.unmirrored(triples)
        return in_batches(score_batch, np.full(len(triples), 30))

    def explain(self, graph: Snapshot, triples: Triples) -> list[Reason | None]:
        steps = graph.derive(Steps)
        reasons: list[Reason | None] = []
        edges = steps.oriented(triples)
        slots = steps.slot(edges[:, 2], steps.back[edges[:, 1]])
        mentioned = graph.derive(_Texts).between(edges[:, 0], edges[:, 2])[0] > _WHOLE_NAME
        for (start, step, end), slot, is_named in zip(edges.tolist(), slots.tolist(), mentioned, strict=True):
            if is_named:
                reasons.append(_mention(graph, start, end))
                continue
            if not slot:
                reasons.append(None)
                continue
            example = steps.edges[steps.ends.indptr[slot]].tolist()
            text = (
                f"A usual value: '{steps.phrase('X', step, end)}' holds for {steps.fan[slot]:,} of the "
                f"{steps.slot_count[step]:,} things with that relation, as in {steps.phrase(*example)}."
            )
            reasons.append(Reason(text, (steps.fact(*example),), float(steps.fan[slot] / steps.slot_count[step])))
        return reasons


def _mention(graph: Snapshot, start: int, end: int) -> Reason:
    """Its evidence is the texts that share a word with the name. An IRI stands in no triple."""
    name, texts = set(words(graph.label(end))), graph.attributes[row_of(graph.derive(_texts_by_thing), start)]
    evidence = tuple((s, p, o) for s, p, o in texts.tolist() if name.intersection(words(graph.label(o))))
    return Reason(f"The name or text of {graph.label(start)} mentions {graph.label(end)}.", evidence[:2])


def _texts_by_thing(graph: Snapshot) -> csr_array:
    return indicator(graph.attributes[:, 0], np.arange(len(graph.attributes)), (graph.size, len(graph.attributes)))


def _by_popularity(graph: Snapshot) -> Array:
    """The starts of the slots, with those of each step in order of falling fan."""
    steps = graph.derive(Steps)
    return np.asarray(steps.slots[np.r_[0, 1 + np.lexsort((-steps.fan[1:], steps.slots[1:, 1]))], 0])


class _Counts:
    def __init__(self, graph: Snapshot) -> None:
        self.steps = steps = graph.derive(Steps)
        self.fans = np.sort(pairs(steps.slots[1:, 1], steps.fan[1:]))
        start, step, end = steps.edges.T
        self.links = Table(graph.matrix(steps.edges[step % 2 == 0]))
        self.mutual = totals(step, steps.known.contains(stack(end, step, start)), len(steps.back))
        self.mutual /= steps.edge_count.clip(min=1)

    def at_start(self, edges: Triples) -> list[Array]:
        steps, (start, step, _) = self.steps, edges.T
        fan, slots = steps.fan[steps.slot(start, step)], steps.slot_count[step]
        with_fewer, with_as_many, with_one_more = (np.searchsorted(self.fans, pairs(step, fan + n)) for n in range(3))
        with_more = steps.slot_bounds[step + 1] - 1 - with_as_many
        return [
            fan / (steps.edge_count[step] + 1),
            fan,
            with_more / (with_more + with_as_many - with_fewer + 1),
            (with_one_more - with_as_many) * (fan + 1) / (with_as_many - with_fewer + 1),
            steps.edge_count[step] / (slots + 1),
            steps.degree[start],
            steps.slots_from.indptr[start + 1] - steps.slots_from.indptr[start],
            steps.fan[steps.slot(start, steps.back[step])],
        ]

    def links_between(self, triples: Triples) -> list[Array]:
        """Whether another relation already leads from subject to object, and whether one leads back."""
        found = (self.links.find(triples[:, first], triples[:, 2 - first])[0] for first in (0, 2))
        return [np.bincount(rows, minlength=len(triples)) for rows in found]


class _Texts:
    """Resources × words: of their names, and of all their text."""

    def __init__(self, graph: Snapshot) -> None:
        linked = graph.derive(Steps).degree > 0
        named, told = (ones_where(scale_rows(matrix, linked)) for matrix in bags_of_words(graph))
        rarity = np.log(graph.size / told.sum(axis=0).clip(min=1))
        self.names, self.texts = (Table(unit_rows(scale_columns(m, rarity))) for m in (named, told))

    def between(self, start: Array, end: Array) -> list[Array]:
        """The share of each name that the other's text mentions, and the share of the first text in the second."""
        shares = []
        for table, own, other in ((self.names, end, start), (self.names, start, end), (self.texts, start, end)):
            pair, places = table.overlap(own, self.texts, other)
            shares.append(totals(pair, table.matrix.data[places] ** 2, len(start)))
        return shares
