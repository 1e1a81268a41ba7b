import re
import socket
import sys
from pathlib import Path
from types import ModuleType

import pytest
from rdflib import RDF, RDFS, Literal, Namespace
from rdflib.graph import ModificationException

from kgcomplete import KgcompleteError
from kgcomplete.methods import methods_of

EX = Namespace("http://example.org/")


def test_the_rdflib_graph_shows_one_view(zoo):
    def kinds(**view):
        return {kind.removeprefix(EX) for kind in zoo.kb.graph(**view).objects(EX.lynx, RDF.type)}

    assert kinds() == kinds(plausible=0.81) == {"Animal"}
    assert kinds(plausible=True) == {"Animal", "Cat", "Predator"}
    assert (EX.lion, RDF.type, EX.Predator) in set(zoo.kb.graph()) - set(zoo.kb.graph(infer=False))


def test_the_rdflib_graph_behaves_as_one(zoo):
    zoo.load(':lion :weighs 190 ; :den [ rdfs:label "grotte"@fr ] .')
    graph = zoo.kb.graph(plausible=True)
    assert len(graph) == len(set(graph)) and all(triple in graph for triple in graph)
    assert graph.value(predicate=EX.weighs, object=Literal(190)) == EX.lion
    assert graph.value(graph.value(EX.lion, EX.den), RDFS.label) == Literal("grotte", lang="fr")
    assert not list(graph.triples((Literal("a"), None, None)))
    assert ":lynx a :Animal" in graph.serialize(format="turtle")
    [[confidence]] = graph.query("SELECT (kgc:confidence(e:lynx, rdf:type, e:Cat) AS ?c) {}", initNs={"e": EX})
    assert float(confidence) == 0.8
    assert graph.query("ASK { ?s a :Cat }", initBindings={"s": EX.lynx}).askAnswer
    assert len(graph.query("CONSTRUCT WHERE { ?s a :Cat }").graph) == 2
    assert len(graph.query("CONSTRUCT { <urn:no\u00a0break> a :Cat } {}").graph) == 1
    for change in (graph.add, graph.remove, lambda _: graph.update("CLEAR ALL")):
        with pytest.raises(ModificationException):
            change((EX.lynx, RDF.type, EX.Cat))


def test_the_manual_runs(demo, monkeypatch):
    page = (Path(__file__).parents[2] / "docs" / "python.md").read_text(encoding="utf-8")
    code = "".join(re.findall(r"```python\n(.*?)```", page, re.DOTALL))
    monkeypatch.chdir(demo.store.path.parent)
    monkeypatch.setitem(sys.modules, "manual", manual := ModuleType("manual"))
    try:
        exec(code.replace("kb.complete()\n", ""), vars(manual))  # The demo is complete already.
    finally:
        methods_of("links").pop("common", None)
    assert list(manual.habitats.columns) == ["animal", "habitat"]
    assert manual.guesses.confidence.min() >= 0.3
    assert manual.EX.cheetah in manual.predators
    own = demo.guesses(min_confidence=0, task="links")
    assert own and {row["method"] for row in own} == {"common"}


@pytest.mark.parametrize("head", ["SELECT *", "CONSTRUCT { ?s ?p ?o }"])
def test_a_query_that_fails_while_it_is_read_raises_our_own_error(kb, head):
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        causes = {"?unbound": "cannot be evaluated", f"<http://127.0.0.1:{deaf.getsockname()[1]}/>": "SERVICE failed"}
        for service, cause in causes.items():
            with pytest.raises(KgcompleteError, match=cause):
                kb.query(f"{head} {{ SERVICE {service} {{ ?s ?p ?o }} }}", allow_service=True)


def test_a_filter_that_makes_no_sense_is_refused(kb):
    with pytest.raises(KgcompleteError, match="no task 'type'"):
        kb.guesses(task="type")
    with pytest.raises(KgcompleteError, match="at least one"):
        kb.search("lion", top=-1)


def test_an_earlier_table_may_be_in_the_home_folder(zoo, tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path))
    zoo.kb.export_to("~/guesses.tsv")
    assert b"".join(zoo.kb.export(since="~/guesses.tsv")).count(b"\n") == 1
