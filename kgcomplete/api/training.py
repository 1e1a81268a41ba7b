"""The verbs that train. They do so without the writer's lock, so that loads and reviews go on meanwhile."""

from collections.abc import Iterable, Sequence
from contextlib import AbstractContextManager, nullcontext
from dataclasses import replace

from kgcomplete.api.encoder import prepare_encoder
from kgcomplete.api.status import Outcomes
from kgcomplete.api.writing import rebuild
from kgcomplete.learning.learners import methods_by_task
from kgcomplete.learning.runs import Trained, train_all
from kgcomplete.model.errors import RequestError
from kgcomplete.model.inference import Run
from kgcomplete.model.settings import Options
from kgcomplete.publishing.publish import publishing
from kgcomplete.store.directory import Store
from kgcomplete.store.generation import Generation
from kgcomplete.store.manifest import model_file


def complete(store: Store, tasks: Sequence[str], options: Options, cluster: str | None) -> Outcomes:
    methods = methods_by_task(tasks, options.methods)
    _check_device(options.device)
    rebuild(store, thorough=False)  # An unwritable store should fail now, and not after the training.
    generation = store.current()
    prepare_encoder(generation)
    with _workers(cluster):
        results = train_all(generation, methods, options)
    _store(store, results, trained_on=generation)
    del generation  # So that its memory and its folder are freed.
    train_again(store, store.current().lost_runs)
    return Outcomes.of(store.current(), list(methods))


def repair(store: Store) -> list[str]:
    """Returns the files that were damaged."""
    damaged = rebuild(store)
    lost = store.current().lost_runs
    train_again(store, lost)
    return damaged or [model_file(run.task) for run in lost]


def train_again(store: Store, runs: Iterable[Run]) -> None:
    """Each with its own options, but on the CPU and the graph as it is now."""
    generation = store.current()
    results: list[Trained] = []
    for run in runs:
        results += train_all(generation, {run.task: run.options.methods}, replace(run.options, device="cpu"))
    if results:
        _store(store, results, trained_on=generation)


def _store(store: Store, results: list[Trained], trained_on: Generation) -> None:
    with publishing(store) as draft:
        draft.trained_on = trained_on
        while results:  # Each is freed once it is on disk.
            draft.add_run(*results.pop(0))


def _check_device(device: str) -> None:
    if device != "cpu":
        import torch

        try:
            torch.zeros(1, device=device).item()
        except (RuntimeError, AssertionError, ImportError) as error:
            raise RequestError(f"The device '{device}' cannot be used: {str(error).splitlines()[0][:200]}") from None


def _workers(cluster: str | None) -> AbstractContextManager[None]:
    if cluster is None:
        return nullcontext()
    from kgcomplete.api.cluster import on_cluster

    return on_cluster(cluster)
