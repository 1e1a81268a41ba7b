"""Path rules, such as: who was born in a place that lies in a country has that nationality."""

from dataclasses import dataclass
from functools import cached_property, partial
from typing import Self

import numpy as np

from kgcomplete.methods.base import Method, Reason
from kgcomplete.methods.links.arrays import (
    Array,
    Keys,
    batches,
    best_in_groups,
    highest,
    in_batches,
    matches,
    pairs,
    rule_signals,
    summed,
    totals,
)
from kgcomplete.methods.links.mining import LONGEST, Miner, reverse
from kgcomplete.methods.links.steps import Record, Steps, argument
from kgcomplete.methods.links.walking import trace, walk
from kgcomplete.methods.links.weighing import UNSEEN, WORTH_QUOTING, measure, strength
from kgcomplete.model.parallel import run_parallel
from kgcomplete.model.settings import Options
from kgcomplete.model.snapshot import Snapshot
from kgcomplete.model.triples import ANY, Floats, Ids, Triples

# By effort, for each relation: facts to find rules on, facts to measure them on, rules, and paths for a question.
_EFFORT = {"quick": (30, 150, 30, 150), "normal": (150, 1000, 200, 1500), "thorough": (600, 6000, 600, 6000)}
_COUNTED = 1000  # Of the things without a value, those on which a quoted rule is tried.


@dataclass(frozen=True, eq=False)
class Paths(Method):
    heads: Ids  # The step that each rule concludes; sorted.
    bodies: Ids  # Shape (rules, LONGEST), padded with ANY.
    costs: Floats  # The paths of a rule for an average question.
    records: Floats  # Shape (rules, 2): cases in which it was right, and all its cases.
    weights: Floats  # Shape (rules, 3): log odds for firing and for the paths' weight, and the relation's base.

    @classmethod
    def fit(cls, graph: Snapshot, options: Options, earlier: Self | None = None) -> Self:
        steps = graph.derive(Steps)
        miner = Miner(steps)
        mined, measured, most, budget = _EFFORT[options.effort]
        budget = min(budget, 100 + len(steps.edges) // 15)

        def rules_for(head: int) -> tuple[Array, ...]:
            random = np.random.default_rng([options.seed, head])
            facts = steps.edge_bounds[head] + random.permutation(steps.edge_count[head])
            if earlier is not None and (same := earlier.heads == head).any():
                bodies, costs = earlier.bodies[same], earlier.costs[same]
            else:
                allowed = 20 + len(facts) // 8
                bodies, costs = miner.bodies(steps.edges[facts[: min(mined, 20 + allowed)]], min(most, allowed), budget)
            # A start with many ends is drawn often and has many paths, so it takes more of the allowance.
            fans = steps.fan[steps.slot_of_edge[facts]] * (steps.slot_count[head] / len(facts))
            facts = facts[:measured][np.cumsum(fans[:measured]) * costs.sum() <= 2 * measured * budget]
            records, weights = measure(steps, facts, bodies, random)
            return np.full(len(bodies), head, np.int32), bodies.astype(np.int32), costs, records, weights

        none = np.empty(0, np.int32), np.empty((0, LONGEST), np.int32), np.empty(0), np.empty((0, 2)), np.empty((0, 3))
        leading = steps.link_steps[steps.is_leading(steps.link_steps)].tolist()
        found = run_parallel([partial(rules_for, head) for head in leading], "links: path rules")
        heads, bodies, *numbers = map(np.concatenate, zip(none, *found, strict=True))
        return cls(heads, bodies, *(column.astype(np.float32) for column in numbers))

    @cached_property
    def confidences(self) -> Floats:
        return self.records[:, 0] / (self.records[:, 1] + UNSEEN)

    @cached_property
    def _shortness(self) -> Array:
        return np.asarray(1 + (self.bodies == ANY).sum(axis=1))

    def propose(self, graph: Snapshot, questions: Triples, top: int) -> Triples:
        steps = graph.derive(Steps)
        starts, asked = steps.asked(questions)

        def propose_batch(batch: slice) -> Triples:
            question, rule, ends, mass = self._fire(steps, starts[batch], asked[batch], backwards[batch])
            votes = self._votes(rule, mass).clip(min=0) + self.confidences[rule]
            scores = summed(question, ends, votes, (len(starts[batch]), steps.size))
            return steps.best_answers(questions[batch], scores, top)

        backwards = ~np.isin(asked, self.heads)
        asked = np.where(backwards, steps.back[asked], asked)
        return in_batches(propose_batch, self._costs(steps, asked))

    def score(self, graph: Snapshot, triples: Triples) -> Floats:
        return self._judge(graph.derive(Steps), triples)[:, :-1]

    def explain(self, graph: Snapshot, triples: Triples) -> list[Reason | None]:
        steps = graph.derive(Steps)
        rules = self._judge(steps, triples)[:, -1].astype(int)
        fired = np.flatnonzero(rules != ANY)
        edges, rules = self._edges(steps, triples[fired]), rules[fired]
        parts = batches(self.costs[rules] + 10)
        paths = np.concatenate([trace(steps, edges[part], self.bodies[rules[part]]) for part in parts])
        records = {rule: self._record(steps, rule) for rule in set(rules.tolist())}
        reasons: list[Reason | None] = [None] * len(triples)
        for row, rule, path in zip(fired.tolist(), rules.tolist(), paths.tolist(), strict=True):
            reasons[row] = self._reason(steps, rule, path, records[rule])
        return reasons

    def _record(self, steps: Steps, rule: int) -> Record:
        first_step = self.bodies[rule, 0]
        starts = steps.slots[steps.slot_bounds[first_step] : steps.slot_bounds[first_step + 1], 0]
        lacking = starts[steps.slot(starts, np.full_like(starts, self.heads[rule])) == 0]
        sample, matching = lacking[:: 1 + len(lacking) // _COUNTED], 0
        if len(sample):
            walks, ends, _ = walk(steps, sample, np.tile(self.bodies[rule], (len(sample), 1)))
            matching = len(np.unique(walks[ends != sample[walks]]))
        right, checked = self.records[rule].tolist()
        return Record(right, checked, matching * len(lacking) / max(len(sample), 1))

    def _reason(self, steps: Steps, rule: int, path: list[int], record: Record) -> Reason:
        body = [step for step in self.bodies[rule].tolist() if step != ANY]
        variables = ["X", *"ABCD"[: len(body) - 1], "Y"]
        text = argument(
            facts=map(steps.phrase, path, body, path[1:]),
            conditions=map(steps.phrase, variables, body, variables[1:]),
            conclusion=steps.phrase("X", int(self.heads[rule]), "Y"),
            record=record,
        )
        return Reason(text, tuple(map(steps.fact, path, body, path[1:])), record.share)

    def _edges(self, steps: Steps, triples: Triples) -> Triples:
        """The triples in the direction of their rules."""
        edges = steps.oriented(triples)
        return steps.turned(edges, ~np.isin(edges[:, 1], self.heads))

    def _costs(self, steps: Steps, heads: Ids) -> Floats:
        return totals(self.heads, self.costs + 3, len(steps.back))[heads]

    def _fire(self, steps: Steps, starts: Ids, heads: Ids, backwards: Array) -> tuple[Array, Array, Array, Floats]:
        """Applies the rules of each head: arrays of the start's position, the rule, an end, and its paths' weight."""
        question, rule = matches(self.heads, heads)
        used, place = np.unique(2 * rule + backwards[question], return_inverse=True)
        bodies = self.bodies[used // 2]
        bodies = np.where(used[:, None] % 2, reverse(steps, bodies), bodies)
        walks, ends, mass = walk(steps, starts[question], bodies[place])
        return question[walks], rule[walks], ends, mass

    def _votes(self, rule: Array, mass: Floats) -> Floats:
        return self.weights[:, 0][rule] + self.weights[:, 1][rule] * strength(mass)

    def _judge(self, steps: Steps, triples: Triples) -> Floats:
        """The signals of each triple, and last its best rule or ANY."""
        edges = self._edges(steps, triples)
        # The paths are the same from either end, so walk from the end that more of the triples share.
        backwards = _sharing(pairs(edges[:, 1], edges[:, 2])) > 4 * _sharing(pairs(edges[:, 1], edges[:, 0]))
        starts, ends = np.where(backwards, edges[:, ::-2].T, edges[:, ::2].T)
        questions, asked_by = np.unique(pairs(2 * edges[:, 1] + backwards, starts), return_inverse=True)
        keys, same = np.unique(pairs(asked_by, ends), return_inverse=True)
        heads, turned = np.divmod((questions >> 32).astype(np.int32), 2)

        def judge_batch(batch: slice) -> Floats:
            first, last = np.searchsorted(keys, [batch.start << 32, batch.stop << 32])
            question, rule, ends, mass = self._fire(
                steps, questions[batch].astype(np.int32), heads[batch], turned[batch]
            )
            wanted, triple = Keys(keys[first:last]).find(pairs(question + batch.start, ends))
            return self._signals(triple, rule[wanted], mass[wanted], last - first)

        return in_batches(judge_batch, self._costs(steps, heads))[same]

    def _signals(self, triple: Array, rule: Array, mass: Floats, count: int) -> Floats:
        confidence = self.confidences[rule]
        best = np.full(count, ANY)
        leading = best_in_groups(triple, confidence, 1)
        leading = leading[confidence[leading] >= WORTH_QUOTING]
        best[triple[leading]] = rule[leading]
        base = np.full(count, -12.0)
        base[triple] = self.weights[rule, 2]
        signals = [
            base + totals(triple, self._votes(rule, mass), count),
            *rule_signals(triple, confidence, count),
            totals(triple, mass, count),
            totals(triple, mass * confidence, count),
            highest(triple, self._shortness[rule], count),
        ]
        return np.column_stack([*signals, best]).astype(np.float32)


def _sharing(keys: Array) -> Array:
    _, inverse, counts = np.unique(keys, return_inverse=True, return_counts=True)
    return counts[inverse]
