"""What each method adds to a task: the trials run once, and the combiner is refitted without that method's signals.

python benchmarks/ablation.py types DATA/wikipedia/graph.nt.gz DATA/yago4/graph.nt.gz
"""

import sys
from dataclasses import replace
from pathlib import Path

import numpy as np

from kgcomplete.deduction import deduce
from kgcomplete.learning.combiner import Combiner
from kgcomplete.learning.trials import Examples, run_trials
from kgcomplete.methods import TASK_TABLE
from kgcomplete.methods.task import Plan, Task
from kgcomplete.methods.tasks import task_named
from kgcomplete.model.settings import Options, Settings
from kgcomplete.model.snapshot import Snapshot
from kgcomplete.model.triples import Mask, Terms, distinct
from kgcomplete.reading import read

SEEDS = 3
FEWEST_FACTS = 100


def snapshot_of(path: Path) -> Snapshot:
    [document] = read(path)
    terms = Terms.of(document.terms)
    return deduce(terms, distinct(terms.ids(document.terms)[document.quads[:, :3]]), Settings())


def average_precision(task: Task, plan: Plan, examples: Examples, columns: Mask, seed: int = 0) -> float:
    """Of the hidden facts, out of fold, for a combiner that sees only these signals."""
    candidates = replace(examples.candidates, signals=examples.candidates.signals[:, columns])
    examples = replace(examples, candidates=candidates)
    judged = examples.take(examples.stripped | ~candidates.situations.is_open)
    scores = Combiner.fit(task, plan, examples, seed).log_odds(judged.candidates, out_of_fold=True)
    ranked = judged.take(np.argsort(-scores))
    found = ranked.weights * ranked.hidden
    return float(np.average(found.cumsum() / ranked.weights.cumsum(), weights=found))


def ablate(task: Task, graph: Snapshot) -> None:
    if len(task.facts(graph)) < FEWEST_FACTS:
        sys.exit(f"An ablation takes {FEWEST_FACTS} facts of its task.")
    options = Options(methods=TASK_TABLE[task.name].chosen((), "normal"))
    plan = task.plan(graph, options.effort)
    examples, ensemble = run_trials(task, plan, graph, options)
    owners = ensemble.owners(graph, examples.candidates.triples[:1])
    whole = [average_precision(task, plan, examples, owners >= 0, seed) for seed in range(SEEDS)]
    print(f"  all methods   average precision {np.mean(whole):.4f} ± {np.std(whole, ddof=1):.4f}")
    for place, name in enumerate(options.methods):
        change = average_precision(task, plan, examples, owners != place) - np.mean(whole)
        print(f"  {name:13} without it {change:+.4f}", flush=True)


if __name__ == "__main__":
    for path in map(Path, sys.argv[2:]):
        print(path, flush=True)
        ablate(task_named(sys.argv[1]), snapshot_of(path))
