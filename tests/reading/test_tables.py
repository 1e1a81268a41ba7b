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


ROWS = [(f"river {n}", "feeds" if n % 3 else "drains", f"lake {n % 17}") for n in range(40)]
CHAIN = [(str(n + 10), str(n % 2), str(n * 7 % 60 + 10)) for n in range(60)]


def table(header, rows, order=(0, 1, 2)):
    return header + "\n" + "".join(",".join(row[column] for column in order) + "\n" for row in rows)


@pytest.mark.parametrize(
    ("header", "order"),
    [
        ("", (0, 1, 2)),
        ("Sujet,Lien,Objet", (0, 1, 2)),
        ("头实体,尾实体,关系", (0, 2, 1)),
        ("Fluss,See,Beziehung", (0, 2, 1)),
        ("relation,river,lake", (1, 0, 2)),
        ("~from,~to,~label", (0, 2, 1)),
        (":START_ID(River),:END_ID(Lake),:TYPE", (0, 2, 1)),
        ("lake:END_ID,how:TYPE,river:START_ID", (2, 1, 0)),
    ],
)
def test_a_header_gives_the_order_of_the_columns(header, order):
    assert names(table(header, ROWS, order)) == set(ROWS)


@pytest.mark.parametrize("rows", [ROWS, CHAIN])
@pytest.mark.parametrize("order", [(0, 2, 1), (1, 0, 2)])
@pytest.mark.parametrize("header", ["", "60", "alku,loppu,suhde"])
def test_a_middle_column_that_is_not_the_relation_is_refused(header, order, rows):
    with pytest.raises(InputError, match="subject, relation and object"):
        names(table(header, rows, order))


@pytest.mark.parametrize(
    "rows",
    [
        [("Ann", "lives in", "Paris"), ("Bob", "lives in", "Rome")],
        [("Ann", "knows", "Bob"), ("Bob", "likes", "Cy")],
        [("Ann", "rdf:type", "Person")],
    ],
)
@pytest.mark.parametrize("order", [(0, 2, 1), (1, 0, 2)])
def test_a_small_table_that_seems_to_be_in_another_order_is_reported(rows, order, caplog):
    names(table("", rows))
    assert not caplog.text
    names(table("", rows, order))
    assert f"'{rows[0][order[1]]}' is read as the relation" in caplog.text


def test_an_unknown_header_is_no_fact():
    with pytest.raises(InputError, match=r":1: .*looks like a header"):
        names(table("alku,suhde,loppu", ROWS))


@pytest.mark.parametrize(
    "rows",
    [
        CHAIN,
        [("Ann", "founded", "Acme"), ("Bob", "knows", "Cy"), ("Cy", "knows", "Di"), ("Di", "likes", "tea")],
        [("knows", "is a", "relation"), ("Ann", "knows", "Bob"), ("Bob", "knows", "Cy")],
        [("Paris", f"has {n}", f"value {n}") for n in range(15)],
        [(f"land {n % 5}", f"relation {n % 31}", f"land {n % 4}") for n in range(90)],
    ],
)
def test_odd_graphs_need_no_header(rows):
    assert names(table("", rows)) == set(rows)


def test_ids_go_before_labels_and_provenance():
    header = "source,subject_label,subject_id,relation,predicate,object_label,object_id"
    assert names(f"{header}\nsurvey,Ann,p1,r7,knows,Bob,p2") == {("p1", "knows", "p2")}


@pytest.mark.parametrize(
    "text",
    [
        "subject_id,predicate_id,predicate_modifier,object_id\na,r,,b\na,r,Not,c",
        "subject_id,predicate_id,object_id,confidence\na,r,b,1.0\na,r,sssom:NoTermFound,",
        "id,subject,predicate,object,negated\n1,a,r,b,False\n2,a,r,c,TRUE",
        "subject,qualifier,relation,object\na,,r,b\na,NOT|contributes_to,r,c",
        "s,p,o,remark\na,r,b,not seen lately\na,r,c,NOT",
        "a,r,b\na,NOT|r,c",
        ":START_ID,:END_ID,:TYPE,weight:float,negated:boolean\na,b,r,0.3,false\na,c,r,2,true",
    ],
)
def test_a_row_marked_not_is_no_fact(text, caplog):
    assert names(text) == {("a", "r", "b")}
    assert "left out 1 row" in caplog.text


SSSOM = """\
# comment: "Made by hand, in May, and checked, twice"
# curie_map:
#   NO: "http://e/no/"
#   # The farm's own.
#   BARN: http://e/barn/
# license: http://e/free
subject_id\tpredicate_id\tobject_id
NO:1\tsemapv:crossSpeciesExactMatch\tBARN:7
"""


@pytest.mark.parametrize("separator", "\t,;")
@pytest.mark.parametrize("quoting", [None, csv.QUOTE_MINIMAL, csv.QUOTE_ALL])
def test_a_curie_map_is_obeyed_however_it_was_saved(separator, quoting):
    saved = io.StringIO(SSSOM.replace("\t", separator))
    if quoting is not None:
        saved = io.StringIO("\ufeff")
        padded = [[*line.split("\t"), "", ""][:3] for line in SSSOM.splitlines()]
        csv.writer(saved, delimiter=separator, quoting=quoting).writerows(padded)
    match = "<https://w3id.org/semapv/vocab/crossSpeciesExactMatch>"
    assert names(saved.getvalue()) == {("<http://e/no/1>", match, "<http://e/barn/7>")}


def test_names_that_differ_only_in_case_are_reported(caplog):
    names("Arsenal,stadium,Highbury\nHighbury,a,Stadium")
    assert not caplog.text
    assert len(names("Bob,r,a\nbob,r,a")) == 2
    assert "'Bob' and 'bob' are read as two names" in caplog.text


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
        ("s,p,o,negated\na,r,b,perhaps", ":2: expected true or false"),
        ("subject,predicate,object,confidence\na,r,b,0.4", ":1: .*'confidence'"),
        ("#curie_map:\n#  ex http://e/\ns,p,o\na,r,b", ":1: the curie_map"),
        (":START_ID,role,:END_ID\na,Neo,b", ":1: .*:TYPE"),
        (":START_ID(A),:END_ID(B),:TYPE\na,b,r\nb,c,r", ":3: .*'b' is in two id spaces"),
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
