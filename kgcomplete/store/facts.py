"""The asserted and entailed quads of a database, and how those of two generations differ."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from kgcomplete.model.document import DEFAULT_GRAPH
from kgcomplete.model.literals import for_oxigraph
from kgcomplete.model.snapshot import Snapshot
from kgcomplete.model.terms import Term
from kgcomplete.model.triples import ANY, Ids, Terms, Triples, TripleSet, stack
from kgcomplete.model.vocabulary import ASSERTED, ENTAILED
from kgcomplete.store import arrays, sources
from kgcomplete.store.manifest import GRAPH, TERMS


@dataclass(frozen=True)
class Facts:
    """Triples by the name of their graph."""

    terms: Terms
    graphs: dict[Term, Triples]

    @classmethod
    def load(cls, terms_path: Path, graph_path: Path) -> "Facts":
        saved = arrays.load(graph_path)
        terms = Terms(terms_path.read_bytes().decode().split("\n"), int(saved["resources"]))
        graphs = {ASSERTED: saved["asserted"], ENTAILED: saved["entailed"]}
        named = saved["named"]  # Sorted by graph.
        ids, starts = np.unique(named[:, 3], return_index=True)
        for id, triples in zip(ids, np.split(named[:, :3], starts)[1:], strict=True):
            graphs[terms[id]] = triples
        return cls(terms, graphs)

    def __len__(self) -> int:
        return sum(map(len, self.graphs.values()))

    def __sub__(self, other: "Facts") -> "Facts":
        their_ids = other.terms.ids(self.terms.names)
        graphs = dict(self.graphs)
        for name in graphs.keys() & other.graphs.keys():
            is_shared = TripleSet(other.graphs[name]).contains(their_ids[graphs[name]])
            graphs[name] = graphs[name][~is_shared]
        return Facts(self.terms, graphs)

    def since(self, old: "Facts") -> tuple["Facts", "Facts"]:
        """What to add to the old database, after removing what.

        Oxigraph holds 01 and 1 as one value, so removing either may take the other: the values of a property that
        loses one are all added again.
        """
        added, removed = self - old, old - self
        lost = np.concatenate(list(removed.graphs.values()))
        lost_values = lost[lost[:, 2] >= old.terms.resources]
        if len(lost_values):
            new_ids = self.terms.ids(old.terms.names)
            affected = TripleSet(_without_objects(new_ids[lost_values]))
            for name, triples in self.graphs.items():
                values = triples[triples[:, 2] >= self.terms.resources]
                again = values[affected.contains(_without_objects(values))]
                added.graphs[name] = np.concatenate([added.graphs[name], again])
        return added, removed

    def nquads(self) -> tuple[Iterator[bytes], Iterator[bytes]]:
        """Those of the named graphs, and those of the default graph, which repeats the asserted and entailed."""
        resources = self.terms.resources
        literals = map(for_oxigraph, self.terms.names[resources:])
        names = [*self.terms.names[:resources], *literals, *self.graphs]

        def quads(graph_ids: dict[Term, int]) -> Iterator[bytes]:
            rows = [np.insert(self.graphs[name], 3, id, axis=1) for name, id in graph_ids.items()]
            return sources.nquads(names, np.concatenate(rows))

        named = {name: len(self.terms) + place for place, name in enumerate(self.graphs)}
        return quads(named), quads({ASSERTED: DEFAULT_GRAPH, ENTAILED: DEFAULT_GRAPH})


def _without_objects(triples: Triples) -> Triples:
    return stack(triples[:, 0], triples[:, 1], ANY)


def save_graph(folder: Path, graph: Snapshot, named: Ids) -> None:
    """`named` is the quads in the user's own graphs."""
    (folder / TERMS).write_bytes("\n".join(graph.terms.names).encode())
    triples = {"asserted": graph.asserted, "entailed": graph.entailed, "background": graph.background}
    arrays.save(folder / GRAPH, {"resources": np.array(graph.size), "named": named[named[:, 3].argsort()], **triples})
