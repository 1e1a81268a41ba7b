"""Where a term that is not in the graph would go, by the models that place the graph's own terms."""

from collections.abc import Sequence
from dataclasses import replace

from kgcomplete.answering.models import trained
from kgcomplete.learning.guessing import guess_all
from kgcomplete.learning.predictor import Predictor
from kgcomplete.methods.arrivals import VACANCIES, NewTerm, Vacancies
from kgcomplete.methods.entry import ENCODER
from kgcomplete.model.inference import Inference, Review
from kgcomplete.model.snapshot import Snapshot
from kgcomplete.model.terms import Term
from kgcomplete.model.triples import Triples
from kgcomplete.publishing.admit import admit
from kgcomplete.store.generation import Generation

_LEAST_CONFIDENCE = 0.1


def placements(generation: Generation, task: str, new: Sequence[NewTerm]) -> list[list[Inference]]:
    """The guesses about each term, the likeliest first. Their subjects only stand in for it."""
    predictor, _ = trained(generation, task)
    room = vacancies(generation, task)
    found: list[list[Inference]] = []
    for start in range(0, len(new), VACANCIES):
        graph, questions = room.filled(new[start : start + VACANCIES])
        by_subject: dict[Term, list[Inference]] = {graph.terms[subject]: [] for subject in questions[:, 0]}
        if ENCODER not in predictor.ensemble.methods:
            # A text that shares no word with the graph would get the commonest classes, whatever it says.
            questions = questions[predictor.ensemble.task.familiarity(graph, questions)[:, 0] > 0]
        for guess in admitted_guesses(predictor, graph, questions, generation.reviews):
            by_subject[guess.triple[0]].append(guess)
        found += by_subject.values()
    return found


def admitted_guesses(
    predictor: Predictor, graph: Snapshot, questions: Triples, reviews: Sequence[Review]
) -> list[Inference]:
    """What `complete` would guess and admit for these questions, the likeliest first, without evidence."""
    guesses = [replace(guess, evidence=()) for guess in guess_all(predictor, graph, None, questions, _LEAST_CONFIDENCE)]
    _, refusals = admit(graph, guesses, reviews)
    refused = {refusal.guess.triple for refusal in refusals}
    return sorted((guess for guess in guesses if guess.triple not in refused), key=lambda guess: -guess.confidence)


def vacancies(generation: Generation, task: str) -> Vacancies:
    _, graph = trained(generation, task)
    return graph.derive(_among_things if task == "types" else _among_classes)


def _among_things(graph: Snapshot) -> Vacancies:
    return Vacancies(graph, graph.type_facts)


def _among_classes(graph: Snapshot) -> Vacancies:
    return Vacancies(graph, graph.hierarchy_facts)
