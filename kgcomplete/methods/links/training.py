"""Trains ComplEx with reciprocal relations, and with predicting the step as a second task.

The loss of an edge (s, r, o) is the cross entropy of o among a sample of rivals, plus that of r among all steps, plus
the penalty Σ (wₛ|s|² + wₒ|o|²)(1 + 3|r|²), which is DURA (Zhang, Cai and Wang 2020) with a weight w for each resource.
Gradients are written out, and only the rows that a batch touches are updated.

So that a second core can help, a batch sees the vectors as they were before the previous batch's update.
That lag is always the same, and the result does not depend on whether a core was free.
"""

from collections import deque
from concurrent.futures import Future
from functools import partial
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from kgcomplete.methods.threads import keep_to_one_core, one_core
from kgcomplete.model.parallel import idle_cores
from kgcomplete.model.progress import tracked
from kgcomplete.model.settings import Options
from kgcomplete.model.triples import Floats, Triples


class _TrainingEffort(NamedTuple):
    width: int  # Real numbers in a vector.
    rivals: int  # In a batch.
    passes: int  # Over the edges.
    most_updates: int


_EFFORTS = {
    "quick": _TrainingEffort(width=64, rivals=512, passes=2, most_updates=1500),
    "normal": _TrainingEffort(width=256, rivals=640, passes=15, most_updates=20_000),
    "thorough": _TrainingEffort(width=512, rivals=2048, passes=30, most_updates=100_000),
}
_BATCH = 512
_UNSETTLED = 300  # The first updates move the vectors so far that each batch must wait for the one before.
_FEWEST_UPDATES = 200
_RATE = 0.3
_PENALTY = 0.0275
_WELL_KNOWN = 20  # With more edges than this, a resource's penalty grows only as their square root.
_STEP_LOSS = 0.15
# Where the processor has bfloat16 its products are several times faster, and elsewhere far slower.
_HAS_BFLOAT16 = hasattr(torch.cpu, "get_capabilities") and torch.cpu.get_capabilities().get("avx512_bf16")
_RESUMED = 0.25  # The share of the updates, and of the rate, that a model needs which starts from an earlier one.


@one_core()
def train(edges: Triples, options: Options, start: tuple[Floats, Floats] | None) -> tuple[Floats, Floats]:
    """Vectors for the resources and the steps of `edges`, both numbered from 0. In `start`, new rows are zero."""
    effort = _EFFORTS[options.effort]
    random = np.random.default_rng(options.seed)
    device = options.device
    degrees, step_counts = np.bincount(edges[:, 0]), np.bincount(edges[:, 1])
    vectors = [random.standard_normal((len(count), effort.width), np.float32) / 100 for count in (degrees, step_counts)]
    if start:
        vectors = [np.where(old == 0, new, old) for old, new in zip(start, vectors, strict=True)]
    resources, steps = (_Parameters(torch.as_tensor(table, device=device)) for table in vectors)

    # The rivals are the batch's own ends, topped up at random. Each counts for as many as it was drawn from.
    size = len(degrees)
    rivals = min(effort.rivals, size)
    as_end = 1 - (1 - degrees / len(edges)) ** _BATCH
    chance = as_end + (1 - as_end) * (rivals - as_end.sum()) / max(size - as_end.sum(), 1e-9)
    bias = torch.as_tensor(-np.log(chance, dtype=np.float32), device=device)

    weights = torch.as_tensor(_PENALTY * (_WELL_KNOWN / degrees).clip(max=1) ** 0.5, dtype=torch.complex64).to(device)

    share = _RESUMED if start else 1
    updates = int(share * np.clip(effort.passes * len(edges) / _BATCH, _FEWEST_UPDATES, effort.most_updates))
    order = np.concatenate([random.permutation(len(edges)) for _ in range(updates * _BATCH // len(edges) + 1)])

    def batch_for(update: int) -> _Batch:
        batch = edges[order[update * _BATCH : (update + 1) * _BATCH]].astype(np.int64)
        ends, end = np.unique(batch[:, 2], return_inverse=True)
        others = random.choice(size, rivals, replace=False)
        rows = np.concatenate([ends, others[~np.isin(others, ends, kind="table")]])[:rivals]
        return _Batch(*(torch.as_tensor(column, device=device) for column in (batch[:, 0], batch[:, 1], end, rows)))

    with idle_cores(keep_to_one_core) as begin:

        def begun(batch: _Batch) -> tuple[_Batch, Future[_Rows]]:
            seen = _Rows(resources.rows(batch.start), resources.rows(batch.rivals), steps.vectors.clone())
            return batch, begin(partial(_gradients, batch, seen, bias, weights))

        under_way = deque[tuple[_Batch, Future[_Rows]]]()
        every_step = torch.arange(len(step_counts), device=device)
        for update in tracked(range(updates), "links: embedding"):
            at_once = 1 if update < _UNSETTLED else 2
            for coming in range(update + len(under_way), min(update + at_once, updates)):
                under_way.append(begun(batch_for(coming)))
            warming_up = (update + 1) / 30 if start else 1
            cooling_down = 2 * (1 - update / updates)
            rate = _RATE * share * min(1, warming_up, cooling_down)
            batch, gradients = under_way.popleft()
            by_starts, by_rivals, by_steps = gradients.result()
            resources.descend(batch.rivals, by_rivals, rate)
            resources.descend(batch.start, by_starts, rate)
            steps.descend(every_step, by_steps, rate)
    return resources.vectors.cpu().numpy(), steps.vectors.cpu().numpy()


class _Batch(NamedTuple):
    start: Tensor
    step: Tensor
    end: Tensor  # Its place among the rivals.
    rivals: Tensor


class _Rows(NamedTuple):
    """The vectors that a batch touches, or their gradients."""

    starts: Tensor
    rivals: Tensor
    steps: Tensor  # All of them.


class _Parameters:
    """Adagrad, with one sum of squared gradients a row."""

    def __init__(self, vectors: Tensor) -> None:
        self.vectors = vectors
        self._squares = torch.full_like(vectors[:, 0], 1e-20)

    def rows(self, rows: Tensor) -> Tensor:
        return self.vectors.index_select(0, rows)

    def descend(self, rows: Tensor, gradient: Tensor, rate: float) -> None:
        _add(self._squares, rows, torch.linalg.vector_norm(gradient, dim=1).square_() / gradient.shape[1])
        _add(self.vectors, rows, gradient.mul_(-rate * self._squares[rows, None].rsqrt_()))


def _gradients(batch: _Batch, vectors: _Rows, bias: Tensor, weights: Tensor) -> _Rows:
    start, step, end, rivals = batch
    s = vectors.starts.view(torch.complex64)
    r = vectors.steps.index_select(0, step).view(torch.complex64)
    o = vectors.rivals.index_select(0, end).view(torch.complex64)
    s_conjugate = s.conj_physical()
    by_query, by_rivals = _entropy_gradients(s * r, vectors.rivals, end, bias[rivals])
    by_pair, by_steps = _entropy_gradients(s_conjugate * o, vectors.steps, step, bias.new_zeros(1))
    by_pair.mul_(_STEP_LOSS)
    by_steps.mul_(_STEP_LOSS)
    by_s, by_r, by_o = _penalty_gradients(s, r, o, weights[start, None], weights[rivals[end], None])
    by_s.addcmul_(by_query, r.conj_physical()).addcmul_(by_pair.conj_physical(), o)
    _add(by_steps, step, by_r.addcmul_(by_query, s_conjugate).view(torch.float32))
    _add(by_rivals, end, by_o.addcmul_(by_pair, s).view(torch.float32))
    return _Rows(by_s.view(torch.float32), by_rivals, by_steps)


def _entropy_gradients(queries: Tensor, answers: Tensor, right: Tensor, bias: Tensor) -> tuple[Tensor, Tensor]:
    """Of the summed cross entropy of softmax(queries · answers + bias): by queries, and by answers."""
    kind = torch.bfloat16 if _HAS_BFLOAT16 and answers.is_cpu else torch.float32
    queries = queries.view(torch.float32).to(kind)
    answers = answers.to(kind)
    errors = (queries @ answers.T).add_(bias.to(kind)).softmax(1)
    errors[torch.arange(len(right), device=right.device), right] -= 1
    return (errors @ answers).float().view(torch.complex64), (errors.T @ queries).float()


def _penalty_gradients(s: Tensor, r: Tensor, o: Tensor, s_weight: Tensor, o_weight: Tensor) -> tuple[Tensor, ...]:
    by_s, by_o = s * s_weight, o * o_weight
    by_r = s.conj_physical().mul_(by_s).addcmul_(o.conj_physical(), by_o).mul_(r).mul_(6)
    stretch = r.conj_physical().mul_(r).mul_(6).add_(2)
    return by_s.mul_(stretch), by_r, by_o.mul_(stretch)


def _add(table: Tensor, rows: Tensor, values: Tensor) -> None:
    if table.is_cpu:
        table.index_add_(0, rows, values)
    else:  # This is slower, but on a GPU only this is repeatable.
        table.index_put_((rows,), values, accumulate=True)
