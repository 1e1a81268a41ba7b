"""Each stated fact, scored as if it had never been stated, and planted mistakes scored in the same way.

Once a fact is hidden without a trace, the graph is just what it would be had a mistake been stated in its place and
then hidden. So mistakes are planted by asking about them, and never enter the graph.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import numpy as np

from kgcomplete.deduction import deduce
from kgcomplete.learning.doubts.cases import Cases, Comparer
from kgcomplete.learning.doubts.mistakes import Mistakes
from kgcomplete.learning.ensemble import Ensemble
from kgcomplete.learning.predictor import Predictor
from kgcomplete.methods.excerpt import Excerpt, hand_over
from kgcomplete.methods.task import Task
from kgcomplete.model.parallel import run_parallel
from kgcomplete.model.settings import Options
from kgcomplete.model.snapshot import Snapshot
from kgcomplete.model.triples import Floats, Mask, Triples, asking_for_object, distinct

_FEWEST_FOLDS, _MOST_FOLDS, _QUICK_FOLDS = 4, 8, 3
_RIVALS = 3  # From each method.
_MOST_PLANTED_ON = 6000  # Facts that get mistakes in their place,
_BESIDE = 0.4  # and for each of them, those that stay and get mistakes beside them.
_FACTS_AT_ONCE = 4000
_ALWAYS_COMPARED, _LEAST_COMPARED_SHARE = 12_000, 0.25


def run_folds(predictor: Predictor, graph: Snapshot, options: Options) -> Cases | None:
    """None if every fact follows from the others."""
    task, plan = predictor.ensemble.task, predictor.ensemble.plan
    facts = task.facts(graph)
    facts = _spread(task, facts[graph.stated.contains(facts)], np.random.default_rng(options.seed))
    count = _QUICK_FOLDS if options.effort == "quick" else int(np.clip(plan.trials, _FEWEST_FOLDS, _MOST_FOLDS))
    mistakes = Mistakes(graph, facts, task.answers_are_classes)
    comparer = Comparer(task, graph, facts)
    folds = _Folds(predictor, graph, options, facts, count, mistakes, comparer, graph.derive(task.excerpt))
    jobs = [partial(folds.run, number) for number in range(count)]
    parts = [cases for found in run_parallel(jobs, f"{task.name}: doubting") for cases in found]
    return Cases.joined(parts) if parts else None


def _spread(task: Task, facts: Triples, random: np.random.Generator) -> Triples:
    """In an order to deal out, so that facts which vouch for each other are hidden apart.

    Those are the members of one class, and the links of one thing by one relation, its mirror images among them.
    """
    if task.answers_are_classes:
        return facts[np.lexsort((random.random(len(facts)), facts[:, 2]))]
    links = np.bincount(facts[:, ::2].ravel())
    ends = (links + random.random(len(links)))[facts[:, ::2]]
    return facts[np.lexsort((ends.max(axis=1), ends.min(axis=1), facts[:, 1]))]


@dataclass(frozen=True)
class _Folds:
    predictor: Predictor
    graph: Snapshot
    options: Options
    facts: Triples
    count: int
    mistakes: Mistakes
    comparer: Comparer
    excerpt: Excerpt

    def run(self, number: int) -> list[Cases]:
        graph, facts = self.graph, self.facts
        task = self.predictor.ensemble.task
        random = np.random.default_rng([self.options.seed, number])
        is_hidden = np.arange(len(facts)) % self.count == number
        asserted = task.without(graph, facts[:0], facts[is_hidden], random)
        rest = deduce(graph.terms, asserted, graph.settings, graph.background)
        hand_over([self.excerpt], rest)
        ensemble = self.predictor.ensemble.refitted(rest, self.options)

        chances = min(1, _MOST_PLANTED_ON / len(facts)) * np.where(is_hidden, 1, _BESIDE / (self.count - 1))
        is_planted_on = random.random(len(facts)) < chances
        # What the other facts still imply is not in doubt by itself.
        is_examined = is_hidden & ~task.holds(rest, facts)
        rows = np.flatnonzero(is_examined | (is_planted_on & ~is_hidden))
        rows = rows[np.lexsort(facts[rows, :2].T)]
        cases = []
        for batch in np.array_split(rows, 1 + len(rows) // _FACTS_AT_ONCE):
            if is_examined[batch].any():
                stated, right = facts[batch[is_examined[batch]]], facts[batch[is_planted_on[batch]]]
                cases.append(self._cases(ensemble, rest, stated, right, random))
        return cases

    def _cases(
        self, ensemble: Ensemble, rest: Snapshot, stated: Triples, right: Triples, random: np.random.Generator
    ) -> Cases:
        """The `stated` facts, and mistakes that are made from the `right` ones."""
        task, graph = ensemble.task, self.graph
        is_suspect = self._screen(ensemble, rest, stated)
        stated = stated[is_suspect(stated)]
        garbled = self.mistakes.garbled(right, random)
        is_sensible = task.is_sensible(rest, garbled[1])
        questions = asking_for_object(np.concatenate([stated, right, garbled[1][is_sensible]]))
        rivals = ensemble.propose(rest, distinct(questions), _RIVALS)

        wrong_answers = self.mistakes.made_from(right, rivals[~task.holds(graph, rivals)], random)
        rows, planted, weights = (np.concatenate(parts) for parts in zip(wrong_answers, garbled, strict=True))
        # People go wrong once in a question, and not once for each of its answers.
        weights /= task.answer_counts(graph, asking_for_object(right[rows])).clip(min=1)
        kept = ~task.holds(graph, planted) & task.is_sensible(rest, planted)
        if kept.any():
            kept[kept] = is_suspect(planted[kept])

        triples = np.concatenate([stated, planted[kept]])
        origins = np.concatenate([stated, right[rows[kept]]])
        weights = np.concatenate([np.ones(len(stated), np.float32), weights[kept]])
        scored = ensemble.beside(rest, triples, rivals)
        return self.comparer.cases(rest, scored, self.predictor.combiner.log_odds(scored), origins, weights)

    def _screen(self, ensemble: Ensemble, rest: Snapshot, stated: Triples) -> Callable[[Triples], Mask]:
        """Finding a class's rivals is most of the work, so of very many facts only the least supported get any."""
        share = max(_ALWAYS_COMPARED / len(self.facts), _LEAST_COMPARED_SHARE)
        if share >= 1 or not ensemble.task.answers_are_classes:
            return lambda triples: np.ones(len(triples), bool)

        def support(triples: Triples) -> Floats:
            return self.predictor.combiner.log_odds(ensemble.beside(rest, triples, triples[:0]))

        bar = np.quantile(support(stated), share)
        return lambda triples: support(triples) <= bar
