"""Wrong facts of the kinds that people make, each made from a right one."""

import numpy as np
from scipy.sparse import csr_array

from kgcomplete.model.matrices import indicator, scale_columns
from kgcomplete.model.snapshot import Snapshot
from kgcomplete.model.triples import ANY, Floats, Ids, Triples, TripleSet, asking_for_object, stack

# How often each kind of wrong answer is given, beside the others.
_SIBLING, _COUSIN, _LOOKALIKE, _UNRELATED = 4, 1, 1, 1
_GARBLED, _GARBLED_SHARE = 0.4, 0.2


class Mistakes:
    def __init__(self, graph: Snapshot, facts: Triples, answers_are_classes: bool) -> None:
        self._size = graph.size
        self._relations = facts[:, 1]
        self._answers = answers_given(graph, facts)
        self._answers_are_classes = answers_are_classes
        uses = self._answers.sum(axis=0)
        self._parents = graph.parents
        self._children = scale_columns(graph.parents.T.tocsr(), uses + uses @ graph.ancestors > 0)
        self._children.eliminate_zeros()

    def made_from(self, facts: Triples, proposed: Triples, random: np.random.Generator) -> tuple[Ids, Triples, Floats]:
        """One of each kind for each fact: the row of that fact, the mistake, and how common its kind is.

        `proposed` are the methods' answers to the facts' questions. A few of the mistakes are true.
        """
        kinds = [
            (self._lookalikes(facts, proposed, random), _LOOKALIKE),
            (_drawn(self._answers, facts[:, 1], random), _UNRELATED),
        ]
        if self._answers_are_classes:
            kinds.append((self._relatives(facts[:, 2], 1, random), _SIBLING))
            kinds.append((self._relatives(facts[:, 2], 2, random), _COUSIN))
        answers = np.concatenate([answers for answers, _ in kinds])
        weights = np.repeat([weight for _, weight in kinds], len(facts)).astype(np.float32)
        rows = np.tile(np.arange(len(facts), dtype=np.int32), len(kinds))
        made = answers != ANY
        return rows[made], stack(facts[rows, 0], facts[rows, 1], answers)[made], weights[made]

    def garbled(self, facts: Triples, random: np.random.Generator) -> tuple[Ids, Triples, Floats]:
        """Like `made_from`, but mistakes that answer another question: backwards, or by another relation.

        Only a sample of the facts gets one, since each takes a question more.
        """
        rows = np.flatnonzero(random.random(len(facts)) < _GARBLED_SHARE).astype(np.int32)
        mistakes = facts[rows, ::-1].copy()
        if not self._answers_are_classes:
            others = random.random(len(rows)) < 0.5
            relations = random.choice(self._relations, others.sum())
            mistakes[others] = stack(facts[rows[others], 0], relations, facts[rows[others], 2])
        return rows, mistakes, np.full(len(rows), _GARBLED / _GARBLED_SHARE, np.float32)

    def _lookalikes(self, facts: Triples, proposed: Triples, random: np.random.Generator) -> Ids:
        """What tempts the methods tempts people too."""
        questions = TripleSet(asking_for_object(facts))
        asked = questions.find(asking_for_object(proposed))
        choices = indicator(asked[asked >= 0], proposed[asked >= 0, 2], (len(questions), self._size))
        return _drawn(choices, questions.find(asking_for_object(facts)).astype(np.int32), random)

    def _relatives(self, classes: Ids, levels: int, random: np.random.Generator) -> Ids:
        """So many levels up, and down again to a class that is in use."""
        for steps in (self._parents, self._children):
            for _ in range(levels):
                classes = _drawn(steps, classes, random)
        return classes


def answers_given(graph: Snapshot, facts: Triples) -> csr_array:
    """Properties × objects: the number of facts."""
    return csr_array((np.ones(len(facts), np.float32), (facts[:, 1], facts[:, 2])), shape=(graph.size, graph.size))


def _drawn(choices: csr_array, rows: Ids, random: np.random.Generator) -> Ids:
    """For each of these rows a column, with a chance in proportion to its entry. ANY for an empty row, or for ANY."""
    totals = np.cumsum(np.r_[0, choices.data], dtype=float)
    before = totals[choices.indptr[rows]]
    after = totals[choices.indptr[rows + 1]]
    places = np.searchsorted(totals, before + random.random(len(rows)) * (after - before), "right") - 1
    columns = np.append(choices.indices, ANY)[places]
    return np.where((rows != ANY) & (before < after), columns, ANY).astype(np.int32)
