"""Turns the methods' signals into one score."""

from dataclasses import dataclass, replace
from functools import partial
from typing import Self

import numpy as np

from kgcomplete.completion.ensemble import Signals
from kgcomplete.completion.forest import Forest
from kgcomplete.completion.network import Network
from kgcomplete.completion.parallel import side_by_side
from kgcomplete.completion.ranked import Scores
from kgcomplete.completion.trials import Examples
from kgcomplete.model.errors import StoreError
from kgcomplete.model.triples import Floats

_FOLDS = 3
_HOPELESS = -5  # Log odds below which a second opinion is not worth its time.


@dataclass(frozen=True, eq=False)
class Combiner:
    """Each subject is scored by a model that never saw it.

    The facts that we are looking for were labelled "not hidden" in every trial. A model that had seen them would
    have learned to pass them over.
    """

    forests: list[Forest]  # One a fold,
    networks: list[Network]  # or else one of these a fold.
    ordinary: Floats  # The signals of an unremarkable candidate.

    @classmethod
    def fit(cls, examples: Examples, trees: int, seed: int) -> Self:
        """With no trees, it trains networks."""
        values, hidden, folds = examples.signals.values, examples.hidden, examples.signals.triples[:, 0] % _FOLDS
        fit = partial(Forest.fit, trees=trees, found=int(hidden.sum())) if trees else Network.fit

        def without(fold: int) -> Forest | Network:
            rows = (folds != fold) | (folds == fold).all()
            return fit(values[rows], hidden[rows], examples.thinning[rows], seed)

        models = side_by_side([partial(without, fold) for fold in range(_FOLDS)])
        ordinary = np.sort(values[:: 1 + len(folds) // 10_000], axis=0)
        forests, networks = [m for m in models if isinstance(m, Forest)], [m for m in models if isinstance(m, Network)]
        return cls(forests, networks, ordinary[len(ordinary) // 2])

    def log_odds(self, signals: Signals, averaged: bool = False) -> Scores:
        """That each candidate would be a hidden fact, were this a trial."""
        if len(signals.triples) and len(signals.owners) != len(self.ordinary):
            raise StoreError("The models were trained by another version of a method. Run 'kgcomplete complete'.")
        scores, own = np.zeros(len(signals.triples)), signals.triples[:, 0] % _FOLDS == np.arange(_FOLDS)[:, None]

        models: list[Forest | Network] = [*self.forests, *self.networks]

        def add_opinions(asked: np.ndarray) -> None:
            for model, rows in zip(models, asked, strict=True):
                if rows.any():
                    scores[rows] += model.log_odds(signals.values[rows])

        add_opinions(own)
        shared = averaged & (scores > _HOPELESS)
        add_opinions(shared & ~own)
        scores[shared] /= _FOLDS
        return scores

    def contributions(self, signals: Signals) -> Scores:
        """(triples, methods): how far the log odds fall when a method's signals are made ordinary."""
        whole = self.log_odds(signals)
        muted = (np.where(signals.owners == m, self.ordinary, signals.values) for m in np.unique(signals.owners))
        return np.column_stack([whole - self.log_odds(replace(signals, values=v)) for v in muted])
