"""What is derived from a graph: computed once, handed to trials where it still holds, and freed with the graph."""

import gc
import pickle
import time
import weakref
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import pytest

import kgcomplete
from kgcomplete.learning.ensemble import Ensemble
from kgcomplete.methods import GUESSING_TASKS, TASK_TABLE
from kgcomplete.methods.descriptions import Descriptions
from kgcomplete.methods.excerpt import hand_over
from kgcomplete.methods.tasks import task_named
from kgcomplete.model.settings import Options
from kgcomplete.model.triples import TripleSet


@pytest.fixture
def graph(demo_store):
    return replace(kgcomplete.open(demo_store).generation.snapshot)


def fresh(graph):
    time.sleep(0.02)
    return object()


def test_threads_derive_a_thing_once_and_a_copy_starts_anew(graph):
    with ThreadPoolExecutor(4) as pool:
        [result] = set(pool.map(graph.derive, [fresh] * 4))
    assert pickle.loads(pickle.dumps(graph)).derive(fresh) is not result
    assert replace(graph).derive(fresh) is not result


def test_descriptions_are_handed_only_to_graphs_that_have_the_same(graph):
    descriptions = graph.derive(Descriptions)

    def descriptions_without(facts):
        rest = replace(graph, asserted=graph.asserted[~TripleSet(facts).contains(graph.asserted)])
        hand_over([descriptions], rest)
        return rest.derive(Descriptions)

    assert descriptions_without(graph.type_facts) is descriptions
    assert len(descriptions_without(graph.links).triples) < len(descriptions.triples)


@pytest.mark.parametrize("name", GUESSING_TASKS)
def test_a_graph_is_freed_as_soon_as_it_is_dropped(name, graph):
    task, copy = task_named(name), replace(graph)
    options = Options(TASK_TABLE[name].chosen((), "normal"), effort="quick")
    gc.disable()
    try:
        excerpts = task.excerpts(copy)
        ensemble = Ensemble.fit(task, task.plan(copy, "quick"), copy, options)
        triples = ensemble.answer(copy, task.questions(copy)[:20]).triples
        reasons = [method.explain(copy, triples[:20]) for method in ensemble.methods.values()]
        alive = weakref.ref(copy)
        del copy
        assert alive() is None and excerpts and any(map(any, reasons))
    finally:
        gc.enable()
