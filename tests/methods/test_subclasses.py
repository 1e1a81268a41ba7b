"""Each way of guessing a parent, on ontologies small enough to read."""

import numpy as np
import pytest
from scipy.sparse import csr_array

import kgcomplete
from kgcomplete.methods import method_class, methods_of
from kgcomplete.methods.subclasses.spaces import ClassSpaces, inclusion
from kgcomplete.model.settings import Options
from kgcomplete.model.triples import ANY, stack
from kgcomplete.model.vocabulary import SUBCLASS

PREFIXES = """@prefix : <urn:x:> . @prefix owl: <http://www.w3.org/2002/07/owl#> .
@prefix rdfs: <http://www.w3.org/2000/01/rdf-schema#> . @prefix skos: <http://www.w3.org/2004/02/skos/core#> .
"""
TOOLS = ":Gear rdfs:subClassOf :Device . :Pump rdfs:subClassOf :Device . :C1 rdfs:subClassOf :Device ."


@pytest.fixture
def ask(kb, tmp_path):
    """The parents that one method proposes for a class, best first, each with its reason."""

    def answers(name, turtle, subject="C1"):
        (tmp_path / "o.ttl").write_text(PREFIXES + turtle, encoding="utf-8")
        kb.load(tmp_path / "o.ttl")
        graph = kb.generation.snapshot
        method = method_class("subclasses", name).fit(graph, Options())
        found = method.propose(graph, stack(*graph.terms.ids([f"<urn:x:{subject}>", SUBCLASS]), ANY), 5)
        found = found[np.argsort(-method.signal_matrix(graph, found)[:, 0], kind="stable")]
        reasons = method.explain(graph, found)
        for reason in filter(None, reasons):
            assert graph.known.contains(np.array(reason.evidence, np.int32).reshape(-1, 3)).all()
        return [(graph.label(o), reason and reason.text) for o, reason in zip(found[:, 2], reasons, strict=True)]

    return answers


@pytest.mark.parametrize("label", ["bevel gear", "BevelGears", "Gear for a pump", "gear (pump)", "pump gear"])
def test_the_head_of_a_name_counts_before_its_other_words(ask, label):
    assert ask("names", f'{TOOLS} :C1 rdfs:label "{label}" .')[0] == (
        "Gear",
        "Its name is built on the name of Gear.",
    )


def test_a_name_that_lists_alternatives_has_no_head(ask):
    assert {reason for _, reason in ask("names", f'{TOOLS} :C1 rdfs:label "pumps & gears" .')} == {
        "Its name contains the name of Gear.",
        "Its name contains the name of Pump.",
    }


def test_stray_texts_in_another_language_make_nothing_alike(ask):
    english = "".join(f':K{n} rdfs:subClassOf :Gear; rdfs:label "k{n}"@en .' for n in range(12))
    stray = ':Pump rdfs:comment "ein kleines Ding"@de . :C1 rdfs:comment "ein anderes Ding"@de .'
    assert not dict(ask("resemblance", TOOLS + english + stray)).get("Pump")


def test_synonyms_and_compounds_are_names(ask):
    assert ask("names", f'{TOOLS} :C1 rdfs:label "cog"; skos:altLabel "spur gear" .')[0][0] == "Gear"
    assert ask("names", f'{TOOLS} :C1 rdfs:label "Wasserpump" .') == [("Pump", "Its name contains the name of Pump.")]


@pytest.mark.parametrize("pattern", ["A {} next to the {}.", "Near a {1}, this is one {0}."])
def test_how_definitions_name_the_parent_is_learned_from_the_ontology(ask, pattern):
    known = [
        f':K{n} rdfs:subClassOf :{parent}; rdfs:comment "{pattern.format(parent, other)}" .'
        for n, (parent, other) in enumerate([("Gear", "Pump"), ("Pump", "Gear")] * 6)
    ]
    text = pattern.format("pump", "gear")
    answers = ask("definitions", f'{TOOLS} {" ".join(known)} :C1 rdfs:comment "{text}" .')
    assert answers[0] == ("Pump", f'Its definition names Pump: "{text}"')


def test_a_class_joins_those_described_like_it(ask):
    described = """:Bilge rdfs:subClassOf :Pump; rdfs:comment "Drains water from a hull." .
        :Spur rdfs:subClassOf :Gear; rdfs:comment "Has straight teeth." . :C1 rdfs:comment "Lifts water uphill." ."""
    reasons = dict(ask("resemblance", TOOLS + described))
    assert reasons["Pump"] == (
        "It is described like Bilge, which is under Pump: they share 'water'. "
        "Of the 2 classes most like it, 1 is there."
    )
    assert not reasons.get("Gear")


def test_restrictions_count_inside_intersections_but_not_inside_unions(ask):
    moves = "[a owl:Restriction; owl:onProperty :moves; owl:someValuesFrom :Fluid]"
    pump = f"{TOOLS} :Pump rdfs:subClassOf {moves} ."
    both = ask("properties", f"{pump} :C1 rdfs:subClassOf [owl:intersectionOf (:Device {moves})] .")
    assert both[0] == ("Pump", "It shares 'moves some Fluid' with Pump.")
    assert not ask("properties", f"{pump} :C1 rdfs:subClassOf [owl:unionOf (:Device {moves})] .")


def test_shared_instances_are_counted(ask):
    answers = ask("instances", f"{TOOLS} :a a :C1, :Pump . :b a :C1, :Pump . :c a :C1 . :d a :Pump, :Gear .")
    assert answers == [("Pump", "2 of its 3 instances are also in Pump, such as a and b.")]


def test_the_largest_sibling_comes_first_but_that_is_no_reason(ask):
    answers = ask("position", f"{TOOLS} :Bilge rdfs:subClassOf :Pump .")
    assert answers == [("Pump", None), ("Gear", None)]


def test_one_of_several_equivalent_classes_is_proposed(ask):
    same = ':Q9 owl:equivalentClass :Pump . :Pump rdfs:label "Pump"; rdfs:comment "Moves a fluid." .'
    assert sorted(parent for parent, _ in ask("position", TOOLS + same)) == ["Gear", "Pump"]


@pytest.mark.parametrize("name", [name for name in methods_of("subclasses") if name != "encoder"])
def test_a_bare_hierarchy_with_a_cycle_breaks_no_method(ask, name):
    answers = ask(name, f"{TOOLS} :Device rdfs:subClassOf :Tool . :Tool rdfs:subClassOf :Device .")
    assert {parent for parent, _ in answers} <= {"Gear", "Pump"}


def kinds(member):
    """Two families, told apart by their words alone. `member` writes one point."""
    words = {"Pump": "water flow valve pressure", "Gear": "teeth axle torque mesh"}
    random = np.random.default_rng(0)
    groups = [*(("Pump", "Pump"), ("Gear", "Gear")) * 12, *[("C1", "Pump")] * 4]
    texts = [(kind, " ".join(random.permutation(words[like].split())[:3])) for kind, like in groups]
    return TOOLS + "".join(
        f'{member(n, kind)}; rdfs:comment "it has {text} too" .' for n, (kind, text) in enumerate(texts)
    )


def test_variant_1_places_a_class_among_other_classes(ask):
    turtle = kinds(lambda n, kind: f":p{n} rdfs:subClassOf :{'Device' if kind == 'C1' else kind}")
    parent, reason = ask("spaces", turtle, subject="p25")[0]
    assert parent == "Pump" and reason.endswith("than the typical Device.")


def test_variant_2_places_a_class_by_its_instances(ask, kb):
    assert dict(ask("spaces", kinds(lambda n, kind: f":p{n} a :{kind}")))["Pump"].startswith("Its instance p2")
    graph = kb.generation.snapshot
    asked = graph.terms.encode(("<urn:x:C1>", SUBCLASS, f"<urn:x:{parent}>") for parent in ("Pump", "Gear"))
    pump, gear = ClassSpaces.fit(graph, Options()).signal_matrix(graph, asked)[:, -1]
    assert pump > 0 > gear


def test_equation_4_is_the_log_of_the_mean_ratio(demo_store):
    graph = kgcomplete.open(demo_store).generation.snapshot
    clouds = ClassSpaces.fit(graph, Options()).clouds(graph)
    level = clouds.level(graph.terms.id("<http://example.org/animals#Mammal>"))
    points = clouds.instances(level.classes[0])[:2]
    ratios = np.exp(level.conf(level.space.locate(clouds.vectors[points]), 1))
    instances = csr_array(([0.5, 0.5], points, [0, 2]), shape=(1, graph.size))
    np.testing.assert_allclose(
        inclusion(level, clouds.vectors, instances, np.array([1]))[0], np.log(ratios.mean(axis=0)), atol=1e-4
    )
