"""The classes of what a thing is linked to: whoever plays for a football club is a footballer."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array, hstack

from kgcomplete.methods.base import Reason
from kgcomplete.methods.expectations import Expectations, usual_traits
from kgcomplete.methods.features import Features
from kgcomplete.methods.types.reasons import memberships, record
from kgcomplete.methods.types.votes import Ballot, Voting, shares
from kgcomplete.model.matrices import indicator, mean_rows, ones_where, row_of, strongest
from kgcomplete.model.snapshot import Snapshot
from kgcomplete.model.triples import Floats, Triples

_CLASSES_A_RELATIVE = 2


@dataclass(frozen=True)
class _Roles:
    """A role is a relation, its direction, and a class of the thing at its other end."""

    played: csr_array  # Resources × roles.
    players: csr_array  # The same, transposed.
    keys: NDArray[np.int64]  # (2 × property + 1 if backwards) × resources + class.
    ends: csr_array  # Resources × rows of the links, forwards and then backwards.


@dataclass(frozen=True, eq=False)
class Relatives(Voting):
    """SDType (Paulheim and Bizer 2013), with each relation told apart by the class at its other end."""

    floor = 0.3**4

    def ballots(self, graph: Snapshot) -> list[Ballot]:
        played, links = graph.derive(_roles).played, graph.matrix(graph.links)
        votes = shares(graph, played, self.classes, 0.1)
        return [
            Ballot(played, votes.power(4), growth=4),
            Ballot(mean_rows(played), votes),
            Ballot(mean_rows(ones_where(links + links.T)), graph.types[:, self.classes]),
        ]

    def score(self, graph: Snapshot, triples: Triples) -> Floats:
        unmet = graph.derive(_expectations).unmet(triples[:, 2], triples[:, 0])
        return np.column_stack([super().score(graph, triples), unmet])

    def reason(self, graph: Snapshot, thing: int, kind: int, voters: list[int]) -> Reason:
        roles = graph.derive(_roles)
        step, far_kind = divmod(int(roles.keys[voters[0]]), graph.size)
        relation, backwards = divmod(step, 2)
        links = graph.links[row_of(roles.ends, thing) % len(graph.links)]
        links = links[(links[:, 1] == relation) & (links[:, 2 * backwards] == thing)].tolist()
        s, p, o = next(link for link in links if far_kind in row_of(graph.types, link[2 - 2 * backwards]))
        other = s if backwards else o
        fact = f"Is the '{graph.label(p)}' of" if backwards else f"Its '{graph.label(p)}' is"
        peers, share = record(graph, row_of(roles.players, voters[0]), kind)
        text = f"{fact} {graph.label(other)} ({graph.label(far_kind)}), and {peers}."
        return Reason(text, ((s, p, o), *memberships(graph, [(other, far_kind)])), share)


def _expectations(graph: Snapshot) -> Expectations:
    """Of a class's members: their roles, and whatever is observed of them."""
    held = hstack([graph.derive(_roles).played, Features.fit(graph).present(graph)], format="csr")
    return Expectations(usual_traits(graph.members, held), held)


def _roles(graph: Snapshot) -> _Roles:
    s, p, o = graph.links.T.astype(np.int64)
    near, steps, far = np.concatenate([s, o]), np.concatenate([2 * p, 2 * p + 1]), np.concatenate([o, s])
    own = graph.own_types
    # Where things have many classes, the commonest tell the most for the least work.
    kinds = strongest(csr_array(own * own.sum(axis=0)), _CLASSES_A_RELATIVE)[far].tocoo()
    keys, role = np.unique(steps[kinds.row] * graph.size + kinds.col, return_inverse=True)
    played = indicator(near[kinds.row], role, (graph.size, len(keys)))
    return _Roles(played, played.T.tocsr(), keys, indicator(near, np.arange(len(near)), (graph.size, len(near))))
