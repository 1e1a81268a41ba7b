"""The stored models of a generation, loaded once."""

from kgcomplete.completion.predictor import Predictor
from kgcomplete.methods import GUESSING_TASKS
from kgcomplete.model.errors import RequestError
from kgcomplete.model.snapshot import Snapshot
from kgcomplete.store.generation import Generation


def trained(generation: Generation, task: str) -> tuple[Predictor, Snapshot]:
    """The task's models, and the present graph numbered as they know it."""
    loaded = generation.derive(_loaded)
    if task not in loaded:
        if not (arrays := generation.model(task)):
            run = generation.runs.get(task)
            raise RequestError(run.report.summary if run else f"No {task} were learned yet. Run 'kgcomplete complete'.")
        predictor = Predictor.from_arrays(arrays)
        loaded[task] = predictor, generation.snapshot.renumbered(predictor.resources)
    return loaded[task]


def _loaded(generation: Generation) -> dict[str, tuple[Predictor, Snapshot]]:
    return {}


def load_models(generation: Generation) -> None:
    """Does the slow part of the first question ahead of time."""
    for task in GUESSING_TASKS:
        if generation.model(task):
            predictor, graph = trained(generation, task)
            predictor.confidence(predictor.ensemble.answer(graph, predictor.ensemble.task.questions(graph)[:20]))
