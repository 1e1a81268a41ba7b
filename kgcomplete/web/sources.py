"""The Graph Store Protocol's PUT and DELETE, which load and unload a source."""

from contextlib import suppress
from dataclasses import replace
from typing import TYPE_CHECKING

from flask import Blueprint, Response, abort, current_app, request
from pyoxigraph import NamedNode

from kgcomplete.model.errors import RequestError
from kgcomplete.model.vocabulary import PREFIXES
from kgcomplete.web.config import Access
from kgcomplete.web.context import current_kb, off_the_clock, require_token

if TYPE_CHECKING:
    from kgcomplete.model.document import Document

routes = Blueprint("sources", __name__)


@routes.put("/store")
def load() -> Response:
    from kgcomplete.reading import read_bytes

    name, exists = _source()
    prefixes = current_kb().generation.prefixes
    with off_the_clock():
        document = read_bytes(request.get_data(), name, media_type=request.mimetype or None, prefixes=prefixes)
        current_app.config["KB"].load(_in_graph(document))
    return Response(status=204 if exists else 201)


@routes.delete("/store")
def unload() -> Response:
    name, exists = _source()
    if not exists:
        abort(404, f"No source is called {name}.")
    with off_the_clock():
        current_app.config["KB"].unload(name)
    return Response(status=204)


def _source() -> tuple[str, bool]:
    """The name of the source that the request may write, and whether there is one."""
    require_token(Access.WRITE)
    names = [*request.args.getlist("graph"), *["default"] * ("default" in request.args)]
    if len(names) != 1 or not names[0]:
        raise RequestError("Name the source with ?graph=IRI, ?graph=NAME or ?default.")
    if names[0].startswith(PREFIXES["kgc"]):
        raise RequestError("A source may not write to a kgc: graph.")
    return names[0], any(source.name == names[0] for source in current_kb().generation.sources)


def _in_graph(document: "Document") -> "Document":
    """If the source is named by an IRI, its triples are also that named graph."""
    from kgcomplete.model.document import DEFAULT_GRAPH

    with suppress(ValueError):
        graph, quads = str(NamedNode(document.name)), document.quads.copy()
        if len(quads) and (quads[:, 3] == DEFAULT_GRAPH).all():
            terms = document.terms if graph in document.terms else [*document.terms, graph]
            quads[:, 3] = terms.index(graph)
            return replace(document, terms=terms, quads=quads)
    return document
