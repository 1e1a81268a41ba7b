"""An answer reaches the client unchanged, or is refused with the cause."""

import io
from xml.etree import ElementTree

import pyoxigraph as ox
import pytest
import rdflib
from hypothesis import example, given, settings
from hypothesis import strategies as st
from werkzeug.exceptions import NotAcceptable

from kgcomplete.model.errors import RequestError
from kgcomplete.query.results import serialise
from kgcomplete.query.xml import WellFormedXml
from kgcomplete.web.negotiation import negotiate

ROWS, GRAPH = "SELECT ?o { ?s ?p ?o }", "CONSTRUCT WHERE { ?s ?p ?o }"


def answer(turtle, query, format):
    store = ox.Store()
    store.load(turtle, ox.RdfFormat.TURTLE)
    return serialise(store.query(query), format)


def fits_xml(character):
    return character in "\t\n\r" or (character >= " " and character not in "\ufffe\uffff")


@settings(derandomize=True, deadline=None, max_examples=60)
@given(st.text(st.sampled_from('\r\n\t <>&]"é\ufffd\ufffe\x0b\x00\x85\u2028😀a'), min_size=1, max_size=5))
@example("Monday\r\nTuesday")
@example('<oxprefix: xmlns:oxprefix="a"></oxprefix:><xmlns:')
def test_text_comes_through_xml_or_is_refused(text):
    turtle = f"<urn:s> <urn:p> {ox.Literal(text)} ."
    for query, element in (ROWS, "literal"), (GRAPH, "p"):
        if all(map(fits_xml, text)):
            assert ElementTree.fromstring(answer(turtle, query, "xml")).find(f".//{{*}}{element}").text == text
        else:
            with pytest.raises(RequestError, match=r"XML cannot hold the character U\+"):
                answer(turtle, query, "xml")


def test_xml_may_arrive_in_any_pieces():
    def bytewise(xml):
        output = io.BytesIO()
        checked = WellFormedXml(output, is_graph=True)
        for byte in xml.encode():
            checked.write(bytes([byte]))
        checked.finish()
        return output.getvalue().decode()

    assert bytewise("<a>\ufffd\r</a>") == "<a>\ufffd&#13;</a>"
    with pytest.raises(RequestError, match=r"U\+FFFF, which the answer has after 'plan'"):
        bytewise("<a>plan\uffff</a>")


def test_rdf_xml_states_a_class_that_ends_in_a_number():
    turtle = "".join(f"<urn:s{n}> a <http://example.org/?a&id={n}> . [] a <http://example.org/7> ." for n in range(200))
    read = rdflib.Graph().parse(data=answer(turtle, GRAPH, "xml"), format="xml")
    assert len(read) == 400
    assert set(read.objects(rdflib.URIRef("urn:s9"))) == {rdflib.URIRef("http://example.org/?a&id=9")}


@pytest.mark.parametrize(
    ("rest", "format", "cause"),
    [
        ("<http://example.org/42> 1", "xml", "<http://example.org/42>, which does not end in an XML name"),
        ("<http://example.org/p/> []", "xml", "does not end in an XML name"),
        ("<http://www.w3.org/2000/xmlns/a> 1", "xml", "cannot state a term"),
        ("<http://www.w3.org/1999/02/22-rdf-syntax-ns#li> 1", "xml", "reserved"),
        ("<urn:p> <<( <urn:a> <urn:b> <urn:c> )>>", "json", "JSON-LD: it holds a triple term"),
    ],
)
def test_what_a_syntax_cannot_state_is_named(rest, format, cause):
    with pytest.raises(RequestError, match=cause):
        answer(f"<urn:s> {rest} .", GRAPH, format)


@pytest.mark.parametrize(
    ("accept", "format"),
    [
        ("text/html, image/gif, image/jpeg, *; q=.2, */*; q=.2", "json"),
        ("*", "json"),
        (" ", "json"),
        ("text/csv;q=.5, application/xml;q=.25", "csv"),
        ("application/xml;q=0.9,, TEXT/CSV; charset=utf-8; Q=1.", "csv"),
        ("text/*;q=.3, text/csv;q=0", "tsv"),
    ],
)
def test_accept_headers_as_clients_write_them(accept, format):
    assert negotiate(accept, False)[0] == format


def test_a_weight_of_zero_refuses():
    with pytest.raises(NotAcceptable):
        negotiate("image/png, */*;q=.0", False)
