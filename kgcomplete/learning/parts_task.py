"""A task as it stands on one part of a graph."""

from typing import Any, cast

import numpy as np

from kgcomplete.learning.parts import Part, owners
from kgcomplete.methods.task import Task
from kgcomplete.model.snapshot import Snapshot
from kgcomplete.model.triples import Mask, Triples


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
        asked_about = questions[:, ::2].max(axis=1)
        owner = owners(questions, self._owned_by_object)
        return questions.compress(self._focus[asked_about] & (owner == asked_about), axis=0)

    def is_sensible(self, graph: Snapshot, triples: Triples) -> Mask:
        return self._task.is_sensible(graph, triples) & self._is_own(graph, triples)

    def _is_own(self, graph: Snapshot, triples: Triples) -> Mask:
        """A symmetric link belongs to both its ends."""
        triples = graph.unmirrored(triples)
        is_symmetric = np.isin(triples[:, 1], [p for p, mirror in graph.mirrors.items() if p == mirror])
        return self._focus[owners(triples, self._owned_by_object)] | (is_symmetric & self._focus[triples[:, 2]])
