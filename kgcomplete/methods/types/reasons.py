"""The counts and triples that reasons for a type quote."""

import math

import numpy as np

from kgcomplete.methods.arrivals import subjects
from kgcomplete.methods.base import Reason
from kgcomplete.methods.descriptions import Descriptions
from kgcomplete.methods.features import Features
from kgcomplete.methods.types.votes import is_typed, nearest_parent, typed_things
from kgcomplete.model.matrices import row_of
from kgcomplete.model.snapshot import Snapshot
from kgcomplete.model.triples import ANY, Ids, IdTriple, TripleSet

_CLEARLY = 3  # Standard errors.
_SAMPLE = 1000  # Things with a feature, enough to judge it by.


def speaks_for(graph: Snapshot, features: Features, feature: int, thing: int, kind: int) -> bool:
    """A model also leans on features that are incidental, or that everything has, and these make no reason.

    A feature must set the class apart within the nearest wider class that the thing is known to be in.
    """
    known = row_of(subjects(graph).types, thing).tolist()
    parents = graph.derive(nearest_parent)
    wider = int(parents[kind])
    while wider != ANY and wider not in known:
        wider = int(parents[wider])
    verdicts = graph.derive(_verdicts)
    case = (features, feature, wider, kind)
    if case not in verdicts:
        verdicts[case] = _sets_apart(graph, *case)
    return verdicts[case]


def _verdicts(graph: Snapshot) -> dict[tuple[Features, int, int, int], bool]:
    """Filled as they are reached. Many things are typed for the same reason."""
    return {}


def _sets_apart(graph: Snapshot, features: Features, feature: int, wider: int, kind: int) -> bool:
    holders = row_of(features.holders(graph.derive(Descriptions)), feature)
    members = row_of(graph.members, kind)
    holders = holders[:: 1 + len(holders) // _SAMPLE]
    everyone = graph.derive(typed_things) if wider == ANY else row_of(graph.members, wider)
    hits = _common(holders, members)
    peers = _common(holders, everyone)
    usual = len(members) / len(everyone)
    by_chance = peers * usual + _CLEARLY * math.sqrt(peers * usual * (1 - usual))
    return hits >= max(2, by_chance, peers * min(usual + 0.1, (1 + usual) / 2))


def record(graph: Snapshot, peers: Ids, kind: int) -> tuple[str, float]:
    """How many of the peers are in the class: in words, and as a share of those that have a type."""
    hits = _common(peers, row_of(graph.members, kind))
    typed = int(graph.derive(is_typed)[peers].sum())
    text = f"of {typed:,} typed things like that, {_are_in(graph, hits, kind)}"
    if len(peers) - typed > 1:
        text += f" ({len(peers) - typed:,} more have no type)"
    return text, hits / max(typed, 1)


def from_own_class(graph: Snapshot, thing: int, own: int, kind: int) -> Reason:
    peers = row_of(graph.members, own)
    hits = _common(peers, row_of(graph.members, kind))
    text = f"It is in {graph.label(own)}, and of the {len(peers):,} things there, {_are_in(graph, hits, kind)}."
    return Reason(text, memberships(graph, [(thing, own)]), hits / len(peers))


def _are_in(graph: Snapshot, count: int, kind: int) -> str:
    return f"{count:,} {'is' if count == 1 else 'are'} in {graph.label(kind)}"


def _common(first: Ids, second: Ids) -> int:
    """Of two sorted sets, in time that follows the smaller."""
    few, many = sorted((first, second), key=len)
    return int(np.count_nonzero(many.take(many.searchsorted(few), mode="clip") == few))


def memberships(graph: Snapshot, pairs: list[tuple[int, int]]) -> tuple[IdTriple, ...]:
    """The known triples that put these things in these classes."""
    facts, properties = graph.derive(_type_facts)
    possible = np.array([(thing, p, kind) for thing, kind in pairs for p in properties], np.int32).reshape(-1, 3)
    return tuple((s, p, o) for s, p, o in possible[facts.contains(possible)].tolist())


def _type_facts(graph: Snapshot) -> tuple[TripleSet, list[int]]:
    return TripleSet(graph.type_facts), np.unique(graph.type_facts[:, 1]).tolist()
