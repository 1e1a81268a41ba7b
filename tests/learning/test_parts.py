from collections import Counter
from dataclasses import replace

import numpy as np
import pytest

import kgcomplete
from kgcomplete.deduction import deduce
from kgcomplete.learning import parts_guessing
from kgcomplete.learning.learn import learn
from kgcomplete.learning.parts import Partition, owners
from kgcomplete.learning.parts_task import focused
from kgcomplete.methods.tasks import task_named
from kgcomplete.model.settings import Options, Settings
from kgcomplete.model.triples import Terms
from kgcomplete.model.vocabulary import SUBCLASS, TYPE, term

LABEL = term("rdfs:label")


def iri(name):
    return f"<http://example.org/{name}>"


def snapshot(triples, background=(), **settings):
    terms = Terms.of(name for triple in (*triples, *background) for name in triple)
    return deduce(terms, terms.encode(sorted(set(triples))), Settings(**settings), terms.encode(background))


def random_graph(seed, things=400, classes=30):
    random = np.random.default_rng(seed)
    triples = [(iri(f"C{n}"), SUBCLASS, iri(f"C{random.integers(n)}")) for n in range(1, classes)]
    triples += [(iri("knows"), TYPE, term("owl:SymmetricProperty")), (iri("in"), term("owl:inverseOf"), iri("has"))]
    for n in range(things):
        thing = iri(f"e{n}")
        triples += [(thing, TYPE, iri(f"C{random.integers(classes)}")), (thing, LABEL, f'"thing {n}"')]
        triples += [
            (thing, iri("in"), iri(f"e{random.integers(5)}")),
            (iri(f"e{random.integers(3)}"), iri("owns"), thing),
        ]
        triples += [(thing, iri("knows"), iri(f"e{other}")) for other in random.integers(things, size=2)]
    return triples


def known(graph):
    return set(graph.terms.decode(graph.known.triples))


def parts_of(graph, of_classes=False):
    partition = Partition(graph)
    return [partition.part(number) for number in range(partition.count(of_classes))]


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize("classes", [30, 300])
def test_each_fact_belongs_to_one_part_and_a_part_invents_nothing(seed, classes):
    graph = snapshot(random_graph(seed, classes=classes), part_size=2000)
    parts, owned = parts_of(graph), Counter()
    for part in parts:
        terms = part.graph.terms
        assert set(terms.decode(part.graph.asserted)) <= set(graph.terms.decode(graph.asserted))
        assert known(part.graph) <= known(graph)
        triples = part.graph.known.triples
        owned.update(terms.decode(triples[part.focus[owners(triples, part.owned_by_object)]]))
        assert all(part.graph.label(id) == graph.label(graph.terms.id(terms[id])) for id in range(part.graph.size))
    assert len(parts) > 5 and owned == Counter(known(graph))


@pytest.mark.parametrize("name", ["types", "subclasses"])
@pytest.mark.parametrize("classes", [30, 300])
def test_each_question_about_a_class_is_asked_in_one_part(name, classes):
    graph, task = snapshot(random_graph(0, classes=classes), part_size=2000), task_named(name)
    asked = Counter()
    for part in parts_of(graph, task.asks_about_classes):
        asked.update(part.graph.terms[id] for id in focused(task, part).questions(part.graph)[:, 0])
    assert asked == Counter(graph.terms[id] for id in task.questions(graph)[:, 0])


def test_parts_do_not_grow_with_the_graph_although_its_hubs_do():
    sizes = []
    for things in (1000, 8000):
        partition = Partition(snapshot(random_graph(0, things), part_size=2000))
        sizes.append(np.mean([len(partition.part(number).graph.known) for number in range(10)]))
    assert sizes[1] < 1.25 * sizes[0]


def test_a_part_has_the_background_of_its_focus():
    background = [(iri(f"b{n}"), iri("says"), f'"text {n}"') for n in range(400)]
    background += [(iri(f"e{n}"), term("skos:exactMatch"), iri(f"b{n}")) for n in range(400)]
    part = parts_of(snapshot(random_graph(0), background, part_size=2000))[1]
    terms = part.graph.terms
    kept = set(terms.decode(part.graph.background))
    things = [n for n in range(400) if iri(f"e{n}") in terms and part.focus[terms.id(iri(f"e{n}"))]]
    assert things and {background[n + shift] for n in things for shift in (0, 400)} <= kept
    assert len(kept) < len(background) / 3


def test_the_order_of_the_triples_does_not_matter():
    graph = snapshot(random_graph(0), part_size=2000)
    shuffled = replace(graph, asserted=np.random.default_rng(0).permutation(graph.asserted))
    assert [known(part.graph) for part in parts_of(graph)] == [known(part.graph) for part in parts_of(shuffled)]


@pytest.mark.parametrize("size", ["none", "12", "many", "-5000"])
def test_a_part_size_is_a_number_of_triples(kb, size):
    with pytest.raises(kgcomplete.KgcompleteError, match="not a number of triples"):
        kb.config("part-size", size)


@pytest.fixture(scope="module")
def workers(tmp_path_factory, make):
    kb = kgcomplete.open(tmp_path_factory.mktemp("parts") / "store")
    text, missing = make.workers(1500)
    make.load(kb, text)
    kb.config("part-size", 5000)
    kb.complete(["types", "links"], effort="quick")
    assert Partition(kb.generation.snapshot).count(of_classes=False) > 3
    return kb, missing


def test_the_gaps_of_every_part_are_filled(workers):
    kb, missing = workers
    guessed = {guess.triple for guess in kb.generation.inferences.select() if guess.confidence >= 0.5}
    for predicate in (TYPE, iri("country")):
        sought = {triple for triple in missing if triple[1] == predicate}
        found = {triple for triple in guessed if triple[1] == predicate}
        assert len(found & sought) > 0.9 * len(sought)
        assert len(found & sought) > 0.9 * len(found)


def test_models_from_the_sample_answer_questions_about_any_thing(workers):
    kb, missing = workers
    for triple in sorted(missing)[::40]:
        subject, predicate, _ = triple
        [[best]] = kb.predict_all([(subject, predicate, "?")], top=1, reasons=True)
        assert best.triple == triple and best.confidence > 0.5 and best.reason
    [citizens] = kb.predict_all([("?", iri("country"), iri("country0"))], top=500)
    assert citizens and known(kb.generation.snapshot).isdisjoint(answer.triple for answer in citizens)
    assert {answer.triple for answer in citizens if answer.confidence > 0.5} <= missing
    assert kb.explain(iri("w7"), TYPE, iri("Job0")).confidence < 0.1


def test_a_new_thing_is_placed_by_the_sample(workers):
    kb, _ = workers
    best, *_ = kb.suggest("newcomer", "works with tool3", thing=True).places
    assert "Job3" in str(best)


def test_evaluation_puts_the_whole_graph_to_the_models_of_the_sample(workers):
    kb, _ = workers
    types, links = kb.evaluate(["types", "links"], how="whole", effort="quick")
    assert types.best_f1["neighbours"] > 0.65 and types.best_f1["combined"] > 0.8
    assert links.best_f1["combined"] > 2 * links.best_f1["baseline: every candidate"]


def test_of_too_many_guesses_the_surest_are_kept(monkeypatch):
    graph = snapshot(random_graph(0, things=1000), part_size=10_000)
    options = Options(methods=("hierarchy", "companions"), effort="quick", min_confidence=0.01)
    every = learn("types", graph, options).guesses
    monkeypatch.setitem(parts_guessing._MOST_GUESSES, "quick", 50)
    some = learn("types", graph, options)
    lowest = some.report.figures["lowest"]
    assert 0 < len(some.guesses) < len(every) and f"below {lowest:.2f} are left out" in some.report.summary
    assert some.guesses == [guess for guess in every if guess.confidence >= lowest]


def test_with_too_many_links_the_fruitful_questions_are_still_asked(workers, monkeypatch):
    kb, missing = workers
    monkeypatch.setitem(parts_guessing._MOST_GUESSES, "quick", 20)
    learned = learn("links", kb.generation.snapshot, Options(effort="quick"))
    guessed = {guess.triple for guess in learned.guesses}
    assert learned.report.figures["lowest"] > 0.5 and len(guessed) > 20 and guessed <= missing
