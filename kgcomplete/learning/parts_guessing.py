"""The first part of a graph is the sample that confidence is learned on. Each of the others is a job of its own."""

import logging
from collections import Counter
from dataclasses import dataclass, replace
from functools import partial
from itertools import chain, compress
from typing import Any, Self

import numpy as np

from kgcomplete.learning.combiner import Combiner
from kgcomplete.learning.ensemble import Ensemble
from kgcomplete.learning.guessing import guess_all
from kgcomplete.learning.parts import Part, Partition, is_too_large
from kgcomplete.learning.parts_task import focused
from kgcomplete.learning.predictor import Predictor
from kgcomplete.learning.rounds import kinds_of
from kgcomplete.methods.task import Plan, Task
from kgcomplete.model.inference import Inference, Learned
from kgcomplete.model.parallel import run_parallel
from kgcomplete.model.settings import Options
from kgcomplete.model.snapshot import Snapshot
from kgcomplete.model.terms import Term
from kgcomplete.model.triples import ANY, Floats, Ids, Triples

log = logging.getLogger("kgcomplete")

# Of one task. Every write holds all the guesses, and a large graph can have more weak ones than it has facts.
_MOST_GUESSES = {"quick": 500_000, "normal": 1_000_000, "thorough": 5_000_000}
_FORGONE = 0.05  # Of the guesses that could be kept. The questions that yield these are most of the work.

_Kind = tuple[int, Term, int]  # See `kinds_of`. The property is named, as its id differs from part to part.


class Parts:
    """Those that one task asks about. A graph that is small enough is its own only part."""

    def __init__(self, task: Task, graph: Snapshot) -> None:
        self._task = task
        self._graph = graph
        self.is_whole = not is_too_large(graph)
        self._partition = None if self.is_whole else Partition(replace(graph))
        self.count = self._partition.count(task.asks_about_classes) if self._partition else 1

    def sample(self, triples: Triples) -> tuple[Task, Snapshot, Triples]:
        """The task on the first part, its graph, and these triples in its ids, so that they can be scored there."""
        if not self._partition:
            return self._task, self._graph, triples
        part = self._partition.part(0, beside=triples[:, ::2].ravel())
        return focused(self._task, part), part.graph, part.graph.terms.encode(self._graph.terms.decode(triples))

    def completed(self, sample: Learned, predictor: Predictor, options: Options) -> Learned:
        """What was learned on the sample, with the guesses of all other parts."""
        if not (partition := self._partition) or self.count == 1:
            return sample
        log.info("%s: guessing in the other %d parts", self._task.name, self.count - 1)
        wanted, most = max(options.min_confidence, 0.01), _MOST_GUESSES[options.effort]
        lowest = max(wanted, _lowest_to_keep(sample.guesses, most // self.count))
        guesses = [guess for guess in sample.guesses if guess.confidence >= lowest]
        skipped = _least_fruitful(self._task, partition.part(0), guesses) if lowest > wanted else frozenset()
        guesser = _Guesser.like(predictor, self._task, options, lowest, skipped)
        jobs = [_Job(guesser, partition, number) for number in range(1, self.count)]
        guesses += chain.from_iterable(run_parallel(jobs, f"{self._task.name}: parts"))

        summary = f"The graph was learned in {self.count:,} parts."
        if lowest > wanted:
            summary += f" Guesses below {lowest:.2f} are left out, to keep about {most:,} at most."
        figures = sample.report.figures | {"parts": self.count, "lowest": lowest}
        report = replace(sample.report, summary=f"{summary} {sample.report.summary}", figures=figures)
        return Learned(report, guesses, sample.model)


def _lowest_to_keep(guesses: list[Inference], most: int) -> float:
    """The least confidence that no more than `most` of them reach. The surest are kept however many they are."""
    if len(guesses) <= most:
        return 0
    descending = sorted((guess.confidence for guess in guesses), reverse=True)
    return min(round(descending[most] + 0.01, 2), descending[0])


def _kinds(task: Task, graph: Snapshot, questions: Triples) -> list[_Kind]:
    return [(end, graph.terms[p], is_open) for end, p, is_open in kinds_of(task, graph, questions).tolist()]


def _least_fruitful(task: Task, sample: Part, guesses: list[Inference]) -> frozenset[_Kind]:
    """The kinds of question that are not worth asking where there are too many guesses anyway."""
    if task.answers_are_classes:
        return frozenset()
    task, graph = focused(task, sample), sample.graph
    triples = graph.terms.encode(guess.triple for guess in guesses)
    answered = task.situations(graph, triples[(triples != ANY).all(axis=1)]).questions
    asked, yields = Counter(_kinds(task, graph, task.questions(graph))), Counter(_kinds(task, graph, answered))
    worst_first = sorted(asked, key=lambda kind: yields[kind] / asked[kind])
    lost = np.cumsum([yields[kind] for kind in worst_first])
    return frozenset(compress(worst_first, lost < _FORGONE * len(answered)))


@dataclass(frozen=True)
class _Guesser:
    """What a job needs of the sample. Methods know resources by heart, so each part trains its own."""

    task: Task
    plan: Plan
    combiner: Combiner
    owners: np.ndarray
    ordinary: Floats
    places: dict[int, Term]  # The classes or relations that the combiner knows, by their ids in the sample.
    options: Options
    lowest: float
    skipped: frozenset[_Kind]

    @classmethod
    def like(cls, predictor: Predictor, task: Task, options: Options, lowest: float, skipped: frozenset[_Kind]) -> Self:
        combiner, plan = predictor.combiner, predictor.ensemble.plan
        places = {id: predictor.resources[id] for id in (combiner.places() // task.directions).tolist()}
        return cls(task, plan, combiner, predictor.owners, predictor.ordinary, places, options, lowest, skipped)

    def guess(self, part: Part) -> list[Inference]:
        task = focused(self.task, part)
        graph = replace(part.graph)  # A worker may keep the job, but not what is derived.
        if not len(task.facts(graph)):
            return []

        def ids_in_part(places: Ids) -> Ids:
            in_sample, directions = np.divmod(places, task.directions)
            ids = graph.terms.ids(map(self.places.__getitem__, in_sample.tolist()))
            return np.where(ids == ANY, ANY, ids * task.directions + directions)

        ensemble = Ensemble.fit(task, self.plan, graph, self.options)
        predictor = Predictor(ensemble, self.combiner.renumbered(ids_in_part), self.owners, self.ordinary, [])
        questions = task.questions(graph)
        is_asked = np.array([kind not in self.skipped for kind in _kinds(task, graph, questions)], bool)
        return guess_all(predictor, graph, None, questions[is_asked], self.lowest)


@dataclass(frozen=True)
class _Job:
    """Its part is cut only when it runs or is sent to a worker, so few are held at once and none takes the rest."""

    guesser: _Guesser
    partition: Partition
    number: int

    def __call__(self) -> list[Inference]:
        return self.guesser.guess(self.partition.part(self.number))

    def __reduce__(self) -> tuple[Any, ...]:
        return partial, (self.guesser.guess, self.partition.part(self.number))
