"""A task as it stands on one part of a graph."""

from dataclasses import replace
from typing import Any, cast

import numpy as np

from kgcomplete.learning.parts import Part, owners
from kgcomplete.methods.candidates import Situations
from kgcomplete.methods.task import Task
from kgcomplete.model.snapshot import Snapshot
from kgcomplete.model.triples import ANY, Ids, Mask, Triples, TripleSet, stack


def focused(task: Task, part: Part) -> Task:
    """It hides, asks and guesses only what belongs to the focus. The other resources would seem to lack everything."""
    return cast(Task, _Focused(task, part.focus, part.owned_by_object))


class _Focused:
    def __init__(self, task: Task, focus: Mask, owned_by_object: Mask) -> None:
        self._task = task
        self._focus = focus
        self._owned_by_object = owned_by_object

    def __reduce__(self) -> tuple[type["_Focused"], tuple[Task, Mask, Mask]]:
        return _Focused, (self._task, self._focus, self._owned_by_object)

    def __getattr__(self, name: str) -> Any:
        return getattr(self._task, name)

    def facts(self, graph: Snapshot) -> Triples:
        facts = self._task.facts(graph)
        return facts[self._is_own(graph, facts)]

    def questions(self, graph: Snapshot) -> Triples:
        questions = self._task.questions(graph)
        asked_about = _asked_about(questions)
        owner = owners(questions, self._owned_by_object)
        return questions.compress(self._focus[asked_about] & (owner == asked_about), axis=0)

    def stripped(self, graph: Snapshot, facts: Triples, share: float, random: np.random.Generator) -> Mask:
        """Only the questions of a link's owner lose all their answers."""
        stripped = self._task.stripped(graph, facts, share, random)
        questions = self._own_questions(graph, facts)
        return stripped & ~TripleSet(questions[~stripped]).contains(questions)

    def situations(self, graph: Snapshot, triples: Triples) -> Situations:
        """A link answers its owner's question. One at its other end may be open only because this is a part."""
        situations = self._task.situations(graph, triples)
        if self._task.answers_are_classes:
            return situations
        questions = self._own_questions(graph, triples)
        is_open = self._task.answer_counts(graph, questions) == 0
        most_answers = self._task.most_answers(graph, questions)
        kind = (is_open & (questions[:, 0] == ANY)).astype(np.int32)
        return replace(situations, questions=questions, is_open=is_open, most_answers=most_answers, kind=kind)

    def is_sensible(self, graph: Snapshot, triples: Triples) -> Mask:
        return self._task.is_sensible(graph, triples) & self._is_own(graph, triples)

    def _is_own(self, graph: Snapshot, triples: Triples) -> Mask:
        return self._focus[_asked_about(self._own_questions(graph, triples))]

    def _own_questions(self, graph: Snapshot, triples: Triples) -> Triples:
        """What each triple answers about its owner. A symmetric link belongs to whichever end is in focus."""
        s, p, o = graph.unmirrored(triples).T
        is_symmetric = np.isin(p, [mirror for mirror, original in graph.mirrors.items() if mirror == original])
        subjects = np.where(is_symmetric & ~self._focus[s], o, s)
        return np.where(self._owned_by_object[p, None], stack(ANY, p, o), stack(subjects, p, ANY))


def _asked_about(questions: Triples) -> Ids:
    return np.maximum(questions[:, 0], questions[:, 2])
