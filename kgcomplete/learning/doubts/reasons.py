"""Why a fact is doubted: what speaks against it, and what for a better answer."""

from scipy.special import expit

from kgcomplete.learning.doubts.cases import Cases
from kgcomplete.learning.predictor import Predictor
from kgcomplete.methods.base import Reason
from kgcomplete.model.snapshot import Snapshot
from kgcomplete.model.triples import ANY, Triples


def explained(predictor: Predictor, graph: Snapshot, cases: Cases) -> list[tuple[Reason | None, int]]:
    """For each case any reason that a method can give, and the better object if it has a reason too, or else ANY."""
    told: list[tuple[Reason | None, int]] = []
    against = _objections(predictor, graph, cases.triples)
    in_favour = _for_better_answers(predictor, graph, cases)
    for objection, support, better in zip(against, in_favour, cases.better.triples[:, 2].tolist(), strict=True):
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
    task = predictor.ensemble.task
    reasons: list[Reason | None] = [None] * len(cases.triples)
    [rows] = (~task.holds(graph, cases.better.triples)).nonzero()
    found = predictor.reasons(graph, cases.better.take(rows), expit(cases.better_log_odds[rows], dtype=float))
    for row, why in zip(rows.tolist(), found, strict=True):
        if why and tuple(cases.triples[row].tolist()) not in why[1].evidence:
            reasons[row] = why[1]
    return reasons
