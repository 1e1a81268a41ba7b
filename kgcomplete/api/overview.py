"""A first look at a store, and at one of its runs."""

from dataclasses import dataclass

import numpy as np

from kgcomplete.api.listing import narrowest
from kgcomplete.api.status import Outcomes, tested_bands
from kgcomplete.evaluation.plot import calibration_plot
from kgcomplete.model.inference import Inference, Run
from kgcomplete.model.snapshot import Snapshot
from kgcomplete.model.terms import Term, Triple
from kgcomplete.store.generation import Generation
from kgcomplete.store.inferences import Filters

_LARGEST_CLASSES = 12
_CONSIDERED = 50  # Guesses of each task, among which the surest useful one is sought.


@dataclass(frozen=True, slots=True)
class Highlights:
    classes: list[tuple[Term, int]]  # The largest, with their numbers of members.
    entailed: list[Triple]  # One between named things, if there is any.
    surest: list[Inference]  # A guess of each task.


def outcomes(generation: Generation) -> Outcomes:
    return generation.derive(_outcomes)


def highlights(generation: Generation) -> Highlights:
    return generation.derive(_highlights)


def guesses_by_method(generation: Generation, task: str) -> dict[str, int]:
    return generation.inferences.count_by("method", Filters(task=task, direct=True))


def calibration_svg(run: Run) -> str:
    return calibration_plot(tested_bands(run), "Confidence against hidden facts")


def _outcomes(generation: Generation) -> Outcomes:
    return Outcomes.of(generation, list(generation.runs))


def _highlights(generation: Generation) -> Highlights:
    graph = generation.snapshot
    surest: list[Inference] = []
    for task in generation.runs:
        first = generation.inferences.select(Filters(task=task, direct=True), limit=_CONSIDERED)
        surest += narrowest(graph, list(first))[:1]
    return Highlights(graph.derive(_largest_classes), graph.derive(_first_entailed), surest)


def _largest_classes(graph: Snapshot) -> list[tuple[Term, int]]:
    sizes = graph.class_sizes
    largest = np.argsort(-sizes, kind="stable")[:_LARGEST_CLASSES]
    return [(graph.terms[id], int(sizes[id])) for id in largest if sizes[id]]


def _first_entailed(graph: Snapshot) -> list[Triple]:
    ends = graph.entailed[:, ::2]
    return graph.terms.decode(graph.entailed[graph.guessable[ends].all(axis=1)][:1])
