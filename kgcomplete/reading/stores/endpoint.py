"""The statements of another SPARQL store, without the guesses pushed there, which must not return as facts."""

import logging
import re

import pyoxigraph as ox

from kgcomplete.model.document import Document
from kgcomplete.model.terms import Term
from kgcomplete.model.vocabulary import PREFIXES, term
from kgcomplete.model.wording import counted
from kgcomplete.reading.quads import number_statements
from kgcomplete.reading.sources import finish
from kgcomplete.reading.stores import virtuoso
from kgcomplete.reading.stores.construct import construct
from kgcomplete.reading.stores.remote import Remote
from kgcomplete.reading.stores.solutions import all_solutions

log = logging.getLogger("kgcomplete")

#: The type that `push` gives to each graph that it writes.
PUSHED = term("kgc:PushedGraph")

_TRIPLE = ("?s", "?p", "?o")
_BLANK_LABEL = re.compile(r"_:\S+")


def read_endpoint(url: str, *, name: str | None = None, query: str | None = None) -> Document:
    """All that the store holds, or the answer to `query`, which is the text of a CONSTRUCT."""
    with Remote(url, "KGCOMPLETE_ENDPOINT") as remote:
        quads = _everything(remote) if query is None else _answer(remote, query)
    # A store's order and its labels may change while its data stays the same.
    lines = sorted((f"{quad} .\n" for quad in quads), key=lambda line: (_BLANK_LABEL.sub("", line), line))
    terms, numbered = number_statements(lines)
    return finish(Document(name or remote.name, "SPARQL endpoint", terms, numbered))


def _everything(remote: Remote) -> list[ox.Quad]:
    if remote.has_named_graphs:
        rows = all_solutions(remote, (*_TRIPLE, "?g"), _data(remote, _graphs_left_out(remote)))
    else:
        rows = all_solutions(remote, _TRIPLE, "?s ?p ?o")
        log.info("%s refuses GRAPH, so only its default graph is read.", remote.name)
    try:
        return [ox.Quad(*row) for row in rows]
    except TypeError:
        raise remote.error("sent a row that is not an RDF statement.") from None


def _answer(remote: Remote, query: str) -> list[ox.Quad]:
    quads = construct(remote, query)
    left_out = _graphs_left_out(remote) if remote.has_named_graphs else []
    if not left_out:
        return quads
    in_those = f"GRAPH ?in {{ ?s ?p ?o }} FILTER(?in IN ({', '.join(left_out)}))"
    also_data = f"{{ {in_those} }} {{ {_data(remote, left_out)} }}"
    only_there = all_solutions(remote, _TRIPLE, in_those) - all_solutions(remote, _TRIPLE, also_data)
    unwanted = ox.Store()  # It compares numbers and dates by value, however each answer wrote them.
    unwanted.extend(ox.Quad(*row) for row in only_there)
    kept = [quad for quad in quads if quad not in unwanted]
    if len(kept) < len(quads):
        log.warning("Left out %s of pushed or system graphs.", counted(len(quads) - len(kept), "triple"))
    return kept


def _graphs_left_out(remote: Remote) -> list[Term]:
    """Those that `push` wrote, and those in which the store describes itself."""
    graphs = _graphs(remote, f"GRAPH ?provenance {{ ?g a {PUSHED} }}")
    if remote.is_virtuoso:
        graphs += virtuoso.system_graphs(_graphs(remote, virtuoso.SERVICE_DESCRIPTION))
    return graphs


def _graphs(remote: Remote, pattern: str) -> list[Term]:
    rows = remote.select(f"SELECT DISTINCT ?g WHERE {{ {pattern} }}")
    return sorted(str(row["g"]) for row in rows if isinstance(row["g"], ox.NamedNode))


def _data(remote: Remote, left_out: list[Term]) -> str:
    """A pattern for the statements ?s ?p ?o ?g that are the user's data."""
    conditions = [f'!STRSTARTS(COALESCE(STR(?g), ""), "{PREFIXES["kgc"]}")', *(f"?g != {graph}" for graph in left_out)]
    if remote.is_virtuoso and remote.graphs:  # Its GRAPH ?g takes no notice of the URL's default-graph-uri.
        conditions.append(f"STR(?g) IN ({', '.join(str(ox.Literal(iri)) for iri in remote.graphs)})")
    named = f"GRAPH ?g {{ ?s ?p ?o }} FILTER({' && '.join(conditions)})"
    if remote.is_virtuoso:  # All its triples are in named graphs.
        return named
    return f"{{ {_default_graph(remote, left_out)} }} UNION {{ {named} }}"


def _default_graph(remote: Remote, pushed: list[Term]) -> str:
    is_union_of_all = pushed and remote.count(f"?g a {PUSHED}")
    if not is_union_of_all:
        return "?s ?p ?o"
    # A pushed triple that has become a fact is matched there more often than by the pushed graphs.
    promoted = f"""SELECT ?s ?p ?o {{ VALUES ?in {{ {" ".join(pushed)} }} GRAPH ?in {{ ?s ?p ?o }} ?s ?p ?o }}
        GROUP BY ?s ?p ?o HAVING (COUNT(*) > COUNT(DISTINCT ?in) * COUNT(DISTINCT ?in))"""
    return f"{{ ?s ?p ?o FILTER NOT EXISTS {{ GRAPH ?any {{ ?s ?p ?o }} }} }} UNION {{ {promoted} }}"
