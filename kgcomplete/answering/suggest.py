"""Where a term that is not in the graph would go, by the models that place the graph's own terms."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from kgcomplete.answering.models import trained
from kgcomplete.learning.plateau import Doubles
from kgcomplete.learning.predictor import Predictor
from kgcomplete.learning.rivals import limited_by_rivals
from kgcomplete.methods.arrivals import VACANCIES, NewTerm, Vacancies
from kgcomplete.methods.candidates import Candidates
from kgcomplete.model.snapshot import Snapshot
from kgcomplete.model.terms import Term, Triple
from kgcomplete.model.triples import Mask, Triples
from kgcomplete.store.generation import Generation

_LEAST_CONFIDENCE = 0.05


@dataclass(frozen=True, slots=True)
class Placement:
    triple: Triple  # Its subject only stands in for the new term.
    confidence: float
    reason: str


def rated_answers(predictor: Predictor, graph: Snapshot, questions: Triples) -> tuple[Candidates, Doubles] | None:
    """The candidates for some questions, if there are any, with the confidence that `complete` would give them."""
    candidates = predictor.ensemble.answer(graph, questions)
    if not candidates:
        return None
    confidence = predictor.combiner.confidence(candidates)
    return candidates, limited_by_rivals(predictor.ensemble.task, graph, candidates, confidence)


def placements(generation: Generation, task: str, new: Sequence[NewTerm]) -> list[list[Placement]]:
    """For each term, the classes that it may belong to or under, the likeliest first. Each is placed on its own."""
    predictor, _ = trained(generation, task)
    room = vacancies(generation, task)
    found = []
    for start in range(0, len(new), VACANCIES):
        found += _placed(predictor, room, new[start : start + VACANCIES])
    return found


def vacancies(generation: Generation, task: str) -> Vacancies:
    _, graph = trained(generation, task)
    return graph.derive(_among_things if task == "types" else _among_classes)


def _among_things(graph: Snapshot) -> Vacancies:
    return Vacancies(graph, graph.type_facts)


def _among_classes(graph: Snapshot) -> Vacancies:
    return Vacancies(graph, graph.hierarchy_facts)


def _placed(predictor: Predictor, room: Vacancies, new: Sequence[NewTerm]) -> list[list[Placement]]:
    graph, questions = room.filled(new)
    found: dict[Term, list[Placement]] = {graph.terms[subject]: [] for subject in questions[:, 0]}
    if rated := rated_answers(predictor, graph, questions):
        candidates, confidence = rated
        is_allowed = ~graph.derive(_never_guessed)[candidates.triples].any(axis=1)
        is_allowed &= ~np.isin(candidates.triples[:, 2], room.ids)
        rows = np.flatnonzero(is_allowed & (confidence >= _LEAST_CONFIDENCE))
        rows = rows[np.argsort(-confidence[rows], kind="stable")]
        reasons = predictor.reasons(graph, candidates.take(rows), confidence[rows])
        triples = graph.terms.decode(candidates.triples[rows])
        for triple, rating, why in zip(triples, confidence[rows].round(2).tolist(), reasons, strict=True):
            if why:
                found[triple[0]].append(Placement(triple, rating, why[1].text))
    return list(found.values())


def _never_guessed(graph: Snapshot) -> Mask:
    """The terms that the setting names, and the classes under them."""
    named = graph.mask(graph.settings.never_guess)[: graph.size]
    barred: Mask = named | (graph.ancestors @ named > 0)
    return barred
