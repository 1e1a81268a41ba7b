"""Answers to the question what share of one concept is another."""

from dataclasses import dataclass
from enum import StrEnum

from kgcomplete.model.errors import RequestError


class UnknownNameError(RequestError):
    """A question is well formed, but names something that no source mentions."""


@dataclass(frozen=True, slots=True)
class Count:
    """The share among the known instances of the condition."""

    share: float
    size: int


class Basis(StrEnum):
    """What an estimate rests on."""

    AXIOMS = "axioms"
    STATED = "stated shares"
    COUNT = "count"
    COUNT_AND_BOXES = "count and boxes"
    BOXES = "boxes"
    GUESSES = "count and guesses"
    NOTHING = "nothing"  # There is no estimate.
    EMPTY = "empty condition"  # There is no share.

    def __repr__(self) -> str:
        return repr(self.value)


@dataclass(frozen=True, slots=True)
class Answer:
    query: str
    estimate: float | None = None  # Between the bounds.
    lower: float = 0.0
    upper: float = 1.0
    exact: bool = False  # The bounds are the tightest that follow. Otherwise they are outer bounds.
    tolerance: float = 0.0  # How far the stated shares were widened, because as written they contradict each other.
    spread: tuple[float, float] | None = None  # The least and the greatest share in the fitted models. Not a bound.
    counted: Count | None = None
    notes: tuple[str, ...] = ()  # Sentences for people.
    basis: Basis = Basis.NOTHING
    likely_lower: float | None = None  # Under `plausible`, the true share lies between these nine times in ten.
    likely_upper: float | None = None


@dataclass(frozen=True, slots=True)
class Grounds:
    """The conditionals and axioms that fix each bound, as lines of a .sel file. None of them can be left out."""

    answer: Answer
    lower: tuple[str, ...]
    upper: tuple[str, ...]


@dataclass(frozen=True, slots=True)
class Contradiction:
    """Conditionals and axioms that can hold together only if `concept` is empty."""

    concept: str
    conditionals: tuple[str, ...]


def rounded(share: float, scale: int = 1) -> str:
    """Three significant digits, or as many more as keep a share below 1 from looking like 1."""
    digits = 3
    while share < 1 and float(f"{share:.{digits}g}") == 1:
        digits += 1
    return f"{scale * share:.{digits}g}"


def percent(share: float) -> str:
    return "under 0.01%" if 0 < share < 0.0001 else f"{rounded(share, 100)}%"
