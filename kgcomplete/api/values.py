"""SPARQL results as Python values."""

from decimal import Decimal
from typing import Any

import pyoxigraph as ox
import rdflib

from kgcomplete.api.graph import to_graph
from kgcomplete.api.tables import Rows
from kgcomplete.query.annotate import rows_of
from kgcomplete.query.results import Result


def to_python(result: Result) -> Rows | bool | rdflib.Graph:
    if isinstance(result, ox.QueryBoolean):
        return bool(result)
    if isinstance(result, ox.QueryTriples):
        return to_graph(result)
    names = [variable.value for variable in result.variables]
    return Rows(dict(zip(names, map(_value, row), strict=True)) for row in rows_of(result))


def _value(term: Any) -> Any:
    """An IRI as its text, and a literal as the number, date or text that it stands for."""
    if term is None:
        return None
    if isinstance(term, ox.NamedNode):
        return term.value
    if not isinstance(term, ox.Literal):
        return str(term)
    if term.datatype.value.endswith(("#string", "angString")):
        return term.value
    value = rdflib.Literal(term.value, datatype=term.datatype.value).value
    if isinstance(value, Decimal):
        return float(value)
    return term.value if value is None else value
