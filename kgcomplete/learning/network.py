"""Small neural networks over the methods' signals. Trained in torch, and used with numpy alone."""

from dataclasses import dataclass, replace
from functools import partial
from itertools import pairwise
from typing import Self

import numpy as np

from kgcomplete.learning.scaling import Scaling
from kgcomplete.methods.threads import one_core
from kgcomplete.model.parallel import run_locally
from kgcomplete.model.progress import tracked
from kgcomplete.model.triples import Floats, Ids, Mask

FOLDS = 3
_WIDTHS = (64, 32, 1)
_BATCH = 512
_RATE = 6e-3
_MISSING_SCALE = 8  # Makes it vary about as much as the other inputs do.
# With n cases: updates over √n, and the noise on the inputs and the weight decay times √n.
_UPDATES, _NOISE, _DECAY = 20, 17, 20
_UPDATE_LIMITS = 200, 3000
_MOST_MARKED_DOWN = 1  # In log odds, by the networks that may know a candidate by heart as "not hidden".
_ROWS_AT_ONCE = 2000  # So few stay in the processor's cache.
_ROWS_IN_A_JOB = 25 * _ROWS_AT_ONCE


@dataclass(frozen=True)
class TrainingSet:
    """A network learns y, the chance of being true, from odds(hidden) = exposure × odds((1 − missing) × y)."""

    signals: Floats
    folds: Ids
    hidden: Mask
    weights: Floats
    exposure: Floats
    missing: Floats
    local_missing: Floats  # An input. Where much is missing the methods learned from less, so a signal means more.
    #: The independent ones among the hidden. The fewer, the more it is held back from learning them by heart.
    cases: int

    @property
    def scarcity(self) -> float:
        return float(1 / np.sqrt(max(self.cases, 1)))

    @property
    def updates(self) -> float:
        """As many as it deserves."""
        return float(np.clip(_UPDATES / self.scarcity, *_UPDATE_LIMITS))


@dataclass(frozen=True, eq=False)
class Network:
    """One for each fold of the subjects, trained on the others.

    The facts that we look for are labelled "not hidden" in every trial, so a network that had seen them would have
    learned to pass them over.
    """

    scaling: Scaling
    layers: list[list[Floats]]  # Each is weights (folds × inputs × outputs) and biases (folds × 1 × outputs).

    @classmethod
    def untrained(cls, signals: Floats, seed: int) -> Self:
        random = np.random.default_rng(seed)
        layers = []
        for before, after in pairwise((2 * signals.shape[1] + 1, *_WIDTHS)):
            weights = random.standard_normal((FOLDS, before, after), np.float32) / (3 * before) ** 0.5
            layers.append([weights, np.zeros((FOLDS, 1, after), np.float32)])
        layers[-1][1] -= 3  # Most candidates are false.
        return cls(Scaling.fit(signals), layers)

    @one_core()
    def trained(self, data: TrainingSet, length: float, seed: int) -> Self:
        """Trained further, for this share of the updates that the data deserves."""
        import torch
        from torch.nn.functional import binary_cross_entropy_with_logits as cross_entropy

        random = np.random.default_rng(seed)
        updates = int(length * data.updates)
        batches, worth = _batches(data, updates, random)
        used, places = np.unique(batches, return_inverse=True)
        inputs = torch.from_numpy(self._inputs(data.signals[used], data.local_missing[used]))
        noise = torch.from_numpy(random.standard_normal((2 * _BATCH, inputs.shape[1]), np.float32))
        noise *= min(_NOISE * data.scarcity, 1)

        has_one_fold = (data.folds == data.folds[0]).all()
        is_taught = (data.folds != np.arange(FOLDS)[:, None]) | has_one_fold  # Networks × rows.
        hidden = torch.tensor(data.hidden[used], dtype=torch.float32)
        worth_by_fold = torch.tensor((worth * is_taught)[:, used], dtype=torch.float32)
        offset = torch.tensor(np.log(data.exposure * (1 - data.missing))[used], dtype=torch.float32)
        log_missing = torch.tensor(np.log(data.missing)[used], dtype=torch.float32)

        tensors = [[torch.tensor(array, requires_grad=True) for array in layer] for layer in self.layers]
        decay = min(_DECAY * data.scarcity, 0.5)
        optimiser = torch.optim.AdamW([part for layer in tensors for part in layer], weight_decay=decay, fused=True)
        for update, rows in enumerate(tracked(torch.from_numpy(places), "combining the methods")):
            start = random.integers(_BATCH)
            values = (inputs.index_select(0, rows) + noise[start : start + _BATCH]).expand(FOLDS, -1, -1)
            for depth, (matrix, bias) in enumerate(tensors):
                values = torch.baddbmm(bias, values.relu() if depth else values, matrix)
            hidden_log_odds = offset[rows] - torch.logaddexp(-values[..., 0], log_missing[rows])
            optimiser.param_groups[0]["lr"] = _RATE * min(10 * (update + 1) / updates, 1 - update / updates)
            optimiser.zero_grad()
            cross_entropy(hidden_log_odds, hidden[rows].expand(FOLDS, -1), worth_by_fold[:, rows]).backward()
            optimiser.step()
        return replace(self, layers=[[part.detach().numpy() for part in layer] for layer in tensors])

    def log_odds(self, signals: Floats, local_missing: Floats, folds: Ids, out_of_fold: bool) -> Floats:
        """logit y, by the network that never saw each row's fold, or else the mean of all, which is steadier."""

        def rated(rows: slice) -> Floats:
            inputs, fold = self._inputs(signals[rows], local_missing[rows]), folds[rows]
            scores = np.zeros((FOLDS, len(inputs)), np.float32)
            for network in range(FOLDS):
                needed = fold == network if out_of_fold else slice(None)
                scores[network, needed] = self._outputs(network, inputs[needed])
            unbiased: Floats = scores[fold, np.arange(len(fold))]
            return unbiased if out_of_fold else np.maximum(scores.mean(axis=0), unbiased - _MOST_MARKED_DOWN)

        def rated_from(first: int) -> Floats:
            starts = range(first, min(first + _ROWS_IN_A_JOB, len(signals)), _ROWS_AT_ONCE)
            return np.concatenate([rated(slice(start, start + _ROWS_AT_ONCE)) for start in starts])

        jobs = [partial(rated_from, first) for first in range(0, len(signals), _ROWS_IN_A_JOB)]
        return np.concatenate([np.empty(0, np.float32), *run_locally(jobs)])

    def _outputs(self, network: int, inputs: Floats) -> Floats:
        values = inputs
        for depth, (matrix, bias) in enumerate(self.layers):
            values = (np.maximum(values, 0, out=values) if depth else values) @ matrix[network]
            values += bias[network]
        return values[:, 0]

    def _inputs(self, signals: Floats, local_missing: Floats) -> Floats:
        return np.column_stack([self.scaling.inputs(signals), _MISSING_SCALE * local_missing])


def _batches(data: TrainingSet, updates: int, random: np.random.Generator) -> tuple[Ids, Floats]:
    """The rows of each update, and what each row counts for. The rarer label is drawn more often, and counts less."""
    label_counts = np.where(data.hidden, data.hidden.sum(), (~data.hidden).sum())
    chances = np.sqrt(data.weights / np.sqrt(label_counts)) + 1e-12
    batches = random.choice(len(chances), (updates, _BATCH), p=chances / chances.sum())
    worth = data.weights / chances
    return batches.astype(np.int32), (worth / worth[batches].mean()).astype(np.float32)
