"""Answers to single questions, from the stored models and the graph as it is now."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from typing import TypeAlias

import numpy as np

from kgcomplete.answering.models import trained
from kgcomplete.deduction.guards import Guards
from kgcomplete.deduction.supposing import Supposer
from kgcomplete.learning.predictor import Predictor
from kgcomplete.methods.tasks import task_for
from kgcomplete.model.errors import LimitError, RequestError
from kgcomplete.model.matrices import indicator
from kgcomplete.model.parallel import run_parallel
from kgcomplete.model.snapshot import Snapshot
from kgcomplete.model.terms import Term, Triple
from kgcomplete.model.triples import ANY, Triples, TripleSet
from kgcomplete.model.vocabulary import PREFIXES
from kgcomplete.publishing.admit import forbidden
from kgcomplete.store.generation import Generation

Question: TypeAlias = tuple[Term | None, Term, Term | None]

MOST_ANSWERS = 100_000
_ANSWERS_AT_ONCE = 50_000
_WORTH_CHECKING = 0.05  # An answer with less confidence is as good as ruled out already.


@dataclass(frozen=True, slots=True)
class Prediction:
    triple: Triple
    confidence: float


def predict(generation: Generation, questions: Sequence[Question], top: int) -> list[list[Prediction]]:
    """For each question the best new answers, best first. One without an open place gets its own confidence."""
    if not 1 <= top <= MOST_ANSWERS:
        raise LimitError(f"Ask for between 1 and {MOST_ANSWERS:,} answers.")
    alike = defaultdict(list)
    for number, question in enumerate(questions):
        check_question(generation, question)
        alike[task_for(question[1], generation.settings), question[0] is None, question[2] is None].append(number)
    size = 1 + _ANSWERS_AT_ONCE // max(top, 50)
    work = [(key[0], group[at : at + size]) for key, group in alike.items() for at in range(0, len(group), size)]
    parts = run_parallel(
        [partial(_answer, generation, *trained(generation, task), [questions[n] for n in ns], top) for task, ns in work]
    )
    answers = {n: found for (_, ns), part in zip(work, parts, strict=True) for n, found in zip(ns, part, strict=True)}
    return [answers[number] for number in range(len(questions))]


def check_question(generation: Generation, question: Question) -> None:
    terms = generation.snapshot.terms
    if question[0] is None and question[2] is None:
        raise RequestError("Only one term of a question may be '?'.")
    for term in filter(None, question):
        if not 0 <= terms.id(term) < terms.resources:
            raise RequestError(f"{term[:200]} is not {'a thing' if term in terms else 'in the graph'}.")


def _answer(
    generation: Generation, predictor: Predictor, graph: Snapshot, questions: list[Question], top: int
) -> list[list[Prediction]]:
    """The questions all have the same open place, or none."""
    ensemble = predictor.ensemble
    asked = graph.terms.encode((s or "", p, o or "") for s, p, o in questions)
    is_open = asked[0] == ANY
    if is_open.any():
        triples, numbers = _candidates(predictor, graph, asked, top)
    else:
        triples, numbers = asked, np.arange(len(asked))
    allowed = ~forbidden(graph, triples, generation.reviews)
    known = graph.known.contains(triples) | ensemble.task.holds(graph, graph.unmirrored(triples))
    confidence, new = known.astype(float), allowed & ~known
    confidence[new] = predictor.confidence(graph, graph.unmirrored(triples[new]))
    if ensemble.task.answers_are_classes:
        # A class is at least as likely as any class below it.
        stored = map(generation.inferences.get, graph.terms.decode(triples))
        raised = np.array([guess.confidence if guess and guess.follows_from else 0 for guess in stored])
        confidence = np.maximum(confidence, raised)
    tempting = np.flatnonzero(new & (confidence >= _WORTH_CHECKING))
    confidence[tempting[_clashing(graph, triples[tempting])]] = 0
    order = np.lexsort((-confidence, numbers))
    order = order[(new if is_open.any() else new | known)[order]]
    order = order[np.arange(len(order)) - np.searchsorted(numbers[order], numbers[order]) < top]
    found = list(map(Prediction, graph.terms.decode(triples[order]), confidence[order].tolist()))
    edges = np.searchsorted(numbers[order], np.arange(len(asked) + 1)).tolist()
    return [found[edges[number] : edges[number + 1]] for number in range(len(asked))]


def _clashing(graph: Snapshot, triples: Triples) -> list[int]:
    """The rows that contradict what is known."""
    if not len(triples) or not (supposer := graph.derive(_supposer)):
        return []
    return list(supposer.alone(supposer.theory.pack(triples))[1])


def _supposer(graph: Snapshot) -> Supposer | None:
    uses_owl = graph.mask([f"<{PREFIXES['owl']}>"])[graph.asserted].any()
    return graph.derive(Guards).supposer([], consistent=True) if uses_owl else None


def _candidates(predictor: Predictor, graph: Snapshot, asked: Triples, top: int) -> tuple[Triples, np.ndarray]:
    """Possible answers, each with the number of its question."""
    mirror = np.array([graph.mirrors.get(p, p) for p in asked[:, 1].tolist()], np.int32)
    turned, place = mirror != asked[:, 1], 0 if asked[0, 0] == ANY else 2
    answers, numbers = [asked[:0]], [np.empty(0, np.intp)]
    for rows, end in ((np.flatnonzero(~turned), place), (np.flatnonzero(turned), 2 - place)):
        if len(rows):
            posed = asked[rows] if end == place else asked[rows, ::-1]
            posed[:, 1] = mirror[rows]
            different = TripleSet(posed)
            found = predictor.ensemble.propose(graph, different.triples, max(top, predictor.ensemble.plan.top))
            owner = different.find(np.where(np.arange(3) == end, ANY, found))
            pairs = indicator(owner[owner >= 0], found[owner >= 0, end], (len(different), graph.size))
            each, values = pairs[different.find(posed)].nonzero()
            answers.append(np.where(np.arange(3) == place, values[:, None], asked[rows[each]]).astype(np.int32))
            numbers.append(rows[each])
    return np.concatenate(answers), np.concatenate(numbers)
