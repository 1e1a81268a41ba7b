"""`predict`, `explain` and `probability` as JSON. Terms come back in N-Triples syntax."""

from flask import Blueprint, Response, jsonify, request

from kgcomplete.api.terms import PLACES
from kgcomplete.model.errors import RequestError
from kgcomplete.web.caching import with_etag
from kgcomplete.web.context import current_kb, required

routes = Blueprint("answers", __name__)


@routes.get("/predict")
@with_etag
def predict() -> Response:
    top = request.args.get("top", "10")
    if not top.isdecimal() or len(top) > 9:
        raise RequestError("'top' is a whole number.")
    question = request.args.get("subject") or None, required("predicate"), request.args.get("object") or None
    [found] = current_kb().predict_all([question], top=int(top), reasons=True)
    return jsonify(
        [dict(zip(PLACES, each.triple, strict=True), confidence=each.confidence, reason=each.reason) for each in found]
    )


@routes.get("/explain")
@with_etag
def explain() -> Response:
    if "q" in request.args:
        return jsonify(current_kb().explain_probability(required("q")))
    return jsonify(current_kb().explain(*map(required, PLACES)))


@routes.get("/probability")
@with_etag
def probability() -> Response:
    return jsonify(current_kb().probability(required("q")))
