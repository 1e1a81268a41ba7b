"""How each stated or planted fact compares with the other answers to its question."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from kgcomplete.learning.doubts.mistakes import answers_given
from kgcomplete.methods.candidates import Candidates, Columns
from kgcomplete.methods.task import Task
from kgcomplete.model.matrices import at_least, entries, indicator, overlap, scale_rows
from kgcomplete.model.snapshot import Snapshot
from kgcomplete.model.triples import ANY, Floats, Ids, Mask, Triples, TripleSet, asking_for_object

#: How a fact stands to its question: a sibling class is the best rival; else it is the only answer; or one of several.
#: A link stands apart if no other has its relation and object.
BESIDE_A_SIBLING, ONLY_ANSWER, FURTHER_ANSWER, UNPRECEDENTED = range(4)

_HOPELESS = -10  # The log odds of a rival that there is not.
_CLEARLY = 1  # A difference in log odds.
_WELL_KNOWN = 5  # Uses of a class.
_FAIR_SHARE = 0.15
_SELDOM_NARROWEST = 0.05  # A class that has less than this share of its uses directly is too vague to offer.


@dataclass(frozen=True)
class Cases(Columns):
    triples: Triples
    planted: Mask
    weights: Floats
    signals: Floats  # Cases × signals. None tells which relation or class it is, since rare is not wrong.
    standings: Ids
    better: Ids  # The object to offer in its place, or ANY.


@dataclass(frozen=True)
class _Rivalries(Columns):
    """A row for each case and each other answer to its question."""

    case: NDArray[np.intp]
    rival: NDArray[np.intp]  # Its row among the candidates.
    log_odds: Floats  # The rival's.
    is_wider: Mask
    is_narrower: Mask
    is_sibling: Mask
    is_compatible: Mask  # Whether much of the rival's class is in the case's too, so that both may well be true.

    @classmethod
    def of(cls, task: Task, graph: Snapshot, triples: Triples, origins: Triples, log_odds: Floats) -> Self:
        """`triples` are the cases, which were made from the `origins`, and then the rivals."""
        cases, rivals = triples[: len(origins)], triples[len(origins) :]
        questions = TripleSet(asking_for_object(cases))
        asked = questions.find(asking_for_object(rivals))
        by_question = indicator(asked[asked >= 0], np.flatnonzero(asked >= 0), (len(questions), len(rivals)))
        case, rival = by_question[questions.find(asking_for_object(cases))].nonzero()

        def related(relation: Callable[[Snapshot], csr_array], first: Ids, second: Ids) -> Mask:
            if not task.answers_are_classes:
                return np.zeros(len(first), bool)
            return entries(graph.derive(relation), first, second) > 0

        own, origin, other = cases[case, 2], origins[case, 2], rivals[rival, 2]
        is_wider = related(_ancestors, own, other)
        is_narrower = related(_ancestors, other, own) & ~is_wider
        is_compatible = related(_overlapping, other, own) | is_wider | is_narrower
        share_a_parent = (overlap(graph.parents, own, graph.parents, other) > 0) & task.answers_are_classes
        rows = rival + len(cases)
        rivalries = cls(
            case, rows, log_odds[rows], is_wider, is_narrower, share_a_parent & ~is_compatible, is_compatible
        )
        # Another stated answer that happens to be hidden in the same fold is no rival.
        is_stated_too = task.holds(graph, rivals)[rival] & (other != origin) & ~related(_ancestors, origin, other)
        return rivalries.take((other != own) & ~is_stated_too)

    @property
    def competes(self) -> Mask:
        return ~self.is_compatible

    def best(self, among: Mask, cases: int) -> Floats:
        highest = np.full(cases, _HOPELESS, np.float32)
        np.maximum.at(highest, self.case[among], self.log_odds[among])
        return highest


class Comparer:
    def __init__(self, task: Task, graph: Snapshot, facts: Triples) -> None:
        self._task = task
        self._graph = graph
        self._uses_by_relation = answers_given(graph, facts)
        self._uses: Floats = self._uses_by_relation.sum(axis=0)
        self._uses_at_or_below: Floats = self._uses + self._uses @ graph.ancestors

    def cases(self, rest: Snapshot, scored: Candidates, log_odds: Floats, origins: Triples, weights: Floats) -> Cases:
        """`scored` are the cases and then their rivals, as `rest`, the graph without a fold, sees them.

        `origins` are the stated facts that the cases are, or were made from.
        """
        task, graph, count = self._task, self._graph, len(origins)
        rivalries = _Rivalries.of(task, graph, scored.triples, origins, log_odds)
        triples, own = scored.triples[:count], log_odds[:count]
        situations = scored.situations.take(slice(count))
        planted = (triples != origins).any(axis=1)

        rival = rivalries.best(rivalries.competes, count)
        other_answers = task.answer_counts(rest, asking_for_object(triples))
        signals = [own, rival, own - rival, situations.is_open, situations.most_answers, other_answers]
        precedents = self._precedents(triples, ~planted)
        signals.append(precedents)
        standings = np.where(situations.is_open, ONLY_ANSWER, FURTHER_ANSWER).astype(np.int32)
        if task.answers_are_classes:
            sibling = rivalries.best(rivalries.is_sibling, count)
            signals += [
                sibling,
                own - sibling,
                rivalries.best(rivalries.is_narrower, count),
                rivalries.best(rivalries.is_wider, count),
                np.log1p(graph.parents[triples[:, 2]] @ graph.parents.sum(axis=0)),
            ]
            standings[(sibling > own.clip(min=_HOPELESS)) & (sibling > rival - _CLEARLY)] = BESIDE_A_SIBLING
        else:
            standings[precedents == 0] = UNPRECEDENTED

        better = self._better(scored.triples, own, rivalries)
        matrix = np.column_stack(signals).astype(np.float32)
        return Cases(triples, planted, weights, matrix, standings, better)

    def _precedents(self, triples: Triples, is_stated: Mask) -> Floats:
        """The other facts that give the same answer, up to a few. Without any, the methods could hardly find it."""
        if self._task.answers_are_classes:
            return (self._uses_at_or_below[triples[:, 2]] - is_stated).clip(max=_WELL_KNOWN)
        return (entries(self._uses_by_relation, triples[:, 1], triples[:, 2]) - is_stated).clip(max=1)

    def _better(self, triples: Triples, own: Floats, rivalries: _Rivalries) -> Ids:
        """For each case its narrowest likely rival, or ANY."""
        is_only_answer = self._task.answer_counts(self._graph, asking_for_object(triples[: len(own)])) == 1
        # Among several answers, only a sibling can be told to take this one's place.
        replaces = rivalries.competes & (is_only_answer[rivalries.case] | rivalries.is_sibling)
        offered = rivalries.take(replaces & (rivalries.log_odds > (own[rivalries.case] + _CLEARLY).clip(min=0)))
        depths = np.zeros(self._graph.size)
        if self._task.answers_are_classes:
            depths = np.diff(self._graph.ancestors.indptr)
            is_vague = self._uses < _SELDOM_NARROWEST * self._uses_at_or_below
            offered = offered.take(~is_vague[triples[offered.rival, 2]])
        best_first = offered.take(np.lexsort((-offered.log_odds, -depths[triples[offered.rival, 2]])))
        cases, firsts = np.unique(best_first.case, return_index=True)
        better = np.full(len(own), ANY, np.int32)
        better[cases] = triples[best_first.rival[firsts], 2]
        return better


def _overlapping(graph: Snapshot) -> csr_array:
    """From each class to those that hold a fair share of its members and subclasses."""
    within = graph.types + graph.ancestors
    shares = scale_rows(csr_array(within.T @ within), 1 / (within.sum(axis=0) + 1))
    return at_least(shares, _FAIR_SHARE).sorted_indices()


def _ancestors(graph: Snapshot) -> csr_array:
    return graph.ancestors
