"""The statements of another SPARQL store, read a page at a time."""

import re

import pyoxigraph as ox

from kgcomplete.model.document import Document
from kgcomplete.model.errors import RemoteError
from kgcomplete.model.vocabulary import PREFIXES, term
from kgcomplete.reading.quads import number_statements
from kgcomplete.reading.remote import Remote
from kgcomplete.reading.sources import finish

PAGE_ROWS = 100_000

#: The type that `push` gives to each graph that it writes.
PUSHED = term("kgc:PushedGraph")


def read_endpoint(url: str, *, name: str | None = None, query: str | None = None) -> Document:
    """All that the store holds, or the answer to `query`, which is the text of a CONSTRUCT."""
    remote = Remote(url, "KGCOMPLETE_ENDPOINT")
    if query is not None:
        terms, quads = number_statements(sorted(f"{quad} .\n" for quad in remote.construct(query)))
        return finish(Document(name or remote.name, "SPARQL endpoint", terms, quads))
    everything, blank = _everything(remote), "isBlank(?s) || isBlank(?o) || (BOUND(?g) && isBlank(?g))"
    lines = sorted(_paged(remote, f"{everything} FILTER(!({blank}))"))

    # A blank node's label holds within one answer only, so their statements must come together.
    pattern = f"{everything} FILTER({blank})"
    linked = _lines(remote, _select(pattern))
    if len(linked) != remote.count(_select(pattern)):
        cause = "cuts its answers short, and statements with blank nodes cannot be read in pages."
        raise RemoteError(f"{remote.name} {cause} Raise its limit on rows, or load a dump.")
    lines += sorted(linked, key=lambda line: re.sub(r"_:\S+", "", line))
    terms, quads = number_statements(lines)
    return finish(Document(name or remote.name, "SPARQL endpoint", terms, quads))


def _everything(remote: Remote) -> str:
    """A pattern for the default graph and the named graphs, without pushed guesses, which must not return as facts."""
    marked = remote.select(f"SELECT DISTINCT ?g WHERE {{ GRAPH ?provenance {{ ?g a {PUSHED} }} }}")
    pushed = sorted(str(row["g"]) for row in marked if isinstance(row["g"], ox.NamedNode))
    conditions = [f'!STRSTARTS(COALESCE(STR(?g), ""), "{PREFIXES["kgc"]}")', *(f"?g != {graph}" for graph in pushed)]
    default = "?s ?p ?o"
    if pushed and remote.count(f"?g a {PUSHED}"):  # The default graph is the union of all graphs.
        # A pushed triple that has become a fact is matched there more often than by the pushed graphs.
        promoted = f"""SELECT ?s ?p ?o {{ VALUES ?in {{ {" ".join(pushed)} }} GRAPH ?in {{ ?s ?p ?o }} ?s ?p ?o }}
            GROUP BY ?s ?p ?o HAVING (COUNT(*) > COUNT(DISTINCT ?in) * COUNT(DISTINCT ?in))"""
        default = f"{{ ?s ?p ?o FILTER NOT EXISTS {{ GRAPH ?any {{ ?s ?p ?o }} }} }} UNION {{ {promoted} }}"
    return f"{{ {default} }} UNION {{ GRAPH ?g {{ ?s ?p ?o }} FILTER({' && '.join(conditions)}) }}"


def _select(pattern: str) -> str:
    return f"SELECT DISTINCT ?s ?p ?o ?g WHERE {{ {pattern} }}"


def _paged(remote: Remote, pattern: str) -> set[str]:
    # Stores keep one order from page to page unless they change, and sorting is dear. The count shows if one did not.
    for order in ("", "ORDER BY ?g ?s ?p ?o"):
        expected, offset, lines = remote.count(_select(pattern)), 0, set[str]()
        query = f"{_select(pattern)} {order} LIMIT {PAGE_ROWS}"
        while offset < expected and (page := _lines(remote, f"{query} OFFSET {offset}")):
            lines.update(page)
            offset += len(page)  # A store may send fewer rows than were asked for.
        if len(lines) == expected:
            return lines
    cause = f"has {expected:,} statements but sent {len(lines):,}. It may be changing, or limit its answers."
    raise RemoteError(f"{remote.name} {cause}")


def _lines(remote: Remote, query: str) -> list[str]:
    try:
        return [f"{ox.Quad(row['s'], row['p'], row['o'], row['g'])} .\n" for row in remote.select(query)]
    except TypeError:
        raise RemoteError(f"{remote.name} sent a row that is not an RDF statement.") from None
