"""How many facts a task lacks in all, and where."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from kgcomplete.learning.combiner import Combiner
from kgcomplete.learning.trials import STRIPPED_SHARE, Examples
from kgcomplete.methods.task import Task
from kgcomplete.model.snapshot import Snapshot
from kgcomplete.model.triples import TripleSet


@dataclass(frozen=True)
class Gaps:
    """Each figure is missing facts for each stated one."""

    inferred: float  # From the missing shares.
    evident: float  # From counting the things that have no class.
    unplaced: int  # Those things.

    @classmethod
    def estimated(cls, task: Task, graph: Snapshot, examples: Examples, combiner: Combiner) -> Self:
        """The hidden facts are a sample of the stated ones, and each stands for as many missing as its place lacks."""
        facts = task.facts(graph)
        found = examples.take(
            examples.hidden & TripleSet(facts).contains(graph.unmirrored(examples.candidates.triples))
        )
        situations = found.candidates.situations
        odds = np.zeros(len(found.hidden))
        of_questions = combiner.answerability and combiner.answerability.classifier
        for classifier, rows in ((combiner.truth, ~situations.is_open), (of_questions, situations.is_open)):
            if classifier:
                missing = classifier.propensity.missing(situations.take(rows))
                odds[rows] = missing / (1 - missing)
        hidden_singly = found.weights.sum() / (1 + STRIPPED_SHARE)
        inferred = float(odds @ found.weights / max(hidden_singly, 1e-9))
        if not task.answers_are_classes:
            return cls(inferred, 0, 0)
        questions = task.questions(graph)
        is_open = task.answer_counts(graph, questions) == 0
        unplaced = float(combiner.familiarity.chance(task.familiarity(graph, questions[is_open])).sum())
        return cls(inferred, unplaced / max(int((~is_open).sum()), 1), round(unplaced))

    @property
    def share(self) -> float:
        """Of the true facts."""
        odds = self.inferred + self.evident
        return odds / (1 + odds)

    def factor_for(self, share: float) -> float:
        """By which the missing shares must grow for this to be the share in all. What is evident stays."""
        odds = max(share, 1e-6) / max(1 - share, 1e-6)
        return max(odds - self.evident, odds / 10) / max(self.inferred, 1e-4)

    def scaled(self, factor: float) -> Self:
        return replace(self, inferred=self.inferred * factor)
