"""A small neural network over the signals. Trained in torch, and used with numpy alone."""

from dataclasses import dataclass
from itertools import pairwise
from typing import Self

import numpy as np

from kgcomplete.methods.threads import one_core
from kgcomplete.model.triples import Floats, Mask

_WIDTHS = (64, 32, 1)
_BATCH = 1024
_PASSES = 5
_UPDATES = (200, 3000)  # The fewest and the most.
_RATE = 6e-3
_DECAY = 0.05


@dataclass(frozen=True, eq=False)
class Network:
    """Its scores change smoothly, so it keeps the order of close rivals that trees put in one leaf."""

    centre: Floats
    spread: Floats
    layers: list[list[Floats]]  # Each is weights and biases.

    @classmethod
    @one_core()
    def fit(cls, signals: Floats, labels: Mask, weights: Floats, seed: int) -> Self:
        import torch
        from torch.nn.functional import binary_cross_entropy_with_logits as cross_entropy

        random = np.random.default_rng(seed)
        sample = np.ma.masked_invalid(_views(signals[:: 1 + len(signals) // 20_000]))
        centre, spread = (figure.filled(0).astype(np.float32) for figure in (sample.mean(axis=0), sample.std(axis=0)))
        layers = [
            [random.standard_normal((before, after), np.float32) / (3 * before) ** 0.5, np.zeros(after, np.float32)]
            for before, after in pairwise((len(centre), *_WIDTHS))
        ]
        layers[-1][1] += np.log((weights @ labels + 1) / (weights @ ~labels + 1))
        network = cls(centre, np.where(spread > 1e-6, spread, np.float32(np.inf)), layers)

        # These share their memory with `layers`.
        tensors = [[torch.from_numpy(array).requires_grad_() for array in layer] for layer in layers]
        updates = int(np.clip(_PASSES * len(signals) // _BATCH, *_UPDATES))
        optimiser = torch.optim.AdamW([part for layer in tensors for part in layer], weight_decay=_DECAY, fused=True)
        for update in range(updates):
            rows = random.integers(len(signals), size=_BATCH)
            batch = network._inputs(signals[rows]), labels[rows].astype(np.float32), weights[rows]
            values, right, worth = map(torch.from_numpy, batch)
            for depth, (matrix, bias) in enumerate(tensors):
                values = torch.addmm(bias, values.relu() if depth else values, matrix)
            optimiser.param_groups[0]["lr"] = _RATE * min(10 * (update + 1) / updates, 1 - update / updates)
            optimiser.zero_grad()
            cross_entropy(values[:, 0], right, worth).backward()
            optimiser.step()
        return network

    def log_odds(self, signals: Floats) -> Floats:
        values = self._inputs(signals)
        for depth, (matrix, bias) in enumerate(self.layers):
            values = (values.clip(min=0) if depth else values) @ matrix + bias
        return values[:, 0]

    def _inputs(self, signals: Floats) -> Floats:
        standard = ((_views(signals) - self.centre) / self.spread).clip(-6, 6)
        return np.where(np.isnan(standard), np.float32(0), standard)


def _views(signals: Floats) -> Floats:
    """Each signal as it is, and on a logarithmic scale: many are counts or tiny shares."""
    return np.hstack([signals, np.arcsinh(30 * signals)])
