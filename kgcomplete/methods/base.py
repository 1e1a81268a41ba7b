"""What a way of guessing must do. Combining, calibrating, admitting and storing are the pipeline's job."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import Any, ClassVar, Self, TypeAlias

import numpy as np
from numpy.typing import NDArray

from kgcomplete.model.settings import Options
from kgcomplete.model.snapshot import Snapshot
from kgcomplete.model.triples import Floats, IdTriple, Triples

#: By name, a value for each triple, or NaN for no opinion. Higher in the first is likelier.
Signals: TypeAlias = dict[str, NDArray[Any]]


@dataclass(frozen=True, slots=True)
class Reason:
    text: str  # One sentence that names things by their labels.
    evidence: tuple[IdTriple, ...] = ()  # Known or background triples that a reader can look up.
    record: float = 1  # The share of cases in which it holds, where the text quotes one.

    def joined(self, other: "Reason") -> "Reason":
        evidence = tuple(dict.fromkeys(self.evidence + other.evidence))
        return Reason(f"{self.text} {other.text}", evidence, max(self.record, other.record))


class Method(ABC):
    """A trained model: a dataclass of arrays, sparse matrices and JSON values, which is how it is stored.

    It may be asked about a later graph than it was trained on. Resources then keep their ids, and new ones
    have higher ids; literals are renumbered.
    """

    last_resort: ClassVar[bool] = False  # Its reasons say little, and are given only where there is no other.
    gives_reasons: ClassVar[bool] = True  # False for one that only weighs what the other methods can explain.
    #: True for a type method that reads the asked thing through `arrivals.subjects` alone. `predict` is then quicker.
    reads_subjects: ClassVar[bool] = False

    @classmethod
    @abstractmethod
    def fit(cls, graph: Snapshot, options: Options, earlier: Self | None = None) -> Self:
        """`earlier` was trained on the same graph with some facts hidden, and may serve as a start."""

    def refitted(self, graph: Snapshot, options: Options) -> Self:
        """Trained on a graph that lacks some of the facts that this has seen. It must remember none of them."""
        return self.fit(graph, options)

    def propose(self, graph: Snapshot, questions: Triples, top: int) -> Triples:
        """Up to `top` new answers to each question, which has ANY as its subject or its object."""
        return questions[:0]

    @abstractmethod
    def score(self, graph: Snapshot, triples: Triples) -> Signals | Floats:
        """Always the same signals, by name or as the columns of a matrix.

        A triple's signals must not depend on which other triples are scored with it.
        """

    def signal_matrix(self, graph: Snapshot, triples: Triples) -> Floats:
        """Triples × signals."""
        signals = self.score(graph, triples)
        if isinstance(signals, dict):
            return np.column_stack([column.astype(np.float32, copy=False) for column in signals.values()])
        return signals

    @abstractmethod
    def explain(self, graph: Snapshot, triples: Triples) -> list[Reason | None]:
        """What speaks for each triple, or None where this method has nothing to say for it."""

    def objections(self, graph: Snapshot, facts: Triples) -> list[Reason | None]:
        """What speaks against each of these stated facts, or None where this method has nothing to say against it."""
        return [None] * len(facts)
