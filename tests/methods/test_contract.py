"""What the pipeline relies on, checked for every method in the tables."""

from dataclasses import replace

import numpy as np
import pytest

import kgcomplete
from kgcomplete.deduction import deduce
from kgcomplete.learning.ensemble import Ensemble
from kgcomplete.methods import GUESSING_TASKS, method_class, methods_of
from kgcomplete.methods.storage import Unpacker, pack
from kgcomplete.methods.tasks import task_named
from kgcomplete.model.settings import Options
from kgcomplete.model.triples import ANY, Terms, TripleSet, distinct
from kgcomplete.model.vocabulary import SUBCLASS, TYPE

METHODS = [(task, name) for task in GUESSING_TASKS for name in methods_of(task) if name != "encoder"]
EX = "<http://example.org/animals#{}>".format


@pytest.fixture(scope="module")
def graph(demo_store):
    """The demo, which says nothing of its classes but their names and texts, with a trait for some."""
    demo = kgcomplete.open(demo_store).generation.snapshot
    traits = [(EX(kind), EX("habitat"), EX("Forest")) for kind in ("Owl", "Bear", "Deer")]
    triples = demo.terms.decode(demo.asserted) + traits
    terms = Terms.of(term for triple in triples for term in triple)
    return deduce(terms, distinct(terms.encode(triples)), demo.settings)


@pytest.fixture(scope="module")
def candidates(graph):
    found = {}
    for name in GUESSING_TASKS:
        task, methods = task_named(name), tuple(method for task, method in METHODS if task == name)
        ensemble = Ensemble.fit(task, task.plan(graph, "quick"), graph, Options(methods, effort="quick"))
        triples = ensemble.propose(graph, task.questions(graph), 3)
        found[name] = triples[:: 1 + len(triples) // 200]
    return found


@pytest.fixture(scope="module", params=METHODS, ids="-".join)
def case(request, graph, candidates):
    task, name = request.param
    kind, options = method_class(task, name), Options((name,), effort="quick")
    return task_named(task), kind.fit(graph, options), candidates[task], options


def test_proposals_answer_the_questions(case, graph):
    task, method, *_ = case
    questions = task.questions(graph)[::3]
    proposed, asked = method.propose(graph, questions, 3), TripleSet(questions)
    either_end = [asked.contains(np.where(np.arange(3) == end, ANY, proposed).astype(np.int32)) for end in (0, 2)]
    assert np.any(either_end, axis=0).all()
    assert (~task.holds(graph, proposed)).any()
    assert len(method.propose(graph, questions[:0], 3)) == 0


def test_signals_do_not_depend_on_what_else_is_scored(case, graph):
    _, method, triples, _ = case
    signals = method.signal_matrix(graph, triples)
    assert len(signals) == len(triples) and np.isfinite(signals[:, 0]).any()
    assert np.nanstd(signals[:, 0]) > 0, "The first signal must rank the candidates."
    assert len(method.score(graph, triples).keys()) == signals.shape[1], "Signals have names."
    np.testing.assert_allclose(method.signal_matrix(graph, triples[7:8]), signals[7:8], rtol=1e-3, atol=1e-4)


def test_training_is_repeatable_and_survives_storage(case, graph):
    _, method, triples, options = case
    again = Unpacker(pack({"model": type(method).fit(replace(graph), options)}))(type(method), "model")
    np.testing.assert_allclose(
        again.signal_matrix(replace(graph), triples), method.signal_matrix(graph, triples), rtol=1e-5, atol=1e-6
    )


def test_reasons_rest_on_known_triples(case, graph):
    task, method, triples, _ = case
    proposed = method.propose(graph, task.questions(graph), 3)
    triples = np.concatenate([triples, proposed[:100]])
    reasons = method.explain(graph, triples)
    assert len(reasons) == len(triples)
    assert any(reasons) == method.gives_reasons
    assert any(reason.evidence for reason in filter(None, reasons)) == method.gives_reasons
    for reason in filter(None, reasons):
        evidence = np.array(reason.evidence, np.int32).reshape(-1, 3)
        assert (graph.known.contains(evidence) | graph.evidence.contains(evidence)).all(), reason
        assert reason.text.rstrip('"').endswith((".", "…")) and "<http" not in reason.text


def test_a_later_graph_can_be_scored(case, graph):
    task, method, *_ = case
    added = [
        (EX("aaa"), TYPE, EX("AaaCat")),
        (EX("AaaCat"), SUBCLASS, EX("Mammal")),
        (EX("aaa"), EX("preysOn"), EX("redSquirrel")),
        (EX("aaa"), EX("aaaFears"), EX("lion")),
    ]
    triples = [t for t in graph.terms.decode(graph.asserted) if EX("tiger") not in t] + added
    terms = Terms.of(term for triple in triples for term in triple)
    later = deduce(terms, terms.encode(triples), graph.settings).renumbered(graph.terms.names[: graph.size])
    asked = {
        "types": [(EX("aaa"), TYPE, EX("Predator")), (EX("lion"), TYPE, EX("AaaCat"))],
        "subclasses": [(EX("AaaCat"), SUBCLASS, EX("Cat")), (EX("Cat"), SUBCLASS, EX("AaaCat"))],
        "links": [(EX("aaa"), EX("continent"), EX("Asia")), (EX("lynx"), EX("aaaFears"), EX("aaa"))],
    }[task.name]
    assert (
        len(method.signal_matrix(later, later.terms.encode(asked)))
        == len(method.explain(later, later.terms.encode(asked)))
        == 2
    )
    assert (method.propose(later, task.questions(later), 3) < later.size).all()
