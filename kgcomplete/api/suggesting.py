"""`suggest`: where a new term would go, and whether it is there already."""

from collections.abc import Sequence
from dataclasses import dataclass
from unicodedata import normalize

from kgcomplete.answering.namesakes import namesakes
from kgcomplete.answering.suggest import placements
from kgcomplete.api.listing import narrowest
from kgcomplete.api.terms import readable
from kgcomplete.methods.arrivals import NewTerm
from kgcomplete.model.errors import LimitError, RequestError
from kgcomplete.model.terms import Term
from kgcomplete.model.wording import cell, table
from kgcomplete.store.generation import Generation

MOST_TERMS = 20_000
LONGEST_LABEL = 1000
LONGEST_DEFINITION = 20_000


@dataclass(frozen=True, slots=True)
class Place:
    """A class that the new term may belong to or under."""

    predicate: Term
    term: Term
    name: str  # For people: its label and its id.
    confidence: float
    reason: str


@dataclass(frozen=True, slots=True)
class Existing:
    """A term of the graph that may be the same as the new one."""

    term: Term
    name: str
    reason: str


@dataclass(frozen=True, repr=False)
class Suggestion:
    label: str
    definition: str
    places: list[Place]  # The likeliest first, each the narrowest that is about so likely.
    existing: list[Existing]

    def __repr__(self) -> str:
        lines = [cell(f"'{self.label}' may exist already as {each.name}. {each.reason}") for each in self.existing]
        if not self.places:
            advice = "" if self.definition else " A definition may help."
            return "\n".join([*lines, cell(f"Nothing speaks for any place for '{self.label}'.{advice}")])
        rows = [(place.name, f"{place.confidence:.2f}", place.reason) for place in self.places]
        return "\n".join([*lines, table(("class", "confidence", "reason"), rows)])


def suggest(generation: Generation, label: str, definition: str, thing: bool, top: int) -> Suggestion:
    [suggestion] = suggest_all(generation, [new_term(label, definition)], thing, top)
    return suggestion


def suggest_all(generation: Generation, new: Sequence[NewTerm], thing: bool, top: int) -> list[Suggestion]:
    if top < 1:
        raise RequestError("Ask for at least one place.")
    if len(new) > MOST_TERMS:
        raise LimitError(f"Ask about at most {MOST_TERMS:,} terms at once. Load more than that, and run 'complete'.")
    graph = generation.snapshot
    suggestions = []
    for each, found in zip(new, placements(generation, task_of(thing), new), strict=True):
        places = []
        for placement in (narrowest(graph, found) or found)[:top]:
            _, predicate, kind = placement.triple
            places.append(Place(predicate, kind, readable(generation, kind), placement.confidence, placement.reason))
        existing = [
            Existing(other.term, readable(generation, other.term), other.reason) for other in namesakes(graph, each)
        ]
        suggestions.append(Suggestion(each.label, each.definition, places, existing))
    return suggestions


def task_of(thing: bool) -> str:
    return "types" if thing else "subclasses"


def new_term(label: str, definition: str) -> NewTerm:
    if len(label) > LONGEST_LABEL or len(definition) > LONGEST_DEFINITION:
        raise LimitError(f"A label has at most {LONGEST_LABEL:,} characters, and a definition {LONGEST_DEFINITION:,}.")
    if not any(map(str.isalnum, label)):
        raise RequestError("Give the new term's label, in words.")
    return NewTerm(_tidied(label), _tidied(definition))


def _tidied(text: str) -> str:
    """On one line. Bytes of a command line that were not UTF-8 become question marks."""
    return " ".join(normalize("NFC", text.encode(errors="replace").decode()).split())
