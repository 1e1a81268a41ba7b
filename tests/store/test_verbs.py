import json
import re
import subprocess
import sys
from dataclasses import fields
from datetime import date
from pathlib import Path

import pandas
import pytest
import rdflib

from kgcomplete.cli import COMMANDS
from kgcomplete.model.errors import RequestError
from kgcomplete.model.settings import Settings
from kgcomplete.model.vocabulary import TYPE

DOCS = Path(__file__).parents[2] / "docs"


def test_load_replace_and_unload(run, kb, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("a.nt").write_text("<urn:a> <urn:b> <urn:c> .")
    assert "a.nt: 1 triple, read as N-Triples" in run("load", "a.nt").stdout
    Path("a.nt").write_text("<urn:a> <urn:b> <urn:d> .")
    run("load", "./a.nt")
    run("load", "-", "--as", "piped", input="<urn:a> <urn:b> <urn:d>, <urn:e> .")
    assert kb.query("SELECT ?o { ?s ?p ?o } ORDER BY ?o") == [{"o": "urn:d"}, {"o": "urn:e"}]
    assert kb.generation.sources_of(("<urn:a>", "<urn:b>", "<urn:d>")) == [str(tmp_path / "a.nt"), "piped"]
    assert "No source is called 'b.nt'" in run("unload", "a.nt", "b.nt", fails=True).stderr
    Path("a.nt").write_text("")
    assert "now empty" in run("load", "a.nt", fails=True).stderr
    run("unload", "a.nt")
    assert [source.name for source in kb.status().sources] == ["piped"]


def test_reloading_a_folder_drops_the_files_that_left_it(kb, tmp_path):
    (folder := tmp_path / "data").mkdir()
    for name in "ab":
        (folder / f"{name}.nt").write_text(f"<urn:{name}> <urn:b> <urn:c> .")
    kb.load(folder)
    (folder / "a.nt").unlink()
    kb.load(folder)
    assert kb.query("SELECT ?s { ?s ?p ?o }") == [{"s": "urn:b"}]
    kb.unload(folder)
    assert kb.generation.sources == []


def test_a_name_touches_no_source_that_merely_begins_with_it(kb, tmp_path):
    (file := tmp_path / "a.nt").write_text("<urn:a> <urn:b> <urn:c> .")
    for name in "zoo/cats", "zoo", None:
        kb.load(file, name=name)
    kb.unload("zoo")
    with pytest.raises(RequestError):
        kb.unload("")  # As an unset shell variable gives it.
    assert [source.name for source in kb.generation.sources] == ["zoo/cats", str(file)]


def test_a_failed_first_load_makes_no_store(run, tmp_path):
    (tmp_path / "bad.trig").write_text("<urn:kgcomplete:inferred> { <urn:a> <urn:b> <urn:c> }")
    assert "kgc" in run("load", tmp_path / "bad.trig", fails=True).stderr
    assert "missing.ttl" in run("load", tmp_path / "missing.ttl", fails=True).stderr
    for command in ["status"], ["complete"], ["unload", "a"], ["repair"]:
        assert "There is no store at" in run(*command, fails=True).stderr
    assert not (tmp_path / "store").exists()


def test_only_an_import_that_no_source_provides_is_a_warning(kb, make, caplog):
    make.load(kb, ":here a owl:Ontology .", "here.ttl")
    make.load(kb, ":main a owl:Ontology ; owl:imports :here, :elsewhere .")
    [warning] = [record.message for record in caplog.records if record.levelname == "WARNING"]
    assert "<http://example.org/elsewhere>, which is not loaded" in warning


def test_reviews_take_effect_at_once_and_outlive_reloading(zoo, run, make):
    run("review", "accept", "Eurasian lynx", "a", "cat", "--reviewer", "curator", "--sampled")
    run("review", "reject", ":zebra", "rdf:type", ":Grazer")
    assert zoo.query("ASK { GRAPH kgc:asserted { :lynx a :Cat } GRAPH kgc:entailed { :lynx a :Predator } }")
    assert zoo.guesses() == []
    assert not zoo.generation.stale
    make.load(zoo, ":zebra a :Animal . :Grazer a owl:Class .")
    accepted, rejected = zoo.generation.reviews
    assert (accepted.reviewer, accepted.sampled, accepted.origin.confidence) == ("curator", True, 0.8)
    assert (rejected.decision, rejected.sampled, rejected.origin.run) == ("reject", False, "r1")
    assert zoo.query("ASK { :lynx a :Cat }")
    run("review", "undo", ":zebra", "a", ":Grazer")
    assert zoo.query("ASK { :zebra a :Grazer }", plausible=True)


def test_a_changed_decision_keeps_its_origin(zoo):
    zoo.review("accept", ":lynx", "a", ":Cat")
    assert zoo.review("reject", ":lynx", "a", ":Cat").origin.confidence == 0.8
    assert not zoo.query("ASK { :lynx a :Cat }", plausible=0)


def test_review_of_an_exported_table(zoo, run, tmp_path):
    header, *rows = run("export").stdout.splitlines()
    lines = [f"{header}\tdecision", f"{rows[0]}\taccept", f"{rows[1]}\t", f"{rows[2]}\treject"]
    (tmp_path / "decided.tsv").write_text("\n".join(lines))
    assert run("review", "--file", tmp_path / "decided.tsv").stdout == "Accepted 1 and rejected 1.\n"
    assert json.loads(run("status", "--format", "json").stdout)["reviews"] == {"accepted": 1, "rejected": 1}


@pytest.mark.parametrize(
    ("command", "message"),
    [
        ("review reject :lion a :Predator", "not a guess"),
        ("review accept :lyxn a :Cat", "No source mentions <http://example.org/lyxn>"),
        ('review accept "x" a :Cat', "not an RDF triple"),
        ("review undo :lynx a :Cat", "no decision"),
        ("review accept :lynx", "three terms"),
        ("config colour red", "no setting 'colour'"),
        ("config missing 20", "0.2 or 20%"),
        ("config missing nan", "0.2 or 20%"),
        ("config languages english", "not a language tag"),
        ("config never-guess religion", "Nothing is called 'religion'"),
        ("complete --only type", "no task 'type'"),
        ("complete --only ,", "at least one task"),
        ("complete --methods magic", "no method 'magic'"),
        ("complete --min-confidence 10", "between 0 and 1"),
    ],
)
def test_a_mistake_is_named_and_changes_nothing(zoo, run, command, message):
    first = zoo.generation.id
    assert message in run(*command.split(), fails=True).stderr
    assert zoo.generation.id == first


def test_settings(zoo, run, make):
    assert run("config", "missing", "20%").stdout == "missing: 0.2\n"
    assert "No source mentions" in run("config", "never-guess", "Cat", ":religion").stderr
    assert zoo.generation.settings.never_guess == (make.iri("Cat"), make.iri("religion"))
    assert zoo.config("never-guess", ":Cat,:Grazer") == {"never-guess": [":Cat", ":Grazer"]}
    assert zoo.generation.label(make.iri("lion")) == "lion"
    zoo.config("languages", "de,en")
    assert zoo.generation.label(make.iri("lion")) == "Löwe"
    for key in zoo.config():
        zoo.config(key, "default")
    assert zoo.generation.settings == Settings()


def test_names(zoo, make, tmp_path):
    (tmp_path / "links.tsv").write_text("New York\tlies in\tUSA\n")
    zoo.load(tmp_path / "links.tsv")
    make.load(zoo, ':puma rdfs:label "Panther" . :leopard rdfs:label "Panther", "Big: spotted" .', "more.ttl")
    expected = {
        "a": TYPE,
        " eurasian  LYNX ": make.iri("lynx"),
        "http://example.org/x": make.iri("x"),
        "Big: spotted": make.iri("leopard"),
        "New York": "<urn:kgcomplete:name:New%20York>",
        '"1"^^xsd:int': '"1"^^<http://www.w3.org/2001/XMLSchema#int>',
        '"x"@EN': '"x"@en',
    }
    assert {text: zoo.term(text) for text in expected} == expected
    for text, message in {
        "panther": ":leopard, :puma",
        "<a b>": "not a valid",
        '"x': "not a valid",
        "": "Nothing",
    }.items():
        with pytest.raises(RequestError, match=message):
            zoo.term(text)


def test_completing_a_tiny_graph_says_why_nothing_was_guessed(kb, run, make):
    for text in "", ":a a :B .":
        make.load(kb, text)
        lines = run("complete").stdout.splitlines()
        assert [line.split()[0] for line in lines] == ["types", "subclasses", "links", "boxes"]
        assert all(line.lower().count("nothing guessed") == 1 and len(line) > 50 for line in lines[:3])


def test_check_counts_the_conditionals_that_it_tested_only_in_part(kb, tmp_path):
    (tmp_path / "many.sel").write_text("PREFIX : <urn:x:>\n" + "".join(f"(:X{n} | :A)[0.5]\n" for n in range(40)))
    kb.load(tmp_path / "many.sel")
    assert kb.check().partly_tested == 40


def test_other_tasks_keep_their_guesses(zoo):
    [outcome] = zoo.complete(methods="paths")
    assert (outcome.task, outcome.run.options.methods) == ("links", ("paths",))
    assert len(zoo.guesses()) == 3


def test_results_go_into_data_frames(zoo):
    rows = zoo.query(
        """SELECT ?s ?c ?day ?none {
            ?s a :Cat BIND(kgc:confidence(?s, rdf:type, :Cat) AS ?c) BIND("2020-01-02"^^xsd:date AS ?day)
        } ORDER BY ?c""",
        plausible=True,
    )
    assert rows[0] == {"s": "http://example.org/lynx", "c": 0.8, "day": date(2020, 1, 2), "none": None}
    assert list(pandas.DataFrame(rows)["c"]) == [0.8, 1]
    assert list(pandas.DataFrame(zoo.guesses(":zebra"))["confidence"]) == [0.57]
    assert list(pandas.DataFrame(zoo.status().runs)["plausible"]) == [2]
    assert repr(rows).splitlines()[1].split() == ["http://example.org/lynx", "0.8", "2020-01-02"]
    assert "&lt;b&gt;" in zoo.query('SELECT ("<b>" AS ?x) {}')._repr_html_()
    assert "3 inferred" in repr(zoo)


def test_rdflib_graphs_go_in_and_come_out(kb):
    graph = rdflib.Graph().parse(data='<urn:a> <urn:b> "c"@en .', format="nt")
    kb.load(graph)
    assert set(kb.query("CONSTRUCT WHERE { ?s ?p ?o }")) == set(graph)


def test_light_commands_import_no_heavy_library(zoo):
    code = f"""
import sys
from kgcomplete.cli import main
for command in ["--help"], ["status", "--store", r"{zoo.store.path}"]:
    main(command, standalone_mode=False)
sys.exit(" ".join({{"numpy", "rdflib", "torch"}} & sys.modules.keys()) or 0)
"""
    assert subprocess.run([sys.executable, "-c", code], capture_output=True, text=True).stderr == ""


def test_the_reference_is_the_real_help(run, request):
    """To rewrite it, delete docs/cli.md and run this test."""
    sections = ["# Command line\n\nThis is the output of `--help`, without that option and [`--store`](store.md)."]
    for command in [], *([name] for name in COMMANDS):
        text = run(*command, "--help").stdout.replace("Usage: main", "Usage: kgcomplete")
        text = re.sub(r"  (--store DIR +The store|-h, --help).*\n( {8,}\S.*\n)*", "", text).removesuffix("\nOptions:\n")
        sections.append(f"## {' '.join(command) or 'kgcomplete'}\n\n```\n{text}```")
    page, expected = DOCS / "cli.md", "\n\n".join(sections) + "\n"
    if not page.exists():
        page.write_text(expected)
    assert page.read_text() == expected


def test_every_setting_is_documented():
    page = (DOCS / "settings.md").read_text()
    assert [f.name for f in fields(Settings) if f"`{f.name.replace('_', '-')}`" not in page] == []
