"""What sets one completion task apart from the others."""

from abc import ABC, abstractmethod
from dataclasses import dataclass

import numpy as np

from kgcomplete.model.settings import Effort
from kgcomplete.model.snapshot import Snapshot
from kgcomplete.model.triples import Mask, Triples

SINGLE_VALUED = 1.03  # A question with fewer answers than this on average is taken to have one.


@dataclass(frozen=True, slots=True)
class Plan:
    """How much work to do on one graph."""

    share: float  # Of the facts, hidden in each trial. No two trials hide the same fact until all were hidden.
    trials: int
    top: int  # Answers that each method proposes to a question.
    trial_questions: int = 1_000_000  # More than this are sampled in a trial.
    trees: int = 200  # The most that the combiner grows. With none it is a neural network.
    relative: bool = True  # Whether the combiner also sees how an answer compares with the question's best.
    averaged: bool = False  # Whether all folds score a guess: steadier with few examples, and slower.
    made_up: float = 0  # Of the amount by which averaged scores run low. See `Calibration.aligned`.
    only_hidden: bool = False  # Whether trials leave out true candidates that merely follow from a hidden fact.
    ceiling: float | None = None  # What confidence tends to, where even the best evidence sometimes misleads.
    least_missing: float = 0  # The share of facts taken to be missing even where the graph looks complete.


class Task(ABC):
    name: str

    @abstractmethod
    def plan(self, graph: Snapshot, effort: Effort) -> Plan: ...

    @abstractmethod
    def facts(self, graph: Snapshot) -> Triples:
        """The facts of this task that a trial may hide: those that follow from no other, mirror images once."""

    @abstractmethod
    def without(self, graph: Snapshot, hidden: Triples, random: np.random.Generator) -> Triples:
        """The asserted triples, had these facts never been written down."""

    @abstractmethod
    def questions(self, graph: Snapshot) -> Triples:
        """What `complete` asks: triples with ANY as subject or object."""

    @abstractmethod
    def holds(self, graph: Snapshot, triples: Triples) -> Mask:
        """Which triples the graph already knows, in whatever form."""

    @abstractmethod
    def is_sensible(self, graph: Snapshot, triples: Triples) -> Mask:
        """Which triples are worth scoring. A quick filter: admission has the last word."""

    def telling(self, graph: Snapshot, triples: Triples) -> Mask:
        """Which candidates show how much is missing. Those about a thing that a trial stripped bare do not."""
        return np.ones(len(triples), bool)

    def settled(self, graph: Snapshot, triples: Triples) -> Mask:
        """Which candidates are false unless the graph holds them, because it has the one answer to their question."""
        return np.zeros(len(triples), bool)

    def implied(self, graph: Snapshot, triples: Triples) -> Triples:
        """Weaker triples to score beside the proposed ones, such as those that name a superclass."""
        return triples[:0]
