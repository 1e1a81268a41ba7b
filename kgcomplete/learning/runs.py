"""Training tasks, and recording how."""

import gc
import hashlib
import logging
import time
from collections.abc import Sequence
from dataclasses import replace
from itertools import groupby

from kgcomplete.methods import default_methods, methods_of
from kgcomplete.model.concepts import Conditional
from kgcomplete.model.errors import RequestError
from kgcomplete.model.inference import Arrays, Review, Run
from kgcomplete.model.settings import TASKS, Options
from kgcomplete.model.snapshot import Snapshot
from kgcomplete.model.version import __version__
from kgcomplete.store.draft import now
from kgcomplete.store.generation import Generation
from kgcomplete.store.guesses import Guesses
from kgcomplete.store.manifest import Source

log = logging.getLogger("kgcomplete")

Trained = tuple[Run, Guesses, Arrays]


def methods_by_task(tasks: Sequence[str], methods: Sequence[str]) -> dict[str, tuple[str, ...]]:
    """The tasks to run, each with its own of the named methods. One that has none of them is skipped."""
    if unknown := [task for task in tasks if task not in TASKS]:
        raise RequestError(f"There is no task '{unknown[0]}'. Choose from {', '.join(TASKS)}.")
    if not tasks:
        raise RequestError(f"Name at least one task: {', '.join(TASKS)}.")
    if not methods:
        return {task: () for task in TASKS if task in tasks}
    offered = {task: _methods_of(task) for task in TASKS if task in tasks}
    names = sorted({name for names in offered.values() for name in names})
    if unknown := [name for name in methods if name not in (*names, "default")]:
        raise RequestError(
            f"There is no method '{unknown[0]}' for {', '.join(offered)}. Choose from {', '.join(names)}."
        )
    wanted = {task: {*methods, *(_defaults_of(task) if "default" in methods else ())} for task in offered}
    chosen = {task: tuple(name for name in names if name in wanted[task]) for task, names in offered.items()}
    return {task: names for task, names in chosen.items() if names}


def _methods_of(task: str) -> list[str]:
    if task == "boxes":
        from kgcomplete.statistical import BOX_METHODS

        return list(BOX_METHODS)
    return list(methods_of(task))


def _defaults_of(task: str) -> Sequence[str]:
    return _methods_of(task)[:1] if task == "boxes" else default_methods(task)


def train_all(generation: Generation, methods: dict[str, tuple[str, ...]], options: Options) -> list[Trained]:
    """A snapshot keeps all that is derived from it, so each task gets a copy; types and subclasses share one."""
    inputs, results = (generation.sources, generation.reviews, generation.conditionals), []
    for _, tasks in groupby(methods, lambda task: "types" if task == "subclasses" else task):
        graph = replace(generation.snapshot)
        results += [train(task, replace(options, methods=methods[task]), graph, *inputs) for task in tasks]
        del graph
        gc.collect()
    return results


def train(
    task: str,
    options: Options,
    graph: Snapshot,
    sources: Sequence[Source],
    reviews: Sequence[Review],
    conditionals: Sequence[Conditional],
) -> Trained:
    log.info("Learning %s", task)
    started, clock = now(), time.perf_counter()
    if task == "boxes":
        from kgcomplete.statistical.learn import learn_boxes

        learned = learn_boxes(graph, conditionals, options)
    else:
        from kgcomplete.learning.learn import learn

        learned = learn(task, graph, options, reviews)
    digests = {source.name: source.digest for source in sources}
    decisions = sorted((review.triple, review.decision, review.sampled) for review in reviews)
    causes = task, __version__, options, graph.settings, sorted(set(digests.values())), decisions
    id = hashlib.blake2b(repr(causes).encode(), digest_size=8).hexdigest()
    seconds = round(time.perf_counter() - clock, 2)
    run = Run(id, task, started, seconds, __version__, options, graph.settings, digests, learned.report)
    return run, Guesses.of(learned.guesses), learned.model
