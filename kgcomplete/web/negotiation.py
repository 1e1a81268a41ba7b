"""Chooses the format of a query's answer from the Accept header."""

from functools import lru_cache

from flask import abort
from werkzeug.datastructures import MIMEAccept
from werkzeug.http import parse_list_header, parse_options_header

from kgcomplete.api.formats import GRAPH_FORMATS, ROW_FORMATS

_GENERIC_TYPES = {"application/json": "json", "application/xml": "xml", "text/xml": "xml"}


@lru_cache(maxsize=64)
def negotiate(accept: str, is_graph: bool) -> tuple[str, str]:
    """The name of the format and its media type, or a 406."""
    formats = GRAPH_FORMATS if is_graph else ROW_FORMATS
    offers = {format.media_type.partition(";")[0]: name for name, format in formats.items()} | _GENERIC_TYPES
    ranges = [_weighted(item) for item in parse_list_header(accept) if item]
    best = MIMEAccept(ranges or [("*/*", 1)]).best_match(offers)
    if best is None:
        abort(406, f"This kind of result can be sent as {', '.join(offers)}.")
    return offers[best], formats[offers[best]].media_type


def _weighted(item: str) -> tuple[str, float]:
    """A media range and its weight. Other parameters, such as charset, would keep it from matching.

    Werkzeug's own parser drops `*; q=.2` and `*/*; q=.2`, which Java sends by default.
    """
    media_range, parameters = parse_options_header(item)
    try:
        weight = float(parameters.get("q", 1))
    except ValueError:
        weight = 1
    return "*/*" if media_range == "*" else media_range, weight
