"""What the random ontologies of test_oracles.py do not reach."""

import pytest

from kgcomplete.deduction import check, engine, join, prove
from kgcomplete.deduction.theory import Theory
from kgcomplete.model.errors import LimitError
from tests.deduction.graphs import known, snapshot, some, triple, triples


def entailed(turtle):
    graph = snapshot(turtle)
    return set(graph.terms.decode(graph.entailed))


@pytest.mark.parametrize(
    ("turtle", "expected"),
    [
        ("", ""),
        (
            ":A a owl:Class ; rdfs:subClassOf owl:Thing . :x a :A . :p a owl:ObjectProperty ; rdfs:domain owl:Thing .",
            "",
        ),
        (":A rdfs:subClassOf :B . :B rdfs:subClassOf :A .", ":A owl:equivalentClass :B . :B owl:equivalentClass :A ."),
        (':p rdfs:domain :D ; rdfs:range :R ; owl:inverseOf :q ; a owl:SymmetricProperty . :x :p "y" .', ":x a :D ."),
        (':p a owl:FunctionalProperty . :x :p :y, "y" .', ""),
        (":Oak a :Species ; rdfs:subClassOf :Tree . :x a :Oak .", ":x a :Tree ."),
        (":p rdfs:subPropertyOf [ owl:inverseOf :q ] . :x :p :y .", ":y :q :x ."),
        (":kindOf rdfs:subPropertyOf rdfs:subClassOf . :A :kindOf :B . :x a :A .", ":A rdfs:subClassOf :B . :x a :B ."),
        (":x wdt:P31 :A . :A wdt:P279 :B . :a skos:broader :b . :b skos:broader :c .", ""),
        (f"{some(':age', 'xsd:integer')} rdfs:subClassOf :A . :x :age 3 . :y :age 3.5 .", ":x a :A ."),
        (":A owl:disjointUnionOf ( :B ) . :x a :B .", ":B rdfs:subClassOf :A . :x a :A ."),
        (
            ":A owl:equivalentClass [ owl:onProperty :p ; owl:hasSelf true ] . :x :p :x . :y a :A .",
            ":x a :A . :y :p :y .",
        ),
        (":A owl:intersectionOf _:a . _:a rdf:first :B ; rdf:rest _:a . :x a :A .", ""),
        (
            ":A rdfs:subClassOf _:a . _:a owl:onProperty :p ; owl:someValuesFrom _:a .",
            "",
        ),
    ],
)
def test_exactly_this_follows(turtle, expected):
    assert entailed(turtle) == set(triples(expected)) - set(triples(turtle))


@pytest.mark.parametrize(
    ("below", "above", "axioms"),
    [
        (some(":p", ":C"), ":D", ":p rdfs:subPropertyOf :q . :q rdfs:domain :D ."),
        (some(":p", ":C"), some(":p", ":D"), ":p rdfs:range :D ."),
        (some(":p", ":C"), some(":p", "owl:Thing"), ""),
        ("[ owl:onProperty :p ; owl:minQualifiedCardinality 2 ; owl:onClass :C ]", some(":p", ":C"), ""),
        ("[ owl:onProperty :p ; owl:hasValue :x ]", some(":p", ":C"), ":x a :C ."),
        (
            "[ owl:onProperty :p ; owl:hasValue 1 ]",
            "[ owl:onProperty :q ; owl:hasValue 1 ]",
            ":p rdfs:subPropertyOf :q .",
        ),
        ("[ owl:oneOf ( :x ) ]", ":C", ":x a :C ."),
        (":C", some(":p", ":C"), ":p a owl:ReflexiveProperty ."),
        (some(":p", some(":q", some(":r", ":C"))), some(":s", ":C"), ":s owl:propertyChainAxiom ( :p :q :r ) ."),
        ("[ owl:intersectionOf ( :C :D :E :F ) ]", "[ owl:intersectionOf ( :F :C :E ) ]", ""),
    ],
)
def test_classes_are_classified_through_their_definitions(below, above, axioms):
    graph = snapshot(f":A owl:equivalentClass {below} . :B owl:equivalentClass {above} . {axioms}")
    assert prove(graph, triple(":A rdfs:subClassOf :B")).premises
    assert prove(graph, triple(":B rdfs:subClassOf :A")) is None


@pytest.mark.parametrize(
    ("turtle", "rule"),
    [
        (":x a owl:Nothing .", "cls-nothing2"),
        (":x a [ owl:onProperty :p ; owl:qualifiedCardinality 1 ; owl:onDataRange xsd:int ] ; :p 1, 2 .", "dt-diff"),
        (":x a [ owl:onProperty :p ; owl:qualifiedCardinality 1 ; owl:onDataRange xsd:int ] ; :p 1, '2' .", None),
        (":A owl:disjointUnionOf ( :B :C ) . :x a :B, :C .", "cax-adc"),
        ("[] a owl:AllDisjointProperties ; owl:members ( :p :q :r ) . :x :p :y ; :r :y .", "prp-adp"),
        ("[] a owl:AllDifferent ; owl:distinctMembers ( :x :y :z ) . :x owl:sameAs :z .", "eq-diff2"),
        ("[] owl:sourceIndividual :x ; owl:assertionProperty :p ; owl:targetValue 1 . :x :p 1.0 .", "prp-npa2"),
        (":p a owl:FunctionalProperty . :x :p 1, 2 .", "dt-diff"),
        (":p a owl:FunctionalProperty . :x :p 1, 1.0, '01'^^xsd:byte .", None),
        (
            ":p a owl:FunctionalProperty . :x :p '2020-01-01T12:00:00Z'^^xsd:dateTime ."
            ":x :p '2020-01-01T13:00:00+01:00'^^xsd:dateTime .",
            None,
        ),
        (":p a owl:FunctionalProperty . :x :p 'a'^^:code, 'b'^^:code .", None),
        (":x :p 'many'^^xsd:integer .", "dt-not-type"),
        (":x :p '300'^^xsd:byte .", "dt-not-type"),
        (":x :p '2023-02-30T00:00:00'^^xsd:dateTime .", "dt-not-type"),
        (":x :p '2023-02-30'^^xsd:date, '-0044-03-15T24:00:00'^^xsd:dateTime, 'INF'^^xsd:float .", None),
        (":p rdfs:range xsd:nonNegativeInteger . :x :p -1 .", "dt-not-type"),
        (":p rdfs:range xsd:integer . :x :p 'one' .", "dt-not-type"),
        (":p rdfs:range xsd:nonNegativeInteger, xsd:decimal, rdfs:Literal, :Class . :x :p 7 .", None),
    ],
)
def test_a_clash_is_reported_once(turtle, rule):
    assert [clash.rule for clash in check(snapshot(turtle)).clashes] == [rule] * bool(rule)


def test_a_path_is_proved_in_one_step_by_the_shortest_way():
    path = "".join(f":C{i} rdfs:subClassOf :C{i + 1} . " for i in range(30))
    graph = snapshot(f"{path} :x a :C0 . :C1 rdfs:subClassOf :C29 . :C30 rdfs:label 'top class' .")
    assert prove(graph, triple(":x a :C30")).tree(lambda stated: ["file"]).splitlines() == [
        "x is an instance of top class  [cax-sco: a member of a class is in its superclasses]",
        "  x is an instance of C0  [file]",
        "  C0 is a subclass of C1  [file]",
        "  C1 is a subclass of C29  [file]",
        "  C29 is a subclass of top class  [file]",
    ]
    assert prove(graph, triple(":x a :C0")).premises == ()
    assert prove(graph, triple(":x a :Unheard")) is None


def test_many_names_for_one_thing_are_all_merged():
    facts = entailed(":id a owl:InverseFunctionalProperty ." + "".join(f":x{i} :id 7 ; :n {i} ." for i in range(20)))
    assert len(facts) == 2 * 20 * 19


def test_copies_of_an_expression_cost_no_more_than_one():
    graph = snapshot("".join(f":C{i} rdfs:subClassOf {some(':p', ':D')} ." for i in range(200)))
    assert len(graph.derive(Theory.of).closure) < len(graph.asserted)


def test_working_in_chunks_changes_nothing(monkeypatch):
    turtle = ":p a owl:TransitiveProperty, owl:SymmetricProperty ." + "".join(
        f":x{i} :p :x{i // 3} ." for i in range(20)
    )
    whole = known(snapshot(turtle))
    monkeypatch.setattr(join, "_CHUNK", 16)
    monkeypatch.setattr(engine, "_MOST_PENDING", 16)
    assert known(snapshot(turtle)) == whole
    assert len(whole) == 2 + 20 * 20


def test_too_many_consequences_are_refused(monkeypatch):
    monkeypatch.setattr(engine, "MOST_FACTS", 100)
    with pytest.raises(LimitError, match="More than 100 facts would follow"):
        snapshot(":p a owl:TransitiveProperty ." + "".join(f":x{i} :p :x{i + 1} ." for i in range(20)))


def test_axioms_beyond_the_profiles_are_counted():
    graph = snapshot(f"""
        :A rdfs:subClassOf [ owl:unionOf ( :B :C ) ], {some(":p", "[ owl:unionOf ( :C :D ) ]")}, {some(":p", ":B")} .
        [ owl:unionOf ( :B :C ) ] rdfs:subClassOf :E .
        :F owl:equivalentClass [ owl:onProperty :p ; owl:allValuesFrom :B ] .
        :G rdfs:subClassOf [ owl:onProperty :p ; owl:maxCardinality 2 ], [ owl:onProperty :q ; owl:maxCardinality 1 ] .
        :H owl:intersectionOf :notAList .
        [] a <http://www.w3.org/2003/11/swrl#Imp> .
    """)
    assert check(graph).unused == {
        "owl:unionOf as a superclass": 2,
        "owl:allValuesFrom as a subclass": 1,
        "a cardinality above 1": 1,
        "an empty or broken list": 1,
        "a SWRL rule": 1,
    }
