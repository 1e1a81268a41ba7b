"""Classes against their parents in conceptual spaces."""

import math
from copy import copy
from dataclasses import dataclass
from itertools import compress
from typing import Self

import numpy as np
from numpy.typing import ArrayLike
from scipy.sparse import csr_array

from kgcomplete.methods.spaces.geometry import EVERYTHING, Space
from kgcomplete.methods.spaces.student import Student
from kgcomplete.model.matrices import (
    entries,
    indicator,
    largest,
    mean_rows,
    ones_where,
    row_of,
    scale_columns,
    transitive_closure,
)
from kgcomplete.model.triples import Floats, Ids

_COVERAGE = 0.8
_CLEARLY = 2  # Standard errors.
_MOST_CLASSES = 3000  # A point is compared with all the children of a class, so smaller ones count as empty.
_SAMPLE = 400  # Members that stand for a class.


@dataclass(frozen=True, eq=False)
class Contrast:
    """Some classes and a wider one, their parent, in one space. Methods take places in `classes`."""

    space: Space
    classes: Ids
    inner: Student  # A group for each class.
    outer: Student  # The parent.
    samples: list[Ids]  # The members that stand for the parent, and then for each class.

    def conf(self, points: Floats, places: ArrayLike) -> Floats:
        """The terms of equation 2, log G_B(x) − log G_A(x). Shape: points × dimensions."""
        return self.inner.log_density(points, places) - self.outer.log_density(points)

    def rough_conf(self, points: Floats) -> Floats:
        """Equation 2 for every point and class at once, as if all were Gaussian. Shape: points × classes."""
        return self.inner.rough_log_density(points) - self.outer.rough_log_density(points)

    def distinctive_words(self, everyone: csr_array, vectors: csr_array, places: Ids) -> csr_array:
        """Weighs the words of each vector that move it towards its class, and that the class clearly has more often."""
        points, groups = _grouping(self.samples)
        uses = (mean_rows(groups) @ ones_where(everyone[points])).sorted_indices()
        sizes = np.diff(groups.indptr)
        slopes = (self.inner.mean - self.outer.mean) / self.outer.scale**2
        pushes = self.space.projection @ (self.space.directions @ slopes.T)
        own = vectors[:, self.space.words].tocoo()
        words, place = self.space.words[own.col], places[own.row]
        inner = entries(uses, place + 1, words)
        outer = entries(uses, np.zeros_like(place), words)
        weights = own.data * pushes[own.col, place].clip(min=0) * (inner - 1.2 * outer).clip(min=0)
        weights *= (inner - outer) ** 2 * sizes[place + 1] >= _CLEARLY**2 * outer * (1 - outer)
        return csr_array((weights, (own.row, words)), shape=vectors.shape)


class Induction:
    """Shapes: `vectors` is points × words, `members` points × classes, and `ancestors` classes × classes."""

    def __init__(self, spaces: list[Space], vectors: csr_array, members: csr_array, ancestors: csr_array) -> None:
        members = _in_largest_classes(members)
        self.spaces, self.vectors, self.members = spaces, vectors, members
        self.asked, self.asked_members = vectors, members  # Of the points that are to be placed.
        self._instances = members.T.tocsr()
        self._overlap = self._instances @ members
        self._in_spaces = self._overlap[:, [space.type for space in spaces[1:]]].toarray()
        #: Members of each class, and last of EVERYTHING.
        self.sizes = np.append(np.diff(self._instances.indptr), np.count_nonzero(np.diff(members.indptr)))
        self.parents = self._choose_parents(ancestors)
        self.shares = (self.sizes[:-1] / (self.sizes[self.parents] + 1)).astype(np.float32)
        children = np.flatnonzero(self.parents != EVERYTHING)
        #: From each class to its parent, that one's parent, and so on.
        self.lineage = transitive_closure(indicator(children, self.parents[children], ancestors.shape))
        inhabited = np.flatnonzero(self.sizes[:-1]).astype(np.int32)
        self._children = indicator(self.parents[inhabited] + 1, inhabited, (len(self.sizes), len(self.parents)))
        self.known_children = self._known_children()
        #: The classes that have children, each before its own.
        self.downwards = sorted(set(self.parents[self.sizes[:-1] > 0].tolist()), key=lambda c: (-self.sizes[c], c))
        self._levels: dict[int, Contrast] = {}

    def asked_about(self, vectors: csr_array, members: csr_array) -> Self:
        """The same classes, for points that may not be among their members."""
        other = copy(self)
        other.asked, other.asked_members = vectors, ones_where(scale_columns(members, self.sizes[:-1] > 0))
        other.known_children = other._known_children()
        return other

    def _known_children(self) -> csr_array:
        """Asked points × (EVERYTHING, and then each class): how many of its children the point is in."""
        return (self.asked_members @ self._children.T).sorted_indices()

    def _choose_parents(self, ancestors: csr_array) -> Ids:
        """Each class's smallest ancestor with more members, or else the smallest class that covers most of it."""
        pairs = self._overlap.tocoo()
        lower, upper = pairs.row, pairs.col
        declared = entries(ancestors, lower, upper) > 0
        covers = (pairs.data >= _COVERAGE * self.sizes[lower]) & (self.sizes[upper] >= 1.5 * self.sizes[lower])
        is_larger = self.sizes[upper] > self.sizes[lower]
        usable = np.flatnonzero((declared & is_larger) | (covers & (pairs.data >= 10)))
        # Of equally large ancestors, the one with most above it is the nearest.
        keys = (upper, -np.diff(ancestors.indptr)[upper], self.sizes[upper], ~declared)
        order = usable[np.lexsort([key[usable] for key in keys])]
        children, first = np.unique(lower[order], return_index=True)
        parents = np.full(len(self.sizes) - 1, EVERYTHING, np.int32)
        parents[children] = upper[order[first]]
        return parents

    def instances(self, concept: int) -> Ids:
        if concept == EVERYTHING:
            return np.flatnonzero(np.diff(self.members.indptr)).astype(np.int32)
        return row_of(self._instances, concept)

    def children(self, parent: int) -> Ids:
        return row_of(self._children, parent + 1)

    def level(self, parent: int) -> Contrast:
        if parent not in self._levels:
            self._levels[parent] = self.contrast(parent, self.children(parent), self.covering(parent))
        return self._levels[parent]

    def covering(self, concept: int) -> list[Space]:
        """The spaces of the types that have most of the concept's members, widest first."""
        everything, *narrower = self.spaces
        if concept == EVERYTHING:
            return [everything]
        return [everything, *compress(narrower, self._in_spaces[concept] >= _COVERAGE * self.sizes[concept])]

    def contrast(self, parent: int, classes: Ids, spaces: list[Space]) -> Contrast:
        """In the space, of these ever narrower ones, that sets the classes furthest apart. None may be empty."""
        samples = [points[:: math.ceil(len(points) / _SAMPLE)] for points in map(self.instances, [parent, *classes])]
        points, groups = _grouping(samples)
        vectors, whole, parts = self.vectors[points], groups[:1], groups[1:]

        def within(space: Space) -> Contrast:
            located = space.locate(vectors)
            ones = np.ones((1, len(space.labels)), np.float32)
            outer = Student.fit(located, whole, Student(np.zeros_like(ones), ones, ones[:, :1]))
            return Contrast(space, classes, Student.fit(located, parts, outer), outer, samples)

        def separation(contrast: Contrast) -> float:
            # A narrower space says more about the other members too, so a wider one has to be clearly better.
            gaps = (contrast.inner.mean - contrast.outer.mean) ** 2
            return float(gaps.sum()) / max(gaps.size, 1) * (2 if contrast.space is spaces[-1] else 1)

        return max(map(within, spaces), key=separation)


def _in_largest_classes(members: csr_array) -> csr_array:
    sizes = members.sum(axis=0)
    if np.count_nonzero(sizes) <= _MOST_CLASSES:
        return members
    is_large = np.zeros(len(sizes), bool)
    is_large[largest(sizes, _MOST_CLASSES)] = True
    return ones_where(scale_columns(members, is_large))


def _grouping(samples: list[Ids]) -> tuple[Ids, csr_array]:
    """The distinct points, and samples × those points, of ones."""
    points, columns = np.unique(np.concatenate(samples), return_inverse=True)
    starts = np.cumsum([0, *map(len, samples)])
    return points, csr_array((np.ones(len(columns), np.float32), columns, starts), shape=(len(samples), len(points)))
