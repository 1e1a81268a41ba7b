"""The pipeline that all tasks share: try, combine, calibrate, guess."""

import logging
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from typing import TypeAlias

import numpy as np

from kgcomplete.completion.calibration import Calibration
from kgcomplete.completion.combiner import Combiner
from kgcomplete.completion.ensemble import Ensemble, Signals
from kgcomplete.completion.parallel import side_by_side
from kgcomplete.completion.predictor import Predictor
from kgcomplete.completion.ranked import Ranked, Scores
from kgcomplete.completion.report import report_on
from kgcomplete.completion.tasks import task_named
from kgcomplete.completion.trials import batches, run_trials
from kgcomplete.deduction import deduce
from kgcomplete.methods import default_methods, methods_of
from kgcomplete.model.inference import Inference, Learned, Report, Review
from kgcomplete.model.settings import Options
from kgcomplete.model.snapshot import Snapshot
from kgcomplete.model.triples import ANY, Mask, Triples, TripleSet

log = logging.getLogger("kgcomplete")

_Scored: TypeAlias = tuple[Signals, Scores]

_FEWEST_FACTS = 20
_FEWEST_REVIEWS = 30
_QUESTIONS_TO_ALIGN = 8000


def learn(task: str, graph: Snapshot, options: Options, reviews: Sequence[Review] = ()) -> Learned:
    """Trains one task, and returns its scored guesses for admission."""
    kind, chosen = task_named(task), tuple(name for name in methods_of(task) if name in options.methods)
    options = replace(options, methods=chosen or default_methods(task, options.effort))
    graph, sample, accepted = _without_sample(task, graph, reviews)
    if (count := len(kind.facts(graph))) < _FEWEST_FACTS:
        return Learned(
            Report(f"Nothing guessed: learning {task} takes {_FEWEST_FACTS} examples, and there are {count}.")
        )

    plan = kind.plan(graph, options.effort)
    log.info("%s: hiding facts to learn how far each method can be trusted", task)
    examples, earlier = run_trials(kind, plan, graph, options)
    if examples is None or examples.hidden.sum() < _FEWEST_FACTS / 2:
        return Learned(Report(f"Nothing guessed: when known {task} were hidden, the methods found too few of them."))
    combiner = Combiner.fit(examples, plan.trees, options.seed)
    tried, settled = examples.signals, kind.settled(graph, examples.signals.triples)
    ranked = Ranked.of(combiner.log_odds(tried), examples.hidden, examples.weights, tried.strata, settled)
    calibration = Calibration.fit(ranked, plan, graph.settings.missing)
    report = report_on(calibration, ranked)

    log.info("%s: training on the whole graph", task)
    ensemble = Ensemble.fit(kind, plan, graph, options, earlier)

    log.info("%s: guessing", task)
    questions = kind.questions(graph)
    step = 1 + len(questions) // _QUESTIONS_TO_ALIGN
    first = side_by_side([partial(_scored, ensemble, combiner, graph, batch) for batch in batches(questions[::step])])
    calibration = calibration.aligned(ranked, plan, np.concatenate([scores for _, scores in first]), step)
    if len(sample):
        reviewed = ensemble.score(graph, sample)
        calibration = calibration.reviewed(combiner.log_odds(reviewed, plan.averaged), reviewed.strata, accepted)
        report = replace(report_on(calibration, ranked), bands=())
    predictor = Predictor(ensemble, combiner, calibration, graph.terms.names[: graph.size])

    work: list[_Scored | Triples] = [*first, *batches(np.delete(questions, slice(None, None, step), axis=0))]
    parts = side_by_side([partial(_guess, predictor, graph, each, options.min_confidence) for each in work])
    guesses = list({guess.triple: guess for part in parts for guess in part}.values())
    graph.forget()
    graph.terms.memo.clear()
    return Learned(report, guesses, predictor.to_arrays())


def _without_sample(task: str, graph: Snapshot, reviews: Sequence[Review]) -> tuple[Snapshot, Triples, Mask]:
    """Randomly drawn guesses that people reviewed can test the confidence only if training does not see them."""
    sample = [review for review in reviews if review.sampled and review.origin and review.origin.task == task]
    triples = graph.terms.encode(review.triple for review in sample)
    accepted = np.array([review.decision == "accept" for review in sample], bool)
    present = (triples != ANY).all(axis=1)
    if present.sum() < _FEWEST_REVIEWS:
        return graph, triples[:0], accepted[:0]
    asserted = graph.asserted[~TripleSet(triples[present]).contains(graph.asserted)]
    return deduce(graph.terms, asserted, graph.settings, graph.background), triples[present], accepted[present]


def _scored(ensemble: Ensemble, combiner: Combiner, graph: Snapshot, questions: Triples) -> _Scored:
    signals = ensemble.answer(graph, questions)
    return signals, combiner.log_odds(signals, ensemble.plan.averaged)


def _guess(predictor: Predictor, graph: Snapshot, work: _Scored | Triples, lowest: float) -> list[Inference]:
    signals, scores = work if isinstance(work, tuple) else _scored(predictor.ensemble, predictor.combiner, graph, work)
    confidence = predictor.calibration.confidence(scores, signals.strata).round(2)
    kept = confidence >= max(lowest, 0.01)
    signals, decode = signals.take(kept), graph.terms.decode
    rows = zip(decode(signals.triples), confidence[kept].tolist(), predictor.reasons(graph, signals), strict=True)
    task = predictor.ensemble.task.name
    return [
        Inference(triple, rating, task, why[0], why[1].text, tuple(decode(why[1].evidence)), run="")
        for triple, rating, why in rows
        if why
    ]
