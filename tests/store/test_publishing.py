import json
import tempfile
from pathlib import Path

import pytest
import rdflib
from hypothesis import given, settings
from hypothesis import strategies as st
from pyoxigraph import NamedNode, RdfFormat
from rdflib import PROV, RDF

import kgcomplete
from kgcomplete.answering.models import trained
from kgcomplete.model.view import View
from kgcomplete.model.vocabulary import INFERRED, TYPE
from kgcomplete.store.activities import KGC
from kgcomplete.store.inferences import Filters
from kgcomplete.store.provenance import fact_iri
from kgcomplete.store.thresholds import graphs_above, graphs_holding


def test_every_threshold_sees_each_guess_above_it_once():
    for lowest in range(101):
        graphs = graphs_above(lowest / 100, range(1, 100))
        assert len(graphs) <= 3
        for percent in range(1, 100):
            assert len(set(graphs) & set(graphs_holding(percent / 100))) == (percent >= lowest)
    assert len(graphs_above(0.5, range(100))) == 1
    assert graphs_above(0.1, [10, 40]) == [INFERRED]
    assert graphs_above(0.571, [10, 57]) == []


def test_views_and_tiers(zoo):
    def types(view):
        found = zoo.generation.database.query(
            "SELECT ?s ?o { ?s a ?o FILTER(?o != <http://example.org/Animal>) }",
            default_graph=zoo.generation.default_graphs(view),
        )
        return sorted(" ".join(term.value.rpartition("/")[2] for term in row) for row in found)

    assert types(View(infer=False)) == ["lion Cat"]
    assert types(View()) == ["lion Cat", "lion Predator"]
    assert types(View(threshold=0.58)) == ["lion Cat", "lion Predator", "lynx Cat", "lynx Predator"]
    assert types(View(threshold=0.57))[4:] == ["zebra Grazer"]


def test_the_table_of_inferences(zoo, make):
    table, cat = zoo.generation.inferences, (make.iri("lynx"), TYPE, make.iri("Cat"))
    assert [guess.confidence for guess in table.select()] == [0.8, 0.8, 0.57]
    assert [guess.confidence for guess in table.select(order="doubt", limit=2, offset=0)] == [0.57, 0.8]
    assert [guess.triple[2] for guess in table.select(Filters(follows_from=cat))] == [make.iri("Predator")]
    assert table.count(Filters(direct=True, min_confidence=0.6)) == 1
    assert table.count(Filters(about=make.iri("Grazer"))) == 1
    assert table.count(Filters(max_confidence=0)) == 0
    [refusal] = table.displaced_by(cat)
    assert refusal == table.refusal((make.iri("lynx"), TYPE, make.iri("Grazer")))


def test_provenance_is_prov_that_rdflib_reads(zoo, make):
    dump = zoo.generation.database.dump(format=RdfFormat.N_TRIPLES, from_graph=NamedNode(KGC.provenance))
    graph = rdflib.Graph().parse(data=dump, format="nt")
    cat, predator = (
        graph.resource(fact_iri((make.iri("lynx"), TYPE, make.iri(name)), "r1")[1:-1]) for name in ("Cat", "Predator")
    )
    assert float(cat.value(KGC.confidence)) == 0.8
    assert str(cat.value(KGC.reason)) == 'Like "Cat",\n\\ é'
    assert predator.value(PROV.wasDerivedFrom) == cat
    run = cat.value(PROV.wasGeneratedBy)
    assert run.value(RDF.type).identifier == PROV.Activity
    assert run.value(PROV.startedAtTime).value < run.value(PROV.endedAtTime).value
    assert run.value(PROV.wasAssociatedWith).value(RDF.type).identifier == PROV.SoftwareAgent
    assert str(run.value(PROV.used).value(KGC.digest)) == zoo.generation.sources[0].digest
    assert json.loads(run.value(KGC.settings))["effort"] == "normal"


def test_guesses_follow_every_write(zoo, make):
    make.load(zoo, ":zebra a :Cat . :lynx a :Predator .", "more.ttl")
    assert zoo.generation.stale
    assert [(row["subject"], row["object"]) for row in zoo.guesses()] == [(":lynx", ":Cat")]
    zoo.unload("more.ttl")
    assert not zoo.generation.stale
    assert (len(zoo.guesses()), len(zoo.guesses(direct=True))) == (3, 2)
    zoo.config("never-guess", ":Grazer")
    assert {row["subject"] for row in zoo.guesses()} == {":lynx"}


def test_a_number_survives_the_removal_of_another_spelling(kb, make):
    make.load(kb, ':a :legs "04"^^xsd:int .', "one.ttl")
    make.load(kb, ":a :legs 4 .", "two.ttl")
    make.load(kb, "".join(f":a :p {n} ." for n in range(600)), "enough to rebuild.ttl")
    kb.unload("one.ttl")
    assert kb.query("SELECT ?n { :a :legs ?n }") == [{"n": 4}]


_STATEMENTS = [
    ":a a :Cat .",
    ":b a :Grazer .",
    ":Cat rdfs:subClassOf :Predator .",
    ":Predator owl:disjointWith :Grazer .",
    ":a :size 1 .",
    ':a :size "01"^^xsd:int .',
    ':a :says "tab\\there _:x\\n"@en .',
    ":b :knows [ a :Cat ] .",
    ":g { :a a :Cat . :b :size 1.0 }",
    "_:g { :b :size 1.00 }",
    ":a :claims <<( :b :size 01 )>> .",
    ":a :claims <<( :b :size 1 )>> .",
    " ".join(f":c :count {n} ." for n in range(600)),  # Too many for a patch.
]
_WRITES = st.lists(
    st.tuples(st.sampled_from("xy"), st.sets(st.sampled_from(_STATEMENTS), min_size=1)), min_size=2, max_size=3
)


@settings(max_examples=6, deadline=None, derandomize=True)
@given(_WRITES)
def test_a_store_does_not_depend_on_its_history(make, writes):
    def start(path, sources):
        kb = kgcomplete.open(path)
        make.load(kb, ":a a :Animal . :b a :Animal . :Cat a owl:Class . :Predator a owl:Class .")
        make.guess(kb, {("a", "Predator"): 0.9, ("b", "Cat"): 0.33})
        for name, statements in sources:
            make.load(kb, "\n".join(sorted(statements)), f"{name}.trig")
        return kb

    with tempfile.TemporaryDirectory() as folder:
        patched, fresh = start(Path(folder, "patched"), writes), start(Path(folder, "fresh"), dict(writes).items())
        (fresh.generation.folder / "derived/graph.npz").unlink()
        fresh.repair()
        assert make.quads(patched) == make.quads(fresh)
        assert list(patched.generation.inferences.select()) == list(fresh.generation.inferences.select())


def test_an_unchanged_load_writes_nothing(kb, make):
    make.load(kb, ":a :b [] .")
    first = kb.generation.id
    make.load(kb, ":a :b [] .")
    assert kb.generation.id == first


def test_background_is_evidence_that_no_query_sees(kb, make):
    make.load(kb, ":a :knows :b .", background=True)
    assert not kb.query("ASK { { ?s ?p ?o } UNION { GRAPH ?g { ?s ?p ?o } } }")
    assert len(kb.generation.snapshot.background) == 1


def test_a_pinned_generation_stays_until_its_last_reader_leaves(zoo, make):
    view = zoo.pinned()
    make.load(zoo, ":lion a :Animal .")
    assert view.query("ASK { :lion a :Cat }")
    assert not zoo.query("ASK { :lion a :Cat }")
    folder = view.generation.folder
    del view
    assert not folder.exists()


def test_disk_use_is_flat_over_fifty_generations(zoo, make):
    sizes = []
    for night in range(50):
        make.load(zoo, "".join(f":n{night} :p {n} ." for n in range(20)), "nightly.ttl")
        files = {path.stat().st_ino: path.stat().st_size for path in zoo.store.path.rglob("*") if path.is_file()}
        sizes.append((len(files), sum(files.values())))
    assert sizes[-1] == pytest.approx(sizes[0], rel=0.02)
    assert zoo.query("SELECT DISTINCT ?s { ?s :p ?o }") == [{"s": "http://example.org/n49"}]


def test_what_a_write_leaves_unchanged_stays_loaded(demo, make):
    predictor, graph = trained(demo.generation, "types")
    [best] = demo.generation.inferences.select(limit=1)
    demo.review("reject", *best.triple)
    assert demo.generation.snapshot is graph and trained(demo.generation, "types")[0] is predictor
    make.load(demo, ":a :b :c .")
    assert make.iri("a") in trained(demo.generation, "types")[1].terms
    demo.complete("types", methods="neighbours", effort="quick")
    assert list(trained(demo.generation, "types")[0].ensemble.methods) == ["neighbours"]


def test_a_guess_is_rewritten_when_only_its_reason_or_confidence_changes(zoo, make):
    predator = make.iri("lynx"), TYPE, make.iri("Predator")
    make.load(zoo, ':Cat rdfs:label "felid" .', "labels.ttl")
    assert zoo.generation.inferences.get(predator).reason.endswith("instance of felid.")
    assert zoo.query('ASK { GRAPH kgc:provenance { ?s kgc:reason ?why FILTER(CONTAINS(?why, "felid")) } }')
    make.guess(zoo, {("lynx", "Cat"): 0.3})
    assert zoo.query("SELECT ?c { GRAPH kgc:provenance { ?s kgc:confidence ?c } }") == [{"c": 0.3}] * 2
    assert not zoo.query("ASK { :lynx a :Cat }", plausible=True)
