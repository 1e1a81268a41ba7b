"""SPARQL under a view. A view is a choice of graphs, so that Oxigraph runs the query as it was written."""

import logging
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

import pyoxigraph as ox

from kgcomplete.model.errors import RequestError
from kgcomplete.model.view import View
from kgcomplete.model.vocabulary import ASSERTED, ENTAILED, INFERRED, NAMES, PREFIXES, PROVENANCE
from kgcomplete.query.annotate import annotated
from kgcomplete.query.probability import sparql_functions
from kgcomplete.query.results import Result, evaluating
from kgcomplete.query.text import QueryText
from kgcomplete.store.generation import Generation

_KGC = PREFIXES["kgc"]
_ASSERTED, _ENTAILED, _INFERRED, _PROVENANCE = (
    ox.NamedNode(g[1:-1]) for g in (ASSERTED, ENTAILED, INFERRED, PROVENANCE)
)
_DECIMAL = ox.NamedNode(PREFIXES["xsd"] + "decimal")
_CERTAIN = ox.Literal("1", datatype=_DECIMAL)


def run_query(
    generation: Generation,
    text: str,
    view: View,
    *,
    annotate: bool = False,
    default_graphs: Sequence[str] = (),
    named_graphs: Sequence[str] = (),
    allow_service: bool = False,
) -> Result:
    """Rows and triples are computed as they are read. The graphs are bare IRIs, and override FROM."""
    query = QueryText(text.removeprefix("\ufeff"), generation.prefixes)
    query.check_limits()
    if not allow_service and query.uses("SERVICE"):
        raise RequestError("SERVICE would contact another host, and is refused without --allow-service.")
    own = (_iris(default_graphs), _iris(named_graphs)) if default_graphs or named_graphs else query.dataset()
    default, named = own or (None, _named_graphs(generation, query))

    def run(text: str, view: View, guess_graphs: bool = True) -> Result:
        public = {_ASSERTED, *[_ENTAILED] * view.infer, *[_INFERRED, _PROVENANCE] * guess_graphs}
        if default is None:
            union = generation.default_graphs(view)
        else:
            union = [*_visible(default, public)]
            if view.threshold is not None and _INFERRED not in union:
                union += generation.guess_graphs(view.threshold)
        try:
            with evaluating():
                return generation.database.query(
                    text,
                    prefixes=query.prefixes,
                    default_graph=[*union],
                    named_graphs=[*_visible(named, public)],
                    custom_functions=_functions(generation) if "(" in text else None,
                )
        except SyntaxError as error:
            raise query.explain(error) from None

    result = run(query.text, view)
    if not annotate:
        return result
    sees_guesses = view.threshold is not None or not {_INFERRED, _PROVENANCE}.isdisjoint([*(default or ()), *named])
    return annotated(result, query, view if sees_guesses else None, partial(run, guess_graphs=False))


def _iris(texts: Sequence[str]) -> list[ox.NamedNode]:
    try:
        return [ox.NamedNode(text) for text in texts]
    except ValueError as error:
        raise RequestError(f"A graph is named by an absolute IRI: {error}") from None


def _named_graphs(generation: Generation, query: QueryText) -> list[ox.NamedNode | ox.BlankNode]:
    """What GRAPH can see. Naming a graph of guesses opts in to it."""
    if "graph" not in query.text.lower():
        return []
    mentioned = query.iris_ending("inferred", "provenance")
    return [*generation.derive(_known_graphs), *(graph for graph in (_INFERRED, _PROVENANCE) if graph in mentioned)]


def _known_graphs(generation: Generation) -> list[ox.NamedNode | ox.BlankNode]:
    own = (ox.NamedNode(name[1:-1]) if name[0] == "<" else ox.BlankNode(name[2:]) for name in generation.user_graphs)
    return [_ASSERTED, _ENTAILED, *own]


def _visible(graphs: Sequence[Any], public: set[ox.NamedNode]) -> list[Any]:
    """Without the kgc: graphs that are out of view, or that only serve to build views."""
    return [g for g in graphs if g in public or not g.value.startswith(_KGC) or g.value.startswith(NAMES)]


def _functions(generation: Generation) -> dict[ox.NamedNode, Callable[..., Any]]:
    # These refer to the generation, so they are not remembered in it: a cycle would keep its files alive.
    functions = sparql_functions(generation) | {ox.NamedNode(_KGC + "confidence"): partial(_confidence, generation)}
    failed: set[ox.NamedNode] = set()

    def call(name: ox.NamedNode, *terms: object) -> Any:
        try:
            return functions[name](*terms)
        except Exception as error:  # Oxigraph would leave the value unbound without a word.
            if name not in failed:
                logging.getLogger("kgcomplete").warning("%s failed, and its value is unbound: %s", name, error)
            failed.add(name)
            return None

    return {name: partial(call, name) for name in functions}


def _confidence(generation: Generation, subject: Any, predicate: Any, value: Any) -> ox.Literal | None:
    if not isinstance(subject, ox.NamedNode | ox.BlankNode) or not isinstance(predicate, ox.NamedNode):
        return None
    if ox.Quad(subject, predicate, value) in generation.database:
        return _CERTAIN
    guess = generation.inferences.get((str(subject), str(predicate), str(value)))
    return ox.Literal(f"{guess.confidence:g}", datatype=_DECIMAL) if guess else None
