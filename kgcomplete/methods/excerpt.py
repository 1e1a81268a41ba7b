"""What methods read from a part of the graph, such as its texts, which trials then need not read again."""

from abc import ABC, abstractmethod
from collections.abc import Iterable

import numpy as np

from kgcomplete.model.memo import Derivable, Memo
from kgcomplete.model.snapshot import Snapshot, label_of
from kgcomplete.model.triples import Ids, Triples


class Excerpt(Derivable, ABC):
    """A method gets one with `graph.derive(TheExcerpt)`, and keeps what follows from it alone with its `derive`.

    It does not refer to its graph, so it can serve every graph over the same terms that has the same `part`.
    """

    def __init__(self, graph: Snapshot) -> None:
        self._memo = Memo()
        self._part = self.part(graph)
        self._labels = graph.labels
        self.terms = graph.terms
        self.size = graph.size
        self.settings = graph.settings

    @staticmethod
    @abstractmethod
    def part(graph: Snapshot) -> tuple[Ids, ...]:
        """All that it reads of a graph, besides the terms and their labels."""

    @abstractmethod
    def described(self) -> tuple[Ids, Triples]:
        """The resources that it is about, and triples that include their literal values."""

    def label(self, id: int) -> str:
        return label_of(self.terms, self._labels, id)

    def fits(self, graph: Snapshot) -> bool:
        return graph.terms is self.terms and all(map(np.array_equal, self._part, self.part(graph)))


def hand_over(excerpts: Iterable[Excerpt], graph: Snapshot) -> None:
    """Gives a trial's graph those that hiding left unchanged. It reads the others anew when a method asks."""
    for excerpt in excerpts:
        if excerpt.fits(graph):
            graph.remember(type(excerpt), excerpt)
