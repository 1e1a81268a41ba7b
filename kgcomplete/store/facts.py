"""The asserted and entailed quads of a database, and how those of two generations differ."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from kgcomplete.model.document import DEFAULT_GRAPH
from kgcomplete.model.literals import for_oxigraph
from kgcomplete.model.snapshot import Snapshot
from kgcomplete.model.terms import Term
from kgcomplete.model.triples import Ids, Terms, Triples, TripleSet
from kgcomplete.model.vocabulary import ASSERTED, ENTAILED
from kgcomplete.store import arrays, sources
from kgcomplete.store.manifest import GRAPH, TERMS


@dataclass(frozen=True)
class Facts:
    terms: Terms
    graphs: dict[Term, Triples]

    @classmethod
    def load(cls, terms_path: Path, graph_path: Path) -> "Facts":
        saved = arrays.load(graph_path)
        terms = Terms(terms_path.read_bytes().decode().split("\n"), int(saved["resources"]))
        ids, starts = np.unique(saved["named"][:, 3], return_index=True)
        own = zip([terms[id] for id in ids], np.split(saved["named"][:, :3], starts)[1:], strict=True)
        return cls(terms, {ASSERTED: saved["asserted"], ENTAILED: saved["entailed"], **dict(own)})

    def __len__(self) -> int:
        return sum(map(len, self.graphs.values()))

    def __sub__(self, other: "Facts") -> "Facts":
        theirs, graphs = other.terms.ids(self.terms.names), dict(self.graphs)
        for name in graphs.keys() & other.graphs.keys():
            graphs[name] = graphs[name][~TripleSet(other.graphs[name]).contains(theirs[graphs[name]])]
        return Facts(self.terms, graphs)

    def since(self, old: "Facts") -> tuple["Facts", "Facts"]:
        """What to add to the old database, after removing what.

        Oxigraph holds 01 and 1 as one value, so removing either may take the other: the values of a property that
        loses one are all added again.
        """
        added, removed = self - old, old - self
        lost = np.concatenate(list(removed.graphs.values()))
        if len(lost := lost[lost[:, 2] >= old.terms.resources]):
            places = TripleSet(self.terms.ids(old.terms.names)[lost] * (1, 1, 0))
            for name, triples in self.graphs.items():
                again = triples[(triples[:, 2] >= self.terms.resources) & places.contains(triples * (1, 1, 0))]
                added.graphs[name] = np.concatenate([added.graphs[name], again])
        return added, removed

    def nquads(self) -> tuple[Iterator[bytes], Iterator[bytes]]:
        """Those of the named graphs, and those of the default graph, which repeats the asserted and entailed."""

        def quads(graphs: dict[Term, int]) -> Iterator[bytes]:
            rows = [np.pad(self.graphs[name], ((0, 0), (0, 1)), constant_values=id) for name, id in graphs.items()]
            return sources.nquads([*names, *self.graphs], np.concatenate(rows))

        resources = self.terms.resources
        names = self.terms.names[:resources] + list(map(for_oxigraph, self.terms.names[resources:]))
        named = {name: len(self.terms) + place for place, name in enumerate(self.graphs)}
        return quads(named), quads({ASSERTED: DEFAULT_GRAPH, ENTAILED: DEFAULT_GRAPH})


def save_graph(folder: Path, graph: Snapshot, named: Ids) -> None:
    """`named` is the quads in the user's own graphs."""
    (folder / TERMS).write_bytes("\n".join(graph.terms.names).encode())
    triples = {"asserted": graph.asserted, "entailed": graph.entailed, "background": graph.background}
    arrays.save(folder / GRAPH, {"resources": np.array(graph.size), "named": named[named[:, 3].argsort()], **triples})
