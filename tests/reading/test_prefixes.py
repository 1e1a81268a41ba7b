import pytest

import kgcomplete
from kgcomplete.api.loading import read_upload
from kgcomplete.model.errors import InputError
from kgcomplete.model.vocabulary import NAMES
from kgcomplete.reading import Lenders, read, read_bytes

ONE, TWO, SCHEMA = "http://one/", "http://two/", "http://schema.org/"


def test_a_table_uses_the_prefixes_of_other_sources(kb, tmp_path, caplog):
    (tmp_path / "a.csv").write_text("ex:tom,a,ex:Cat\n")
    (tmp_path / "b.ttl").write_text("PREFIX ex: <http://e/> PREFIX : <http://f/> ex:tom ex:age 3 .")
    (tmp_path / "c.csv").write_text("target,given,probability\nex:Cat,Pet,40%\n")
    kb.load(tmp_path / "a.csv")
    assert "'ex:tom' is read as a plain name" in caplog.text
    kb.load(tmp_path / "a.csv", tmp_path / "b.ttl")
    assert kb.query("ASK { ex:tom a ex:Cat ; ex:age 3 }")
    kb.load(tmp_path / "c.csv")
    assert [(c.target, c.given) for c in kb.generation.conditionals] == [("<http://e/Cat>", f"<{NAMES}Pet>")]


def meaning(prefix, alongside=(), earlier=None, stored=()):
    lenders = Lenders(
        alongside={f"new{n}.ttl": {prefix: iri} for n, iri in enumerate(alongside)},
        stored={f"old{n}.ttl": {prefix: iri} for n, iri in enumerate(stored)},
        earlier={"t.csv": {prefix: earlier} if earlier else {}},
    )
    document = read_bytes(f"{prefix}:a,r,b".encode(), "t.csv", lenders=lenders)
    assert f"<{document.borrowed[prefix]}a>" in document.terms
    return document.borrowed[prefix]


def test_which_declaration_decides():
    assert meaning("ex", alongside=[ONE], earlier=TWO, stored=[]) == ONE
    assert meaning("ex", alongside=[ONE, TWO], earlier=TWO) == TWO
    assert meaning("ex", earlier=TWO, stored=[ONE, TWO]) == TWO
    assert meaning("ex", earlier=TWO) == TWO
    assert meaning("ex", earlier=TWO, stored=[ONE, ONE]) == ONE
    assert meaning("schema", stored=[ONE]) == ONE
    assert meaning("schema", earlier=SCHEMA, stored=[ONE]) == SCHEMA
    assert meaning("schema") == SCHEMA


@pytest.mark.parametrize("level", ["alongside", "stored"])
def test_rival_declarations_are_refused(level):
    with pytest.raises(InputError, match=r"t.csv:1: .*one/> in \w+0.ttl and .*two/> in \w+1.ttl. Load the table"):
        meaning("ex", **{level: [ONE, TWO]})


def test_a_table_keeps_its_meaning_when_loaded_again(kb, tmp_path):
    (tmp_path / "one.ttl").write_text(f"PREFIX ex: <{ONE}> PREFIX unused: <{ONE}> ex:a ex:p 1 .")
    (tmp_path / "two.ttl").write_text(f"PREFIX ex: <{TWO}> PREFIX schema: <{TWO}> PREFIX unused: <{TWO}> ex:a ex:p 2 .")
    table = tmp_path / "t.csv"
    table.write_text("ex:a,schema:knows,ex:b")
    kb.load(table, tmp_path / "one.ttl")
    kb.load(tmp_path / "two.ttl")
    kb.load(table)
    assert kb.query(f"ASK {{ <{ONE}a> <{SCHEMA}knows> <{ONE}b> }}")
    assert read_upload(kb.store, table.read_bytes(), str(table), "text/csv").borrowed == {"ex": ONE, "schema": SCHEMA}


def test_a_table_keeps_its_meaning_when_the_project_moves(tmp_path):
    old = tmp_path / "old"
    old.mkdir()
    (old / "t.csv").write_text("ex:a,schema:knows,ex:b")
    (old / "one.ttl").write_text(f"PREFIX ex: <{ONE}> ex:a ex:p 1 .")
    (old / "two.ttl").write_text(f"PREFIX schema: <{TWO}> schema:a schema:p 2 .")
    kgcomplete.open(old / "store").load(old / "t.csv", old / "one.ttl")
    kgcomplete.open(old / "store").load(old / "two.ttl")
    new = old.rename(tmp_path / "new")
    [table] = kgcomplete.open(new / "store").load(new / "t.csv")
    assert table.borrowed == {"ex": ONE, "schema": SCHEMA}


def test_the_order_of_files_makes_no_difference(tmp_path):
    (tmp_path / "a.csv").write_text("ex:a,r,other:b")
    (tmp_path / "b.tsv").write_text(f"#curie_map:\n#  ex: {ONE}\ns\tp\to\nex:a\tr\tex:b")
    (tmp_path / "c.txt").write_text(f"PREFIX other: <{TWO}> other:a other:p 1 .")
    documents = read(*sorted(tmp_path.iterdir()))
    assert {"ex": ONE, "other": TWO} in [document.borrowed for document in documents]
