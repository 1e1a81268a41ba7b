"""Training examples for a graph that has no negative ones: hide facts, and see which candidates find them."""

from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from kgcomplete.deduction import deduce
from kgcomplete.learning.ensemble import Ensemble, main_signals
from kgcomplete.learning.sampling import QuestionSample
from kgcomplete.methods.candidates import Candidates, Columns
from kgcomplete.methods.excerpt import Excerpt, hand_over
from kgcomplete.methods.task import Plan, Task
from kgcomplete.model.parallel import run_parallel
from kgcomplete.model.settings import Options
from kgcomplete.model.snapshot import Snapshot
from kgcomplete.model.triples import ANY, Floats, Mask, Triples, TripleSet, stack

STRIPPED_SHARE = 0.5  # The questions that lose all their answers, over the facts that are hidden one by one.
_ROWS_WORTH_THINNING = 30_000


@dataclass(frozen=True)
class Examples(Columns):
    candidates: Candidates
    hidden: Mask  # The others are false, or true and missing from the graph.
    stripped: Mask  # Whether its question is open only because the trial hid all the answers.
    weights: Floats  # How many of the trial's candidates each stands for.


def run_trials(task: Task, plan: Plan, graph: Snapshot, options: Options) -> tuple[Examples | None, Ensemble | None]:
    """The examples of all trials, if any method proposed anything, and the models of the last."""
    facts = task.facts(graph)
    trials = _Trials(task, plan, graph, options, facts, task.excerpts(graph))
    folds = _folds(task, plan, graph, facts, np.random.default_rng(options.seed))
    jobs = [partial(trials.run, number, fold) for number, fold in enumerate(folds)]
    results = run_parallel(jobs, f"{task.name}: trials")
    parts = [examples for examples, _ in results if examples]
    _, last_models = results[-1]
    return Examples.joined(parts) if parts else None, last_models


def _folds(task: Task, plan: Plan, graph: Snapshot, facts: Triples, random: np.random.Generator) -> list[Triples]:
    """The facts that each trial hides one by one. None is hidden twice until all were hidden."""
    size = max(1, round(plan.share * len(facts)))
    folds: list[Triples] = []
    while len(folds) < plan.trials:
        shuffled = task.shuffled(graph, facts, random)
        folds += [shuffled[start : start + size] for start in range(0, len(facts) - size + 1, size)]
    return folds[: plan.trials]


@dataclass(frozen=True)
class _Trials:
    task: Task
    plan: Plan
    graph: Snapshot
    options: Options
    facts: Triples
    excerpts: list[Excerpt]

    def run(self, number: int, fold: Triples) -> tuple[Examples | None, Ensemble | None]:
        task, plan, graph = self.task, self.plan, self.graph
        random = np.random.default_rng([self.options.seed, number])
        stripped = self.facts[task.stripped(graph, self.facts, plan.share * STRIPPED_SHARE, random)]
        asserted = task.in_trial(graph, fold[~TripleSet(stripped).contains(fold)], stripped, random)
        rest = deduce(graph.terms, asserted, graph.settings, graph.background)
        hand_over(self.excerpts, rest)
        ensemble = Ensemble.fit(task, plan, rest, self.options)
        models = ensemble if number == plan.trials - 1 else None

        s, p, o = np.concatenate([fold, stripped]).T
        affected = np.concatenate([stack(s, p, ANY), stack(ANY, p, o)])
        sample = QuestionSample(task.questions(rest), plan.trial_questions, random, favoured=affected)
        candidates = sample.answered(ensemble, rest)
        if not candidates:
            return None, models
        examples = _labelled(task, graph, candidates, sample.weights(candidates.triples), affected)
        if plan.trials * len(examples.hidden) > _ROWS_WORTH_THINNING:
            owners = ensemble.owners(rest, candidates.triples[:1])
            examples = _thinned(examples, main_signals(owners), random)
        return examples, models


def _labelled(task: Task, graph: Snapshot, candidates: Candidates, weights: Floats, affected: Triples) -> Examples:
    questions = candidates.situations.questions
    hidden = task.holds(graph, candidates.triples)
    stripped = candidates.situations.is_open & (task.answer_counts(graph, questions) > 0)
    examples = Examples(candidates, hidden, stripped, weights)
    if not task.answers_are_classes:
        return examples
    # Whether a thing's classes are missing depends on how well it is really described, not on what a trial left.
    situations = candidates.situations
    described = np.where(stripped, situations.described, task.situations(graph, candidates.triples).described)
    examples = replace(examples, candidates=replace(candidates, situations=replace(situations, described=described)))
    # What was lost only along with something else, as by the children of a hidden class, comes back with that.
    return examples.take(~hidden | stripped | TripleSet(affected).contains(questions))


def _thinned(examples: Examples, columns: np.ndarray, random: np.random.Generator) -> Examples:
    """Most candidates look worse to every method than nearly all hidden facts do. A few of them teach as much."""
    hidden = examples.hidden
    scores = np.nan_to_num(examples.candidates.signals[:, columns], nan=-np.inf)
    outranked = np.mean([np.searchsorted(np.sort(column[hidden]), column) for column in scores.T], axis=0)
    chance = ((4 * outranked / max(hidden.sum(), 1)) ** 2).clip(0.1, 1)
    chance[examples.stripped] = chance[examples.stripped].clip(min=0.5)  # Only these are known to be false.
    chance[hidden] = 1
    kept = random.random(len(chance)) < chance
    return replace(examples, weights=(examples.weights / chance).astype(np.float32)).take(kept)
