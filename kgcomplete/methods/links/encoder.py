"""A thing is likely to have the links of the things whose texts mean much the same, to a pretrained encoder."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy.sparse import csr_array

from kgcomplete.methods.base import Method, Reason, Signals
from kgcomplete.methods.encoding.meanings import TEMPERATURES, softened
from kgcomplete.methods.encoding.reader import Reader
from kgcomplete.methods.links.arrays import prefixed, signals_in_batches
from kgcomplete.methods.links.reasons import as_triple, phrase
from kgcomplete.methods.links.steps import Steps
from kgcomplete.methods.links.words import BagsOfWords
from kgcomplete.model.matrices import entries, mean_rows
from kgcomplete.model.settings import Options
from kgcomplete.model.snapshot import Snapshot
from kgcomplete.model.triples import Ids, Triples

_COST_OF_A_TRIPLE = 60  # The neighbours of both its ends.


@dataclass(frozen=True, eq=False)
class LinkEncoder(Method):
    reader: Reader

    @classmethod
    def fit(cls, graph: Snapshot, options: Options, earlier: Self | None = None) -> Self:
        return cls(graph.derive(BagsOfWords).derive(Reader.of_passages))

    def propose(self, graph: Snapshot, questions: Triples, top: int) -> Triples:
        steps = graph.derive(Steps)
        voters = self._voters(graph, *steps.asked(questions))
        return steps.best_answers(questions, voters @ steps.ends, top)

    def score(self, graph: Snapshot, triples: Triples) -> Signals:
        steps = graph.derive(Steps)
        meanings = self.reader.passages(graph.derive(BagsOfWords))

        def score_batch(batch: slice) -> Signals:
            ahead = steps.oriented(triples[batch])
            return {
                **prefixed("ahead", self._from_start(graph, ahead)),
                **prefixed("behind", self._from_start(graph, steps.turned(ahead))),
                "likeness of its ends": meanings.products(ahead[:, 0], meanings, ahead[:, 2]),
            }

        return signals_in_batches(score_batch, np.full(len(triples), _COST_OF_A_TRIPLE))

    def explain(self, graph: Snapshot, triples: Triples) -> list[Reason | None]:
        steps = graph.derive(Steps)
        edges = steps.oriented(triples)
        voters = self._voters(graph, edges[:, 0], edges[:, 1])
        agreeing = _agreeing(steps, voters, edges[:, 2])
        reasons: list[Reason | None] = []
        for row, (start, step, end) in enumerate(edges.tolist()):
            span = slice(*agreeing.indptr[row : row + 2])
            weights = agreeing.data[span]
            if not weights.any():
                reasons.append(None)
                continue
            other = int(steps.slots[agreeing.indices[span][weights.argmax()], 0])
            fact = phrase(graph, other, step, end)
            count = np.count_nonzero(weights)
            text = (
                f"{graph.label(start)} is close in meaning to {graph.label(other)}, and {fact}. "
                f"That holds for {count} of the {len(weights)} closest things with such a link."
            )
            reasons.append(Reason(text, (as_triple(other, step, end),), count / len(weights)))
        return reasons

    def _from_start(self, graph: Snapshot, edges: Triples) -> Signals:
        steps = graph.derive(Steps)
        start, step, end = edges.T
        voters = self._voters(graph, start, step)
        return {
            "share of close things that have it": _agreeing(steps, voters, end).sum(axis=1),
            "close things with the relation": np.diff(voters.indptr),
        }

    def _voters(self, graph: Snapshot, starts: Ids, asked: Ids) -> csr_array:
        """Questions × slots: the same question about each close thing that has an answer. Rows sum to one."""
        steps = graph.derive(Steps)
        close = graph.derive(self._close)[starts].tocoo()
        slots = steps.slot(close.col, asked[close.row])
        has_answer = slots > 0
        cells = close.data[has_answer], (close.row[has_answer], slots[has_answer])
        return mean_rows(csr_array(cells, shape=(len(starts), len(steps.slots))))

    def _close(self, graph: Snapshot) -> csr_array:
        texts = graph.derive(BagsOfWords)
        return softened(self.reader.nearest(texts, texts), TEMPERATURES["near"])


def _agreeing(steps: Steps, voters: csr_array, ends: Ids) -> csr_array:
    """The voters, with a weight of zero for those that do not have the end among their answers."""
    has_end = entries(steps.ends, voters.indices, np.repeat(ends, np.diff(voters.indptr)))
    return csr_array((voters.data * has_end, voters.indices, voters.indptr), shape=voters.shape)
