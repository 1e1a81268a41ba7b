"""A client for another store's SPARQL endpoint."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import cached_property
from typing import TYPE_CHECKING, Self
from urllib.parse import urlencode

import pyoxigraph as ox

from kgcomplete.reading.stores import virtuoso

if TYPE_CHECKING:
    import httpx

_ROWS = "application/sparql-results+json, application/sparql-results+xml;q=0.9, */*;q=0.1"
_TRIPLES = "text/turtle, application/n-triples;q=0.9, application/rdf+xml;q=0.8, */*;q=0.1"
_NOT_UNDERSTOOD = (400, 422, 500, 501)


class Remote:
    """`variables` is the prefix of the environment variables that hold the credentials."""

    def __init__(self, url: str, variables: str) -> None:
        from kgcomplete.reading.stores.transport import Transport  # Loading files need not wait for an HTTP library.

        self._transport = Transport(url, variables)
        self.name = self._transport.name
        self.graphs = self._transport.graphs  # Those to which the URL confines queries, if it does.
        self.error = self._transport.error
        self._prologue = ""

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self._transport.close()

    @cached_property
    def is_virtuoso(self) -> bool:
        """Told by a function of its own, because a proxy may hide the Server header."""
        response = self._try(virtuoso.PROBE)
        if "virtuoso" in response.headers.get("Server", "").lower():
            return True
        return response.is_success and any(row[0] is not None for row in self._table(response)[1])

    @cached_property
    def has_named_graphs(self) -> bool:
        """Blazegraph, as Wikibase runs it, refuses any query with GRAPH."""
        return self._try("SELECT ?s WHERE { GRAPH <urn:kgcomplete:none> { ?s ?p ?o } } LIMIT 1").is_success

    @contextmanager
    def declaring(self, prologue: str) -> Iterator[None]:
        """Meanwhile, every query begins with these declarations."""
        self._prologue = prologue
        try:
            yield
        finally:
            self._prologue = ""

    def select(self, query: str) -> list[ox.QuerySolution]:
        return self._table(self._query(query, _ROWS))[1]

    def variables(self, pattern: str) -> list[str]:
        return self._table(self._query(f"SELECT * WHERE {{ {pattern} }} LIMIT 1", _ROWS))[0]

    def count(self, pattern: str) -> int:
        rows = self.select(f"SELECT (COUNT(*) AS ?n) WHERE {{ {pattern} }}")
        return int(rows[0]["n"].value) if rows else 0

    def construct(self, query: str) -> list[ox.Quad]:
        response = self._whole(self._query(query, _TRIPLES))
        try:
            return list(ox.parse(response.content, ox.RdfFormat.from_media_type(_media_type(response))))
        except (SyntaxError, ValueError) as error:
            raise self.error(f"sent {_media_type(response)} that is not whole RDF ({error}). Check the URL.") from None

    def update(self, update: str, *, retry: bool = True) -> None:
        """It may arrive twice, so it must be safe to repeat."""
        self._whole(self._transport.post(update, "application/sparql-update", retry=retry))

    def _query(self, query: str, accept: str) -> "httpx.Response":
        form = urlencode({"query": self._prologue + query})
        return self._transport.post(form, "application/x-www-form-urlencoded", accept)

    def _try(self, query: str) -> "httpx.Response":
        """The answer to a query that the store may not understand. A refusal is believed only the second time."""
        response = self._query(query, _ROWS)
        if response.status_code in _NOT_UNDERSTOOD:
            response = self._query(query, _ROWS)
        return response if response.status_code in _NOT_UNDERSTOOD else self._whole(response)

    def _whole(self, response: "httpx.Response") -> "httpx.Response":
        if not response.is_success:
            raise self._transport.refusal(response)
        if response.headers.get("X-SQL-State") == virtuoso.OUT_OF_TIME:
            raise self.error("ran out of time, and sent part of an answer. Raise its limit on time, or load a dump.")
        return response

    def _table(self, response: "httpx.Response") -> tuple[list[str], list[ox.QuerySolution]]:
        """The names of the variables, and the rows."""
        answer = virtuoso.with_valid_labels(self._whole(response).content)
        try:
            return _parse_table(answer, _media_type(response))
        except (SyntaxError, ValueError) as error:
            cause = f"sent {_media_type(response)} that is not whole SPARQL results ({error}). Check the URL."
        # Raised out here, or its traceback could carry Oxigraph's iterator off to another thread.
        raise self.error(cause)


def _parse_table(answer: bytes, media_type: str) -> tuple[list[str], list[ox.QuerySolution]]:
    solutions = ox.parse_query_results(answer, ox.QueryResultsFormat.from_media_type(media_type))
    if not isinstance(solutions, ox.QuerySolutions):
        raise ValueError("it has no rows")
    return [variable.value for variable in solutions.variables], list(solutions)


def _media_type(response: "httpx.Response") -> str:
    content_type: str = response.headers.get("Content-Type", "text/plain")
    return content_type.partition(";")[0].strip().lower()
