import pytest

from kgcomplete.methods.background import as_stated, borrowed

PREFIXES = """
PREFIX : <http://ours.example/>
PREFIX bg: <http://theirs.example/>
PREFIX owl: <http://www.w3.org/2002/07/owl#>
PREFIX rdfs: <http://www.w3.org/2000/01/rdf-schema#>
PREFIX skos: <http://www.w3.org/2004/02/skos/core#>
"""
CATS = ("lion", "tiger", "lynx", "ocelot", "serval", "margay", "caracal")
OUR_CATS = "".join(f":{cat} a :Cat . " for cat in CATS)
THEIR_CATS = "".join(f'bg:{cat} a bg:Taxon ; rdfs:comment "wild" . ' for cat in CATS)
CAR = 'bg:q1 a bg:Brand ; rdfs:label "Jaguar" ; rdfs:comment "a maker of luxury cars" .'
CAT = 'bg:q2 a bg:Taxon ; rdfs:label "Jaguar (animal)" ; rdfs:comment "spotted" .'


@pytest.fixture
def link(kb, tmp_path):
    def load(ours, theirs):
        for name, text in (("ours.ttl", ours), ("theirs.ttl", theirs)):
            (tmp_path / name).write_text(PREFIXES + text)
            kb.load(tmp_path / name, background=name == "theirs.ttl")
        return kb.generation.snapshot

    return load


def comments(graph, name):
    thing = graph.terms.id(f"<http://ours.example/{name}>")
    return [graph.label(o) for s, p, o in borrowed(graph) if s == thing and graph.label(p) == "comment"]


@pytest.mark.parametrize(
    ("ours", "theirs"),
    [
        (":x owl:sameAs bg:q2 .", ""),
        (":x skos:exactMatch bg:q2 .", ""),
        ("", "bg:q2 owl:sameAs :x ."),
        (':x rdfs:label "jaguars" .', ""),
        (':x rdfs:label "Panthera onca" .', 'bg:q2 skos:altLabel "panthera onca" .'),
        ("", ':x rdfs:comment "spotted" .'),
    ],
)
def test_each_kind_of_link_lends_the_description(link, ours, theirs):
    assert comments(link(":x a :Cat ." + ours, CAT + theirs), "x") == ["spotted"]


def test_a_stated_link_beats_a_label(link):
    assert comments(link(":jaguar a :Cat ; owl:sameAs bg:q2 .", CAR + CAT), "jaguar") == ["spotted"]


def test_an_ambiguous_label_takes_the_type_of_its_peers(link):
    assert comments(link(OUR_CATS + ":jaguar a :Cat .", THEIR_CATS + CAR + CAT), "jaguar") == ["spotted"]


def test_without_peers_the_best_described_sense_wins(link):
    assert comments(link(":jaguar a :Cat .", CAR + CAT), "jaguar") == ["a maker of luxury cars"]


def test_a_lone_sense_of_the_wrong_type_is_refused(link):
    assert comments(link(OUR_CATS + ":jaguar a :Cat .", THEIR_CATS + CAR), "jaguar") == []


def test_serial_numbers_are_not_names(link):
    assert not len(borrowed(link(":q2 a :Cat .", 'bg:q2 rdfs:comment "spotted" .')))


def test_only_the_preferred_language_is_borrowed(link):
    graph = link(":lion a :Cat .", 'bg:lion rdfs:comment "tawny"@en, "fauve"@fr .')
    assert comments(graph, "lion") == ["tawny"]


def test_borrowed_triples_are_quoted_as_the_background_states_them(link):
    graph = link(OUR_CATS, THEIR_CATS + "bg:lion bg:avoids bg:tiger . bg:rock bg:is bg:hard .")
    restated = graph.terms.decode(borrowed(graph))
    assert ("<http://ours.example/lion>", "<http://theirs.example/avoids>", "<http://ours.example/tiger>") in restated
    stated = set(as_stated(graph, borrowed(graph).tolist()))
    assert len(stated) == len(graph.background) - 1
    assert stated < set(map(tuple, graph.background.tolist()))
