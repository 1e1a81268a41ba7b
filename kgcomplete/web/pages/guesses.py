"""The guesses that pass a filter, as a page or as a file."""

from flask import Response, render_template, request

from kgcomplete.api.browsing import Filters, choices, count_guesses, export_guesses, list_guesses
from kgcomplete.api.formats import EXPORT_FORMATS
from kgcomplete.model.errors import RequestError
from kgcomplete.model.view import View
from kgcomplete.model.wording import VERBS
from kgcomplete.web.context import current_kb
from kgcomplete.web.pages.display import asked_page, asked_term, window


def guesses() -> str:
    generation = current_kb().generation
    filters = _filters()
    page = asked_page()
    return render_template(
        "guesses.html",
        generation=generation,
        filters=filters,
        guesses=list_guesses(generation, filters, request.args.get("order", "confidence"), window(page)),
        total=count_guesses(generation, filters),
        page=page,
        choices=_menus(),
    )


def download(format: str) -> Response:
    chunks = export_guesses(current_kb().generation, _filters(), format)
    headers = {"Content-Disposition": f"attachment; filename=guesses.{format}"}
    return Response(chunks, mimetype=EXPORT_FORMATS[format].media_type, headers=headers)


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


def _menus() -> dict[str, dict[str, str]]:
    offered = choices(current_kb().generation)
    return {
        "task": {task: task for task in offered.tasks},
        "method": {method: method for method in offered.methods},
        "property": {predicate: VERBS.get(predicate, label) for predicate, label in offered.properties.items()},
        "class": offered.classes,
    }
