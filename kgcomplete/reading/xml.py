"""RDF/XML and OWL/XML. An XML library reads them first: it knows encodings and entities, and notices truncation."""

import re
from collections.abc import Iterator
from io import BytesIO
from itertools import chain, islice

import pyoxigraph as ox
from lxml import etree
from lxml.etree import _Element as Element

from kgcomplete.model.document import Document
from kgcomplete.model.errors import InputError
from kgcomplete.model.vocabulary import PREFIXES
from kgcomplete.reading.content import Content
from kgcomplete.reading.owl.owl_xml import read_owl_xml
from kgcomplete.reading.quads import number_quads

_RDF = f"{{{PREFIXES['rdf']}}}"
_ELEMENTS_A_BATCH = 20_000


def read_xml(content: Content) -> Document:
    elements = parse_elements(content)
    root = next(elements)
    if root.tag in (f"{{{PREFIXES['owl']}}}Ontology", "Ontology") and not any(_RDF in key for key in root.keys()):  # noqa: SIM118
        for _ in elements:
            pass
        return read_owl_xml(content, root)
    if PREFIXES["rdf"] not in root.nsmap.values():
        raise InputError(content.name, f"this XML is neither RDF nor OWL: its root is {root.tag[:200]}.", 1)
    terms, quads = number_quads(chain.from_iterable(_triples(batch, content) for batch in _batches(root, elements)))
    prefixes = {prefix or "": iri for prefix, iri in root.nsmap.items() if prefix != "xml"}
    return Document(content.name, "RDF/XML", terms, quads, prefixes=prefixes)


def parse_elements(content: Content) -> Iterator[Element]:
    """Each element as it opens. libxml2 limits entity expansion and depth, and is told to open nothing else."""
    options = {"resolve_entities": "internal", "huge_tree": True, "remove_comments": True, "remove_pis": True}
    try:
        for _, element in etree.iterparse(BytesIO(content.data), events=("start",), **options):
            yield element
    except etree.XMLSyntaxError as error:
        cause = re.sub(r",? (see xmlCtxt|use XML_PARSE|line \d+, column).*", "", error.msg, flags=re.DOTALL)
        raise InputError(content.name, f"invalid XML: {cause.strip()}", error.lineno) from None


def _line_at(root: Element, serialised: bytes, offset: int) -> int | None:
    """The line in the source of the last element that opens before `offset` in its serialised tree."""
    opened = serialised.count(b"<", 0, offset) - serialised.count(b"</", 0, offset + 1)
    line: int | None = next(islice(root.iter(), max(opened - 1, 0), None), root).sourceline  # type: ignore[assignment]
    return line


def _batches(root: Element, elements: Iterator[Element]) -> Iterator[Element]:
    """Small documents with the same statements, so that the whole tree is never in memory."""
    for number, _ in enumerate(elements, 1):
        if number % _ELEMENTS_A_BATCH == 0 and root.tag == f"{_RDF}RDF":
            batch = etree.Element(root.tag, dict(root.items()), root.nsmap)  # type: ignore[arg-type]
            batch.extend(list(root)[:-1])
            yield batch
    yield root


def _triples(root: Element, content: Content) -> list[ox.Quad]:
    for element in root.iterfind(f".//*[@{_RDF}ID]"):
        if _is_node(element):  # Well-known ontologies repeat an rdf:ID, or use one that is not an XML name.
            element.set(f"{_RDF}about", f"#{element.get(f'{_RDF}ID')}")
            del element.attrib[f"{_RDF}ID"]
    serialised = etree.tostring(root, encoding="utf-8")
    try:
        return list(ox.parse(serialised, ox.RdfFormat.RDF_XML, base_iri=content.base))
    except SyntaxError as error:
        line = _line_at(root, serialised, _offset_of_fault(serialised, content.base))
        raise InputError(content.name, f"invalid RDF/XML: {error.msg[:300]}", line) from None


def _is_node(element: Element) -> bool:
    """RDF/XML alternates nodes and properties, except under an rdf:parseType."""
    is_node = True
    for ancestor in reversed(list(element.iterancestors())):
        parse_type = ancestor.get(f"{_RDF}parseType")
        if parse_type not in (None, "Resource", "Collection"):
            return False
        is_node = ancestor.tag == f"{_RDF}RDF" or (not is_node and parse_type != "Resource")
    return is_node


def _offset_of_fault(serialised: bytes, base: str) -> int:
    """Oxigraph's errors in RDF/XML have no position, so it is fed again, a byte at a time."""

    class Trickle(BytesIO):
        def read(self, size: int | None = -1, /) -> bytes:
            return super().read(1)

    stream = Trickle(serialised)
    try:
        list(ox.parse(stream, ox.RdfFormat.RDF_XML, base_iri=base))
    except SyntaxError:
        return stream.tell() - 1
    return 0
