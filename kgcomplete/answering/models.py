"""The stored models of a generation, loaded once."""

from collections.abc import Callable
from functools import lru_cache, partial
from operator import methodcaller

from kgcomplete.deduction.retraction import marked_wrong, retracted
from kgcomplete.learning.predictor import Predictor
from kgcomplete.model.errors import RequestError
from kgcomplete.model.memo import Memo
from kgcomplete.model.snapshot import Snapshot
from kgcomplete.model.terms import Triple
from kgcomplete.store.generation import Generation


def trained(generation: Generation, task: str) -> tuple[Predictor, Snapshot]:
    """The task's models, and the present graph numbered as they know it, without the facts that were marked wrong."""
    whole = generation.snapshot
    predictor = whole.derive(_predictors).get(_load, generation, task, key=task)
    wrong = marked_wrong(generation.reviews)
    graphs = whole.derive(_graphs_by_wrong_facts)(wrong)
    sound = graphs.get(_unless_unchanged, whole, partial(retracted, facts=wrong)) or whole
    renumbered = graphs.get(_unless_unchanged, sound, methodcaller("renumbered", predictor.resources), key=task)
    return predictor, renumbered or sound


def _predictors(graph: Snapshot) -> Memo:
    """They are kept with the graph, which holds what they derive from it, and which new models replace."""
    return Memo()


def _graphs_by_wrong_facts(graph: Snapshot) -> Callable[[frozenset[Triple]], Memo]:
    """Only the latest are kept, since each fact that is marked wrong makes new ones."""
    return lru_cache(maxsize=1)(lambda wrong: Memo())


def _unless_unchanged(graph: Snapshot, change: Callable[[Snapshot], Snapshot]) -> Snapshot | None:
    """What a graph keeps must not refer back to it."""
    changed = change(graph)
    return None if changed is graph else changed


def _load(generation: Generation, task: str) -> Predictor:
    run = generation.runs.get(task)
    if not run:
        raise RequestError(f"No {task} were learned yet. Run 'kgcomplete complete'.")
    if not (arrays := generation.model(task)):
        raise RequestError(run.report.summary)
    try:
        return Predictor.from_arrays(arrays)
    except (AttributeError, KeyError, TypeError):
        cause = f"The models for {task} are from kgcomplete {run.version}, and cannot be read"
        raise RequestError(f"{cause}. Run 'kgcomplete complete' to learn them again.") from None
