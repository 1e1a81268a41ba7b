"""The stored models of a generation, loaded once."""

from collections.abc import Callable, Collection
from dataclasses import replace
from functools import lru_cache, partial
from operator import methodcaller

from kgcomplete.answering.neighbourhood import joined_to_training
from kgcomplete.deduction.retraction import marked_wrong, retracted
from kgcomplete.learning.parts import Part, Partition, is_too_large
from kgcomplete.learning.parts_task import focused
from kgcomplete.learning.predictor import Predictor
from kgcomplete.model.errors import RequestError
from kgcomplete.model.memo import Memo
from kgcomplete.model.snapshot import Snapshot
from kgcomplete.model.terms import Question, Term, Triple
from kgcomplete.model.triples import Ids
from kgcomplete.store.generation import Generation


def trained(generation: Generation, task: str, questions: Collection[Question] = ()) -> tuple[Predictor, Snapshot]:
    """The task's models, and the present graph numbered as they know it, without the facts that were marked wrong.

    It may hold only what the `questions` need. Of a graph that is learned in parts, that is the sample and their ends.
    """
    predictor = generation.of_runs.get(_load, generation, task, key=task)
    reads_subjects = all(method.reads_subjects for method in predictor.ensemble.methods.values())
    if reads_subjects and (joined := joined_to_training(generation, questions)):
        return predictor, joined
    about = [end for question in questions for end in question[::2] if end]
    graphs, sound = _graphs(generation), sound_graph(generation)
    if is_too_large(sound):
        part = graphs.get(_Samples, sound, predictor.resources, key=task).around(sound.terms.ids(about))
        if about:
            ensemble = predictor.ensemble
            predictor = replace(predictor, ensemble=replace(ensemble, task=focused(ensemble.task, part)))
        return predictor, part.graph
    renumbered = graphs.get(_unless_unchanged, sound, methodcaller("renumbered", predictor.resources), key=task)
    return predictor, renumbered or sound


def sound_graph(generation: Generation) -> Snapshot:
    """All of it but the facts that were marked wrong."""
    whole, without_wrong = generation.snapshot, partial(retracted, facts=marked_wrong(generation.reviews))
    return _graphs(generation).get(_unless_unchanged, whole, without_wrong) or whole


def _graphs(generation: Generation) -> Memo:
    return generation.snapshot.derive(_graphs_by_wrong_facts)(marked_wrong(generation.reviews))


class _Samples:
    """The latest two are kept, with all that the methods derive from them."""

    def __init__(self, graph: Snapshot, first: list[Term]) -> None:
        self._partition = partition = graph.derive(Partition)
        self._with = lru_cache(maxsize=2)(lambda beside: partition.part(0, beside).renumbered(first))

    def around(self, resources: Ids) -> Part:
        return self._with(self._partition.outside_sample(resources))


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
