"""What surrounds a link: how many values its ends have and usually have, and what else joins them."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy.sparse import csr_array

from kgcomplete.methods.base import Method, Reason, Signals
from kgcomplete.methods.links.arrays import (
    Array,
    IndexedMatrix,
    pairs,
    prefixed,
    signals_in_batches,
    spans,
    totals,
)
from kgcomplete.methods.links.expected import ExpectedRoles
from kgcomplete.methods.links.objections import objection
from kgcomplete.methods.links.reasons import as_triple, phrase
from kgcomplete.methods.links.steps import Steps, answered
from kgcomplete.methods.links.words import BagsOfWords
from kgcomplete.methods.text import words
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
        first, last = steps.slots_of(steps.back[asked])
        question, places = spans(first, np.minimum(last, first + top))
        answers = graph.derive(_by_popularity)[places]
        new = ~steps.known.contains(stack(starts[question], asked[question], answers))
        return answered(questions[question[new]], answers[new])

    def score(self, graph: Snapshot, triples: Triples) -> Signals:
        steps = graph.derive(Steps)
        counts = graph.derive(_Counts)
        texts = graph.derive(_Texts)

        def score_batch(batch: slice) -> Signals:
            ahead = steps.oriented(triples[batch])
            behind = steps.turned(ahead)
            start, step, end = ahead.T
            return {
                **prefixed("behind", counts.at_start(behind)),
                **prefixed("ahead", counts.at_start(ahead)),
                **counts.links_between(graph.unmirrored(triples[batch])),
                "how often the relation is mutual": counts.mutual[step],
                "how common the relation is": steps.edge_count[step] / len(steps.edges),
                "is a loop": start == end,
                **texts.between(start, end),
                **graph.derive(ExpectedRoles).unmet(behind),
            }

        return signals_in_batches(score_batch, np.full(len(triples), 30))

    def explain(self, graph: Snapshot, triples: Triples) -> list[Reason | None]:
        steps = graph.derive(Steps)
        reasons: list[Reason | None] = []
        edges = steps.oriented(triples)
        slots = steps.slot(edges[:, 2], steps.back[edges[:, 1]])
        mentioned = graph.derive(_Texts).between(edges[:, 0], edges[:, 2])["start mentions end"] > _WHOLE_NAME
        for (start, step, end), slot, is_named in zip(edges.tolist(), slots.tolist(), mentioned, strict=True):
            if is_named:
                reasons.append(_mention(graph, start, end))
                continue
            if not slot:
                reasons.append(None)
                continue
            example = steps.edges[steps.ends.indptr[slot]].tolist()
            text = (
                f"A usual value: '{phrase(graph, 'X', step, end)}' holds for {steps.fan[slot]:,} of the "
                f"{steps.slot_count[step]:,} things with that relation, as in {phrase(graph, *example)}."
            )
            reasons.append(Reason(text, (as_triple(*example),), float(steps.fan[slot] / steps.slot_count[step])))
        return reasons

    def objections(self, graph: Snapshot, facts: Triples) -> list[Reason | None]:
        return [objection(graph, *edge) for edge in graph.derive(Steps).oriented(facts).tolist()]


def _mention(graph: Snapshot, start: int, end: int) -> Reason:
    """Its evidence is the texts that share a word with the name. An IRI stands in no triple."""
    name = set(words(graph.label(end)))
    texts = graph.attributes[row_of(graph.derive(_texts_by_thing), start)]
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
        self.links = IndexedMatrix(graph.matrix(steps.edges[step % 2 == 0]))
        self.mutual = totals(step, steps.known.contains(stack(end, step, start)), len(steps.back))
        self.mutual /= steps.edge_count.clip(min=1)

    def at_start(self, edges: Triples) -> Signals:
        """How many values each edge's start has, beside the other starts of its step."""
        steps = self.steps
        start, step, _ = edges.T
        fan = steps.fan[steps.slot(start, step)]
        first_same, first_more, past_one_more = (np.searchsorted(self.fans, pairs(step, fan + n)) for n in range(3))
        with_as_many = first_more - first_same
        with_one_more = past_one_more - first_more
        with_more = steps.slot_bounds[step + 1] - 1 - first_more
        return {
            "share of the relation": fan / (steps.edge_count[step] + 1),
            "values": fan,
            "share that have more": with_more / (with_more + with_as_many + 1),
            "Good-Turing count": with_one_more * (fan + 1) / (with_as_many + 1),
            "usual values": steps.edge_count[step] / (steps.slot_count[step] + 1),
            "links": steps.degree[start],
            "relations": steps.slots_from.indptr[start + 1] - steps.slots_from.indptr[start],
            "values backwards": steps.fan[steps.slot(start, steps.back[step])],
        }

    def links_between(self, triples: Triples) -> Signals:
        s, _, o = triples.T
        return {
            "another relation leads there": np.bincount(self.links.find(s, o)[0], minlength=len(triples)),
            "a relation leads back": np.bincount(self.links.find(o, s)[0], minlength=len(triples)),
        }


class _Texts:
    """Linked resources × words, weighted by rarity: of their names, and of all their text."""

    def __init__(self, graph: Snapshot) -> None:
        linked = graph.derive(Steps).degree > 0
        bags = graph.derive(BagsOfWords)
        names = ones_where(scale_rows(bags.names, linked))
        texts = ones_where(scale_rows(bags.texts, linked))
        rarity = np.log(graph.size / texts.sum(axis=0).clip(min=1))
        self.names = IndexedMatrix(unit_rows(scale_columns(names, rarity)))
        self.texts = IndexedMatrix(unit_rows(scale_columns(texts, rarity)))

    def between(self, start: Array, end: Array) -> Signals:
        return {
            "start mentions end": self._share_in_text(self.names, end, start),
            "end mentions start": self._share_in_text(self.names, start, end),
            "shared text": self._share_in_text(self.texts, start, end),
        }

    def _share_in_text(self, words: IndexedMatrix, own: Array, other: Array) -> Floats:
        """Of each resource's words, by weight, those that the other's text has."""
        pair, places = words.overlap(own, self.texts, other)
        return totals(pair, words.matrix.data[places] ** 2, len(own))
