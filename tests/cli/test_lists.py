"""Lists that people can read, and terms as people type them."""

import re

import pytest

OBO = """PREFIX obo: <http://purl.obolibrary.org/obo/> PREFIX oio: <http://www.geneontology.org/formats/oboInOwl#>
obo:TOY_1 rdfs:label "fruit" . obo:TOY_2 rdfs:label "citrus" ; rdfs:subClassOf obo:TOY_1 ;
  oio:hasExactSynonym "agrume" .
obo:TOY_3 rdfs:label "orange" ; rdfs:subClassOf obo:TOY_2 . obo:TOY_4 rdfs:label "orange" .
obo:TOY_5 rdfs:label "citrus" ; owl:deprecated true . <http://other.example/EFO_7> rdfs:label "assay" ."""


@pytest.mark.parametrize("typed", ["TOY:2", "toy:2", "obo:TOY_2", "TOY_2", "Citrus", "agrume"])
def test_a_term_is_typed_as_a_curie_label_or_synonym(kb, make, typed):
    make.load(kb, OBO)
    assert kb.term(typed) == "<http://purl.obolibrary.org/obo/TOY_2>"


def test_a_property_is_typed_in_the_words_of_a_reason(zoo, make):
    assert zoo.explain(":lynx", "is an instance of", ":Cat").status == "guessed"
    make.load(zoo, ":lynx <http://www.wikidata.org/prop/direct/P31> :Cat .")
    assert zoo.term("is an instance of") == "<http://www.wikidata.org/prop/direct/P31>"


def test_labels_come_with_ids_that_tell_namesakes_apart(kb, make, run):
    make.load(kb, OBO)
    assert "Write one of: TOY:3, TOY:4" in run("explain", "orange", "rdfs:subClassOf", "fruit", fails=True).stderr
    said = run("explain", "TOY:3", "rdfs:subClassOf", "fruit").stdout
    assert said.startswith("orange (TOY:3) rdfs:subClassOf fruit (TOY:1): entailed")
    assert run("review", "accept", "EFO:7", "rdfs:subClassOf", "fruit").stdout.startswith("Accepted assay (EFO_7) ")


def test_a_list_shows_the_narrowest_class_and_export_keeps_all(zoo, make, run):
    make.guess(zoo, {("lynx", "Cat"): 0.6, ("lynx", "Predator"): 0.95})
    for arguments in (), (":lynx",):
        _, row = run("guesses", *arguments).stdout.splitlines()
        assert "Eurasian lynx (:lynx) rdf:type :Cat" in row
    assert ":Predator" in run("guesses", "--min-confidence", "0.9").stdout
    assert len(run("guesses", "--all").stdout.splitlines()) == len(run("export").stdout.splitlines()) == 3


@pytest.mark.parametrize(("others", "is_listed"), [(":Gene", True), (":D0", False)])
def test_the_top_of_a_hierarchy_is_listed_unless_nearly_everything_is_in_it(kb, make, run, others, is_listed):
    make.load(kb, "".join(f":D{n} rdfs:subClassOf :Disease . :g{n} a {others} ; :in :flu ." for n in range(120)))
    make.guess(kb, {("flu", "Disease"): 0.9})
    assert (":flu rdf:type :Disease" in run("guesses").stdout) == is_listed


def test_a_literal_in_the_place_of_a_class_is_listed_like_any_value(zoo, make, run):
    make.load(zoo, ':Cat rdfs:subClassOf "feline" .', "sloppy.ttl")
    assert 'rdf:type "feline"' in run("guesses", ":lynx").stdout


def test_a_mirror_image_is_listed_only_in_place_of_its_guess(kb, make, run):
    make.load(kb, ":parent owl:inverseOf :child . :ann :parent :bob . :cy :parent :di .")
    make.guess(kb, {("ann", "di"): 0.9}, predicate=make.iri("parent"))
    assert ":di :child :ann" in run("guesses", ":child").stdout
    assert ":child" not in run("guesses", ":ann").stdout


def test_when_nothing_is_plausible_the_best_is_shown(zoo, make, run):
    make.guess(zoo, {("lynx", "Cat"): 0.3})
    listed = run("guesses")
    assert "Nothing reaches 0.5" in listed.stderr and "0.30" in listed.stdout


def test_predict_gives_reasons_also_below_what_is_stored(demo, run):
    answers = demo.predict("?", "ex:habitat", "ex:forest", top=30)
    stored = {row["subject"] for row in demo.guesses("ex:forest", min_confidence=0)}
    assert all(row["reason"] for row in answers if row["subject"] in stored)
    unstored = next(row for row in answers if row["subject"] not in stored and row["reason"])
    assert unstored["reason"] in run("predict", unstored["subject"], "ex:habitat", "ex:forest").stdout


def test_what_one_sure_rule_explains_is_listed_and_decided_together(kb, make, run):
    lines = [f":book{n} :next :book{n + 1} ." for n in range(300)]
    lines += [f":book{n + 1} :previous :book{n} ." for n in range(300) if n % 12]
    make.load(kb, "\n".join(lines))
    kb.complete("links", methods="paths", effort="quick")
    [group] = kb.groups()
    assert len(group.guesses) > 20 and group.rule == "if Y next X, then X previous Y"
    [line] = [line for line in run("guesses").stdout.splitlines() if ":previous" in line]
    [id] = re.findall(r"--group (\w+)", line)
    assert len(run("guesses", "--group", id).stdout.splitlines()) == 1 + len(group.guesses)
    run("review", "accept", "--group", id)
    assert {review.triple for review in kb.generation.reviews} == {guess.triple for guess in group.guesses}
    assert "list them again" in run("review", "reject", "--group", id, fails=True).stderr


def test_a_uuid_is_shown_and_typed_by_its_beginning_while_that_is_unique(kb, make, run):
    ids = [f"{start}-7de5-44a0-82dd-d4b18d88721{n}" for n, start in enumerate(["4fd30a9d", "ff0e7d3e", "ff0e7d3e"])]
    make.load(kb, "".join(f':{id} rdfs:label "term {n}" ; a :Thing .' for n, id in enumerate(ids)))
    assert run("explain", "4fd30a9d", "a", ":Thing").stdout.startswith("term 0 (4fd30a9d) ")
    assert run("explain", "term 1", "a", ":Thing").stdout.startswith(f"term 1 (:{ids[1]}) ")
