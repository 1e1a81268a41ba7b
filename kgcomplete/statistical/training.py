"""Fitting boxes to conditionals, in torch. The models of an ensemble are fitted together, in one tensor."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import reduce
from typing import Any, TypeAlias

import numpy as np
import torch
from scipy.sparse import csr_array
from torch import Tensor
from torch.nn.functional import embedding_bag, logsigmoid, softplus

from kgcomplete.model.concepts import And, Concept, Conditional, Nominal, conjuncts
from kgcomplete.model.inference import Arrays
from kgcomplete.model.vocabulary import THING
from kgcomplete.statistical.boxes import SOFTNESS, Array, pack
from kgcomplete.statistical.logic import Logic, existentials_in
from kgcomplete.statistical.starts import closures, volumes_of

Bags: TypeAlias = tuple[Tensor, Tensor]  # A sparse matrix of ones: its columns, and where each row starts.

_MODELS = 3  # Of the paper's kind.
_DIMENSIONS = 16


@dataclass(frozen=True)
class Schedule:
    rate: float
    close_enough: float  # The mean error at which training winds down.
    shrinkage: float = 0  # How strongly a concept's sides in different cubes are drawn together.


CLOSE_FIT = Schedule(rate=0.35, close_enough=0.001)
REGULARISED = Schedule(rate=0.2, close_enough=0.0035, shrinkage=0.06)
_BOXSEL = Schedule(rate=0.1, close_enough=0.001)


class Objective:
    """Weighted conditionals that the shares of a model should satisfy."""

    def __init__(self, weights: Mapping[Conditional, float]) -> None:
        self.conditionals = list(weights)
        self._weights = torch.tensor(list(weights.values()), dtype=torch.float32)
        self._lower = torch.tensor([[c.lower] for c in weights], dtype=torch.float32)
        self._upper = torch.tensor([[c.upper] for c in weights], dtype=torch.float32)

    def loss_and_error(self, shares: Tensor) -> tuple[Tensor, float]:
        """How far shares of the shape (conditionals, models) lie outside their intervals: weighted, and on average."""
        nearest = shares.detach().clamp(self._lower, self._upper)
        loss = (self._weights @ (_root(shares) - _root(nearest)).square()).sum()
        return loss, float((shares.detach() - nearest).abs().mean())


def _minimise(
    evaluate: Callable[[Tensor], tuple[Tensor, float]], start: Array, schedule: Schedule, steps: int
) -> Tensor:
    """Adam, with a rate that falls to zero over the last third. `evaluate` gives the loss and the mean error."""
    parameters = torch.tensor(start, dtype=torch.float32, requires_grad=True)
    optimiser = torch.optim.Adam([parameters], betas=(0.9, 0.99), eps=1e-7, fused=True)
    step = 0
    while step < steps:
        loss, error = evaluate(parameters)
        [gradient] = torch.autograd.grad(loss, parameters)
        if error < schedule.close_enough:
            steps = min(steps, round(1.3 * step) + 11)
        if schedule.shrinkage:
            deviations = parameters.detach() - parameters.detach().mean(-1, keepdim=True)
            gradient += schedule.shrinkage * gradient.abs().mean(-1, keepdim=True) * deviations
        parameters.grad = gradient.contiguous()
        optimiser.param_groups[0]["lr"] = schedule.rate * min(1, 3 * (1 - step / steps))
        optimiser.step()
        step += 1
    return parameters.detach()


def _root(shares: Tensor) -> Tensor:
    """Shares are compared by their square roots, so that small ones count too."""
    return (shares + 1e-6).sqrt()


class _Volumes(torch.autograd.Function):
    """Σ over cubes of exp(Σ over a set's rows of `sides`): (rows, models, cubes) -> (sets, models).

    torch's own sparse product would transpose the sets again at every step.
    """

    @staticmethod
    def forward(context: Any, sides: Tensor, sets: Bags, transposed: Bags) -> Tensor:
        logs = embedding_bag(sets[0], sides.detach().flatten(1), sets[1], mode="sum")
        # Smaller volumes would lead to denormal floats, which are slow.
        context.boxes = logs.clamp_(min=-50).exp_().view(-1, *sides.shape[1:])
        context.transposed = transposed
        volumes: Tensor = context.boxes.sum(-1)
        return volumes

    @staticmethod
    def backward(context: Any, gradient: Tensor) -> tuple[Tensor, None, None]:
        boxes = context.boxes.mul_(gradient[..., None])
        sets, offsets = context.transposed
        return embedding_bag(sets, boxes.flatten(1), offsets, mode="sum").view(-1, *boxes.shape[1:]), None, None


def fit_cubes(
    objective: Objective, logic: Logic, concepts: Sequence[Concept], start: Array, schedule: Schedule, steps: int
) -> Arrays:
    """`start` holds logits, in the shape (concepts, models, cubes). The first concept is owl:Thing."""
    sets, *places = volumes_of(logic, objective.conditionals)
    numerators, denominators = map(torch.tensor, places)
    implied = closures(logic, sets, concepts)
    bags = [(torch.tensor(m.indices), torch.tensor(m.indptr[:-1])) for m in (implied, csr_array(implied.T))]

    def sides(logits: Tensor) -> Tensor:
        return torch.cat([logits[:1].log_softmax(-1), logsigmoid(logits[1:])])

    def evaluate(logits: Tensor) -> tuple[Tensor, float]:
        volumes = _Volumes.apply(sides(logits), *bags)  # type: ignore[no-untyped-call]
        return objective.loss_and_error(volumes.index_select(0, numerators) / volumes.index_select(0, denominators))

    return {"concepts": pack(concepts), "sides": sides(_minimise(evaluate, start, schedule, steps)).numpy()}


def fit_boxsel(objective: Objective, concepts: Sequence[Concept], random: np.random.Generator, steps: int) -> Arrays:
    """Each complex concept gets a box of its own, held equal to the intersection or the image that defines it.

    `r value a` is fitted like a name. Boxes have the shape (concepts, 2, models, dimensions). The first concept is
    owl:Thing.
    """
    targets = [c.target for c in objective.conditionals]
    givens = [c.given for c in objective.conditionals]
    mentioned = [*concepts, *targets, *givens]
    existentials = list(dict.fromkeys(existentials_in(mentioned)))
    images = [some for some in existentials if not isinstance(some.filler, Nominal)]
    fillers = [some.filler for some in images]
    rows: dict[Concept, int] = {}
    for concept in (*mentioned, *existentials, *fillers):
        for boxed in (concept, *conjuncts(concept)):
            rows.setdefault(boxed, len(rows))
    intersections = [concept for concept in rows if isinstance(concept, And)]
    roles = {role: row for row, role in enumerate(dict.fromkeys([THING, *(some.role for some in images)]))}

    def picker(chosen: Sequence[Concept]) -> Callable[[Tensor], Tensor]:
        places = torch.tensor([rows[concept] for concept in chosen], dtype=torch.long)
        return lambda values: values.index_select(0, places)

    of_targets = picker(targets)
    of_givens = picker(givens)
    of_fillers = picker(fillers)
    of_defined = picker([*intersections, *images])
    # A shorter intersection repeats its parts, so that all have the same number.
    width = max((len(concept.parts) for concept in intersections), default=1)
    of_parts = [picker([concept.parts[i % len(concept.parts)] for concept in intersections]) for i in range(width)]
    role_rows = torch.tensor([roles[some.role] for some in images], dtype=torch.long)

    def model(parameters: Tensor) -> tuple[Tensor, Tensor]:
        place, size = parameters[: len(rows)].unbind(1)
        scale, shift = parameters[len(rows) :].unbind(1)
        side = torch.cat([torch.ones_like(size[:1]), (size[1:] + 2).sigmoid()])
        lower = place.sigmoid() * (1 - side)
        return torch.stack([lower, lower + side], 1), torch.stack([(scale / 10).exp(), shift / 10], 1)

    def evaluate(parameters: Tensor) -> tuple[Tensor, float]:
        boxes, maps = model(parameters)
        volumes = _log_volume(boxes)
        scale, shift = maps.index_select(0, role_rows).split(1, 1)
        met = reduce(_meet, (of_part(boxes) for of_part in of_parts))
        mapped = (of_fillers(boxes) * scale + shift).clamp(0, 1)
        definitions = torch.cat([met, mapped])
        common = _log_volume(_meet(definitions, of_defined(boxes)))
        unequal = 2 - _share(common, _log_volume(definitions)) - _share(common, of_defined(volumes))
        shares = _share(_log_volume(_meet(of_targets(boxes), of_givens(boxes))), of_givens(volumes))
        loss, error = objective.loss_and_error(shares)
        return loss + unequal.square().sum(), error

    start = random.normal(0, 0.5, (len(rows) + len(roles), 2, _MODELS, _DIMENSIONS))
    corners, maps = model(_minimise(evaluate, start, _BOXSEL, steps))
    return {"concepts": pack(list(rows)), "corners": corners.numpy(), "roles": pack(list(roles)), "maps": maps.numpy()}


def _meet(a: Tensor, b: Tensor) -> Tensor:
    a_lower, a_upper = a.unbind(1)
    b_lower, b_upper = b.unbind(1)
    return torch.stack([a_lower + (b_lower - a_lower).relu(), a_upper - (a_upper - b_upper).relu()], 1)


def _log_volume(boxes: Tensor) -> Tensor:
    lower, upper = boxes.unbind(1)
    return softplus((upper - lower).clamp(min=-30 * SOFTNESS), 1 / SOFTNESS).log().sum(-1)


def _share(part: Tensor, whole: Tensor) -> Tensor:
    return (part - whole).clamp(-40, 0).exp()
