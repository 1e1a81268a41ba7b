"""The trained methods of one task, asked together."""

from dataclasses import dataclass, replace
from functools import partial
from typing import Self

import numpy as np
from numpy.typing import NDArray

from kgcomplete.methods import method_class
from kgcomplete.methods.base import Method
from kgcomplete.methods.candidates import Candidates
from kgcomplete.methods.task import Plan, Task
from kgcomplete.model.matrices import indicator, widened
from kgcomplete.model.parallel import run_parallel
from kgcomplete.model.settings import Options
from kgcomplete.model.snapshot import Snapshot
from kgcomplete.model.triples import Floats, Mask, Triples, TripleSet, asking_for_object, distinct

_QUESTIONS_AT_ONCE = 4000


@dataclass(frozen=True)
class Ensemble:
    task: Task
    plan: Plan
    methods: dict[str, Method]

    @classmethod
    def fit(cls, task: Task, plan: Plan, graph: Snapshot, options: Options, earlier: Self | None = None) -> Self:
        starts = earlier.methods if earlier else {}
        jobs = [
            partial(method_class(task.name, name).fit, graph, options, starts.get(name)) for name in options.methods
        ]
        trained = run_parallel(jobs, f"{task.name}: training")
        return cls(task, plan, dict(zip(options.methods, trained, strict=True)))

    def refitted(self, graph: Snapshot, options: Options) -> Self:
        """For a graph that lacks some of the facts that these methods were trained on."""
        return replace(self, methods={name: method.refitted(graph, options) for name, method in self.methods.items()})

    def propose(self, graph: Snapshot, questions: Triples, top: int) -> Triples:
        """The new and sensible triples that any method proposes."""
        # An open question lacks all its answers, so it needs more candidates.
        is_open = self.task.answer_counts(graph, questions) == 0
        extra = self.task.most_answers(graph, questions[is_open])
        open_top = top + int(np.median(extra)) - 1 if len(extra) else top
        asked = [(questions, top)]
        if open_top != top:
            asked = [(questions[~is_open], top), (questions[is_open], open_top)]
        proposals = [method.propose(graph, some, count) for method in self.methods.values() for some, count in asked]
        proposed = distinct(np.concatenate(proposals))
        triples = distinct(np.concatenate([proposed, self.task.implied(graph, proposed)]))
        return triples[~self.task.holds(graph, triples) & self.task.is_sensible(graph, triples)]

    def answer(self, graph: Snapshot, questions: Triples) -> Candidates | None:
        """The candidates for these questions, if there are any."""
        triples = self.propose(graph, questions, self.plan.top)
        return self._candidates(graph, triples, np.ones(len(triples), bool)) if len(triples) else None

    def score(self, graph: Snapshot, triples: Triples) -> Candidates:
        """Any triples, at least one, with the signals that they would have had as candidates."""
        rivals = triples[:0]
        if self.task.answers_are_classes:
            rivals = self.propose(graph, distinct(asking_for_object(triples)), self.plan.top)
        return self.beside(graph, triples, rivals).take(slice(len(triples)))

    def beside(self, graph: Snapshot, triples: Triples, rivals: Triples) -> Candidates:
        """Any triples, followed by the proposed answers that they are compared with."""
        together = np.concatenate([triples, rivals])
        return self._candidates(graph, together, np.arange(len(together)) >= len(triples))

    def owners(self, graph: Snapshot, triple: Triples) -> NDArray[np.intp]:
        """For each signal, the place of its method. Any one triple shows how many each has."""
        widths = [block.shape[1] for block in self._blocks(graph, triple, np.ones(1, bool))]
        return np.repeat(np.arange(len(widths)), widths)

    def _candidates(self, graph: Snapshot, triples: Triples, is_rival: Mask) -> Candidates:
        signals = np.hstack(self._blocks(graph, triples, is_rival), dtype=np.float32)
        situations = self.task.situations(graph, triples)
        return Candidates(triples, signals, situations, self.task.familiarity(graph, situations.questions))

    def _blocks(self, graph: Snapshot, triples: Triples, is_rival: Mask) -> list[Floats]:
        """The signals of each method. Among classes, each also gets its standing beside the triples that are rivals."""
        blocks = [method.signal_matrix(graph, triples) for method in self.methods.values()]
        if not self.task.answers_are_classes:
            return blocks
        asked = asking_for_object(triples)
        question = TripleSet(asked).find(asked)
        narrower, wider = _nested(graph, triples, is_rival)
        return [
            np.column_stack(
                [block, _behind_best(block[:, 0], question, is_rival), _best_below(block[:, 0], narrower, wider)]
            )
            for block in blocks
        ]


def main_signals(owners: NDArray[np.intp]) -> NDArray[np.intp]:
    """The column of each method's first signal, which is the one that ranks. See `Ensemble.owners`."""
    return np.unique(owners, return_index=True)[1]


def batches(questions: Triples) -> list[Triples]:
    """Small enough to bound memory, and numerous enough to share among cores."""
    return np.array_split(questions, 1 + len(questions) // _QUESTIONS_AT_ONCE)


def _behind_best(scores: Floats, question: NDArray[np.intp], is_rival: Mask) -> Floats:
    """How far each score is below the best of its question."""
    best = np.full(question.max() + 1, np.nan, np.float32)
    np.fmax.at(best, question[is_rival], scores[is_rival])
    with np.errstate(invalid="ignore"):
        behind: Floats = scores - np.fmax(best[question], scores)
    return behind


def _nested(graph: Snapshot, triples: Triples, is_rival: Mask) -> tuple[NDArray[np.intp], NDArray[np.intp]]:
    """Pairs of rows: a rival, and a triple that says the same of a wider class."""
    rivals = np.flatnonzero(is_rival)
    different = TripleSet(triples)
    narrower, implied = widened(triples[rivals], graph.ancestors)
    wider = different.find(implied)
    found = wider >= 0
    by_place = indicator(different.find(triples), np.arange(len(triples)), (len(different), len(triples)))
    pair, rows = by_place[wider[found]].nonzero()
    return rivals[narrower[found][pair]], rows


def _best_below(scores: Floats, narrower: NDArray[np.intp], wider: NDArray[np.intp]) -> Floats:
    """What speaks for a class speaks for those above it."""
    best = scores.astype(np.float32)
    np.fmax.at(best, wider, scores[narrower])
    return best
