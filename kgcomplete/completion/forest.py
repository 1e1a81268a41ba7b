"""Boosted trees over the signals."""

from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Self

import numpy as np

from kgcomplete.model.triples import Floats, Mask

if TYPE_CHECKING:
    from lightgbm import Booster


@dataclass(frozen=True, eq=False)
class Forest:
    text: str  # In LightGBM's own format.

    @classmethod
    def fit(cls, signals: Floats, labels: Mask, weights: Floats, seed: int, *, trees: int, found: int) -> Self:
        """`found` counts the hidden facts of all folds. With fewer, the trees are smaller."""
        from lightgbm import Dataset, train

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
        return cls(train(settings, Dataset(signals, labels, weight=weights), trees).model_to_string())

    @cached_property
    def _booster(self) -> "Booster":
        from lightgbm import Booster

        return Booster(model_str=self.text)

    def log_odds(self, signals: Floats) -> Floats:
        return np.asarray(self._booster.predict(signals, raw_score=True, num_threads=1))
