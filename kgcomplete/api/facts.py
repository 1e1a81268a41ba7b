"""The facts that mention a thing, class or property, by their property and tier."""

from collections import defaultdict
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from kgcomplete.api.terms import PLACES
from kgcomplete.api.things import name
from kgcomplete.model.snapshot import Snapshot
from kgcomplete.model.terms import Term, Triple
from kgcomplete.model.triples import Triples
from kgcomplete.model.vocabulary import DEFINITIONS, LABELS
from kgcomplete.model.wording import VERBS
from kgcomplete.store.generation import Generation
from kgcomplete.store.inferences import Filters


@dataclass(frozen=True, slots=True)
class Listed:
    """Some of the facts of one tier."""

    total: int
    shown: list[tuple[Triple, float | None]]  # With the confidence of a guess.


@dataclass(frozen=True, slots=True)
class FactGroup:
    """The facts that have one predicate, and the thing in one place."""

    place: str
    predicate: Term
    tiers: dict[str, Listed]  # Of asserted, entailed and guessed, those that have any.


def facts_about(
    generation: Generation, thing: Term, window: slice, *, place: str | None = None, predicate: Term | None = None
) -> list[FactGroup]:
    """`window` is the part of each list to show. The best connected values and the surest guesses come first."""
    graph = generation.snapshot
    groups: list[FactGroup] = []
    for each_place in (each for each in PLACES if place in (None, each)):
        by_tier = {
            "asserted": _known(graph, graph.asserted, thing, each_place, predicate, window),
            "entailed": _known(graph, graph.entailed, thing, each_place, predicate, window),
            "guessed": _guessed(generation, thing, each_place, predicate, window),
        }
        by_predicate = defaultdict[Term, dict[str, Listed]](dict)
        for tier, lists in by_tier.items():
            for each_predicate, listed in lists.items():
                by_predicate[each_predicate][tier] = listed
        in_order = sorted(by_predicate, key=lambda each: _position(generation, each))
        groups += [FactGroup(each_place, each, by_predicate[each]) for each in in_order]
    return groups


def degrees(graph: Snapshot) -> NDArray[np.intp]:
    """The number of asserted triples that mention each term."""
    return np.bincount(graph.asserted.ravel(), minlength=len(graph.terms))


def _position(generation: Generation, predicate: Term) -> tuple[bool, bool, str]:
    """Types and parents first, names and descriptions last, and the others by name."""
    settings = generation.settings
    classifies = predicate in settings.type_properties + settings.hierarchy_properties
    in_words = VERBS.get(predicate) or name(generation, predicate)
    return not classifies, predicate in LABELS + DEFINITIONS, in_words.casefold()


def _known(
    graph: Snapshot, triples: Triples, thing: Term, place: str, only: Term | None, window: slice
) -> dict[Term, Listed]:
    triples = triples[triples[:, PLACES.index(place)] == graph.terms.id(thing)]
    others = triples[:, 2 if place == "subject" else 0]
    triples = triples[np.argsort(-graph.derive(degrees)[others], kind="stable")]
    lists = {}
    for predicate in [graph.terms.id(only)] if only else np.unique(triples[:, 1]).tolist():
        found = triples[triples[:, 1] == predicate]
        if len(found):
            shown = graph.terms.decode(found[window])
            lists[graph.terms[predicate]] = Listed(len(found), [(triple, None) for triple in shown])
    return lists


def _guessed(generation: Generation, thing: Term, place: str, only: Term | None, window: slice) -> dict[Term, Listed]:
    if place == "predicate" and not len(generation.snapshot.having(thing)):  # Saves a scan of the table.
        return {}
    table = generation.inferences
    about: dict[str, Any] = {"predicate": only, place: thing}
    lists = {}
    for predicate, total in table.count_by("predicate", Filters(**about)).items():
        filters = Filters(**about | {"predicate": predicate})
        found = table.select(filters, limit=window.stop - window.start, offset=window.start, evidence=False)
        lists[predicate] = Listed(total, [(guess.triple, guess.confidence) for guess in found])
    return lists
