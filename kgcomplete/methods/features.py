"""Resources as sparse vectors over the things observed of them, and those things in words."""

from collections import defaultdict
from dataclasses import dataclass
from functools import cached_property
from itertools import count, repeat
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from kgcomplete.methods.descriptions import Descriptions, asked_descriptions
from kgcomplete.model.matrices import scale_columns, strongest, unit_rows
from kgcomplete.model.snapshot import Snapshot
from kgcomplete.model.triples import Floats, IdTriple, Mask
from kgcomplete.model.wording import listing


class _Kind(NamedTuple):
    group: int  # The groups have equal weight, so that a long text does not drown a name.
    phrase: str
    clause: str


_KINDS = {
    "word": _Kind(0, "'{value}'", "its text says '{value}'"),
    "opening": _Kind(1, "'{value}'", "its text says '{value}'"),
    "genus": _Kind(1, "'{value}'", "its text says '{value}'"),
    "name": _Kind(2, "'{value}' in its name", "its name has '{value}'"),
    "head": _Kind(2, "'{value}' in its name", "its name has '{value}'"),
    "first": _Kind(2, "'{value}' in its name", "its name has '{value}'"),
    "ending": _Kind(2, "a name ending in '-{value}'", "its name ends in '-{value}'"),
    "shape": _Kind(2, "a name written like '{value}'", "its name is written like '{value}'"),
    "has": _Kind(3, "having a value for '{property}'", "it has a value for '{property}'"),
    "of": _Kind(3, "being a value of '{property}'", "it is a value of '{property}'"),
    "value": _Kind(4, "{property} {value}", "its '{property}' is {value}"),
    "to": _Kind(4, "{property} {value}", "its '{property}' is {value}"),
    "from": _Kind(4, "being the '{property}' of {value}", "it is the '{property}' of {value}"),
}

WORDS = ("word", "opening", "genus", "name", "head", "first")
_STRONGEST_HOLDERS = 60


@dataclass(frozen=True, eq=False)
class Features:
    keys: list[str]  # See `Descriptions`.
    weights: Floats  # Inverse document frequencies.

    @classmethod
    def fit(cls, graph: Snapshot) -> Self:
        return cls.of(graph.derive(Descriptions))

    @classmethod
    def of(cls, descriptions: Descriptions) -> Self:
        """What was seen at least twice."""
        return descriptions.derive(cls._fit)

    @classmethod
    def _fit(cls, descriptions: Descriptions) -> Self:
        counts = np.bincount(descriptions.sources.indices, minlength=len(descriptions.keys))
        kept = np.flatnonzero(counts > 1)
        keys = [descriptions.keys[column] for column in kept.tolist()]
        return cls(keys, np.log1p(descriptions.size / counts[kept], dtype=np.float32))

    @cached_property
    def kinds(self) -> NDArray[np.str_]:
        return np.array([key[: key.index(" ")] for key in self.keys], str)

    @cached_property
    def _groups(self) -> NDArray[np.int64]:
        return np.array([_KINDS[kind].group for kind in self.kinds.tolist()], np.int64)

    @cached_property
    def _column_of(self) -> dict[str, int]:
        return dict(zip(self.keys, count()))

    def of_kinds(self, *kinds: str) -> Mask:
        if kinds not in self._masks:
            self._masks[kinds] = np.isin(self.kinds, kinds)
        return self._masks[kinds]

    @cached_property
    def _masks(self) -> dict[tuple[str, ...], Mask]:
        return {}

    def present(self, descriptions: Descriptions) -> csr_array:
        """Resources × features, of ones."""
        return descriptions.derive(self._present)

    def matrix(self, descriptions: Descriptions) -> csr_array:
        """Resources × features, weighted, in rows of length one."""
        return descriptions.derive(self._weighted)

    def holders(self, descriptions: Descriptions) -> csr_array:
        """Features × resources, of ones."""
        return descriptions.derive(self._holders)

    def strongest_holders(self, descriptions: Descriptions) -> csr_array:
        """Features × resources: the weights of each feature in the few resources where it weighs most."""
        return descriptions.derive(self._strongest_holders)

    def _strongest_holders(self, descriptions: Descriptions) -> csr_array:
        return strongest(self.matrix(descriptions).T.tocsr(), _STRONGEST_HOLDERS)

    def _holders(self, descriptions: Descriptions) -> csr_array:
        return self.present(descriptions).T.tocsr()

    def _present(self, descriptions: Descriptions) -> csr_array:
        return descriptions.derive(self._sources).sign().astype(np.float32)

    def _sources(self, descriptions: Descriptions) -> csr_array:
        """`descriptions.sources`, with the features as its columns."""
        sources = descriptions.sources
        columns = np.fromiter(map(self._column_of.get, descriptions.keys, repeat(-1)), np.int32)[sources.indices]
        kept = np.flatnonzero(columns >= 0)
        starts = np.searchsorted(kept, sources.indptr).astype(np.int32)
        chosen = csr_array((sources.data[kept], columns[kept], starts), shape=(descriptions.size, len(self.keys)))
        chosen.sort_indices()
        return chosen

    def _weighted(self, descriptions: Descriptions) -> csr_array:
        matrix = scale_columns(self.present(descriptions), self.weights)
        row_and_group = matrix.tocoo().row * np.int64(len(_KINDS)) + self._groups[matrix.indices]
        matrix.data /= np.sqrt(np.bincount(row_and_group, matrix.data**2))[row_and_group]
        return unit_rows(matrix)

    def is_legible(self, graph: Snapshot, column: int) -> bool:
        """The ending or shape of a name, a stray letter or number, or merely having a comment tells a reader little."""
        kind, predicate, value = self.keys[column].split(" ", 2)
        if kind in WORDS:
            return not (value[0].isdigit() or (len(value) == 1 and value.isascii()))
        return kind not in ("ending", "shape") and not (kind == "has" and graph.built_in[int(predicate)])

    def name(self, graph: Snapshot, column: int) -> str:
        """A phrase that fits after "related to"."""
        return self._worded(graph, column, _KINDS[self.kinds[column]].phrase)

    def clause(self, graph: Snapshot, column: int) -> str:
        return self._worded(graph, column, _KINDS[self.kinds[column]].clause)

    def clauses(self, graph: Snapshot, columns: list[int]) -> str:
        """Clauses that differ only in a last, quoted word become one: "its text says 'hunt', 'prey'"."""
        endings = defaultdict[str, dict[str, None]](dict)
        for column in columns:
            clause = self.clause(graph, column)
            start = clause.rindex(" '") if self.kinds[column] in WORDS else len(clause)
            endings[clause[:start]][clause[start:]] = None
        return listing([start + ",".join(quoted) for start, quoted in endings.items()])

    def _worded(self, graph: Snapshot, column: int, pattern: str) -> str:
        kind, predicate, value = self.keys[column].split(" ", 2)
        value = graph.label(int(value)) if kind in ("to", "from") else value
        return pattern.format(property=predicate and graph.label(int(predicate)), value=value)

    def evidence(self, graph: Snapshot, resource: int, columns: list[int]) -> tuple[IdTriple, ...]:
        """The known or background triples in which these features of a resource were seen."""
        descriptions = graph.derive(asked_descriptions)
        return descriptions.evidence(graph, descriptions.derive(self._sources), resource, columns)
