"""Equation 2 applied from the top of the hierarchy down."""

from collections.abc import Iterator

import numpy as np
from scipy.sparse import csr_array
from scipy.special import expit, log_expit, logsumexp

from kgcomplete.methods.base import Signals
from kgcomplete.methods.spaces.geometry import EVERYTHING, unit
from kgcomplete.methods.spaces.induction import Induction
from kgcomplete.model.matrices import entries, indicator, ones_where, row_of, strongest, top_columns
from kgcomplete.model.triples import Floats, Ids

_UNLIKELY = 0.02
_INDEPENDENT = 8  # A space's dimensions weigh as much together as this many independent ones.


def grouped(keys: Ids) -> Iterator[tuple[int, Ids]]:
    """Each distinct key, and the places that hold it."""
    order = np.argsort(keys, kind="stable").astype(np.int32)
    distinct, starts = np.unique(keys[order], return_index=True)
    return zip(distinct.tolist(), np.split(order, starts[1:]), strict=False)


def descend(induction: Induction, points: Ids, top: int) -> tuple[Ids, Ids]:
    """The likeliest new classes of each point, as places in `points` and classes."""
    known = induction.asked_members[points].T.tocsr()
    vectors = induction.asked[points]
    no_rows = points[:0]
    no_chances = np.empty(0, np.float32)
    # For each class that the descent has reached: the places of the points that got there, and their chances.
    reached = {EVERYTHING: (np.arange(len(points), dtype=np.int32), np.ones(len(points), np.float32))}
    found = [(no_rows, no_rows, no_chances)]
    for parent in induction.downwards:
        members = no_rows if parent == EVERYTHING else row_of(known, parent)
        if parent not in reached and not len(members):
            continue
        rows, chance = reached.get(parent, (no_rows, no_chances))
        rows = np.append(rows, members)
        chance = np.append(chance, np.ones(len(members), np.float32))
        level = induction.level(parent)
        located = level.space.locate(vectors[rows])
        log_odds = tempered(level.rough_conf(located), located.shape[1], induction.shares[level.classes])
        chances = chance[:, None] * expit(log_odds)
        chances[known[level.classes][:, rows].T.toarray() > 0] = 0
        best = top_columns(chances, top)
        row, rank = np.nonzero(np.take_along_axis(chances, best, axis=1) > _UNLIKELY)
        places, children, likelihoods = rows[row], level.classes[best[row, rank]], chances[row, best[row, rank]]
        found.append((places, children, likelihoods))
        for child, at in grouped(children):
            reached[child] = places[at], likelihoods[at]
    places, classes, chances = map(np.concatenate, zip(*found, strict=True))
    places, classes = strongest(csr_array((chances, (places, classes)), shape=known.shape[::-1]), top).nonzero()
    return places, classes


def members_of(induction: Induction, concept: int, top: int) -> Ids:
    """The likeliest new members of a class, among the points that share most words with its known ones."""
    members = induction.instances(concept)
    likeness = induction.vectors @ induction.vectors[members].sum(axis=0)
    likeness[members] = 0
    shortlist = top_columns(likeness[None], 20 * top)[0].astype(np.int32)
    shortlist = shortlist[likeness[shortlist] > 0]
    chances = signals(induction, shortlist, np.full_like(shortlist, concept))["log chance of all steps"]
    best: Ids = shortlist[np.argsort(-chances, kind="stable")[:top]]
    return best


def signals(induction: Induction, points: Ids, classes: Ids) -> Signals:
    """For each point and class. The descent takes a step for each class down to it that the point is not known in."""
    known = induction.asked_members
    asked = indicator(points, classes, known.shape)
    steps = ones_where(asked + ones_where(ones_where(asked @ induction.lineage) - known)).tocoo()
    of_steps = _step_signals(induction, steps.row, steps.col)
    last = entries(csr_array((np.arange(steps.nnz), steps.coords), shape=known.shape), points, classes).astype(np.intp)
    log_chances = csr_array((np.nan_to_num(of_steps["log chance"]), steps.coords), shape=known.shape)
    earlier = log_chances[points].multiply(induction.lineage[classes] - known[points] > 0)
    return {
        "log chance of all steps": of_steps["log chance"][last] + earlier.sum(axis=1),
        "earlier steps": np.diff(earlier.tocsr().indptr),
        **{f"last step: {name}": values[last] for name, values in of_steps.items()},
    }


def _step_signals(induction: Induction, points: Ids, classes: Ids) -> Signals:
    """Of taking each point from the parent of its class to that class. NaN for a class without members."""
    log_chance, mean_conf, among_siblings, cosine = np.full((4, len(points)), np.nan, np.float32)
    is_inhabited = induction.sizes[classes] > 0
    inhabited = np.flatnonzero(is_inhabited).astype(np.int32)
    for parent, group in grouped(induction.parents[classes[inhabited]]):
        at = inhabited[group]
        level = induction.level(parent)
        distinct, row = np.unique(points[at], return_inverse=True)
        located = level.space.locate(induction.asked[distinct])
        dimensions = located.shape[1]
        place = np.searchsorted(level.classes, classes[at])
        conf = level.conf(located[row], place).sum(axis=1)
        odds = tempered(level.rough_conf(located), dimensions, induction.shares[level.classes])
        offsets, centres = located - level.outer.mean, level.inner.mean - level.outer.mean
        log_chance[at] = log_expit(tempered(conf, dimensions, induction.shares[classes[at]]))
        mean_conf[at] = conf / max(dimensions, 1)
        among_siblings[at] = odds[row, place] - logsumexp(odds, axis=1)[row]
        cosine[at] = (unit(offsets) @ unit(centres).T)[row, place]
    counts = {
        "share of the parent": induction.shares[classes],
        "size": induction.sizes[classes] / max(induction.members.nnz, 1),
        "siblings that it is in": entries(induction.known_children, points, induction.parents[classes] + 1),
        "classes that it is in": np.diff(induction.asked_members.indptr)[points],
    }
    return {
        "log chance": log_chance,
        "equation 2 per dimension": mean_conf,
        "log share of odds among siblings": among_siblings,
        "cosine seen from the parent": cosine,
        **{name: np.where(is_inhabited, values, np.nan) for name, values in counts.items()},
    }


def tempered(conf: Floats, dimensions: int, share: Floats) -> Floats:
    """Log odds. Equation 2 lacks the class's share of its parent, and counts correlated dimensions as independent."""
    odds: Floats = conf * (_INDEPENDENT / max(dimensions, _INDEPENDENT)) + np.log(share / (1 - share))
    return odds
