"""Which methods run, and which is credited with a guess."""

import numpy as np
import pytest

import kgcomplete
from kgcomplete.learning.learners import methods_by_task
from kgcomplete.learning.predictor import COMBINED, Predictor
from kgcomplete.methods import GUESSING_TASKS, TASK_TABLE
from kgcomplete.store.inferences import Filters


def chosen(methods, effort):
    return TASK_TABLE["types"].chosen(methods_by_task(["types"], methods)["types"], effort)


def test_default_means_the_usual_methods_for_the_effort():
    assert methods_by_task(["types", "boxes"], ["default"]) == methods_by_task(["types", "boxes"], [])
    assert "spaces" in chosen(["default"], "normal") and "spaces" not in chosen(["default"], "quick")
    assert chosen(["default", "encoder"], "quick") == (*chosen([], "quick"), "encoder")
    assert chosen(["default", "spaces"], "quick") == chosen([], "normal")
    assert methods_by_task(["types", "links"], ["paths"]) == {"links": ("paths",)}


def stored(demo_store, task):
    generation = kgcomplete.open(demo_store).generation
    guesses = list(generation.inferences.select(Filters(task=task, direct=True)))
    predictor, graph = Predictor.from_arrays(generation.model(task)), generation.snapshot
    graph = graph.renumbered(predictor.resources)
    triples = graph.unmirrored(graph.terms.encode(guess.triple for guess in guesses))
    return guesses, predictor, graph, predictor.candidates(graph, triples)


@pytest.mark.parametrize("task", GUESSING_TASKS)
def test_the_stored_method_is_the_one_that_contributed_most(task, demo_store):
    guesses, predictor, _, candidates = stored(demo_store, task)
    names = list(predictor.ensemble.methods)
    assert guesses
    for guess, weights in zip(guesses, predictor.contributions(candidates), strict=True):
        assert weights[names.index(guess.method)] == pytest.approx(weights.max(), abs=0.01)
        assert weights.max() > 0


def test_no_method_is_credited_where_each_counts_against(demo_store, monkeypatch):
    guesses, predictor, graph, candidates = stored(demo_store, "subclasses")
    against = -np.abs(predictor.contributions(candidates)) - 0.1
    monkeypatch.setattr(Predictor, "contributions", lambda *_: against)
    assert {method for method, _ in predictor.reasons(graph, candidates, np.full(len(guesses), 0.5))} == {COMBINED}
