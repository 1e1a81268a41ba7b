"""Rules with constants, such as: who plays for Arsenal has the occupation footballer.

Being an end of a slot is a trait. A rule leads from one trait to another, and its support is the number of resources
with both: one product of sparse matrices counts them all. A triple gives a trait to each of its two ends.
"""

from dataclasses import dataclass
from functools import partial
from typing import NamedTuple, Self

import numpy as np
from scipy.sparse import csr_array, vstack

from kgcomplete.methods.base import Method, Reason, Signals
from kgcomplete.methods.links.arrays import (
    Array,
    IndexedMatrix,
    batches,
    best_in_groups,
    highest,
    in_batches,
    pairs,
    prefixed,
    rule_signals,
    signals_in_batches,
    summed,
    unpaired,
)
from kgcomplete.methods.links.profiles import Profiles
from kgcomplete.methods.links.reasons import RuleRecord, argument, as_triple, phrase
from kgcomplete.methods.links.steps import Steps
from kgcomplete.methods.links.weighing import UNSEEN, WORTH_QUOTING
from kgcomplete.model.matrices import indicator, ones_where, scale_columns, scale_rows
from kgcomplete.model.parallel import run_parallel
from kgcomplete.model.settings import Options
from kgcomplete.model.snapshot import Snapshot
from kgcomplete.model.triples import Ids, Triples


class _ConstantEffort(NamedTuple):
    rules: int  # For each trait concluded.
    least_confidence: float  # A faint rule has many cases to apply.
    most_traits: int  # Of a resource that is counted, since its pairs of traits take quadratic time.
    profile_columns: int


_EFFORTS = {
    "quick": _ConstantEffort(rules=20, least_confidence=0.01, most_traits=300, profile_columns=600),
    "normal": _ConstantEffort(rules=200, least_confidence=0.002, most_traits=2000, profile_columns=2500),
    "thorough": _ConstantEffort(rules=1000, least_confidence=0.002, most_traits=5000, profile_columns=5000),
}


@dataclass(frozen=True, eq=False)
class Constants(Method):
    traits: Ids  # The slots of the graph that it was trained on.
    rules: csr_array  # The trait concluded × the trait required: the confidence.
    profiles: Profiles

    @classmethod
    def fit(cls, graph: Snapshot, options: Options, earlier: Self | None = None) -> Self:
        steps = graph.derive(Steps)
        effort = _EFFORTS[options.effort]
        shared = np.flatnonzero(steps.fan > 1).astype(np.int32)
        holders = steps.ends[shared]
        holders = ones_where(scale_columns(holders, holders.sum(axis=0) <= effort.most_traits))
        held = holders.T.tocsr()
        counts = holders.sum(axis=1)
        base_rate = counts / steps.slot_count[steps.back[steps.slots[shared, 1]]]
        holders = ones_where(scale_rows(holders, np.isin(steps.slots[shared, 1], steps.link_steps)))

        def rules_for(batch: slice) -> csr_array:
            both = (holders[batch] @ held).tocoo()
            frequent = both.data > np.maximum(1, effort.least_confidence * counts[both.col])
            kept = np.flatnonzero(frequent & (both.row + batch.start != both.col))
            heads, bodies, support = both.row[kept], both.col[kept], both.data[kept]
            confidence = support / (counts[bodies] + UNSEEN)
            lift = confidence / base_rate[batch][heads]
            best = best_in_groups(heads, np.sqrt(support) * confidence * np.log1p(lift), effort.rules)
            return csr_array((confidence[best], (heads[best], bodies[best])), shape=both.shape)

        jobs = [partial(rules_for, batch) for batch in batches(holders @ np.diff(held.indptr))]
        found = run_parallel(jobs, "links: rules with constants")
        return cls(steps.slots[shared], vstack(found, format="csr"), Profiles.fit(steps, effort.profile_columns))

    def _by_slot(self, graph: Snapshot) -> IndexedMatrix:
        """The rules between the slots of this graph."""
        steps = graph.derive(Steps)
        slots = steps.slot(*self.traits.T)
        present = np.flatnonzero(slots).astype(np.int32)
        moved = indicator(slots[present], present, (len(steps.slots), len(slots)))
        return IndexedMatrix(csr_array(moved @ self.rules @ moved.T))

    def _by_requirement(self, graph: Snapshot) -> IndexedMatrix:
        return IndexedMatrix(graph.derive(self._by_slot).matrix.T.tocsr())

    def propose(self, graph: Snapshot, questions: Triples, top: int) -> Triples:
        steps = graph.derive(Steps)
        rules = graph.derive(self._by_slot)
        onward = graph.derive(self._by_requirement)

        def propose_batch(batch: slice) -> Triples:
            # Either the constant is the question's own resource, or it is the answer.
            scores = rules.matrix[slots[batch]].power(2) @ steps.ends
            question, places = steps.memberships.cells(starts[batch])
            concluded = steps.slots_of(steps.back[asked[batch]][question])
            which, rule = onward.between(steps.memberships.matrix.indices[places], *concluded)
            answers = steps.slots[onward.matrix.indices[rule], 0]
            scores += summed(question[which], answers, onward.matrix.data[rule] ** 2, scores.shape)
            return steps.best_answers(questions[batch], scores, top)

        starts, asked = steps.asked(questions)
        slots = steps.slot(starts, asked)
        costs = graph.derive(self._reach)[slots] + 10 * steps.degree[starts]
        return in_batches(propose_batch, costs)

    def _reach(self, graph: Snapshot) -> Array:
        return np.asarray(graph.derive(self._by_slot).matrix.sign() @ graph.derive(Steps).fan)

    def _fire(self, graph: Snapshot, edges: Triples) -> tuple[Array, Array]:
        """The rules that make the end of each edge an end of its slot: the edge's position, and the rule's."""
        steps = graph.derive(Steps)
        return graph.derive(self._by_slot).overlap(steps.slot(edges[:, 0], edges[:, 1]), steps.memberships, edges[:, 2])

    def score(self, graph: Snapshot, triples: Triples) -> Signals:
        steps, rules = graph.derive(Steps), graph.derive(self._by_slot)

        def score_batch(batch: slice) -> Signals:
            edges = steps.both_ways(triples[batch])
            edge, rule = self._fire(graph, edges)
            confidence = rules.matrix.data[rule]
            of_edges = rule_signals(edge, confidence, len(edges)) | self.profiles.predict(graph, edges)
            return {
                "best rule": highest(edge // 2, confidence, len(edges) // 2),
                **prefixed("ahead", {name: values[0::2] for name, values in of_edges.items()}),
                **prefixed("behind", {name: values[1::2] for name, values in of_edges.items()}),
            }

        return signals_in_batches(score_batch, np.full(len(triples), 100))

    def explain(self, graph: Snapshot, triples: Triples) -> list[Reason | None]:
        steps = graph.derive(Steps)
        rules = graph.derive(self._by_slot).matrix
        reasons: list[Reason | None] = [None] * len(triples)
        for batch in batches(np.full(len(triples), 100)):
            both_ways = steps.both_ways(triples[batch])
            edge, rule = self._fire(graph, both_ways)
            best = best_in_groups(edge // 2, rules.data[rule], 1)
            best = best[rules.data[rule[best]] >= WORTH_QUOTING]
            concluded, required = both_ways[edge[best]], rules.indices[rule[best]]
            shared, _ = steps.holders.overlap(required, steps.holders, steps.slot(concluded[:, 0], concluded[:, 1]))
            checked = _with_a_value(steps, required, steps.back[concluded[:, 1]])
            counts = np.bincount(shared, minlength=len(best)), checked, steps.fan[required] - checked
            rows = np.column_stack([batch.start + edge[best] // 2, concluded, steps.slots[required], *counts])
            for row, constant, step, resource, other, other_step, *figures in rows.tolist():
                fact, condition = (phrase(graph, other, other_step, end) for end in (resource, "X"))
                record = RuleRecord(*figures)
                text = argument([fact], [condition], phrase(graph, constant, step, "X"), record)
                reasons[row] = Reason(text, (as_triple(other, other_step, resource),), record.share)
        return reasons


def _with_a_value(steps: Steps, traits: Ids, asked: Ids) -> Array:
    """For each trait, how many of its holders have some end of that step."""
    cases, same = np.unique(pairs(traits, asked), return_inverse=True)
    case_traits, case_steps = unpaired(cases)
    case, places = steps.holders.cells(case_traits)
    has_value = steps.slot(steps.holders.matrix.indices[places], case_steps[case]) > 0
    return np.bincount(case[has_value], minlength=len(cases))[same]
