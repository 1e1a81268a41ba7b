"""A view of the store as a read-only `rdflib.Graph`. Nothing is copied: Oxigraph answers each lookup."""

from collections.abc import Iterable, Iterator, Mapping
from io import BytesIO
from typing import Any, NoReturn

import pyoxigraph as ox
import rdflib
from rdflib.graph import ModificationException
from rdflib.plugins.stores.memory import SimpleMemory
from rdflib.query import Result
from rdflib.term import Identifier, Node

from kgcomplete.model.view import View
from kgcomplete.query.results import evaluating, serialise
from kgcomplete.query.sparql import run_query
from kgcomplete.store.generation import Generation


def rdflib_graph(generation: Generation, view: View) -> rdflib.Graph:
    graph = rdflib.Graph(_ViewStore(generation, view), bind_namespaces="core")
    for prefix, iri in generation.prefixes.items():
        graph.bind(prefix, iri)
    return graph


class _ViewStore(SimpleMemory):
    """The base class only keeps the prefixes."""

    def __init__(self, generation: Generation, view: View) -> None:
        super().__init__()
        self._generation = generation
        self._view = view

    def triples(self, triple_pattern: Any, context: Any = None) -> Iterator[Any]:
        try:
            pattern: list[Any] = [None if node is None else _to_oxigraph(node) for node in triple_pattern]
            database = self._generation.database
            graphs = self._generation.default_graphs(self._view)
            found = [database.quads_for_pattern(pattern[0], pattern[1], pattern[2], graph) for graph in graphs]
        except (TypeError, ValueError):  # Nothing matches a literal as the subject, or a bad IRI.
            return
        for quads in found:
            yield from ((triple, iter(())) for triple in _to_triples(quads))

    def __len__(self, context: Any = None) -> int:
        [row] = self._ask("SELECT (COUNT(*) AS ?n) { ?s ?p ?o FILTER(!isTriple(?o)) }").bindings
        return int(row[rdflib.Variable("n")])

    def query(self, query: Any, namespaces: Mapping[str, Any], bindings: Any, graph: Any, **options: Any) -> Result:  # type: ignore[override]
        if bindings or not isinstance(query, str):
            raise NotImplementedError  # rdflib then evaluates it, through `triples`.
        return self._ask("".join(f"PREFIX {prefix}: <{iri}> " for prefix, iri in namespaces.items()) + query)

    def _ask(self, query: str) -> Result:
        answer = run_query(self._generation, query, self._view)
        if not isinstance(answer, ox.QueryTriples):
            return Result.parse(BytesIO(serialise(answer, "json")), format="json")
        result = Result("CONSTRUCT")
        result.graph = to_graph(answer)
        return result

    def add(self, *arguments: Any, **named: Any) -> NoReturn:
        raise ModificationException

    remove = update = add


def to_graph(triples: Iterable[ox.Triple]) -> rdflib.Graph:
    """Term by term, because rdflib's parser refuses some valid IRIs."""
    graph = rdflib.Graph()
    with evaluating():
        graph += _to_triples(triples)
    return graph


def _to_triples(triples: Iterable[ox.Triple | ox.Quad]) -> Iterator[tuple[Identifier, Identifier, Identifier]]:
    for triple in triples:
        if not isinstance(triple.object, ox.Triple):  # rdflib has no triple terms.
            yield _to_rdflib(triple.subject), _to_rdflib(triple.predicate), _to_rdflib(triple.object)


def _to_oxigraph(node: Node) -> ox.NamedNode | ox.BlankNode | ox.Literal:
    if isinstance(node, rdflib.Literal):
        datatype = ox.NamedNode(node.datatype) if node.datatype else None
        return ox.Literal(str(node), language=node.language, datatype=datatype)
    return ox.BlankNode(str(node)) if isinstance(node, rdflib.BNode) else ox.NamedNode(str(node))


def _to_rdflib(term: Any) -> Identifier:
    if not isinstance(term, ox.Literal):
        return rdflib.BNode(term.value) if isinstance(term, ox.BlankNode) else rdflib.URIRef(term.value)
    if term.language or term.datatype.value == str(rdflib.XSD.string):
        return rdflib.Literal(term.value, lang=term.language)
    return rdflib.Literal(term.value, datatype=term.datatype.value, normalize=False)
