"""A thing belongs to a class if it lies where the class's members lie, and its parent's others do not."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from kgcomplete.methods.arrivals import newcomers, per_subject
from kgcomplete.methods.base import Method, Reason, Signals
from kgcomplete.methods.descriptions import Descriptions, asked_descriptions
from kgcomplete.methods.features import Features
from kgcomplete.methods.spaces.descent import descend, members_of, signals
from kgcomplete.methods.spaces.geometry import Space, fit_spaces
from kgcomplete.methods.spaces.induction import Induction
from kgcomplete.methods.spaces.reasons import Profile, profile, reasons
from kgcomplete.model.settings import Options
from kgcomplete.model.snapshot import Snapshot
from kgcomplete.model.triples import ANY, Triples, stack


@dataclass(frozen=True, eq=False)
class Spaces(Method):
    """Only the geometry is stored. Things and classes are placed in it when asked about, so new ones are too."""

    reads_subjects = True

    features: Features
    spaces: list[Space]

    @classmethod
    def fit(cls, graph: Snapshot, options: Options, earlier: Self | None = None) -> Self:
        features = Features.fit(graph)
        return earlier or cls(
            features, fit_spaces(features.matrix(graph.derive(Descriptions)), graph.types, options.seed)
        )

    @per_subject
    def induction(self, graph: Snapshot) -> Induction:
        induction, new = graph.derive(self._induction), newcomers(graph)
        if not new:
            return induction
        return induction.asked_about(self.features.matrix(graph.derive(asked_descriptions)), new.types)

    def _induction(self, graph: Snapshot) -> Induction:
        return Induction(self.spaces, self.features.matrix(graph.derive(Descriptions)), graph.types, graph.ancestors)

    def propose(self, graph: Snapshot, questions: Triples, top: int) -> Triples:
        induction = graph.derive(self.induction)
        things = questions[questions[:, 2] == ANY]
        rows, classes = descend(induction, things[:, 0], top)
        proposed = [stack(things[rows, 0], things[rows, 1], classes)]
        for _, predicate, kind in questions[questions[:, 0] == ANY].tolist():
            proposed.append(stack(members_of(induction, kind, top), predicate, kind))
        return np.concatenate(proposed)

    def score(self, graph: Snapshot, triples: Triples) -> Signals:
        return signals(graph.derive(self.induction), triples[:, 0], triples[:, 2])

    def explain(self, graph: Snapshot, triples: Triples) -> list[Reason | None]:
        return reasons(graph, self.features, graph.derive(self.induction), triples[:, 0], triples[:, 2])

    def profile(self, graph: Snapshot, thing: int, kind: int, top: int = 6) -> Profile | None:
        """The quality dimensions that weigh most on whether the thing is of the kind. None for an empty class."""
        return profile(graph, self.features, graph.derive(self.induction), thing, kind, top)
