"""The ways in which facts go missing."""

from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray

from kgcomplete.deduction import deduce
from kgcomplete.methods.task import Task
from kgcomplete.model.snapshot import Snapshot
from kgcomplete.model.triples import Triples, TripleSet, stack

HIDDEN_SHARE = 0.2

Risks = Callable[[Task, Snapshot, Triples, np.random.Generator], NDArray[np.float64]]


def hide(task: Task, graph: Snapshot, how: str, random: np.random.Generator) -> tuple[Triples, Snapshot]:
    """About a fifth of the task's facts, and the graph without them."""
    facts = task.facts(graph)
    hidden = facts[random.random(len(facts)) < _RISKS[how](task, graph, facts, random)]
    vague, stripped = (hidden[:0], hidden) if how == "whole" else (hidden, hidden[:0])
    return hidden, deduce(graph.terms, task.without(graph, vague, stripped, random), graph.settings, graph.background)


def _evenly(task: Task, graph: Snapshot, facts: Triples, random: np.random.Generator) -> NDArray[np.float64]:
    return np.full(len(facts), HIDDEN_SHARE)


def _obscure(task: Task, graph: Snapshot, facts: Triples, random: np.random.Generator) -> NDArray[np.float64]:
    """From no risk for the best-described subject to three times the mean for the least."""
    subjects, first, places = np.unique(facts[:, 0], return_index=True, return_inverse=True)
    described = task.situations(graph, facts[first]).described
    ranks = np.lexsort((random.random(len(subjects)), -described)).argsort() / max(len(subjects), 1)
    risks: NDArray[np.float64] = 3 * HIDDEN_SHARE * ranks[places] ** 2
    return risks


def _patchy(task: Task, graph: Snapshot, facts: Triples, random: np.random.Generator) -> NDArray[np.float64]:
    """One of every three classes or relations, in order of size, has all the gaps."""
    _, places, sizes = np.unique(
        facts[:, 2 if task.answers_are_classes else 1], return_inverse=True, return_counts=True
    )
    by_size = np.argsort(-sizes, kind="stable")
    patches = [random.choice(by_size[start : start + 3]) for start in range(0, len(sizes), 3)]
    return np.where(np.isin(places, patches), 3 * HIDDEN_SHARE, 0.0)


def _whole(task: Task, graph: Snapshot, facts: Triples, random: np.random.Generator) -> NDArray[np.float64]:
    """A subject loses all its classes, or all its values of one relation."""
    asked = stack(facts[:, 0], 0 if task.answers_are_classes else facts[:, 1], 0)
    questions = TripleSet(asked)
    return (random.random(len(questions)) < HIDDEN_SHARE)[questions.find(asked)].astype(float)


_RISKS: dict[str, Risks] = {"evenly": _evenly, "obscure": _obscure, "patchy": _patchy, "whole": _whole}
