"""The formats of query results and of exports, for a front end that must name or negotiate them."""

from kgcomplete.exchange.export import FORMATS as EXPORT_FORMATS
from kgcomplete.query.results import GRAPH_FORMATS, ROW_FORMATS, Result, remote_failures, serialise
from kgcomplete.query.text import NO_UPDATE

__all__ = ["EXPORT_FORMATS", "GRAPH_FORMATS", "NO_UPDATE", "ROW_FORMATS", "Result", "remote_failures", "serialise"]
