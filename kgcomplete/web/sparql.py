"""The SPARQL 1.1 Protocol."""

import re
from functools import partial
from urllib.parse import parse_qsl

import pyoxigraph as ox
from flask import Blueprint, Response, abort, request
from werkzeug.datastructures import MultiDict

from kgcomplete.api.formats import GRAPH_FORMATS, NO_UPDATE, ROW_FORMATS, Result, remote_failures, serialise
from kgcomplete.model.errors import RequestError
from kgcomplete.model.vocabulary import PREFIXES
from kgcomplete.web import parameters
from kgcomplete.web.caching import with_etag
from kgcomplete.web.context import current_kb, server_config
from kgcomplete.web.negotiation import negotiate

routes = Blueprint("sparql", __name__)

_VARIES = re.compile(r"\b(?:RAND|NOW|UUID|STRUUID|SERVICE)\b", re.IGNORECASE)


@routes.route("/sparql", methods=["GET", "POST"])
@routes.route("/sparql/plausible", methods=["GET", "POST"], defaults={"level": "true"})
@routes.route("/sparql/plausible/<threshold>", methods=["GET", "POST"])
@with_etag
def endpoint(level: str | None = None, threshold: str | None = None) -> Response:
    fields = _fields()
    if from_path := level or threshold:
        fields = MultiDict([*fields.items(multi=True), ("plausible", from_path)])
    if not fields.keys() & {"query", "update"} and request.method != "POST":
        return _respond(_service_description())
    with remote_failures(fields.get("query", "")):
        response = _respond(_run(fields))
    if _VARIES.search(fields["query"]):
        response.headers["Cache-Control"] = "no-store"
    return response


def _run(fields: MultiDict[str, str]) -> Result:
    """Run the query that the protocol's fields describe."""
    if "update" in fields:
        raise RequestError(NO_UPDATE)
    if len(fields.getlist("query")) != 1:
        raise RequestError("Give exactly one query: in the parameter 'query', or as an application/sparql-query body.")
    return current_kb().sparql(
        fields["query"],
        **parameters.view(fields),
        annotate=parameters.flag(fields, "annotate"),
        default_graphs=[iri for iri in fields.getlist("default-graph-uri") if iri],
        named_graphs=[iri for iri in fields.getlist("named-graph-uri") if iri],
        allow_service=server_config().allow_service,
    )


def _fields() -> MultiDict[str, str]:
    """Werkzeug would let text that is not UTF-8 through, and the query would then match nothing."""
    kind = request.mimetype if request.method == "POST" else None
    if kind == "application/sparql-update":
        raise RequestError(NO_UPDATE)
    if kind not in (None, "application/sparql-query", "application/x-www-form-urlencoded"):
        abort(415, "Post a query as application/sparql-query or application/x-www-form-urlencoded.")
    parse = partial(parse_qsl, keep_blank_values=True, errors="strict")
    try:
        fields = parse(request.query_string.decode())
        if kind:
            body = request.get_data().decode()
            fields += [("query", body)] if kind == "application/sparql-query" else parse(body)
    except UnicodeDecodeError:
        raise RequestError("The query is not in UTF-8.") from None
    return MultiDict(fields)


def _respond(result: Result) -> Response:
    format, media_type = negotiate(request.environ.get("HTTP_ACCEPT", ""), isinstance(result, ox.QueryTriples))
    return Response(serialise(result, format), content_type=media_type)


def _service_description() -> Result:
    formats = ", ".join(f"<{format.iri}>" for table in (ROW_FORMATS, GRAPH_FORMATS) for format in table.values())
    return ox.Store().query(
        f"""CONSTRUCT {{
            [] a sd:Service ; sd:endpoint ?endpoint ; sd:supportedLanguage sd:SPARQL11Query ;
               sd:resultFormat {formats} ;
               sd:extensionFunction kgc:confidence, kgc:doubt, kgc:probability, kgc:lower, kgc:upper,
                   kgc:and, kgc:some, kgc:value
               {"; sd:feature sd:BasicFederatedQuery" if server_config().allow_service else ""}
        }} {{ BIND(IRI({ox.Literal(request.base_url)}) AS ?endpoint) }}""",
        prefixes=PREFIXES | {"sd": "http://www.w3.org/ns/sparql-service-description#"},
    )
