import csv
import html
import json
import re
import subprocess
import sys
from pathlib import Path
from xml.etree import ElementTree

import pytest

from kgcomplete.model.answer import percent
from kgcomplete.model.errors import RequestError
from kgcomplete.query.probability import contradictions
from kgcomplete.web.app import create_app

HEADER = """@prefix : <http://e.org/> . @prefix owl: <http://www.w3.org/2002/07/owl#> .
@prefix rdfs: <http://www.w3.org/2000/01/rdf-schema#> ."""
PETS = """:Cat rdfs:subClassOf :Pet . :Dog rdfs:subClassOf :Pet . :Kitten rdfs:subClassOf :Cat .
[] a owl:AllDisjointClasses ; owl:members (:Cat :Dog :Person) .
:CatOwner owl:equivalentClass [ owl:intersectionOf (:Person [ owl:onProperty :owns ; owl:someValuesFrom :Cat ]) ] .
:owns rdfs:subPropertyOf :feeds ; rdfs:range :Loved .
""" + "".join(
    f":pet{i} a {':Cat' if i < 10 else ':Dog'}{', :Old' * (i % 2)} ; :colour '{'grey' if i % 5 else 'black'}' ."
    f":owner{i} a :Person ; :owns :pet{i} . :other{i} a :Person ."
    for i in range(40)
)
PEOPLE = r"""@prefix xsd: <http://www.w3.org/2001/XMLSchema#> .
:Q1 rdfs:label "Female" . :Q2 rdfs:label "Georgia" . :Q3 rdfs:label "Trinidad and Tobago" . :Q4 rdfs:label "Georgia" .
:VIP rdfs:label "high value customer" .
:a a :Laureate ; :gender :Q1 ; :born :Q2 ; :year "1921"^^xsd:gYear ; :prizes 2 ; :motto "a | \"b\" (c)"@en .
:b a :Laureate ; :born :Q2 ; :year "1921"^^xsd:gYear . :c a :Laureate ; :born :Q3 . :Q4 a :Laureate, :VIP ."""


@pytest.fixture
def load(kb, tmp_path):
    def load(name, text):
        (tmp_path / name).write_text(HEADER + text if name.endswith(".ttl") else text, encoding="utf-8")
        kb.load(tmp_path / name)

    return load


@pytest.fixture
def survey(kb, load):
    manual = (Path(__file__).parents[2] / "docs/probability.md").read_text(encoding="utf-8")
    load("survey.csv", re.search(r"```csv\n(.*?)```", manual, re.DOTALL)[1])
    return kb


@pytest.mark.parametrize(("method", "error"), [("cubes", 0.02), ("boxsel", 0.12)])
def test_estimates_are_the_counts_and_keep_the_axioms(kb, load, method, error):
    load("pets.ttl", PETS)
    kb.complete("boxes", methods=method)
    for question, share, size in [
        ("(Cat | Pet)", 0.25, 40),
        ("(owns some Dog | Person)", 0.375, 80),
        ("(colour value black | Pet)", 0.2, 40),
    ]:
        answer = kb.probability(question)
        assert (answer.estimate, answer.basis) == (share, "count")
        assert answer.spread == pytest.approx((share, share), abs=error)
        assert (answer.counted.share, answer.counted.size, answer.lower, answer.upper) == (share, size, 0, 1)
    for question, share in {
        "(Pet | Kitten)": 1,
        "(Dog | Kitten and Old)": 0,
        "(CatOwner | Person and owns some Kitten)": 1,
        "(feeds some (Pet and Loved) | CatOwner)": 1,
        "(owns some (Cat and Dog) | Person)": 0,
    }.items():
        answer = kb.probability(question)
        assert answer.estimate == answer.lower == answer.upper == share, question
        assert answer.basis == "axioms"
    assert kb.probability("(Kitten | Cat)").estimate == 0
    few, none = kb.probability("(Old | Cat)"), kb.probability("(Old | Kitten)")
    assert (few.basis, none.basis) == ("count and boxes", "boxes")
    assert (few.estimate, none.estimate) == pytest.approx((0.5, 0.5), abs=2 * error)
    assert 0 < kb.probability("(owns value pet3 | owns some Cat)").estimate < 0.15
    if method == "cubes":
        assert kb.probability("(owns some (Old and Dog) | Person)").spread[0] == pytest.approx(15 / 80, abs=0.04)


def test_the_same_seed_gives_the_same_estimate_and_new_conditionals_govern_at_once(kb, load):
    load("pets.ttl", PETS)
    kb.complete("boxes")
    first = kb.probability("(Old | Cat)")
    kb.complete("boxes", seed=1)
    assert kb.probability("(Old | Cat)") != first
    kb.complete("boxes")
    assert kb.probability("(Old | Cat)") == first
    load("more.sel", "PREFIX : <http://e.org/>\n(:Kitten | :Pet)[0.6, 0.7]\n(:Tabby | :Kitten)[0.5]")
    answer = kb.probability("(Cat | Pet)")
    assert answer.estimate == answer.lower == pytest.approx(0.6)
    assert answer.basis == "stated shares"
    assert kb.probability("(Tabby | Pet)").lower == pytest.approx(0.3)
    assert set(kb.explain_probability("(Dog | Pet)").upper) >= {"(:Kitten | :Pet)[0.6, 0.7]", "(:Cat | :Kitten)[1.0]"}


def test_a_graph_without_instances_or_conditionals_fits_nothing(kb, load):
    load("plain.ttl", ":A rdfs:subClassOf :B .")
    kb.complete("boxes")
    assert kb.generation.model("boxes") is None
    assert kb.probability("(B | A)").estimate == 1


def test_the_spreadsheet_of_the_manual_is_answered(survey, run):
    before = survey.probability("(Owns a helmet | Thing)")
    assert (before.lower, before.upper, before.exact) == (pytest.approx(0.29), pytest.approx(0.49), True)
    assert "complete" in before.notes[0]
    survey.complete()
    after = survey.probability("owns a helmet")
    assert after.lower < after.estimate <= after.upper
    assert not after.notes
    assert "('Owns a helmet' | Cyclist)[0.8]" in run("explain", "(Owns a helmet | Thing)").stdout


def test_instances_do_not_overrule_what_only_stated_shares_speak_of(survey, load):
    load("pets.ttl", PETS)
    answer = survey.probability("(Owns a helmet | Thing)")
    assert (answer.estimate, answer.counted.share) == (pytest.approx(0.39), 0)


def test_an_empty_condition_or_unknown_name_is_never_zero(survey, run):
    empty = survey.probability("(Walker | Cyclist and Driver)")
    assert empty.estimate is None
    assert "empty" in empty.notes[0]
    for question in ("(Skater | Thing)", "(<urn:x> | Thing)", "(rides some Walker)", "(Walker some Walker)"):
        with pytest.raises(RequestError, match=r"Nothing is called|not a known"):
            survey.probability(question)
    walker, driver = "<urn:kgcomplete:name:Walker>", "<urn:kgcomplete:name:Driver>"
    for given in ("<urn:x>", "7", f"kgc:and({walker}, {driver})", f"kgc:some(1, {walker})"):
        assert survey.query(f"SELECT (kgc:probability({walker}, {given}) AS ?p) {{}}") == [{"p": None}]


def test_a_bad_line_does_not_stop_a_file(survey, run):
    result = run("probability", "--file", "-", "--format", "tsv", input="(Skater)\n\n(Walker |\n(Walker)\n")
    assert [row["estimate"] for row in csv.DictReader(result.stdout.splitlines(), delimiter="\t")] == ["", "", "0.2"]
    assert ":3: Expected" in result.stderr


@pytest.mark.parametrize(
    ("question", "word"),
    [
        ("(not Walker | Driver)", "not"),
        ("(NOT (Walker))", "not"),
        ("(Driver and not Walker)", "not"),
        ("(Walker or Driver)", "or"),
        ("(Cyclist | (Walker) OR (Driver))", "or"),
        ("('Walker' or 'Driver')", "or"),
    ],
)
def test_an_operator_outside_el_is_named(survey, question, word):
    with pytest.raises(RequestError, match=f"'{word}' is not part of EL"):
        survey.probability(question)


def test_a_value_is_found_as_people_type_it(kb, load):
    load("people.ttl", PEOPLE)
    for typed, share in {
        "gender value female": 0.25,
        ":gender value :Q1": 0.25,
        "born value Georgia": 0.5,  # The country, though a person has that label too.
        "born value 'Trinidad and Tobago'": 0.25,
        "year value 1921": 0.5,
        'year value "1921"^^xsd:gYear': 0.5,
        'prizes value "02"^^xsd:int': 0.25,
        'motto value "a | \\"b\\" (c)"@en': 0.25,
        "born value :Q1": 0,
        "high value customer": 0.25,
    }.items():
        assert kb.probability(f"({typed} | Laureate)").estimate == share, typed
    for typed in ("gender value femael", "year value 1850", "sex value female"):
        with pytest.raises(RequestError, match=r"Nothing is called|not a known value"):
            kb.probability(f"({typed} | Laureate)")
    query = """PREFIX : <http://e.org/> SELECT ?p { ?s ?role ?value FILTER(?role != rdf:type)
        VALUES ?s { :a } BIND(kgc:probability(kgc:value(?role, ?value), :Laureate) AS ?p) } ORDER BY ?p"""
    assert [row["p"] for row in kb.query(query)] == [0.25, 0.25, 0.25, 0.5, 0.5]


def test_values_are_stated_bounded_and_defined(kb, load):
    load("a.ttl", ":Woman owl:equivalentClass [ owl:onProperty :sex ; owl:hasValue 'f' ] . :sex rdfs:domain :Person .")
    load("a.sel", 'PREFIX : <http://e.org/>\n(sex value "f" | Staff)[0.7]\n(born value Paris | Staff)[0.6]')
    assert kb.probability("(Woman | Staff)").estimate == pytest.approx(0.7)
    assert kb.probability("(Person | Staff)").lower == pytest.approx(0.7)
    grounds = kb.explain_probability("(sex value f and born value Paris | Staff)")
    assert (grounds.answer.lower, grounds.answer.upper) == pytest.approx((0.3, 0.6))
    assert '(:sex value "f" | :Staff)[0.7]' in grounds.lower


def test_there_is_no_estimate_where_nothing_supports_one(kb, load):
    classes = ":Pizza, :Topping, :Country"
    load("a.ttl", "".join(f"{name} rdfs:subClassOf :Concept ." for name in classes.split(", ")) + ":it a :Country .")
    load("b.ttl", ":Hot rdfs:subClassOf :Pizza . :Mild rdfs:subClassOf :Pizza .")
    load("c.sel", "(Rich | Adult)[0.1]\n(Tall | Tree)[0.4]")
    kb.complete("boxes")
    for question in ("(Hot | Pizza)", "(Topping | Hot)", "(Country | Pizza)", "(Rich | Tree)"):
        answer = kb.probability(question)
        assert (answer.estimate, answer.basis, answer.spread) == (None, "nothing", None), question
    query = "PREFIX : <http://e.org/> SELECT (kgc:probability(:Hot, :Pizza) AS ?p) (kgc:upper(:Hot, :Pizza) AS ?u) {}"
    assert kb.query(query) == [{"p": None, "u": 1}]


def test_an_estimate_follows_a_review_or_load_or_says_that_it_is_stale(demo, load):
    small = "(ex:Predator | ex:Reptile and ex:continent value ex:Africa)"
    before, plausible = demo.probability("(Predator | Animal)"), demo.probability("(Predator | Animal)", plausible=True)
    assert plausible.estimate > before.estimate
    assert not plausible.notes and not demo.probability(small).notes
    first, second, *_ = (row["subject"] for row in demo.guesses("ex:Predator") if row["object"] == "ex:Predator")
    demo.review("reject", first, "a", "ex:Predator")
    assert demo.probability("(Predator | Animal)", plausible=True).estimate < plausible.estimate
    demo.review("accept", second, "a", "ex:Predator")
    accepted = demo.probability("(Predator | Animal)")
    assert accepted.estimate > before.estimate
    assert "boxes are stale" in demo.probability(small).notes[0]
    load("more.ttl", ":yeti a <http://example.org/animals#Animal> .")
    assert demo.probability("(Predator | Animal)").counted.size == accepted.counted.size + 1
    assert "guesses are stale" in demo.probability("(Predator | Animal)", plausible=True).notes[0]


def test_every_interface_gives_the_plausible_share(demo, demo_store, run):
    answer = demo.probability("(Predator | Mammal)", plausible=True)
    assert answer.likely_lower < answer.estimate < answer.likely_upper
    assert (answer.lower, answer.upper, answer.basis) == (0, 1, "count and guesses")
    query = "SELECT (kgc:probability(ex:Predator, ex:Mammal) AS ?p) {}"
    assert demo.query(query, plausible=True) == [{"p": answer.estimate}] != demo.query(query)
    printed = run("probability", "(Predator | Mammal)", "--plausible", "--format", "tsv").stdout
    [row] = csv.DictReader(printed.splitlines(), delimiter="\t")
    assert (float(row["likely_lower"]), float(row["estimate"])) == (answer.likely_lower, answer.estimate)
    page = create_app(demo_store).test_client().get("/shares?target=Predator&given=Mammal&plausible=true").text
    assert f"From {percent(answer.likely_lower)} to {percent(answer.likely_upper)}" in page


def test_the_page_offers_names_and_never_rounds_up_to_all(survey, load, run):
    load("more.sel", "('Bed and breakfast' | Inn)[99.97%]")
    client = create_app(survey.store.path).test_client()
    page = html.unescape(client.get("/shares", query_string={"target": "'Bed and breakfast'", "given": "Inn"}).text)
    assert "Why it is at least 99.97%" in page
    assert {"Owns a helmet", "'Bed and breakfast'"} <= set(re.findall('<option value="(.*?)"', page))
    assert "0.9997 to 0.9997" in run("probability", "('Bed and breakfast' | Inn)").stdout


def test_check_names_a_contradiction(survey, load, run):
    assert contradictions(survey.generation) == []
    load("more.sel", "(Cyclist | Student)[0.7]\n(Driver | Student)[0.6]")
    assert "(Driver | Student)[0.6]" in run("check", fails=True).stdout
    assert survey.probability("(Walker | Student)").estimate is None


def test_every_interface_gives_the_same_answer_without_torch(demo, demo_store):
    question = "(food:CheesyPizza and food:eatWith some food:IceCream | food:Food)"
    answer = demo.probability(question)
    expected = {"estimate": answer.estimate, "lower": answer.lower, "upper": answer.upper}
    arguments = "(kgc:and(food:CheesyPizza, kgc:some(food:eatWith, food:IceCream)), food:Food)"
    columns = (
        f"(kgc:probability{arguments} AS ?estimate) (kgc:lower{arguments} AS ?lower) (kgc:upper{arguments} AS ?upper)"
    )
    assert demo.query(f"SELECT {columns} {{}}") == [expected]
    served = create_app(demo_store).test_client().get("/probability", query_string={"q": question}).json
    assert served.items() >= expected.items()
    script = "import sys; sys.modules['torch'] = None; from kgcomplete.cli import main; main()"
    command = [sys.executable, "-c", script, "probability", question, "--format", "json", "--store", demo_store]
    assert json.loads(subprocess.check_output(command))[0].items() >= expected.items()


def test_the_plot_draws_the_shares_and_keeps_names_as_text(load, run, tmp_path):
    load("a.sel", "('<b>&' | Food)[0.25]\n(Food | '<b>&')[1]")
    run("probability", "('<b>&' | Food)", "--plot", tmp_path / "a.svg")
    picture = ElementTree.parse(tmp_path / "a.svg").getroot()
    areas = {box[0].text: float(box.get("width")) * float(box.get("height")) for box in picture if len(box)}
    assert areas["<b>&"] / areas["Food"] == pytest.approx(0.25, abs=0.01)
    assert "differ from the answers by 0.00" in "".join(picture.itertext())
