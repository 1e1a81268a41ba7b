import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import kgcomplete
from kgcomplete.methods.descriptions import Descriptions
from kgcomplete.methods.features import Features
from kgcomplete.methods.text import head_noun, words
from kgcomplete.methods.types.reasons import speaks_for
from kgcomplete.model.matrices import row_of


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("HTTPServerErrors", ["http", "server", "error"]),
        ("Cities, foxes and glass_boxes", ["city", "fox", "and", "glass", "box"]),
        ("physics of a virus species", ["physics", "of", "a", "virus", "species"]),
        ("Åland 東京", ["åland", "東", "京"]),
    ],
)
def test_words(text, expected):
    assert words(text) == expected


@pytest.mark.parametrize(
    ("name", "head"),
    [("Central Bank of Chile", "bank"), ("BirdOfPrey", "bird"), ("Mercury (planet)", "mercury"), ("…", "")],
)
def test_head_noun(name, head):
    assert head_noun(name) == head


@settings(derandomize=True, max_examples=100)
@given(st.text())
def test_a_head_noun_is_one_of_the_words(text):
    assert head_noun(text) in {"", *words(text)}


def test_numbers_and_dates_are_shared_by_size_and_decade(kb, tmp_path):
    (tmp_path / "a.ttl").write_text("""
        PREFIX : <http://example.org/> PREFIX xsd: <http://www.w3.org/2001/XMLSchema#>
        :x :mass 130 ; :born "1984-02-01"^^xsd:date ; :odd "NaN"^^xsd:double, 1e308, -0.0 .
        :y :mass 250.5 ; :born "1989"^^xsd:gYear .
        :z :mass 3 ; :born "1601"^^xsd:gYear .""")
    kb.load(tmp_path / "a.ttl")
    graph = kb.generation.snapshot
    features, x = Features.fit(graph), graph.terms.id("<http://example.org/x>")
    columns = {
        features.clause(graph, column): column
        for column in row_of(features.present(graph.derive(Descriptions)), x).tolist()
    }
    assert {"its 'mass' is between 128 and 256", "its 'born' is in the 1980s"} <= set(columns)
    [(_, _, mass)] = graph.terms.decode(features.evidence(graph, x, [columns["its 'mass' is between 128 and 256"]]))
    assert mass.startswith('"130"')


def test_reasons_for_types_skip_what_is_incidental(demo_store):
    graph = kgcomplete.open(demo_store).generation.snapshot
    features, ex = Features.fit(graph), "<http://example.org/animals#{}>".format
    lynx, predator = graph.terms.ids([ex("lynx"), ex("Predator")]).tolist()
    columns = row_of(features.present(graph.derive(Descriptions)), lynx).tolist()
    telling = {features.clause(graph, c): speaks_for(graph, features, c, lynx, predator) for c in columns}
    assert telling["its text says 'prey'"] and telling["it has a value for 'preys on'"]
    assert not telling["it has a value for 'continent'"]
    legible = {features.kinds[c] for c in range(len(features.keys)) if features.is_legible(graph, c)}
    assert "word" in legible and not legible & {"ending", "shape"}
