"""Random samples of guesses, and the precision that reviewing them measures."""

import hashlib
import heapq
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from math import sqrt
from statistics import fmean

from kgcomplete.methods import GUESSING_TASKS
from kgcomplete.model.inference import Inference, Review
from kgcomplete.model.view import PLAUSIBLE
from kgcomplete.store.generation import Generation
from kgcomplete.store.inferences import Filters

SAMPLE_SIZE = 100
_AT_ONCE = 20
_Z = 1.96


@dataclass(frozen=True, slots=True)
class Draw:
    lowest: float  # The guesses are drawn from the direct ones of this confidence and over,
    among: int  # of which this many are left.
    guesses: list[Inference]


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
        centre, weight = self.accepted + _Z**2 / 2, self.size + _Z**2
        reach = _Z * sqrt(self.accepted * (self.size - self.accepted) / self.size + _Z**2 / 4)
        return max((centre - reach) / weight, 0), min((centre + reach) / weight, 1)


def reviewable_tasks(generation: Generation) -> list[str]:
    return [task for task in GUESSING_TASKS if task in generation.runs]


def draw(generation: Generation, task: str) -> Draw:
    """The next guesses in an order shuffled once for the run, so that reloading cannot pick easier ones."""
    run = generation.runs[task].id
    table = generation.inferences
    # Decided guesses still count, or the population would change as the sample is reviewed.
    decided = [review.origin for review in generation.reviews if review.origin and review.origin.run == run]
    plausible = sum(guess.confidence >= PLAUSIBLE and not guess.follows_from for guess in decided)
    plausible += table.count(Filters(PLAUSIBLE, task=task, direct=True))
    lowest = PLAUSIBLE if plausible >= SAMPLE_SIZE else 0.0
    pool = Filters(lowest, task=task, direct=True)

    def lot(guess: Inference) -> bytes:
        return hashlib.blake2b("".join((run, *guess.triple)).encode(), digest_size=8).digest()

    return Draw(lowest, table.count(pool), heapq.nsmallest(_AT_ONCE, table.select(pool, "triple", evidence=False), lot))


def measurements(reviews: Iterable[Review]) -> list[Measurement]:
    samples = defaultdict(list)
    for review in reviews:
        if review.sampled and (guess := review.origin):
            samples[guess.task, guess.run].append((review.decision == "accept", guess.confidence))
    return [
        Measurement(task, run, sum(right for right, _ in sample), len(sample), fmean(rating for _, rating in sample))
        for (task, run), sample in samples.items()
    ]
