"""The concepts and the counted shares that boxes are fitted to. All pairs would be too many."""

from collections import Counter
from collections.abc import Iterator, Sequence
from operator import itemgetter

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array, triu

from kgcomplete.model.concepts import Concept, Conditional, Some, conjunction, has_value
from kgcomplete.model.snapshot import Snapshot
from kgcomplete.model.terms import is_iri
from kgcomplete.model.triples import ascending
from kgcomplete.model.vocabulary import THING
from kgcomplete.statistical.counting import Population, is_class_name, objects_of

_MAX_CLASSES = 1000
_MAX_EXISTENTIALS = 100
_MAX_VALUES = 100
_FILLERS = 3  # Of each role, besides owl:Thing.
_DRAWS = 1000  # Of each kind of pair.
_FEWEST = 5  # The members from which a share other than a class's own is counted.


def common_concepts(population: Population) -> list[Concept]:
    """The largest classes, the commonest `r some C` and `r value a`, and the objects of their roles."""
    graph = population.graph

    def is_common(concept: Concept) -> bool:
        """Among individuals. An ontology's annotations are mostly about classes."""
        count = population.count(concept, THING)
        return count is not None and round(count.share * count.size) >= _FEWEST

    largest = np.argsort(-graph.class_sizes, kind="stable")[:_MAX_CLASSES]
    classes = [graph.terms[id] for id in largest if graph.class_sizes[id]]
    by_size = sorted(_existentials(graph), key=itemgetter(1), reverse=True)
    existentials = [some for some, _ in by_size[:_MAX_EXISTENTIALS] if is_common(some)]
    values = list(filter(is_common, _commonest_values(graph)))
    return [
        *classes,
        *existentials,
        *(objects_of(some.role) for some in existentials),
        *values,
        *(Some(some.role, THING) for some in values),
    ]


def _existentials(graph: Snapshot) -> Iterator[tuple[Some, int]]:
    """For each common role, those with the most members, and how many these are."""
    uses = Counter[int](graph.links[:, 1].tolist())
    uses |= {mirror: uses[role] for mirror, role in graph.mirrors.items()}
    for role, _ in uses.most_common(_MAX_EXISTENTIALS):
        links = graph.known.having(role)
        subjects = len(ascending(links[:, 0]))
        yield Some(graph.terms[role], THING), subjects
        reached = graph.matrix(links[links[:, 2] < graph.size]) @ graph.types
        sizes = np.bincount(reached.indices, minlength=graph.size)
        sizes[sizes == subjects] = 0  # A filler that every subject reaches says no more than owl:Thing.
        for filler in np.argsort(-sizes, kind="stable")[:_FILLERS]:
            yield Some(graph.terms[role], graph.terms[filler]), int(sizes[filler])


def _commonest_values(graph: Snapshot) -> list[Some]:
    attributes = graph.attributes[~graph.built_in[graph.attributes[:, 1]]]
    _, roles, values = np.concatenate([graph.links, attributes]).T.astype(np.int64)
    keys, sizes = np.unique(roles * len(graph.terms) + values, return_counts=True)
    commonest = np.argsort(-sizes, kind="stable")[:_MAX_VALUES]
    found = []
    for key in keys[commonest].tolist():
        role, value = (graph.terms[id] for id in divmod(key, len(graph.terms)))
        if is_iri(value) or value.startswith('"'):
            found.append(has_value(role, value))
    return found


def count_conditionals(
    concepts: Sequence[Concept], members: csr_array, random: np.random.Generator
) -> dict[Conditional, int]:
    """The share of each concept and a sample of the paper's templates, each with the size of its condition.

    The templates are (B | A), (B | A1 and A2), (r some B | A) and (B | r some A); two existentials are paired too.
    `members` has a row for each concept, and the first is owl:Thing.
    """
    sizes = members.sum(axis=1)
    overlaps = (members @ members.T).toarray()
    smaller = np.minimum.outer(sizes, sizes)
    smaller[0] = 1  # So that owl:Thing is never drawn.
    is_class = np.array(list(map(is_class_name, concepts)))
    classes_in_pair = np.add.outer(is_class, is_class, dtype=np.int8)
    counted: dict[Conditional, int] = {}

    def count(target: Concept, given: Concept, part: float, whole: float) -> None:
        share = float(part) / float(whole)
        counted[Conditional(target, given, share, share)] = int(whole)

    def draw(weights: NDArray[np.floating]) -> list[tuple[int, int]]:
        """Pairs of concepts, without replacement."""
        cells = triu(np.where(smaller >= _FEWEST, weights, 0), 1)
        order = np.argsort(random.exponential(size=cells.nnz) / cells.data)[: min(_DRAWS, 5 * len(concepts))]
        return list(zip(cells.row[order].tolist(), cells.col[order].tolist(), strict=True))

    for concept, size in zip(concepts[1:], sizes[1:], strict=True):
        count(concept, THING, size, sizes[0])

    for classes in (2, 1, 0):
        # Pairs that overlap say where concepts meet, and the others where they do not.
        weights = np.where(classes_in_pair == classes, np.sqrt(np.outer(sizes, sizes)), 0)
        for a, b in draw(weights * (overlaps / smaller) ** 2) + draw(np.where(overlaps == 0, weights, 0)):
            count(concepts[a], concepts[b], overlaps[a, b], sizes[b])
            count(concepts[b], concepts[a], overlaps[a, b], sizes[a])

    is_crossing = (classes_in_pair == 2) & (overlaps >= _FEWEST) & (overlaps < smaller)
    if pairs := draw(np.where(is_crossing, overlaps, 0)):
        first, second = np.array(pairs).T
        inside = (members[first].multiply(members[second]) @ members.T).toarray()  # Shape (pairs, concepts).
        outside = overlaps[first, second, None] - inside
        evenness = np.where(is_class, inside * outside + 1e-9, 0)  # A target that splits the condition says most.
        targets = (evenness / random.exponential(size=evenness.shape)).argmax(axis=1)
        for (a, b), target, counts in zip(pairs, targets, inside, strict=True):
            count(concepts[target], conjunction(concepts[a], concepts[b]), counts[target], overlaps[a, b])
    return counted
