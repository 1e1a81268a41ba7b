"""New and changed terms, put to the methods without deriving the graph again.

The graph is extended once by a few vacancies: classes or things of which nothing is said. New terms then take these
places for one question, and all that is said of the terms in question comes as a small graph of its own. Methods read
that one, `subjects(graph)`, for what they are asked about, and the large one for what they compare it with.
"""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import chain
from typing import Any, TypeVar, cast

import numpy as np
from pyoxigraph import Literal
from scipy.sparse import csr_array

from kgcomplete.model.errors import RequestError
from kgcomplete.model.memo import Memo
from kgcomplete.model.snapshot import Snapshot
from kgcomplete.model.terms import Term, Triple, is_resource, language_of
from kgcomplete.model.triples import ANY, Ids, Terms, Triples, stack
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


@dataclass(frozen=True, eq=False, kw_only=True)
class Newcomers(Snapshot):
    """All that is said of some terms, with the classes and labels of their neighbours."""

    whole: Snapshot  # The graph that they join, which has the same ids and lends its hierarchy.
    asked: Ids

    @cached_property
    def ancestors(self) -> csr_array:
        return self.whole.ancestors

    @cached_property
    def strict_ancestors(self) -> csr_array:
        return self.whole.strict_ancestors

    @cached_property
    def mirrors(self) -> dict[int, int]:
        return self.whole.mirrors


def per_subject(compute: F) -> F:
    """Marks a derivation that reads what is said of the terms that are asked about.

    For newcomers it is computed anew, and has rows for them alone. Any other comes from the graph that they join.
    """
    compute.is_per_subject = True  # type: ignore[attr-defined]
    return compute


def newcomers(graph: Snapshot) -> Newcomers | None:
    """The new or changed terms, if those are what the graph is asked about."""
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

    def _extended(self, graph: Snapshot) -> Snapshot:
        """Resources keep their ids."""
        properties = [name for name in (self.conventions.naming, self.conventions.defining) if name not in graph.terms]
        vacancies = [f"<{PREFIXES['kgc']}vacancy:{number}>" for number in range(VACANCIES)]
        resources = [*graph.terms.names[: graph.size], *properties, *vacancies]
        terms = Terms([*resources, *graph.terms.names[graph.size :]], len(resources))

        def renumbered(triples: Triples) -> Triples:
            return np.where(triples < graph.size, triples, triples + (len(resources) - graph.size))

        declared = stack(terms.ids(vacancies), terms.id(self.conventions.placing), terms.id(THING))
        asserted = np.concatenate([renumbered(graph.asserted), declared])
        return Snapshot(terms, asserted, renumbered(graph.entailed), graph.settings, renumbered(graph.background))

    def filled(self, new: Sequence[NewTerm]) -> tuple[Snapshot, Triples]:
        """The graph with these terms in its first vacancies, and for each the question where it belongs."""
        conventions, terms = self.conventions, self._graph.terms
        ids = self.ids[: len(new)]
        names = [terms[id] for id in ids]
        said = [(name, conventions.placing, THING) for name in names]
        for name, each in zip(names, new, strict=True):
            texts = {conventions.naming: each.label, conventions.defining: each.definition}
            said += [(name, predicate, str(Literal(text))) for predicate, text in texts.items() if text]
        joined = self.joined(names, said)
        assert joined
        return joined, stack(ids, terms.id(conventions.placing), ANY)

    def joined(self, asked: Sequence[Term], said: Sequence[Triple]) -> Snapshot | None:
        """The graph, to be asked about these terms, of which this is said. None if it has too few vacancies."""
        graph = self._graph
        unknown = [term for term in dict.fromkeys(chain(asked, *said)) if term not in graph.terms]
        resources = list(filter(is_resource, unknown))
        if len(resources) > VACANCIES:
            return None
        names = graph.terms.names + [term for term in unknown if not is_resource(term)]
        names[self.ids[0] : self.ids[0] + len(resources)] = resources
        terms = Terms(names, graph.size)
        # A few texts do not show which language is the commonest.
        settings = replace(graph.settings, languages=(*graph.settings.languages, "", self.conventions.language))
        triples = terms.encode(said)
        new = Newcomers(terms, triples, triples[:0], settings, whole=graph, asked=np.unique(terms.ids(asked)))
        return cast(Snapshot, _Joined(new))


class _Joined:
    """Stands for the graph that the newcomers have joined."""

    def __init__(self, newcomers: Newcomers) -> None:
        self._graph = newcomers.whole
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
        is_new = id in self.newcomers.labels or id >= self._graph.size - VACANCIES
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
