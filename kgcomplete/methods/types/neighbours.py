"""A thing is likely to have the classes of the things most like it."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy.sparse import csr_array, vstack

from kgcomplete.methods.arrivals import newcomers, per_subject
from kgcomplete.methods.base import Reason
from kgcomplete.methods.descriptions import Descriptions, asked_descriptions
from kgcomplete.methods.dissent import dissent
from kgcomplete.methods.features import Features
from kgcomplete.methods.types.reasons import memberships
from kgcomplete.methods.types.votes import Ballot, Voting, density, inhabited, is_typed
from kgcomplete.model.matrices import at_least, mean_rows, scale_columns, strongest
from kgcomplete.model.settings import Options
from kgcomplete.model.snapshot import Snapshot
from kgcomplete.model.triples import Ids, Triples
from kgcomplete.model.wording import listing

_NEIGHBOURS = 40
_FEATURES_A_THING = 30
_CHUNK = 1000


@dataclass(frozen=True, eq=False)
class NearestNeighbours(Voting):
    features: Features
    similar: csr_array  # Resources × resources: the cosine to each one's nearest.
    floor = 0.05

    @classmethod
    def fit(cls, graph: Snapshot, options: Options, earlier: Self | None = None) -> Self:
        similar = graph.derive(Descriptions).derive(_all_nearest)
        return cls(inhabited(graph), density(graph), Features.fit(graph), similar)

    @per_subject
    def ballots(self, graph: Snapshot) -> dict[str, Ballot]:
        similar = at_least(scale_columns(self._nearest(graph), graph.derive(is_typed)), 1e-6)
        members = graph.derive(self._known)
        return {
            "share of the near": Ballot(mean_rows(similar.power(2)), members),
            "share of the nearest": Ballot(mean_rows(similar.power(6)), members),
            "summed likeness": Ballot(similar.power(4), members),
        }

    def _nearest(self, graph: Snapshot) -> csr_array:
        """Those that were stored, and then those of the resources that came later."""
        asked, known = graph.derive(asked_descriptions), graph.derive(Descriptions)
        if new := newcomers(graph):
            return _nearest(self.features, asked, known, new.asked)
        trained = self.similar.shape[0]
        starts = np.pad(self.similar.indptr, (0, graph.size - trained), "edge")
        stored = csr_array((self.similar.data, self.similar.indices, starts), (graph.size, graph.size))
        if graph.size == trained:
            return stored
        return stored + _nearest(self.features, asked, known, np.arange(trained, graph.size, dtype=np.int32))

    def reason(self, graph: Snapshot, thing: int, kind: int, voters: list[int]) -> Reason:
        text = f"Resembles {listing(map(graph.label, voters))}, known to be in {graph.label(kind)}."
        return Reason(text, memberships(graph, [(voter, kind) for voter in voters]))

    def objections(self, graph: Snapshot, facts: Triples) -> list[Reason | None]:
        return dissent(graph, facts, self._main_ballot(graph).voters, of_classes=False)


def _all_nearest(descriptions: Descriptions) -> csr_array:
    everything = np.arange(descriptions.size, dtype=np.int32)
    return _nearest(Features.of(descriptions), descriptions, descriptions, everything)


def _nearest(features: Features, asked: Descriptions, known: Descriptions, things: Ids) -> csr_array:
    """With rows for these things, which are sorted. Searching only the strongest entries keeps the time linear."""
    vectors = features.matrix(asked)
    others = features.matrix(known)
    index = features.strongest_holders(known)
    parts = []
    for start in range(0, len(things), _CHUNK):
        chunk = things[start : start + _CHUNK]
        near = strongest(strongest(vectors[chunk], _FEATURES_A_THING) @ index, _NEIGHBOURS + 1)
        rows = chunk[near.tocoo().row]
        near.data = vectors[rows].multiply(others[near.indices]).sum(axis=1) * (rows != near.indices)
        parts.append(near)
    found = vstack(parts, format="csr", dtype=np.float32)
    starts = found.indptr[np.searchsorted(things, np.arange(asked.size + 1))]
    return csr_array((found.data, found.indices, starts), (asked.size, known.size))
