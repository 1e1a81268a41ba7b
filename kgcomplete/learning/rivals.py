"""Answers to one question compete: a person has one birthplace, however many are likely."""

import numpy as np
from scipy.sparse import csr_array
from scipy.special import expit, logit

from kgcomplete.learning.combiner import HIGHEST
from kgcomplete.methods.candidates import Candidates, Situations
from kgcomplete.methods.task import Task
from kgcomplete.model.matrices import indicator, widened
from kgcomplete.model.priors import Doubles
from kgcomplete.model.snapshot import Snapshot
from kgcomplete.model.triples import Mask, Triples, TripleSet

CONTENDING = 0.03  # An answer with less confidence takes nothing from the others.
_FURTHEST, _BISECTIONS = 48, 16


def contenders(situations: Situations, confidence: Doubles) -> Mask:
    """The rows that compete: answers to an open question, and to one that takes a single answer."""
    competing: Mask = (confidence >= CONTENDING) & (situations.is_open | (situations.most_answers == 1))
    return competing


def limited_by_rivals(task: Task, graph: Snapshot, candidates: Candidates, confidence: Doubles) -> Doubles:
    """Where a question's answers add up to more than such questions have, all lose the same log odds until they do not.

    An answer does not compete with the classes above and below it. No triple may be repeated.
    """
    rows = np.flatnonzero(contenders(candidates.situations, confidence))
    if not len(rows):
        return confidence
    questions = TripleSet(candidates.situations.questions[rows])
    question = questions.find(candidates.situations.questions[rows])
    most = task.most_answers(graph, questions.triples)
    children = _children(task, graph, candidates.triples[rows])
    log_odds = logit((confidence[rows] / HIGHEST).clip(max=1 - 1e-15))

    def lowered(shifts: Doubles) -> Doubles:
        chances: Doubles = HIGHEST * expit(log_odds - shifts[question])
        return chances

    def too_many(shifts: Doubles) -> Mask:
        chances = lowered(shifts)
        return np.asarray(np.bincount(question, (chances - children @ chances).clip(min=0)) > most)

    too_small = np.zeros(len(questions))
    enough = np.where(too_many(too_small), _FURTHEST, 0.0)
    for _ in range(_BISECTIONS if enough.any() else 0):
        middle = (too_small + enough) / 2
        exceeding = too_many(middle)
        too_small, enough = np.where(exceeding, middle, too_small), np.where(exceeding, enough, middle)
    limited = confidence.copy()
    limited[rows] = lowered(enough)
    return limited


def _children(task: Task, graph: Snapshot, triples: Triples) -> csr_array:
    """From each triple to those that say the same of a class just below."""
    if not task.answers_are_classes:
        return csr_array((len(triples), len(triples)))
    different = TripleSet(triples)
    narrower, implied = widened(triples, graph.parents)
    wider = different.find(implied)
    rows = np.argsort(different.find(triples))
    return indicator(rows[wider[wider >= 0]], narrower[wider >= 0], (len(triples), len(triples)))
