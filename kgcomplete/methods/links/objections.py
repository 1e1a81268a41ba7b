"""Counts that speak against a stated link. The record of such a reason is the share of peers that differ from it."""

from functools import reduce

import numpy as np
from scipy.sparse import csr_array, hstack

from kgcomplete.methods.base import Reason
from kgcomplete.methods.links.reasons import as_triple, phrase
from kgcomplete.methods.links.steps import Steps
from kgcomplete.model.matrices import at_least, indicator, ones_where, row_of, scale_rows
from kgcomplete.model.snapshot import Snapshot
from kgcomplete.model.triples import Ids, IdTriple

_FEWEST_PEERS = 4
_UNUSUAL = 0.2  # What holds of no more than this share of the peers is worth an objection,
_NEARLY_ALL = 0.95  # and so is lacking what this share have.
_MOST_TRAITS = 40  # Of one thing, that are compared.
_LARGEST_GROUP = 20_000
_QUOTED = 2


def objection(graph: Snapshot, start: int, step: int, end: int) -> Reason | None:
    """Against an edge of the graph."""
    back = int(graph.derive(Steps).back[step])
    found = [
        _out_of_place(graph, end, back) or _out_of_place(graph, start, step),
        _too_many(graph, start, step, end),
        _unlike_peers(graph, start, step, end),
    ]
    reasons = [reason for reason in found if reason][:_QUOTED]
    return reduce(Reason.joined, reasons) if reasons else None


class _Customs:
    """The classes and the steps, in that order, of each resource, and those that nearly all starts of a step have."""

    def __init__(self, graph: Snapshot) -> None:
        steps = graph.derive(Steps)
        link_slots = steps.slots[1:][np.isin(steps.slots[1:, 1], steps.link_steps)]
        has_step = indicator(link_slots[:, 0], link_slots[:, 1], steps.slots_from.shape)
        self.held = hstack([graph.types, has_step], format="csr")
        self.counts = csr_array(has_step.T @ self.held)
        usual = at_least(scale_rows(self.counts, 1 / steps.slot_count.clip(min=1)), _NEARLY_ALL)
        self.usual = ones_where(usual)


def _out_of_place(graph: Snapshot, start: int, step: int) -> Reason | None:
    """It is not the sort of thing that stands at this end of the relation."""
    customs = graph.derive(_Customs)
    lacked = np.setdiff1d(row_of(customs.usual, step), row_of(customs.held, start), assume_unique=True)
    if not len(lacked):
        return None
    custom = int(lacked[0])
    peers = graph.derive(Steps).slot_count[step] - 1
    having = int(customs.counts[step, custom])
    is_class = custom < graph.size
    usual = f"are in {graph.label(custom)}" if is_class else f"have '{phrase(graph, 'X', custom - graph.size, '…')}'"
    text = (
        f"Of {peers:,} other things X with '{phrase(graph, 'X', step, '…')}', {having:,} {usual}, "
        f"unlike {graph.label(start)}."
    )
    return Reason(text, (_example(graph, step, custom),), having / peers)


def _example(graph: Snapshot, step: int, custom: int) -> IdTriple:
    """A fact by which some start of the step keeps to the custom."""
    steps, held = graph.derive(Steps), graph.derive(_Customs).held
    starts = steps.slots[steps.slot_bounds[step] : steps.slot_bounds[step + 1], 0]
    peer = next(int(start) for start in starts if custom in row_of(held, start))
    if custom >= graph.size:
        return as_triple(peer, custom - graph.size, int(_ends(steps, peer, custom - graph.size)[0]))
    types = graph.type_facts[graph.type_facts[:, 0] == peer].tolist()
    return next((s, p, o) for s, p, o in types if o == custom or custom in row_of(graph.ancestors, o))


def _too_many(graph: Snapshot, start: int, step: int, end: int) -> Reason | None:
    steps = graph.derive(Steps)
    ends = _ends(steps, start, step)
    fans = steps.fan[steps.slot_bounds[step] : steps.slot_bounds[step + 1]]
    peers = len(fans) - 1
    with_several = int(np.count_nonzero(fans > 1)) - 1
    if len(ends) < 2 or peers < _FEWEST_PEERS or with_several > 2 * _UNUSUAL * peers:
        return None
    as_many = int(np.count_nonzero(fans >= len(ends))) - 1
    if as_many > _UNUSUAL * peers:
        return None
    other = int(ends[ends != end][0])
    text = (
        f"Also {phrase(graph, start, step, other)}, and of {peers:,} other things X with "
        f"'{phrase(graph, 'X', step, '…')}', {_have(as_many)} {len(ends)} or more."
    )
    return Reason(text, (as_triple(start, step, other),), 1 - as_many / peers)


def _unlike_peers(graph: Snapshot, start: int, step: int, end: int) -> Reason | None:
    """Of the groups that the start is in, the one where the value is furthest below its frequency at large."""
    steps = graph.derive(Steps)
    with_step = steps.slots[steps.slot_bounds[step] : steps.slot_bounds[step + 1], 0]
    with_value = _ends(steps, end, steps.back[step])
    groups = row_of(steps.memberships.matrix, start)
    groups = groups[(steps.slots[groups, 1] != steps.back[step]) & (steps.fan[groups] <= _LARGEST_GROUP)]
    groups = groups[np.argsort(-steps.fan[groups], kind="stable")[:_MOST_TRAITS]]
    if not len(groups):
        return None
    peers = _overlaps(steps, groups, with_step) - 1
    hits = _overlaps(steps, groups, with_value) - 1
    expected = peers * (len(with_value) - 1) / len(with_step)
    is_telling = (peers >= _FEWEST_PEERS) & (hits <= _UNUSUAL * peers)
    shortfall = np.where(is_telling, np.sqrt(expected) - np.sqrt(hits), 0)
    best = shortfall.argmax()
    if shortfall[best] < 1:
        return None
    other, other_step = steps.slots[groups[best]].tolist()
    text = (
        f"Of {peers[best]:,} other things X with '{phrase(graph, other, other_step, 'X')}' and some "
        f"'{graph.label(step // 2)}', {_have(hits[best])} '{phrase(graph, 'X', step, end)}'."
    )
    return Reason(text, (as_triple(other, other_step, start),), 1 - hits[best] / peers[best])


def _ends(steps: Steps, start: int, step: int) -> Ids:
    return row_of(steps.ends, steps.slots_from[start, step])


def _overlaps(steps: Steps, slots: Ids, things: Ids) -> Ids:
    """How many ends of each slot are among these sorted things."""
    ends = np.concatenate([row_of(steps.ends, slot) for slot in slots.tolist()])
    is_among = things.take(things.searchsorted(ends), mode="clip") == ends
    counts: Ids = np.add.reduceat(is_among, np.cumsum(steps.fan[slots]) - steps.fan[slots], dtype=np.int32)
    return counts


def _have(count: int) -> str:
    return {0: "none has", 1: "only 1 has"}.get(count, f"only {count:,} have")
