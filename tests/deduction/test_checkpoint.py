"""Going on from an earlier theory gives what starting again gives."""

import random

import pytest

from kgcomplete.deduction import check, deduce, has_clashes, prove, theory
from kgcomplete.deduction.theory import Theory
from kgcomplete.model.settings import Settings
from kgcomplete.model.triples import Terms, distinct
from tests.deduction.graphs import FACTS, RL_AXIOMS, RL_CONSTRAINTS, drawn, known, some, triples

AXIOMS = [*RL_AXIOMS, *RL_CONSTRAINTS[:2], "C rdfs:subClassOf " + some("P", "C")]


def grown(stated, earlier=None):
    terms = Terms.of(term for triple in stated for term in triple)
    checkpoint = earlier and earlier.derive(Theory.of).checkpoint()
    return deduce(terms, distinct(terms.encode(stated)), Settings(), keep=True, earlier=checkpoint)


def went_on(graph):
    return bool(graph.derive(Theory.of).closure.settled)


@pytest.mark.parametrize("seed", range(25))
def test_any_steps_end_where_one_step_does(seed, monkeypatch):
    monkeypatch.setattr(theory, "_WORTH_KEEPING", 0)
    chance = random.Random(seed)
    stated = triples(drawn(chance, AXIOMS, 10) + drawn(chance, FACTS, 5))
    graph, resumed = grown(stated), 0
    for _ in range(6):
        stated += triples(drawn(chance, [*FACTS * 20, *AXIOMS], 2, individuals=14))
        if len(graph.entailed):  # What was concluded comes to be stated.
            stated.append(chance.choice(graph.terms.decode(graph.entailed)))
        graph, fresh = grown(stated, graph), grown(stated)
        resumed += went_on(graph)
        assert graph.entailed.tolist() == fresh.entailed.tolist()
        assert has_clashes(graph) == has_clashes(fresh)
    assert resumed
    assert check(graph) == check(fresh)
    for conclusion in graph.terms.decode(graph.entailed[::40]):
        assert prove(graph, conclusion) == prove(fresh, conclusion)


@pytest.mark.parametrize(
    ("before", "after"),
    [
        (":a a :A . :A rdfs:subClassOf :B .", ":A rdfs:subClassOf :B . :B rdfs:subClassOf :A . :a a :C ."),
        (":a :p :b . :p a owl:SymmetricProperty .", ":b :q :a . :p a owl:SymmetricProperty ."),
    ],
)
def test_nothing_is_kept_that_rests_on_a_fact_which_is_gone(before, after):
    graph = grown(triples(after), grown(triples(before)))
    assert not went_on(graph)
    assert known(graph) == known(grown(triples(after)))
