"""The stored models of a generation, loaded once."""

import logging
from contextlib import suppress
from dataclasses import replace

from kgcomplete.learning.predictor import Predictor
from kgcomplete.model.errors import RequestError
from kgcomplete.model.snapshot import Snapshot
from kgcomplete.store.generation import Generation
from kgcomplete.store.manifest import model_file

log = logging.getLogger("kgcomplete")


def trained(generation: Generation, task: str) -> tuple[Predictor, Snapshot]:
    """The task's models, and the present graph numbered as they know it."""

    def load() -> Predictor:
        if not (arrays := generation.model(task)):
            run = generation.runs.get(task)
            raise RequestError(run.report.summary if run else f"No {task} were learned yet. Run 'kgcomplete complete'.")
        try:
            return Predictor.from_arrays(arrays)
        except (AttributeError, KeyError, TypeError):
            return _trained_again(generation, task)

    predictor = generation.lasting(("predictor", task), [model_file(task)], load)
    graph = generation.lasting(
        ("graph", task), generation.snapshot_files, lambda: generation.snapshot.renumbered(predictor.resources)
    )
    return predictor, graph


def _trained_again(generation: Generation, task: str) -> Predictor:
    """In place of the models of another release. The store stays as it is, since it may be read-only."""
    from kgcomplete.learning.learn import learn

    advice = "'kgcomplete complete' stores new ones"
    log.warning("The models for %s are from another release, so they are trained again for now. %s.", task, advice)
    options = replace(generation.runs[task].options, device="cpu")
    learned = learn(task, replace(generation.snapshot), options, generation.reviews)
    if not learned.model:
        raise RequestError(learned.report.summary)
    return Predictor.from_arrays(learned.model)


def warm_up(generation: Generation, task: str) -> None:
    """Does the slow part of a first question: the methods derive what they need from the graph, and keep it."""

    def ask() -> None:
        predictor, graph = trained(generation, task)
        ensemble = predictor.ensemble
        predictor.confidence(graph, ensemble.propose(graph, ensemble.task.questions(graph)[:20], ensemble.plan.top))

    with suppress(RequestError):  # Nothing was learned, and the question itself will say so.
        generation.lasting(("warm", task), generation.snapshot_files, ask)
