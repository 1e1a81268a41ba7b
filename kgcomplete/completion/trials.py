"""Training examples for a graph that has no negative ones: hide facts, and see which candidates find them."""

from dataclasses import dataclass
from functools import partial

import numpy as np

from kgcomplete.completion.ensemble import Ensemble, Signals
from kgcomplete.completion.parallel import side_by_side
from kgcomplete.completion.tasks.base import Plan, Task
from kgcomplete.deduction import deduce
from kgcomplete.model.settings import Options
from kgcomplete.model.snapshot import Snapshot
from kgcomplete.model.triples import ANY, Floats, Mask, Triples, TripleSet, stack

_ROWS_WORTH_THINNING = 30_000
_QUESTIONS_AT_ONCE = 4000


@dataclass(frozen=True)
class Examples:
    signals: Signals
    hidden: Mask  # The rest are false, or true and missing from the graph: no one knows which.
    thinning: Floats  # How many of its question's candidates each stands for,
    sampling: Floats  # and how many questions its question does.

    @property
    def weights(self) -> Floats:
        return self.thinning * self.sampling

    @classmethod
    def joined(cls, parts: list["Examples"]) -> "Examples":
        columns = zip(*((part.hidden, part.thinning, part.sampling) for part in parts), strict=True)
        return cls(Signals.joined([part.signals for part in parts]), *map(np.concatenate, columns))


def hiding(task: Task, graph: Snapshot, facts: Triples, random: np.random.Generator) -> Snapshot:
    return deduce(graph.terms, task.without(graph, facts, random), graph.settings, graph.background)


def batches(questions: Triples) -> list[Triples]:
    """Small enough to bound memory, and numerous enough to share among cores."""
    return np.array_split(questions, 1 + len(questions) // _QUESTIONS_AT_ONCE)


def run_trials(task: Task, plan: Plan, graph: Snapshot, options: Options) -> tuple[Examples | None, Ensemble | None]:
    """The examples of all trials, if any method proposed anything, and the models of the last."""
    facts, random = task.facts(graph), np.random.default_rng(options.seed)
    size = max(1, round(plan.share * len(facts)))
    hidden: list[Triples] = []
    while len(hidden) < plan.trials:
        shuffled = random.permutation(facts)
        hidden += [shuffled[start : start + size] for start in range(0, len(facts) - size + 1, size)]
    trials = side_by_side([partial(_trial, task, plan, graph, options, hidden[n], n) for n in range(plan.trials)])
    parts = [examples for examples, _ in trials if examples]
    return Examples.joined(parts) if parts else None, trials[-1][1]


def _trial(
    task: Task, plan: Plan, graph: Snapshot, options: Options, hidden: Triples, number: int
) -> tuple[Examples | None, Ensemble | None]:
    random = np.random.default_rng([options.seed, number])
    rest = hiding(task, graph, hidden, random)
    ensemble = Ensemble.fit(task, plan, rest, options)
    sample = _sample(task.questions(rest), hidden, plan.trial_questions, random)
    work = [(batch, weight) for questions, weight in sample for batch in batches(questions)]
    answers = side_by_side([partial(ensemble.answer, rest, batch) for batch, _ in work])
    parts = []
    for signals, (_, weight) in zip(answers, work, strict=True):
        true, ones = task.holds(graph, signals.triples), np.ones(len(signals.triples), np.float32)
        kept = ~true | TripleSet(hidden).contains(signals.triples) if plan.only_hidden else ones > 0
        if kept.any():
            parts.append(Examples(signals.take(kept), true[kept], ones[kept], ones[kept] * weight))
    examples = Examples.joined(parts) if parts else None
    if examples and plan.trials * len(examples.hidden) > _ROWS_WORTH_THINNING:
        examples = _thinned(examples, random)
    rest.forget()
    return examples, ensemble if number == plan.trials - 1 else None


def _sample(questions: Triples, hidden: Triples, most: int, random: np.random.Generator) -> list[tuple[Triples, float]]:
    """Up to `most` questions, half of them with a hidden answer, and how many each stands for."""
    if len(questions) <= most:
        return [(questions, 1.0)]
    s, p, o = hidden.T
    answerable = TripleSet(np.concatenate([stack(s, p, ANY), stack(ANY, p, o)])).contains(questions)
    sample: list[tuple[Triples, float]] = []
    for group in sorted((questions[answerable], questions[~answerable]), key=len):
        count = min(len(group), most if sample else most // 2)
        sample.append((group[np.sort(random.choice(len(group), count, replace=False))], len(group) / max(count, 1)))
        most -= count
    return sample


def _thinned(examples: Examples, random: np.random.Generator) -> Examples:
    """Most candidates look worse to every method than nearly all hidden facts do. A few of them teach as much."""
    signals, hidden = examples.signals, examples.hidden
    outranked = np.mean([np.searchsorted(np.sort(scores[hidden]), scores) for scores in signals.main.T], axis=0)
    chance = np.where(hidden, 1, (4 * outranked / max(hidden.sum(), 1)) ** 2).clip(0.1, 1)
    kept = random.random(len(chance)) < chance
    return Examples(signals.take(kept), hidden[kept], (1 / chance[kept]).astype(np.float32), examples.sampling[kept])
