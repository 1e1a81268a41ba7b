"""The hierarchy as matrices, and what the methods that read it have in common."""

from abc import abstractmethod
from dataclasses import dataclass
from typing import Any, Self, TypeAlias

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array, diags_array, eye_array

from kgcomplete.methods.base import Method, Reason
from kgcomplete.model.matrices import entries, ones_where, overlap, products, scale_columns, strongest
from kgcomplete.model.settings import Options
from kgcomplete.model.snapshot import Snapshot
from kgcomplete.model.triples import ANY, Floats, Ids, IdTriple, Triples

Signals: TypeAlias = list[NDArray[Any]]


class Hierarchy:
    """Of equivalent classes, the one that most is said of stands for all. Get it with `graph.derive(Hierarchy)`."""

    def __init__(self, graph: Snapshot) -> None:
        self.equivalents = ones_where(graph.ancestors - graph.strict_ancestors + eye_array(graph.size))
        said = np.bincount(graph.asserted[:, 0], minlength=graph.size)
        rank = 1 + said.argsort(kind="stable").argsort()
        self.standing_for: Ids = strongest(scale_columns(self.equivalents, rank), 1).indices
        own = diags_array(self.standing_for == np.arange(graph.size), dtype=np.float32)
        self.parents, self.ancestors = (ones_where(own @ m @ own) for m in (graph.parents, graph.strict_ancestors))
        self.children: csr_array = self.parents.T.tocsr()
        self.up = ones_where(self.ancestors + own)  # To itself and its ancestors.
        self.down: csr_array = self.up.T.tocsr()  # To itself and its descendants.
        self.fan, self.sizes = self.children.sum(axis=1), self.down.sum(axis=1)
        self._facts = graph.hierarchy_facts[np.argsort(graph.hierarchy_facts[:, 0], kind="stable")]
        self._starts = np.searchsorted(self._facts[:, 0], np.arange(graph.size + 1))

    def path(self, lower: int, upper: int) -> tuple[IdTriple, ...]:
        """The fewest known triples that lead from a class up to its ancestor."""
        paths: dict[int, tuple[IdTriple, ...]] = {lower: ()}
        reached = [lower]
        for at in reached:
            for _, predicate, above in self._facts[self._starts[at] : self._starts[at + 1]].tolist():
                if above not in paths:
                    paths[above] = (*paths[at], (at, predicate, above))
                    reached.append(above)
            if upper in paths:
                break
        return paths[upper]

    def steps_missing(self, lower: Ids, upper: Ids) -> Floats:
        """How many parents of the upper class the lower one is not yet under."""
        missing: Floats = np.diff(self.parents.indptr)[upper] - overlap(self.parents, upper, self.ancestors, lower)
        return missing

    def among_children(self, values: NDArray[Any]) -> Floats:
        """For each class the mean over its children, drawn towards zero where they are few."""
        mean: Floats = self.children @ values / (self.fan + 1)
        return mean


@dataclass(frozen=True, eq=False)
class Clue(Method):
    """A method that stores nothing: it reads the graph that it is asked about, and the combiner weighs it.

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

    def score(self, graph: Snapshot, triples: Triples) -> Floats:
        lower, upper = graph.derive(Hierarchy).standing_for[triples[:, ::2].T]
        return np.column_stack(self.signals(graph, lower, upper)).astype(np.float32)

    def explain(self, graph: Snapshot, triples: Triples) -> list[Reason | None]:
        return [self.reason(graph, *pair) for pair in graph.derive(Hierarchy).standing_for[triples[:, ::2]].tolist()]


def best_answers(graph: Snapshot, affinity: csr_array, questions: Triples, top: int) -> Triples:
    """New pairs that make no cycle. Those that take a class just one step down are preferred."""
    hierarchy, answers = graph.derive(Hierarchy), []
    for given, open in ((0, 2), (2, 0)):
        asked = questions[questions[:, open] == ANY]
        known = hierarchy.standing_for[asked[:, given]]
        found = (affinity[known] if given == 0 else affinity[:, known].T).tocoo()
        lower, upper = (known[found.row], found.col) if given == 0 else (found.col, known[found.row])
        new = entries(hierarchy.up, lower, upper) + entries(hierarchy.up, upper, lower) == 0
        new &= hierarchy.standing_for[found.col] == found.col
        scores = found.data * new * np.where(hierarchy.steps_missing(lower, upper), 1, 4)
        kept = strongest(csr_array((scores, found.coords), shape=found.shape), top)
        rows, others = kept.nonzero()
        answers.append(asked[rows])
        answers[-1][:, open] = others
    return np.concatenate(answers)


def best_under(graph: Snapshot, scores: csr_array, lower: int, upper: int) -> list[int]:
    """The classes at or under `upper` that `lower` scores above zero, the highest first."""
    found = products(scores, np.array([lower], np.int32), graph.derive(Hierarchy).down, np.array([upper], np.int32))
    order = np.argsort(-found.data, kind="stable")
    classes: list[int] = found.indices[order[found.data[order] > 0]].tolist()
    return classes
