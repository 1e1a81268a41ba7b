"""The SPARQL editor."""

from functools import partial
from typing import Any

from flask import redirect, render_template, request
from werkzeug import Response
from werkzeug.datastructures import MultiDict

from kgcomplete.api.examples import example_queries
from kgcomplete.api.formats import remote_failures
from kgcomplete.api.preview import Inspection
from kgcomplete.model.errors import RemoteError, RequestError
from kgcomplete.model.view import PLAUSIBLE, View
from kgcomplete.web import parameters
from kgcomplete.web.context import current_kb, server_config
from kgcomplete.web.failures import describe_failure
from kgcomplete.web.pages.display import url

_LONGEST_ADDRESS = 6000  # Proxies refuse much more.
_EXTENSIONS = {"csv": "csv", "turtle": "ttl", "trig": "trig"}
_MEDIA_TYPES = {"csv": "text/csv", "turtle": "text/turtle", "trig": "application/trig"}


def editor() -> tuple[str, int] | Response:
    """Its forms are posted, so a query may be long. One that is not gets an address, by which it can be shared."""
    asked = request.values
    address = url("/query", **asked.to_dict())
    if request.method == "POST" and len(address) <= _LONGEST_ADDRESS:
        return redirect(address, 303)
    generation = current_kb().generation
    threshold, fields = _fields()
    examples = example_queries(generation)
    page = partial(render_template, "query.html", fields=fields, threshold=threshold, examples=examples)
    if refusal := request.environ.get("kgcomplete.refusal"):  # The worker that ran the query had to be stopped.
        return page(message=refusal), 503
    if not fields["query"].strip():
        return page(), 200
    try:
        with remote_failures(fields["query"]):
            view = View.of(**parameters.view(MultiDict(fields)))
            inspection = Inspection(generation, fields["query"], view, server_config().allow_service)
            if "download" in asked:
                return _download(inspection)
            answer = _answer(inspection)
    except (RequestError, RemoteError, MemoryError, RecursionError) as error:
        message, status = describe_failure(error)
        return page(message=message), status
    return page(label=generation.label, **answer), 200


def _fields() -> tuple[str, dict[str, str]]:
    """The threshold to show, and the fields as /sparql takes them. The form has `plausible` as a switch beside it."""
    asked = request.values
    plausible = asked.get("plausible", "false")
    threshold = (asked.get("threshold") or str(PLAUSIBLE)) if plausible in ("true", "false") else plausible
    return threshold, {
        "query": asked.get("query", ""),
        "plausible": "false" if plausible == "false" else threshold,
        "infer": asked.get("infer", "true"),
    }


def _answer(inspection: Inspection) -> dict[str, Any]:
    """`row` asks for the guesses behind one row. It has "row" and then the cells, with tabs between them."""
    if "row" in request.values:
        return {"grounds": inspection.grounds(request.values["row"].split("\t")[1:])}
    result = inspection.preview()
    found_nothing = not result.rows or result.truth is False
    return {
        "result": result,
        "misspellings": [each for each in inspection.misspellings() if each.meant or found_nothing],
    }


def _download(inspection: Inspection) -> Response:
    format, body = inspection.download()
    headers = {"Content-Disposition": f"attachment; filename=result.{_EXTENSIONS[format]}"}
    return Response(body, headers=headers, mimetype=_MEDIA_TYPES[format])
