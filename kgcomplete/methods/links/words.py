"""The words of each resource, for seeing whether one mentions another."""

from collections import defaultdict
from itertools import chain, count

import numpy as np

from kgcomplete.methods.excerpt import Excerpt
from kgcomplete.methods.text import words
from kgcomplete.model.matrices import indicator
from kgcomplete.model.snapshot import Snapshot
from kgcomplete.model.triples import Ids, Triples


class BagsOfWords(Excerpt):
    """Resources × words, of ones: `names` for their names, and `texts` for their names and all their literals."""

    @staticmethod
    def part(graph: Snapshot) -> tuple[Triples]:
        return (graph.attributes,)

    def __init__(self, graph: Snapshot) -> None:
        super().__init__(graph)
        columns = defaultdict[str, int](count().__next__)

        def cells(owners: Ids, terms: Ids) -> Ids:
            """The rows and columns that give each owner the words of its term."""
            found = [[columns[word] for word in words(graph.label(term))] for term in terms.tolist()]
            return np.stack([owners.repeat(list(map(len, found))), np.fromiter(chain.from_iterable(found), np.int32)])

        iris = np.flatnonzero(graph.terms.is_iri).astype(np.int32)
        in_names = cells(iris, iris)
        in_texts = np.hstack([in_names, cells(graph.attributes[:, 0], graph.attributes[:, 2])])
        shape = graph.size, len(columns)
        self.names = indicator(in_names[0], in_names[1], shape)
        self.texts = indicator(in_texts[0], in_texts[1], shape)

    def described(self) -> tuple[Ids, Triples]:
        [attributes] = self._part
        return np.flatnonzero(self.terms.is_iri).astype(np.int32), attributes
