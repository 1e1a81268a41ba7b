"""The guesses that an export or a push writes."""

import logging
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from typing import TypeVar

from kgcomplete.model.inference import Inference, Review
from kgcomplete.model.terms import Term, Triple, is_iri
from kgcomplete.model.wording import counted, decided
from kgcomplete.store.generation import Generation
from kgcomplete.store.inferences import Filters

log = logging.getLogger("kgcomplete")

T = TypeVar("T")


@dataclass(frozen=True, slots=True)
class Selection:
    """The guesses to write. They can be gone through more than once."""

    generation: Generation
    filters: Filters
    accepted: bool = False  # Those that were accepted in review, and so are guesses no longer.

    def __iter__(self) -> Iterator[Inference]:
        if not self.accepted:
            return self.generation.inferences.select(self.filters, evidence=False)
        reviews = sorted(self.generation.reviews, key=lambda review: review.triple)
        facts = (_as_reviewed(review) for review in reviews if review.decision == "accept")
        return (
            fact
            for fact in facts
            if self.filters.predicate in (None, fact.triple[1]) and not (self.filters.direct and fact.follows_from)
        )

    def predicates(self) -> list[Term]:
        if self.accepted:
            return sorted({fact.triple[1] for fact in self})
        return sorted(self.generation.inferences.count_by("predicate", self.filters))


def _as_reviewed(review: Review) -> Inference:
    if review.origin:
        return replace(review.origin, reason=f"{decided(review)} {review.origin.reason}")
    return Inference(review.triple, 1, "", "review", decided(review), (), "review")


def between_iris(items: Iterable[T], triple_of: Callable[[T], Triple]) -> Iterator[T]:
    """For the formats that have no place for a blank node or a literal."""
    left_out = 0
    for item in items:
        if all(map(is_iri, triple_of(item))):
            yield item
        else:
            left_out += 1
    if left_out:
        log.warning("Left out %s with a blank node or a literal.", counted(left_out, "triple"))


def why_outdated(generation: Generation) -> str | None:
    return generation.outdated if generation.runs else "Nothing has been guessed yet. Run 'kgcomplete complete'."
