"""What the methods that place a class have in common."""

from abc import abstractmethod
from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy.sparse import csr_array

from kgcomplete.methods.base import Method, Reason, Signals
from kgcomplete.methods.subclasses.taxonomy import Taxonomy
from kgcomplete.model.matrices import entries, products, strongest
from kgcomplete.model.settings import Options
from kgcomplete.model.snapshot import Snapshot
from kgcomplete.model.triples import ANY, Ids, Triples

_ONE_STEP_BONUS = 4


@dataclass(frozen=True, eq=False)
class Placing(Method):
    """A method that places a `lower` class under an `upper` one, and stores nothing.

    It reads the graph that it is asked about, and the combiner weighs it. The lower class may be a new one, so what
    is derived from its text is marked `per_subject`, and all work on the whole graph is derived once.

    Threads share what it derives, so those matrices have sorted indices: scipy would otherwise sort them in place.
    """

    @classmethod
    def fit(cls, graph: Snapshot, options: Options, earlier: Self | None = None) -> Self:
        return cls()

    @abstractmethod
    def affinity(self, graph: Snapshot) -> csr_array:
        """From each class to a bounded number of possible parents. Higher is likelier."""

    @abstractmethod
    def signals(self, graph: Snapshot, lower: Ids, upper: Ids) -> Signals: ...

    @abstractmethod
    def reason(self, graph: Snapshot, lower: int, upper: int) -> Reason | None: ...

    def propose(self, graph: Snapshot, questions: Triples, top: int) -> Triples:
        return best_answers(graph, graph.derive(self.affinity), questions, top)

    def score(self, graph: Snapshot, triples: Triples) -> Signals:
        lower, upper = graph.derive(Taxonomy).representative[triples[:, ::2].T]
        return self.signals(graph, lower, upper)

    def explain(self, graph: Snapshot, triples: Triples) -> list[Reason | None]:
        return [self.reason(graph, *pair) for pair in graph.derive(Taxonomy).representative[triples[:, ::2]].tolist()]


def best_answers(graph: Snapshot, affinity: csr_array, questions: Triples, top: int) -> Triples:
    """New pairs that make no cycle. Those that take a class just one step down are preferred."""
    taxonomy = graph.derive(Taxonomy)

    def answers(given_end: int, open_end: int) -> Triples:
        asked: Triples = questions[questions[:, open_end] == ANY]
        if not len(asked):
            return asked
        given = taxonomy.representative[asked[:, given_end]]
        if given_end == 0:
            found = affinity[given].tocoo()
            lower, upper = given[found.row], found.col
        else:
            found = affinity[:, given].T.tocoo()
            lower, upper = found.col, given[found.row]
        is_new = entries(taxonomy.up, lower, upper) + entries(taxonomy.up, upper, lower) == 0
        is_new &= taxonomy.representative[found.col] == found.col
        scores = found.data * is_new * np.where(taxonomy.steps_missing(lower, upper), 1, _ONE_STEP_BONUS)
        rows, others = strongest(csr_array((scores, found.coords), shape=found.shape), top).nonzero()
        triples: Triples = asked[rows]
        triples[:, open_end] = others
        return triples

    return np.concatenate([answers(given_end=0, open_end=2), answers(given_end=2, open_end=0)])


def best_under(graph: Snapshot, scores: csr_array, lower: int, upper: int) -> list[int]:
    """The classes at or under `upper` that `lower` scores above zero, the highest first."""
    found = products(scores, np.array([lower], np.int32), graph.derive(Taxonomy).down, np.array([upper], np.int32))
    order = np.argsort(-found.data, kind="stable")
    classes: list[int] = found.indices[order[found.data[order] > 0]].tolist()
    return classes
