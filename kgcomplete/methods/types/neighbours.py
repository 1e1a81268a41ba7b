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
from kgcomplete.model.triples import Triples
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
        trained = self.similar.shape[0]
        stored = csr_array((trained, graph.size), dtype=np.float32)
        if not newcomers(graph):
            stored = csr_array((self.similar.data, self.similar.indices, self.similar.indptr), stored.shape)
        if graph.size == trained:
            return stored
        later = _nearest(self.features, graph.derive(asked_descriptions), graph.derive(Descriptions), trained)
        return vstack([stored, later], format="csr")

    def reason(self, graph: Snapshot, thing: int, kind: int, voters: list[int]) -> Reason:
        text = f"Resembles {listing(map(graph.label, voters))}, known to be in {graph.label(kind)}."
        return Reason(text, memberships(graph, [(voter, kind) for voter in voters]))

    def objections(self, graph: Snapshot, facts: Triples) -> list[Reason | None]:
        return dissent(graph, facts, self._main_ballot(graph).voters, of_classes=False)


def _all_nearest(descriptions: Descriptions) -> csr_array:
    return _nearest(Features.of(descriptions), descriptions, descriptions, 0)


def _nearest(features: Features, asked: Descriptions, known: Descriptions, start: int) -> csr_array:
    """For the rows from `start` on. Searching only the strongest entries keeps the time linear in the rows."""
    vectors = features.matrix(asked)
    others = features.matrix(known)
    index = features.strongest_holders(known)
    parts = []
    for first in range(start, vectors.shape[0], _CHUNK):
        near = strongest(strongest(vectors[first : first + _CHUNK], _FEATURES_A_THING) @ index, _NEIGHBOURS + 1)
        rows = first + near.tocoo().row
        near.data = vectors[rows].multiply(others[near.indices]).sum(axis=1) * (rows != near.indices)
        parts.append(near)
    return vstack(parts, format="csr", dtype=np.float32)
