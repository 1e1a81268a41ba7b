"""Terms that are not in the graph, put to the methods without deriving the graph again.

The graph is extended once by a few vacancies: classes or things of which nothing is said. New terms then take these
places for one question. All that was derived from the graph still holds, apart from what depends on their own text.
"""

import copy
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, TypeVar, cast

import numpy as np
from pyoxigraph import Literal

from kgcomplete.model.errors import RequestError
from kgcomplete.model.memo import Memo
from kgcomplete.model.snapshot import Snapshot
from kgcomplete.model.terms import Term, language_of
from kgcomplete.model.triples import ANY, Terms, Triples, stack
from kgcomplete.model.vocabulary import BROADER, DEFINITIONS, LABELS, PREFIXES, THING, term

T = TypeVar("T")
F = TypeVar("F", bound=Callable[..., Any])

VACANCIES = 100


@dataclass(frozen=True, slots=True)
class NewTerm:
    label: str
    definition: str = ""


@dataclass(frozen=True, slots=True)
class Conventions:
    """The properties in which a graph places, names and defines its terms, and their language."""

    placing: Term
    naming: Term
    defining: Term
    language: str


def per_subject(compute: F) -> F:
    """Marks a derivation that reads the text of the terms that are asked about.

    For new terms it is computed anew, and has rows for them alone. Any other comes from the graph that they join.
    """
    compute.is_per_subject = True  # type: ignore[attr-defined]
    return compute


def newcomers(graph: Snapshot) -> Snapshot | None:
    """All that is said of the new terms, if those are what the graph is asked about."""
    return graph.newcomers if isinstance(graph, _Joined) else None


def subjects(graph: Snapshot) -> Snapshot:
    """What is said of the terms that are asked about."""
    return newcomers(graph) or graph


class Vacancies:
    """A graph with room for new terms. `facts` are the types or the hierarchy, in which they are to get a place."""

    def __init__(self, graph: Snapshot, facts: Triples) -> None:
        if not len(facts):
            raise RequestError("The graph no longer has what the models learned from. Run 'kgcomplete complete'.")
        self.conventions = _conventions(graph, facts)
        self._graph = self._extended(graph)
        self.ids = np.arange(self._graph.size - VACANCIES, self._graph.size, dtype=np.int32)
        # Copies of the dictionary share what it has worked out.
        _ = self._graph.attributes, self._graph.guessable

    def _extended(self, graph: Snapshot) -> Snapshot:
        """Resources keep their ids. The last literals stand in for a label and a definition of each vacancy."""
        properties = [name for name in (self.conventions.naming, self.conventions.defining) if name not in graph.terms]
        vacancies = [f"<{PREFIXES['kgc']}vacancy:{number}>" for number in range(VACANCIES)]
        resources = [*graph.terms.names[: graph.size], *properties, *vacancies]
        terms = Terms([*resources, *graph.terms.names[graph.size :], *['""'] * (2 * VACANCIES)], len(resources))

        def renumbered(triples: Triples) -> Triples:
            return np.where(triples < graph.size, triples, triples + (len(resources) - graph.size))

        declared = stack(terms.ids(vacancies), terms.id(self.conventions.placing), terms.id(THING))
        asserted = np.concatenate([renumbered(graph.asserted), declared])
        return Snapshot(terms, asserted, renumbered(graph.entailed), graph.settings, renumbered(graph.background))

    def filled(self, new: Sequence[NewTerm]) -> tuple[Snapshot, Triples]:
        """The graph with these terms in its first vacancies, and for each the question where it belongs."""
        terms = copy.copy(self._graph.terms)
        terms.names = terms.names.copy()
        ids = self.ids[: len(new)]
        said = [stack(ids, terms.id(self.conventions.placing), terms.id(THING))]
        literal = len(terms)
        for id, each in zip(ids.tolist(), new, strict=True):
            texts = {self.conventions.naming: each.label, self.conventions.defining: each.definition}
            for predicate, text in texts.items():
                if text:
                    literal -= 1
                    terms.names[literal] = str(Literal(text))
                    said.append(stack(id, terms.id(predicate), literal))
        triples = np.concatenate(said)
        joined = _Joined(self._graph, Snapshot(terms, triples, triples[:0], self._graph.settings))
        return cast(Snapshot, joined), stack(ids, terms.id(self.conventions.placing), ANY)


class _Joined:
    """Stands for the graph, in which some vacancies have been given a text."""

    def __init__(self, graph: Snapshot, newcomers: Snapshot) -> None:
        self._graph = graph
        self._memo = Memo()
        self.newcomers = newcomers
        self.terms = newcomers.terms

    def __getattr__(self, name: str) -> Any:
        return getattr(self._graph, name)

    def derive(self, compute: Callable[[Snapshot], T]) -> T:
        if getattr(compute, "is_per_subject", False):
            return self._memo.get(compute, self)
        return self._graph.derive(compute)

    def label(self, id: int) -> str:
        is_new = id in self.newcomers.labels or id >= self._graph.size
        return (self.newcomers if is_new else self._graph).label(id)


def _conventions(graph: Snapshot, facts: Triples) -> Conventions:
    names = graph.terms.names
    texts = graph.attributes[np.isin(graph.attributes[:, 0], facts[:, 0])].tolist()
    labels = Counter((names[p], language_of(names[o])) for _, p, o in texts if names[p] in LABELS)
    naming, language = max(labels, key=labels.__getitem__, default=(term("rdfs:label"), ""))
    placing = names[np.bincount(facts[:, 1]).argmax()]
    used = {names[p] for _, p, _ in texts}
    usual = term("skos:definition" if placing == BROADER else "rdfs:comment")
    defining = next((name for name in DEFINITIONS if name in used), usual)
    return Conventions(placing, naming, defining, language)
