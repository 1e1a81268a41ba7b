"""The stored models of a generation, loaded once."""

from contextlib import suppress
from dataclasses import dataclass

from kgcomplete.learning.predictor import Predictor
from kgcomplete.model.errors import RequestError
from kgcomplete.model.memo import Memo
from kgcomplete.model.snapshot import Snapshot
from kgcomplete.store.generation import Generation


@dataclass(frozen=True)
class _Loaded:
    predictor: Predictor
    renumbered: Snapshot | None  # None while the graph has the ids that it was trained on.


def trained(generation: Generation, task: str) -> tuple[Predictor, Snapshot]:
    """The task's models, and the present graph numbered as they know it."""
    loaded = generation.snapshot.derive(_models).get(_load, generation, task, key=task)
    return loaded.predictor, loaded.renumbered or generation.snapshot


def warm_up(generation: Generation, task: str) -> None:
    """Does the slow part of a first question: the methods derive what they need from the graph, and keep it."""
    with suppress(RequestError):  # Nothing was learned, and the question itself will say so.
        generation.snapshot.derive(_models).get(_ask_something, generation, task, key=task)


def _models(graph: Snapshot) -> Memo:
    """They are kept with the graph, which holds what they derive from it, and which new models replace."""
    return Memo()


def _load(generation: Generation, task: str) -> _Loaded:
    run = generation.runs.get(task)
    if not run:
        raise RequestError(f"No {task} were learned yet. Run 'kgcomplete complete'.")
    if not (arrays := generation.model(task)):
        raise RequestError(run.report.summary)
    try:
        predictor = Predictor.from_arrays(arrays)
    except (AttributeError, KeyError, TypeError):
        cause = f"The models for {task} are from kgcomplete {run.version}, and cannot be read"
        raise RequestError(f"{cause}. Run 'kgcomplete complete' to learn them again.") from None
    graph = generation.snapshot.renumbered(predictor.resources)
    return _Loaded(predictor, None if graph is generation.snapshot else graph)


def _ask_something(generation: Generation, task: str) -> None:
    predictor, graph = trained(generation, task)
    ensemble = predictor.ensemble
    predictor.confidence(graph, ensemble.propose(graph, ensemble.task.questions(graph)[:20], ensemble.plan.top))
