"""Doubts as users meet them, from clashes and from chosen runs. Nothing here trains."""

import csv
import json

import numpy as np
import pytest

from kgcomplete.api.doubts import doubts, select
from kgcomplete.deduction.retraction import retracted
from kgcomplete.model.doubt import Doubt
from kgcomplete.model.errors import RequestError
from kgcomplete.model.inference import Report, Run
from kgcomplete.model.settings import Options
from kgcomplete.model.vocabulary import SUBCLASS, TYPE
from kgcomplete.publishing.doubts import Doubts
from kgcomplete.publishing.publish import publishing
from kgcomplete.store.doubts import Examined
from kgcomplete.store.guesses import Guesses


def fact(thing, kind, predicate=TYPE):
    return f"<http://example.org/{thing}>", predicate, f"<http://example.org/{kind}>"


def listed(kb):
    return {doubt.triple: doubt for doubt in select(kb.generation)}


BAT, OWL, LYNX = fact("bat", "Bird"), fact("owl", "Bird"), fact("lynx", "Mammal")
MAMMAL = LYNX[2]


def examine(kb, chances, raised=()):
    now = kb.generation
    terms = now.snapshot.terms
    labels = {term: now.label(term) for term in (LYNX[0], MAMMAL)}
    found = Examined(terms.names, terms.encode(chances), np.array([*chances.values()], np.float32), raised, labels)
    digests = {source.name: source.digest for source in now.sources}
    run = Run("r", "types", "2026-01-01T00:00:00+00:00", 1.0, "0", Options(), now.settings, digests, Report("Chosen."))
    with publishing(kb.store) as draft:
        draft.add_run(run, Guesses.of([]), found.to_arrays())


@pytest.fixture
def doubted(kb, make):
    make.load(kb, ":bat a :Bird . :owl a :Bird . :cat a :Mammal .")
    make.load(kb, ":lynx a :Mammal .", name="lynx.ttl")
    make.load(kb, ':lynx rdfs:label "=Secret\\tname" .', name="names.ttl")
    reason = "=Secret\tname is like it."
    examine(kb, {BAT: 0.8, OWL: 0.011, LYNX: 0.001}, [Doubt(BAT, 0.8, "types", reason, MAMMAL, (LYNX,))])
    return kb


def test_python_lists_filters_and_refuses(doubted):
    generation = doubted.generation
    [row] = doubts(generation, "bat", "types", 5)
    assert (row["subject_label"], row["doubt"], row["instead_label"]) == ("bat", 0.8, "Mammal")
    assert not doubts(generation, "owl", None, None)
    assert not doubts(generation, None, "links", None)
    for arguments in ((None, "boxes", None), (None, None, 0)):
        with pytest.raises(RequestError):
            doubts(generation, *arguments)


@pytest.mark.parametrize("decision", ["wrong", "right"])
def test_a_reviewed_fact_is_not_raised_until_that_is_undone(doubted, decision):
    assert doubted.review(decision, *BAT).instead is None
    assert not listed(doubted)
    assert doubted.generation.derive(Doubts.of).chance(BAT) is None
    doubted.review("undo", *BAT)
    assert [*listed(doubted)] == [BAT]


def test_a_doubt_goes_with_its_fact(doubted, make):
    make.load(doubted, ":bat a :Mammal . :owl a :Bird .")
    assert not listed(doubted)


@pytest.mark.parametrize("source", ["names.ttl", "lynx.ttl"])
def test_a_reason_does_not_outlive_its_labels_or_evidence(doubted, source):
    doubted.unload(source)
    assert "Secret" not in repr(listed(doubted)[BAT])


def test_a_fact_marked_wrong_is_no_evidence_for_a_doubt(doubted):
    doubted.review("wrong", *LYNX)
    assert listed(doubted)[BAT].evidence == ()


def test_a_rejected_answer_is_not_offered(doubted):
    doubted.review("reject", *fact("bat", "Mammal"))
    assert listed(doubted)[BAT].instead is None


FISH = ":Fish owl:disjointWith :Mammal . :Whale rdfs:subClassOf :Fish . :cod a :Fish . :eel a :Fish . :ray a :Fish ."


def test_an_axiom_that_fails_wherever_it_is_used_is_at_fault_right_after_a_load(kb, make):
    make.load(kb, FISH + "".join(f":{name} a :Whale, :Mammal ." for name in ("orca", "beluga", "narwhal", "minke")))
    first, *others = listed(kb).values()
    assert first.triple == fact("Whale", "Fish", SUBCLASS)
    assert first.task == "subclasses"
    assert "likeliest at fault" in first.reason
    assert first.doubt > 0.5 > max(doubt.doubt for doubt in others)


def test_an_axiom_that_others_keep_to_is_not_at_fault(kb, make):
    whales = "".join(f":whale{number} a :Whale ." for number in range(20))
    make.load(kb, FISH + whales + "".join(f":fish{n} a :Fish ." for n in range(20)) + ":whale0 a :Mammal .")
    assert listed(kb).keys() == {fact("whale0", "Whale"), fact("whale0", "Mammal")}


def test_what_was_learned_and_reviewed_settles_a_clash(kb, make):
    make.load(kb, FISH + ":orca a :Fish, :Mammal . :lynx a :Mammal .")
    as_fish, as_mammal = fact("orca", "Fish"), fact("orca", "Mammal")
    examine(kb, {as_fish: 0.04, as_mammal: 0.002})
    assert listed(kb)[as_fish].doubt > 0.8
    kb.review("right", *as_fish)
    assert next(iter(listed(kb))) == as_mammal
    kb.review("wrong", *as_mammal)
    assert not listed(kb)


def test_the_classes_under_an_unsatisfiable_one_are_not_blamed(kb, make):
    make.load(kb, FISH + ":Whale rdfs:subClassOf :Mammal . :Orca rdfs:subClassOf :Whale .")
    assert fact("Whale", "Fish", SUBCLASS) in listed(kb)
    assert fact("Orca", "Whale", SUBCLASS) not in listed(kb)


def test_a_clash_is_told_with_its_class_expressions_and_lists(kb, make, run):
    make.load(
        kb,
        """[] a owl:AllDisjointClasses ; owl:members (:Cake :Pizza :Soup) . :topping rdfs:domain :Pizza .
        :Cake rdfs:subClassOf [ owl:onProperty :topping ; owl:someValuesFrom :Fruit ] .""",
    )
    printed = run("doubts").stdout
    assert "Cake is a subclass of (topping some Fruit)" in printed
    assert "(Cake, Pizza, Soup) are all disjoint" in printed
    assert "_:" not in printed


def test_retracting_takes_the_mirror_image_and_the_consequences(kb, make):
    make.load(kb, ":eats owl:inverseOf :feeds ; rdfs:domain :Hunter . :cow :eats :fox . :fox :feeds :cow .")
    graph = retracted(kb.generation.snapshot, frozenset({fact("cow", "fox", make.iri("eats"))}))
    assert graph.terms.id(make.iri("cow")) not in graph.known.triples


def test_the_command_prints_for_people_and_programs(doubted, run):
    assert "0.80" in run("doubts").stdout
    [row] = csv.DictReader(run("doubts", "--format", "tsv").stdout.splitlines(), delimiter="\t")
    assert [*row.items()][:5] == [
        *zip(("subject", "predicate", "object"), BAT, strict=True),
        ("doubt", "0.80"),
        ("instead", MAMMAL),
    ]
    assert row["reason"] == "'=Secret name is like it."
    [record] = json.loads(run("doubts", "bat", "--format", "json").stdout)
    assert record.keys() == row.keys()
    assert "No such fact" in run("doubts", "owl").stderr


def test_sparql_gives_the_doubt_of_examined_facts_only(doubted):
    rows = doubted.query("SELECT ?thing ?doubt { ?thing a ?kind BIND(kgc:doubt(?thing, rdf:type, ?kind) AS ?doubt) }")
    found = {row["thing"].split("/")[-1].strip(">"): row["doubt"] and float(row["doubt"]) for row in rows}
    assert found == {"bat": 0.8, "owl": 0.01, "lynx": 0, "cat": None}
