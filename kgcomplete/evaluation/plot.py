"""Calibration and precision, drawn as SVG."""

from collections.abc import Sequence
from html import escape
from typing import TYPE_CHECKING

from kgcomplete.model.inference import Band

if TYPE_CHECKING:
    from kgcomplete.evaluation.results import Evaluation

_SIDE, _MARGIN = 220, 50
_CELL = _SIDE + 2 * _MARGIN


def calibration_plot(bands: Sequence[Band], title: str) -> str:
    return _svg([[_calibration(bands, title)]])


def evaluation_plot(evaluations: Sequence["Evaluation"]) -> str:
    """A row for each evaluation."""
    rows = []
    for each in filter(lambda each: each.thresholds, evaluations):
        points = [(t.recall, t.precision) for t in each.thresholds]
        precision = _chart(f"{each.title}: 0.9 to 0.1", "recall", "precision", points)
        rows.append([precision, _calibration(each.bands, f"{each.title}: calibration")])
    return _svg(rows)


def _calibration(bands: Sequence[Band], title: str) -> str:
    truthful = f'<path d="M0 {_SIDE} {_SIDE} 0" stroke="#888" stroke-dasharray="4"/>'
    return truthful + _chart(title, "claimed", "observed", [(band.claimed, band.observed) for band in bands])


def _chart(title: str, across: str, up: str, points: list[tuple[float, float]]) -> str:
    """Both axes run from 0 to 1."""
    places = [(round(x * _SIDE, 1), round((1 - y) * _SIDE, 1)) for x, y in points]
    parts = [
        f'<rect width="{_SIDE}" height="{_SIDE}" fill="none" stroke="#888"/>',
        f'<text x="{_SIDE / 2}" y="-12" font-weight="bold">{escape(title)}</text>',
        f'<text x="{_SIDE / 2}" y="{_SIDE + 34}">{across}</text>',
        f'<text transform="translate(-34 {_SIDE / 2}) rotate(-90)">{up}</text>',
        f'<polyline points="{" ".join(f"{x},{y}" for x, y in places)}" fill="none" stroke="#2b6cb0" stroke-width="2"/>',
        *(f'<circle cx="{x}" cy="{y}" r="4" fill="#2b6cb0"/>' for x, y in places),
    ]
    for tick in (0, 0.5, 1):
        parts.append(f'<text x="{tick * _SIDE}" y="{_SIDE + 16}">{tick}</text>')
        parts.append(f'<text x="-15" y="{(1 - tick) * _SIDE + 4}">{tick}</text>')
    return "".join(parts)


def _svg(rows: list[list[str]]) -> str:
    width = _CELL * max(map(len, rows), default=1)
    height = _CELL * len(rows)
    charts = "".join(
        f'<g transform="translate({_MARGIN + column * _CELL} {_MARGIN + row * _CELL})">{chart}</g>'
        for row, charts in enumerate(rows)
        for column, chart in enumerate(charts)
    )
    style = 'font-family="sans-serif" font-size="12" text-anchor="middle" fill="currentColor"'
    size = f'width="{width}" height="{height}" viewBox="0 0 {width} {height}"'
    meaning = 'role="img" aria-label="Quality of guesses"'
    return f'<svg xmlns="http://www.w3.org/2000/svg" {meaning} {size} {style}>{charts}</svg>'
