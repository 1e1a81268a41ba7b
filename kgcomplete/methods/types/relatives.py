"""The classes of what a thing is linked to: whoever plays for a football club is a footballer."""

from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array, hstack

from kgcomplete.methods.arrivals import newcomers, per_subject, subjects
from kgcomplete.methods.base import Reason, Signals
from kgcomplete.methods.descriptions import Descriptions, asked_descriptions
from kgcomplete.methods.expectations import Expectations, usual_traits
from kgcomplete.methods.features import Features
from kgcomplete.methods.roles import Roles, main_classes
from kgcomplete.methods.types.reasons import memberships, record
from kgcomplete.methods.types.votes import Ballot, Voting, shares
from kgcomplete.model.matrices import indicator, mean_rows, ones_where, row_of
from kgcomplete.model.snapshot import Snapshot
from kgcomplete.model.triples import Triples, stack


@dataclass(frozen=True, eq=False)
class Relatives(Voting):
    """SDType (Paulheim and Bizer 2013), with each relation told apart by the class at its other end."""

    floor = 0.3**4

    @per_subject
    def ballots(self, graph: Snapshot) -> dict[str, Ballot]:
        asked = subjects(graph)
        played = graph.derive(_played_by_asked)
        links = asked.matrix(asked.links)
        votes, surest = graph.derive(self._votes)
        return {
            "surest roles": Ballot(played, surest, growth=4),
            "mean role": Ballot(mean_rows(played), votes),
            "share of linked things": Ballot(mean_rows(ones_where(links + links.T)), asked.derive(self._known)),
        }

    def _votes(self, graph: Snapshot) -> tuple[csr_array, csr_array]:
        votes = shares(graph, graph.derive(_roles).played, self.classes, 0.1)
        return votes, votes.power(4)

    def score(self, graph: Snapshot, triples: Triples) -> Signals:
        unmet = graph.derive(_expected_of_asked).unmet(triples[:, 2], triples[:, 0])
        return super().score(graph, triples) | {"lacks what members have": unmet}

    def reason(self, graph: Snapshot, thing: int, kind: int, voters: list[int]) -> Reason:
        roles = graph.derive(_roles)
        role = voters[0]
        relation, backwards = divmod(int(roles.steps[role]), 2)
        far_class = int(roles.classes[role])
        near_end, far_end = (2, 0) if backwards else (0, 2)
        asked = subjects(graph)
        links = asked.links[row_of(asked.derive(_links_by_thing), thing)]
        links = links[(links[:, 1] == relation) & (links[:, near_end] == thing)].tolist()
        s, p, o = next(link for link in links if far_class in row_of(asked.types, link[far_end]))
        other = s if backwards else o
        fact = f"Is the '{graph.label(p)}' of" if backwards else f"Its '{graph.label(p)}' is"
        peers, share = record(graph, row_of(graph.derive(_players), role), kind)
        text = f"{fact} {graph.label(other)} ({graph.label(far_class)}), and {peers}."
        return Reason(text, ((s, p, o), *memberships(graph, [(other, far_class)])), share)


@per_subject
def _expected_of_asked(graph: Snapshot) -> Expectations:
    expectations = graph.derive(_expectations)
    if not newcomers(graph):
        return expectations
    observed = Features.fit(graph).present(graph.derive(asked_descriptions))
    return expectations.of_others(hstack([graph.derive(_played_by_asked), observed], format="csr"))


def _expectations(graph: Snapshot) -> Expectations:
    """Of a class's members: their roles, and whatever is observed of them."""
    observed = Features.fit(graph).present(graph.derive(Descriptions))
    held = hstack([graph.derive(_roles).played, observed], format="csr")
    return Expectations(usual_traits(graph.members, held), held)


def _roles(graph: Snapshot) -> Roles:
    return _roles_among(graph, graph)


@per_subject
def _played_by_asked(graph: Snapshot) -> csr_array:
    roles, new = graph.derive(_roles), newcomers(graph)
    return roles.played_in(_roles_among(new, graph)) if new else roles.played


def _roles_among(some: Snapshot, graph: Snapshot) -> Roles:
    s, p, o = some.links.T
    edges = np.concatenate([stack(s, 2 * p, o), stack(o, 2 * p + 1, s)])
    return Roles.of(edges, main_classes(some, graph.own_types.sum(axis=0)))


def _players(graph: Snapshot) -> csr_array:
    return graph.derive(_roles).played.T.tocsr()


def _links_by_thing(graph: Snapshot) -> csr_array:
    """From each resource to the rows of the links that it is an end of."""
    rows = np.arange(len(graph.links)).repeat(2)
    return indicator(graph.links[:, ::2].ravel(), rows, (graph.size, len(graph.links)))
