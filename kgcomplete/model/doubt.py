"""Stated facts that may be wrong."""

from dataclasses import dataclass

from kgcomplete.model.terms import Term, Triple

#: A fact with less doubt than this is not listed, and gets no reason.
WORTH_RAISING = 0.1
HIGHEST_DOUBT = 0.99


@dataclass(frozen=True, slots=True)
class Doubt:
    triple: Triple  # As a source states it.
    doubt: float  # The estimated chance that it is wrong: two decimals, below 1.
    task: str
    reason: str
    instead: Term | None = None  # A better object.
    evidence: tuple[Triple, ...] = ()  # Known triples that the reason rests on.
