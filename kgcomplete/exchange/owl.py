"""Guesses as an ontology in RDF/XML, each an axiom annotated with its confidence, method and reason."""

import re
from collections.abc import Iterator
from functools import lru_cache
from html import escape

from kgcomplete.exchange.selection import Selection
from kgcomplete.model.errors import RequestError
from kgcomplete.model.terms import Term, datatype_of, is_iri, is_resource, language_of, text_of
from kgcomplete.model.vocabulary import BUILT_IN, PREFIXES, SUBCLASS, TYPE, term
from kgcomplete.query.xml import NOT_XML

_KGC = PREFIXES["kgc"]
_HEAD = f"""<?xml version="1.0" encoding="UTF-8"?>
<rdf:RDF xmlns:rdf="{PREFIXES["rdf"]}" xmlns:owl="{PREFIXES["owl"]}" xmlns:kgc="{_KGC}">
<owl:Ontology rdf:about="{_KGC}inferred"/>
<owl:AnnotationProperty rdf:about="{_KGC}confidence"/>
<owl:AnnotationProperty rdf:about="{_KGC}method"/>
<owl:AnnotationProperty rdf:about="{_KGC}reason"/>
"""
_DECIMAL = PREFIXES["xsd"] + "decimal"

#: OWL tools need to be told what the subject and the object of an axiom are.
_KINDS = {
    TYPE: ("NamedIndividual", "Class"),
    SUBCLASS: ("Class", "Class"),
    term("owl:equivalentClass"): ("Class", "Class"),
}
_INDIVIDUALS = ("NamedIndividual", "NamedIndividual")


def write_owl(selection: Selection) -> Iterator[str]:
    return _axioms(selection, {predicate: _element(predicate) for predicate in selection.predicates()})


def _element(predicate: Term) -> tuple[str, str]:
    """An element's local name and its namespace."""
    name = re.search(r"[A-Za-z_][A-Za-z0-9_.-]*$", predicate[1:-1])
    if not name:
        raise RequestError(f"RDF/XML cannot state {predicate}, which does not end in an XML name. Use another format.")
    return name[0], escape(predicate[1 : name.start() + 1])


def _axioms(selection: Selection, elements: dict[Term, tuple[str, str]]) -> Iterator[str]:
    database = selection.generation.database
    annotating = {p for p in elements if database.query(f"ASK {{ {p} a {term('owl:AnnotationProperty')} }}")}
    declared: set[tuple[str, Term]] = set()
    subject, value = lru_cache(1 << 18)(_subject), lru_cache(1 << 18)(_value)
    yield _HEAD
    for guess in selection:
        s, p, o = guess.triple
        subject_kind, object_kind = _KINDS.get(p, _INDIVIDUALS)
        property_kind = "ObjectProperty" if is_resource(o) else "DatatypeProperty"
        if p in annotating:
            property_kind = "AnnotationProperty"
        for kind, entity in ((subject_kind, s), (property_kind, p), (object_kind, o)):
            if (kind, entity) not in declared:
                declared.add((kind, entity))
                if is_iri(entity) and not entity.startswith(BUILT_IN):
                    yield f"<owl:{kind} {subject(entity)}/>\n"
        name, namespace = elements[p]
        yield f"""<rdf:Description {subject(s)}>
  <p:{name} xmlns:p="{namespace}"{value(o)}</p:{name}>
</rdf:Description>
<owl:Axiom>
  <owl:annotatedSource{value(s)}</owl:annotatedSource>
  <owl:annotatedProperty{value(p)}</owl:annotatedProperty>
  <owl:annotatedTarget{value(o)}</owl:annotatedTarget>
  <kgc:confidence rdf:datatype="{_DECIMAL}">{guess.confidence:g}</kgc:confidence>
  <kgc:method rdf:resource="{_KGC}{guess.method}"/>
  <kgc:reason>{_text(guess.reason)}</kgc:reason>
</owl:Axiom>
"""
    yield "</rdf:RDF>\n"


def _subject(resource: Term, attribute: str = "about") -> str:
    return f'rdf:{attribute}="{escape(resource[1:-1])}"' if is_iri(resource) else f'rdf:nodeID="{resource[2:]}"'


def _value(value: Term) -> str:
    """The end of a property's opening tag, and its content."""
    if is_resource(value):
        return f" {_subject(value, 'resource')}>"
    if datatype := datatype_of(value):
        return f' rdf:datatype="{escape(datatype[1:-1])}">{_text(text_of(value))}'
    language = f' xml:lang="{language_of(value)}"' if language_of(value) else ""
    return f"{language}>{_text(text_of(value))}"


def _text(text: str) -> str:
    escaped = escape(text, quote=False)
    return escaped if text.isprintable() else NOT_XML.sub("\ufffd", escaped).replace("\r", "&#13;")
