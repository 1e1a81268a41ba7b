"""Keeps XML answers well-formed. Oxigraph writes whatever it is given, also what XML cannot hold."""

import io
import re
from html import unescape
from typing import IO

from kgcomplete.model.errors import RequestError

_CONTROL_BYTES = bytes(set(range(0x20)) - set(b"\t\n\r"))
NOT_XML = re.compile("[\0-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")

# RDF/XML makes an element of a property or class. If its IRI ends in no XML name, Oxigraph leaves the name empty.
_NAMELESS_CLASS = re.compile(rb'<oxprefix: xmlns:oxprefix=("[^"]*") (rdf:(?:about|nodeID)="[^"]*")>')
_NAMELESS_PROPERTY = re.compile(rb'<oxprefix: xmlns:oxprefix="([^"]*)"')


class WellFormedXml(io.RawIOBase):
    """Passes Oxigraph's XML on to `output`, or raises a RequestError. `finish` ends the document."""

    def __init__(self, output: IO[bytes], *, is_graph: bool) -> None:
        self._output = output
        self._is_graph = is_graph
        self._unchecked = b""

    def write(self, data: bytes) -> int:  # type: ignore[override]
        # The last tag is held back, because it or a character may go on in the next piece.
        whole, bracket, rest = data.rpartition(b"<")
        if bracket:
            self._pass_on(self._unchecked + whole)
            self._unchecked = bracket + rest
        else:
            self._unchecked += data
        return len(data)

    def finish(self) -> None:
        self._pass_on(self._unchecked)

    def _pass_on(self, xml: bytes) -> None:
        _check_characters(xml)
        if self._is_graph:
            xml = _with_named_elements(xml)
        self._output.write(xml.replace(b"\r", b"&#13;"))  # A parser would read a raw one as a line feed.


def _check_characters(xml: bytes) -> None:
    # Scanning the bytes is many times faster than searching the text. In UTF-8, U+FFFE and U+FFFF begin with EF.
    if b"\xef" not in xml and not any(map(xml.__contains__, _CONTROL_BYTES)):
        return
    text = xml.decode()
    if found := NOT_XML.search(text):
        before = unescape(text[: found.start()].rpartition(">")[2])[-40:]
        raise RequestError(
            f"XML cannot hold the character U+{ord(found[0]):04X}, which the answer has after {before!r}."
            " Ask for another format."
        )


def _with_named_elements(xml: bytes) -> bytes:
    if b"<xmlns:" in xml:
        raise RequestError("RDF/XML cannot state a term of http://www.w3.org/2000/xmlns/. Ask for another format.")
    if b"oxprefix:" not in xml:
        return xml
    xml = _NAMELESS_CLASS.sub(rb"<rdf:Description \2><rdf:type rdf:resource=\1/>", xml)
    if found := _NAMELESS_PROPERTY.search(xml):
        raise RequestError(
            f"RDF/XML cannot state the property <{unescape(found[1].decode())}>, which does not end in an XML name."
            " Ask for another format."
        )
    return xml.replace(b"</oxprefix:>", b"</rdf:Description>")
