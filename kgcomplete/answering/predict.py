"""Answers to single questions, from the stored models and the graph as it is now."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import chain, pairwise

import numpy as np
from scipy.sparse import csr_array

from kgcomplete.answering.models import sound_graph, trained
from kgcomplete.deduction.guards import Guards
from kgcomplete.deduction.supposing import Supposer
from kgcomplete.learning.predictor import Predictor
from kgcomplete.methods.tasks import task_for
from kgcomplete.model.errors import LimitError, RequestError
from kgcomplete.model.matrices import indicator
from kgcomplete.model.parallel import run_parallel
from kgcomplete.model.snapshot import Snapshot
from kgcomplete.model.terms import Question, Term, Triple
from kgcomplete.model.triples import ANY, Triples, TripleSet
from kgcomplete.model.vocabulary import PREFIXES
from kgcomplete.publishing.admit import forbidden, why_unmentionable
from kgcomplete.store.generation import Generation

MOST_ANSWERS = 100_000
_SUBJECT, _OBJECT = 0, 2
_ANSWERS_AT_ONCE = 50_000
_WORTH_CHECKING = 0.05  # An answer with less confidence is as good as ruled out already.


@dataclass(frozen=True, slots=True)
class Prediction:
    triple: Triple
    confidence: float
    reason: str | None = None  # See `with_reasons`.


def predict(generation: Generation, questions: Sequence[Question], top: int) -> list[list[Prediction]]:
    """For each question the best new answers, best first. One without an open place gets its own confidence."""
    if not 1 <= top <= MOST_ANSWERS:
        raise LimitError(f"Ask for between 1 and {MOST_ANSWERS:,} answers.")
    by_kind = defaultdict(list)
    for number, (subject, predicate, value) in enumerate(questions):
        check_question(generation, (subject, predicate, value))
        kind = task_for(predicate, generation.settings), subject is None, value is None
        by_kind[kind].append(number)

    size = 1 + _ANSWERS_AT_ONCE // max(top, 50)
    batches, jobs = [], []
    for (task, *_), numbers in by_kind.items():
        for start in range(0, len(numbers), size):
            batches.append(numbers[start : start + size])
            asked = [questions[number] for number in batches[-1]]
            jobs.append(partial(_answer, generation, task, asked, top))

    answers: dict[int, list[Prediction]] = {}
    for numbers, found in zip(batches, run_parallel(jobs), strict=True):
        answers.update(zip(numbers, found, strict=True))
    return [answers[number] for number in range(len(questions))]


def with_reasons(generation: Generation, answers: list[list[Prediction]]) -> list[list[Prediction]]:
    """A stored guess has its stored reason. An answer that is known, or that no method speaks for, has none."""
    reasons: dict[Triple, str] = {}
    unexplained = defaultdict[str, dict[Triple, float]](dict)
    for answer in chain.from_iterable(answers):
        if guess := generation.inferences.get(answer.triple):
            reasons[answer.triple] = guess.reason
        elif 0 < answer.confidence < 1:
            unexplained[task_for(answer.triple[1], generation.settings)][answer.triple] = answer.confidence
    for task, confidences in unexplained.items():
        predictor, graph = trained(generation, task, confidences)
        candidates = predictor.candidates(graph, graph.unmirrored(graph.terms.encode(confidences)))
        found = predictor.reasons(graph, candidates, np.array(list(confidences.values())))
        for triple, method_and_reason in zip(confidences, found, strict=True):
            if method_and_reason:
                _, reason = method_and_reason
                reasons[triple] = reason.text
    return [[replace(answer, reason=reasons.get(answer.triple)) for answer in some] for some in answers]


def check_question(generation: Generation, question: Question) -> None:
    """Refuses one that no model can answer, with the cause."""
    graph = generation.snapshot
    subject, predicate, value = question
    if subject is None and value is None:
        raise RequestError("Only one term of a question may be '?'.")
    if subject and value and graph.known.contains(graph.terms.encode([(subject, predicate, value)]))[0]:
        check_terms(graph, [value], may_be_obsolete=True)
        return
    check_terms(graph, [term for term in question if term])
    task = task_for(predicate, generation.settings)
    if task == "links" and graph.terms.id(predicate) not in graph.derive(_relations):
        raise RequestError(f"{graph.label(graph.terms.id(predicate))} is not a relation that the graph has links of.")
    must_be_classes = {"types": [value], "subclasses": [subject, value]}
    for term in must_be_classes.get(task, []):
        if term and graph.terms.id(term) not in graph.derive(_classes):
            raise RequestError(f"{graph.label(graph.terms.id(term))} is not a class.")


def check_terms(graph: Snapshot, terms: list[Term], may_be_obsolete: bool = False) -> None:
    for term in terms:
        if not 0 <= graph.terms.id(term) < graph.size:
            raise RequestError(f"{term[:200]} is not {'a thing' if term in graph.terms else 'in the graph'}.")
    if not may_be_obsolete and (why := why_unmentionable(graph, map(graph.terms.id, terms))):
        raise RequestError(why)


def _relations(graph: Snapshot) -> set[int]:
    used = set(np.unique(graph.links[:, 1]).tolist())
    return used | {mirror for mirror, original in graph.mirrors.items() if original in used}


def _classes(graph: Snapshot) -> set[int]:
    return set(graph.classes.tolist())


def _answer(generation: Generation, task: str, questions: list[Question], top: int) -> list[list[Prediction]]:
    """The questions all have the same open place, or none."""
    predictor, graph = trained(generation, task, questions)
    ensemble = predictor.ensemble
    asked = graph.terms.encode((s or "", p, o or "") for s, p, o in questions)
    has_open_place = (asked[0] == ANY).any()
    if has_open_place:
        triples, numbers = _candidates(predictor, graph, asked, top)
    else:
        triples, numbers = asked, np.arange(len(asked))
    # The models may see only a part of the graph, but an answer must fit all of it.
    whole = sound_graph(generation)
    in_whole = triples if graph is whole else whole.terms.encode(graph.terms.decode(triples))
    is_present = (in_whole != ANY).all(axis=1)
    triples, in_whole, numbers = triples[is_present], in_whole[is_present], numbers[is_present]
    allowed = ~forbidden(whole, in_whole, generation.reviews)
    known = whole.known.contains(in_whole) | ensemble.task.holds(graph, graph.unmirrored(triples))
    new = allowed & ~known
    confidence = known.astype(float)
    confidence[new] = predictor.confidence(graph, graph.unmirrored(triples[new]))
    if ensemble.task.answers_are_classes:
        # A class is at least as likely as any class below it.
        stored = map(generation.inferences.get, graph.terms.decode(triples))
        inherited = np.array([guess.confidence if guess and guess.follows_from else 0 for guess in stored])
        confidence = np.maximum(confidence, inherited)
    checked = np.flatnonzero(new & (confidence >= _WORTH_CHECKING))
    confidence[checked[_clashing(whole, in_whole[checked])]] = 0

    listed = np.flatnonzero(new if has_open_place else new | known)
    listed = listed[np.lexsort((-confidence[listed], numbers[listed]))]
    bounds = np.searchsorted(numbers[listed], np.arange(len(asked) + 1)).tolist()
    answers = []
    for start, end in pairwise(bounds):
        best = listed[start:end][:top]
        answers.append(list(map(Prediction, graph.terms.decode(triples[best]), confidence[best].tolist())))
    return answers


def _clashing(graph: Snapshot, triples: Triples) -> list[int]:
    """The rows that contradict what is known."""
    supposer = graph.derive(_supposer) if len(triples) else None
    if not supposer:
        return []
    _, conflicts = supposer.alone(supposer.theory.pack(triples))
    return list(conflicts)


def _supposer(graph: Snapshot) -> Supposer | None:
    uses_owl = graph.mask([f"<{PREFIXES['owl']}>"])[graph.asserted].any()
    return graph.derive(Guards).supposer([], consistent=True) if uses_owl else None


def _candidates(predictor: Predictor, graph: Snapshot, asked: Triples, top: int) -> tuple[Triples, np.ndarray]:
    """Possible answers, each with the number of its question.

    The models know only one of two inverse properties, so a question about the other is put to them backwards.
    """
    open_place = _SUBJECT if asked[0, _SUBJECT] == ANY else _OBJECT
    learned = np.array([graph.mirrors.get(p, p) for p in asked[:, 1].tolist()], np.int32)
    is_backwards = learned != asked[:, 1]
    posed = np.where(is_backwards[:, None], asked[:, ::-1], asked)
    posed[:, 1] = learned

    answers, numbers = [asked[:0]], [np.empty(0, np.intp)]
    for rows in np.flatnonzero(~is_backwards), np.flatnonzero(is_backwards):
        if len(rows):
            questions, values = _proposed(predictor, graph, posed[rows], top).nonzero()
            filled = asked[rows[questions]]
            filled[:, open_place] = values
            answers.append(filled)
            numbers.append(rows[questions])
    return np.concatenate(answers), np.concatenate(numbers)


def _proposed(predictor: Predictor, graph: Snapshot, questions: Triples, top: int) -> csr_array:
    """From each question to the terms that the methods propose for its open place, which is the same in all."""
    open_place = _SUBJECT if questions[0, _SUBJECT] == ANY else _OBJECT
    distinct = TripleSet(questions)
    found = predictor.ensemble.propose(graph, distinct.triples, max(top, predictor.ensemble.plan.top))
    reopened = found.copy()
    reopened[:, open_place] = ANY
    owners = distinct.find(reopened)
    was_asked = owners >= 0
    proposed = indicator(owners[was_asked], found[was_asked, open_place], (len(distinct), graph.size))
    return csr_array(proposed[distinct.find(questions)])
