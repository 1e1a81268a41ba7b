"""Turns the methods' signals into one score, with boosted trees and, for some tasks, a network beside them."""

from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from typing import Any, Self

import lightgbm
import numpy as np
from numpy.typing import NDArray

from kgcomplete.completion.ensemble import Signals
from kgcomplete.completion.network import Network
from kgcomplete.completion.parallel import side_by_side
from kgcomplete.completion.trials import Examples
from kgcomplete.model.errors import StoreError
from kgcomplete.model.triples import Floats, Mask

_FOLDS = 3
_HOPELESS = -5  # Log odds below which a second opinion is not worth its time.


@dataclass(frozen=True, eq=False)
class Combiner:
    """Each subject is scored by trees that never saw it.

    The facts that we are looking for were labelled "not hidden" in every trial. Trees that had seen them would
    have learned to pass them over.
    """

    forests: list[str]  # One a fold, in LightGBM's text format.
    ordinary: Floats  # The signals of an unremarkable candidate.
    networks: list[Network] = field(default_factory=list)  # One a fold, or none.

    @classmethod
    def fit(cls, examples: Examples, trees: int, seed: int, with_network: bool = False) -> Self:
        signals, found = examples.signals, int(examples.hidden.sum())
        settings = {
            "objective": "binary",
            "learning_rate": min(0.2, 16 / trees),
            "num_leaves": int(np.clip(np.sqrt(found) / 2, 4, 48)),
            "min_data_in_leaf": int(np.clip(found / 100, 5, 100)),
            "lambda_l2": float(np.clip(np.sqrt(found) / 3, 2, 40)),
            "extra_trees": True,  # Labels are noisy, and random cuts do not fit the noise.
            "max_delta_step": 2,
            "feature_fraction": 0.5,
            "max_bin": 63,
            "seed": seed,
            "num_threads": 1,
            "force_row_wise": True,
            "verbose": -1,
        }
        folds = signals.triples[:, 0] % _FOLDS
        jobs = [partial(_fit, examples, folds != fold, settings, trees, with_network) for fold in range(_FOLDS)]
        forests, networks = zip(*side_by_side(jobs), strict=True)
        ordinary = np.sort(signals.values[:: 1 + len(folds) // 10_000], axis=0)
        return cls(list(forests), ordinary[len(ordinary) // 2], list(filter(None, networks)))

    @cached_property
    def _boosters(self) -> list[lightgbm.Booster]:
        return [lightgbm.Booster(model_str=forest) for forest in self.forests]

    def log_odds(self, signals: Signals, averaged: bool = False) -> NDArray[np.float64]:
        """That each candidate would be a hidden fact, were this a trial."""
        if len(signals.triples) and len(signals.owners) != len(self.ordinary):
            raise StoreError("The models were trained by another version of a method. Run 'kgcomplete complete'.")
        scores, folds = np.zeros(len(signals.triples)), signals.triples[:, 0] % _FOLDS

        def add(fold: int, rows: Mask) -> None:
            if rows.any():
                scores[rows] += self._opinion(fold, signals.values[rows])

        for fold in range(_FOLDS):
            add(fold, folds == fold)
        shared = averaged & (scores > _HOPELESS)
        for fold in range(_FOLDS):
            add(fold, shared & (folds != fold))
        scores[shared] /= _FOLDS
        return scores

    def _opinion(self, fold: int, values: Floats) -> NDArray[np.float64]:
        trees = np.asarray(self._boosters[fold].predict(values, raw_score=True, num_threads=1))
        return (trees + self.networks[fold].log_odds(values)) / 2 if self.networks else trees

    def contributions(self, signals: Signals) -> NDArray[np.float64]:
        """(triples, methods): how far the log odds fall when a method's signals are made ordinary."""
        whole = self.log_odds(signals)
        muted = (np.where(signals.owners == m, self.ordinary, signals.values) for m in np.unique(signals.owners))
        return np.column_stack([whole - self.log_odds(replace(signals, values=v)) for v in muted])


def _fit(
    examples: Examples, rows: Mask, settings: dict[str, Any], trees: int, with_network: bool
) -> tuple[str, Network | None]:
    rows = rows if rows.any() else ~rows
    values, hidden, weights = examples.signals.values[rows], examples.hidden[rows], examples.thinning[rows]
    forest = lightgbm.train(settings, lightgbm.Dataset(values, hidden, weight=weights), trees).model_to_string()
    return forest, Network.fit(values, hidden, weights, settings["seed"]) if with_network else None
