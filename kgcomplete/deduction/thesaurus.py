"""Faults of a SKOS thesaurus: cycles, two preferred labels in a language, and `related` within a hierarchy."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator
from itertools import pairwise
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from kgcomplete.model.matrices import entries, row_of
from kgcomplete.model.proof import MOST_CLASHES
from kgcomplete.model.snapshot import Snapshot
from kgcomplete.model.terms import language_of
from kgcomplete.model.triples import IdTriple, Triples
from kgcomplete.model.vocabulary import BROADER, RELATED, term

if TYPE_CHECKING:
    from scipy.sparse import csr_array


class Fault(NamedTuple):
    concept: int
    rule: str
    meaning: str
    facts: list[IdTriple]  # Known triples.


def thesaurus_faults(graph: Snapshot) -> Iterator[Fault]:
    if len(broader := _between_resources(graph, BROADER)):
        steps = graph.matrix(broader)
        yield from _cycles(graph, steps)
        yield from _related_to_ancestors(graph, steps)
    yield from _rival_labels(graph)


def _between_resources(graph: Snapshot, predicate: str) -> Triples:
    triples = graph.having(predicate)
    return triples[triples[:, 2] < graph.size]


def _cycles(graph: Snapshot, steps: csr_array) -> Iterator[Fault]:
    """One for each set of concepts that are all above each other."""
    from scipy.sparse.csgraph import connected_components

    _, components = connected_components(steps, connection="strong")
    lower, upper = steps.nonzero()
    on_a_cycle = lower[components[lower] == components[upper]]
    _, firsts = np.unique(components[on_a_cycle], return_index=True)
    for concept in on_a_cycle[firsts].tolist():
        yield Fault(concept, "skos-cycle", "a hierarchy may have no cycle", _path(graph, steps, concept, concept))


def _related_to_ancestors(graph: Snapshot, steps: csr_array) -> Iterator[Fault]:
    related = _between_resources(graph, RELATED)
    if len(related):
        for lower, predicate, upper in related[entries(graph.ancestors, related[:, 0], related[:, 2]) > 0].tolist():
            if path := _path(graph, steps, lower, upper):
                meaning = "a concept is not related to one above it"
                yield Fault(lower, "skos-S27", meaning, [(lower, predicate, upper), *path])


def _rival_labels(graph: Snapshot) -> Iterator[Fault]:
    labels = graph.having(term("skos:prefLabel"))
    by_language = defaultdict[tuple[int, str], list[IdTriple]](list)
    for concept, predicate, label in labels.tolist():
        if graph.terms[label].startswith('"'):
            by_language[concept, language_of(graph.terms[label]).lower()].append((concept, predicate, label))
    for (concept, _), facts in by_language.items():
        if len(facts) > 1:
            yield Fault(concept, "skos-S14", "a concept has one preferred label in a language", facts[:MOST_CLASHES])


def _path(graph: Snapshot, steps: csr_array, start: int, end: int) -> list[IdTriple]:
    """The fewest steps, and at least one, from a concept up to another. Empty if there is no way."""
    came_from: dict[int, int] = {}
    reached = [start]
    for concept in reached:
        for above in row_of(steps, concept).tolist():
            if above not in came_from:
                came_from[above] = concept
                reached.append(above)
        if end in came_from:
            downwards = [end, came_from[end]]
            while downwards[-1] != start:
                downwards.append(came_from[downwards[-1]])
            return [(lower, graph.terms.id(BROADER), upper) for lower, upper in pairwise(reversed(downwards))]
    return []
