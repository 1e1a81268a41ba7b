"""Each axiom is written in functional and Manchester syntax, beside the triples that OWL 2's mapping gives it."""

import re

import pyoxigraph as ox
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from kgcomplete.model.errors import InputError
from kgcomplete.model.vocabulary import PREFIXES
from kgcomplete.reading import read_bytes

OWL = PREFIXES["owl"]
TURTLE = "".join(f"@prefix {name}: <{iri}> .\n" for name, iri in PREFIXES.items())
TURTLE += "@prefix : <urn:x:> . @prefix swrl: <http://www.w3.org/2003/11/swrl#> .\n"
NOTE = 'Annotation(:note "n")'


def restriction(rest):
    return f"[ a owl:Restriction ; owl:onProperty :p ; {rest} ]"


def reified(subject, predicate, value):
    return f"""{subject} {predicate} {value} . [ a owl:Axiom ; :note "n" ;
        owl:annotatedSource {subject} ; owl:annotatedProperty {predicate} ; owl:annotatedTarget {value} ] ."""


EXPRESSIONS = [
    ("ObjectSomeValuesFrom(:p :B)", "p some B", restriction("owl:someValuesFrom :B")),
    ("ObjectHasValue(:p :i)", "p value i", restriction("owl:hasValue :i")),
    ('DataHasValue(:p "1.5"^^xsd:float)', "p value 1.5f", restriction('owl:hasValue "1.5"^^xsd:float')),
    ("ObjectMinCardinality(3 :p)", "p min 3 owl:Thing", restriction("owl:minCardinality 3")),
    ("ObjectHasSelf(:p)", "p Self", restriction("owl:hasSelf true")),
    ("ObjectExactCardinality(2 :p :B)", "p exactly 2 B", restriction("owl:qualifiedCardinality 2 ; owl:onClass :B")),
    (
        "DataMinCardinality(1 :p xsd:integer)",
        "p min 1 integer",
        restriction("owl:minQualifiedCardinality 1 ; owl:onDataRange xsd:integer"),
    ),
    (
        "ObjectUnionOf(ObjectIntersectionOf(ObjectMaxCardinality(1 :p) :B) ObjectComplementOf(:C))",
        "p max 1 AND B or not C",
        f"""[ a owl:Class ; owl:unionOf (
            [ a owl:Class ; owl:intersectionOf ({restriction("owl:maxCardinality 1")} :B) ]
            [ a owl:Class ; owl:complementOf :C ] ) ]""",
    ),
    (
        "ObjectAllValuesFrom(ObjectInverseOf(:p) ObjectOneOf(:i :j))",
        "inverse (p) only {i, j}",
        "[ a owl:Restriction ; owl:onProperty [ owl:inverseOf :p ] ;"
        " owl:allValuesFrom [ a owl:Class ; owl:oneOf (:i :j) ] ]",
    ),
    (
        'DataSomeValuesFrom(:p DataComplementOf(DatatypeRestriction(xsd:int xsd:maxExclusive "5"^^xsd:integer)))',
        "p some not xsd:int[<5]",
        restriction(
            "owl:someValuesFrom [ a rdfs:Datatype ; owl:datatypeComplementOf"
            " [ a rdfs:Datatype ; owl:onDatatype xsd:int ; owl:withRestrictions ([ xsd:maxExclusive 5 ]) ] ]"
        ),
    ),
]
AXIOMS = [
    *((f"SubClassOf(:A {f})", f"Class: A SubClassOf: {m}", f":A rdfs:subClassOf {t} .") for f, m, t in EXPRESSIONS),
    (
        f"SubObjectPropertyOf({NOTE} ObjectPropertyChain(:p :q) :r)",
        'ObjectProperty: r SubPropertyChain: Annotations: note "n" p o q',
        reified(":r", "owl:propertyChainAxiom", "_:list") + "_:list rdf:first :p ; rdf:rest (:q) .",
    ),
    (
        f"HasKey({NOTE} :A (:p) (:q))",
        'Class: A HasKey: Annotations: note "n" p q',
        reified(":A", "owl:hasKey", "_:list") + "_:list rdf:first :p ; rdf:rest (:q) .",
    ),
    (
        f"DisjointUnion({NOTE} :A :B :C)",
        'Class: A DisjointUnionOf: Annotations: note "n" B, C',
        reified(":A", "owl:disjointUnionOf", "_:list") + "_:list rdf:first :B ; rdf:rest (:C) .",
    ),
    (
        f"DisjointClasses({NOTE} :A :B :C)",
        'DisjointClasses: Annotations: note "n" A, B, C',
        '[ a owl:AllDisjointClasses ; owl:members (:A :B :C) ; :note "n" ] .',
    ),
    ("DifferentIndividuals(:i :j)", "Individual: i differentfrom: j", ":i owl:differentFrom :j ."),
    ("SameIndividual(:i :j :k)", "SameIndividual: i, j, k", ":i owl:sameAs :j . :j owl:sameAs :k ."),
    ("FunctionalDataProperty(:p)", "DataProperty: p Characteristics: Functional", ":p a owl:FunctionalProperty ."),
    ("ObjectPropertyAssertion(ObjectInverseOf(:p) :i _:j)", "Individual: i Facts: inverse p _:j", "[] :p :i ."),
    (
        'NegativeDataPropertyAssertion(:p :i "3"^^xsd:integer)',
        "Individual: i Facts: not p 3",
        "[ a owl:NegativePropertyAssertion ; owl:sourceIndividual :i ; owl:assertionProperty :p ; owl:targetValue 3 ].",
    ),
    (
        'AnnotationAssertion(rdfs:label :A "a \\"(#)\\"\n\\\\@en"^^rdf:PlainLiteral)',
        'Class: A Annotations: rdfs:label "a \\"(#)\\"\n\\\\"@en # A comment',
        ':A rdfs:label "a \\"(#)\\"\\n\\\\"@en .',
    ),
    (
        "DLSafeRule(Body(ClassAtom(:A Variable(:v))) Head())",
        "Rule: A(?<urn:x:v>) ->",
        """[ a swrl:Imp ; swrl:head () ; swrl:body [ a swrl:AtomList ; rdf:rest () ;
            rdf:first [ a swrl:ClassAtom ; swrl:classPredicate :A ; swrl:argument1 :v ] ] ] . :v a swrl:Variable .""",
    ),
]
DECLARED = re.compile(r"<urn:x:\w*> \S+#type> \S+#(Ontology|Class|ObjectProperty|DatatypeProperty|NamedIndividual)>")


def graph(text, name):
    """Its statements other than declarations, with canonical blank nodes."""
    document = read_bytes(text.encode(), name)
    lines = [" ".join(document.terms[id] for id in quad[:3]) for quad in document.quads]
    dataset = ox.Dataset(ox.parse("".join(f"{x} .\n" for x in lines if not DECLARED.match(x)), ox.RdfFormat.N_TRIPLES))
    dataset.canonicalize(ox.CanonicalizationAlgorithm.UNSTABLE)
    return set(map(str, dataset))


def functional(axioms):
    return graph(f"Prefix(:=<urn:x:>)\nOntology(<urn:x:>\n{axioms}\n)", "a.ofn")


def manchester(frames):
    return graph(f"Prefix: : <urn:x:>\nOntology: <urn:x:>\n{frames}", "a.omn")


def owl_xml(body, base="urn:x:"):
    head = f'<Ontology xmlns="{OWL}" xml:base="{base}" ontologyIRI="urn:x:"><Prefix name="" IRI="urn:x:"/>'
    return graph(f"{head}{body}</Ontology>", "a.owx")


@pytest.mark.parametrize(("in_functional", "in_manchester", "in_turtle"), AXIOMS, ids=[a[0][:50] for a in AXIOMS])
def test_an_axiom_gives_the_triples_of_the_standard(in_functional, in_manchester, in_turtle):
    expected = graph(TURTLE + in_turtle, "a.ttl")
    assert functional(in_functional) == expected
    assert functional(in_functional * 2) == expected
    assert manchester(in_manchester) == expected


def test_owl_xml_says_what_functional_syntax_says():
    note = '<Annotation><AnnotationProperty abbreviatedIRI=":note"/><Literal>n</Literal></Annotation>'
    a, p, q = '<Class IRI="urn:x:A"/>', '<ObjectProperty IRI="urn:x:p"/>', '<DataProperty abbreviatedIRI=":q"/>'
    assert owl_xml(f"""<Import> urn:x:other </Import>{note}<HasKey>{note}{a}{p}{q}</HasKey>
        <SubObjectPropertyOf>{note}<ObjectPropertyChain>{p}{p}</ObjectPropertyChain>{p}</SubObjectPropertyOf>
        <ClassAssertion><DataMaxCardinality cardinality="2">{q}<DatatypeRestriction>
          <Datatype abbreviatedIRI="xsd:string"/><FacetRestriction facet="urn:x:f"><Literal xml:lang="en">a@b</Literal>
        </FacetRestriction></DatatypeRestriction></DataMaxCardinality><AnonymousIndividual nodeID="b"/></ClassAssertion>
        """) == functional(f"""Import(:other) {NOTE} HasKey({NOTE} :A (:p) (:q))
        SubObjectPropertyOf({NOTE} ObjectPropertyChain(:p :p) :p)
        ClassAssertion(DataMaxCardinality(2 :q DatatypeRestriction(xsd:string :f "a@b"@en)) _:b)""")


@pytest.mark.parametrize(
    ("base", "written", "meant"),
    [("http://e/o", "#A", "http://e/o#A"), ("http://e/o/", "A", "http://e/o/A"), ("http://e/o", "/A", "http://e/o/A")],
)
def test_owl_xml_has_iris_as_protege_shortens_them(base, written, meant):
    axiom = f'<SubClassOf><Class IRI="{written}"/><Class IRI="urn:x:B"/></SubClassOf>'
    assert owl_xml(axiom, base) == functional(f"SubClassOf(<{meant}> :B)")


def test_a_datatype_may_be_declared_after_its_use():
    found = manchester("Class: A SubClassOf: p max 1 Age\nDatatype: Age")
    assert found == functional("SubClassOf(:A DataMaxCardinality(1 :p :Age)) Declaration(Datatype(:Age))")


def test_an_ontology_is_read_whatever_syntax_its_extension_names():
    assert graph("Prefix(:=<urn:x:>) Ontology(<urn:x:> SubClassOf(:A :B))", "a.obo") == functional("SubClassOf(:A :B)")


@pytest.mark.parametrize(
    ("read", "text", "message"),
    [
        (functional, "SubClassOf(:A :B)\nSubClasOf(:A\n:B)", ":4: .*SubClasOf"),
        (functional, 'SubClassOf("A" :B)', ':3: .*not "A"'),
        (functional, "SubClassOf(:A ex:B)", ":3: .*'ex:' .* not declared"),
        (functional, "SubClassOf(:A <urn:b c>)", ":3: .*not an IRI"),
        (functional, "SubClassOf(:A :B", "cut short"),
        (functional, ") SubClassOf(:A :B", ":3: .*one Ontology"),
        (manchester, "Class: A\n SubClassOf: B C\nClass: D", ":4: .*comma.*'C'"),
        (manchester, "Class: A SubClassOf: B,", "the end of the file"),
        (manchester, "Class: A SubClassOf: p min some B", ":3: .*whole number"),
        (manchester, "Class: A SubClassOf: " + "(B or C and " * 200, "nested"),
        (owl_xml, "<ObjectComplementOf>" * 200 + "</ObjectComplementOf>" * 200, "nested"),
        (owl_xml, '\n<SubClassOf><Class URI="urn:x:A"/></SubClassOf>', ":2: .*Class needs the attribute IRI"),
    ],
    ids=lambda value: getattr(value, "__name__", value)[:30],
)
def test_a_fault_is_named_with_its_line(read, text, message):
    with pytest.raises(InputError, match=message):
        read(text)


def test_nesting_up_to_the_limit_is_read():
    text = "Ontology: <urn:o> Class: A SubClassOf: " + "(B or C and " * 99 + "D" + ")" * 99
    assert len(read_bytes(text.encode(), "a.omn").quads) > 1000


@settings(max_examples=200, derandomize=True, deadline=None)
@given(st.sampled_from(AXIOMS), st.sampled_from([0, 1]), st.data())
def test_a_damaged_axiom_is_read_or_refused(axiom, syntax, data):
    tokens = re.findall(r"[\w:]+|\s+|.", axiom[syntax])
    place = data.draw(st.integers(0, len(tokens) - 1))
    tokens[place] = data.draw(st.sampled_from(["", "7", '"x"', "_:b", "<", "()", *tokens]))
    try:
        (functional, manchester)[syntax]("".join(tokens))
    except InputError as error:
        assert error.line


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ('{"graphs": [{"nodes": [{"id": "urn:a", "lbl": "a"}], "edges": []}]}', "OBO Graphs JSON"),
        ('{"@context": {"X": "urn:x:"}, "graphs": [{"id": "X:o", "edges": []}]}', "OBO Graphs JSON"),
        ('[{"name": "Ada"}]', "states nothing.*'name'"),
    ],
)
def test_json_that_is_not_json_ld_is_refused(text, cause):
    with pytest.raises(InputError, match=cause):
        read_bytes(text.encode(), "a.json")
