"""A source is known again when it is loaded again, and keeps its blank nodes to itself."""

import os
import shutil
import sys
import tempfile
from pathlib import Path

import pytest
import rdflib
from hypothesis import given, settings
from hypothesis import strategies as st

import kgcomplete
from kgcomplete import KgcompleteError
from kgcomplete.store import sources
from kgcomplete.web.config import Access, ServerConfig


def priced(path, price):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(f"<http://e/a> <http://e/price> {price} .")
    return path


def prices(kb):
    return sorted(row["price"] for row in kb.query("SELECT ?price { ?thing <http://e/price> ?price }"))


@pytest.mark.parametrize("given_as", ["current/d.ttl", "current"])
def test_a_repointed_link_replaces_what_it_led_to(kb, tmp_path, given_as):
    priced(tmp_path / "v1/d.ttl", 1)
    priced(tmp_path / "v1/dropped.ttl", 7)
    priced(tmp_path / "v2/d.ttl", 2)
    for version in ("v1", "v2"):
        (tmp_path / "current").unlink(missing_ok=True)
        (tmp_path / "current").symlink_to(version)
        kb.load(tmp_path / given_as)
    assert prices(kb) == [2]
    kb.load(tmp_path / "v2/d.ttl")
    assert len(kb.generation.sources) == 1


@pytest.mark.parametrize("move", [shutil.move, shutil.copytree])
@pytest.mark.parametrize("given_as", ["data/d.ttl", "data"])
def test_a_project_that_moves_with_its_store_keeps_its_sources(tmp_path, move, given_as):
    priced(tmp_path / "project/data/d.ttl", 1)
    kgcomplete.open(tmp_path / "project/store").load(tmp_path / "project" / given_as)
    moved = Path(move(tmp_path / "project", tmp_path / "other"))
    kb = kgcomplete.open(moved / "store")
    kb.load(priced(tmp_path / "elsewhere/data/d.ttl", 5))
    priced(moved / "data/d.ttl", 2)
    kb.load(moved / given_as)
    assert prices(kb) == [2, 5]
    kb.unload(moved / given_as)
    assert prices(kb) == [5]


def test_two_projects_that_link_to_one_store_keep_both_their_files(kb, tmp_path):
    for price, project in enumerate(("north", "south")):
        file = priced(tmp_path / project / "d.ttl", price)
        (file.parent / "store").symlink_to(kb.store.path)
        kgcomplete.open(file.parent / "store").load(file)
    assert prices(kb) == [0, 1]


def test_nothing_empty_replaces_a_source_by_any_way_in(kb, run, tmp_path):
    kb.load(priced(tmp_path / "d.ttl", 1), name="data")
    (tmp_path / "d.ttl").write_text("PREFIX : <http://e/>  # The rest did not arrive.")
    for source in (tmp_path / "d.ttl", rdflib.Graph()):
        with pytest.raises(KgcompleteError, match="now empty"):
            kb.load(source, name="data")
    assert "empty" in run("load", "-", "--as", "data", input="", fails=True).stderr
    app = kgcomplete.create_app(kb.store.path, ServerConfig(tokens={Access.WRITE: "t"}))
    headers = {"Authorization": "Bearer t", "Content-Type": "text/turtle"}
    answer = app.test_client().put("/store?graph=data", data=b"", headers=headers)
    assert answer.status_code == 400 and "now empty" in answer.text
    assert prices(kb) == [1]


def test_sources_with_equal_content_have_different_blank_nodes(kb, make):
    def orders():
        return len(kb.query("SELECT ?order { ?order a :Order }"))

    for name in ("north.ttl", "south.ttl", "east.ttl", "south.ttl"):
        make.load(kb, "[] a :Order .", name)
    assert orders() == 3
    kb.unload("north.ttl")
    make.load(kb, "[] a :Order .", "east.ttl")
    assert orders() == 2


def test_a_folder_of_like_records_is_not_compared_each_with_each(kb, tmp_path, monkeypatch):
    folder = tmp_path / "records"
    for number in range(20):
        priced(folder / f"{number}.ttl", f"[ <http://e/amount> {number % 10} ]")
    kb.load(folder)
    reads = []
    load = sources.load
    monkeypatch.setattr(sources, "load", lambda *arguments: reads.append(arguments) or load(*arguments))
    before = kb.generation.id
    kb.load(folder, folder / "3.ttl")
    assert len(reads) <= 2 * 20
    assert kb.generation.id == before
    assert len(kb.query("SELECT DISTINCT ?price { ?thing <http://e/price> ?price }")) == 20


@pytest.mark.skipif(sys.platform != "linux", reason="Other file systems refuse such a name.")
def test_a_file_name_in_another_encoding_is_named_as_the_cause(kb, tmp_path):
    priced(tmp_path / "data" / os.fsdecode(b"caf\xe9.ttl"), 1)
    with pytest.raises(KgcompleteError, match=r"caf.\.ttl: its name is not UTF-8"):
        kb.load(tmp_path / "data")


HOMES = [
    ":ann :home [ :city :Paris ; :street [ :number 1 ] ] .",
    ":ann :home [ :city :Paris ; :street [ :number 2 ] ] .",
    ":bob :home [ :city :Rome ] .",
    ":Flat a owl:Class .",
]


def accept_flat(kb, pattern):
    [row] = kb.query(f"SELECT ?home {{ {pattern} }}")
    kb.review("accept", row["home"], "a", ":Flat")


@settings(max_examples=4, deadline=None, derandomize=True)
@given(st.permutations([*HOMES, ":cy :home [ :city :Paris ] ."]))
def test_a_review_of_a_blank_node_outlives_changes_to_other_lines(make, lines):
    with tempfile.TemporaryDirectory() as folder:
        kb = kgcomplete.open(folder)
        make.load(kb, "\n".join(HOMES))
        accept_flat(kb, "?home :street/:number 2")
        make.load(kb, "\n".join(lines))
        assert kb.query("SELECT ?n { ?home a :Flat OPTIONAL { ?home :street/:number ?n } }") == [{"n": 2}]


def test_a_review_follows_a_node_that_gains_a_line_but_not_another_node(kb, make, caplog):
    make.load(kb, "\n".join(HOMES))
    accept_flat(kb, ":bob :home ?home")
    make.load(kb, "\n".join(HOMES).replace(":Rome", ":Rome ; :floor 3"))
    assert kb.query("ASK { :bob :home [ a :Flat ; :floor 3 ] }")
    make.load(kb, "\n".join(HOMES).replace(":Rome", ":Oslo"))
    assert not kb.query("ASK { ?home a :Flat }")
    assert "no longer has the blank nodes of 1 decision" in caplog.text
