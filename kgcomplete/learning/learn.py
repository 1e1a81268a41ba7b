"""The pipeline that all tasks share: try, combine, calibrate, guess."""

import logging
from collections.abc import Sequence
from dataclasses import replace
from functools import partial

import numpy as np

from kgcomplete.deduction import deduce
from kgcomplete.deduction.retraction import marked_wrong, retracted
from kgcomplete.learning.combiner import Combiner
from kgcomplete.learning.doubts.examine import examine
from kgcomplete.learning.ensemble import Ensemble
from kgcomplete.learning.gaps import Gaps
from kgcomplete.learning.guessing import guess_all
from kgcomplete.learning.parts_guessing import Parts
from kgcomplete.learning.predictor import Predictor
from kgcomplete.learning.report import report_on
from kgcomplete.learning.sampling import QuestionSample
from kgcomplete.learning.trials import run_trials
from kgcomplete.methods import TASK_TABLE
from kgcomplete.methods.candidates import Candidates
from kgcomplete.methods.tasks import task_named
from kgcomplete.model.inference import Learned, Report, Review
from kgcomplete.model.parallel import side_by_side
from kgcomplete.model.settings import Options
from kgcomplete.model.snapshot import Snapshot
from kgcomplete.model.triples import ANY, Floats, Mask, Triples, TripleSet

log = logging.getLogger("kgcomplete")

_FEWEST_FACTS = 20
_FEWEST_REVIEWS = 30
_QUESTIONS_TO_ALIGN = 8000


def learn(
    name: str, graph: Snapshot, options: Options, reviews: Sequence[Review] = (), *, doubting: bool = False
) -> Learned:
    """Trains one task, and returns its scored guesses for admission. `doubting` also examines the stated facts."""
    options = replace(
        options, methods=TASK_TABLE[name].chosen(options.methods, options.effort, bool(graph.settings.encoder))
    )
    # What the methods derive stays with the graph, so they get a copy of their own.
    graph, reviewed, accepted = _without_sample(name, retracted(replace(graph), marked_wrong(reviews)), reviews)
    parts = Parts(task_named(name), graph)
    task, graph, reviewed = parts.sample(reviewed)
    if (count := len(task.facts(graph))) < _FEWEST_FACTS:
        return Learned(
            Report(f"Nothing guessed: learning {name} takes {_FEWEST_FACTS} examples, and there are {count}.")
        )

    log.info("%s: hiding facts to learn how far each method can be trusted", name)
    plan = task.plan(graph, options.effort)
    examples, earlier = run_trials(task, plan, graph, options)
    if examples is None or examples.hidden.sum() < _FEWEST_FACTS / 2:
        return Learned(Report(f"Nothing guessed: when known {name} were hidden, the methods found too few of them."))

    log.info("%s: training on %s", name, "the whole graph" if parts.is_whole else "a sample")
    combiner, ensemble = side_by_side(
        partial(Combiner.fit, task, plan, examples, options.seed),
        partial(Ensemble.fit, task, plan, graph, options, earlier),
    )
    del earlier

    log.info("%s: guessing", name)
    questions = task.questions(graph)
    sample = QuestionSample(questions, _QUESTIONS_TO_ALIGN, np.random.default_rng(options.seed), questions[:0])
    if sampled := sample.answered(ensemble, graph):
        combiner = combiner.aligned(task, plan, examples, sampled, sample.weights(sampled.triples))
    gaps = Gaps.estimated(task, graph, examples, combiner)
    basis = "estimated"
    if graph.settings.missing is not None:
        factor = gaps.factor_for(graph.settings.missing)
        combiner = combiner.with_more_missing(factor)
        gaps = gaps.scaled(factor)
        basis = "stated"
    if len(reviewed):
        combiner = combiner.reviewed(ensemble.score(graph, reviewed), accepted)
        basis = "reviews"
    report = report_on(graph, examples, combiner, replace(gaps, unplaced=gaps.unplaced * parts.count), basis)

    owners = ensemble.owners(graph, examples.candidates.triples[:1])
    predictor = Predictor(ensemble, combiner, owners, _ordinary(examples.candidates), graph.terms.names[: graph.size])
    del examples
    guesses = guess_all(predictor, graph, sampled, sample.rest, max(options.min_confidence, 0.01))
    model = predictor.to_arrays()
    if doubting:
        log.info("%s: looking for stated facts that are wrong", name)
        if examined := examine(predictor, graph, options):
            model |= examined.to_arrays()
    del graph, sampled
    return parts.completed(Learned(report, guesses, model), predictor, options)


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


def _ordinary(candidates: Candidates) -> Floats:
    """The median of each signal, with having no opinion counted as a value."""
    ordered = np.sort(candidates.signals[:: 1 + len(candidates) // 10_000], axis=0)
    median: Floats = ordered[len(ordered) // 2]
    return median
