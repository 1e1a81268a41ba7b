"""Answers to one question compete: a person has one birthplace, however many are likely."""

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from kgcomplete.learning.candidates import Candidates
from kgcomplete.learning.plateau import Doubles
from kgcomplete.learning.tasks.base import Task
from kgcomplete.model.matrices import entries
from kgcomplete.model.snapshot import Snapshot
from kgcomplete.model.triples import TripleSet

CONTENDING = 0.03  # An answer with less confidence takes nothing from the others.


def contenders(task: Task, graph: Snapshot, candidates: Candidates, confidence: Doubles) -> NDArray[np.intp]:
    """The rows that compete: answers to an open question, and to one that takes a single answer."""
    rows = np.flatnonzero(confidence >= CONTENDING)
    situations = candidates.situations.take(rows)
    competing: NDArray[np.intp] = rows[situations.is_open | (task.most_answers(graph, situations.questions) == 1)]
    return competing


def shared_among_rivals(task: Task, graph: Snapshot, candidates: Candidates, confidence: Doubles) -> Doubles:
    """Scaled down where a question's answers add up to more than such questions have. No triple may be repeated.

    An answer does not compete with the classes above and below it.
    """
    rows = contenders(task, graph, candidates, confidence)
    if not len(rows):
        return confidence
    questions, claimed = candidates.situations.questions[rows], confidence[rows]
    question = TripleSet(questions).find(questions)
    rival_claims = np.bincount(question, claimed)[question] - claimed
    if task.answers_are_classes:
        classes, shape = candidates.triples[rows, 2], (question.max() + 1, graph.size)
        from_below = entries(csr_array((claimed, (question, classes)), shape) @ graph.parents, question, classes)
        as_narrowest = (claimed - from_below).clip(min=0)
        by_question = csr_array((as_narrowest, (question, classes)), shape)
        compatible = entries(by_question @ graph.derive(_above_or_below), question, classes)
        rival_claims = by_question.sum(axis=1)[question] - as_narrowest - compatible
    shared = confidence.copy()
    shared[rows] /= np.maximum(1, (claimed + rival_claims) / task.most_answers(graph, questions))
    return shared


def _above_or_below(graph: Snapshot) -> csr_array:
    return graph.ancestors.maximum(graph.ancestors.T).tocsr()
