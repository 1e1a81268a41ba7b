"""The graphs that a query reads. A view is a choice among them, so that Oxigraph runs the query as it was written."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import lru_cache, partial
from typing import Any, Self, TypeAlias

import pyoxigraph as ox

from kgcomplete.model.errors import RequestError
from kgcomplete.model.view import View
from kgcomplete.model.vocabulary import ASSERTED, ENTAILED, INFERRED, NAMES, PREFIXES, PROVENANCE
from kgcomplete.query.text import QueryText
from kgcomplete.store.generation import Generation

Graphs: TypeAlias = tuple[Any, ...]  # IRIs, blank nodes or the default graph.
#: A database, the disjoint graphs of it that make the default graph, and the named graphs.
Stored: TypeAlias = tuple[ox.Store, Graphs, Graphs]

_ASSERTED, _ENTAILED, _INFERRED, _PROVENANCE = (
    ox.NamedNode(graph[1:-1]) for graph in (ASSERTED, ENTAILED, INFERRED, PROVENANCE)
)
_GUESSES = (_INFERRED, _PROVENANCE)


@dataclass(frozen=True, slots=True)
class Dataset:
    """The graphs that a request asks for."""

    default: Graphs | None  # None leaves it to the view.
    named: Graphs

    @classmethod
    def of(cls, generation: Generation, query: QueryText, default: Sequence[str], named: Sequence[str]) -> Self:
        """The protocol's graphs, which are bare IRIs; else those of FROM; else all but the guesses, unless named."""
        chosen = (_iris(default), _iris(named)) if default or named else query.dataset()
        if chosen:
            default_graphs, named_graphs = chosen
            return cls(tuple(dict.fromkeys(default_graphs)), tuple(dict.fromkeys(named_graphs)))
        if "graph" not in query.text.lower():
            return cls(None, ())
        return cls(None, (*generation.derive(_known_graphs), *query.mentioned(_GUESSES)))

    @property
    def names_guesses(self) -> bool:
        return any(graph in _GUESSES for graph in (*(self.default or ()), *self.named))

    def stored(self, generation: Generation, view: View, guess_graphs: bool) -> Stored:
        """Without the kgc: graphs that are out of view, or that only serve to build views."""
        public = {_ASSERTED}
        if view.infer:
            public.add(_ENTAILED)
        if guess_graphs:
            public.update(_GUESSES)
        named = tuple(graph for graph in self.named if graph in public or _is_users(graph))
        if self.default is None:
            return generation.database, tuple(generation.default_graphs(view)), named
        tiers = [graph for graph in self.default if graph in public]
        if view.threshold is not None and _INFERRED not in tiers:
            tiers += generation.guess_graphs(view.threshold)
        own = () if _ASSERTED in tiers else tuple(filter(_is_users, self.default))  # kgc:asserted holds them all.
        overlap, merge = generation.derive(_merging)
        if len(own) > 1 and overlap(own):
            return merge((*own, *tiers), named), (ox.DefaultGraph(),), named
        return generation.database, (*own, *tiers), named


def _iris(texts: Sequence[str]) -> list[ox.NamedNode]:
    try:
        return [ox.NamedNode(text) for text in texts]
    except ValueError as error:
        raise RequestError(f"A graph is named by an absolute IRI: {error}") from None


def _known_graphs(generation: Generation) -> Graphs:
    own = (ox.NamedNode(name[1:-1]) if name[0] == "<" else ox.BlankNode(name[2:]) for name in generation.user_graphs)
    return _ASSERTED, _ENTAILED, *own


def _is_users(graph: ox.NamedNode | ox.BlankNode) -> bool:
    return not graph.value.startswith(PREFIXES["kgc"]) or graph.value.startswith(NAMES)


def _merging(generation: Generation) -> tuple[Callable[[Graphs], bool], Callable[[Graphs, Graphs], ox.Store]]:
    """Oxigraph would match a triple once for each graph that holds it, so graphs that overlap are merged in memory."""
    return lru_cache(256)(partial(_overlap, generation.database)), lru_cache(1)(partial(_merge, generation.database))


def _overlap(database: ox.Store, graphs: Graphs) -> bool:
    twice = "ASK { GRAPH ?g { ?s ?p ?o } FILTER EXISTS { GRAPH ?h { ?s ?p ?o } FILTER(?g != ?h) } }"
    return bool(database.query(twice, default_graph=[], named_graphs=list(graphs)))


def _merge(database: ox.Store, default: Graphs, named: Graphs) -> ox.Store:
    merged = ox.Store()
    quads = partial(database.quads_for_pattern, None, None, None)
    merged.bulk_extend(ox.Quad(*quad.triple) for graph in default for quad in quads(graph))
    merged.bulk_extend(quad for graph in named for quad in quads(graph))
    return merged
