import csv
import io
from contextlib import suppress
from decimal import Decimal
from urllib.parse import unquote

import pyoxigraph as ox
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from kgcomplete.model.errors import InputError
from kgcomplete.model.vocabulary import NAMES, PREFIXES
from kgcomplete.reading import read_bytes


def short(term):
    if NAMES in term:
        return unquote(term[len(NAMES) + 1 : -1])
    for prefix, iri in PREFIXES.items():
        if f"<{iri}" in term:
            return term.replace(f"<{iri}", f"{prefix}:")[:-1]
    return term


def facts(text, **options):
    document = read_bytes(text.encode(), "a.csv", records=True, **options)
    return {tuple(short(document.terms[id]) for id in quad[:3]) for quad in document.quads}


def column(*cells, separator=";"):
    text = io.StringIO()
    csv.writer(text, delimiter=separator).writerows([("id", "v"), *((f"x{n}", c) for n, c in enumerate(cells))])
    return [value for _, _, value in sorted(facts(text.getvalue()))]


STAFF = {
    ("Ann", "rdf:type", "Chemist"),
    ("Ann", "boss", "Zoë"),
    ("Ann", "pay", '"1200.5"^^xsd:decimal'),
    ("Zoë", "pay", '"54000"^^xsd:integer'),
    ("Zoë", "born", '"1970-03-31"^^xsd:date'),
}


@pytest.mark.parametrize(
    "text",
    [
        "name,type,boss,pay,born\nAnn,Chemist,Zoë,1200.5,\nZoë,,,54000,1970-03-31",
        "\ufeffsep=;\r\nName;Class;boss;pay;born;\r\n"
        "Ann;Chemist;Zoe\u0308;1.200,50;#N/A;\r\nZoë;;;54.000;31.03.1970;\r\n;;",
        "Staff, 2024,,,\n\nname,type,boss,pay,born\n"
        'Ann,Chemist,Zoë,"1,200.50",?\nZoë,,,5.4E+04,3/31/1970\nTotal,,,55200.5',
        ",name,type,boss,pay,born\n0,Ann,Chemist,Zoë,1200.5,NaN\n1,Zoë,,,54000.0,31 Mar 1970",
        "|name|type|boss|pay|born|\n|--|--|--|--|--|\n|Ann|Chemist|Zoë|1200.5||\n|Zoë|||54000|1970/03/31|",
    ],
)
def test_records_are_the_same_however_they_were_saved(text):
    assert facts(text) == STAFF
    with pytest.raises(InputError, match="--records"):
        read_bytes(text.encode(), "a.csv")


@pytest.mark.parametrize(
    "text",
    [
        "person,employer,city\n" + "".join(f"p{n},firm {n % 31},town {n % 17}\n" for n in range(40)),
        "person,employer,city\n" + "".join(f"p{n},firm {n % 3},town {n % 17}\n" for n in range(40)),
        "person,employer,city\nAnn,Acme,Paris\nBob,Acme,Rome\nCy,Initech,Rome",
        "person,city\nAnn,Paris",
        "person,share,city\nAnn,0.5,Paris",
        "who,:ID,:LABEL\nAnn,p1,Person",
        "id\tcategory\tname\nHGNC:1\tbiolink:Gene\tA1BG",
    ],
)
def test_records_are_not_taken_for_triples(text):
    with pytest.raises(InputError, match="--records"):
        read_bytes(text.encode(), "a.csv")
    assert facts(text)


def test_what_cells_become():
    assert column("35%", "−3", "NA") == ['"0.35"^^xsd:decimal', '"-3"^^xsd:integer']
    assert column("$1,200.00", "($3.00)") == ['"1200"^^xsd:integer', '"-3"^^xsd:integer']
    assert column("$1", "€1") == ["$1", "€1"]
    assert column("TRUE", "false") == ['"true"^^xsd:boolean', '"false"^^xsd:boolean']
    assert column("1/31/2024 1:05 PM", "2024-01-31 13:05") == ['"2024-01-31T13:05:00"^^xsd:dateTime'] * 2
    assert column("01234", "75001") == ["01234", "75001"]
    assert column("1984", "Emma", "NA", "Dune") == ["1984", "Emma", "NA", "Dune"]
    assert column("<7>", "http://e/a", '"chat"@fr') == ["7", "<http://e/a>", '"chat"@fr']
    assert column("See http://e/a", "http://e/a", "Acme") == ['"See http://e/a"', "<http://e/a>", "Acme"]
    prose = "She ran the shop for years, and then she sold it."
    assert column(prose, "Acme", "Initech") == [f'"{prose}"', "Acme", "Initech"]
    assert column(prose, prose, "None yet") == [f'"{prose}"', f'"{prose}"', '"None yet"']


def test_a_stray_word_among_numbers_is_named(caplog):
    assert column("1", "2", "about 3")[2] == "about 3"
    assert "a.csv:4" in caplog.text and "'about 3'" in caplog.text


@pytest.mark.parametrize("cell", ["0000-01-01", "2024-01-31 25:00 pm", "2024-01-31 15:00 am", "2024-01-31 9:00+25:00"])
def test_an_impossible_date_is_not_made_into_another(cell, caplog):
    values = column("2024-01-31 3:00 pm", "2024-01-31 15:00 pm", cell)
    assert values == ['"2024-01-31T15:00:00"^^xsd:dateTime'] * 2 + [cell]
    assert repr(cell) in caplog.text


def test_the_rest_of_the_table_settles_a_doubtful_value():
    assert column("1,234", "2,5")[0] == '"1.234"^^xsd:decimal'
    assert column("1,234", separator=",") == ['"1234"^^xsd:integer']
    assert ("a", "from", '"2024-02-01"^^xsd:date') in facts("id,from,to\na,01/02/2024,13/02/2024")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("id,born\na,1970-01-01\nb,01/02/2024", ":3: under 'born', '01/02/2024' may have the day first"),
        ("id,born\na,13/01/2024\nb,01/13/2024", ":3: .*has the month first"),
        ("id,born\na,31/01/24", ":2: .*century"),
        ("id;pay\na;1.234", ":2: .*may have a decimal point"),
        ("id,city\na,Paris, France", ":2: 'France' is in column 3"),
        ("id,age,size\n,years,m\na,3,4", ":2: this row names no thing"),
        ("id\na", "expected a header"),
    ],
)
def test_doubtful_records_are_refused(text, message):
    with pytest.raises(InputError, match=message):
        facts(text)


def test_details_above_the_header_are_no_header():
    assert facts("Exported:,May\nname,city\nAnn,Paris") == {("Ann", "city", "Paris")}
    assert facts("name:,city:\nAnn,Paris") == {("Ann", "city:", "Paris")}


def test_id_chooses_the_column():
    assert facts("city,Key\nParis,p1", id_column="key") == {("p1", "city", "Paris")}
    with pytest.raises(InputError, match=r"no column is called 'who'\. The columns are city, Key"):
        facts("city,Key\nParis,p1", id_column="who")


def test_a_record_marked_not_is_no_fact():
    rows = facts("disease,qualifier,sign,answer\nflu,,fever,not\nflu,NOT,rash,")
    assert rows == {("flu", "sign", "fever"), ("flu", "answer", "not")}


def test_kgx_nodes():
    assert facts("category\tid\tname\txref\nbiolink:Gene|biolink:Entity\tG:1\tA|B\tX:1|X:2") == {
        ("G:1", "rdf:type", "biolink:Gene"),
        ("G:1", "rdf:type", "biolink:Entity"),
        ("G:1", "rdfs:label", '"A|B"'),
        ("G:1", "xref", "X:1"),
        ("G:1", "xref", "X:2"),
    }


def test_neo4j_nodes_and_edges_join_in_one_command(run, kb, tmp_path):
    files = {
        "bakers.csv": "name,key:ID(Baker),born:int,zip:string,sells:string[],x:IGNORE,:LABEL\n"
        "Ann,1,1970,75001,buns;pies,x,Baker;Person",
        "shops.txt": ":ID(Shop),:LABEL\n1,Shop",
        "edges.csv": ":START_ID(Baker),:END_ID(Shop),:TYPE\n1,1,OWNS",
    }
    for name, text in files.items():
        (tmp_path / name).write_text(text)
    run("load", "--records", *(tmp_path / name for name in files))
    assert kb.query(f"""PREFIX : <{NAMES}> ASK {{
        :Baker_1 a :Baker, :Person ; rdfs:label "Ann" ; :born 1970 ; :zip :75001 ; :sells :buns, :pies ; :OWNS :Shop_1 .
        :Shop_1 a :Shop }}""")
    assert sum(source.triples for source in kb.generation.sources) == 9


@settings(max_examples=60, derandomize=True, deadline=None)
@given(st.lists(st.decimals(-(10**9), 10**9, places=2), min_size=1, max_size=4), st.sampled_from([",.", ".,", "\xa0,"]))
def test_numbers_are_read_back_in_any_locale(numbers, marks):
    cells = [f"{number:,.2f}".translate(str.maketrans(",.", marks)) for number in numbers]
    assert [Decimal(literal.split('"')[1]) for literal in column(*cells)] == numbers


PIECES = [*',;"\n#.-/%e019 ', "a", ":ID", ":LABEL", "type", "_:a", "http://", '"@en', "2024", "Total", "not"]


@settings(max_examples=150, derandomize=True, deadline=None)
@given(st.lists(st.lists(st.lists(st.sampled_from(PIECES), max_size=4), min_size=3, max_size=3), max_size=3))
def test_any_text_gives_valid_terms_or_a_message(rows):
    text = "\n".join("\t".join(map("".join, row)) for row in rows)
    with suppress(InputError):
        document = read_bytes(text.encode(), "a.tsv", records=True)
        lines = "".join(f"{' '.join(document.terms[id] for id in quad[:3])} .\n" for quad in document.quads)
        assert len(list(ox.parse(lines, ox.RdfFormat.N_TRIPLES))) == len(document.quads)
