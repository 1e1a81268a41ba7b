"""The home page, and the page of a run."""

from flask import abort, render_template

from kgcomplete.api.overview import calibration_svg, guesses_by_method, highlights, outcomes
from kgcomplete.api.sampling import measurements
from kgcomplete.api.status import tested_bands
from kgcomplete.web.context import current_kb


def home() -> str:
    generation = current_kb().generation
    return render_template(
        "home.html",
        generation=generation,
        outcomes=outcomes(generation),
        measured={each.run: each for each in measurements(generation.reviews)},
        highlights=highlights(generation),
    )


def run(id: str) -> str:
    generation = current_kb().generation
    outcome = next((each for each in outcomes(generation) if each.run.id == id), None)
    if not outcome:
        abort(404, "There is no such run. Only the latest run of each task is kept, and the home page lists them.")
    return render_template(
        "run.html",
        outcome=outcome,
        run=outcome.run,
        measured=next((each for each in measurements(generation.reviews) if each.run == id), None),
        methods=guesses_by_method(generation, outcome.task),
        bands=tested_bands(outcome.run),
        plot=calibration_svg(outcome.run),
    )
