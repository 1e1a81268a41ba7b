"""Which rows of a query are marked, and which guesses they lead to."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from kgcomplete.api.preview import Inspection
from kgcomplete.model.terms import local_name
from kgcomplete.model.view import View

LYNX, WOLF, ZEBRA = "lynx type Predator", "wolf habitat tundra", "zebra habitat forest"


def behind_the_marks(kb, query):
    """For each marked row, its guesses."""
    inspection = Inspection(kb.generation, query, View.of(True))
    marked = [row for row in inspection.preview().rows if row.rating != 1]
    found = [inspection.grounds([cell or "" for cell in row.cells]).guesses for row in marked]
    return sorted(sorted(" ".join(map(local_name, guess.triple)) for guess in guesses) for guesses in found)


@pytest.mark.parametrize(
    ("query", "expected"),
    [
        ("SELECT ?n { [] a z:Predator ; rdfs:label ?n }", [[LYNX]]),
        ("SELECT ?n { _:x a z:Predator . _:x rdfs:label ?n }", [[LYNX]]),
        ("SELECT ?n ?p { ?a rdfs:label ?n ; z:habitat/rdfs:label ?p }", [[WOLF], [ZEBRA]]),
        ("SELECT ?n ?p { ?a rdfs:label ?n ; z:habitat [ rdfs:label ?p ] }", [[WOLF], [ZEBRA]]),
        ("SELECT ?a { z:tundra ^z:habitat ?a }", [[WOLF]]),
        ("SELECT ?a { ?a (z:married|z:habitat)+ z:tundra }", [[WOLF]]),
        ("SELECT ?p { z:wolf ?p z:tundra, ?o ; rdfs:label 'grey wolf' . FILTER(?o != z:forest) }", [[WOLF]]),
        ("SELECT (UCASE(?n) AS ?loud) { ?a a z:Predator ; rdfs:label ?n }", [[LYNX]]),
        ("SELECT ?a ?h { ?a a z:Cat OPTIONAL { ?a z:married ?h } }", [["lynx type Cat"]]),
        ("SELECT ?a { { ?a a z:Predator } UNION { ?a z:habitat z:tundra } }", [[LYNX], [WOLF]]),
        ("SELECT ?a ?k { { ?a a z:Predator BIND(1.5 AS ?k) } UNION { ?a a ?k ; z:married 2.5 } }", [[LYNX]]),
        ("SELECT ?n { ?a rdfs:label ?n FILTER EXISTS { ?a z:habitat z:tundra } }", [[WOLF]]),
        ("SELECT ?a { ?a a z:Predator FILTER NOT EXISTS { ?a a z:Grazer } MINUS { ?a a z:Dog } }", [[LYNX]]),
        ("SELECT ?n { { SELECT ?n { ?a a z:Predator ; rdfs:label ?n } } }", [[LYNX]]),
        ("SELECT ?h (COUNT(*) AS ?n) { ?a z:habitat ?h } GROUP BY ?h", [[WOLF], [ZEBRA]]),
        ("SELECT ?k (COUNT(*) AS ?n) { ?a z:habitat ?h } GROUP BY (STR(?h) AS ?k)", [[WOLF], [ZEBRA]]),
        ("SELECT ?h { ?a z:habitat ?h } VALUES ?a { z:wolf }", [[WOLF]]),
        ("PREFIX y: <urn:zoo:> SELECT * { GRAPH kgc:inferred { y:lynx y:habitat ?h } }", [["lynx habitat tundra"]]),
        ("SELECT ?a (STRUUID() AS ?id) (NOW() AS ?t) { ?a a z:Predator } ORDER BY RAND() LIMIT 9", [[LYNX]]),
        ("CONSTRUCT { ?a z:is [ z:a z:Hunter ] } { ?a a z:Predator }", [[LYNX], [LYNX]]),
        ("DESCRIBE z:wolf LIMIT 1", [[WOLF]]),
        ("ASK { FILTER NOT EXISTS { z:wolf z:habitat z:tundra } }", [[]]),
    ],
)
def test_the_guesses_behind_each_marked_row(small_zoo, query, expected):
    assert behind_the_marks(small_zoo, query) == expected


def test_a_random_choice_of_known_rows_is_not_marked(small_zoo):
    query = "SELECT * { ?a rdfs:label ?n . ?b rdfs:label ?m BIND(RAND() AS ?r) FILTER(?r < 0.5) }"
    assert {row["_confidence"] for row in small_zoo.query(query, plausible=True, annotate=True)} == {1}


PATTERN = st.tuples(
    st.sampled_from(["?a", "?b", "z:lynx", "[]"]),
    st.sampled_from(["a", "z:habitat", "^z:habitat", "rdfs:subClassOf", "z:habitat/^z:habitat", "a/rdfs:subClassOf"]),
    st.sampled_from(["?b", "?c", "[]", "z:Predator"]),
).map(" ".join)


@given(st.lists(PATTERN, min_size=1, max_size=2), st.sampled_from(["?a", "?b", "?a ?c"]))
@settings(max_examples=40, derandomize=True, deadline=None)
def test_in_a_join_exactly_the_marked_rows_have_guesses_behind_them(small_zoo, patterns, columns):
    query = f"SELECT {columns} {{ {' . '.join(patterns)} }}"
    inspection = Inspection(small_zoo.generation, query, View.of(True))
    preview = inspection.preview()
    marked = {tuple(row.cells) for row in preview.rows if row.rating != 1}
    for cells in set() if preview.cut else {tuple(row.cells) for row in preview.rows}:
        assert bool(inspection.grounds([cell or "" for cell in cells]).guesses) == (cells in marked)
