"""The first part of a graph is the sample that confidence is learned on. Each of the others is a job of its own."""

import logging
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np

from kgcomplete.learning.combiner import Combiner
from kgcomplete.learning.ensemble import Ensemble
from kgcomplete.learning.guessing import guess_all
from kgcomplete.learning.parts import Part, Partition, is_too_large
from kgcomplete.learning.parts_task import focused
from kgcomplete.learning.predictor import Predictor
from kgcomplete.methods.task import Plan, Task
from kgcomplete.model.inference import Inference
from kgcomplete.model.parallel import run_parallel
from kgcomplete.model.settings import Options
from kgcomplete.model.snapshot import Snapshot
from kgcomplete.model.terms import Term
from kgcomplete.model.triples import ANY, Floats, Ids, Triples

log = logging.getLogger("kgcomplete")


class Parts:
    """Those that one task asks about. A graph that is small enough is its own only part."""

    def __init__(self, task: Task, graph: Snapshot) -> None:
        self._task = task
        self._graph = graph
        self._partition = Partition(replace(graph)) if is_too_large(graph) else None
        self.count = self._partition.count(task.asks_about_classes) if self._partition else 1

    def sample(self, triples: Triples) -> tuple[Task, Snapshot, Triples]:
        """The task on the first part, its graph, and these triples in its ids, so that they can be scored there."""
        if not self._partition:
            return self._task, self._graph, triples
        part = self._partition.part(0, beside=triples[:, ::2].ravel())
        return focused(self._task, part), part.graph, part.graph.terms.encode(self._graph.terms.decode(triples))

    def guess_others(self, predictor: Predictor, options: Options, lowest: float) -> list[Inference]:
        """In all parts but the sample, which `predictor` was trained on."""
        if not (partition := self._partition) or self.count == 1:
            return []
        log.info("%s: guessing in the other parts", self._task.name)
        guesser = _Guesser.like(predictor, self._task, options, lowest)
        jobs = _Lazy(self.count - 1, lambda number: partial(guesser.guess, partition.part(1 + number)))
        return [guess for found in run_parallel(jobs, f"{self._task.name}: parts") for guess in found]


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

    @classmethod
    def like(cls, predictor: Predictor, task: Task, options: Options, lowest: float) -> "_Guesser":
        combiner, plan = predictor.combiner, predictor.ensemble.plan
        places = {id: predictor.resources[id] for id in (combiner.places() // task.directions).tolist()}
        return cls(task, plan, combiner, predictor.owners, predictor.ordinary, places, options, lowest)

    def guess(self, part: Part) -> list[Inference]:
        task, graph = focused(self.task, part), replace(part.graph)  # What is derived goes with this copy.
        if not len(task.facts(graph)):
            return []

        def ids_in_part(places: Ids) -> Ids:
            in_sample, directions = np.divmod(places, task.directions)
            ids = graph.terms.ids(map(self.places.__getitem__, in_sample.tolist()))
            return np.where(ids == ANY, ANY, ids * task.directions + directions)

        ensemble = Ensemble.fit(task, self.plan, graph, self.options)
        predictor = Predictor(ensemble, self.combiner.renumbered(ids_in_part), self.owners, self.ordinary, [])
        return guess_all(predictor, graph, None, task.questions(graph), self.lowest)


@dataclass(frozen=True)
class _Lazy(Sequence[Callable[[], list[Inference]]]):
    """Jobs that are made only when a worker is about to be free, so that few parts are held at once."""

    length: int
    make: Callable[[int], Callable[[], list[Inference]]]

    def __len__(self) -> int:
        return self.length

    def __getitem__(self, number: Any) -> Any:
        return self.make(range(self.length)[number])
