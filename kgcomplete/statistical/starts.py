"""Where the training of cubes starts. From random sides it is slow, and rare concepts never find their place."""

from collections.abc import Sequence

import numpy as np
from scipy.sparse import csr_array
from scipy.sparse.csgraph import connected_components
from scipy.sparse.linalg import lsqr

from kgcomplete.model.concepts import Concept, Conditional
from kgcomplete.model.matrices import indicator
from kgcomplete.model.triples import Ids
from kgcomplete.model.vocabulary import THING
from kgcomplete.statistical.boxes import Array
from kgcomplete.statistical.logic import Basics, Logic, basics_of

_MAX_INDIVIDUALS = 30_000


def closures(logic: Logic, sets: Sequence[Basics], concepts: Sequence[Concept]) -> csr_array:
    """From each set to the concepts that it implies, owl:Thing included."""
    columns = {concept: column for column, concept in enumerate(concepts)}
    cells = []
    for row, basics in enumerate(sets):
        cells += [(row, columns[basic]) for basic in (THING, *logic.closure(basics)) if basic in columns]
    rows, implied = np.array(cells).T
    return indicator(rows, implied, (len(sets), len(concepts)))


def volumes_of(logic: Logic, conditionals: Sequence[Conditional]) -> tuple[list[Basics], Ids, Ids]:
    """The distinct sets whose volumes the conditionals divide, and the places of each numerator and denominator."""
    sets: dict[Basics, int] = {}
    parts = (part for c in conditionals for part in (basics_of(c.target, c.given), basics_of(c.given)))
    places = np.array([sets.setdefault(logic.closure(part), len(sets)) for part in parts], np.int32)
    return list(sets), places[::2], places[1::2]


def logits_from_shares(
    logic: Logic, stated: Sequence[Conditional], concepts: Sequence[Concept], implies: csr_array
) -> Array:
    """Sides that give each concept about the size that the shares suggest. Shape (concepts, 1)."""
    positive = [Conditional(THING, THING, 1, 1), *(c for c in stated if c.upper > 0)]
    sets, both, given = volumes_of(logic, positive)
    rows = np.arange(len(positive))
    shape = len(positive), len(sets)
    ratios = indicator(rows, both, shape) - indicator(rows, given, shape)
    logs = lsqr(ratios.astype(float), np.log([max((c.lower + c.upper) / 2, 1e-9) for c in positive]))[0]
    # Shares fix sizes only relative to each other, so the largest of each connected group is the whole.
    count, groups = connected_components(indicator(both, given, (len(sets), len(sets))), directed=False)
    largest = np.full(count, -np.inf)
    np.maximum.at(largest, groups, logs)
    volumes = np.exp(np.maximum(logs - largest[groups], -20))
    sizes = closures(logic, sets, concepts).multiply(volumes[:, None]).max(axis=0).toarray().ravel()
    sizes[sizes == 0] = np.median(volumes)
    logits: Array = np.log(sizes / _parent_sizes(sizes, implies)).clip(max=0)[:, None]
    return logits


def logits_from_members(members: csr_array, implies: csr_array, cubes: int, random: np.random.Generator) -> Array:
    """Sides that make each cube a cluster of individuals, seeded as in k-means++. Shape (concepts, cubes)."""
    sizes = members.sum(axis=1)
    sample = members[:, random.permutation(members.shape[1])[:_MAX_INDIVIDUALS]]
    points = csr_array(sample.T.multiply(sizes.clip(min=5) ** -0.25))  # A rare concept deserves a cube too.
    lengths = points.multiply(points).sum(axis=1)
    distances = np.full(len(lengths), 1e3)  # Squared, to the nearest seed so far.
    nearest = np.zeros(len(lengths), int)
    for cube in range(cubes):
        seed = (distances / random.exponential(size=len(lengths))).argmax()
        to_seed = lengths + lengths[seed] - 2 * (points @ points[[seed]].toarray()[0])
        nearest[to_seed < distances] = cube
        distances = np.minimum(distances, to_seed)
    counts = (sample @ indicator(np.arange(len(nearest)), nearest, (len(nearest), cubes))).toarray()
    usual = sizes / _parent_sizes(sizes, implies).clip(min=1)
    sides = ((counts + 0.1 * usual[:, None]) / (_parent_sizes(counts, implies) + 0.1)).clip(1e-5, 0.999)
    logits: Array = np.log(sides / (1 - sides))
    logits[0] = np.log(counts[0] + 0.01)
    return logits


def _parent_sizes(sizes: Array, implies: csr_array) -> Array:
    """For each concept, the size of the smallest above it. Of equivalent concepts, the first is above the others."""
    below, above = implies.nonzero()
    kept = (implies.T[below, above] == 0) | (above < below)
    smallest = np.broadcast_to(sizes[0], sizes.shape).copy()
    np.minimum.at(smallest, below[kept], sizes[above[kept]])
    return smallest
