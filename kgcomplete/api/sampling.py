"""The guesses to review next, and the precision that reviewing a random sample measures."""

import hashlib
import heapq
import time
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from math import sqrt
from statistics import fmean

from kgcomplete.api.listing import narrowest
from kgcomplete.api.tables import Rows
from kgcomplete.api.terms import by_place
from kgcomplete.methods import GUESSING_TASKS
from kgcomplete.model.errors import RequestError
from kgcomplete.model.inference import Inference, Review
from kgcomplete.model.terms import Triple
from kgcomplete.model.view import PLAUSIBLE
from kgcomplete.store.claims import Claim, claims
from kgcomplete.store.generation import Generation
from kgcomplete.store.inferences import Filters, InferenceTable

SAMPLE_SIZE = 100
_AT_ONCE = 20
_LINED_UP = 50 * _AT_ONCE  # So many reviewers can have different guesses.
_Z = 1.96


@dataclass(frozen=True)
class Queue:
    """A task's direct guesses that nobody has decided on."""

    table: InferenceTable
    task: str
    run: str
    left: int
    lowest: float  # A sample is drawn from those of this confidence and over,
    among: int  # of which this many are left.
    goal: int  # How many decisions the sample should get, or can.

    @cached_property
    def shuffled(self) -> list[Inference]:
        """The order is fixed for the run, so that reloading cannot pick easier ones."""
        guesses = self.table.select(Filters(self.lowest, task=self.task, direct=True), "triple", evidence=False)
        return heapq.nsmallest(_LINED_UP, guesses, lambda guess: _digest(self.run, *guess.triple))

    @cached_property
    def surest(self) -> list[Inference]:
        return list(self.table.select(Filters(task=self.task, direct=True), limit=_LINED_UP, evidence=False))


@dataclass(frozen=True, slots=True)
class Draw:
    guesses: list[Inference]
    shared: bool  # Other reviewers have these too, since no others are left.


@dataclass(frozen=True, slots=True)
class Measurement:
    """The reviews of one run's sample."""

    task: str
    run: str
    accepted: int
    size: int
    claimed: float  # The mean confidence.

    @property
    def interval(self) -> tuple[float, float]:
        """Wilson's, at 95%."""
        centre = self.accepted + _Z**2 / 2
        reach = _Z * sqrt(self.accepted * (self.size - self.accepted) / self.size + _Z**2 / 4)
        weight = self.size + _Z**2
        return max((centre - reach) / weight, 0), min((centre + reach) / weight, 1)


def sample(generation: Generation, task: str, reviewer: str | None = None, surest: bool = False) -> Rows:
    return Rows(
        by_place(generation, guess.triple)
        | {"confidence": guess.confidence, "method": guess.method, "reason": guess.reason}
        for guess in draw(generation, task, reviewer, surest).guesses
    )


def queues(generation: Generation) -> dict[str, Queue]:
    """For each task that has been run."""
    return generation.derive(_queues)


def draw(generation: Generation, task: str, reviewer: str | None = None, surest: bool = False) -> Draw:
    """The next guesses, at random or the surest first. Those drawn for a reviewer are kept from others for a while."""
    if task not in queues(generation):
        raise RequestError(f"No run has guessed '{task[:60]}'.")
    queue = queues(generation)[task]
    in_line = _useful_first(generation, queue.surest) if surest else queue.shuffled
    if reviewer is None:
        return Draw(in_line[:_AT_ONCE], shared=False)
    own = _digest(reviewer)
    with claims(generation.folder.parent) as held:
        others = (claim for holder, claim in held.items() if claim.is_exclusive and not holder.startswith(own))
        taken = {key for claim in others for key in claim.keys}
        free = [guess for guess in in_line if key_of(guess.triple) not in taken]
        drawn = (free or in_line)[:_AT_ONCE]
        held[own + _digest(task, str(surest))] = Claim([key_of(each.triple) for each in drawn], not surest, time.time())
    return Draw(drawn, shared=bool(drawn) and not free)


def was_drawn(generation: Generation, triple: Triple) -> bool:
    """Whether a reviewer has it in a random sample. A decision then counts, on whichever page it is made."""
    with claims(generation.folder.parent) as held:
        return any(claim.sampled and key_of(triple) in claim.keys for claim in held.values())


def key_of(triple: Triple) -> str:
    """A short name for a triple."""
    return _digest(*triple)


def measurements(reviews: Iterable[Review]) -> list[Measurement]:
    samples = defaultdict[tuple[str, str], list[tuple[Review, Inference]]](list)
    for review in reviews:
        if review.sampled and review.origin:
            samples[review.origin.task, review.origin.run].append((review, review.origin))
    found = []
    for (task, run), decided in samples.items():
        accepted = sum(review.decision == "accept" for review, _ in decided)
        found.append(Measurement(task, run, accepted, len(decided), fmean(guess.confidence for _, guess in decided)))
    return found


def _useful_first(generation: Generation, guesses: list[Inference]) -> list[Inference]:
    """Accepting a thing's narrowest class settles the wider ones, so those can wait."""
    useful = {guess.triple for guess in narrowest(generation.snapshot, guesses)}
    return sorted(guesses, key=lambda guess: guess.triple not in useful)


def _queues(generation: Generation) -> dict[str, Queue]:
    return {task: _queue(generation, task) for task in GUESSING_TASKS if task in generation.runs}


def _queue(generation: Generation, task: str) -> Queue:
    table = generation.inferences
    run = generation.runs[task].id
    left = table.count(Filters(task=task, direct=True))
    plausible_left = table.count(Filters(PLAUSIBLE, task=task, direct=True))
    # Decided guesses still count, or the population would change as the sample is reviewed.
    decided = [review.origin for review in generation.reviews if review.origin and review.origin.run == run]
    plausible_decided = sum(guess.confidence >= PLAUSIBLE and not guess.follows_from for guess in decided)
    enough = plausible_left + plausible_decided >= SAMPLE_SIZE
    among = plausible_left if enough else left
    measured = sum(each.size for each in measurements(generation.reviews) if each.run == run)
    return Queue(table, task, run, left, PLAUSIBLE if enough else 0.0, among, min(SAMPLE_SIZE, measured + among))


def _digest(*texts: str) -> str:
    return hashlib.blake2b("".join(texts).encode(), digest_size=8).hexdigest()
