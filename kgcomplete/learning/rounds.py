"""Questions asked in rounds, so that time goes to the kinds of question that yield guesses.

A kind is a relation, the end that is asked for, and whether the graph has no answer yet. A guess yields the square of
its confidence: one that is sure is worth a hundred that are barely stored.
"""

import numpy as np

from kgcomplete.methods.task import Task
from kgcomplete.model.priors import Doubles
from kgcomplete.model.snapshot import Snapshot
from kgcomplete.model.triples import ANY, Triples, TripleSet, stack

_FIRST_ROUND = 500  # Questions of each kind. Every round doubles the number asked.
_BENEFIT_OF_DOUBT = 0.5  # Added to each kind's yield.
_SHARE_OF_MEAN = 0.05  # A kind that yields this share of the mean is worth asking,
_BAR_LIMITS = np.array([0.001, 0.01])  # within these limits on the yield of a question, over the lowest confidence.
_USUAL_LOWEST = 0.1  # Who stores only surer guesses does not want fewer of those.


def kinds_of(task: Task, graph: Snapshot, questions: Triples) -> Triples:
    """For each: whether it asks for a subject, its property, and whether it is open."""
    return stack(questions[:, 0] == ANY, questions[:, 1], task.answer_counts(graph, questions) == 0)


class Rounds:
    def __init__(self, task: Task, graph: Snapshot, questions: Triples, lowest: float) -> None:
        self._questions = TripleSet(questions)
        self._lowest = lowest
        questions = self._questions.triples
        kinds = kinds_of(task, graph, questions)
        self._kind = TripleSet(kinds).find(kinds)
        self._sizes = np.bincount(self._kind)
        order = np.lexsort((np.random.default_rng(0).random(len(questions)), self._kind))
        self._turn = np.argsort(order) - (np.cumsum(self._sizes) - self._sizes)[self._kind]
        self._asked = np.zeros_like(self._sizes)
        self._yields = np.zeros(len(self._sizes))
        # All questions for a class have one relation, so a few of them say little about the rest.
        self._first_round = len(questions) if task.answers_are_classes else _FIRST_ROUND

    def next(self) -> Triples:
        """More questions of each kind that is still worth asking. None are left at the end."""
        rates = self._yields / self._asked.clip(min=1)
        mean = rates @ self._sizes / max(self._sizes.sum(), 1)
        bar = np.clip(_SHARE_OF_MEAN * mean, *_BAR_LIMITS * min(self._lowest, _USUAL_LOWEST))
        is_promising = self._yields + _BENEFIT_OF_DOUBT > bar * self._asked
        before = self._asked
        self._asked = np.where(is_promising, (2 * before).clip(min=self._first_round), before).clip(max=self._sizes)
        return self._questions.triples[(before[self._kind] <= self._turn) & (self._turn < self._asked[self._kind])]

    def credit(self, asked: Triples, answers: Triples, confidence: Doubles) -> None:
        """Records the answers that these questions of the latest round brought."""
        s, p, o = answers.T
        for questions in (stack(s, p, ANY), stack(ANY, p, o)):
            counted = TripleSet(asked).contains(questions) & (confidence >= self._lowest)
            kinds = self._kind[self._questions.find(questions[counted])]
            np.add.at(self._yields, kinds, confidence[counted] ** 2)
