import gzip
from pathlib import Path

import pytest
import rdflib

import kgcomplete
from kgcomplete.model.errors import InputError
from kgcomplete.reading import read

OWL = "PREFIX owl: <http://www.w3.org/2002/07/owl#>\n"


def write(folder, files):
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)


def test_imports_follow_the_catalog_once(tmp_path):
    write(
        tmp_path,
        {
            "catalog-v001.xml": """<catalog xmlns="urn:oasis:names:tc:entity:xmlns:xml:catalog">
                <uri name="urn:main" uri="main.ttl"/> <uri name="urn:far" uri="http://example.invalid/far.ttl"/>
                <group xml:base="the%20parts/"><uri name="urn:a" uri="a.owl"/><uri name="urn:b" uri="b.ttl"/>
                <uri name="urn:unused" uri="unused.ttl"/><uri name="urn:gone" uri="gone.ttl"/></group></catalog>""",
            "main.ttl": OWL + "<urn:main> a owl:Ontology ; owl:imports <urn:a>, <urn:far>, <urn:gone> .",
            "the parts/a.owl": "Ontology(<urn:a> <urn:a1> Import(<urn:b>))",
            "the parts/b.ttl": OWL + "<urn:b> owl:imports <urn:main>, <urn:a> .",
            "the parts/unused.ttl": "",
        },
    )
    main, a, b = read(tmp_path / "main.ttl")
    assert [Path(document.name).name for document in (a, b)] == ["a.owl", "b.ttl"]
    assert (main.imports, a.imports, b.imports) == (("urn:far", "urn:gone"), (), ())
    assert a.ontologies == ("urn:a", "urn:a1")


def test_only_an_import_that_nothing_resolves_is_a_warning(tmp_path, run):
    write(
        tmp_path, {"a.ttl": OWL + "<urn:a> owl:imports <urn:b>, <urn:c> .", "b.ttl": OWL + "<urn:b> a owl:Ontology ."}
    )
    warnings = run("load", tmp_path / "a.ttl", tmp_path / "b.ttl").stderr
    assert "<urn:c>" in warnings and "<urn:b>" not in warnings


def test_a_folder_leaves_out_what_is_not_data(tmp_path, kb):
    write(tmp_path, {"a.TTL": "<urn:a> <urn:b> 1 .", "deep/b.csv": "a,b,c", "README.md": "Hi", ".git/c.nt": "bad"})
    kb.load(tmp_path / "a.TTL")
    assert [document.name for document in read(tmp_path, name="data")] == ["data/a.TTL", "data/deep/b.csv"]
    (tmp_path / "empty").mkdir()
    with pytest.raises(InputError, match="no file"):
        read(tmp_path / "empty")


def test_linked_folders_are_read_once(tmp_path):
    write(tmp_path, {"data/real/a.csv": "a,r,b", "shared/b.csv": "b,r,c", "beside.csv": "c,r,d"})
    links = {"data/more": "shared", "data/alias": "data/real", "data/up": ".", "shared/back": "data"}
    for link, target in links.items():
        (tmp_path / link).symlink_to(tmp_path / target)
    assert [document.name for document in read(tmp_path / "data", name="d")] == ["d/more/b.csv", "d/real/a.csv"]


def test_a_query_needs_an_endpoint_and_a_file_that_exists(run, tmp_path):
    assert "--endpoint" in run("load", "a.ttl", "--query", "CONSTRUCT WHERE { ?s ?p ?o }", fails=True).stderr
    with pytest.raises(InputError, match=r"absent.rq: No such file"):
        kgcomplete.open(tmp_path / "store").load(endpoint="unused", query=tmp_path / "absent.rq")


def test_standard_input(run, kb):
    assert "Turtle, gzip" in run("load", "-", "--as", "piped", input=gzip.compress(b"<urn:a> <urn:b> 1 .")).stdout
    assert [source.name for source in kb.generation.sources] == ["piped"]


def test_a_source_without_a_name_replaces_no_other(run, kb):
    for value in 1, 2, 2:
        run("load", "-", input=f"<urn:a> <urn:piped> {value} .")
        kb.load(rdflib.Graph().parse(data=f"<urn:a> <urn:built> {value} .", format="turtle"))
    assert len(kb.query("SELECT * { ?s ?p ?o }")) == len(kb.generation.sources) == 4


def test_an_address_is_not_taken_for_a_path(run):
    assert "Nothing is fetched" in run("load", "https://example.invalid/a.ttl", fails=True).stderr


def test_one_bad_file_loads_nothing(tmp_path, run, kb):
    write(tmp_path, {"good.nt": "<urn:a> <urn:b> <urn:c> .", "bad.nt": "<urn:a> <urn:b"})
    assert "bad.nt:1" in run("load", tmp_path / "good.nt", tmp_path / "bad.nt", fails=True).stderr
    assert "absent.nt: No such file" in run("load", tmp_path / "good.nt", tmp_path / "absent.nt", fails=True).stderr
    assert not kb.generation.sources
