"""An index of the stated conditionals, to find those that bear most on a question."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import cached_property

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from kgcomplete.model.concepts import Concept, Conditional
from kgcomplete.model.matrices import indicator, row_of
from kgcomplete.statistical.logic import Basics, Logic, mentions

_PER_CONCEPT_LEFT_OUT = 0.01  # The factor on a conditional's weight for each further concept that it would bring in.


class ConditionalIndex:
    def __init__(self, logic: Logic, stated: Sequence[Conditional]) -> None:
        self._logic = logic
        self._stated = stated
        mentioned = list(map(mentions, stated))
        self._basics = sorted(frozenset().union(*mentioned), key=str)
        self._ids = {basic: id for id, basic in enumerate(self._basics)}
        self._sizes = np.array(list(map(len, mentioned)), int)
        self._overlaps = np.sqrt([(c.lower + c.upper) / 2 for c in stated])
        rows = np.arange(len(stated)).repeat(self._sizes)
        columns = np.array([self._ids[basic] for basics in mentioned for basic in basics], int)
        self._mentions = indicator(rows, columns, (len(stated), len(self._ids)))
        self._mentioned_by = csr_array(self._mentions.T)

    def within(self, basics: Sequence[Concept]) -> list[Conditional]:
        """The conditionals that mention nothing else."""
        return [self._stated[row] for row in np.flatnonzero(self._missing(basics) == 0).tolist()]

    def _missing(self, basics: Sequence[Concept]) -> NDArray[np.int64]:
        """For each conditional, how many other basic concepts it mentions."""
        missing = self._sizes.copy()
        for basic in basics:
            if basic in self._ids:
                missing[row_of(self._mentioned_by, self._ids[basic])] -= 1
        return missing

    def nearest(self, asked: Basics) -> Iterator[Concept]:
        """The asked concepts, and then others, the most useful first.

        Turns go to the concept that overlaps all the asked ones most, which ties their sizes together, and to the one
        that overlaps each of them most, which can stand in for it. When they run out, their own neighbours follow.
        """
        chosen = sorted(asked, key=str)
        yield from chosen
        frontier = chosen
        while frontier and self._basics:
            scores = self._scores(frontier, chosen)
            frontier = []
            while scores.any():
                if scores.any(axis=1).all():
                    best = scores[len(frontier) % len(scores)].argmax()
                else:
                    best = scores.max(axis=0).argmax()
                scores[:, best] = 0
                frontier.append(self._basics[best])
                yield frontier[-1]
            chosen = chosen + frontier

    def _scores(self, frontier: list[Concept], chosen: list[Concept]) -> NDArray[np.float64]:
        """The use of each other concept to the whole frontier, then to each in it. Shape (1 + frontier, concepts)."""
        missing = self._missing(chosen)
        overlaps, known = np.stack([self._closeness(basic, missing) for basic in frontier], axis=1)
        to_all = (overlaps + 1e-4).prod(axis=0)
        to_each = overlaps + known.sum(axis=0)
        scores: NDArray[np.float64] = np.vstack([to_all, to_each])
        scores[:, ~known.any(axis=0)] = 0
        scores[:, [self._ids[basic] for basic in chosen if basic in self._ids]] = 0
        return scores

    def _closeness(self, basic: Concept, missing: NDArray[np.int64]) -> NDArray[np.float64]:
        """How much each concept is said to overlap this one, and how far anything is said of both: (2, concepts)."""
        closeness = np.zeros((2, len(self._basics)))
        if basic in self._ids:
            rows = row_of(self._mentioned_by, self._ids[basic])
            weights = np.where(missing[rows] > 0, _PER_CONCEPT_LEFT_OUT ** (missing[rows] - 1.0), 0)
            others = self._mentions[rows]
            closeness[0] = (weights * self._overlaps[rows]) @ others
            closeness[1] = np.minimum(weights @ others, 1)
        implied = [self._ids[above] for above in self._logic.closure(frozenset([basic])) if above in self._ids]
        related = implied + self._below.get(basic, [])
        closeness[:, related] = np.maximum(closeness[:, related], 1)
        return closeness

    @cached_property
    def _below(self) -> dict[Concept, list[int]]:
        below = defaultdict(list)
        for basic, id in self._ids.items():
            for above in self._logic.closure(frozenset([basic])):
                below[above].append(id)
        return below
