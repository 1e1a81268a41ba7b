"""What people type on their first day, and what they read back."""

import pytest
import rdflib

import kgcomplete
from kgcomplete.evaluation.results import Evaluation, Threshold
from kgcomplete.model.errors import RequestError
from kgcomplete.model.wording import listing

WIKIDATA = """
PREFIX wd: <http://www.wikidata.org/entity/> PREFIX rdfs: <http://www.w3.org/2000/01/rdf-schema#>
wd:Q1 rdfs:label "Ada" ; <http://www.wikidata.org/prop/direct/P31> wd:Q5 ;
    <http://www.wikidata.org/prop/direct/P140> wd:Q2 .
wd:Q5 rdfs:label "human" . wd:P140 rdfs:label "religion" .
"""


def test_a_wikidata_property_goes_by_the_label_of_its_entity(kb, run):
    run("load", "-", input=WIKIDATA)
    religion = "<http://www.wikidata.org/prop/direct/P140>"
    assert run("config", "never-guess", "religion").stdout == "never-guess: wdt:P140\n"
    assert kb.generation.settings.never_guess == (religion,)
    assert kb.generation.label(religion) == "religion"
    assert kb.explain("Ada", "religion", "wd:Q2").status == "asserted"
    assert repr(kb.explain("Ada", "a", "human")).startswith("Ada (wd:Q1) wdt:P31 human (wd:Q5): asserted")
    assert "not a guess" in run("review", "reject", "Ada", "a", "human", fails=True).stderr


def test_labels_fall_back_on_the_commonest_language(kb, run):
    label = "<http://www.w3.org/2000/01/rdf-schema#label>"
    run("load", "-", input=f'<urn:a> {label} "Apfel"@de, "pomme"@fr . <urn:b> {label} "poire"@fr .')
    assert kb.generation.label("<urn:a>") == "pomme"


def test_names_are_shown_as_they_can_be_typed(kb, run):
    run("load", "-", "--as", "places.csv", input="New York,is a,city\nurn:kgcomplete:name:a%3Ab,is a,city\n")
    assert run("config", "type-properties", "is a", "wdt:P31").stdout == "type-properties: 'is a' wdt:P31\n"
    assert run("explain", "New York", "is a", "city").stdout.startswith("New York is a city: asserted")
    assert run("explain", "a:b", "is a", "city").stdout.startswith("kgc:name:a%3Ab is a city")
    assert run("config", "missing", "estimated").stdout == "missing: estimated\n"


def test_results_print_as_their_commands_do(demo, run):
    for triple in ("lynx", "a", "Predator"), ("lion", "a", "Animal"):
        assert f"{demo.explain(*triple)!r}\n" == run("explain", *triple).stdout
    assert f"{demo.check()!r}\n" == run("check").stdout
    assert "What each method adds" in repr(demo.explain("lynx", "a", "Predator"))
    lines = repr(
        Evaluation("types", "whole", "Fine.", 1, 0.8, thresholds=(Threshold(0.5, 3, 2 / 3, 1.0),))
    ).splitlines()
    assert lines[0] == "types, whole: 1 fact sought, F1 0.80 at 0.5. Fine."
    assert lines[4].split() == ["0.50", "3", "0.67", "1.00"]


def test_the_predicate_may_be_the_open_place(demo):
    best, *others = demo.predict("ex:lynx", "?", "ex:forest")
    assert best == pytest.approx(demo.predict("ex:lynx", "ex:habitat", "ex:forest")[0], abs=1e-5)
    assert others and demo.predict("ex:lynx", "?", "ex:forest", top=1) == [best]
    assert demo.predict("ex:lynx", None, "ex:Predator")[0]["predicate"] == "rdf:type"
    assert "rdf:type" not in [row["predicate"] for row in demo.predict("ex:lynx", "?", "ex:Mammal")]
    demo.config("never-guess", ["ex:habitat"])
    assert "ex:habitat" not in [row["predicate"] for row in demo.predict("ex:lynx", "?", "ex:forest")]


def test_questions_may_be_saved_as_unicode_text(demo, run, tmp_path):
    (tmp_path / "q.txt").write_text("lynx\ta\t?\r\n", encoding="utf-16")
    assert "ex:Predator" in run("predict", "--file", tmp_path / "q.txt").stdout


def test_an_undone_decision_is_not_counted_as_made(demo, run, tmp_path):
    assert run("review", "accept", "lynx", "a", "Predator").stdout == "Accepted ex:lynx rdf:type ex:Predator\n"
    row = ",".join(demo.triple("lynx", "a", "Predator"))
    (tmp_path / "undo.csv").write_text(f"subject,predicate,object,decision\n{row},undo\n")
    assert run("review", "--file", tmp_path / "undo.csv").stdout == "Accepted 0 and rejected 0. Undid 1.\n"


@pytest.mark.parametrize(
    ("command", "message"),
    [
        ("lod a.ttl", "Did you mean"),
        ("config missing 5", "0.2 or 20%"),
        ("config never-guess religion", "Load your sources first"),
        ("config missing 0.2 --store file", "a store is a folder"),
    ],
)
def test_a_mistake_before_the_first_load_leaves_nothing_behind(run, tmp_path, monkeypatch, command, message):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "file").touch()
    assert message in run(*command.split(), fails=True).stderr
    assert [path.name for path in tmp_path.iterdir()] == ["file"]


def test_options_where_people_put_them(run):
    assert "Next, run" in run("load", "-", input="<urn:a> <urn:b> 1 .").stderr
    assert not run("load", "-", "-q", input="<urn:a> <urn:b> 2 .").stderr
    assert "--min-confidence 0.8" in run("query", "--plausible", "0.8", "ASK {}", fails=True).stderr


def test_a_probability_reads_as_people_write_it(demo, run):
    _, share, stated = run("probability", "P(Predator | Mammal)", "SpicyPizza | Food").stdout.splitlines()
    assert share.endswith("23 of 63") and stated.endswith("0.4 to 0.4")


def test_an_export_is_what_was_asked_for_or_says_why_not(demo_store, run, tmp_path):
    assert ".xlsx" in run("export", "--store", demo_store, "-o", tmp_path / "a.xlsx", fails=True).stderr
    assert "No source mentions" in run("export", "--store", demo_store, "--predicate", "ex:habitta").stderr


def test_python_arguments(demo_store):
    kb = kgcomplete.open(demo_store)
    assert kb.term(rdflib.Literal("lynx", lang="en")) == '"lynx"@en'
    assert kb.term(rdflib.RDF.type) == kb.term("a")
    for mistake, message in {
        lambda: kb.load(["a.ttl", "b.ttl"]): r"load\(\*paths\)",
        lambda: kb.guesses(min_confidence=80): "between 0 and 1",
        lambda: kb.evaluate(effort="fast"): "quick, normal, thorough",
        lambda: kb.predict("lynx", "?"): "Only one term",
    }.items():
        with pytest.raises(RequestError, match=message):
            mistake()


def test_listing():
    assert [listing(letters) for letters in ("", "aa", "ab", "abc")] == ["", "a", "a and b", "a, b and c"]


def test_loading_says_when_the_facts_clash(run, tmp_path):
    prefixes = "PREFIX : <http://example.org/> PREFIX owl: <http://www.w3.org/2002/07/owl#>\n"
    (tmp_path / "a.ttl").write_text(prefixes + ":Cat owl:disjointWith :Dog . :tom a :Cat .")
    (tmp_path / "b.ttl").write_text(prefixes + ":tom a :Dog .")
    assert "contradict" not in run("load", tmp_path / "a.ttl").stderr
    assert "contradict" in run("load", tmp_path / "b.ttl").stderr


def test_before_any_training_a_share_is_counted(kb, tmp_path):
    (tmp_path / "a.ttl").write_text("PREFIX : <http://example.org/> :a a :City . :b a :City, :Port . :c a :Human .")
    kb.load(tmp_path / "a.ttl")
    assert [kb.probability(f"(:{kind} | :City)").estimate for kind in ("Human", "Port")] == [0, 0.5]


def test_reasons_call_a_wikidata_property_by_its_label(kb, tmp_path):
    (tmp_path / "a.ttl").write_text("""
        PREFIX wd: <http://www.wikidata.org/entity/> PREFIX wdt: <http://www.wikidata.org/prop/direct/>
        wd:Q42 wdt:P19 wd:Q350 . wd:P19 <http://www.w3.org/2000/01/rdf-schema#label> "place of birth" .""")
    kb.load(tmp_path / "a.ttl")
    graph = kb.generation.snapshot
    assert graph.label(graph.terms.id(kb.term("wdt:P19"))) == "place of birth"


def test_guesses_are_listed_for_people(demo, run):
    lines = run("guesses", "--task", "subclasses", "--min-confidence", 0.3, "--all").stdout.splitlines()
    found = demo.guesses(task="subclasses", min_confidence=0.3)
    assert len(lines) == len(found) + 1 and lines[1].endswith(found[0]["reason"])
    assert "Follows from" in "".join(lines) and "Follows from" not in run("guesses").stdout
    assert "Nothing reaches 1." in run("guesses", "lynx", "--min-confidence", 1).stderr
