"""The stored models of a generation, loaded once."""

from contextlib import suppress

from kgcomplete.completion.predictor import Predictor
from kgcomplete.model.errors import RequestError, StoreError
from kgcomplete.model.snapshot import Snapshot
from kgcomplete.store.generation import Generation
from kgcomplete.store.manifest import model_file


def trained(generation: Generation, task: str) -> tuple[Predictor, Snapshot]:
    """The task's models, and the present graph numbered as they know it."""

    def load() -> Predictor:
        if not (arrays := generation.model(task)):
            run = generation.runs.get(task)
            raise RequestError(run.report.summary if run else f"No {task} were learned yet. Run 'kgcomplete complete'.")
        try:
            return Predictor.from_arrays(arrays)
        except (AttributeError, KeyError, TypeError) as error:
            raise StoreError(f"The models for {task} are from another release. Run 'kgcomplete complete'.") from error

    predictor = generation.lasting(("predictor", task), [model_file(task)], load)
    graph = generation.lasting(
        ("graph", task), generation.snapshot_files, lambda: generation.snapshot.renumbered(predictor.resources)
    )
    return predictor, graph


def warm_up(generation: Generation, task: str) -> None:
    """Does the slow part of a first question: the methods derive what they need from the graph, and keep it."""

    def ask() -> None:
        predictor, graph = trained(generation, task)
        predictor.confidence(predictor.ensemble.answer(graph, predictor.ensemble.task.questions(graph)[:20]))

    with suppress(RequestError):  # Nothing was learned, and the question itself will say so.
        generation.lasting(("warm", task), generation.snapshot_files, ask)
