"""The asserted and entailed quads of a database, and how those of two generations differ."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice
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
    def load(cls, terms: Terms, path: Path) -> "Facts":
        saved = arrays.load(path)
        graphs = {ASSERTED: saved["asserted"], ENTAILED: saved["entailed"]}
        named = saved["named"]  # Sorted by graph.
        ids, starts = np.unique(named[:, 3], return_index=True)
        for id, triples in zip(ids, np.split(named[:, :3], starts)[1:], strict=True):
            graphs[terms[id]] = triples
        return cls(terms, graphs)

    def __len__(self) -> int:
        return sum(map(len, self.graphs.values()))

    def since(self, old: "Facts") -> tuple["Facts", "Facts"]:
        """What to add to the old database, after removing what.

        Oxigraph holds 01 and 1 as one value, so removing either may take the other: the values of a property that
        loses one are all added again.
        """
        new_ids = self.terms.ids(old.terms.names)
        added, removed = dict(self.graphs), dict(old.graphs)
        for name in added.keys() & removed.keys():
            present = TripleSet(added[name])
            rows = present.find(new_ids.take(removed[name]))
            is_new = np.ones(len(present), bool)
            is_new[rows[rows >= 0]] = False
            added[name], removed[name] = present.at(np.flatnonzero(is_new)), removed[name][rows < 0]

        lost = np.concatenate(list(removed.values()))
        lost_values = lost[lost[:, 2] >= old.terms.resources]
        if len(lost_values):
            affected = TripleSet(_without_objects(new_ids[lost_values]))
            for name, triples in self.graphs.items():
                values = triples[triples[:, 2] >= self.terms.resources]
                again = values[affected.contains(_without_objects(values))]
                added[name] = np.concatenate([added[name], again])
        return Facts(self.terms, added), Facts(old.terms, removed)

    def nquads(self) -> list[Iterator[bytes]]:
        """In three parts that take about as long to load.

        One is the default graph, which repeats the asserted and the entailed. The named graphs have twice its indexes.
        """
        in_use = np.zeros(len(self.terms), bool)
        for triples in self.graphs.values():
            in_use[triples] = True
        places = np.cumsum(in_use, dtype=np.int32) - 1
        used = map(self.terms.names.__getitem__, np.flatnonzero(in_use).tolist())
        resources = list(islice(used, int(in_use[: self.terms.resources].sum())))
        names = [*resources, *map(for_oxigraph, used)]

        def quads(graph_ids: dict[Term, int]) -> Ids:
            return np.concatenate([np.insert(places[self.graphs[name]], 3, id, 1) for name, id in graph_ids.items()])

        default = quads({ASSERTED: DEFAULT_GRAPH, ENTAILED: DEFAULT_GRAPH})
        named = quads({name: len(names) + place for place, name in enumerate(self.graphs)})
        names += self.graphs
        return [sources.nquads(names, part) for part in (default, *np.array_split(named, 2))]


def _without_objects(triples: Triples) -> Triples:
    return stack(triples[:, 0], triples[:, 1], ANY)


def save_graph(folder: Path, graph: Snapshot, named: Ids) -> None:
    """`named` is the quads in the user's own graphs."""
    (folder / TERMS).write_bytes("\n".join(graph.terms.names).encode())
    triples = {"asserted": graph.asserted, "entailed": graph.entailed, "background": graph.background}
    arrays.save(folder / GRAPH, {"resources": np.array(graph.size), "named": named[named[:, 3].argsort()], **triples})


def load_terms(terms_path: Path, graph_path: Path) -> Terms:
    return Terms(terms_path.read_bytes().decode().split("\n"), int(arrays.load(graph_path, "resources")["resources"]))
