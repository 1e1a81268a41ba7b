import pickle
import time
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import pytest

import kgcomplete
from kgcomplete.methods.sharing import shared
from kgcomplete.model.triples import TripleSet


@pytest.fixture
def graph(demo_store):
    return replace(kgcomplete.open(demo_store).generation.snapshot)


def fresh(graph):
    time.sleep(0.02)
    return object()


def test_threads_derive_a_thing_once_until_it_is_forgotten(graph):
    with ThreadPoolExecutor(4) as pool:
        [result] = set(pool.map(graph.derive, [fresh] * 4))
    assert len(pickle.loads(pickle.dumps(graph)).asserted) == len(graph.asserted)
    graph.forget()
    assert graph.derive(fresh) is not result


def test_work_is_shared_among_graphs_that_differ_only_in_types(graph):
    def without(facts):
        return replace(graph, asserted=graph.asserted[~TripleSet(facts).contains(graph.asserted)])

    assert shared(without(graph.type_facts), fresh) is shared(graph, fresh)
    assert shared(without(graph.links), fresh) is not shared(graph, fresh)
