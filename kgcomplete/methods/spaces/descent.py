"""Equation 2 applied from the top of the hierarchy down."""

from collections.abc import Iterator

import numpy as np
from scipy.sparse import csr_array
from scipy.special import expit, log_expit, logsumexp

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
    known = induction.members[points].T.tocsr()
    vectors, nobody = induction.vectors[points], (points[:0], np.empty(0, np.float32))
    guessed = {EVERYTHING: (np.arange(len(points), dtype=np.int32), np.ones(len(points), np.float32))}
    found = [(points[:0], *nobody)]
    for parent in induction.downwards:
        sure = points[:0] if parent == EVERYTHING else row_of(known, parent)
        if parent not in guessed and not len(sure):
            continue
        rows, chance = guessed.get(parent, nobody)
        rows, chance = np.append(rows, sure), np.append(chance, np.ones(len(sure), np.float32))
        level = induction.level(parent)
        located = level.space.locate(vectors[rows])
        chances = chance[:, None] * expit(
            tempered(level.rough_conf(located), located.shape[1], induction.shares[level.classes])
        )
        chances[known[level.classes][:, rows].T.toarray() > 0] = 0
        best = top_columns(chances, top)
        row, rank = np.nonzero(np.take_along_axis(chances, best, axis=1) > _UNLIKELY)
        found.append((rows[row], level.classes[best[row, rank]], chances[row, best[row, rank]]))
        for child, at in grouped(found[-1][1]):
            guessed[child] = found[-1][0][at], found[-1][2][at]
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
    chances = signals(induction, shortlist, np.full_like(shortlist, concept))[:, 0]
    best: Ids = shortlist[np.argsort(-chances, kind="stable")[:top]]
    return best


def signals(induction: Induction, points: Ids, classes: Ids) -> Floats:
    """For each pair, first the log chance of all the steps down to the class from what is known of the point.

    Then the number of steps before the last. Of the last: its log chance, equation 2 per dimension, the log share of
    its odds among its siblings, the cosine of point and class seen from the parent, and the class's share and size.
    Then how many of those siblings, and how many classes in all, the point is known to be in.
    """
    asked, known = indicator(points, classes, induction.members.shape), induction.members
    steps = ones_where(asked + ones_where(ones_where(asked @ induction.lineage) - known)).tocoo()
    values = np.full((steps.nnz, 8), np.nan, np.float32)
    inhabited = np.flatnonzero(induction.sizes[steps.col]).astype(np.int32)
    siblings = entries(induction.known_children, steps.row, induction.parents[steps.col] + 1)
    for parent, at in grouped(induction.parents[steps.col[inhabited]]):
        at, level = inhabited[at], induction.level(parent)
        distinct, row = np.unique(steps.row[at], return_inverse=True)
        located, place = level.space.locate(induction.vectors[distinct]), np.searchsorted(level.classes, steps.col[at])
        conf = level.conf(located[row], place).sum(axis=1)
        odds = tempered(level.rough_conf(located), located.shape[1], induction.shares[level.classes])
        offsets, centres = located - level.outer.mean, level.inner.mean - level.outer.mean
        values[at] = np.column_stack(
            [
                log_expit(tempered(conf, located.shape[1], induction.shares[steps.col[at]])),
                conf / max(located.shape[1], 1),
                odds[row, place] - logsumexp(odds, axis=1)[row],
                (unit(offsets) @ unit(centres).T)[row, place],
                induction.shares[steps.col[at]],
                induction.sizes[steps.col[at]] / known.nnz,
                siblings[at],
                np.diff(known.indptr)[steps.row[at]],
            ]
        )
    place = entries(csr_array((np.arange(steps.nnz), steps.coords), shape=known.shape), points, classes)
    taken = csr_array((np.nan_to_num(values[:, 0]), steps.coords), shape=known.shape)
    above = taken[points].multiply(induction.lineage[classes] - known[points] > 0)
    own = values[place.astype(np.intp)]
    return np.column_stack([own[:, 0] + above.sum(axis=1), np.diff(above.tocsr().indptr), own]).astype(np.float32)


def tempered(conf: Floats, dimensions: int, share: Floats) -> Floats:
    """Log odds. Equation 2 lacks the class's share of its parent, and counts correlated dimensions as independent."""
    odds: Floats = conf * (_INDEPENDENT / max(dimensions, _INDEPENDENT)) + np.log(share / (1 - share))
    return odds
