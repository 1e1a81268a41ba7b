"""The stored guesses that pass a filter, a part at a time or as a file."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice
from typing import cast, get_args

from kgcomplete.api.things import name
from kgcomplete.exchange.export import write
from kgcomplete.exchange.selection import Selection
from kgcomplete.methods.tasks import task_for
from kgcomplete.model.errors import RequestError
from kgcomplete.model.inference import Inference
from kgcomplete.model.terms import Term
from kgcomplete.store.generation import Generation
from kgcomplete.store.inferences import Filters, Order

__all__ = ["Choices", "Filters", "choices", "count_guesses", "export_guesses", "list_guesses", "predicates_of"]

_MOST_CHOICES = 300


@dataclass(frozen=True, slots=True)
class Choices:
    """Values that are worth filtering by: those with the most guesses."""

    tasks: list[str]
    methods: list[str]
    properties: dict[Term, str]  # With their names.
    classes: dict[Term, str]


def predicates_of(generation: Generation, task: str) -> tuple[Term, ...]:
    """Those of the guessed predicates that a task is about. A type may also follow from a guessed subclass."""
    return tuple(each for each in generation.derive(_predicates) if task_for(each, generation.settings) == task)


def list_guesses(generation: Generation, filters: Filters, order: str, window: slice) -> list[Inference]:
    """Without their evidence."""
    if order not in get_args(Order):
        raise RequestError(f"The order is one of {', '.join(get_args(Order))}.")
    size = window.stop - window.start
    return list(generation.inferences.select(filters, cast(Order, order), size, window.start, evidence=False))


def count_guesses(generation: Generation, filters: Filters) -> int:
    return generation.inferences.count(filters)


def export_guesses(generation: Generation, filters: Filters, format: str) -> Iterator[bytes]:
    return write(Selection(generation, filters), format)


def choices(generation: Generation) -> Choices:
    return generation.derive(_choices)


def _predicates(generation: Generation) -> list[Term]:
    """The commonest first."""
    return list(generation.inferences.count_by("predicate"))


def _choices(generation: Generation) -> Choices:
    table = generation.inferences
    settings = generation.settings
    properties = generation.derive(_predicates)
    classes: dict[Term, int] = {}
    for predicate in settings.type_properties + settings.hierarchy_properties:
        if predicate in properties:
            classes |= table.count_by("object", Filters(predicate=predicate))
    return Choices(
        list(dict.fromkeys(task_for(each, settings) for each in properties)),
        list(table.count_by("method")),
        {each: name(generation, each) for each in islice(properties, _MOST_CHOICES)},
        {each: name(generation, each) for each in islice(classes, _MOST_CHOICES)},
    )
