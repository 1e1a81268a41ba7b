"""Terms as integers, and triples as arrays of them."""

from bisect import bisect_left
from collections.abc import Iterable, Sequence
from functools import cached_property
from itertools import chain, repeat
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from kgcomplete.model.errors import LimitError
from kgcomplete.model.terms import Term, Triple, is_iri
from kgcomplete.model.vocabulary import CONCLUDED

Ids: TypeAlias = NDArray[np.int32]
Mask: TypeAlias = NDArray[np.bool_]
Floats: TypeAlias = NDArray[np.float32]
Triples: TypeAlias = NDArray[np.int32]  # Shape (n, 3).
IdTriple: TypeAlias = tuple[int, int, int]

#: The open place of a question, and the id of a term that a dictionary lacks.
ANY = -1

_LAST_CHARACTER = "\U0010ffff"


class Terms:
    """Numbers the terms of a graph. Resources come first, so that `id >= resources` means a literal."""

    def __init__(self, names: list[Term], resources: int) -> None:
        self.names = names
        self.resources = resources

    @classmethod
    def of(cls, terms: Iterable[Term]) -> "Terms":
        """Sorted, so that nothing learned depends on the order in which triples were read."""
        ordered = sorted(dict.fromkeys(chain(terms, CONCLUDED)))  # Unlike a set, this keeps the runs that are sorted.
        literals_end, nested_start, nested_end = (bisect_left(ordered, start) for start in ("<", "<<", "<="))
        resources = ordered[literals_end:nested_start] + ordered[nested_end:]
        return cls(resources + ordered[:literals_end] + ordered[nested_start:nested_end], len(resources))

    def __len__(self) -> int:
        return len(self.names)

    def __getitem__(self, id: int | np.integer) -> Term:
        return self.names[id]

    def __contains__(self, term: Term) -> bool:
        return term in self.index

    @cached_property
    def index(self) -> dict[Term, int]:
        return dict(zip(self.names, range(len(self.names)), strict=True))

    @cached_property
    def is_iri(self) -> Mask:
        iris = np.zeros(len(self.names), bool)
        iris[: self.resources] = np.fromiter(map(is_iri, self.names), bool, self.resources)
        return iris

    @cached_property
    def _alphabetical(self) -> Ids:
        """The resources."""
        return np.array(sorted(range(self.resources), key=self.names.__getitem__), np.int32)

    def starting_with(self, beginnings: Iterable[str]) -> Mask:
        """Marks such resources among all the terms."""
        found = np.zeros(len(self.names), bool)
        for beginning in beginnings:
            first = bisect_left(self._alphabetical, beginning, key=self.names.__getitem__)
            last = bisect_left(self._alphabetical, beginning + _LAST_CHARACTER, key=self.names.__getitem__)
            found[self._alphabetical[first:last]] = True
        return found

    def id(self, term: Term) -> int:
        return self.index.get(term, ANY)

    def ids(self, terms: Iterable[Term]) -> Ids:
        return np.fromiter(map(self.index.get, terms, repeat(ANY)), np.int32)

    def encode(self, triples: Iterable[Triple]) -> Triples:
        return self.ids(term for triple in triples for term in triple).reshape(-1, 3)

    def decode(self, triples: Triples | Sequence[IdTriple]) -> list[Triple]:
        names = self.names
        rows = triples.tolist() if isinstance(triples, np.ndarray) else triples
        return [(names[s], names[p], names[o]) for s, p, o in rows]


def stack(subjects: object, predicates: object, objects: object) -> Triples:
    """Triples from three columns, any of which may be one id."""
    columns = np.broadcast_arrays(*(np.atleast_1d(np.asarray(c, np.int32)) for c in (subjects, predicates, objects)))
    return np.stack(columns, axis=1)


def asking_for_object(triples: Triples) -> Triples:
    return stack(triples[:, 0], triples[:, 1], ANY)


def distinct(triples: Triples) -> Triples:
    """Without repeats, and sorted by predicate, subject and object."""
    return TripleSet(triples).triples


class TripleSet:
    """Sorted triples that can be searched in bulk."""

    def __init__(self, triples: Triples) -> None:
        predicates = triples[:, 1]
        self._predicates = np.unique(predicates[firsts(predicates)])  # They mostly come in runs.
        self._largest = int(triples.max(initial=0))
        self._bits = (self._largest + 1).bit_length()
        if len(self._predicates).bit_length() + 2 * self._bits > 63:
            raise LimitError("The graph is too large: properties × terms² must stay below 2^60.")
        keys = self._pack(triples, np.searchsorted(self._predicates, predicates))
        keys.sort()
        self._keys = keys[firsts(keys)]

    def __len__(self) -> int:
        return len(self._keys)

    def _pack(self, triples: Triples, predicate_places: NDArray[np.intp]) -> NDArray[np.int64]:
        """One integer a triple. Ids are raised by one to make room for ANY."""
        keys = predicate_places.astype(np.int64)
        for ends in triples[:, 0], triples[:, 2]:
            keys <<= self._bits
            keys += ends + 1
        return keys

    @cached_property
    def triples(self) -> Triples:
        return self.at(slice(None))

    def at(self, rows: NDArray[np.intp] | slice) -> Triples:
        """`self.triples[rows]`, without unpacking the others."""
        keys = self._keys[rows]
        last_id = (1 << self._bits) - 1
        triples = np.empty((len(keys), 3), np.int32)
        triples[:, 0] = (keys >> self._bits & last_id) - 1
        triples[:, 1] = self._predicates[keys >> 2 * self._bits]
        triples[:, 2] = (keys & last_id) - 1
        return triples

    def find(self, triples: Triples) -> NDArray[np.intp]:
        """The row of each triple in `self.triples`, or -1."""
        if not len(self):
            return np.full(len(triples), -1)
        subjects, predicates, objects = triples.T
        # The last is left out of each search, so that no place lies past the end.
        places = np.searchsorted(self._predicates[:-1], predicates)
        keys = self._pack(triples, places)
        rows = np.searchsorted(self._keys[:-1], keys)
        fits = (self._predicates[places] == predicates) & (np.maximum(subjects, objects) <= self._largest)
        return np.where(fits & (self._keys[rows] == keys), rows, -1)

    def contains(self, triples: Triples) -> Mask:
        return self.find(triples) >= 0

    def having(self, *predicates: int) -> Triples:
        """The triples with any of these predicates."""
        spans = [self._spans[predicate] for predicate in predicates if predicate in self._spans]
        return np.concatenate([np.empty((0, 3), np.int32), *map(self.at, spans)])

    @cached_property
    def _spans(self) -> dict[int, slice]:
        edges = np.searchsorted(self._keys, np.arange(len(self._predicates) + 1) << 2 * self._bits).tolist()
        return {p: slice(edges[i], edges[i + 1]) for i, p in enumerate(self._predicates.tolist())}


def firsts(values: NDArray[np.integer]) -> Mask:
    """Marks the first of each run of equal values."""
    first = np.ones(len(values), bool)
    np.not_equal(values[1:], values[:-1], out=first[1:])
    return first


def ascending(ids: Ids) -> Ids:
    """Sorted and without repeats. For millions, this is many times faster than `np.unique`, which hashes them."""
    ids = np.sort(ids)
    return ids[firsts(ids)]
