"""The home page, and the page of a run."""

from typing import Any

import numpy as np
from flask import abort, render_template

from kgcomplete.api.status import Outcomes
from kgcomplete.evaluation.plot import calibration_plot
from kgcomplete.store.generation import Generation
from kgcomplete.store.inferences import Filters
from kgcomplete.web.context import current_kb, preload
from kgcomplete.web.pages.sample import measurements

_LARGEST_CLASSES = 12


def home() -> str:
    generation = current_kb().generation
    measured = {each.run: each for each in measurements(generation.reviews)}
    return render_template(
        "home.html", generation=generation, outcomes=preload(_outcomes), measured=measured, **preload(_things_to_try)
    )


def run(id: str) -> str:
    generation = current_kb().generation
    outcome = next((each for each in preload(_outcomes) if each.run.id == id), None)
    if not outcome:
        abort(404, "There is no such run. Only the latest run of each task is kept, and the home page lists them.")
    measured = next((each for each in measurements(generation.reviews) if each.run == id), None)
    methods = generation.inferences.count_by("method", Filters(task=outcome.task, direct=True))
    plot = calibration_plot(outcome.run.report.bands, "Confidence against hidden facts")
    return render_template("run.html", outcome=outcome, run=outcome.run, measured=measured, methods=methods, plot=plot)


def _outcomes(generation: Generation) -> Outcomes:
    return Outcomes.of(generation, list(generation.runs))


def _things_to_try(generation: Generation) -> dict[str, Any]:
    graph = generation.snapshot
    sizes = graph.class_sizes
    largest = np.argsort(-sizes, kind="stable")[:_LARGEST_CLASSES]
    readable = graph.entailed[graph.guessable[graph.entailed[:, ::2]].all(axis=1)]
    surest = (generation.inferences.select(Filters(task=task, direct=True), limit=1) for task in generation.runs)
    return {
        "classes": [(graph.terms[id], int(sizes[id])) for id in largest if sizes[id]],
        "entailed": graph.terms.decode(readable[:1]),
        "surest": [guess for found in surest for guess in found],
    }
