"""Bad data is named, and costs no more than its job needs."""

import pytest

from kgcomplete.model.errors import LimitError
from kgcomplete.model.proof import MOST_CLASHES
from kgcomplete.publishing import known

XSD = "http://www.w3.org/2001/XMLSchema#"


@pytest.mark.parametrize(
    ("axiom", "fact", "named"),
    [
        (":mbox a owl:InverseFunctionalProperty .", ':e{n} :mbox "" ; :name "{n}" .', r'identifies.*mbox>.*""'),
        (":owner a owl:FunctionalProperty .", ":unknown :owner :e{n} .", "one value.*owner>.*unknown>"),
        (":Person owl:hasKey (:id) .", ":e{n} a :Person ; :id 0 .", 'key.*id>.*"0"'),
        (":before a owl:TransitiveProperty .", ":e{n} :before :e{next} .", "transitive.*before>"),
    ],
)
def test_an_explosion_is_refused_by_the_name_of_its_cause(kb, make, monkeypatch, axiom, fact, named):
    monkeypatch.setattr(known, "_ALWAYS_ALLOWED", 1000)
    with pytest.raises(LimitError, match=named):
        make.load(kb, axiom + "".join(fact.format(n=n, next=n + 1) for n in range(400)))
    assert kb.generation.sources == []


def test_many_values_of_a_functional_property_give_a_few_clashes(kb, make):
    readings = ", ".join(map(str, range(30_000)))
    make.load(kb, f":reading a owl:FunctionalProperty . :sensor :reading {readings} . :other :reading 1, 2 .")
    findings = kb.check()
    assert [proof.triple[0] for proof in findings.clashes].count(make.iri("sensor")) == MOST_CLASHES
    assert len(findings.clashes) == MOST_CLASHES + 1 and "There are more" in str(findings)


@pytest.mark.parametrize(
    ("text", "datatype"),
    [
        ("-5", "nonNegativeInteger"),
        ("300", "byte"),
        ("0", "positiveInteger"),
        ("3000000000", "int"),
        ("inf", "double"),
        ("2020-01-01T00:00:00", "dateTimeStamp"),
    ],
)
def test_an_ill_typed_literal_never_becomes_a_valid_one(kb, make, text, datatype):
    make.load(kb, f':bob :has "{text}"^^xsd:{datatype} ; :age "05"^^xsd:byte .')
    [clash] = kb.check().clashes
    assert clash.premises[0].triple[2] == f'"{text}"^^<{XSD}{datatype}>' and f"xsd:{datatype}" in clash.tree()
    assert kb.query(f"ASK {{ :bob :age 5 ; :has ?v FILTER(DATATYPE(?v) = xsd:{datatype} && !isNumeric(?v)) }}")
