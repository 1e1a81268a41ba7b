"""The Graph Store Protocol's PUT and DELETE, which load and unload a source."""

from flask import Blueprint, Response, abort, current_app, request

from kgcomplete.model.errors import RequestError
from kgcomplete.model.vocabulary import PREFIXES
from kgcomplete.web.config import Access
from kgcomplete.web.context import current_kb, require_token

routes = Blueprint("sources", __name__)


@routes.put("/store")
def load() -> Response:
    name, exists = _source()
    from kgcomplete.api.uploads import uploaded_source  # Which a server that only answers queries never needs.

    document = uploaded_source(current_kb().store, name, request.get_data(), request.mimetype or None)
    current_app.config["KB"].load(document)
    return Response(status=204 if exists else 201)


@routes.delete("/store")
def unload() -> Response:
    name, exists = _source()
    if not exists:
        abort(404, f"No source is called {name}.")
    current_app.config["KB"].unload(name)
    return Response(status=204)


def _source() -> tuple[str, bool]:
    """The name of the source that the request may write, and whether there is one."""
    require_token(Access.WRITE)
    names = request.args.getlist("graph")
    if "default" in request.args:
        names.append("default")
    if len(names) != 1 or not names[0]:
        raise RequestError("Name the source with ?graph=IRI, ?graph=NAME or ?default.")
    if names[0].startswith(PREFIXES["kgc"]):
        raise RequestError("A source may not write to a kgc: graph.")
    return names[0], any(source.name == names[0] for source in current_kb().generation.sources)
