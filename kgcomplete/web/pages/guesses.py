"""The guesses that pass a filter, as a page or as a file."""

from dataclasses import replace
from functools import partial

from flask import Response, render_template, request

from kgcomplete.api.browsing import Filters, choices, count_guesses, export_guesses, list_guesses, predicates_of
from kgcomplete.api.formats import EXPORT_FORMATS
from kgcomplete.model.errors import RequestError
from kgcomplete.model.terms import Term
from kgcomplete.model.view import View
from kgcomplete.model.wording import VERBS
from kgcomplete.web.context import current_kb
from kgcomplete.web.pages.display import asked_page, window
from kgcomplete.web.pages.naming import UnclearNameError, asked_term


def guesses() -> tuple[str, int]:
    generation = current_kb().generation
    form = partial(render_template, "guesses.html", generation=generation, choices=_menus())
    try:
        filters = _filters()
    except UnclearNameError as unclear:
        return form(unclear=unclear, chosen=request.args), 400
    total = count_guesses(generation, filters)
    page = asked_page(total)
    return form(
        filters=filters,
        chosen=request.args.to_dict() | {"class": filters.object, "property": filters.predicate},
        guesses=list_guesses(generation, filters, request.args.get("order", "confidence"), window(page)),
        total=total,
        hidden=count_guesses(generation, replace(filters, direct=False)) - total if filters.direct else 0,
        page=page,
    ), 200


def download(format: str) -> Response:
    chunks = export_guesses(current_kb().generation, _filters(), format)
    headers = {"Content-Disposition": f"attachment; filename=guesses.{format}"}
    return Response(chunks, mimetype=EXPORT_FORMATS[format].media_type, headers=headers)


def _filters() -> Filters:
    task = _given("task")
    return Filters(
        min_confidence=_confidence(_given("min")),
        max_confidence=_confidence(_given("max")),
        about=_term("about"),
        predicate=_term("property"),
        object=_term("class"),
        predicates=predicates_of(current_kb().generation, task) if task else None,
        method=_given("method"),
        direct=_given("direct") == "true",
    )


def _given(field: str) -> str | None:
    return request.args.get(field, "").strip() or None


def _term(field: str) -> Term | None:
    return asked_term(field, is_property=field == "property") if _given(field) else None


def _confidence(text: str | None) -> float | None:
    try:
        return None if text is None else View(threshold=float(text)).threshold
    except ValueError:
        raise RequestError(f"A confidence is a number from 0 to 1, and not '{str(text)[:60]}'.") from None


def _menus() -> dict[str, dict[str, str]]:
    offered = choices(current_kb().generation)
    return {
        "task": {task: task for task in offered.tasks},
        "method": {method: method for method in offered.methods},
        "property": {predicate: VERBS.get(predicate, label) for predicate, label in offered.properties.items()},
        "class": offered.classes,
    }
