"""The SPARQL editor."""

import re
from itertools import islice
from typing import Any

import pyoxigraph as ox
from flask import Response, render_template, request
from werkzeug.datastructures import MultiDict

from kgcomplete.demo.examples import examples
from kgcomplete.model.errors import RequestError
from kgcomplete.model.view import PLAUSIBLE
from kgcomplete.query.annotate import COLUMN
from kgcomplete.query.paging import first_page
from kgcomplete.query.results import Result, evaluating, serialise
from kgcomplete.query.text import QueryText
from kgcomplete.web.context import current_kb
from kgcomplete.web.failures import describe_failure
from kgcomplete.web.sparql import requested_query

_MOST_ROWS = 500
_CELL = re.compile(rb'"(?:[^"]|"")*+"|[^,\r\n]+')
_FORMULA = re.compile(rb'^("?)(?=\s*[=+@-])(?![+-]?[\d.]+(?:[eE][+-]?\d+)?$)')  # A signed number is none.


def editor() -> tuple[str, int] | Response:
    """`plausible` is as at /sparql. The form sends it as a switch, with a `threshold` beside it."""
    text, plausible = request.args.get("query", ""), request.args.get("plausible", "false")
    threshold = (request.args.get("threshold") or str(PLAUSIBLE)) if plausible in ("true", "false") else plausible
    fields = {"query": text, "plausible": "false" if plausible == "false" else threshold}
    fields["infer"] = request.args.get("infer", "true")
    if "download" in request.args:
        return _download(requested_query(MultiDict(fields)))
    answer, status = dict[str, Any](), 200
    try:
        answer = _answer(fields) if text.strip() else {}
    except RequestError as error:
        answer["message"], status = describe_failure(error)
    shown = [example for example in examples() if not example.federated]
    label = current_kb().generation.label
    return render_template(
        "query.html", fields=fields, threshold=threshold, examples=shown, label=label, **answer
    ), status


def _download(result: Result) -> Response:
    if isinstance(result, ox.QueryTriples):
        format, extension, body = "turtle", "ttl", serialise(result, "turtle")
    else:
        format, extension, body = "csv", "csv", _for_spreadsheets(serialise(result, "csv"))
    headers = {"Content-Disposition": f"attachment; filename=result.{extension}"}
    return Response(body, headers=headers, mimetype=f"text/{format}")


def _for_spreadsheets(table: bytes) -> bytes:
    """Puts an apostrophe before each cell that would be taken for a formula."""
    return _CELL.sub(lambda cell: _FORMULA.sub(rb"\1'", cell[0]), table)


def _answer(fields: dict[str, str]) -> dict[str, Any]:
    query = QueryText(fields["query"], current_kb().generation.prefixes)
    if annotate := query.is_select() and COLUMN not in query.text:
        fields = fields | {"query": first_page(query, _MOST_ROWS + 1), "annotate": "true"}
    result = requested_query(MultiDict(fields))
    if isinstance(result, ox.QueryBoolean):
        return {"truth": bool(result)}
    columns = ["subject", "predicate", "object"]
    if isinstance(result, ox.QuerySolutions):
        columns = [variable.value for variable in result.variables[: -1 if annotate else None]]
    with evaluating():
        found: list[Any] = list(islice(result, _MOST_ROWS + 1))
    rows = [([cell and str(cell) for cell in row][: len(columns)], _rating(row, columns)) for row in found[:_MOST_ROWS]]
    return {"columns": columns, "rows": rows, "cut": len(found) > _MOST_ROWS}


def _rating(row: ox.QuerySolution | ox.Triple, columns: list[str]) -> float | None:
    """1 for a row that needs no guess; None for one that needs guesses, but no threshold."""
    if isinstance(row, ox.Triple):
        guess = current_kb().generation.inferences.get((str(row.subject), str(row.predicate), str(row.object)))
        return guess.confidence if guess else 1
    added: list[Any] = list(row)[len(columns) :]
    return 1 if not added else added[0] and float(added[0].value)
