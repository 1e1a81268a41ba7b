"""A thing is likely to have the classes of the things most like it."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy.sparse import csr_array, vstack

from kgcomplete.methods.base import Reason
from kgcomplete.methods.descriptions import Descriptions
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
_THINGS_A_FEATURE = 60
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

    def ballots(self, graph: Snapshot) -> dict[str, Ballot]:
        known = csr_array(
            (self.similar.data, self.similar.indices, self.similar.indptr), (self.similar.shape[0], graph.size)
        )
        if graph.size > known.shape[0]:
            known = vstack(
                [known, _nearest(self.features.matrix(graph.derive(Descriptions)), known.shape[0])], format="csr"
            )
        similar = at_least(scale_columns(known, graph.derive(is_typed)), 1e-6)
        members = graph.types[:, self.classes]
        return {
            "share of the near": Ballot(mean_rows(similar.power(2)), members),
            "share of the nearest": Ballot(mean_rows(similar.power(6)), members),
            "summed likeness": Ballot(similar.power(4), members),
        }

    def reason(self, graph: Snapshot, thing: int, kind: int, voters: list[int]) -> Reason:
        text = f"Resembles {listing(map(graph.label, voters))}, known to be in {graph.label(kind)}."
        return Reason(text, memberships(graph, [(voter, kind) for voter in voters]))

    def objections(self, graph: Snapshot, facts: Triples) -> list[Reason | None]:
        return dissent(graph, facts, self._main_ballot(graph).voters, of_classes=False)


def _all_nearest(descriptions: Descriptions) -> csr_array:
    return _nearest(Features.of(descriptions).matrix(descriptions), 0)


def _nearest(vectors: csr_array, start: int) -> csr_array:
    """For the rows from `start` on. Searching only the strongest entries keeps the time linear in the rows."""
    index = strongest(vectors.T.tocsr(), _THINGS_A_FEATURE)
    parts = []
    for first in range(start, vectors.shape[0], _CHUNK):
        near = strongest(strongest(vectors[first : first + _CHUNK], _FEATURES_A_THING) @ index, _NEIGHBOURS + 1)
        rows = first + near.tocoo().row
        near.data = vectors[rows].multiply(vectors[near.indices]).sum(axis=1) * (rows != near.indices)
        parts.append(near)
    return vstack(parts, format="csr", dtype=np.float32)
