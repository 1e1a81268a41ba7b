"""Query results, and the standard formats that they are written in."""

import io
import re
from collections.abc import Iterator
from contextlib import contextmanager
from typing import IO, TypeAlias, cast

import pyoxigraph as ox

from kgcomplete.model.errors import LimitError, RemoteError, RequestError
from kgcomplete.query.xml import WellFormedXml

#: Rows, the answer to ASK, or triples. Each can be read once, in the thread that ran the query.
Result: TypeAlias = ox.QuerySolutions | ox.QueryBoolean | ox.QueryTriples

# The first of each is the default.
ROW_FORMATS = {
    "json": ox.QueryResultsFormat.JSON,
    "xml": ox.QueryResultsFormat.XML,
    "csv": ox.QueryResultsFormat.CSV,
    "tsv": ox.QueryResultsFormat.TSV,
}
GRAPH_FORMATS = {
    "turtle": ox.RdfFormat.TURTLE,
    "ntriples": ox.RdfFormat.N_TRIPLES,
    "xml": ox.RdfFormat.RDF_XML,
    "json": ox.RdfFormat.JSON_LD,
    "nquads": ox.RdfFormat.N_QUADS,
    "trig": ox.RdfFormat.TRIG,
}
MAX_BYTES = 256 * 2**20


def formats_of(result: Result) -> dict[str, ox.RdfFormat] | dict[str, ox.QueryResultsFormat]:
    return GRAPH_FORMATS if isinstance(result, ox.QueryTriples) else ROW_FORMATS


def write(result: Result, format: str, output: IO[bytes]) -> None:
    if format not in formats_of(result):
        raise RequestError(f"This kind of query cannot be written as {format}. Use {', '.join(formats_of(result))}.")
    if format == "xml":
        checked = WellFormedXml(output, is_graph=isinstance(result, ox.QueryTriples))
        _write(result, format, cast(IO[bytes], checked))
        checked.finish()
    else:
        _write(result, format, output)


def _write(result: Result, format: str, output: IO[bytes]) -> None:
    with evaluating():
        if isinstance(result, ox.QueryTriples):
            with _stating_in(GRAPH_FORMATS[format]):
                result.serialize(output, GRAPH_FORMATS[format])
        else:
            result.serialize(output, ROW_FORMATS[format])


@contextmanager
def _stating_in(syntax: ox.RdfFormat) -> Iterator[None]:
    """Oxigraph reports a triple that a syntax cannot state as an OSError that begins with the syntax's name."""
    try:
        yield
    except OSError as error:
        if not str(error).startswith(syntax.name):
            raise
        cause = "it holds a triple term" if "RDF 1.2" in str(error) else error
        raise RequestError(f"The answer cannot be written as {syntax.name}: {cause}. Ask for Turtle.") from None


def serialise(result: Result, format: str) -> bytes:
    """The whole result in memory, or a LimitError."""
    buffer = _BoundedBuffer()
    write(result, format, buffer)
    return buffer.getvalue()


@contextmanager
def evaluating() -> Iterator[None]:
    """A query can fail when it starts, or at any row."""
    try:
        yield
    except RuntimeError as error:
        raise RequestError(f"The query cannot be evaluated: {error}") from None


@contextmanager
def remote_failures(text: str) -> Iterator[None]:
    """Oxigraph reports a SERVICE that fails as an OSError, whenever the result is read."""
    try:
        yield
    except OSError as error:
        if isinstance(error, BrokenPipeError) or not re.search(r"\bSERVICE\s", text, re.IGNORECASE):
            raise
        raise RemoteError(f"A SERVICE failed: {str(error)[:300]}") from None


class _BoundedBuffer(io.BytesIO):
    def write(self, data: bytes) -> int:  # type: ignore[override]
        if self.tell() + len(data) > MAX_BYTES:
            raise LimitError(f"The result is larger than {MAX_BYTES >> 20} MiB. Ask for it in parts.")
        return super().write(data)
