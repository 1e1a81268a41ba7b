"""`predict`, `explain` and `probability` as JSON. Terms come back in N-Triples syntax."""

from flask import Blueprint, Response, jsonify, request

from kgcomplete.model.errors import RequestError
from kgcomplete.query.probability import reasoner
from kgcomplete.web.caching import with_etag
from kgcomplete.web.context import current_kb, off_the_clock, preload, required

routes = Blueprint("answers", __name__)

_PLACES = ("subject", "predicate", "object")


@routes.get("/predict")
@with_etag
def predict() -> Response:
    top = request.args.get("top", "10")
    if not top.isdecimal() or len(top) > 9:
        raise RequestError("'top' is a whole number.")
    question = request.args.get("subject") or None, required("predicate"), request.args.get("object") or None
    _load_models(question[1])
    [found] = current_kb().predict_all([question], top=int(top))
    return jsonify([dict(zip(_PLACES, each.triple, strict=True), confidence=each.confidence) for each in found])


@routes.get("/explain")
@with_etag
def explain() -> Response:
    if "q" in request.args:
        preload(reasoner)
        return jsonify(current_kb().explain_probability(required("q")))
    triple = [required(place) for place in _PLACES]
    _load_models(triple[1])
    return jsonify(current_kb().explain(*triple))


@routes.get("/probability")
@with_etag
def probability() -> Response:
    question = required("q")
    preload(reasoner)
    return jsonify(current_kb().probability(question))


def _load_models(predicate: str) -> None:
    with off_the_clock():
        current_kb().warm_up(predicate)
