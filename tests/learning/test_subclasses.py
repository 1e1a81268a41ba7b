"""The task of subclasses: its trials, what it refuses to consider, and what a curator gets in the end."""

from collections import Counter

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from kgcomplete.deduction import deduce
from kgcomplete.methods.subclasses.task import Subclasses
from kgcomplete.model.settings import Settings
from kgcomplete.model.triples import Terms, distinct
from kgcomplete.model.vocabulary import SUBCLASS, WELL_KNOWN_PREFIXES, term
from kgcomplete.reading import read_bytes
from kgcomplete.store.inferences import Filters

TASK = Subclasses()
BROADER, NARROWER = term("skos:broader"), term("skos:narrower")
X = "<urn:x:{}>".format


def snapshot(triples):
    terms = Terms.of(name for triple in triples for name in triple)
    return deduce(terms, distinct(terms.encode(triples)), Settings())


def hiding(graph, hidden, stripped, how=TASK.without):
    return deduce(graph.terms, how(graph, hidden, stripped, np.random.default_rng(0)), Settings())


def load(kb, turtle):
    prefixes = "".join(f"@prefix {p}: <{iri}> ." for p, iri in {**WELL_KNOWN_PREFIXES, "": "urn:x:"}.items())
    return kb.load(read_bytes((prefixes + turtle).encode(), "ontology.ttl"))


@settings(max_examples=30, deadline=None, derandomize=True)
@given(st.sets(st.tuples(st.integers(0, 7), st.integers(0, 7)), min_size=3, max_size=12), st.booleans())
def test_a_trial_forgets_what_it_hides_and_invents_nothing(pairs, skos):
    """Random pairs bring cycles and spelled-out ancestors; in SKOS each is also written backwards."""
    triples = [(X(a), BROADER if skos else SUBCLASS, X(b)) for a, b in pairs]
    graph = snapshot(triples + [(o, NARROWER, s) for s, _, o in triples if skos])
    hidden = TASK.facts(graph)[:2]
    rest = hiding(graph, hidden[:1], hidden[1:])
    assert not TASK.holds(rest, hidden).any()
    assert (rest.ancestors > graph.ancestors).nnz == 0
    assert rest.classes.tolist() == graph.classes.tolist()


def test_a_trial_lifts_most_classes_moves_some_and_makes_stripped_ones_look_new():
    above = [(X("B"), SUBCLASS, X("A")), (X("C"), SUBCLASS, X("A")), (X("new"), SUBCLASS, X("C"))]
    said = [
        (X("new"), term("rdfs:label"), '"new"'),
        (X("new"), X("near"), X("B")),
        (X("it"), term("rdf:type"), X("new")),
    ]
    graph = snapshot([*above, *said, *((X(n), SUBCLASS, X("B")) for n in range(400))])
    facts, (a, b, c) = TASK.facts(graph), graph.terms.ids(map(X, "ABC"))
    hidden = facts[facts[:, 2] == b]
    rest = hiding(graph, hidden, facts[facts[:, 2] == c], TASK.in_trial)
    parents = Counter(rest.parents[hidden[:, 0]].indices.tolist())
    assert set(parents) == {a, c} and parents[a] > 250 and parents[c] > 30 and parents.total() < 385
    left = {triple for triple in rest.terms.decode(rest.asserted) if X("new") in triple}
    assert left == {said[0], (X("new"), SUBCLASS, term("owl:Thing"))}


@pytest.mark.parametrize(
    ("more", "sensible"),
    [
        ("", True),
        (":B rdfs:subClassOf :C .", False),
        (":C rdfs:subClassOf :D . :B rdfs:subClassOf :E . :E owl:disjointWith :D .", False),
        (":B owl:deprecated true .", False),
        (":C owl:deprecated true .", False),
        (":C rdfs:subClassOf owl:Nothing .", False),
        (':B rdfs:label "Bank" . :C rdfs:label "bank" .', False),
        (':B rdfs:label "Markovian process" . :C rdfs:label "Non-Markovian processes" .', False),
        (':B rdfs:label "euploid" . :C rdfs:label "aneuploid" .', False),
        (':B rdfs:label "aneuploid" . :C rdfs:label "euploid" .', False),
        (':B rdfs:label "Lithium batteries" . :C rdfs:label "Lithium-alternative batteries" .', False),
        (':B rdfs:label "seeded grape" . :C rdfs:label "red seeded grape" .', True),
        (':B rdfs:label "wire" . :C rdfs:label "wireless device" .', False),
        (':B rdfs:label "device" . :C rdfs:label "wireless device" .', True),
        (':B rdfs:label "inorganic acid" . :C rdfs:label "weak inorganic acid" .', True),
        (':B rdfs:label "ion" . :C rdfs:label "anion" .', True),
        (":B a owl:ObjectProperty .", False),
        (":B skos:related :C .", False),
        (":B owl:equivalentClass [owl:onProperty :p; owl:someValuesFrom :A] .", False),
        (":B owl:equivalentClass [owl:onProperty :p; owl:someValuesFrom :A] . :D rdfs:subClassOf :B .", True),
    ],
)
def test_what_is_worth_scoring(kb, more, sensible):
    load(kb, f":B rdfs:subClassOf :A . :C rdfs:subClassOf :A . {more}")
    graph = kb.generation.snapshot
    assert TASK.is_sensible(graph, graph.terms.encode([(X("C"), SUBCLASS, X("B"))])).tolist() == [sensible]


def test_a_thesauruss_own_classes_are_not_concepts(kb):
    load(
        kb, ":optics a :Topic; skos:broader :physics . :physics a :Topic . :Topic a rdfs:Class . :Facet a rdfs:Class ."
    )
    graph = kb.generation.snapshot
    asked = {graph.terms[s]: graph.terms[p] for s, p, _ in TASK.questions(graph)}
    assert asked == {X("optics"): BROADER, X("physics"): BROADER, X("Topic"): SUBCLASS, X("Facet"): SUBCLASS}


def test_each_class_is_asked_about_in_its_own_property(kb):
    load(
        kb,
        """:B rdfs:subClassOf :A, :Foreign; rdfs:label "b" . :A rdfs:label "a" . :Lone a owl:Class; rdfs:label "l" .
        :topic a skos:Concept; rdfs:label "t" . :Q1 wdt:P279 :Q2; rdfs:label "q" . :Q2 rdfs:label "r" .""",
    )
    graph = kb.generation.snapshot
    asked = {graph.terms[s]: graph.terms[p] for s, p, _ in TASK.questions(graph)}
    expected = {"A": SUBCLASS, "B": SUBCLASS, "Lone": SUBCLASS, "topic": BROADER, "Q1": term("wdt:P279")}
    assert asked == {X(name): predicate for name, predicate in (expected | {"Q2": term("wdt:P279")}).items()}


KINDS = ["gear", "pump", "valve", "lamp", "drill", "saw", "hammer", "brush"]
MAKES = ["red", "large", "quiet", "cheap", "old", "steel", "hand", "twin", "flat", "round", "light", "long"]


def workshop(predicate):
    """A fifth of the classes sit under Device, one level too high, and one has no parent."""
    lines, missing = [':Device rdfs:label "device" .'], set()
    for k, kind in enumerate(KINDS):
        lines.append(f':{kind} {predicate} :Device; rdfs:label "{kind}" .')
        for m, make in enumerate(MAKES):
            lifted = (k + m) % 5 == 0
            lines.append(f':{make}_{kind} {predicate} :{"Device" if lifted else kind}; rdfs:label "{make} {kind}" .')
            missing |= {(X(f"{make}_{kind}"), term(predicate), X(kind))} if lifted else set()
    return "\n".join(lines), missing


@pytest.mark.parametrize("predicate", ["rdfs:subClassOf", "skos:broader", "wdt:P279"])
def test_misplaced_classes_lead_the_list_in_the_users_own_property(kb, predicate):
    turtle, missing = workshop(predicate)
    load(kb, f'{turtle} :gone_saw {predicate} :Device; rdfs:label "gone saw"; owl:deprecated true .')
    kb.complete(only=["subclasses"])
    guesses = list(kb.generation.inferences.select(Filters(direct=True), order="confidence"))
    assert {guess.triple for guess in guesses[: len(missing)]} == missing
    assert guesses[0].confidence >= 0.5
    assert not [guess for guess in guesses if {X("gone_saw"), X("Device")} & set(guess.triple)]


def test_an_orphan_is_placed_its_instances_follow_and_nothing_breaks(kb):
    more = """:spare_pump a owl:Class; rdfs:label "spare pump" . :mine a :spare_pump .
        :toy_saw rdfs:subClassOf :Device; rdfs:label "toy saw" . :yours a :toy_saw, :Toy .
        :Toy owl:disjointWith :saw ."""
    load(kb, workshop("rdfs:subClassOf")[0] + more)
    kb.complete(only=["subclasses"])
    inferences = kb.generation.inferences
    placed = inferences.get((X("spare_pump"), SUBCLASS, X("pump")))
    assert inferences.get((X("spare_pump"), SUBCLASS, X("Device"))).confidence >= placed.confidence
    assert inferences.get((X("mine"), term("rdf:type"), X("pump"))).follows_from == placed.triple
    assert inferences.get((X("toy_saw"), SUBCLASS, X("saw"))) is None
    assert inferences.refusal((X("toy_saw"), SUBCLASS, X("saw")))
    parents, children = kb.predict_all([(X("spare_pump"), SUBCLASS, "?"), ("?", SUBCLASS, X("gear"))], top=2)
    assert {answer.triple[2] for answer in parents} == {X("pump"), X("Device")}
    assert [answer.triple[0].endswith("_gear>") for answer in children] == [True, True]
