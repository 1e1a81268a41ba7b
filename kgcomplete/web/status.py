"""What operators and tools ask of the server itself."""

from pathlib import Path

from flask import Blueprint, Response, jsonify, request
from prometheus_client import CONTENT_TYPE_LATEST, CollectorRegistry, Gauge, generate_latest

from kgcomplete.web.context import current_kb

routes = Blueprint("status", __name__)


@routes.get("/health")
def health() -> Response:
    """Open to everyone, so it says nothing about the data."""
    generation = current_kb().generation
    generation.database.query("ASK { ?s ?p ?o }")
    return jsonify(status="ok", generation=generation.id)


@routes.get("/metrics")
def metrics() -> Response:
    generation = current_kb().generation
    registry = CollectorRegistry()
    triples = Gauge("kgcomplete_triples", "Triples in the store.", ["tier"], registry=registry)
    for tier, count in generation.counts.items():
        triples.labels(tier).set(count)
    Gauge("kgcomplete_stale", "1 if the guesses are outdated.", registry=registry).set(generation.stale)
    from_front = request.environ.get("kgcomplete.metrics", "")
    return Response(from_front + generate_latest(registry).decode(), content_type=CONTENT_TYPE_LATEST)


@routes.get("/openapi.json")
def openapi() -> Response:
    return Response(Path(__file__).with_name("openapi.json").read_bytes(), content_type="application/json")
