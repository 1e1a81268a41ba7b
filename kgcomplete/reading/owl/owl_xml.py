"""OWL/XML (www.w3.org/TR/owl2-xml-serialization), whose elements are named as OWL's constructs are."""

from lxml.etree import _Element as Element

from kgcomplete.model.document import Document
from kgcomplete.model.errors import InputError
from kgcomplete.model.terms import Term
from kgcomplete.reading.content import Content
from kgcomplete.reading.owl.constructs import (
    MAX_DEPTH,
    TOO_DEEP,
    Construct,
    MalformedError,
    Names,
    Part,
    construct,
    literal_term,
)
from kgcomplete.reading.owl.mapping import ENTITIES, Ontology

_XML = "{http://www.w3.org/XML/1998/namespace}"


def read_owl_xml(content: Content, root: Element) -> Document:
    names, ontology = Names(content.base), Ontology()
    if base := root.get(f"{_XML}base"):
        names.base = names.absolute(base)
    element = root
    try:
        if iris := [_iri(iri, names) for key in ("ontologyIRI", "versionIRI") if (iri := root.get(key))]:
            ontology.identify(*iris)
        for element in root.iterfind("{*}Prefix"):
            names.declare(element.get("name", ""), _required(element, "IRI"))
        for element in root:
            match _parts(element, names, depth=1):
                case [Construct("Prefix")]:
                    pass
                case [Construct() as axiom]:
                    ontology.add(axiom)
                case _:
                    raise MalformedError(f"expected an axiom, not {_name(element)}.")
    except MalformedError as error:
        raise InputError(content.name, f"invalid OWL/XML: {error}", element.sourceline) from None  # type: ignore[arg-type]
    return ontology.document(content.name, "OWL/XML", names.prefixes)


def _parts(element: Element, names: Names, depth: int) -> list[Part]:
    """What functional syntax has in the element's place."""
    if depth > MAX_DEPTH:
        raise MalformedError(TOO_DEEP)
    name, text = _name(element), element.text or ""
    if name in ENTITIES or name == "Variable":
        return [construct(name, _named_by(element, names))]
    match name:
        case "IRI":
            return [_iri(text, names)]
        case "AbbreviatedIRI":
            return [names.resource(text.strip())]
        case "Import":
            return [construct(name, _iri(text, names))]
        case "AnonymousIndividual":
            return [names.term(f"_:{_required(element, 'nodeID').removeprefix('_:')}")]
        case "Literal" if not len(element):
            datatype = element.get("datatypeIRI")
            # Here a plain literal's language is in xml:lang, so an @ in its text is only text.
            is_plain = datatype is None or datatype.endswith("#PlainLiteral")
            return [literal_term(text, None if is_plain else _iri(datatype or "", names), element.get(f"{_XML}lang"))]
    arguments: list[Part] = []
    if name.endswith("Cardinality"):
        arguments.append(_required(element, "cardinality"))
    elif name == "BuiltInAtom":
        arguments.append(_named_by(element, names))
    for child in element:
        arguments += _parts(child, names, depth + 1)
    if name == "FacetRestriction":
        return [_iri(_required(element, "facet"), names), *arguments]
    return [Construct(name, tuple(arguments))]


def _name(element: Element) -> str:
    return element.tag.rpartition("}")[2]


def _required(element: Element, attribute: str) -> str:
    value = element.get(attribute)
    if value is None:
        raise MalformedError(f"{_name(element)} needs the attribute {attribute}.")
    return value.strip()


def _named_by(element: Element, names: Names) -> Term:
    abbreviated = element.get("abbreviatedIRI")
    return names.resource(abbreviated) if abbreviated else _iri(_required(element, "IRI"), names)


def _iri(reference: str, names: Names) -> Term:
    reference = reference.strip()
    # Protégé shortens an IRI by cutting off the base, so its "/A" means base + "/A", not a path from the host.
    if reference.startswith("/") or (names.base.endswith("#") and ":" not in reference and "#" not in reference):
        reference = names.base + reference
    return names.resource(f"<{reference}>")
