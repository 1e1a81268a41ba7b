"""Why a fact is doubted: what speaks against it, and what for a better answer."""

import numpy as np

from kgcomplete.learning.doubts.cases import Cases
from kgcomplete.learning.predictor import Predictor
from kgcomplete.methods.base import Reason
from kgcomplete.model.snapshot import Snapshot
from kgcomplete.model.triples import ANY, Triples, stack
from kgcomplete.model.view import PLAUSIBLE


def explained(predictor: Predictor, graph: Snapshot, cases: Cases) -> list[tuple[Reason | None, int]]:
    """For each case any reason that a method can give, and the better object if it has a reason too, or else ANY."""
    told: list[tuple[Reason | None, int]] = []
    against = _objections(predictor, graph, cases.triples)
    in_favour = _for_better_answers(predictor, graph, cases)
    for objection, support, better in zip(against, in_favour, cases.better.tolist(), strict=True):
        if not support:
            told.append((objection, ANY))
            continue
        offer = Reason(f"'{graph.label(better)}' fits better:").joined(support)
        told.append((objection.joined(offer) if objection else offer, better))
    return told


def _objections(predictor: Predictor, graph: Snapshot, facts: Triples) -> list[Reason | None]:
    """For each fact, the one with the best record."""
    by_method = [method.objections(graph, facts) for method in predictor.ensemble.methods.values()]
    return [
        max(filter(None, reasons), key=lambda reason: reason.record, default=None)
        for reasons in zip(*by_method, strict=True)
    ]


def _for_better_answers(predictor: Predictor, graph: Snapshot, cases: Cases) -> list[Reason | None]:
    reasons: list[Reason | None] = [None] * len(cases.triples)
    rows = np.flatnonzero(cases.better != ANY)
    answers = stack(cases.triples[rows, 0], cases.triples[rows, 1], cases.better[rows])
    is_new = ~predictor.ensemble.task.holds(graph, answers)
    if not is_new.any():
        return reasons
    found = predictor.reasons(graph, predictor.candidates(graph, answers[is_new]), np.full(is_new.sum(), PLAUSIBLE))
    for row, why in zip(rows[is_new].tolist(), found, strict=True):
        if why and tuple(cases.triples[row].tolist()) not in why[1].evidence:
            reasons[row] = why[1]
    return reasons
