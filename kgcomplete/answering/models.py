"""The stored models of a generation, loaded once."""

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
