"""`predict`, `explain` and `probability` as JSON. Terms come back in N-Triples syntax."""

from flask import Blueprint, Response, jsonify, request

from kgcomplete.api.terms import PLACES
from kgcomplete.model.errors import RequestError
from kgcomplete.query.probability import reasoner
from kgcomplete.web.caching import with_etag
from kgcomplete.web.context import current_kb, off_the_clock, preload, preload_to_explain, required

routes = Blueprint("answers", __name__)


@routes.get("/predict")
@with_etag
def predict() -> Response:
    top = request.args.get("top", "10")
    if not top.isdecimal() or len(top) > 9:
        raise RequestError("'top' is a whole number.")
    question = request.args.get("subject") or None, required("predicate"), request.args.get("object") or None
    with off_the_clock():
        current_kb().warm_up(question[1])
    [found] = current_kb().predict_all([question], top=int(top))
    return jsonify([dict(zip(PLACES, each.triple, strict=True), confidence=each.confidence) for each in found])


@routes.get("/explain")
@with_etag
def explain() -> Response:
    if "q" in request.args:
        preload(reasoner)
        return jsonify(current_kb().explain_probability(required("q")))
    triple = current_kb().triple(*map(required, PLACES))
    preload_to_explain(triple)
    return jsonify(current_kb().explain(*triple))


@routes.get("/probability")
@with_etag
def probability() -> Response:
    question = required("q")
    preload(reasoner)
    return jsonify(current_kb().probability(question))
