"""Ridge regression from what is observed of a thing to its classes."""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
import scipy
from scipy.sparse import csr_array, hstack

from kgcomplete.methods.arrivals import per_subject, subjects
from kgcomplete.methods.base import Reason
from kgcomplete.methods.descriptions import Descriptions, asked_descriptions
from kgcomplete.methods.features import Features
from kgcomplete.methods.types.reasons import speaks_for
from kgcomplete.methods.types.votes import Ballot, Voting, density, largest_classes, typed_things
from kgcomplete.model.matrices import largest
from kgcomplete.model.settings import Options
from kgcomplete.model.snapshot import Snapshot
from kgcomplete.model.triples import Floats, Ids

_WIDTH = {"quick": 1500, "normal": 3500, "thorough": 8000}
_PENALTY = 1
_PREDICTING_CLASSES = 600
_CLASS_PENALTY = 50


@dataclass(frozen=True, eq=False)
class Linear(Voting):
    """W = (XᵀX + λI)⁻¹ XᵀY on the weightiest features: one dense solve serves every class.

    A second tally also learns from the thing's other classes. Regressing each class's residual on the others' takes
    one more inversion: B = −P / diag(P), where P is the precision of the residuals (EASE, Steck 2019).
    """

    features: Features
    chosen: Ids  # Columns of the features.
    weights: Floats  # Chosen features × classes.
    common: Ids  # Columns of the classes that predict each other.
    couplings: Floats  # Common × common.
    floor = 0.04

    @classmethod
    def fit(cls, graph: Snapshot, options: Options, earlier: Self | None = None) -> Self:
        features = Features.fit(graph)
        classes = largest_classes(graph)
        typed = graph.derive(typed_things)
        x = features.matrix(graph.derive(Descriptions))[typed]
        y = graph.types[typed][:, classes]
        chosen = largest(x.power(2).sum(axis=0), _WIDTH[options.effort])
        x = x[:, chosen]
        gram = (x.T @ x).toarray(order="F")
        moments = (x.T @ y).toarray()
        gram[np.diag_indices_from(gram)] += _PENALTY
        factor = scipy.linalg.cho_factor(gram, overwrite_a=True, check_finite=False)
        weights = scipy.linalg.cho_solve(factor, moments, check_finite=False)
        # A class with subclasses would only be predicted by them.
        common = largest(y.sum(axis=0) * ((graph.class_sizes @ graph.ancestors)[classes] == 0), _PREDICTING_CLASSES)
        residuals = (y[:, common].T @ y[:, common]).toarray() - moments[:, common].T @ weights[:, common]
        precision = np.linalg.inv(residuals + _CLASS_PENALTY * np.eye(len(common), dtype=np.float32))
        couplings = (np.eye(len(common)) - precision / precision.diagonal()).astype(np.float32)
        return cls(classes, density(graph), features, chosen, np.ascontiguousarray(weights), common, couplings)

    @per_subject
    def ballots(self, graph: Snapshot) -> dict[str, Ballot]:
        observed = self.features.matrix(graph.derive(asked_descriptions))[:, self.chosen]
        known = subjects(graph).derive(self._common_types)
        return {
            "from features": Ballot(observed, self.weights),
            "from features and classes": Ballot(hstack([observed, known], format="csr"), self._joint_weights),
        }

    def _common_types(self, graph: Snapshot) -> csr_array:
        return graph.types[:, self.classes[self.common]]

    @cached_property
    def _joint_weights(self) -> Floats:
        joint = np.vstack([self.weights, np.zeros((len(self.common), len(self.classes)), np.float32)])
        joint[:, self.common] += np.vstack([-self.weights[:, self.common] @ self.couplings, self.couplings])
        return joint

    def is_quotable(self, graph: Snapshot, thing: int, kind: int, voter: int) -> bool:
        feature = int(self.chosen[voter])
        return self.features.is_legible(graph, feature) and speaks_for(graph, self.features, feature, thing, kind)

    def reason(self, graph: Snapshot, thing: int, kind: int, voters: list[int]) -> Reason:
        columns = self.chosen[voters].tolist()
        signs = self.features.clauses(graph, columns)
        return Reason(f"As is typical of {graph.label(kind)}, {signs}.", self.features.evidence(graph, thing, columns))
