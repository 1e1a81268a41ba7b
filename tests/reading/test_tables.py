import csv
import io
from contextlib import suppress
from urllib.parse import unquote

import pyoxigraph as ox
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from kgcomplete.model.errors import InputError
from kgcomplete.model.vocabulary import NAMES, TYPE
from kgcomplete.reading import read_bytes


def names(text, name="a.csv", **options):
    document = read_bytes(text.encode(), name, **options)
    plain = [unquote(term[len(NAMES) + 1 : -1]) if NAMES in term else term for term in document.terms]
    return {tuple(plain[id] for id in quad[:3]) for quad in document.quads}


@pytest.mark.parametrize(
    "text",
    [
        'Zoë,lives in,"Paris, France"\nNA,lives in,007\n',
        "\ufeffSubject;Predicate;Object\r\nZoë;lives in;Paris, France\r\n;;\r\nNA;lives in;007",
        "sep=;\nOur graph;;\n\nhead;relation;tail\n Zoe\u0308 ; lives\u00a0in ;Paris, France;;\nNA;lives in;007",
        "People\n\n\tZoë\tlives in\tParis, France\n# A note\n\tNA\tlives in\t007\n",
        ',source,target,type\n0,Zoë,"Paris, France",lives in\n1,NA,007,lives in',
        "person|relation|place\nZoë|lives in|Paris, France\nperson|relation|place\nNA|lives in|007",
        "| s | p | o |\n|---|:--|---|\n| Zoë | lives in | Paris, France |\n| NA | lives in | 007 |\n",
        's,p,o,Remarks\nZoë, lives in, "Paris, France",seen\nNA,lives in,007',
    ],
)
@pytest.mark.parametrize("name", ["a.csv", "a.txt"])
def test_a_table_is_the_same_however_it_was_saved(text, name):
    assert names(text, name) == {("Zoë", "lives in", "Paris, France"), ("NA", "lives in", "007")}


def test_quotation_marks_in_an_unquoted_tsv_are_text():
    assert names('"Al" Smith\tmade\t12" single', "a.tsv") == {('"Al" Smith', "made", '12" single')}
    assert names('a\tr\t"open\nb\tr\t12"', "a.tsv") == {("a", "r", '"open'), ("b", "r", '12"')}


def test_a_first_row_of_names_is_no_header():
    assert len(names("x,r,y\ny,r,z")) == 2


def test_an_unknown_header_is_noticed(caplog):
    names("Sujet,Lien,Objet\n" + "".join(f"{n},r,{n + 1}\n" for n in range(20)))
    assert "If it is a header" in caplog.text


def test_cells_may_be_terms():
    text = 'http://e/a\trdf:type\t<Albert>\nC#\tdbr:x\t"chat"@FR'
    assert names(text, "a.tsv") == {("<http://e/a>", TYPE, "Albert"), ("C#", "dbr:x", '"chat"@fr')}
    assert names("a b,r,c", base="http://e/") == {("<http://e/a%20b>", "<http://e/r>", "<http://e/c>")}


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("a,r,b\nc,r", ":2: expected a subject"),
        ("a,r,\nc,r,d", ":1: expected a subject"),
        ("a,r,b\n\nc,r,Paris, France", ":3: expected a subject"),
        ("head,relation,tail\nc,r,Paris, France", ":2: expected a subject"),
        ('a,r,b\nc,r,"open\nd,r,e', ":2: .*quotation"),
        ("head,relation,tail,label\na,r,b,0", ":1: .*'label'"),
        ("class,of,share\na,b,0.4\nc,d,0.5", "target, given"),
        ("a,_:r,b", ":1: .*blank"),
        (",,\n", "empty"),
        ("from,to\na,b", r":1: .*\['from', 'to'\]"),
        ("name,job,city\nAda,cook,Paris\nBea,vet,Rome", ":1: .*a column for each property"),
        ("Person,Age,City,Job\nAda,30,Paris,cook\nBea,41,Rome,vet", ":1: .*a column for each property"),
    ],
)
def test_a_doubtful_table_is_refused(text, message):
    with pytest.raises(InputError, match=message):
        names(text)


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


def test_conditionals_are_not_links():
    for data in (b"target,given,probability\nspicy pizza,Food,40%", b"# Food\n(Pizza | Food)[0.4]"):
        document = read_bytes(data, "standard input")
        assert [c.lower for c in document.conditionals] == [0.4]
        assert not len(document.quads)


NAME = st.text("ab é,;|\"'#%\\=", max_size=6).map(lambda text: " ".join(f"{text}z".split()))


@settings(max_examples=300, derandomize=True, deadline=None)
@given(
    st.lists(st.tuples(NAME, NAME, NAME), min_size=1, max_size=6),
    st.sampled_from("\t,;"),
    st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]),
    st.sampled_from(["\n", "\r\n"]),
)
def test_what_a_spreadsheet_writes_is_read_back(rows, separator, quoting, end):
    text = io.StringIO()
    writer = csv.writer(text, delimiter=separator, quoting=quoting, lineterminator=end)
    writer.writerows([["Title"], [], ["subject", "relation", "object"], *rows, ["", "", ""]])
    assert names(text.getvalue()) == set(rows)


PIECES = [*'\t,;|"\n\r\0 <>#\x85', "a", "0.5", "head", "relation", "tail", "_:a", "http://", '"@en', '"^^<a>', "rdf:"]


@settings(max_examples=400, derandomize=True, deadline=None)
@given(
    st.lists(st.lists(st.lists(st.sampled_from(PIECES + ["b"] * 30), max_size=3), min_size=3, max_size=3), max_size=3)
)
def test_any_text_gives_valid_terms_or_a_message(rows):
    text = "\n".join("\t".join(map("".join, row)) for row in rows)
    with suppress(InputError):
        document = read_bytes(text.encode(), "a.tsv")
        lines = "".join(f"{' '.join(document.terms[id] for id in quad[:3])} .\n" for quad in document.quads)
        assert len(list(ox.parse(lines, ox.RdfFormat.N_TRIPLES))) == len(document.quads)
