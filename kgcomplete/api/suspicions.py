"""Which known facts deserve a warning wherever they are shown."""

from dataclasses import dataclass
from typing import Literal

from kgcomplete.api.doubts import select
from kgcomplete.model.terms import Triple
from kgcomplete.model.vocabulary import UNDECLARED_INVERSES
from kgcomplete.store.generation import Generation


@dataclass(frozen=True, slots=True)
class Suspicion:
    triple: Triple  # As a source states it.
    kind: Literal["doubted", "marked wrong"]
    doubt: float | None = None


def suspicions(generation: Generation) -> dict[Triple, Suspicion]:
    """By the fact, and also by its mirror image."""
    return generation.derive(_suspicions)


def _suspicions(generation: Generation) -> dict[Triple, Suspicion]:
    found = [Suspicion(each.triple, "doubted", each.doubt) for each in select(generation)]
    found += [Suspicion(each.triple, "marked wrong") for each in generation.reviews if each.decision == "wrong"]
    by_triple = {each.triple: each for each in found}
    for each in found:
        subject, predicate, value = each.triple
        if predicate in UNDECLARED_INVERSES:
            by_triple.setdefault((value, UNDECLARED_INVERSES[predicate], subject), each)
    return by_triple
