"""Triples that the graph lacks, with all that is needed to rate them."""

from dataclasses import dataclass, fields, replace
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from kgcomplete.model.triples import Floats, Ids, Mask, Triples, TripleSet

#: The kind of gap that is no refinement of what is known. Trials make many, which real graphs seldom have.
ELSEWHERE = 2


@dataclass(frozen=True)
class Columns:
    """Arrays, or further such columns, that all have a row for each item."""

    def take(self, rows: NDArray[Any] | slice) -> Self:
        columns = {field.name: getattr(self, field.name) for field in fields(self)}
        taken = {name: c.take(rows) if isinstance(c, Columns) else c[rows] for name, c in columns.items()}
        return replace(self, **taken)

    @classmethod
    def joined(cls, parts: list[Self]) -> Self:
        joined = {}
        for field in fields(cls):
            columns = [getattr(part, field.name) for part in parts]
            joined[field.name] = (
                type(columns[0]).joined(columns) if isinstance(columns[0], Columns) else np.concatenate(columns)
            )
        return cls(**joined)


@dataclass(frozen=True)
class Situations(Columns):
    """Where each candidate stands in the graph. How much is missing is estimated apart for each kind of place."""

    questions: Triples  # The question that it answers, with ANY in the place of the answer.
    is_open: Mask  # Whether the graph has no answer to that question.
    most_answers: Ids  # See `Task.most_answers`.
    part: Ids  # The class or relation that it would add to.
    kind: Ids  # The kind of gap that it would fill, as its task numbers them from 0 to ELSEWHERE.
    described: Floats  # How much is said of the thing that the question is about.


@dataclass(frozen=True)
class Candidates(Columns):
    triples: Triples
    signals: Floats  # Triples × signals, those of each method in turn.
    situations: Situations
    familiarity: Floats  # Triples × measures. See `Task.familiarity`.

    def __len__(self) -> int:
        return len(self.triples)

    def firsts(self) -> NDArray[np.intp]:
        """The first row of each triple."""
        return np.unique(TripleSet(self.triples).find(self.triples), return_index=True)[1]
