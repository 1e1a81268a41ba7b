"""What the trials say about the quality of a run."""

import numpy as np

from kgcomplete.learning.combiner import HIGHEST, Combiner
from kgcomplete.learning.gaps import Gaps
from kgcomplete.learning.trials import Examples
from kgcomplete.methods.candidates import ELSEWHERE
from kgcomplete.model.inference import Band, Report
from kgcomplete.model.priors import Doubles
from kgcomplete.model.snapshot import Snapshot
from kgcomplete.model.wording import counted, listing

_BANDS = (0.1, 0.3, 0.5, 0.7, 0.9)
_NOTABLE = 0.1  # A missing share, or a difference between two.
_FEWEST_TO_NAME = 20  # Hidden facts of a part.


def report_on(graph: Snapshot, examples: Examples, combiner: Combiner, gaps: Gaps, basis: str) -> Report:
    sentences = [_level(graph, gaps, basis), *_places(graph, examples, combiner, gaps)]
    if gaps.unplaced:
        verb = "has" if gaps.unplaced == 1 else "have"
        sentences.insert(0, f"{counted(gaps.unplaced, 'term')} {verb} no class above.")
    return Report(" ".join(sentences), basis, {"missing": gaps.share}, _tested(examples, combiner))


def _level(graph: Snapshot, gaps: Gaps, basis: str) -> str:
    if basis == "reviews":
        return "Confidence is set by the reviews of a random sample."
    if basis == "stated":
        return f"Confidence rests on the setting that {graph.settings.missing:.0%} of the facts are missing."
    if gaps.share < 0.015:
        return f"{'Otherwise the' if gaps.unplaced else 'The'} graph looks complete: nearly every likely fact is there."
    return f"By an estimate from hiding known facts, {gaps.share:.0%} of the facts are missing."


def _places(graph: Snapshot, examples: Examples, combiner: Combiner, gaps: Gaps) -> list[str]:
    propensity = combiner.truth.propensity
    sentences = []
    found = examples.candidates.take(examples.hidden & ~examples.stripped)
    found = found.take(found.situations.kind != ELSEWHERE)
    _, first, places, counts = np.unique(
        found.situations.part, return_index=True, return_inverse=True, return_counts=True
    )
    missing = np.bincount(places, propensity.missing(found.situations)) / counts
    missing_overall = gaps.inferred / (1 + gaps.inferred)
    notable = np.flatnonzero((counts >= _FEWEST_TO_NAME) & (missing > 2 * missing_overall + _NOTABLE))
    if len(notable):
        worst = notable[np.argsort(-(counts * missing)[notable])[:3]]
        _, relations, classes = found.triples[first[worst]].T
        names = relations if combiner.answerability else classes
        sentences.append(f"The gaps gather in {listing(map(graph.label, names.tolist()))}.")
    if propensity.obscurity[0] > _NOTABLE:
        sentences.append("Little-known things lack the most.")
    return sentences


def _tested(examples: Examples, combiner: Combiner) -> tuple[Band, ...]:
    """On the questions whose answers a trial hid altogether. Only there is a wrong guess known to be wrong."""
    tested = examples.take(examples.stripped)
    confidence = HIGHEST / (1 + np.exp(-combiner.log_odds(tested.candidates, out_of_fold=True).astype(float)))
    return bands_of(confidence, tested.hidden.astype(float), tested.weights.astype(float))


def bands_of(confidence: Doubles, right: Doubles, weights: Doubles) -> tuple[Band, ...]:
    place = np.searchsorted(_BANDS, confidence, side="right") - 1
    bands = []
    for number, lowest in enumerate(_BANDS):
        if (rows := place == number).any():
            claimed, observed = (np.average(figure[rows], weights=weights[rows]) for figure in (confidence, right))
            bands.append(Band(lowest, int(rows.sum()), float(claimed), float(observed)))
    return tuple(bands)
