import bz2
import gzip
import lzma

import pyoxigraph as ox
import pytest
import rdflib
from hypothesis import given, settings
from hypothesis import strategies as st
from rdflib.compare import isomorphic

from kgcomplete.model.errors import InputError, RequestError
from kgcomplete.model.vocabulary import PREFIXES
from kgcomplete.reading import content, read_bytes, read_graph, xml

RDF, RDFS, OWL, XSD = (PREFIXES[name] for name in ("rdf", "rdfs", "owl", "xsd"))
A, B = "http://purl.obolibrary.org/obo/X_1", "http://purl.obolibrary.org/obo/X_2"
FACTS = {f"<{A}> <{RDFS}subClassOf> <{B}>", f'<{A}> <{RDFS}label> "Crème"'}
RDF_XML = f'<rdf:RDF xmlns:rdf="{RDF}"\n  xmlns:rdfs="{RDFS}" xmlns="http://e/">\n{{}}\n</rdf:RDF>'
OWL_XML = f'<Ontology xmlns="{OWL}"\n  xml:base="http://e/o">\n{{}}\n</Ontology>'
SAMPLES = {
    "N-Triples": "".join(f"{fact} .\n" for fact in FACTS),
    "N-Quads": "".join(f"{fact} <urn:g> .\n" for fact in FACTS),
    "Turtle": f'# A note\n@prefix s: <{RDFS}> .\n<{A}> s:subClassOf <{B}> ;\n s:label "Crème" .',
    "TriG": f'PREFIX s: <{RDFS}>\n<urn:g> {{ <{A}> s:subClassOf <{B}> ; s:label "Crème" }}',
    "JSON-LD": f'{{\n"@id": "{A}", "{RDFS}subClassOf": {{"@id": "{B}"}}, "{RDFS}label": "Crème"}}',
    "RDF/XML": RDF_XML.format(f'<C rdf:about="{A}" rdfs:label="Crème"><rdfs:subClassOf rdf:resource="{B}"/></C>'),
    "OWL/XML": OWL_XML.format(
        f'<SubClassOf><Class IRI="{A}"/><Class IRI="{B}"/></SubClassOf><AnnotationAssertion><AnnotationProperty'
        f' abbreviatedIRI="rdfs:label"/><IRI>{A}</IRI><Literal datatypeIRI="{RDF}PlainLiteral">Crème</Literal>'
        "</AnnotationAssertion>"
    ),
    "OWL functional syntax": f'Ontology(\nSubClassOf(<{A}> <{B}>)\nAnnotationAssertion(rdfs:label <{A}> "Crème"))',
    "Manchester syntax": f'Ontology: <urn:o>\nClass: <{A}>\n Annotations: rdfs:label "Crème"\n SubClassOf: <{B}>',
    "OBO": "format-version: 1.2\n\n[Term]\nid: X:1\nname: Crème\nis_a: X:2",
    "tab-separated table": f"<{A}>\trdfs:subClassOf\t<{B}>\n<{A}>\trdfs:label\tCrème",
}
SAVED_AS = {
    "plain": str.encode,
    "byte order mark and CRLF": lambda text: text.replace("\n", "\r\n").encode("utf-8-sig"),
    "CR": lambda text: text.replace("\n", "\r").encode(),
    "UTF-16": lambda text: text.encode("utf-16"),
    "gzip": lambda text: gzip.compress(text.encode(), mtime=0),
    "bzip2": lambda text: bz2.compress(text.encode(), 1),
    "xz": lambda text: lzma.compress(text.encode()),
}


def triples(data, name="x.owl", **options):
    document = read_bytes(data.encode() if isinstance(data, str) else data, name, **options)
    return {" ".join(document.terms[id] for id in quad[:3]) for quad in document.quads}


@pytest.mark.parametrize("save", SAVED_AS)
@pytest.mark.parametrize("syntax", SAMPLES)
def test_every_syntax_is_told_from_its_content(syntax, save):
    data = SAVED_AS[save](SAMPLES[syntax])
    assert read_bytes(data, "x.owl").syntax.startswith(syntax)
    assert triples(data) >= FACTS


@pytest.mark.parametrize(
    ("name", "data", "message"),
    [
        ("a.nt", "<urn:a> <urn:b> <urn:c> .\n<urn:a> <urn:b", r"a\.nt:2: invalid N-Triples"),
        ("a.nt", "<urn:a> <urn:b> <urn:c> .\n<urn:a> <urn:b c> <urn:d> .\n", ":2: .*IRI"),
        ("a.nt", "<urn:a> <urn:b> <urn:c> <urn:g> .", ":1: invalid N-Triples"),
        (
            "a.rdf",
            "<urn:a> <urn:b> 1 ;\n <urn:b> 2 ;\n <urn:b> [ <urn:c> 1 . ] .",
            ":3: invalid Turtle, near .*1 . ] ",
        ),
        ("a.rdf", RDF_XML.format("<C/>").removesuffix("</rdf:RDF>"), ":4: invalid XML"),
        ("a.rdf", RDF_XML.format('<C>\n<!-- a\nb --><p rdf:resource="http://a b"/>\n<q/></C>'), ":5: invalid RDF/XML"),
        ("a.owl", OWL_XML.format('\n<SubClassOf><Clas IRI="#A"/></SubClassOf>'), ":4: invalid OWL/XML.*Clas"),
        ("a.ofn", "Ontology(\n\nSubClassOf(<urn:a>))", ":3: .*SubClassOf.* with 1 argument"),
        ("a.omn", "Ontology: <urn:o>\nClass: <urn:a>\n SubClassOf: ((", ":[34]: invalid Manchester"),
        ("a.obo", "format-version: 1.2\n\n[Term]\nid: X:1\nis_a: X:2 X:3", ":5: invalid OBO"),
        ("a.jsonld", '{\n"@context": "urn:elsewhere", "a": 1}', ":2: .*nothing is fetched"),
        ("a.owl", "<!DOCTYPE html>\n<html></html>", "web page"),
        ("a.xml", '<project xmlns="urn:x:"><name/></project>', "neither RDF nor OWL"),
        ("a.owl", "Not found", "not RDF"),
        ("a.owl", " \n", "empty"),
        ("a.csv", "a,b,c\nZoë,b,c".encode("latin-1"), ":2: .*UTF-8"),
        ("a.xlsx", b"PK\x03\x04", "workbook"),
        ("a.nt.gz", gzip.compress(SAMPLES["N-Triples"].encode(), mtime=0)[:-4], "truncated"),
        ("a.nq", "<urn:a> <urn:b> <urn:c> <urn:kgcomplete:inferred> .", "cannot write"),
        ("a.ttl", "<urn:a> <urn:b>\n" + "<<( <urn:a> <urn:b> " * 9000, ":2: .*nested"),
        ("a.jsonld", '{"urn:a":' * 9000, "nested"),
        ("a.ofn", "Ontology(SubClassOf(<urn:a> " + "ObjectComplementOf(" * 9000, "nested"),
        ("a.rdf", RDF_XML.format("<C><p>" * 9000), "depth"),
        ("a.nt", "<\n" * 300_000, ":[12]: invalid"),
        ("a.nt", f'<urn:a> <urn:b> "{"x" * 17_000_000}" .', "16 MiB"),
        ("a.rdf", RDF_XML.format(f"<C><p>{'x' * 17_000_000}</p></C>"), "16 MiB"),
        ("a.ofn", f'Ontology(Annotation(rdfs:label "{"x" * 17_000_000}"))', "16 MiB"),
    ],
    ids=lambda value: ascii(value[:24]),
)
def test_a_bad_file_is_refused_with_its_line_and_cause(name, data, message):
    with pytest.raises(InputError, match=message):
        triples(data, name)


def test_brackets_in_text_are_not_nesting():
    assert len(triples(f"# {'(' * 999}\n<urn:a> <urn:b> \"<<{'(' * 999}\", '''\"{'{' * 999}''' .", "a.ttl")) == 2


def test_a_packed_file_may_not_grow_without_bound(monkeypatch):
    monkeypatch.setattr(content, "SMALL_BYTES", 1 << 20)
    with pytest.raises(InputError, match="unpacks to over"):
        triples(gzip.compress(b" " * (5 << 20), mtime=0), "a.nt.gz")


def test_entities_are_expanded_within_limits(tmp_path):
    body = RDF_XML.format('<rdf:Description rdf:about="urn:a"><p>&e;</p></rdf:Description>')
    latin = f"<?xml version='1.0' encoding='ISO-8859-1'?><!DOCTYPE r [<!ENTITY e 'é'>]>{body}"
    assert triples(latin.encode("latin-1")) == {'<urn:a> <http://e/p> "é"'}
    nested = "".join(f'<!ENTITY e{"x" * n} "{f"&e{chr(120) * (n + 1)};" * 10}">' for n in range(9))
    with pytest.raises(InputError, match="amplification"):
        triples(f'<!DOCTYPE r [{nested}<!ENTITY e{"x" * 9} "text">]>{body}')
    (secret := tmp_path / "secret").write_text("secret")
    with pytest.raises(InputError, match="Entity 'e'"):
        triples(f'<!DOCTYPE r [<!ENTITY e SYSTEM "{secret.as_uri()}">]>{body}')


def test_rdf_ids_may_be_odd_or_repeated_and_still_reify():
    text = RDF_XML.format('<C rdf:ID="1’"/><C rdf:ID="1’"><p rdf:ID="said"><C rdf:ID="2"/></p></C>')
    assert triples(text, base="http://e/") >= {
        "<http://e/#1’> <http://e/p> <http://e/#2>",
        f"<http://e/#said> <{RDF}object> <http://e/#2>",
    }


def test_xml_in_batches_is_the_same_graph(monkeypatch):
    nodes = "".join(f'<C rdf:about="#{n}"><p rdf:nodeID="b"/><q>{n}</q></C>' for n in range(20))
    text = RDF_XML.format(nodes).replace("xmlns=", 'xml:lang="fr" xml:base="http://e/b" xmlns=')
    whole = triples(text)
    monkeypatch.setattr(xml, "_ELEMENTS_A_BATCH", 7)
    assert triples(text) == whole
    assert '<http://e/b#3> <http://e/q> "3"@fr' in whole


def test_three_disjoint_classes_are_all_disjoint(kb):
    text = "Prefix(:=<urn:x:>) Ontology(DisjointClasses(:A :B :C) ClassAssertion(:B :i) ClassAssertion(:C :i))"
    kb.load(read_bytes(text.encode(), "a.ofn"))
    assert kb.check().clashes
    assert not any("disjoint:" in triple for triple in triples(text))


def test_json_ld_says_what_it_drops(caplog):
    assert len(triples('{"@id": "urn:a", "urn:b": 1, "name": "x"}', "a.jsonld")) == 1
    assert "'name'" in caplog.text


def test_terms_are_as_the_database_returns_them():
    text = f'<urn:a> <urn:b> "01"^^<{XSD}int>, 1, "x"@EN, "2023-02-30"^^<{XSD}date>, <<( _:a <urn:b> +2 )>> .'
    document = read_bytes(text.encode(), "a.ttl")
    assert len(document.quads) == 4
    store = ox.Store()
    store.extend(ox.parse("".join(f"{triple} .\n" for triple in triples(text)), ox.RdfFormat.N_TRIPLES))
    assert {str(quad) for quad in store} == triples(text)


def test_blank_nodes_are_stable_and_not_shared():
    first, same = "<urn:a> <urn:b> [ <urn:c> 1 ] .", "<urn:a> <urn:b> [\r\n<urn:c> 1 ] . # again"
    assert triples(first, "a.ttl") == triples(same, "b.ttl")
    assert not triples(first, "a.ttl") & triples(first.replace("1", "2"), "a.ttl")


def test_relative_iris():
    assert triples("<#a> <b> <../c> .", "/data/x/a.ttl") == {
        "<file:///data/x/a.ttl#a> <file:///data/x/b> <file:///data/c>"
    }
    assert triples("<#a> <b> <c> .", "a.ttl", base="http://e/") == {"<http://e/#a> <http://e/b> <http://e/c>"}
    with pytest.raises(RequestError, match="base"):
        triples("a,b,c", "a.csv", base="example")


def test_rdflib_graphs_and_datasets():
    graph = rdflib.Graph().parse(data="@prefix e: <http://e/> . e:a e:b [ e:c 'é\\n'@fr ] .", format="turtle")
    document = read_graph(graph, "g")
    lines = "".join(f"{' '.join(document.terms[id] for id in quad[:3])} .\n" for quad in document.quads)
    assert isomorphic(rdflib.Graph().parse(data=lines, format="nt"), graph)
    assert document.prefixes == {"e": "http://e/"}
    dataset = rdflib.Dataset()
    dataset.parse(data="<urn:a> <urn:b> 1 . <urn:g> { <urn:a> <urn:b> 2 }", format="trig")
    document = read_graph(dataset, "d")
    assert {document.terms[g] if g >= 0 else None for g in document.quads[:, 3]} == {None, "<urn:g>"}


PIECES = ["<urn:a>", "<urn:b c>", "<b>", '"x y"', '"x"@en', "_:a", "<<(", ")>>", ".", "#", '"', ">", "\n", "\r", " "]


@settings(max_examples=300, derandomize=True, deadline=None)
@given(st.lists(st.lists(st.sampled_from(PIECES[:1] * 6 + PIECES), min_size=2, max_size=5), max_size=3))
def test_the_quick_way_through_lines_agrees_with_the_parser(lines):
    text = "".join(" ".join(line) + " .\n" for line in lines)
    try:
        expected = len(set(ox.parse(text, ox.RdfFormat.N_QUADS)))
    except SyntaxError:
        with pytest.raises(InputError):
            read_bytes(text.encode(), "a.nq")
    else:
        assert len(read_bytes(text.encode(), "a.nq").quads) == expected
