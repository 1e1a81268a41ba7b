"""The verbs that answer a question, as JSON. Terms come back in N-Triples syntax."""

from flask import Blueprint, Response, jsonify, request

from kgcomplete.api.terms import PLACES
from kgcomplete.model.terms import Triple
from kgcomplete.web.caching import with_etag
from kgcomplete.web.context import current_kb, required
from kgcomplete.web.parameters import flag, plausible, whole_number

routes = Blueprint("answers", __name__)


@routes.get("/predict")
@with_etag
def predict() -> Response:
    question = request.args.get("subject") or None, required("predicate"), request.args.get("object") or None
    [found] = current_kb().predict_all([question], top=whole_number(request.args, "top", 10), reasons=True)
    return jsonify([_by_place(each.triple) | {"confidence": each.confidence, "reason": each.reason} for each in found])


@routes.get("/explain")
@with_etag
def explain() -> Response:
    if "q" in request.args:
        return jsonify(current_kb().explain_probability(required("q"), plausible=plausible(request.args)))
    return jsonify(current_kb().explain(*map(required, PLACES)))


@routes.get("/probability")
@with_etag
def probability() -> Response:
    return jsonify(current_kb().probability(required("q"), plausible=plausible(request.args)))


@routes.route("/suggest", methods=["GET", "POST"])
@with_etag
def suggest() -> Response:
    """A long definition may be posted as a form."""
    fields = request.values
    thing = flag(fields, "thing")
    top = whole_number(fields, "top", 5)
    return jsonify(current_kb().suggest(required("label"), fields.get("definition", ""), thing=thing, top=top))


@routes.get("/doubts")
@with_etag
def doubts() -> Response:
    from kgcomplete.api.doubts import select  # Which loads NumPy.

    kb = current_kb()
    about = request.args.get("about")
    found = select(kb.generation, kb.term(about) if about else None, request.args.get("task"))
    return jsonify(
        [
            _by_place(each.triple) | {"doubt": each.doubt, "instead": each.instead, "reason": each.reason}
            for each in found[: whole_number(request.args, "top", 50)]
        ]
    )


def _by_place(triple: Triple) -> dict[str, object]:
    return dict(zip(PLACES, triple, strict=True))
