"""What a way of guessing must do. Combining, calibrating, admitting and storing are the pipeline's job."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import ClassVar, Self

from kgcomplete.model.settings import Options
from kgcomplete.model.snapshot import Snapshot
from kgcomplete.model.triples import Floats, IdTriple, Triples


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

    @classmethod
    @abstractmethod
    def fit(cls, graph: Snapshot, options: Options, earlier: Self | None = None) -> Self:
        """`earlier` was trained on the same graph with some facts hidden, and may serve as a start."""

    def propose(self, graph: Snapshot, questions: Triples, top: int) -> Triples:
        """Up to `top` new answers to each question, which has ANY as its subject or its object."""
        return questions[:0]

    @abstractmethod
    def score(self, graph: Snapshot, triples: Triples) -> Floats:
        """Signals of shape (triples, any fixed number); NaN for no opinion. Higher in the first is likelier.

        A triple's signals must not depend on which other triples are scored with it.
        """

    @abstractmethod
    def explain(self, graph: Snapshot, triples: Triples) -> list[Reason | None]:
        """What speaks for each triple, or None where this method has nothing to say for it."""
