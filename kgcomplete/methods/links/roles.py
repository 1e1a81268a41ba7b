"""What the things that have a value, or a relation at all, nearly always have besides."""

import numpy as np
from scipy.sparse import csr_array

from kgcomplete.methods.expectations import Expectations, usual_traits
from kgcomplete.methods.links.arrays import Array, pairs
from kgcomplete.methods.links.steps import Steps
from kgcomplete.model.matrices import indicator, strongest
from kgcomplete.model.snapshot import Snapshot
from kgcomplete.model.triples import Triples

_CLASSES_AN_END = 2


class Roles:
    """A role is having a step, to anything or to a thing of some class."""

    def __init__(self, graph: Snapshot) -> None:
        self.steps = steps = graph.derive(Steps)
        start, step, end = steps.edges.T
        kinds = strongest(csr_array(graph.own_types * graph.class_sizes), _CLASSES_AN_END)[end].tocoo()
        keys = np.r_[pairs(steps.slots[1:, 1], np.array(0)), pairs(step[kinds.row], kinds.col + 1)]
        keys, role = np.unique(keys, return_inverse=True)
        held = indicator(np.r_[steps.slots[1:, 0], start[kinds.row]], role, (graph.size, len(keys)))

        def expected(members: csr_array, lacked: Array) -> Expectations:
            """A group's members all have the step that a candidate may lack, which says nothing."""
            usual = usual_traits(members, held)
            usual.data *= keys[usual.indices] >> 32 != lacked[usual.tocoo().row]
            usual.eliminate_zeros()
            return Expectations(usual, held)

        having_step = indicator(steps.slots[1:, 1], steps.slots[1:, 0], (len(steps.back), graph.size))
        self.of_value = expected(steps.ends, steps.back[steps.slots[:, 1]])
        self.of_step = expected(having_step, np.arange(len(steps.back)))

    def unmet(self, edges: Triples) -> list[Array]:
        """What each edge's end lacks of the roles of the others in that slot, and of all ends of that step."""
        start, step, end = edges.T
        return [self.of_value.unmet(self.steps.slot(start, step), end), self.of_step.unmet(self.steps.back[step], end)]
