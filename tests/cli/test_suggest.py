import csv
import json
from io import StringIO

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import kgcomplete
from kgcomplete.answering.namesakes import namesakes
from kgcomplete.methods.arrivals import VACANCIES, Conventions, NewTerm, Vacancies
from kgcomplete.model.errors import InputError, LimitError
from kgcomplete.model.vocabulary import SUBCLASS, term
from kgcomplete.reading.new_terms import read_new_terms

EX = "<http://example.org/animals#{}>".format
SAND_CAT = "sand cat", "A small wild cat of the desert that hunts rodents at night."
TABLE = 'id,label,definition\nex:Lizard,Lizard,"A reptile with legs, ""skinks"" included."\n,=Qqq,\n,Foxes,\n'


@pytest.fixture(scope="module")
def shared(demo_store):
    return kgcomplete.open(demo_store)


@pytest.fixture
def table(tmp_path):
    (tmp_path / "new.csv").write_text(TABLE)
    return tmp_path / "new.csv"


def rows_of(text):
    return list(csv.DictReader(StringIO(text), delimiter="\t"))


def test_a_class_gets_its_narrowest_parent_with_a_reason_and_nothing_is_stored(demo, run):
    before = sorted(demo.store.path.rglob("*"))
    suggestion = json.loads(run("suggest", "Lizard", "--definition", "A reptile with legs.", "--format", "json").stdout)
    best = suggestion["places"][0]
    assert (best["predicate"], best["term"]) == (SUBCLASS, EX("Reptile"))
    assert best["confidence"] >= 0.5 and "reptile" in best["reason"].lower()
    assert not {EX("Vertebrate"), EX("Animal")} & {place["term"] for place in suggestion["places"]}
    assert sorted(demo.store.path.rglob("*")) == before


def test_a_thing_gets_types(shared):
    assert EX("SmallCat") in [place.term for place in shared.suggest(*SAND_CAT, thing=True).places]


def test_words_that_the_graph_lacks_get_no_place(shared):
    for thing in (False, True):
        assert shared.suggest("zzqx wvut", thing=thing).places == []


def test_a_name_is_not_put_under_what_it_denies(shared):
    def parents(label):
        return {place.term for place in shared.suggest(label, "A reptile with legs.").places}

    assert EX("Reptile") in parents("land reptile") - parents("non-reptile")


def test_never_guess_holds_for_a_class_and_all_under_it(demo):
    demo.config("never-guess", "ex:Cat")
    assert not {EX("Cat"), EX("SmallCat")} & {place.term for place in demo.suggest(*SAND_CAT, thing=True).places}


def test_what_was_loaded_after_training_is_offered(demo, make):
    make.load(demo, f'{EX("Wombat")} rdfs:subClassOf {EX("Mammal")} ; rdfs:label "Wombat" .')
    assert EX("Wombat") in [place.term for place in demo.suggest("Forest Wombat", "A wombat of forests.").places]


@settings(max_examples=10, deadline=None, derandomize=True)
@given(st.text(max_size=30), st.text(max_size=60), st.booleans())
def test_any_text_gets_an_answer(shared, label, definition, thing):
    places = shared.suggest(f"cat {label}", definition, thing=thing).places
    assert all(0 < place.confidence < 1 and place.reason for place in places)


def test_bad_requests_are_refused(demo, run, tmp_path):
    assert "label" in run("suggest", " - ", fails=True).stderr
    assert "--file" in run("suggest", "fox", "--format", "robot", fails=True).stderr
    with pytest.raises(LimitError):
        demo.suggest("fox " * 1000)
    kgcomplete.open(tmp_path / "empty").create()
    assert "kgcomplete complete" in run("suggest", "fox", "--store", tmp_path / "empty", fails=True).stderr


@pytest.mark.parametrize(
    ("label", "found"),
    [
        ("Sea-Otters", "It has the label 'sea otter'."),
        ("loutre de mer", "It has the label 'Loutre de mer'."),
        ("Cafe", "It has the synonym 'café'. It is obsolete."),
        ("bevel gear", "It has the name 'BevelGear'."),
        ("otter of the sea", "Its label 'sea otter' is nearly the same."),
        ("aerobic respriation", "Its label 'aerobic respiration' is nearly the same."),
        ("anaerobic respiration", None),
        ("type III collagen", None),
        ("CD4+ T cell", None),
        ("river otter", None),
        ("otter sea", None),
        ("fountain", None),
    ],
)
def test_a_term_that_exists_is_found_and_its_siblings_are_not(kb, make, label, found):
    make.load(
        kb,
        """:a rdfs:label "sea otter"@en, "Loutre de mer"@fr . :BevelGear a owl:Class .
        :b <http://www.w3.org/2004/02/skos/core#altLabel> "café" ; owl:deprecated true .
        :c rdfs:label "aerobic respiration" . :d rdfs:label "type II collagen" . :e rdfs:label "CD4- T cell" .
        :f rdfs:label "mountain" .""",
    )
    assert [each.reason for each in namesakes(kb.generation.snapshot, NewTerm(label))] == ([found] if found else [])


def test_the_same_definition_gives_a_term_away(shared):
    [existing] = shared.suggest("Vixen", "a small canid with a bushy tail").existing
    assert existing.term == EX("Fox")


@pytest.mark.parametrize(
    "data",
    [
        b'label,definition\n"otter, sea",Caf\xc3\xa9 dweller\nfox,\n',
        "Label;Definition\r\notter, sea;Café dweller\r\n;\r\nfox;N/A\r\n".encode("utf-8-sig"),
        "New terms\t\t\n\nNo.\tDescription \tPreferred label\n1\tCafé dweller\totter, sea\n2\t\tfox".encode("utf-16"),
        "ID\trdfs:label\tdefinition\nID\tLABEL\tA IAO:0000115\n\totter, sea\tCafé dweller\n\tfox\t\n".encode(),
    ],
)
def test_tables_are_read_as_people_save_them(data):
    rows = read_new_terms(data, "new.csv")
    assert [(row.label, row.definition) for row in rows] == [("otter, sea", "Café dweller"), ("fox", "")]


def test_in_a_single_column_a_comma_is_part_of_the_label():
    rows = read_new_terms(b'label\notter, sea\n"fox, red"\nbear; brown\n', "new.csv")
    assert [row.label for row in rows] == ["otter, sea", "fox, red", "bear; brown"]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("fox,A canid\n", "new.csv:1: expected a header"),
        ("label,definition\nfox,A canid, small\n", "new.csv:2: 'small' is in column 3"),
        ("label,definition\n,A canid\n", "new.csv:2: this row has no label"),
        ("label,definition\nbank,Of a river\nbank,For money\n", "new.csv:3: line 2 has another term"),
    ],
)
def test_a_table_that_is_unclear_is_refused_with_its_line(shared, tmp_path, text, message):
    (tmp_path / "new.csv").write_text(text)
    with pytest.raises(InputError, match=message):
        shared.suggest_table(tmp_path / "new.csv")


@pytest.mark.parametrize("thing", [False, True])
def test_a_term_in_a_long_table_gets_what_it_gets_alone(shared, tmp_path, thing):
    others = "".join(f"desert thing {number},\n" for number in range(VACANCIES + 3))
    (tmp_path / "new.csv").write_text(f"label,definition\n{others}{','.join(SAND_CAT)}\n")
    assert shared.suggest_table(tmp_path / "new.csv", thing=thing).suggestions[-1] == shared.suggest(
        *SAND_CAT, thing=thing
    )


def test_a_table_goes_through_review_once_its_terms_are_loaded(demo, run, table, tmp_path):
    places = run("suggest", "--file", table, "--format", "tsv").stdout
    rows = rows_of(places)
    assert {row["subject_label"] for row in rows} == {"Lizard", "'=Qqq", "Foxes"}
    assert {row["may_exist_as"] for row in rows if row["subject_label"] == "Foxes"} == {"ex:Fox"}
    header, first, *rest = places.split("\n")
    (tmp_path / "places.tsv").write_text("\n".join([header, first + "accept", *rest]))
    (tmp_path / "new.ttl").write_text(run("suggest", "--file", table, "--format", "turtle").stdout)
    run("load", tmp_path / "new.ttl")
    assert "Accepted 1 " in run("review", "--file", tmp_path / "places.tsv").stdout
    assert demo.explain("Lizard", "rdfs:subClassOf", "ex:Reptile").status == "asserted"


def test_new_terms_are_written_as_a_thesaurus_writes_its_own(kb, make):
    concepts = (
        f':c{n} skos:broader :top ; skos:prefLabel "the name of concept {n}"@de ; :name "the name of concept {n}" .'
        for n in range(3)
    )
    make.load(kb, "PREFIX skos: <http://www.w3.org/2004/02/skos/core#> " + " ".join(concepts))
    graph = kb.generation.snapshot
    skos = (term(f"skos:{name}") for name in ("broader", "prefLabel", "definition"))
    assert Vacancies(graph, graph.hierarchy_facts).conventions == Conventions(*skos, "de")


def test_a_template_for_robot_has_a_row_for_each_term(demo, run, table):
    template, lizard, unknown, _ = rows_of(run("suggest", "--file", table, "--format", "robot").stdout)
    assert (template["id"], template["place"], template["suggestions"]) == ("ID", "SC % SPLIT=|", "")
    assert (f"<{lizard['id']}>", f"<{lizard['place']}>") == (EX("Lizard"), EX("Reptile"))
    assert lizard["definition"] == 'A reptile with legs, "skinks" included.'
    assert (unknown["label"], unknown["place"]) == (" =Qqq", "")
