"""What the things that have a value, or a relation at all, nearly always have besides."""

import numpy as np
from scipy.sparse import csr_array, hstack

from kgcomplete.methods.base import Signals
from kgcomplete.methods.expectations import Expectations, usual_traits
from kgcomplete.methods.links.arrays import Array
from kgcomplete.methods.links.steps import Steps
from kgcomplete.methods.roles import Roles, main_classes
from kgcomplete.model.matrices import indicator
from kgcomplete.model.snapshot import Snapshot
from kgcomplete.model.triples import Triples


class ExpectedRoles:
    """Here, having a step to anything is a role too."""

    def __init__(self, graph: Snapshot) -> None:
        steps = graph.derive(Steps)
        anything = csr_array(np.ones((graph.size, 1), np.float32))
        roles = Roles.of(steps.edges, hstack([anything, main_classes(graph, graph.class_sizes)], format="csr"))

        def expected(members: csr_array, lacked: Array) -> Expectations:
            """A group's members all have the step that a candidate may lack, which says nothing."""
            usual = usual_traits(members, roles.played)
            usual.data *= roles.steps[usual.indices] != lacked[usual.tocoo().row]
            usual.eliminate_zeros()
            return Expectations(usual, roles.played)

        having_step = indicator(steps.slots[1:, 1], steps.slots[1:, 0], (len(steps.back), graph.size))
        self._steps = steps
        self.of_value = expected(steps.ends, steps.back[steps.slots[:, 1]])
        self.of_step = expected(having_step, np.arange(len(steps.back)))

    def unmet(self, edges: Triples) -> Signals:
        """What each edge's end lacks of the roles of the others in that slot, and of all ends of that step."""
        start, step, end = edges.T
        return {
            "lacks what those with the value have": self.of_value.unmet(self._steps.slot(start, step), end),
            "lacks what those with the relation have": self.of_step.unmet(self._steps.back[step], end),
        }
