"""One word or fact can settle a type: whatever has a 'runtime' is a film."""

from dataclasses import dataclass
from typing import Self

from scipy.sparse import csr_array

from kgcomplete.methods.arrivals import per_subject
from kgcomplete.methods.base import Reason
from kgcomplete.methods.descriptions import Descriptions, asked_descriptions
from kgcomplete.methods.features import Features
from kgcomplete.methods.types.reasons import record, speaks_for
from kgcomplete.methods.types.votes import Ballot, Voting, density, inhabited, shares
from kgcomplete.model.matrices import at_least, row_of, scale_columns
from kgcomplete.model.settings import Options
from kgcomplete.model.snapshot import Snapshot

_GROUPS = {
    "words": ("word",),
    "opening words": ("opening",),
    "name": ("name", "first", "ending", "shape"),
    "head nouns": ("head", "genus"),
    "properties": ("has", "of"),
    "values": ("to", "from", "value"),
}


@dataclass(frozen=True, eq=False)
class Cues(Voting):
    """Each feature votes P(class | feature)⁴, so that the sum is led by the surest."""

    features: Features
    floor = 0.2**4

    @classmethod
    def fit(cls, graph: Snapshot, options: Options, earlier: Self | None = None) -> Self:
        return cls(inhabited(graph), density(graph), Features.fit(graph))

    @per_subject
    def ballots(self, graph: Snapshot) -> dict[str, Ballot]:
        present = self.features.present(graph.derive(asked_descriptions))
        votes = graph.derive(self._votes)
        ballots = {"all features": Ballot(present, votes, growth=4)}
        for name, kinds in _GROUPS.items():
            voters = at_least(scale_columns(present, self.features.of_kinds(*kinds)), 1)
            ballots[name] = Ballot(voters, votes, growth=4)
        return ballots

    def _votes(self, graph: Snapshot) -> csr_array:
        return shares(graph, self.features.present(graph.derive(Descriptions)), self.classes, 0.08).power(4)

    def is_quotable(self, graph: Snapshot, thing: int, kind: int, voter: int) -> bool:
        return speaks_for(graph, self.features, voter, thing, kind)

    def reason(self, graph: Snapshot, thing: int, kind: int, voters: list[int]) -> Reason:
        cue = voters[0]
        peers = row_of(self.features.holders(graph.derive(Descriptions)), voters[0])
        counts, share = record(graph, peers, kind)
        text = f"{self.features.clause(graph, cue)}, and {counts}."
        return Reason(text[0].upper() + text[1:], self.features.evidence(graph, thing, [cue]), share)
