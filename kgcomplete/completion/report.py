"""What the trials say about the quality of a run."""

from dataclasses import replace

import numpy as np

from kgcomplete.completion.calibration import Calibration
from kgcomplete.completion.ranked import Ranked, Scores
from kgcomplete.model.inference import Band, Report
from kgcomplete.model.view import PLAUSIBLE

_BANDS = (0.1, 0.3, 0.5, 0.7, 0.9)

_BASES = {
    "estimated": "Confidence rests on an estimate, from hiding known facts, that {} of the facts are missing.",
    "cautious": "The graph does not show how much is missing, so confidence errs low, as if only {} were.",
    "stated": "Confidence rests on the setting that {} of the facts are missing.",
    "reviews": "Confidence rests on reviews of a random sample, by which {} of the facts are missing.",
}


def report_on(calibration: Calibration, ranked: Ranked) -> Report:
    """The bands test a curve fitted to half the candidates on the other half. They take the missing share as given."""
    halves = np.random.default_rng(0).random(len(ranked.scores)) < 0.5
    fitted, tested, bands, recall = ranked.take(halves), ranked.take(~halves), tuple[Band, ...](), 0.0
    if fitted.found.any() and tested.found.any():
        knots, log_odds = fitted.curve()
        confidence = replace(calibration, knots=knots, log_odds=log_odds).confidence(tested.scores, tested.strata)
        # Each hidden fact stands for 1 / odds(q*) true ones among the other candidates.
        bands = bands_of(confidence, tested.found / np.exp(calibration.certain_in(tested.strata)), tested.others)
        recall = float(tested.found[confidence >= PLAUSIBLE].sum() / tested.found.sum())
    summary = _BASES[calibration.basis].format(f"{calibration.missing:.0%}")
    if calibration.missing < 0.005 and calibration.basis in ("estimated", "cautious"):
        summary = "The graph looks complete: nearly every likely fact is already there."
    return Report(summary, calibration.basis, {"missing": calibration.missing, "recall": recall}, bands)


def bands_of(confidence: Scores, right: Scores, weights: Scores) -> tuple[Band, ...]:
    place, bands = np.searchsorted(_BANDS, confidence, side="right") - 1, []
    for number, lowest in enumerate(_BANDS):
        rows = place == number
        if total := weights[rows].sum():
            claimed, observed = confidence[rows] @ weights[rows] / total, min(right[rows].sum() / total, 1)
            bands.append(Band(lowest, int(rows.sum()), float(claimed), float(observed)))
    return tuple(bands)
