"""A role is having a relation, in one direction, to a thing of some class: playing for a football club."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy.sparse import csr_array

from kgcomplete.model.matrices import indicator, strongest
from kgcomplete.model.snapshot import Snapshot
from kgcomplete.model.triples import Floats, Ids, Triples

_CLASSES_AN_END = 2


@dataclass(frozen=True)
class Roles:
    played: csr_array  # Resources × roles, of ones.
    steps: Ids  # By role: twice its property, plus one if it is followed backwards.
    classes: Ids  # By role: the class at its far end.

    @classmethod
    def of(cls, edges: Triples, classes: csr_array) -> Self:
        """`edges` are rows of (start, step, end), and `classes` leads from each resource to those that count."""
        size, width = classes.shape
        edge, far_class = classes[edges[:, 2]].nonzero()
        keys, role = np.unique(edges[edge, 1].astype(np.int64) * width + far_class, return_inverse=True)
        steps, far_classes = np.divmod(keys, width)
        played = indicator(edges[edge, 0], role, (size, len(keys)))
        return cls(played, steps.astype(np.int32), far_classes.astype(np.int32))

    def played_in(self, other: Self) -> csr_array:
        """The other's resources × these roles."""
        width = self.played.shape[0]
        own, theirs = (roles.steps.astype(np.int64) * width + roles.classes for roles in (self, other))
        _, columns, their_columns = np.intersect1d(own, theirs, assume_unique=True, return_indices=True)
        return other.played @ indicator(their_columns, columns, (len(theirs), len(own)))


def main_classes(graph: Snapshot, sizes: Floats) -> csr_array:
    """Where things have many narrowest classes, the largest tell the most for the least work."""
    return strongest(csr_array(graph.own_types * sizes), _CLASSES_AN_END)
