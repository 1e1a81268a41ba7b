"""Types from what a name and description mean to a pretrained sentence encoder."""

from dataclasses import dataclass
from typing import Self

from kgcomplete.methods.arrivals import per_subject
from kgcomplete.methods.base import Reason, Signals
from kgcomplete.methods.descriptions import Descriptions, asked_descriptions
from kgcomplete.methods.encoding.meanings import TEMPERATURES, Meanings, softened
from kgcomplete.methods.encoding.reader import Reader
from kgcomplete.methods.types.reasons import memberships
from kgcomplete.methods.types.votes import Ballot, Voting, density, inhabited, is_typed
from kgcomplete.model.matrices import at_least, scale_columns
from kgcomplete.model.settings import Options
from kgcomplete.model.snapshot import Snapshot
from kgcomplete.model.triples import Triples
from kgcomplete.model.wording import listing


@dataclass(frozen=True, eq=False)
class TypeEncoder(Voting):
    """The things whose texts are closest in meaning vote for their classes."""

    reader: Reader
    floor = 0.05

    @classmethod
    def fit(cls, graph: Snapshot, options: Options, earlier: Self | None = None) -> Self:
        reader = graph.derive(Descriptions).derive(Reader.of_passages)
        return cls(inhabited(graph), density(graph), reader)

    @per_subject
    def ballots(self, graph: Snapshot) -> dict[str, Ballot]:
        nearest = self.reader.nearest(graph.derive(asked_descriptions), graph.derive(Descriptions))
        typed = at_least(scale_columns(nearest, graph.derive(is_typed)), 1e-6)
        members = graph.derive(self._known)
        shares = {name: Ballot(softened(typed, temperature), members) for name, temperature in TEMPERATURES.items()}
        return shares | {"summed likeness": Ballot(typed.power(4), members)}

    def score(self, graph: Snapshot, triples: Triples) -> Signals:
        things, _, classes = triples.T
        asked = self.reader.passages(graph.derive(asked_descriptions))
        known = self.reader.passages(graph.derive(Descriptions))
        return super().score(graph, triples) | {
            "regression": asked.products(things, graph.derive(self._regression), classes) / self.density,
            "likeness to its members": asked.products(things, graph.derive(self._centres), classes),
            "likeness to the class": asked.products(things, known, classes),
        }

    def _centres(self, graph: Snapshot) -> Meanings:
        return self.reader.passages(graph.derive(Descriptions)).summed(graph.members)

    def _regression(self, graph: Snapshot) -> Meanings:
        return self.reader.passages(graph.derive(Descriptions)).regression(graph.types)

    def reason(self, graph: Snapshot, thing: int, kind: int, voters: list[int]) -> Reason:
        text = f"It is close in meaning to {listing(map(graph.label, voters))}, known to be in {graph.label(kind)}."
        return Reason(text, memberships(graph, [(voter, kind) for voter in voters]))
