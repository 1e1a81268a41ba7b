"""Hierarchies of awkward shapes: cycles, equivalent classes, long chains and very many classes."""

import tracemalloc

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.sparse import csr_array
from scipy.sparse.csgraph import shortest_path

from kgcomplete.deduction import deduce
from kgcomplete.methods import GUESSING_TASKS, method_class, methods_of
from kgcomplete.methods.tasks import task_named
from kgcomplete.model.errors import LimitError
from kgcomplete.model.matrices import transitive_closure
from kgcomplete.model.settings import Options, Settings
from kgcomplete.model.snapshot import Snapshot
from kgcomplete.model.triples import Terms, distinct, stack
from kgcomplete.model.vocabulary import SUBCLASS, TYPE, term

EX = "<http://example.org/{}>".format
BROADER, P279, P31 = map(term, ("skos:broader", "wdt:P279", "wdt:P31"))
NAMES = ("gear", "bevel gear", "pump", "gear pump", "device")


def graph_of(triples, deduced=True):
    terms = Terms.of(term for triple in triples for term in triple)
    asserted = distinct(terms.encode(triples))
    return deduce(terms, asserted, Settings()) if deduced else Snapshot(terms, asserted, asserted[:0])


def test_instances_of_either_class_of_a_cycle_are_evidence():
    cycle = [(EX("A"), P279, EX("B")), (EX("B"), P279, EX("A")), (EX("C"), P279, EX("Root"))]
    typed = [(EX(f"x{kind}"), P31, EX(each)) for kind in "AB" for each in (kind, "C")]
    graph = graph_of(cycle + typed)
    method = method_class("subclasses", "instances")()
    for reason in method.explain(graph, graph.terms.encode([(EX("A"), P279, EX("C")), (EX("B"), P279, EX("C"))])):
        assert reason.text == "2 of its 2 instances are also in C, such as xA and xB."
        assert set(graph.terms.decode(reason.evidence)) == set(typed)


@st.composite
def tangled_graphs(draw):
    random = np.random.default_rng(draw(st.integers(0, 2**16)))
    under, instance_of = draw(st.sampled_from([(P279, P31), (BROADER, TYPE), (SUBCLASS, TYPE)]))
    classes, things = [EX(f"C{n}") for n in range(len(NAMES))], [EX(f"x{n}") for n in range(6)]

    def some(subjects, predicate, objects, count):
        return [(str(random.choice(subjects)), predicate, str(random.choice(objects))) for _ in range(count)]

    return graph_of(
        [
            (classes[0], under, classes[1]),
            (classes[1], under, classes[0]),
            *some(classes, under, classes, draw(st.integers(1, 4))),
            *some(classes, term("owl:equivalentClass"), classes, draw(st.integers(0, 1))),
            *some(things + classes[:1], instance_of, classes, 10),
            *some(things + classes, EX("drives"), things + classes, 12),
            *some(classes, term("rdfs:comment"), [f'"A {name} that turns."' for name in NAMES], 4),
            *[(kind, term("rdfs:label"), f'"{name}"') for kind, name in zip(classes, NAMES, strict=True)],
        ]
    )


@pytest.mark.parametrize("name", GUESSING_TASKS)
@settings(max_examples=6, deadline=None, derandomize=True)
@given(tangled_graphs())
def test_every_method_copes_with_cycles_and_equivalent_classes(name, graph):
    task = task_named(name)
    questions = task.questions(graph)
    answers = np.flatnonzero(graph.guessable) if name == "links" else graph.classes
    asked = questions[questions[:, 0] >= 0][:6]
    any_triples = np.concatenate([stack(asked[:, 0], asked[:, 1], answer) for answer in answers])
    for method_name in methods_of(name).keys() - {"encoder"}:
        method = method_class(name, method_name).fit(graph, Options(effort="quick"))
        triples = distinct(np.concatenate([any_triples, method.propose(graph, questions, 3)]))
        triples = triples[~task.holds(graph, triples)]
        if len(triples):
            assert len(method.signal_matrix(graph, triples)) == len(triples)
            for reason in filter(None, method.explain(graph, triples)):
                assert graph.known.contains(np.array(reason.evidence, np.int32).reshape(-1, 3)).all(), reason


@pytest.mark.parametrize("size", [30, 300])
def test_the_closure_has_what_each_row_reaches(size):
    steps = csr_array((np.random.default_rng(size).random((size, size)) < 1.5 / size).astype(np.float32))
    reached = steps @ np.isfinite(shortest_path(steps)) > 0
    assert (transitive_closure(steps).toarray() == reached).all()


@pytest.mark.parametrize(("predicate", "last"), [(BROADER, 20_000), (SUBCLASS, 0)])
def test_a_long_chain_or_cycle_is_refused_by_name(predicate, last, monkeypatch):
    monkeypatch.setattr("kgcomplete.model.snapshot.MOST_ANCESTORS", 100)
    steps = [(EX(n), predicate, EX(n + 1)) for n in range(19_999)] + [(EX(19_999), predicate, EX(last))]
    with pytest.raises(LimitError, match=rf"example.org/\d+> has more than 100 classes above it, by {predicate}"):
        task_named("subclasses").facts(graph_of(steps, deduced=False))


def test_hiding_in_a_flat_hierarchy_takes_little_memory():
    graph = graph_of([(EX(n), BROADER, EX("Root")) for n in range(20_000)], deduced=False)
    task = task_named("subclasses")
    facts = task.facts(graph)
    tracemalloc.start()
    task.in_trial(graph, facts[::8], facts[:0], np.random.default_rng(0))
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 1000 * len(facts)


@pytest.mark.parametrize("kind", ["owl:DeprecatedClass", "owl:DeprecatedProperty"])
def test_a_term_that_is_declared_deprecated_is_obsolete(kind):
    graph = graph_of([(EX("old"), TYPE, term(kind)), (EX("new"), SUBCLASS, EX("old"))])
    assert graph.obsolete[graph.terms.ids([EX("old"), EX("new")])].tolist() == [True, False]
