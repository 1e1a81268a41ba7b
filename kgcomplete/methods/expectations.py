"""What nearly all the known cases have. A candidate that lacks it is likelier to be an exception than a gap."""

from copy import copy
from typing import Self

import numpy as np
from scipy.sparse import csr_array

from kgcomplete.model.matrices import at_least, in_blocks, overlap, scale_rows, strongest
from kgcomplete.model.triples import Floats, Ids

_USUAL = 0.7  # The share of a group's members. Trials hide some of what all have.
_SUREST = 0.9999  # The share of a large group is a long sum in single precision, and can pass one.
_FEWEST_MEMBERS = 8
_MOST_TRAITS = 12


class Expectations:
    def __init__(self, usual: csr_array, held: csr_array) -> None:
        """`usual` is groups × traits, as `usual_traits` gives it, and `held` is things × traits, of ones."""
        self._surprise = strongest(usual, _MOST_TRAITS)
        self._held = held.sorted_indices()
        self._surprise.data = -np.log1p(-self._surprise.data.clip(max=_SUREST))
        self._totals = self._surprise.sum(axis=1)

    def of_others(self, held: csr_array) -> Self:
        """The same expectations, of things that have these traits."""
        others = copy(self)
        others._held = held.sorted_indices()
        return others

    def unmet(self, groups: Ids, things: Ids) -> Floats:
        """How surprising it would be in a member of each group to lack what the thing lacks: −Σ log P(lacking)."""
        met = overlap(self._surprise, groups, self._held, things)
        unmet: Floats = (self._totals[groups] - met).round(2).clip(min=0).astype(np.float32)
        return unmet


def usual_traits(members: csr_array, held: csr_array) -> csr_array:
    """Groups × traits: the share of the members that have each, where that is most of them."""
    sizes = members.sum(axis=1)
    shares = at_least(scale_rows(members, (sizes >= _FEWEST_MEMBERS) / (sizes + 1)), 1e-12)
    return in_blocks(lambda block: at_least(block @ held, _USUAL), shares)
