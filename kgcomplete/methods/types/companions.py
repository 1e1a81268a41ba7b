"""Classes that go together: most directors are also writers."""

from dataclasses import dataclass

from scipy.sparse import csr_array

from kgcomplete.methods.arrivals import per_subject, subjects
from kgcomplete.methods.base import Reason
from kgcomplete.methods.types.reasons import from_own_class
from kgcomplete.methods.types.votes import Ballot, Voting, shares
from kgcomplete.model.matrices import mean_rows
from kgcomplete.model.snapshot import Snapshot


@dataclass(frozen=True, eq=False)
class Companions(Voting):
    """Each of a thing's narrowest classes votes P(class | that class)⁴."""

    floor = 0.3**4

    @per_subject
    def ballots(self, graph: Snapshot) -> dict[str, Ballot]:
        own = subjects(graph).own_types
        votes, surest = graph.derive(self._votes)
        return {"surest classes": Ballot(own, surest, growth=4), "mean class": Ballot(mean_rows(own), votes)}

    def _votes(self, graph: Snapshot) -> tuple[csr_array, csr_array]:
        votes = shares(graph, graph.types, self.classes, 0.005)
        return votes, votes.power(4)

    def reason(self, graph: Snapshot, thing: int, kind: int, voters: list[int]) -> Reason:
        return from_own_class(graph, thing, voters[0], kind)
