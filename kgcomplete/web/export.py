"""/export, and the ontology of the `kgc:` terms that exports use."""

from importlib.resources import files

from flask import Blueprint, Response, request

from kgcomplete.api.formats import EXPORT_FORMATS
from kgcomplete.model.errors import RequestError
from kgcomplete.model.view import PLAUSIBLE
from kgcomplete.web.caching import with_etag
from kgcomplete.web.context import current_kb
from kgcomplete.web.parameters import flag

routes = Blueprint("export", __name__)


@routes.route("/export", methods=["GET", "POST"])
@with_etag
def export() -> Response:
    """The body of a POST is an earlier export, and the answer lists the changes since."""
    if "since" in request.args:
        raise RequestError("To list changes, POST the earlier export as the body.")
    format = request.args.get("format", "tsv")
    chunks = current_kb().export(
        format,
        min_confidence=_threshold(),
        predicate=request.args.get("predicate") or None,
        direct=flag(request.args, "direct"),
        accepted=flag(request.args, "accepted"),
        since=request.get_data() if request.method == "POST" else None,
    )
    written = EXPORT_FORMATS[format]
    headers = {"Content-Disposition": f"attachment; filename=guesses.{written.extension}"}
    return Response(chunks, mimetype=written.media_type, headers=headers, direct_passthrough=True)


@routes.get("/vocabulary")
def vocabulary() -> Response:
    return Response(files("kgcomplete.model").joinpath("vocabulary.ttl").read_bytes(), mimetype="text/turtle")


def _threshold() -> float:
    # An ignored spelling would silently give other guesses than were asked for.
    text = request.args.get("min-confidence", request.args.get("min_confidence", str(PLAUSIBLE)))
    try:
        return float(text)
    except ValueError:
        raise RequestError(f"min-confidence is a number from 0 to 1, and not {text[:60]!r}.") from None
