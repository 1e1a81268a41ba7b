"""The SPARQL editor."""

from functools import partial

from flask import Response, render_template, request
from werkzeug.datastructures import MultiDict

from kgcomplete.api.examples import examples
from kgcomplete.api.preview import download, preview
from kgcomplete.model.errors import RequestError
from kgcomplete.model.view import PLAUSIBLE, View
from kgcomplete.web.context import current_kb, server_config
from kgcomplete.web.failures import describe_failure
from kgcomplete.web.sparql import requested_view

_EXTENSIONS = {"turtle": "ttl", "csv": "csv"}


def editor() -> tuple[str, int] | Response:
    """`plausible` is as at /sparql. The form sends it as a switch, with a `threshold` beside it."""
    generation = current_kb().generation
    text = request.args.get("query", "")
    plausible = request.args.get("plausible", "false")
    threshold = (request.args.get("threshold") or str(PLAUSIBLE)) if plausible in ("true", "false") else plausible
    fields = {"query": text, "plausible": "false" if plausible == "false" else threshold}
    fields["infer"] = request.args.get("infer", "true")
    allow_service = server_config().allow_service
    if "download" in request.args:
        format, body = download(generation, text, View.of(**requested_view(MultiDict(fields))), allow_service)
        headers = {"Content-Disposition": f"attachment; filename=result.{_EXTENSIONS[format]}"}
        return Response(body, headers=headers, mimetype=f"text/{format}")
    page = partial(
        render_template, "query.html", fields=fields, threshold=threshold, examples=examples(), label=generation.label
    )
    if not text.strip():
        return page(), 200
    try:
        found = preview(generation, text, View.of(**requested_view(MultiDict(fields))), allow_service)
    except RequestError as error:
        message, status = describe_failure(error)
        return page(message=message), status
    if found.truth is not None:
        return page(truth=found.truth), 200
    return page(columns=found.columns, rows=found.rows, cut=found.cut), 200
