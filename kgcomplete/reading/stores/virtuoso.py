"""Where Virtuoso departs from the standards, as seen with version 7.2."""

import math
import re
from decimal import Context, Decimal

import pyoxigraph as ox

from kgcomplete.model.terms import Term
from kgcomplete.model.vocabulary import PREFIXES

#: A query that only Virtuoso answers with a value.
PROBE = 'SELECT (<bif:length>("a") AS ?n) WHERE {}'
#: The X-SQL-State of an answer that has the status 200, but lacks what was not found in time.
OUT_OF_TIME = "S1TAT"
#: It compiles an update into SQL, of which it takes only so much.
TRIPLES_A_REQUEST = 900

#: A pattern for the graph ?g that describes its endpoint.
SERVICE_DESCRIPTION = "GRAPH ?g { ?g <http://www.w3.org/ns/sparql-service-description#endpoint> ?g }"

_SYSTEM_GRAPHS = (
    "<http://www.openlinksw.com/schemas/virtrdf#>",
    "<http://www.w3.org/2002/07/owl#>",
    "<http://www.w3.org/ns/ldp#>",
    "<urn:activitystreams-owl:map>",
    "<urn:core:services:sparql>",
)
_LABEL = re.compile(rb'("bnode",\s*"value":\s*"|<bnode>)nodeID://')
_DOUBLE, _FLOAT, _DECIMAL = (ox.NamedNode(PREFIXES["xsd"] + name) for name in ("double", "float", "decimal"))
_PLACES_SHOWN = 15  # Of a decimal.
_EXACT = Context(prec=100)


def system_graphs(services: list[Term]) -> list[Term]:
    """The graphs that it fills itself. Those of its endpoint and of its WebDAV files are named after its host."""
    files = [service.removesuffix("/sparql>") + "/DAV/>" for service in services if service.endswith("/sparql>")]
    return [*_SYSTEM_GRAPHS, *services, *files]


def with_valid_labels(results: bytes) -> bytes:
    """Its blank nodes are labelled `nodeID://b1`, which is no label in RDF."""
    return _LABEL.sub(rb"\1", results) if b"nodeID://" in results else results


def lost_digits(variable: str) -> str:
    """An expression for what its answers round away: a double or float in full, or the further places of a decimal."""
    return f"""IF(!BOUND({variable}) || !isNumeric({variable}), "",
        IF(DATATYPE({variable}) IN ({_DOUBLE}, {_FLOAT}), <bif:sprintf>("%.17g", {variable}),
        IF(DATATYPE({variable}) = {_DECIMAL},
            STR(({variable} - {_DECIMAL}(STR({variable}))) * {10**_PLACES_SHOWN}), "")))"""


def unrounded(number: ox.Literal, digits: str) -> ox.Literal:
    """`digits` is the value of `lost_digits` for this number."""
    if number.datatype == _DECIMAL:
        value = _EXACT.add(Decimal(number.value), Decimal(digits).scaleb(-_PLACES_SHOWN))
        return ox.Literal(f"{value.normalize(_EXACT):f}", datatype=_DECIMAL)
    return ox.Literal(digits, datatype=number.datatype) if math.isfinite(float(digits)) else number
