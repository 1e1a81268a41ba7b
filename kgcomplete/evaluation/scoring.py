"""Guesses against the facts that they should have found."""

from dataclasses import replace

import numpy as np

from kgcomplete.evaluation.results import Evaluation, Threshold
from kgcomplete.learning.report import bands_of
from kgcomplete.methods.task import Task
from kgcomplete.model.matrices import widened
from kgcomplete.model.priors import Doubles
from kgcomplete.model.snapshot import Snapshot
from kgcomplete.model.triples import Mask, Triples, TripleSet
from kgcomplete.model.view import PLAUSIBLE


def with_wider_classes(task: Task, graph: Snapshot, triples: Triples, confidence: Doubles) -> tuple[Triples, Doubles]:
    """Each triple once, with those that name a class above its own, at the highest confidence that implies it."""
    if task.answers_are_classes:
        narrower, implied = widened(triples, graph.ancestors)
        triples = np.concatenate([triples, implied])
        confidence = np.concatenate([confidence, confidence[narrower]])
    different = TripleSet(triples)
    highest = np.zeros(len(different))
    np.maximum.at(highest, different.find(triples), confidence)
    return different.triples, highest


def scored(evaluation: Evaluation, confidence: Doubles, right: Mask, found: Mask, sought: int) -> Evaluation:
    """A guess can be `right` without having `found` one of the facts sought, as when it follows from one."""
    thresholds = tuple(
        Threshold(lowest, int(kept.sum()), float(right[kept].mean()), float(found[kept].sum() / max(sought, 1)))
        for lowest in (np.arange(1, 10) / 10).tolist()
        if (kept := confidence >= lowest).any()
    )
    at_half = next((each for each in thresholds if each.lowest == PLAUSIBLE and each.recall), None)
    f1 = 2 / (1 / at_half.precision + 1 / at_half.recall) if at_half else 0
    bands = bands_of(confidence, right.astype(float), np.ones(len(right)))
    return replace(evaluation, hidden=sought, f1_at_half=f1, thresholds=thresholds, bands=bands)


def best_f1(scores: Doubles, found: Mask, sought: int) -> float:
    """Over all thresholds. A threshold cannot separate equal scores."""
    level = np.unique(-scores, return_inverse=True)[1]
    return float((2 * np.bincount(level, found).cumsum() / (np.bincount(level).cumsum() + sought)).max())
