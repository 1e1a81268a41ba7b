import csv
import io
import re
import resource
import subprocess
import sys
from pathlib import Path

import pyhornedowl
import pyoxigraph as ox
import pytest
import rdflib

import kgcomplete
from kgcomplete.exchange.export import FORMATS
from kgcomplete.exchange.returned import read_exported
from kgcomplete.model.errors import InputError, RequestError
from kgcomplete.model.vocabulary import PREFIXES, SUBCLASS

PROLOGUE = "".join(f"PREFIX {name}: <{iri}> " for name, iri in PREFIXES.items())
STATEMENT = "?f rdf:subject ?s ; rdf:predicate ?p ; rdf:object ?o ; kgc:confidence ?c ; kgc:reason ?reason"
READ_BACK = {
    "nquads": ("nq", f"GRAPH kgc:inferred {{ ?s ?p ?o }} GRAPH kgc:provenance {{ {STATEMENT} }}"),
    "reified": ("ttl", f"{STATEMENT} FILTER NOT EXISTS {{ ?s ?p ?o }}"),
    "rdf12": ("ttl", "<< ?s ?p ?o >> kgc:confidence ?c ; kgc:reason ?reason FILTER NOT EXISTS { ?s ?p ?o }"),
    "owl": (
        "rdf",
        "?s ?p ?o . [ owl:annotatedSource ?s ; owl:annotatedProperty ?p ; owl:annotatedTarget ?o ;"
        " kgc:confidence ?c ; kgc:reason ?reason ]",
    ),
}


def exported(kb, format="tsv", **options):
    return b"".join(kb.export(format, **options))


def rows(text):
    return list(csv.DictReader(text.splitlines(), delimiter="\t", quoting=csv.QUOTE_NONE))


def names(text):
    return [f"{row['subject'][20:-1]} {row['object_label']}" for row in rows(text)]


def test_tsv_is_ordered_and_filtered(zoo, run):
    assert names(run("export").stdout) == ["lynx Cat", "lynx Predator", "zebra Grazer", "lynx okapi"]
    assert names(run("export", "--min-confidence", 0.57, "--direct").stdout) == ["lynx Cat", "zebra Grazer"]
    assert names(run("export", "--predicate", ":eats").stdout) == ["lynx okapi"]
    assert [row["confidence"] for row in rows(run("export", "--min-confidence", 0).stdout)][-2:] == ["0.50", "0.20"]
    assert "between 0 and 1" in run("export", "--min-confidence", 80, fails=True).stderr


def test_csv_has_the_same_cells_and_no_formula(zoo):
    table = list(csv.DictReader(io.StringIO(exported(zoo.kb, "csv").decode())))
    assert table == rows(exported(zoo.kb).decode())
    assert table[0]["subject_label"] == '\'=1+1, "lynx" é'


def test_a_literal_is_no_formula_once_a_spreadsheet_has_unquoted_it(kb, tmp_path):
    (source := tmp_path / "a.nt").write_text('<a:s> <a:p> "=1+1" .\n<a:t> <a:p> <a:s> .')
    kb.load(source)
    kb.review("accept", "<a:t>", "<a:p>", '"=1+1"')
    table = exported(kb, accepted=True)
    assert not any(cell.startswith("=") for row in csv.reader(io.StringIO(table.decode()), "excel-tab") for cell in row)
    assert [triple for _, triple, _ in read_exported(table, "confidence")] == [("<a:t>", "<a:p>", '"=1+1"')]


@pytest.mark.parametrize("format", READ_BACK)
def test_rdf_reads_back_to_the_same_guesses(zoo, format):
    (extension, pattern), data = READ_BACK[format], exported(zoo.kb, format)
    query = f"{PROLOGUE} SELECT ?s ?p ?o ?c ?reason {{ {pattern} }}"
    store = ox.Store()
    store.load(data, ox.RdfFormat.from_extension(extension))
    found = list(store.query(query))
    assert {(str(s), str(p), str(o)): float(c.value) for s, p, o, c, _ in found} == zoo.stored()
    assert zoo.reason in {row["reason"].value for row in found}
    if format != "rdf12":
        graph = rdflib.Dataset()
        graph.parse(data=data, format=FORMATS[format].media_type)
        assert {(s.n3(), p.n3(), o.n3()): float(c) for s, p, o, c, _ in graph.query(query)} == zoo.stored()


def test_ntriples_is_bare_and_nquads_is_what_the_store_holds(zoo):
    bare = rdflib.Graph().parse(data=exported(zoo.kb, "ntriples"), format="nt")
    assert {tuple(term.n3() for term in triple) for triple in bare} == zoo.stored().keys()
    store = ox.Store()
    store.load(exported(zoo.kb, "nquads", min_confidence=0), ox.RdfFormat.N_QUADS)
    graphs = {ox.NamedNode(PREFIXES["kgc"] + name) for name in ("inferred", "provenance")}
    assert set(store) == {quad for quad in zoo.kb.generation.database if quad.graph_name in graphs}


def test_owl_tools_see_annotated_axioms(zoo):
    zoo.guess({"lynx a Cat": 0.8, "lynx eats okapi": 0.5})
    ontology = pyhornedowl.open_ontology_from_string(exported(zoo.kb, "owl").decode(), "rdf")
    annotated = {str(axiom.component): axiom.ann for axiom in ontology.get_axioms() if axiom.ann}
    assert sorted(text.partition("(")[0] for text in annotated) == ["ClassAssertion"] * 2 + ["ObjectPropertyAssertion"]
    for notes in annotated.values():
        assert {str(note.ap.first).rpartition(":")[2] for note in notes} == {"confidence", "method", "reason"}


def test_owl_refuses_a_property_that_xml_cannot_name(zoo):
    zoo.load(":lion :42 :zebra .")
    zoo.guess({"lynx 42 okapi": 0.8})
    with pytest.raises(RequestError, match="XML name"):
        zoo.kb.export("owl")


def test_accepted_facts_come_whatever_their_confidence(zoo, run):
    run("review", "accept", ":okapi", "a", ":Grazer")
    [row] = rows(run("export", "--accepted").stdout)
    assert (row["confidence"], row["reason"][:11]) == ("0.20", "Accepted by")
    assert f"{' '.join(zoo.triple('okapi a Grazer'))} .\n" in run("export", "--accepted", "--format", "nquads").stdout


@pytest.mark.parametrize("options", [(), ("--format", "rdf12")])
def test_accepted_turtle_states_the_facts(zoo, run, tmp_path, options):
    run("review", "accept", ":okapi", "a", ":Grazer")
    run("export", "--accepted", "-o", tmp_path / "a.ttl", *options)
    stated = {tuple(map(str, quad.triple)) for quad in ox.parse(path=tmp_path / "a.ttl")}
    assert {triple for triple in stated if "example.org" in triple[0]} == {zoo.triple("okapi a Grazer")}


def test_a_robot_template_has_a_row_for_each_guess(zoo):
    zoo.load(":Dog a owl:Class ; :seeAlso :Predator . :seeAlso a owl:AnnotationProperty .")
    under = ("<http://example.org/Dog>", SUBCLASS, "<http://example.org/Animal>")
    zoo.kb.review_all(
        (triple, "accept") for triple in (under, *map(zoo.triple, ("Dog seeAlso Cat", "gnu a Grazer", "lynx eats gnu")))
    )
    text = exported(zoo.kb, "robot", accepted=True).decode().replace("http://example.org/", "")
    assert not {'"', "\\"} & set(text)
    headings, templates, *table = (line.split("\t") for line in text.splitlines())
    assert all(headings)
    assert [{t: cell for t, cell in zip(templates, row, strict=True) if t and cell} for row in table] == [
        {"ID": "Dog", "TYPE": "owl:Class", "AI seeAlso": "Cat"},
        {"ID": "Dog", "TYPE": "owl:Class", "SC %": "Animal"},
        {"ID": "gnu", "TYPE": "owl:NamedIndividual", "TI %": "Grazer"},
        {"ID": "lynx", "TYPE": "owl:NamedIndividual", "I eats": "gnu"},
    ]


def test_kgcl_has_the_decisions_and_then_the_guesses(zoo):
    zoo.load("PREFIX obo: <http://purl.obolibrary.org/obo/> obo:TOY_1 rdfs:subClassOf :Predator .")
    zoo.guess({"gnu a Grazer": 0.6})
    zoo.kb.review("accept", "obo:TOY_1", "rdfs:subClassOf", ":Cat")
    zoo.kb.review("accept", ":gnu", "rdfs:label", '"gnu"')
    zoo.kb.review("wrong", ":lion", ":eats", ":zebra")
    decided = [
        "delete edge <lion> <eats> <zebra>",
        "delete edge TOY:1 rdfs:subClassOf <Predator>",
        "create edge TOY:1 rdfs:subClassOf <Cat>",
    ]
    for accepted, guessed in ((True, []), (False, ["create edge <gnu> rdf:type <Grazer>"])):
        text = exported(zoo.kb, "kgcl", accepted=accepted).decode()
        assert text.replace("http://example.org/", "").splitlines() == decided + guessed


@pytest.mark.parametrize("earlier", ["earlier.tsv", "earlier.csv"])
def test_changes_say_why(zoo, run, tmp_path, earlier):
    stable = {"gnu eats okapi": 0.9}
    gone = dict.fromkeys(["lynx a Cat", "zebra a Grazer", "lynx eats okapi", "lynx eats gnu", "lion eats gnu"], 0.7)
    zoo.guess(stable | gone | {"gnu a Grazer": 0.6})
    run("export", "-o", tmp_path / earlier)
    assert not rows(run("export", "--since", tmp_path / earlier).stdout)
    zoo.load(":lynx a :Cat .")
    zoo.guess(stable | {"zebra a Grazer": 0.3, "okapi a Grazer": 0.5, "gnu a Grazer": 0.65, "lynx eats gnu": 0.7})
    run("review", "reject", ":lynx", ":eats", ":gnu")
    text = run("export", "--since", tmp_path / earlier).stdout
    found = [
        (r["change"], r["earlier_confidence"], r["confidence"], r["why"].replace('Like "', "|").split("|")[0])
        for r in rows(text)
    ]
    assert dict(zip(names(text), found, strict=True)) == {
        "gnu Grazer": ("rescored", "0.60", "0.65", ""),
        "okapi Grazer": ("added", "", "0.50", ""),
        "lynx Cat": ("removed", "0.70", "", "now asserted"),
        "lynx Predator": ("removed", "0.70", "", "now entailed"),
        "zebra Grazer": ("removed", "0.70", "0.30", "no longer believed: below the threshold"),
        "lynx gnu": ("removed", "0.70", "", "no longer believed: rejected in review"),
        "lynx okapi": ("removed", "0.70", "", "no longer believed"),
        "lion gnu": ("removed", "0.70", "", "no longer believed"),
    }
    with pytest.raises(InputError, match="whole export"):
        zoo.kb.export(since=text.encode())


def test_decisions_survive_a_spreadsheet(zoo, run, tmp_path):
    table = list(csv.reader(io.StringIO(exported(zoo.kb, "csv").decode())))
    file = tmp_path / "reviewed.csv"

    def save(*decisions):
        with file.open("w", encoding="utf-8-sig", newline="") as stream:
            judged = ([decision, *row] for decision, row in zip(("Decision", *decisions), table, strict=True))
            csv.writer(stream, delimiter=";").writerows([["Our review"], [], *judged])

    save("", "", "maybe", "")
    assert "reviewed.csv:6" in run("review", "--file", file, fails=True).stderr
    save("Accept ", "", "no", "")
    run("review", "--file", file)
    decided = {review.triple: review.decision for review in zoo.kb.generation.reviews}
    assert decided == {zoo.triple("lynx a Cat"): "accept", zoo.triple("zebra a Grazer"): "reject"}


def test_an_export_cannot_be_loaded_as_facts(zoo, run, tmp_path):
    for name in ("guesses.tsv", "guesses.csv", "guesses.nq"):
        run("export", "-o", tmp_path / name)
        assert name in run("load", tmp_path / name, fails=True).stderr


def test_a_full_disk_leaves_the_old_file(zoo, tmp_path):
    (folder := tmp_path / "out").mkdir()
    (file := folder / "guesses.nq").write_text("old")
    done = subprocess.run(
        [Path(sys.executable).with_name("kgcomplete"), "export", "--store", zoo.kb.store.path, "-o", file],
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (2000, 2000)),
        env={"PYTHONDONTWRITEBYTECODE": "1"},
        capture_output=True,
        text=True,
    )
    assert done.returncode and "guesses.nq cannot be written" in done.stderr
    assert {path: path.read_text() for path in folder.iterdir()} == {file: "old"}


def test_a_write_does_not_disturb_an_export_under_way(zoo):
    before, chunks = exported(zoo.kb), zoo.kb.export()
    zoo.guess({})
    assert b"".join(chunks) == before


def test_the_route_matches_the_command(zoo):
    client = kgcomplete.create_app(zoo.kb.store.path).test_client()
    for format in FORMATS:
        response = client.get(f"/export?format={format}&min-confidence=0.2&direct=true&predicate=rdf:type")
        assert response.data == exported(zoo.kb, format, min_confidence=0.2, direct=True, predicate="rdf:type")
        assert response.content_type.startswith(FORMATS[format].media_type)
    earlier = exported(zoo.kb, min_confidence=0.6)
    changes = client.post("/export", data=earlier, content_type="application/x-www-form-urlencoded")
    assert names(changes.text) == ["zebra Grazer", "lynx okapi"]
    for bad in ("format=pdf", "min-confidence=nan", "min-confidence=x", "direct=maybe", "predicate=x", "since=a.tsv"):
        assert client.get(f"/export?{bad}").status_code == 400, bad


def test_the_vocabulary_defines_every_term_and_provenance_is_prov_o(zoo):
    text = kgcomplete.create_app(zoo.kb.store.path).test_client().get("/vocabulary").text
    defined = set(map(str, rdflib.Graph().parse(data=text, format="turtle").subjects(rdflib.RDFS.comment)))
    package = Path(kgcomplete.__file__).parent
    used = {name for file in package.rglob("*.py") for name in re.findall(r'term\("kgc:(\w+)"', file.read_text())}
    graph = rdflib.Graph().parse(data=exported(zoo.kb, "reified"), format="turtle")
    used |= {p.removeprefix(PREFIXES["kgc"]) for p in graph.predicates() if p.startswith(PREFIXES["kgc"])}
    assert {PREFIXES["kgc"] + name for name in used} <= defined

    prov = rdflib.PROV
    assert all(term in prov for triple in graph for term in triple if term.startswith(str(prov)))
    ranges = {prov.wasGeneratedBy: prov.Activity, prov.used: prov.Entity, prov.wasAssociatedWith: prov.SoftwareAgent}
    for relation, kind in (ranges | {prov.wasDerivedFrom: rdflib.RDF.Statement}).items():
        assert {graph.value(node, rdflib.RDF.type) for node in graph.objects(None, relation)} == {kind}
