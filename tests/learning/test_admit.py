import os
import random
from dataclasses import replace

import pytest

from kgcomplete.deduction import check, supposing
from kgcomplete.model.inference import Inference, Review
from kgcomplete.model.vocabulary import NOTHING, SAME_AS, SUBCLASS
from kgcomplete.publishing.admit import admit, forbidden
from tests.deduction.graphs import EX, FACTS, RL_AXIOMS, RL_CONSTRAINTS, drawn, known, snapshot, some, triple, triples


def guess(stated, confidence=0.9, evidence=()):
    return Inference(stated, confidence, "links", "paths", "A reason.", tuple(evidence), "run")


def outcome(turtle, guesses, rejected=(), **settings):
    """The admitted guesses and the refusals, each by its triple."""
    guesses = [guess(triple(text), confidence) for text, confidence in guesses.items()]
    reviews = [Review(triple(text), "reject", "", "") for text in rejected]
    admitted, refused = admit(snapshot(turtle, [g.triple for g in guesses], **settings), guesses, reviews)
    return {i.triple: i for i in admitted}, {r.guess.triple: r for r in refused}


def confidences(admitted):
    return {stated: inference.confidence for stated, inference in admitted.items()}


def expect(confidence_by_text):
    return {triple(text): confidence for text, confidence in confidence_by_text.items()}


def test_consequences_are_as_confident_as_their_best_guess():
    admitted, _ = outcome(
        ":Dog rdfs:subClassOf :Mammal . :Mammal rdfs:subClassOf :Animal .",
        {":rex a :Dog": 0.6, ":rex a :Mammal": 0.3, ":rex a :Animal": 0.8},
    )
    assert confidences(admitted) == expect({":rex a :Dog": 0.6, ":rex a :Mammal": 0.6, ":rex a :Animal": 0.8})
    assert admitted[triple(":rex a :Mammal")].follows_from == triple(":rex a :Dog")
    assert admitted[triple(":rex a :Mammal")].reason == "Follows from the guess that rex is an instance of Dog."
    assert admitted[triple(":rex a :Animal")].follows_from is None


def test_of_two_guesses_that_entail_each_other_one_stays_direct():
    admitted, _ = outcome(":wed a owl:SymmetricProperty .", {":a :wed :b": 0.7, ":b :wed :a": 0.7})
    assert sorted(inference.follows_from is None for inference in admitted.values()) == [False, True]


def test_what_needs_two_guesses_is_not_stored():
    guesses = {":rex a :Dog": 0.9, ":Dog rdfs:subClassOf :Pet": 0.8}
    assert confidences(outcome("", guesses)[0]) == expect(guesses)


@pytest.mark.parametrize(
    ("turtle", "rivals", "loser", "why"),
    [
        (":Dog owl:disjointWith :Cat . :x a :Cat . :barksAt rdfs:domain :Dog .", [], ":x :barksAt :y", "disjoint"),
        (":Dog owl:disjointWith :Cat .", [":x a :Cat"], ":x a :Dog", "the guess that x is an instance of Cat"),
        (":Dog owl:disjointWith :Cat . :x a :Cat .", [":Pug rdfs:subClassOf :Dog"], ":x a :Pug", "disjoint"),
        (":A owl:disjointWith :B, :C . :x a :A, :B .", [], ":x a :C", "disjoint"),
        (":A owl:disjointWith :B . :C rdfs:subClassOf :A .", [], ":C rdfs:subClassOf :B", "empty"),
        (
            f":A rdfs:subClassOf {some(':p', ':B')} . :p rdfs:range :C . :C owl:disjointWith :D .",
            [],
            ":B rdfs:subClassOf :D",
            "members",
        ),
        (":mother a owl:FunctionalProperty .", [":x :mother :a"], ":x :mother :b", "one value"),
        (':mother a owl:FunctionalProperty . :x :mother "Ann" .', [], ":x :mother :b", "one value"),
        (":T owl:hasKey ( :id ) . :x a :T ; :id 7 . :y :id 7 .", [], ":y a :T", "key"),
        (":is rdfs:subPropertyOf owl:sameAs .", [], ":x :is :y", "merge"),
        ("", [":A rdfs:subClassOf :B", ":B rdfs:subClassOf :C"], ":C rdfs:subClassOf :A", "cycle"),
        (":a skos:narrower :b . :c skos:broader :b .", [], ":a skos:broader :c", "cycle"),
        (":a skos:narrower :b . :c skos:broader :b .", [], ":c skos:broader :a", "already"),
        (":x wdt:P31 :A . :A wdt:P279 :B .", [], ":x wdt:P31 :B", "already"),
        (":x wdt:P31 :A . :A owl:disjointWith :B . :C wdt:P279 :B .", [], ":x wdt:P31 :C", "disjoint"),
        (":a :knows :b .", [], ":a :knows :a", "itself"),
        (":in a owl:TransitiveProperty . :a :in :b .", [], ":b :in :a", "itself"),
        (":Old owl:deprecated true .", [], ":x a :Old", "obsolete"),
        (":Old owl:deprecated true . :A rdfs:subClassOf :Old .", [], ":x a :A", "x is an instance of Old, which"),
        (":Old owl:deprecated true ; rdfs:subClassOf :A . :x wdt:P31 :A .", [], ":A rdfs:subClassOf :B", "obsolete"),
    ],
)
def test_a_guess_is_refused_with_its_cause_and_rivals(turtle, rivals, loser, why):
    admitted, refused = outcome(turtle, {loser: 0.5} | dict.fromkeys(rivals, 0.6))
    assert list(refused) == [triple(loser)]
    assert why in refused[triple(loser)].why
    assert set(refused[triple(loser)].rivals) == set(map(triple, rivals)) <= set(admitted)


@pytest.mark.parametrize(
    ("turtle", "text"),
    [
        (":A owl:disjointWith :B . :x a :A, :B .", ":x a :C"),
        (":a :likes :a .", ":b :likes :b"),
        (":x wdt:P31 :A . :B wdt:P279 :C .", ":x wdt:P31 :B"),
        (":Old owl:deprecated true ; rdfs:subClassOf :A .", ":x a :A"),
    ],
)
def test_a_harmless_guess_is_admitted_and_adds_nothing_else(turtle, text):
    assert confidences(outcome(turtle, {text: 0.5})[0]) == expect({text: 0.5})


def test_ignoring_an_obsolete_term_leaves_out_only_the_consequences_that_name_it():
    turtle = ":Old owl:deprecated true . :A rdfs:subClassOf :Old, :B ; owl:disjointWith :C ."
    guesses = {":x a :A": 0.9, ":x a :C": 0.5}
    assert confidences(outcome(turtle, guesses)[0]) == expect({":x a :C": 0.5})
    assert confidences(outcome(turtle, guesses, ignore=(f"<{EX}Old>",))[0]) == expect({":x a :A": 0.9, ":x a :B": 0.9})


def test_a_refused_guess_does_not_displace_others():
    admitted, _ = outcome(":B owl:disjointWith :A, :C .", {":x a :A": 0.9, ":x a :B": 0.8, ":x a :C": 0.7})
    assert confidences(admitted) == expect({":x a :A": 0.9, ":x a :C": 0.7})


PRIVATE = """
    :worships rdfs:subPropertyOf :religion . :adherent owl:inverseOf :religion . :a :religion :r .
    :Diabetic rdfs:subClassOf :Patient . :a a :Patient . :treatedAt rdfs:domain :Patient .
    :Pug rdfs:subClassOf :Dog . :Tabby wdt:P279 :Cat .
"""


@pytest.mark.parametrize(
    ("text", "barred"),
    [
        *((text, True) for text in (":b :religion :r", ":r :adherent :b", ":a :worships :r", ":a a :Diabetic")),
        *((text, True) for text in (":b :treatedAt :h", ":b a :Dog", ":b a :Pug", ":b wdt:P31 :Tabby")),
        *((text, False) for text in (":a a :Pug", ":b :knows :a")),
    ],
)
def test_nothing_implies_what_is_forbidden_or_rejected(text, barred):
    settings = {"never_guess": (f"<{EX}religion>", f"<{EX}Patient>")}
    rejected = [":b a :Dog", ":b wdt:P31 :Cat"]
    graph = snapshot(PRIVATE, [triple(t) for t in (text, *rejected)], **settings)
    reviews = [Review(triple(t), "reject", "", "") for t in rejected]

    assert forbidden(graph, graph.terms.encode([triple(text)]), reviews).tolist() == [barred]
    assert bool(outcome(PRIVATE, {text: 0.9}, rejected, **settings)[0]) != barred


def test_a_guess_goes_when_it_is_known_or_has_lost_its_evidence_or_terms():
    stated, background, lost = triples(":a :p :b . :a :p :c . :a :p :d .")
    graph = snapshot([stated], [background, lost])
    graph = replace(graph, background=graph.terms.encode([background]))
    kept, unfounded = (
        guess(triple(":b :p :c"), evidence=[stated, background]),
        guess(triple(":b :p :d"), evidence=[lost]),
    )

    admitted, refused = admit(graph, [guess(stated), guess(triple(":a :p :gone")), unfounded, kept, kept], [])
    assert list(admitted) == [kept]
    [refusal] = refused
    assert refusal.guess == replace(unfounded, reason="", evidence=()) and "evidence" in refusal.why


def test_guesses_with_endless_consequences_give_way_and_spare_the_rest(monkeypatch):
    monkeypatch.setattr(supposing, "MOST_CONSEQUENCES", 300)
    chain = {f":n{i} :before :n{i + 1}": 0.9 - i / 1000 for i in range(80)}
    admitted, refused = outcome(":before a owl:TransitiveProperty .", chain | {":x a :C": 0.1})
    assert {triple(":n0 :before :n1"), triple(":x a :C")} <= set(admitted)
    assert "Too much" in refused[triple(":n79 :before :n80")].why


def faults(graph):
    facts, findings = known(graph), check(graph)
    cycles = {(s, o) for s, p, o in facts if p == SUBCLASS and (o, p, s) in facts}
    loops = {p for s, p, o in facts if s == o}
    return len(findings.clashes), cycles, loops, {t for t in facts if t[1] == SAME_AS or t[2] == NOTHING}


@pytest.mark.parametrize("seed", range(int(os.environ.get("KGCOMPLETE_TEST_SEEDS", 12))))
def test_admitting_in_bulk_is_admitting_one_at_a_time(seed):
    chance = random.Random(seed)
    forms = [*RL_AXIOMS, f"C rdfs:subClassOf {some('P', 'C')}"]
    stated = None
    while stated is None or any(faults(snapshot(stated))):
        stated = triples(drawn(chance, forms, 8) + drawn(chance, RL_CONSTRAINTS, 3) + drawn(chance, FACTS, 5))
    candidates = dict.fromkeys(triples(drawn(chance, [*FACTS, "I a C", "C rdfs:subClassOf C"], 18)))
    guesses = [guess(candidate, (90 - i) / 100) for i, candidate in enumerate(candidates)]
    graph = snapshot(stated, candidates)

    accepted, expected = [], {}
    for each in guesses:
        if not any(faults(snapshot([*stated, *accepted, each.triple]))):
            accepted.append(each.triple)
            expected = dict.fromkeys(known(snapshot([*stated, each.triple])) - known(graph), each.confidence) | expected

    admitted, refused = admit(graph, chance.sample(guesses, len(guesses)), [])
    assert {inference.triple: inference.confidence for inference in admitted} == expected
    assert all(set(refusal.rivals) <= set(accepted) for refusal in refused)
    again, refused_again = admit(graph, guesses, [])
    assert (list(admitted), refused) == (list(again), refused_again)
