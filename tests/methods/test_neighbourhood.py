"""After a small addition, types are predicted from a thing's surroundings, without counting the graph again."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import kgcomplete
from kgcomplete.answering import neighbourhood
from kgcomplete.answering.models import trained
from kgcomplete.methods.arrivals import Vacancies, newcomers
from kgcomplete.methods.descriptions import Descriptions
from kgcomplete.methods.types.cues import Cues

MARGAY = """
    ex:margay a ex:Mammal ; rdfs:label "margay"@en, "Langschwanzkatze"@de ; ex:habitat ex:forest ;
        ex:preysOn ex:agouti ; rdfs:comment "A small wild cat that hunts birds in the trees at night."@en .
    ex:agouti a ex:Rodent .
"""


def add(kb, turtle, name="more.ttl"):
    prefixes = "".join(f"PREFIX {prefix}: <{iri}>\n" for prefix, iri in kb.generation.prefixes.items())
    (file := kb.store.path.parent / name).write_text(prefixes + turtle)
    kb.load(file)
    return file


def is_joined(kb, *question):
    _, graph = trained(kb.generation, "types", [tuple(term and kb.term(term) for term in question)])
    return bool(newcomers(graph))


def confidences(kb, thing):
    return {row["object"]: row["confidence"] for row in kb.predict(thing, "a", top=100)}


@pytest.fixture(scope="module")
def learned(demo_store):
    predictor, graph = trained(kgcomplete.open(demo_store).generation, "types")
    return predictor.ensemble, graph, Vacancies(graph, graph.type_facts)


@settings(max_examples=15, deadline=None, derandomize=True)
@given(st.data())
def test_surroundings_give_every_signal_that_the_whole_graph_gives(learned, data):
    ensemble, graph, vacancies = learned
    questions = ensemble.task.questions(graph)
    asked = questions[sorted(data.draw(st.sets(st.integers(0, len(questions) - 1), min_size=1, max_size=3)))]
    said = graph.terms.decode(neighbourhood._surroundings(graph, asked[:, 0]))
    joined = vacancies.joined([graph.terms[thing] for thing in asked[:, 0]], said)
    whole = newcomers(joined).whole

    expected, found = (ensemble.answer(each, asked) for each in (whole, joined))
    np.testing.assert_array_equal(found.triples, expected.triples)
    np.testing.assert_allclose(found.signals, expected.signals, atol=1e-4)
    np.testing.assert_allclose(found.familiarity, expected.familiarity, atol=1e-4)
    for name in ("is_open", "kind", "described"):
        np.testing.assert_array_equal(getattr(found.situations, name), getattr(expected.situations, name))


@pytest.mark.parametrize("thing", ["ex:margay", "ex:agouti", "ex:lynx"])
def test_answers_are_nearly_those_of_counting_again(demo, monkeypatch, thing):
    add(demo, MARGAY)
    assert is_joined(demo, thing, "a", None)
    quick = confidences(demo, thing)
    monkeypatch.setattr(neighbourhood, "_MOST_GROWTH", 0)
    again = kgcomplete.open(demo.store.path)
    assert not is_joined(again, thing, "a", None)
    counted = confidences(again, thing)
    assert counted and all(abs(quick.get(kind, 0) - confidence) < 0.15 for kind, confidence in counted.items())


def test_later_writes_read_only_the_thing_in_question(demo, monkeypatch):
    add(demo, MARGAY)
    assert demo.predict("margay", "a")[0]["reason"]
    read = []
    original = Descriptions.__init__

    def reading(self, graph, *arguments, **options):
        original(self, graph, *arguments, **options)
        read.append(np.count_nonzero(np.diff(self.sources.indptr)))

    monkeypatch.setattr(Descriptions, "__init__", reading)
    add(demo, "ex:oncilla a ex:Mammal ; ex:preysOn ex:agouti .", "later.ttl")
    assert demo.predict("oncilla", "a")
    assert read and max(read) == 1


def test_other_changes_and_questions_count_the_graph_again(demo):
    assert not is_joined(demo, "ex:lynx", "a", None)
    more = add(demo, MARGAY)
    assert is_joined(demo, "ex:margay", "a", "ex:Predator") and not is_joined(demo, None, "a", "ex:Predator")

    hierarchy = add(demo, "ex:Climber rdfs:subClassOf ex:Mammal .", "hierarchy.ttl")
    assert not is_joined(demo, "ex:margay", "a", None)
    demo.unload(hierarchy)

    demo.review("wrong", "ex:agouti", "a", "ex:Rodent")
    assert not is_joined(demo, "ex:margay", "a", None)
    demo.review("undo", "ex:agouti", "a", "ex:Rodent")
    assert is_joined(demo, "ex:margay", "a", None)

    demo.complete("types", effort="quick")
    demo.unload(more)
    add(demo, MARGAY.replace("margay", "ocelot") + "ex:ocelot ex:habitat ex:desert .", "other.ttl")
    assert not is_joined(demo, "ex:ocelot", "a", None)
    assert not list(demo.generation.folder.glob("learned/types.terms.txt"))


def test_a_method_that_does_not_say_what_it_reads_gets_the_whole_graph(demo, monkeypatch):
    monkeypatch.setattr(Cues, "reads_subjects", False)
    add(demo, MARGAY)
    assert not is_joined(demo, "ex:margay", "a", None)
