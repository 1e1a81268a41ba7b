"""The guesses that pass a filter, as a page or as a file."""

from itertools import islice
from typing import cast, get_args

from flask import Response, render_template, request

from kgcomplete.exchange.export import FORMATS, write
from kgcomplete.exchange.selection import Selection
from kgcomplete.model.errors import RequestError
from kgcomplete.model.view import View
from kgcomplete.store.generation import Generation
from kgcomplete.store.inferences import Filters, Order
from kgcomplete.web.context import current_kb, preload
from kgcomplete.web.pages.display import PAGE_SIZE, asked_page, asked_term, name, verb

_MOST_CHOICES = 300


def guesses() -> str:
    generation, filters, page = current_kb().generation, _filters(), asked_page()
    if (order := request.args.get("order", "confidence")) not in get_args(Order):
        raise RequestError(f"The order is one of {', '.join(get_args(Order))}.")
    found = generation.inferences.select(filters, cast(Order, order), PAGE_SIZE, (page - 1) * PAGE_SIZE, evidence=False)
    return render_template(
        "guesses.html",
        generation=generation,
        filters=filters,
        guesses=list(found),
        total=generation.inferences.count(filters),
        page=page,
        choices=preload(_choices),
    )


def download(format: str) -> Response:
    chunks = write(Selection(current_kb().generation, _filters()), format)
    headers = {"Content-Disposition": f"attachment; filename=guesses.{format}"}
    return Response(chunks, mimetype=FORMATS[format].media_type, headers=headers)


def _filters() -> Filters:
    given = {field: text.strip() for field, text in request.args.items() if text.strip()}
    terms = {field: asked_term(field) for field in ("about", "property", "class") if field in given}
    return Filters(
        min_confidence=_confidence(given.get("min")),
        max_confidence=_confidence(given.get("max")),
        about=terms.get("about"),
        predicate=terms.get("property"),
        object=terms.get("class"),
        task=given.get("task"),
        method=given.get("method"),
        direct=given.get("direct") == "true",
    )


def _confidence(text: str | None) -> float | None:
    try:
        return None if text is None else View(threshold=float(text)).threshold
    except ValueError:
        raise RequestError(f"A confidence is a number from 0 to 1, and not '{str(text)[:60]}'.") from None


def _choices(generation: Generation) -> dict[str, dict[str, str]]:
    """What the menus offer: the values with the most guesses."""
    table, settings = generation.inferences, generation.settings
    properties = table.count_by("predicate")
    classifying = [p for p in settings.type_properties + settings.hierarchy_properties if p in properties]
    classes = dict.fromkeys(kind for p in classifying for kind in table.count_by("object", Filters(predicate=p)))
    return {
        "task": {task: task for task in table.count_by("task")},
        "method": {method: method for method in table.count_by("method")},
        "property": {p: verb(p) for p in islice(properties, _MOST_CHOICES)},
        "class": {kind: name(kind) for kind in islice(classes, _MOST_CHOICES)},
    }
