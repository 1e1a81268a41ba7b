"""The asserted and entailed quads of a database, and how those of two generations differ."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

import numpy as np

from kgcomplete.model.document import DEFAULT_GRAPH
from kgcomplete.model.literals import for_oxigraph
from kgcomplete.model.snapshot import Snapshot
from kgcomplete.model.terms import Term
from kgcomplete.model.triples import Ids, Terms, Triples, TripleSet, asking_for_object
from kgcomplete.model.vocabulary import ASSERTED, ENTAILED
from kgcomplete.store import arrays
from kgcomplete.store.manifest import GRAPH, TERMS

_LINES_AT_ONCE = 20_000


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
            affected = TripleSet(asking_for_object(new_ids[lost_values]))
            for name, triples in self.graphs.items():
                values = triples[triples[:, 2] >= self.terms.resources]
                again = values[affected.contains(asking_for_object(values))]
                added[name] = np.concatenate([added[name], again])
        return Facts(self.terms, added), Facts(old.terms, removed)

    def nquads(self) -> list[Iterator[bytes]]:
        """Those of the named graphs, and those of the default graph, which repeats the asserted and the entailed."""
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
        return [_lines(names, part) for part in (named, default)]


def _lines(terms: Sequence[Term], quads: Ids) -> Iterator[bytes]:
    """Whole lines, a few megabytes at a time. Tabs part the terms, which never hold one."""
    if not len(quads):
        return
    line_end = len(terms)
    no_graph = b"\t"  # It comes last, since DEFAULT_GRAPH is -1.
    cells = np.array([*(f"{term}\t".encode() for term in terms), b".\n", no_graph], object)
    for start in range(0, len(quads), _LINES_AT_ONCE):
        lines = np.insert(quads[start : start + _LINES_AT_ONCE], 4, line_end, axis=1)
        yield b"".join(cells[lines.ravel()].tolist())


def save_graph(folder: Path, graph: Snapshot, named: Ids) -> None:
    """`named` is the quads in the user's own graphs."""
    (folder / TERMS).write_bytes("\n".join(graph.terms.names).encode())
    triples = {"asserted": graph.asserted, "entailed": graph.entailed, "background": graph.background}
    arrays.save(folder / GRAPH, {"resources": np.array(graph.size), "named": named[named[:, 3].argsort()], **triples})


def load_terms(terms_path: Path, graph_path: Path) -> Terms:
    return Terms(terms_path.read_bytes().decode().split("\n"), int(arrays.load(graph_path, "resources")["resources"]))
