"""What sets one completion task apart from the others."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import ClassVar

import numpy as np
from scipy.sparse import csr_array

from kgcomplete.methods.candidates import Situations
from kgcomplete.methods.excerpt import Excerpt
from kgcomplete.model.matrices import widened
from kgcomplete.model.settings import Effort
from kgcomplete.model.snapshot import Snapshot
from kgcomplete.model.triples import ANY, Floats, Ids, Mask, Triples

NEARLY_ALL = 0.95
_LARGEST_FAMILY = 20


@dataclass(frozen=True, slots=True)
class Plan:
    """How much work to do on one graph."""

    share: float  # Of the facts, hidden one by one in each trial.
    trials: int
    top: int  # Answers that each method proposes to a question.
    trial_questions: int = 1_000_000  # More than this are sampled in a trial.


class Task(ABC):
    name: ClassVar[str]
    #: Whether the answers are classes. A thing then has one, so an open question is a gap; rivals are few enough to
    #: compare each candidate with the best; and an answer brings its ancestors along.
    answers_are_classes: ClassVar[bool]
    #: Whether the questions are about classes, so that the other things are only evidence.
    asks_about_classes: ClassVar[bool] = False
    #: `Situations.part` is a term's id times this, plus the direction in which the term is used.
    directions: ClassVar[int] = 1
    #: The share of even the surest candidates that are taken to be false. No trial can tell these from missing facts.
    exceptions: ClassVar[float] = 0.005
    #: What the methods read, and hiding its facts leaves unchanged.
    excerpt: ClassVar[type[Excerpt]]

    @abstractmethod
    def plan(self, graph: Snapshot, effort: Effort) -> Plan: ...

    # Hiding

    @abstractmethod
    def facts(self, graph: Snapshot) -> Triples:
        """The facts of this task that a trial may hide: those that follow from no other, mirror images once."""

    def shuffled(self, graph: Snapshot, facts: Triples, random: np.random.Generator) -> Triples:
        """The order in which trials hide facts. Those that are close in it go together."""
        return random.permutation(facts)

    @abstractmethod
    def stripped(self, graph: Snapshot, facts: Triples, share: float, random: np.random.Generator) -> Mask:
        """All the answers to a random share of the questions."""

    @abstractmethod
    def without(self, graph: Snapshot, hidden: Triples, stripped: Triples, random: np.random.Generator) -> Triples:
        """The asserted triples, had these facts never been written down. A hidden one may leave a vaguer one behind."""

    def in_trial(self, graph: Snapshot, hidden: Triples, stripped: Triples, random: np.random.Generator) -> Triples:
        """Like `without`, and with whatever else makes these gaps look like real ones."""
        return self.without(graph, hidden, stripped, random)

    def excerpts(self, graph: Snapshot) -> list[Excerpt]:
        """What the methods read, and what trials are expected to leave unchanged. It is read once for all of them."""
        return [graph.derive(self.excerpt)]

    # Asking

    @abstractmethod
    def questions(self, graph: Snapshot) -> Triples:
        """What `complete` asks: triples with ANY as subject or object."""

    @abstractmethod
    def holds(self, graph: Snapshot, triples: Triples) -> Mask:
        """Which triples the graph already knows, in whatever form."""

    @abstractmethod
    def is_sensible(self, graph: Snapshot, triples: Triples) -> Mask:
        """Which triples are worth scoring. A quick filter: admission has the last word."""

    def implied(self, graph: Snapshot, triples: Triples) -> Triples:
        """Weaker triples to score beside the proposed ones."""
        return widened(triples, graph.ancestors)[1] if self.answers_are_classes else triples[:0]

    # Rating

    @abstractmethod
    def situations(self, graph: Snapshot, triples: Triples) -> Situations: ...

    @abstractmethod
    def answer_counts(self, graph: Snapshot, questions: Triples) -> Ids:
        """How many narrowest answers the graph has to each."""

    @abstractmethod
    def most_answers(self, graph: Snapshot, questions: Triples) -> Ids:
        """The count that `NEARLY_ALL` answered questions of each one's kind stay within."""

    @abstractmethod
    def familiarity(self, graph: Snapshot, questions: Triples) -> Floats:
        """Questions × measures of how like the things that have an answer each one's thing is. Higher is more like."""


def in_families(graph: Snapshot, facts: Triples, share: float, random: np.random.Generator) -> Mask:
    """The subjects of all the facts of a share of the small classes. New terms come in batches, to new places."""
    chosen = (random.random(graph.size) < share) & (np.bincount(facts[:, 2], minlength=graph.size) <= _LARGEST_FAMILY)
    return np.isin(np.arange(graph.size), facts[chosen[facts[:, 2]], 0])


def class_counts(classes: csr_array, questions: Triples) -> Ids:
    """The classes of each question's subject. One that asks for a class's members counts as answered."""
    counts: Ids = np.diff(classes.indptr)[questions[:, 0]]
    return np.where(questions[:, 0] == ANY, 1, counts)


def usual_most(answers: csr_array) -> int:
    """The number of entries that `NEARLY_ALL` rows with any stay within."""
    counts = np.diff(answers.indptr)
    return int(np.quantile(counts[counts > 0], NEARLY_ALL, method="lower")) if answers.nnz else 1
