"""A few concepts as boxes in the plane, as in Figure 2 of Zhu et al. 2023. Two dimensions cannot fit every answer."""

from collections.abc import Callable, Mapping
from html import escape
from itertools import permutations

import numpy as np
from scipy.optimize import minimize

from kgcomplete.model.concepts import Concept
from kgcomplete.model.errors import RequestError
from kgcomplete.statistical.boxes import Array

MAX_CONCEPTS = 8
_COLOURS = ("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#555555", "#8c6d31")
_STARTS = 6
_SIDE, _MARGIN, _LINE = 480, 20, 22


def draw(labels: Mapping[Concept, str], estimate: Callable[[Concept, Concept], float | None]) -> str:
    """An SVG picture, which states how far its areas are from the estimate of (D | C) for every two concepts."""
    concepts = list(labels)
    if not 2 <= len(concepts) <= MAX_CONCEPTS:
        raise RequestError(f"A plot shows from 2 to {MAX_CONCEPTS} concepts, not {len(concepts)}.")
    names = ["".join(filter(str.isprintable, label)) for label in labels.values()]
    wanted = np.array([[estimate(target, given) for target in concepts] for given in concepts], float)
    for given, target in np.argwhere(np.isnan(wanted)):
        raise RequestError(f"There is no estimate for ({names[target]} | {names[given]}), so nothing can be drawn.")
    random = np.random.default_rng(0)
    fits = [_fit(wanted, random) for _ in range(_STARTS)]
    corners = min(fits, key=lambda fit: abs(_shares(fit) - wanted).sum())
    drawn = _shares(corners)
    errors = {pair: abs(drawn[pair] - wanted[pair]) for pair in permutations(range(len(concepts)), 2)}
    given, target = worst = max(errors, key=errors.__getitem__)
    captions = [
        f"The drawn shares differ from the answers by {np.mean(list(errors.values())):.3f} on average.",
        f"The furthest is ({names[target]} | {names[given]}): drawn {drawn[worst]:.3f}, answer {wanted[worst]:.3f}.",
    ]
    return _svg(corners, names, captions)


def _shares(corners: Array, softness: float = 1e-9) -> Array:
    """area(C ∩ D) / area(C), from corners of the shape (..., 2, concepts, 2) to (..., concepts, concepts)."""
    lower, upper = corners[..., 0, :, None, :], corners[..., 1, :, None, :]
    sides = np.minimum(upper, upper.swapaxes(-2, -3)) - np.maximum(lower, lower.swapaxes(-2, -3))
    areas = (softness * np.logaddexp(0, sides / softness)).prod(axis=-1)
    shares: Array = areas / areas.diagonal(axis1=-2, axis2=-1)[..., None]
    return shares


def _fit(wanted: Array, random: np.random.Generator) -> Array:
    """Edges begin soft, so that boxes that do not meet still pull at each other."""

    def corners(values: Array) -> Array:
        centres, logs = np.moveaxis(values.reshape(*values.shape[:-1], 2, -1, 2), -3, 0)
        return np.stack([centres - np.exp(logs), centres + np.exp(logs)], axis=-3)

    def loss_and_slope(values: Array, softness: float) -> tuple[float, Array]:
        nudged = values + 1e-7 * np.eye(len(values) + 1, len(values))  # The last row is not moved.
        losses = ((_shares(corners(nudged), softness) - wanted) ** 2).sum(axis=(1, 2)) + 1e-6 * (nudged**2).sum(axis=1)
        return losses[-1], (losses[:-1] - losses[-1]) / 1e-7

    values = random.normal(0, 0.3, 4 * len(wanted))
    limits = [(-5, 5)] * len(values)
    for softness in (0.2, 0.03, 0.001):
        values = minimize(loss_and_slope, values, (softness,), jac=True, bounds=limits, options={"maxiter": 80}).x
    return corners(values)


def _svg(corners: Array, names: list[str], captions: list[str]) -> str:
    lower, upper = _MARGIN + _SIDE * (corners - corners.min(axis=(0, 1))) / np.ptp(corners, axis=(0, 1))
    legend = 2 * _MARGIN + _SIDE
    shapes = []
    for i in np.argsort(-(upper - lower).prod(axis=1)):
        x, y = lower[i]
        width, height = upper[i] - lower[i]
        paint = f'fill="{_COLOURS[i]}" fill-opacity="0.2" stroke="{_COLOURS[i]}" stroke-width="2"'
        shapes += [
            f'<rect x="{x:.1f}" y="{y:.1f}" width="{width:.1f}" height="{height:.1f}" {paint}>'
            f"<title>{escape(names[i])}</title></rect>",
            f'<rect x="{legend}" y="{_MARGIN + i * _LINE}" width="14" height="14" {paint}/>',
            f'<text x="{legend + _LINE}" y="{_MARGIN + i * _LINE + 12}">{escape(names[i])}</text>',
        ]
    shapes += (
        f'<text x="{_MARGIN}" y="{legend + (i + 0.5) * _LINE}">{escape(c)}</text>' for i, c in enumerate(captions)
    )
    width = max(legend + 2 * _LINE + 8 * max(map(len, names)), 2 * _MARGIN + 8 * max(map(len, captions)))
    return (
        f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {width} {legend + 3 * _LINE}" role="img" '
        'font-family="sans-serif" font-size="14">\n<title>Concepts as boxes</title>\n'
        '<rect width="100%" height="100%" fill="white"/>\n' + "\n".join(shapes) + "\n</svg>\n"
    )
