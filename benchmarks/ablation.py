"""What each method adds to a task: the trials run once, and the combiner is refitted without that method's signals.

python benchmarks/ablation.py types DATA/wikipedia/graph.nt.gz DATA/yago4/graph.nt.gz
"""

import sys
from dataclasses import replace
from pathlib import Path

import numpy as np
from kgcomplete.completion.ranked import Ranked

from kgcomplete.deduction import deduce
from kgcomplete.learning.combiner import Combiner
from kgcomplete.learning.ensemble import Ensemble
from kgcomplete.learning.tasks import task_named
from kgcomplete.learning.tasks.base import Plan, Task
from kgcomplete.learning.trials import Examples, hiding, run_trials
from kgcomplete.methods import default_methods
from kgcomplete.model.settings import Options, Settings
from kgcomplete.model.snapshot import Snapshot
from kgcomplete.model.triples import ANY, Mask, Terms, TripleSet, distinct, stack
from kgcomplete.reading import read

SEEDS = 3
MOST_ASKED = 3000
FEWEST_FACTS = 100


def snapshot_of(path: Path) -> Snapshot:
    [document] = read(path)
    terms = Terms.of(document.terms)
    return deduce(terms, distinct(terms.ids(document.terms)[document.quads[:, :3]]), Settings())


def average_precision(examples: Examples, columns: Mask, plan: Plan, seed: int = 0) -> float:
    """Out of fold, for a combiner that sees only these signals."""
    signals = examples.signals
    signals = replace(signals, values=signals.values[:, columns], owners=signals.owners[columns])
    scores = Combiner.fit(replace(examples, signals=signals), plan.trees, seed).log_odds(signals)
    ranked = Ranked.of(scores, examples.hidden, examples.weights, signals.strata)
    precision = ranked.found.cumsum() / (ranked.found + ranked.others).cumsum()
    return float(np.average(precision, weights=ranked.found))


def proposals(task: Task, plan: Plan, graph: Snapshot, options: Options) -> Mask:
    """(hidden facts, methods): which propose each in one more trial, when asked for its object."""
    random, facts = np.random.default_rng(options.seed), task.facts(graph)
    hidden = random.permutation(facts)[: round(plan.share * len(facts))]
    rest, asked = hiding(task, graph, hidden, random), hidden[:MOST_ASKED]
    asked = asked[~task.holds(rest, asked)]
    questions = distinct(stack(asked[:, 0], asked[:, 1], ANY))
    methods = Ensemble.fit(task, plan, rest, options).methods
    alone = (Ensemble(task, plan, {name: method}) for name, method in methods.items())
    return np.column_stack([TripleSet(one.candidates(rest, questions, plan.top)).contains(asked) for one in alone])


def ablate(task: Task, graph: Snapshot) -> None:
    if len(task.facts(graph)) < FEWEST_FACTS:
        sys.exit(f"An ablation takes {FEWEST_FACTS} facts of its task.")
    options = Options(methods=default_methods(task.name))
    plan = task.plan(graph, options.effort)
    examples, _ = run_trials(task, plan, graph, options)
    owners, proposed = examples.signals.owners, proposals(task, plan, graph, options)
    whole = [average_precision(examples, owners >= 0, plan, seed) for seed in range(SEEDS)]
    noise, reached = np.std(whole, ddof=1), proposed.any(axis=1).mean()
    print(f"  all methods   average precision {np.mean(whole):.4f} ± {noise:.4f}   propose {reached:.1%}")
    for place, name in enumerate(options.methods):
        change = average_precision(examples, owners != place, plan) - np.mean(whole)
        sole = (proposed[:, place] & (proposed.sum(axis=1) == 1)).mean()
        print(f"  {name:13} without it {change:+.4f}   it alone proposes {sole:.1%}", flush=True)


if __name__ == "__main__":
    for path in map(Path, sys.argv[2:]):
        print(path, flush=True)
        ablate(task_named(sys.argv[1]), snapshot_of(path))
