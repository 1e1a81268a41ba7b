"""Training tasks, and recording how."""

import hashlib
import logging
import time
from collections.abc import Sequence
from dataclasses import replace

from kgcomplete.learning.learners import LEARNERS, Inputs
from kgcomplete.model.concepts import Conditional
from kgcomplete.model.inference import Arrays, Review, Run
from kgcomplete.model.settings import Options
from kgcomplete.model.snapshot import Snapshot
from kgcomplete.model.version import __version__
from kgcomplete.store.draft import now
from kgcomplete.store.generation import Generation
from kgcomplete.store.guesses import Guesses
from kgcomplete.store.manifest import Source

log = logging.getLogger("kgcomplete")

Trained = tuple[Run, Guesses, Arrays]


def train_all(generation: Generation, methods: dict[str, tuple[str, ...]], options: Options) -> list[Trained]:
    """`methods` has the tasks, as `methods_by_task` gives them."""
    inputs = generation.snapshot, generation.sources, generation.reviews, generation.conditionals
    return [train(task, replace(options, methods=names), *inputs) for task, names in methods.items()]


def train(
    task: str,
    options: Options,
    graph: Snapshot,
    sources: Sequence[Source],
    reviews: Sequence[Review],
    conditionals: Sequence[Conditional],
) -> Trained:
    log.info("Learning %s", task)
    started = now()
    clock = time.perf_counter()
    # A snapshot keeps all that is derived from it, so the learner gets a copy, which goes when it is done.
    learned = LEARNERS[task].learn(Inputs(replace(graph), reviews, conditionals), options)
    digests = {source.name: source.digest for source in sources}
    decisions = sorted((review.triple, review.decision, review.sampled) for review in reviews)
    causes = task, __version__, options, graph.settings, sorted(set(digests.values())), decisions
    id = hashlib.blake2b(repr(causes).encode(), digest_size=8).hexdigest()
    seconds = round(time.perf_counter() - clock, 2)
    run = Run(id, task, started, seconds, __version__, options, graph.settings, digests, learned.report)
    return run, Guesses.of(learned.guesses), learned.model
