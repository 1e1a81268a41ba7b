"""The whole graph's guesses, rated and explained."""

from functools import partial
from itertools import compress

import numpy as np

from kgcomplete.learning.ensemble import batches
from kgcomplete.learning.predictor import Predictor
from kgcomplete.learning.rivals import CONTENDING, limited_by_rivals
from kgcomplete.learning.rounds import Rounds
from kgcomplete.methods.candidates import Candidates
from kgcomplete.model.garbage import without_collecting_cycles
from kgcomplete.model.inference import Inference
from kgcomplete.model.matrices import widened
from kgcomplete.model.parallel import run_parallel
from kgcomplete.model.priors import Doubles
from kgcomplete.model.snapshot import Snapshot
from kgcomplete.model.triples import Triples, TripleSet
from kgcomplete.model.view import PLAUSIBLE

_GUESSES_AT_ONCE = 5000
_HARDLY_SURER = 0.035


def guess_all(
    predictor: Predictor, graph: Snapshot, answered: Candidates | None, questions: Triples, lowest: float
) -> list[Inference]:
    """From the candidates that are at hand, and those of the remaining questions that are worth asking."""
    floor = min(lowest - 0.005, CONTENDING)
    task = predictor.ensemble.task
    found = _answered_in_rounds(predictor, graph, Rounds(task, graph, questions, lowest), floor)
    parts = [part for part in (_likely(predictor, answered, floor), *found) if part]
    if not parts:
        return []
    candidates = Candidates.joined(parts)
    candidates = candidates.take(candidates.firsts())
    confidence = predictor.combiner.confidence(candidates)
    confidence = limited_by_rivals(task, graph, candidates, confidence).round(2)
    kept = np.flatnonzero(confidence >= lowest)
    groups = np.array_split(kept, 1 + len(kept) // _GUESSES_AT_ONCE)
    jobs = [partial(_explained, predictor, graph, candidates.take(rows), confidence[rows]) for rows in groups]
    with without_collecting_cycles():
        guesses = [guess for part in run_parallel(jobs, f"{task.name}: explaining") for guess in part]
    return _narrowest(graph, guesses) if task.answers_are_classes else guesses


def _narrowest(graph: Snapshot, guesses: list[Inference]) -> list[Inference]:
    """A guess that is hardly surer than a narrower one is left to follow from that."""
    triples = graph.terms.encode(guess.triple for guess in guesses)
    confidence = np.array([guess.confidence for guess in guesses])
    different = TripleSet(triples)
    narrower, implied = widened(triples, graph.strict_ancestors)
    wider = different.find(implied)
    from_below = np.zeros(len(different))
    np.maximum.at(from_below, wider[wider >= 0], confidence[narrower[wider >= 0]])
    from_below = from_below[different.find(triples)]
    is_surer = (confidence - from_below > _HARDLY_SURER) | (from_below == 0)
    is_alone_plausible = (confidence >= PLAUSIBLE) & (from_below < PLAUSIBLE)
    return list(compress(guesses, is_surer | is_alone_plausible))


def _answered_in_rounds(predictor: Predictor, graph: Snapshot, rounds: Rounds, floor: float) -> list[Candidates]:
    parts = []
    while len(questions := rounds.next()):
        jobs = [partial(_answer, predictor, graph, batch, floor) for batch in batches(questions)]
        found = run_parallel(jobs, f"{predictor.ensemble.task.name}: guessing")
        for batch, part in zip(batches(questions), found, strict=True):
            if part:
                rounds.credit(batch, part.triples, predictor.combiner.confidence(part))
                parts.append(part)
    return parts


def _answer(predictor: Predictor, graph: Snapshot, questions: Triples, floor: float) -> Candidates | None:
    return _likely(predictor, predictor.ensemble.answer(graph, questions), floor)


def _likely(predictor: Predictor, candidates: Candidates | None, floor: float) -> Candidates | None:
    return candidates and candidates.take(predictor.combiner.confidence(candidates) >= floor)


def _explained(predictor: Predictor, graph: Snapshot, candidates: Candidates, confidence: Doubles) -> list[Inference]:
    """A guess without a reason is not made."""
    task, decode = predictor.ensemble.task.name, graph.terms.decode
    reasons = predictor.reasons(graph, candidates, confidence)
    guesses = []
    for triple, rating, why in zip(decode(candidates.triples), confidence.tolist(), reasons, strict=True):
        if why:
            method, reason = why
            guesses.append(Inference(triple, rating, task, method, reason.text, tuple(decode(reason.evidence)), run=""))
    return guesses
