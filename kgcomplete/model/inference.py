"""Guesses, the runs that made them, and people's decisions on them."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, Literal, TypeAlias

from kgcomplete.model.settings import Options, Settings
from kgcomplete.model.terms import Term, Triple

if TYPE_CHECKING:
    from numpy.typing import NDArray

#: A trained model as it is stored.
Arrays: TypeAlias = dict[str, "NDArray[Any]"]


@dataclass(frozen=True, slots=True)
class Inference:
    """A triple that the graph does not hold, with the grounds for believing it."""

    triple: Triple
    confidence: float  # The estimated chance that it is true: two decimals, below 1.
    task: str
    method: str  # The method that contributed most.
    reason: str
    evidence: tuple[Triple, ...]  # Known triples that the reason rests on. Without one of them the guess is dropped.
    run: str
    follows_from: Triple | None = None  # The guess that entails it, unless it was guessed directly.


@dataclass(frozen=True, slots=True)
class Refusal:
    """A guess that was not admitted."""

    guess: Inference
    why: str  # A sentence for people.
    rivals: tuple[Triple, ...] = ()  # The admitted guesses that it conflicts with.


#: A guess is accepted or rejected, and a stated fact is wrong or right.
Decision: TypeAlias = Literal["accept", "reject", "wrong", "right", "undo"]


@dataclass(frozen=True, slots=True)
class Review:
    triple: Triple
    decision: Decision
    reviewer: str
    time: str  # ISO 8601, in UTC.
    origin: Inference | None = None  # The guess as it stood when it was reviewed.
    sampled: bool = False  # Drawn at random, so that it measures precision.
    instead: Term | None = None  # For a wrong fact, the object that it should have.
    restored_to: str = ""  # For an undone acceptance, the run that took the guess for a fact and so lacks it.


def standing(history: Iterable[Review]) -> dict[Triple, Review]:
    """The last decision on each triple, unless it was undone."""
    latest = {review.triple: review for review in history}
    return {triple: review for triple, review in latest.items() if review.decision != "undo"}


@dataclass(frozen=True, slots=True)
class Band:
    """Guesses of similar confidence, in a test on hidden facts."""

    lowest: float
    count: int
    claimed: float
    observed: float


@dataclass(frozen=True, slots=True)
class Report:
    """How good the outcome of one task is."""

    summary: str  # A sentence or two for people, such as why nothing was guessed.
    basis: str = ""  # What the confidence rests on: "estimated", "stated" or "reviews".
    figures: dict[str, float] = field(default_factory=dict)
    bands: tuple[Band, ...] = ()


@dataclass(frozen=True, slots=True)
class Learned:
    """The outcome of training one task."""

    report: Report
    guesses: list[Inference] = field(default_factory=list)  # Scored but not yet admitted.
    model: Arrays = field(default_factory=dict)


@dataclass(frozen=True, slots=True)
class Run:
    """One task's training."""

    id: str  # A hash of everything that decides the outcome.
    task: str
    time: str  # ISO 8601, in UTC.
    seconds: float
    version: str
    options: Options
    settings: Settings
    sources: dict[str, str]  # Digests by name.
    report: Report
