"""Resources as sparse vectors over the things observed of them, and those things in words."""

from collections import defaultdict
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from kgcomplete.methods.observations import observe
from kgcomplete.methods.sharing import shared
from kgcomplete.model.matrices import indicator, ones_where, scale_columns, unit_rows
from kgcomplete.model.snapshot import Snapshot
from kgcomplete.model.triples import Floats, IdTriple
from kgcomplete.model.wording import listing

# By kind: its group, and how it reads as a phrase and as a clause. The groups have equal weight, so that a long
# text does not drown a name.
_KINDS = {
    "word": (0, "'{value}'", "its text says '{value}'"),
    "opening": (1, "'{value}'", "its text says '{value}'"),
    "genus": (1, "'{value}'", "its text says '{value}'"),
    "name": (2, "'{value}' in its name", "its name has '{value}'"),
    "head": (2, "'{value}' in its name", "its name has '{value}'"),
    "first": (2, "'{value}' in its name", "its name has '{value}'"),
    "ending": (2, "a name ending in '-{value}'", "its name ends in '-{value}'"),
    "shape": (2, "a name written like '{value}'", "its name is written like '{value}'"),
    "has": (3, "having a value for '{property}'", "it has a value for '{property}'"),
    "of": (3, "being a value of '{property}'", "it is a value of '{property}'"),
    "value": (4, "{property} {value}", "its '{property}' is {value}"),
    "to": (4, "{property} {value}", "its '{property}' is {value}"),
    "from": (4, "being the '{property}' of {value}", "it is the '{property}' of {value}"),
}

WORDS = ("word", "opening", "genus", "name", "head", "first")


@dataclass(frozen=True, eq=False)
class Features:
    keys: list[str]  # See `Observations`.
    weights: Floats  # Inverse document frequencies.

    @classmethod
    def fit(cls, graph: Snapshot) -> Self:
        """Keeps what was seen at least twice."""
        return shared(graph, cls._fit)

    @classmethod
    def _fit(cls, graph: Snapshot) -> Self:
        seen = observe(graph)
        counts = np.bincount(seen.sources.indices, minlength=len(seen.keys))
        kept = np.flatnonzero(counts > 1)
        return cls([seen.keys[key] for key in kept.tolist()], np.log1p(graph.size / counts[kept], dtype=np.float32))

    @cached_property
    def kinds(self) -> NDArray[np.str_]:
        return np.array([key[: key.index(" ")] for key in self.keys], str)

    def present(self, graph: Snapshot) -> csr_array:
        """Resources × features, of ones."""
        return shared(graph, self._present)

    def matrix(self, graph: Snapshot) -> csr_array:
        """Resources × features, weighted, in rows of length one."""
        return shared(graph, self._weighted)

    def holders(self, graph: Snapshot) -> csr_array:
        """Features × resources, of ones."""
        return shared(graph, self._holders)

    def _holders(self, graph: Snapshot) -> csr_array:
        return self.present(graph).T.tocsr()

    def _present(self, graph: Snapshot) -> csr_array:
        return ones_where(shared(graph, self._sources))

    def _sources(self, graph: Snapshot) -> csr_array:
        seen, column = observe(graph), {key: place for place, key in enumerate(self.keys)}
        columns = np.array([column.get(key, -1) for key in seen.keys], np.int32)
        kept = np.flatnonzero(columns >= 0).astype(np.int32)
        choice = indicator(kept, columns[kept], (len(seen.keys), len(self.keys)))
        return (seen.sources @ choice.astype(np.int32)).sorted_indices()

    def _weighted(self, graph: Snapshot) -> csr_array:
        matrix = scale_columns(self.present(graph), self.weights)
        groups = np.array([_KINDS[kind][0] for kind in self.kinds.tolist()], np.int64)
        cell = matrix.tocoo().row * np.int64(len(_KINDS)) + groups[matrix.indices]
        matrix.data /= np.sqrt(np.bincount(cell, matrix.data**2))[cell]
        return unit_rows(matrix)

    def is_legible(self, graph: Snapshot, column: int) -> bool:
        """The ending or shape of a name, a stray letter or number, or merely having a comment tells a reader little."""
        kind, predicate, value = self.keys[column].split(" ", 2)
        if kind in WORDS:
            return not (value[0].isdigit() or (len(value) == 1 and value.isascii()))
        return kind not in ("ending", "shape") and not (kind == "has" and graph.built_in[int(predicate)])

    def name(self, graph: Snapshot, column: int) -> str:
        """A phrase that fits after "related to"."""
        return self._worded(graph, column, _KINDS[self.kinds[column]][1])

    def clause(self, graph: Snapshot, column: int) -> str:
        return self._worded(graph, column, _KINDS[self.kinds[column]][2])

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
        return observe(graph).evidence(graph, shared(graph, self._sources), resource, columns)
