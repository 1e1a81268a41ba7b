"""Shares counted from the instances of a graph. Guesses are not counted."""

from collections import Counter
from collections.abc import Sequence
from functools import cached_property, lru_cache, reduce

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array, triu

from kgcomplete.model.answer import Count
from kgcomplete.model.concepts import And, Concept, Conditional, Some, conjunction
from kgcomplete.model.matrices import indicator, row_of
from kgcomplete.model.snapshot import Snapshot
from kgcomplete.model.terms import Term
from kgcomplete.model.triples import Ids
from kgcomplete.model.vocabulary import THING

_OBJECTS = "<urn:kgcomplete:objects-of:"
_MAX_CLASSES = 1000
_MAX_EXISTENTIALS = 100
_FILLERS = 3  # Of each role, besides owl:Thing.
_DRAWS = 1000  # Of each kind of pair.
_SAMPLE = 5  # The fewest members from which a share other than a class's own is counted.


def objects_of(role: Term) -> Term:
    """A name for the class of the role's objects, which EL cannot describe."""
    return _OBJECTS + role[1:]


class Population:
    def __init__(self, graph: Snapshot) -> None:
        self.graph = graph
        self.members = lru_cache(256)(self._members_of)

    def _members_of(self, concept: Concept) -> Ids:
        graph = self.graph
        if isinstance(concept, And):
            return reduce(np.intersect1d, map(self.members, concept.parts))
        if isinstance(concept, Some):
            links = graph.having(concept.role)
            return np.unique(links[(concept.filler == THING) | np.isin(links[:, 2], self.members(concept.filler)), 0])
        if concept.startswith(_OBJECTS):
            return np.intersect1d(graph.having(concept.replace(_OBJECTS, "<", 1))[:, 2], self.members(THING))
        if concept == THING:
            return np.union1d(graph.type_facts[:, 0], np.setdiff1d(graph.links[:, ::2], graph.classes))
        return row_of(graph.members, graph.terms.id(concept)) if concept in graph.terms else np.empty(0, np.int32)

    def count(self, target: Concept, given: Concept) -> Count | None:
        base = self.members(given)
        inside = base if target == THING else np.intersect1d(base, self.members(target), assume_unique=True)
        return Count(len(inside) / len(base), len(base)) if len(base) else None

    def matrix(self, concepts: Sequence[Concept]) -> csr_array:
        """Shape (concepts, individuals)."""
        members = [self.members(concept) for concept in concepts]
        rows = np.repeat(np.arange(len(concepts)), list(map(len, members)))
        return indicator(rows, np.concatenate(members), (len(concepts), self.graph.size))[:, self.members(THING)]

    def share_of_parents(self, name: Term) -> float:
        """How much of its parents a class takes, when nothing else is known: by count, or else equal parts."""
        id = self.graph.terms.id(name)
        if name not in self.graph.terms:
            return 0.5
        parents, children, sizes = row_of(self.graph.parents, id), self._children, self.graph.class_sizes
        whole = (sizes[parents] + children[parents]).min() if len(parents) else len(self.members(THING)) + 1
        return min(1.0, float((sizes[id] + 1) / (whole + 1)))

    @cached_property
    def _children(self) -> Ids:
        return np.bincount(self.graph.parents.indices, minlength=self.graph.size).astype(np.int32)

    def common_concepts(self) -> list[Concept]:
        """The largest classes, and the commonest `r some C`."""
        graph, names = self.graph, self.graph.terms.names
        classes = np.argsort(-graph.class_sizes, kind="stable")[
            : min(_MAX_CLASSES, np.count_nonzero(graph.class_sizes))
        ]
        uses = Counter[int](graph.links[:, 1].tolist())
        uses |= {mirror: uses[role] for mirror, role in graph.mirrors.items()}
        found: list[tuple[int, Some]] = []
        for role, _ in uses.most_common(_MAX_EXISTENTIALS) if len(classes) else ():
            links = graph.known.having(role)
            reached = graph.matrix(links[links[:, 2] < graph.size]) @ graph.types
            sizes, subjects = np.bincount(reached.indices, minlength=graph.size), len(np.unique(links[:, 0]))
            found.append((subjects, Some(names[role], THING)))
            # A filler that every subject reaches says no more than owl:Thing.
            fillers = np.argsort(-sizes * (sizes < subjects), kind="stable")[:_FILLERS]
            found += ((sizes[c], Some(names[role], names[c])) for c in fillers if sizes[c] < subjects)
        found.sort(key=lambda row: -row[0])
        existentials = [some for size, some in found[:_MAX_EXISTENTIALS] if size >= _SAMPLE]
        return [*(names[c] for c in classes), *existentials, *(objects_of(some.role) for some in existentials)]


def count_conditionals(
    concepts: Sequence[Concept], members: csr_array, random: np.random.Generator
) -> dict[Conditional, int]:
    """The share of each concept and a sample of the paper's templates, each with the size of its condition.

    The templates are (B | A), (B | A1 and A2), (r some B | A) and (B | r some A). `members` has a row for each
    concept, and the first is owl:Thing.
    """
    sizes, overlaps = members.sum(axis=1), (members @ members.T).toarray()
    counts: list[tuple[Concept, Concept, float, float]] = [
        (concepts[a], THING, sizes[a], sizes[0]) for a in range(1, len(concepts))
    ]
    named = np.array([isinstance(c, str) and not c.startswith(_OBJECTS) for c in concepts])
    smaller, both_named = np.minimum.outer(sizes, sizes), named[:, None] & named
    smaller[0] = 1  # Too small to be drawn.

    def draw(weights: NDArray[np.floating]) -> list[tuple[int, int]]:
        cells = triu(weights * (smaller >= _SAMPLE), 1)
        order = np.argsort(random.exponential(size=cells.nnz) / cells.data)[: min(_DRAWS, 5 * len(concepts))]
        return list(zip(cells.row[order].tolist(), cells.col[order].tolist(), strict=True))

    for kind in (both_named, named[:, None] ^ named):
        # Pairs that overlap say where concepts meet, and the others where they do not.
        weights = kind * np.sqrt(np.outer(sizes, sizes))
        for a, b in draw(weights * (overlaps / smaller) ** 2) + draw(weights * (overlaps == 0)):
            counts += ((concepts[x], concepts[y], overlaps[a, b], sizes[y]) for x, y in ((a, b), (b, a)))
    if pairs := draw(both_named * overlaps * (overlaps >= _SAMPLE) * (overlaps < smaller)):
        first, second = np.array(pairs).T
        triples = (members[first].multiply(members[second]) @ members.T).toarray()
        splits = named * (triples * (overlaps[first, second, None] - triples) + 1e-9)
        thirds = (splits / random.exponential(size=splits.shape)).argmax(axis=1)
        for (a, b), c, inside in zip(pairs, thirds, triples, strict=True):
            counts.append((concepts[c], conjunction(concepts[a], concepts[b]), inside[c], overlaps[a, b]))
    return {Conditional(d, c, share := float(part) / float(whole), share): int(whole) for d, c, part, whole in counts}
