"""What was learned from one release of a graph, against what a later release says."""

from collections.abc import Sequence
from itertools import chain

import numpy as np

from kgcomplete.answering.models import trained
from kgcomplete.answering.suggest import admitted_guesses
from kgcomplete.deduction import deduce
from kgcomplete.evaluation.results import Evaluation
from kgcomplete.evaluation.scoring import scored, with_wider_classes
from kgcomplete.learning.predictor import Predictor
from kgcomplete.methods.task import Task
from kgcomplete.methods.tasks import task_named
from kgcomplete.model.document import Document
from kgcomplete.model.errors import RequestError
from kgcomplete.model.inference import Inference
from kgcomplete.model.snapshot import Snapshot
from kgcomplete.model.triples import ANY, Mask, Terms, Triples, TripleSet, distinct, stack
from kgcomplete.model.vocabulary import THING, TYPE
from kgcomplete.store.generation import Generation
from kgcomplete.store.inferences import Filters

_FIRST = 100
_MOST_NEW_TERMS = 500


class _Releases:
    """Both, over the same terms."""

    def __init__(self, stored: Snapshot, later: Sequence[Document]) -> None:
        terms = Terms.of(chain(stored.terms.names, *(document.terms for document in later)))
        ids = terms.ids(stored.terms.names)
        self.earlier = Snapshot(
            terms, ids[stored.asserted], ids[stored.entailed], stored.settings, ids[stored.background]
        )
        stated = [terms.ids(document.terms)[document.quads[:, :3]] for document in later]
        self.later = deduce(terms, distinct(np.concatenate([stored.asserted[:0], *stated])), stored.settings)
        self.was_there, is_there = (np.isin(np.arange(len(terms)), g.asserted) for g in (self.earlier, self.later))
        self.in_both: Mask = self.was_there & is_there & self.earlier.guessable & self.later.guessable


def against(generation: Generation, tasks: Sequence[str], later: Sequence[Document], seed: int) -> list[Evaluation]:
    """For each task, what was said later of the terms that were there; and where later terms would have been put."""
    if not generation.runs:
        raise RequestError("Nothing has been guessed yet. Run 'kgcomplete complete'.")
    releases = _Releases(generation.snapshot, later)
    evaluations = []
    if not releases.in_both.any():
        raise RequestError("Those files share no term with the store, so they are not a later release of its graph.")
    for name in tasks:
        run = generation.runs.get(name)
        task = task_named(name)
        if not run or not run.report.basis:
            evaluations.append(Evaluation(name, "added", run.report.summary if run else "Nothing was learned."))
            continue
        guesses = list(generation.inferences.select(Filters(task=name, direct=True)))
        evaluations.append(_added(task, releases, guesses))
        if task.answers_are_classes:
            evaluations.append(_new(task, releases, trained(generation, name)[0], seed))
    return evaluations


def _added(task: Task, releases: _Releases, guesses: list[Inference]) -> Evaluation:
    earlier, later = releases.earlier, releases.later
    facts = task.facts(later)
    facts = facts[releases.in_both[facts[:, ::2]].all(axis=1) & releases.was_there[facts[:, 1]]]
    sought = TripleSet(_alike(task, facts[~task.holds(earlier, facts)]))
    triples = earlier.terms.encode(guess.triple for guess in guesses)
    judged = releases.in_both[triples[:, ::2]].all(axis=1)
    triples = later.unmirrored(triples[judged])
    confidence = np.array([guess.confidence for guess in guesses])[judged]
    right = task.holds(later, triples)
    first = right[np.argsort(-confidence, kind="stable")[:_FIRST]]
    result = Evaluation(
        task.name, "added", f"The later release confirms {first.sum()} of the first {len(first)} guesses."
    )
    return scored(result, confidence, right, sought.contains(_alike(task, triples)), len(sought))


def _new(task: Task, releases: _Releases, predictor: Predictor, seed: int) -> Evaluation:
    """Later terms come in with their texts, things also with their links to what was there, and nothing is trained."""
    facts = task.facts(releases.later)
    facts = facts[~releases.was_there[facts[:, 0]] & releases.in_both[facts[:, 2]]]
    arrivals = np.random.default_rng(seed).permutation(np.unique(facts[:, 0]))[:_MOST_NEW_TERMS]
    if not len(arrivals):
        return Evaluation(task.name, "new", "The later release puts no new term in a class that was there.")
    facts = facts[np.isin(facts[:, 0], arrivals)]
    graph = _with_arrivals(task, releases, facts)

    as_trained = graph.renumbered(predictor.resources)
    there = as_trained.terms.ids(graph.terms.names)
    questions = distinct(stack(there[facts[:, 0]], there[facts[:, 1]], ANY))
    guesses = admitted_guesses(predictor, as_trained, questions, reviews=())
    guessed = graph.terms.encode(guess.triple for guess in guesses)
    triples, confidence = with_wider_classes(task, graph, guessed, np.array([guess.confidence for guess in guesses]))

    expected = TripleSet(with_wider_classes(task, graph, facts, np.ones(len(facts)))[0])
    sought = int(task.holds(releases.later, expected.triples).sum())
    right = task.holds(releases.later, triples)
    is_expected = expected.contains(triples)
    # A guess is not to blame where the later release has rearranged what lies above the right class.
    judged = releases.in_both[triples[:, 2]] & (right | ~is_expected)
    result = Evaluation(task.name, "new", f"They concern {len(arrivals):,} new terms, placed without training again.")
    return scored(result, confidence[judged], right[judged], (right & is_expected)[judged], sought)


def _with_arrivals(task: Task, releases: _Releases, facts: Triples) -> Snapshot:
    earlier, later = releases.earlier, releases.later
    told = later.asserted[later.asserted[:, 2] >= later.size]
    if task.name == "types":
        told = np.concatenate([told, later.links[releases.in_both[later.links[:, 2]]]])
        declared = stack(facts[:, 0], later.terms.id(TYPE), later.terms.id(THING))
    else:
        declared = stack(facts[:, 0], facts[:, 1], later.terms.id(THING))
    asserted = distinct(np.concatenate([earlier.asserted, declared, told[np.isin(told[:, 0], facts[:, 0])]]))
    return deduce(earlier.terms, asserted, earlier.settings, earlier.background)


def _alike(task: Task, triples: Triples) -> Triples:
    """A class may be given in any of several properties."""
    return stack(triples[:, 0], 0, triples[:, 2]) if task.answers_are_classes else triples
