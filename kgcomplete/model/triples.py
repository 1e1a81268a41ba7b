"""Terms as integers, and triples as arrays of them."""

from bisect import bisect_left
from collections.abc import Iterable, Sequence
from functools import cached_property
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from kgcomplete.model.errors import LimitError
from kgcomplete.model.terms import Term, Triple, is_iri, is_resource, language_of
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
        distinct = sorted({*terms, *CONCLUDED})
        resources = [term for term in distinct if is_resource(term)]
        return cls(resources + [term for term in distinct if not is_resource(term)], len(resources))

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
        return np.fromiter(map(is_iri, self.names), bool, len(self.names))

    @cached_property
    def languages(self) -> tuple[list[str], Ids]:
        """The languages of the literals, sorted and with "" for none, and each term's place among them or ANY."""
        found = [language_of(name).partition("-")[0] if name[0] == '"' else None for name in self.names]
        tags = sorted(tag for tag in set(found) if tag is not None)
        places = {None: ANY} | {tag: place for place, tag in enumerate(tags)}
        return tags, np.array([places[tag] for tag in found], np.int32)

    @cached_property
    def _alphabetical(self) -> Ids:
        return np.array(sorted(range(len(self.names)), key=self.names.__getitem__), np.int32)

    def starting_with(self, beginnings: Iterable[str]) -> Mask:
        found = np.zeros(len(self.names), bool)
        for beginning in beginnings:
            first = bisect_left(self._alphabetical, beginning, key=self.names.__getitem__)
            last = bisect_left(self._alphabetical, beginning + _LAST_CHARACTER, key=self.names.__getitem__)
            found[self._alphabetical[first:last]] = True
        return found

    def id(self, term: Term) -> int:
        return self.index.get(term, ANY)

    def ids(self, terms: Iterable[Term]) -> Ids:
        index = self.index
        return np.array([index.get(term, ANY) for term in terms], np.int32)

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


def distinct(triples: Triples) -> Triples:
    """Without repeats, and sorted by predicate, subject and object."""
    return TripleSet(triples).triples


class TripleSet:
    """Sorted triples that can be searched in bulk."""

    def __init__(self, triples: Triples) -> None:
        self._predicates = np.unique(triples[:, 1])
        self._base = int(triples.max(initial=0)) + 2
        if len(self._predicates) * self._base**2 >= 2**63:
            raise LimitError("The graph is too large: properties × terms² must stay below 2^63.")
        keys = np.sort(self._pack(triples))
        self._keys = keys[np.diff(keys, prepend=-1) != 0]

    def __len__(self) -> int:
        return len(self._keys)

    def _pack(self, triples: Triples) -> NDArray[np.int64]:
        """One integer a triple. Ids are shifted by one to make room for ANY."""
        predicate = np.searchsorted(self._predicates, triples[:, 1]).astype(np.int64)
        keys: NDArray[np.int64] = (predicate * self._base + triples[:, 0] + 1) * self._base + triples[:, 2] + 1
        return keys

    @cached_property
    def triples(self) -> Triples:
        rest, objects = np.divmod(self._keys, self._base)
        predicates, subjects = np.divmod(rest, self._base)
        return stack(subjects - 1, self._predicates[predicates], objects - 1)

    def find(self, triples: Triples) -> NDArray[np.intp]:
        """The row of each triple in `self.triples`, or -1."""
        if not len(self):
            return np.full(len(triples), -1)
        rows = np.searchsorted(self._keys, self._pack(triples)).clip(max=len(self) - 1)
        return np.where((self.triples[rows] == triples).all(axis=1), rows, -1)

    def contains(self, triples: Triples) -> Mask:
        return self.find(triples) >= 0

    def having(self, *predicates: int) -> Triples:
        """The triples with any of these predicates."""
        spans = [self._spans[predicate] for predicate in predicates if predicate in self._spans]
        return np.concatenate([self.triples[:0], *(self.triples[span] for span in spans)])

    @cached_property
    def _spans(self) -> dict[int, slice]:
        edges = np.searchsorted(self._keys, np.arange(len(self._predicates) + 1) * self._base**2).tolist()
        return {p: slice(edges[i], edges[i + 1]) for i, p in enumerate(self._predicates.tolist())}
