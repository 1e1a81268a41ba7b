"""Path rules, such as: who was born in a place that lies in a country has that nationality."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache, cached_property, partial
from typing import NamedTuple, Self, TypeAlias

import numpy as np

from kgcomplete.methods.base import Method, Reason, Signals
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
    signals_in_batches,
    spans,
    summed,
    totals,
    unpaired,
)
from kgcomplete.methods.links.mining import LONGEST, Miner, reverse
from kgcomplete.methods.links.reasons import RuleRecord, argument, as_triple, phrase
from kgcomplete.methods.links.steps import Steps
from kgcomplete.methods.links.walking import trace, walk
from kgcomplete.methods.links.weighing import UNSEEN, WORTH_QUOTING, measure, strength
from kgcomplete.model.parallel import run_parallel
from kgcomplete.model.settings import Options
from kgcomplete.model.snapshot import Snapshot
from kgcomplete.model.triples import ANY, Floats, Ids, Triples

_COUNTED = 1000  # Of the things without a value, those on which a quoted rule is tried.
_FIXED_COST = 10  # A walk from an origin with no answer costs about as much as this many answers add.
_NO_RULE_FIRES = -12.0  # Log odds.


#: Takes the triple, rule and mass of each firing, and the number of triples.
_Summarise: TypeAlias = Callable[[Array, Array, Floats, int], Signals]


class _PathEffort(NamedTuple):
    """For each relation."""

    mined: int  # Facts to find rules on.
    measured: int  # Facts to measure them on.
    rules: int
    paths: int  # For an average question.


_EFFORTS = {
    "quick": _PathEffort(mined=30, measured=150, rules=30, paths=150),
    "normal": _PathEffort(mined=150, measured=1000, rules=200, paths=1500),
    "thorough": _PathEffort(mined=600, measured=6000, rules=600, paths=6000),
}


class _Bodies(NamedTuple):
    """A row for each rule's body, and one for its reverse."""

    beginnings: Array  # Sorted `pairs` of twice the head, plus one for a reverse, and the first step.
    rules: Array
    steps: Ids


class _Firings(NamedTuple):
    """A row for each end that a rule reaches from a question's start."""

    question: Array
    rule: Array
    end: Array
    mass: Floats  # The summed weight of the paths.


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
        effort = _EFFORTS[options.effort]
        budget = min(effort.paths, 100 + len(steps.edges) // 15)

        def rules_for(head: int) -> tuple[Array, ...]:
            random = np.random.default_rng([options.seed, head])
            facts = steps.edge_bounds[head] + random.permutation(steps.edge_count[head])
            if earlier is not None and head in earlier.heads:
                same = earlier.heads == head
                bodies, costs = earlier.bodies[same], earlier.costs[same]
            else:
                allowed = 20 + len(facts) // 8  # A rare relation gets few rules.
                sample = steps.edges[facts[: min(effort.mined, 20 + allowed)]]
                bodies, costs = miner.bodies(sample, min(effort.rules, allowed), budget)
            # A start with many ends is drawn often and has many paths, so it takes more of the allowance.
            relative_fans = steps.fan[steps.slot_of_edge[facts]] * (steps.slot_count[head] / len(facts))
            paths = relative_fans[: effort.measured] * costs.sum()
            affordable = np.count_nonzero(np.cumsum(paths) <= 2 * effort.measured * budget)
            records, weights = measure(steps, facts[:affordable], paths[:affordable], bodies, random)
            return np.full(len(bodies), head, np.int32), bodies.astype(np.int32), costs, records, weights

        leading = steps.link_steps[steps.is_leading(steps.link_steps)].tolist()
        found = run_parallel([partial(rules_for, head) for head in leading], "links: path rules")
        none = np.empty(0, np.int32), np.empty((0, LONGEST), np.int32), np.empty(0), np.empty((0, 2)), np.empty((0, 3))
        heads, bodies, costs, records, weights = map(np.concatenate, zip(none, *found, strict=True))
        return cls(heads, bodies, costs.astype(np.float32), records.astype(np.float32), weights.astype(np.float32))

    def refitted(self, graph: Snapshot, options: Options) -> Self:
        """The rules are kept, and measured anew."""
        return self.fit(graph, options, self)

    @cached_property
    def confidences(self) -> Floats:
        return self.records[:, 0] / (self.records[:, 1] + UNSEEN)

    @cached_property
    def _shortness(self) -> Array:
        return np.asarray(1 + (self.bodies == ANY).sum(axis=1))

    def propose(self, graph: Snapshot, questions: Triples, top: int) -> Triples:
        steps = graph.derive(Steps)
        starts, asked = steps.asked(questions)
        backwards = ~np.isin(asked, self.heads)
        heads = np.where(backwards, steps.back[asked], asked)

        def propose_batch(batch: slice) -> Triples:
            fired = self._fire(graph, starts[batch], heads[batch], backwards[batch])
            votes = self._votes(fired.rule, fired.mass).clip(min=0) + self.confidences[fired.rule]
            scores = summed(fired.question, fired.end, votes, (len(starts[batch]), steps.size))
            return steps.best_answers(questions[batch], scores, top)

        return in_batches(propose_batch, self._costs(steps, heads))

    def score(self, graph: Snapshot, triples: Triples) -> Signals:
        return self._summarised(graph, triples, self._signals)

    def explain(self, graph: Snapshot, triples: Triples) -> list[Reason | None]:
        steps = graph.derive(Steps)
        rules = self._summarised(graph, triples, self._rule_to_quote)["rule"].astype(int)
        fired = np.flatnonzero(rules != ANY)
        edges = self._edges(steps, triples[fired])
        rules = rules[fired]
        parts = batches(self.costs[rules] + 10)
        paths = np.concatenate([trace(steps, edges[part], self.bodies[rules[part]]) for part in parts])
        record_of = graph.derive(self._records)
        reasons: list[Reason | None] = [None] * len(triples)
        for row, rule, path in zip(fired.tolist(), rules.tolist(), paths.tolist(), strict=True):
            reasons[row] = self._reason(graph, rule, path, record_of(rule))
        return reasons

    def _records(self, graph: Snapshot) -> Callable[[int], RuleRecord]:
        """Each is counted when its rule is first quoted."""
        return cache(partial(self._record, graph.derive(Steps)))

    def _record(self, steps: Steps, rule: int) -> RuleRecord:
        first_step = self.bodies[rule, 0]
        starts = steps.slots[steps.slot_bounds[first_step] : steps.slot_bounds[first_step + 1], 0]
        lacking = starts[steps.slot(starts, np.full_like(starts, self.heads[rule])) == 0]
        sample = lacking[:: 1 + len(lacking) // _COUNTED]
        matching = 0
        if len(sample):
            walks, ends, _ = walk(steps, sample, np.tile(self.bodies[rule], (len(sample), 1)))
            matching = len(np.unique(walks[ends != sample[walks]]))
        right, checked = self.records[rule].tolist()
        return RuleRecord(right, checked, matching * len(lacking) / max(len(sample), 1))

    def _reason(self, graph: Snapshot, rule: int, path: list[int], record: RuleRecord) -> Reason:
        body = [step for step in self.bodies[rule].tolist() if step != ANY]
        variables = ["X", *"ABCD"[: len(body) - 1], "Y"]
        text = argument(
            facts=map(partial(phrase, graph), path, body, path[1:]),
            conditions=map(partial(phrase, graph), variables, body, variables[1:]),
            conclusion=phrase(graph, "X", int(self.heads[rule]), "Y"),
            record=record,
        )
        return Reason(text, tuple(map(as_triple, path, body, path[1:])), record.share)

    def _edges(self, steps: Steps, triples: Triples) -> Triples:
        """The triples in the direction of their rules."""
        edges = steps.oriented(triples)
        return steps.turned(edges, ~np.isin(edges[:, 1], self.heads))

    def _costs(self, steps: Steps, heads: Ids) -> Floats:
        return totals(self.heads, self.costs + 3, len(steps.back))[heads]

    def _both_ways(self, graph: Snapshot) -> _Bodies:
        bodies = np.concatenate([self.bodies, reverse(graph.derive(Steps), self.bodies)])
        ways = np.concatenate([2 * self.heads, 2 * self.heads + 1])
        keys = pairs(ways, bodies[:, 0])
        order = np.argsort(keys, kind="stable")
        return _Bodies(keys[order], order % max(len(self.heads), 1), bodies[order])

    def _fire(self, graph: Snapshot, starts: Ids, heads: Ids, backwards: Array) -> _Firings:
        """Applies the rules of each head from its start, walking their bodies in reverse where `backwards`."""
        steps, bodies = graph.derive(Steps), graph.derive(self._both_ways)
        # Most rules begin with a step that the start lacks, so they are looked up by the steps that it has.
        question, places = spans(steps.slots_from.indptr[starts], steps.slots_from.indptr[starts + 1])
        beginnings = pairs((2 * heads + backwards)[question], steps.slots_from.indices[places])
        beginning, body = matches(bodies.beginnings, beginnings)
        question = question[beginning]
        walks, ends, mass = walk(steps, starts[question], bodies.steps[body])
        return _Firings(question[walks], bodies.rules[body][walks], ends, mass)

    def _votes(self, rule: Array, mass: Floats) -> Floats:
        for_firing, for_mass, _ = self.weights.T
        votes: Floats = for_firing[rule] + for_mass[rule] * strength(mass)
        return votes

    def _summarised(self, graph: Snapshot, triples: Triples, summarise: _Summarise) -> Signals:
        """What `summarise` makes of the rules that lead to each triple."""
        steps = graph.derive(Steps)
        start, head, end = self._edges(steps, triples).T
        # The paths are the same from either end. A question's triples stay together unless the other is far cheaper.
        backwards = 4 * _cost_of_walking(steps, end, steps.back[head]) < _cost_of_walking(steps, start, head)
        origins = np.where(backwards, end, start)
        targets = np.where(backwards, start, end)

        # Triples with the same origin, head and direction are one question, which is walked once.
        _, firsts, question = np.unique(pairs(2 * head + backwards, origins), return_index=True, return_inverse=True)
        answers, answer_of_triple = np.unique(pairs(question, targets), return_inverse=True)
        question_of_answer, _ = unpaired(answers)

        def summarise_batch(batch: slice) -> Signals:
            asked = firsts[batch]
            fired = self._fire(graph, origins[asked], head[asked], backwards[asked])
            first, last = np.searchsorted(question_of_answer, [batch.start, batch.stop])
            wanted, answer = Keys(answers[first:last]).find(pairs(fired.question + batch.start, fired.end))
            return summarise(answer, fired.rule[wanted], fired.mass[wanted], last - first)

        of_answers = signals_in_batches(summarise_batch, self._costs(steps, head[firsts]))
        return {name: values[answer_of_triple] for name, values in of_answers.items()}

    def _signals(self, triple: Array, rule: Array, mass: Floats, count: int) -> Signals:
        confidence = self.confidences[rule]
        base = np.full(count, _NO_RULE_FIRES)
        base[triple] = self.weights[rule, 2]
        return {
            "log odds": base + totals(triple, self._votes(rule, mass), count),
            **rule_signals(triple, confidence, count),
            "weight of the paths": totals(triple, mass, count),
            "weight times confidence": totals(triple, mass * confidence, count),
            "shortness": highest(triple, self._shortness[rule], count),
        }

    def _rule_to_quote(self, triple: Array, rule: Array, mass: Floats, count: int) -> Signals:
        """The surest, or ANY if none is worth quoting."""
        confidence = self.confidences[rule]
        surest = best_in_groups(triple, confidence, 1)
        surest = surest[confidence[surest] >= WORTH_QUOTING]
        quoted = np.full(count, ANY)
        quoted[triple[surest]] = rule[surest]
        return {"rule": quoted}


def _cost_of_walking(steps: Steps, origins: Ids, asked: Ids) -> Array:
    """For each triple. An origin with many answers has many paths, and one walk serves all that share it."""
    _, same, sharing = np.unique(pairs(asked, origins), return_inverse=True, return_counts=True)
    return np.asarray((steps.fan[steps.slot(origins, asked)] + _FIXED_COST) / sharing[same])
