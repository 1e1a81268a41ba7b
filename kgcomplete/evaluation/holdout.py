"""Hide a fifth of the facts, complete the rest as `complete` would, and compare."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import product

import numpy as np

from kgcomplete.evaluation.hiding import HIDDEN_SHARE, hide
from kgcomplete.evaluation.ranking import rank_links
from kgcomplete.evaluation.results import Evaluation
from kgcomplete.evaluation.scoring import best_f1, scored, with_wider_classes
from kgcomplete.learning.ensemble import batches, main_signals
from kgcomplete.learning.learn import learn
from kgcomplete.learning.predictor import Predictor
from kgcomplete.methods.tasks import task_named
from kgcomplete.model.progress import tracked
from kgcomplete.model.settings import Options
from kgcomplete.model.snapshot import Snapshot
from kgcomplete.model.triples import Triples, TripleSet, stack
from kgcomplete.publishing.admit import admit

_MOST_RANKED = 2000
_HIDING_STREAM = 1 << 20  # Keeps the draws apart from those of the trials.


def evaluate(
    graph: Snapshot, methods: dict[str, tuple[str, ...]], ways: Sequence[str], options: Options
) -> list[Evaluation]:
    """`methods` has the tasks, each with its own methods."""
    tests = tracked(list(product(methods, ways)), "evaluating")
    return [_evaluate(task, how, graph, replace(options, methods=methods[task])) for task, how in tests]


def _evaluate(name: str, how: str, graph: Snapshot, options: Options) -> Evaluation:
    task = task_named(name)
    random = np.random.default_rng([options.seed, _HIDING_STREAM])
    hidden, rest = hide(task, graph, how, random)
    stated = graph.settings.missing
    missing_in_rest = stated + HIDDEN_SHARE * (1 - stated) if stated else None
    rest = replace(rest, settings=replace(graph.settings, missing=missing_in_rest))
    learned = learn(name, rest, options)
    if not learned.model:
        return Evaluation(name, how, learned.report.summary)

    sought = with_wider_classes(task, graph, hidden, np.ones(len(hidden)))[0]
    sought = sought[~task.holds(rest, sought)]
    admitted = [guess for guess in admit(rest, learned.guesses, ())[0] if not guess.follows_from]
    triples = rest.unmirrored(graph.terms.encode(guess.triple for guess in admitted))
    triples, confidence = with_wider_classes(task, rest, triples, np.array([guess.confidence for guess in admitted]))
    judged = ~task.holds(rest, triples)
    if task.answers_are_classes:  # The graph cannot judge a guess about something that it gives no class.
        judged &= task.answer_counts(graph, triples) > 0
    triples, confidence = triples[judged], confidence[judged]
    result = Evaluation(name, how, learned.report.summary)
    result = scored(result, confidence, task.holds(graph, triples), TripleSet(sought).contains(triples), len(sought))

    # A true guess is among the hidden facts only if the graph had it in the first place.
    missing = max(learned.report.figures["missing"], HIDDEN_SHARE)
    predictor = Predictor.from_arrays(learned.model)
    ranked = random.permutation(hidden)[:_MOST_RANKED]
    as_trained = rest.renumbered(predictor.resources)  # The models of a large graph know the ids of its sample.
    there = as_trained.terms.ids(rest.terms.names)
    rankings = () if task.answers_are_classes else rank_links(predictor, as_trained, there[ranked], there[graph.links])
    return replace(
        result,
        verifiable=HIDDEN_SHARE * (1 / missing - 1) / (1 - HIDDEN_SHARE),
        best_f1=_by_method(predictor, as_trained, there[sought]),
        rankings=tuple(rankings),
    )


def _by_method(predictor: Predictor, rest: Snapshot, sought: Triples) -> dict[str, float]:
    """The best F1 that each ranking of the same candidates reaches."""
    ensemble = predictor.ensemble
    parts = []
    for questions in batches(ensemble.task.questions(rest)):
        if candidates := ensemble.answer(rest, questions):
            alone = np.nan_to_num(candidates.signals[:, main_signals(predictor.owners)], nan=-np.inf)
            parts.append((candidates.triples, np.column_stack([predictor.combiner.confidence(candidates), alone])))
    if not parts:
        return {}
    triples, scores = map(np.concatenate, zip(*parts, strict=True))
    triples, first = np.unique(triples, axis=0, return_index=True)
    known = ensemble.task.facts(rest)
    answers, counts = np.unique(stack(0, known[:, 1], known[:, 2]), axis=0, return_counts=True)
    commonest = np.append(counts, 0)[TripleSet(answers).find(stack(0, triples[:, 1], triples[:, 2]))]
    rankings = dict(zip(["combined", *ensemble.methods], scores[first].T, strict=True))
    rankings |= {"baseline: commonest answer": commonest, "baseline: every candidate": np.zeros(len(triples))}
    found = TripleSet(sought).contains(triples)
    return {name: best_f1(ranking, found, len(sought)) for name, ranking in rankings.items()}
