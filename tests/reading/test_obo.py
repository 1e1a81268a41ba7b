"""OBO's clauses, beside the axioms that OBO 1.4 maps them to."""

import pyoxigraph as ox
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from kgcomplete.model.errors import InputError
from kgcomplete.model.vocabulary import TYPE, term
from kgcomplete.reading import read_bytes

OBO = "http://purl.obolibrary.org/obo/"
OBO_IN_OWL = "http://www.geneontology.org/formats/oboInOwl#"
DECLARATIONS = {
    term(f"owl:{kind}") for kind in ("Ontology", "Class", "ObjectProperty", "AnnotationProperty", "NamedIndividual")
}
TERM, RELATION = "[Term]\nid: X:1\n", "[Typedef]\nid: X:1\n"
SOME = "ObjectSomeValuesFrom(:8 :2)"


def graph(text, name):
    """Its statements without declarations, ids, and the labels of OBO's own vocabulary."""
    document = read_bytes(text.encode(), name)
    lines = []
    for subject, predicate, value in ([document.terms[id] for id in quad[:3]] for quad in document.quads):
        is_declaration = predicate == TYPE and value in DECLARATIONS and subject[0] == "<"
        is_vocabulary = subject.startswith((f"<{OBO_IN_OWL}", f"<{OBO}IAO_"))
        if not (is_declaration or is_vocabulary or predicate == f"<{OBO_IN_OWL}id>"):
            lines.append(f"{subject} {predicate} {value} .\n")
    dataset = ox.Dataset(ox.parse("".join(lines), ox.RdfFormat.N_TRIPLES))
    dataset.canonicalize(ox.CanonicalizationAlgorithm.UNSTABLE)
    return set(map(str, dataset))


def obo(text):
    return graph(f"ontology: x\n{text}", "a.obo")


def owl(axioms):
    return graph(
        f"Prefix(:=<{OBO}X_>) Prefix(obo:=<{OBO}>) Prefix(o:=<{OBO_IN_OWL}>) Ontology(obo:x.owl {axioms})", "a.ofn"
    )


@pytest.mark.parametrize(
    ("qualifiers", "expression"),
    [
        ("", SOME),
        ('{cardinality="0"}', "ObjectAllValuesFrom(:8 ObjectComplementOf(:2))"),
        ("{max_cardinality=0}", "ObjectAllValuesFrom(:8 ObjectComplementOf(:2))"),
        ('{cardinality="2"} ! two', "ObjectExactCardinality(2 :8 :2)"),
        ('{minCardinality="0"}', "ObjectMinCardinality(0 :8 :2)"),
        (
            '{minCardinality="1", maxCardinality="3"}',
            "ObjectIntersectionOf(ObjectMinCardinality(1 :8 :2) ObjectMaxCardinality(3 :8 :2))",
        ),
        ('{all_only="true"}', "ObjectAllValuesFrom(:8 :2)"),
        ('{all_only="false"}', SOME),
        ('{all_only="true",all_some="true"}', f"ObjectIntersectionOf({SOME} ObjectAllValuesFrom(:8 :2))"),
    ],
)
def test_qualifiers_quantify_relationships_and_definitions(qualifiers, expression):
    assert obo(f"{TERM}relationship: X:8 X:2 {qualifiers}") == owl(f"SubClassOf(:1 {expression})")
    defined = obo(f"{TERM}intersection_of: X:3\n{TERM}intersection_of: X:8 X:2 {qualifiers}")
    assert defined == owl(f"EquivalentClasses(:1 ObjectIntersectionOf(:3 {expression}))")


CLAUSES = [
    (TERM + 'is_a: X:3 {gci_relation="X:8", gci_filler="X:2"}', f"SubClassOf(ObjectIntersectionOf(:1 {SOME}) :3)"),
    (TERM + 'Is_a:\xa0X:2 {source="a, b!"} ! c', 'SubClassOf(Annotation(o:source "a, b!") :1 :2)'),
    (TERM + "union_of: X:2\nunion_of: X:3", "EquivalentClasses(:1 ObjectUnionOf(:2 :3))"),
    (TERM + "disjoint_from: http://e/a|b", "DisjointClasses(:1 <http://e/a%7Cb>)"),
    (TERM + "name: 2-{[a]b}c\\! \\\nd ! e", 'AnnotationAssertion(rdfs:label :1 "2-{[a]b}c! d")'),
    (TERM + 'comment: a "b" {c}', 'AnnotationAssertion(rdfs:comment :1 "a \\"b\\" {c}")'),
    (
        TERM + 'def: "a \\"b\\"!" [doi:1[2]\\,3, http://e/#!a "c, d"]',
        'AnnotationAssertion(Annotation(o:hasDbXref "doi:1[2],3") Annotation(Annotation(rdfs:label "c, d")'
        ' o:hasDbXref "http://e/#!a") obo:IAO_0000115 :1 "a \\"b\\"!")',
    ),
    (TERM + "comment: C:\\\nis_a: X:2", 'AnnotationAssertion(rdfs:comment :1 "C:\\\\") SubClassOf(:1 :2)'),
    (TERM + 'synonym: "5"-[a] "b" c" EXACT []', 'AnnotationAssertion(o:hasExactSynonym :1 "5\\"-[a] \\"b\\" c")'),
    ('remark: a {b="c"}', 'Annotation(Annotation(o:b "c") rdfs:comment "a")'),
    (TERM + 'synonym: "a"', 'AnnotationAssertion(o:hasRelatedSynonym :1 "a")'),
    (TERM + 'exact_synonym: "a" []', 'AnnotationAssertion(o:hasExactSynonym :1 "a")'),
    (
        TERM + 'synonym: "a" BROAD X:2 []',
        'AnnotationAssertion(Annotation(o:hasSynonymType :2) o:hasBroadSynonym :1 "a")',
    ),
    (TERM + 'xref: A B:1 "c"', 'AnnotationAssertion(Annotation(rdfs:label "c") o:hasDbXref :1 "A B:1")'),
    (TERM + 'property_value: X:8 "1" xsd:integer', 'AnnotationAssertion(:8 :1 "1"^^xsd:integer)'),
    (
        TERM + "alt_id: X:2",
        'AnnotationAssertion(o:hasAlternativeId :1 "X:2") AnnotationAssertion(owl:deprecated :2 "true"^^xsd:boolean)'
        "AnnotationAssertion(obo:IAO_0100001 :2 :1) AnnotationAssertion(obo:IAO_0000231 :2 obo:IAO_0000227)",
    ),
    (
        TERM + "relationship: X:8 X:2\n[Typedef]\nid: X:8\nis_metadata_tag: true",
        'AnnotationAssertion(:8 :1 :2) AnnotationAssertion(o:is_metadata_tag :8 "true"^^xsd:boolean)',
    ),
    (
        TERM + "relationship: part_of X:2\n[Typedef]\nid: part_of\nxref: X:8",
        f'SubClassOf(:1 {SOME}) AnnotationAssertion(o:shorthand :8 "part_of")AnnotationAssertion(o:hasDbXref :8 "X:8")',
    ),
    (RELATION + "holds_over_chain: X:2 X:3", "SubObjectPropertyOf(ObjectPropertyChain(:2 :3) :1)"),
    (RELATION + "transitive_over: X:2", "SubObjectPropertyOf(ObjectPropertyChain(:1 :2) :1)"),
    (RELATION + "is_transitive: true\nrange: X:2", "TransitiveObjectProperty(:1) ObjectPropertyRange(:1 :2)"),
    (RELATION + "is_symmetric: false", 'AnnotationAssertion(o:is_symmetric :1 "false"^^xsd:boolean)'),
    (RELATION + "is_a: near", f"SubObjectPropertyOf(:1 <{OBO}x#near>)"),
    (
        "[Instance]\nid: X:1\ninstance_of: X:2\nrelationship: X:8 X:3",
        "ClassAssertion(:2 :1) ObjectPropertyAssertion(:8 :1 :3)",
    ),
    ("remark: Tents!\nimport: go", 'Annotation(rdfs:comment "Tents") Import(obo:go.owl)'),
    (f"idspace: Y http://e/\n{TERM}is_a: Y:a_b", "SubClassOf(:1 <http://e/a_b>)"),
    (
        f'owl-axioms: Prefix(:=<{OBO}X_>)\\nOntology(\\nSubClassOf(Annotation(:9 \\"a!\\") {SOME} :3)\\n)',
        f'SubClassOf(Annotation(:9 "a!") {SOME} :3)',
    ),
]


@pytest.mark.parametrize(("clauses", "axioms"), CLAUSES, ids=[ascii(clauses[-40:]) for clauses, _ in CLAUSES])
def test_a_clause_gives_its_axiom(clauses, axioms, caplog):
    assert obo(clauses) == owl(axioms)
    assert not caplog.text


def test_what_is_not_understood_is_counted_and_named(caplog):
    found = obo(f"{TERM}part_of: X:2\npart_of: X:3\nintersection_of: X:4\nxref:\n[Formula]\nid: X:5")
    assert found == owl(
        'AnnotationAssertion(o:part_of :1 "X:2") AnnotationAssertion(o:part_of :1 "X:3") SubClassOf(:1 :4)'
    )
    assert "kept only as text: 'part_of' (2 times, first on line 4)" in caplog.text
    assert "one direction only: a lone intersection_of (1 time, first on line 6)" in caplog.text
    assert "left out: 'xref' with no value (1 time, first on line 7); [Formula] (1 time" in caplog.text


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (TERM + 'relationship: X:8 X:2 {cardinality="none"}', ":4: .*whole number"),
        (TERM + 'relationship: X:8 X:2 {cardinality="0"', ":4: .*expected ids"),
        (TERM + 'is_a: X:2 {gci_relation="X:8"}', ":4: .*need each other"),
        (TERM + 'def: "cut sho', ":4: .*quotation mark"),
        (TERM + "is_obsolete: maybe", ":4: .*true or false"),
        (TERM + "name: a\nid: X:2", ":5: .*one id"),
        (TERM + "two words", ":4: .*'tag: value'"),
        ("owl-axioms: Ontology(SubClassOf(", ":2: .*cut short"),
    ],
)
def test_a_fault_is_named_with_its_line(text, message):
    with pytest.raises(InputError, match=message):
        obo(text)


@pytest.mark.parametrize("value", ["", " ! to do"])
@pytest.mark.parametrize("tag", ["xref", "alt_id", "subset", "replaced_by", "namespace", "is_a"])
def test_a_clause_with_no_value_changes_nothing(tag, value, caplog):
    text = "default-namespace: n\n[Typedef]\nid: part_of\n"
    assert graph(f"{text}{tag}:{value}\n", "a.obo") == graph(text, "a.obo")
    assert f"'{tag}' with no value" in caplog.text


def test_id_spaces_become_prefixes():
    document = read_bytes(b"! A note\ndate: 01:02:2020 10:00\n\n[Term]\nid: PATO:0000001\nxref: Wiki:1", "a.txt")
    assert next(iter(document.prefixes.items())) == ("PATO", f"{OBO}PATO_")
    assert "Wiki" not in document.prefixes


@settings(max_examples=100, derandomize=True, deadline=None)
@given(st.text(st.sampled_from('ab "\\!{}[],=:\n\té'), max_size=12))
def test_escaped_text_comes_back_as_it_was(text):
    escaped = "".join({"\n": "\\n", "\t": "\\t", " ": "\\W"}.get(c, c if c.isalpha() else f"\\{c}") for c in text)
    document = read_bytes(
        f'{TERM}name: n{escaped} ! c\ndef: "d{escaped}" [x{escaped}] {{a="q{escaped}"}}'.encode(), "a.obo"
    )
    assert {str(ox.Literal(first + text)) for first in "ndxq"} <= set(document.terms)


@settings(max_examples=200, derandomize=True, deadline=None)
@given(st.sampled_from(CLAUSES), st.data())
def test_a_damaged_clause_is_read_or_refused(clause, data):
    characters = list(clause[0])
    characters[data.draw(st.integers(0, len(characters) - 1))] = data.draw(st.sampled_from(["", *' "\\!{[%#:\n']))
    try:
        obo("".join(characters))
    except InputError as error:
        assert error.line
