from base64 import b64encode
from itertools import count

import pytest

from kgcomplete.exchange import push
from kgcomplete.model.errors import RemoteError, RequestError
from kgcomplete.model.terms import text_of

GRAPH = "urn:example:guesses"
LATER = {"gnu a Cat": 0.9, "zebra a Grazer": 0.6, "lion eats gnu": 0.5}


@pytest.fixture(params=["at once", "staged"])
def parts(request, monkeypatch):
    monkeypatch.setattr(push, "TRIPLES_A_REQUEST", 20 if request.param == "staged" else 1000)


def is_swap(request):
    return b"DELETE" in request.body


def test_replaces_its_graphs_and_no_others(zoo, oxigraph, run, parts):
    oxigraph.update("INSERT DATA { <urn:a> <urn:b> 1 GRAPH <urn:other> { <urn:a> <urn:b> 2 } }")
    theirs, command = oxigraph.quads(), ("push", f"{oxigraph.url}/update", "--graph", GRAPH)
    assert "Would push 4 guesses" in run(*command, "--dry-run").stdout
    assert oxigraph.quads() == theirs
    run(*command)
    assert oxigraph.triples(GRAPH) == zoo.stored().keys()
    assert zoo.reason in {text_of(o) for _, p, o in oxigraph.triples(f"{GRAPH}/provenance") if p.endswith("reason>")}
    once = oxigraph.quads()
    assert "in place of 4" in run(*command).stdout
    assert oxigraph.quads() == once

    zoo.guess(LATER)
    run(*command, "--min-confidence", 0.6)
    assert oxigraph.triples(GRAPH) == zoo.stored(0.6).keys()
    assert len([p for _, p, _ in oxigraph.triples(f"{GRAPH}/provenance") if p.endswith("confidence>")]) == 3
    assert {quad for quad in oxigraph.quads() if GRAPH.encode() not in quad} == theirs
    assert not oxigraph.triples(f"{GRAPH}/staging")
    run(*command, "--min-confidence", 1, "--allow-empty")
    assert not oxigraph.triples(GRAPH)


def test_empties_a_graph_only_when_asked(zoo, oxigraph, run):
    command = ("push", f"{oxigraph.url}/update", "--graph", GRAPH)
    assert "Pushed 0 guesses" in run(*command, "--min-confidence", 1).stdout
    run(*command)
    before = oxigraph.quads()
    for options in (), ("--dry-run",):
        refusal = run(*command, "--min-confidence", 1, *options, fails=True).stderr
        assert "lose its 4 guesses" in refusal and "--allow-empty" in refusal
    assert oxigraph.quads() == before


@pytest.mark.parametrize("graph", [GRAPH, f"{GRAPH}/provenance", f"{GRAPH}/staging"])
def test_refuses_a_graph_that_it_did_not_write(zoo, oxigraph, graph):
    oxigraph.update(f"INSERT DATA {{ GRAPH <{graph}> {{ <urn:a> <urn:b> 2 }} }}")
    with pytest.raises(RemoteError, match="did not write"):
        zoo.kb.push(f"{oxigraph.url}/update", GRAPH)
    assert len(oxigraph.quads()) == 1


def test_refuses_to_drop_what_others_added_or_to_push_old_guesses(zoo, oxigraph):
    zoo.kb.push(f"{oxigraph.url}/update", GRAPH)
    oxigraph.update(f"INSERT DATA {{ GRAPH <{GRAPH}> {{ <urn:a> <urn:b> 2 }} }}")
    with pytest.raises(RemoteError, match="did not write"):
        zoo.kb.push(f"{oxigraph.url}/update", GRAPH)
    zoo.load(":gnu a :Grazer .")
    with pytest.raises(RequestError, match="older than the data"):
        zoo.kb.push(f"{oxigraph.url}/update", "urn:example:new")


def test_a_cut_connection_leaves_the_old_guesses(zoo, oxigraph, proxy, parts):
    zoo.kb.push(f"{proxy.url}/update", GRAPH)
    before = oxigraph.quads()
    zoo.guess(LATER)
    proxy.meddle = lambda request: "cut" if is_swap(request) else None
    with pytest.raises(RemoteError, match="broke off"):
        zoo.kb.push(f"{proxy.url}/update", GRAPH)
    assert oxigraph.quads() == before


def test_a_store_that_goes_away_midway_is_tidied_by_the_next_push(zoo, oxigraph, proxy, monkeypatch):
    monkeypatch.setattr(push, "TRIPLES_A_REQUEST", 20)
    updates = count()
    proxy.meddle = lambda request: "cut" if request.path == "/update" and next(updates) >= 2 else None
    with pytest.raises(RemoteError):
        zoo.kb.push(f"{proxy.url}/update", GRAPH)
    assert not oxigraph.triples(GRAPH)
    assert not oxigraph.triples(f"{GRAPH}/staging") & zoo.stored().keys()
    zoo.guess(LATER)
    zoo.kb.push(f"{oxigraph.url}/update", GRAPH)
    assert oxigraph.triples(GRAPH) == zoo.stored().keys()
    assert not oxigraph.triples(f"{GRAPH}/staging")


def test_a_part_that_is_lost_stops_the_swap(zoo, oxigraph, proxy, monkeypatch):
    zoo.kb.push(f"{proxy.url}/update", GRAPH)
    before = oxigraph.quads()
    zoo.guess(LATER)
    monkeypatch.setattr(push, "TRIPLES_A_REQUEST", 20)
    proxy.meddle = lambda request: 200 if b"/zebra>" in request.body else None
    with pytest.raises(RemoteError, match="does not show"):
        zoo.kb.push(f"{proxy.url}/update", GRAPH)
    assert oxigraph.quads() == before


@pytest.mark.parametrize("fault", ["cut", "mute", 503])
def test_every_request_can_fail_once(zoo, oxigraph, proxy, parts, fault):
    attempts = count()
    proxy.meddle = lambda request: None if next(attempts) % 2 else fault
    zoo.kb.push(f"{proxy.url}/update", GRAPH)
    assert oxigraph.triples(GRAPH) == zoo.stored().keys()


def test_credentials_are_sent_and_never_shown(zoo, oxigraph, proxy, run, monkeypatch):
    command, basic = ("push", f"{proxy.url}/update", "--graph", GRAPH), b64encode(b"ann:s3cret").decode()
    proxy.meddle = lambda request: None if request.headers["Authorization"] == f"Basic {basic}" else 401
    assert "KGCOMPLETE_PUSH_PASSWORD" in run(*command, fails=True).stderr
    monkeypatch.setenv("KGCOMPLETE_PUSH_USER", "ann")
    monkeypatch.setenv("KGCOMPLETE_PUSH_PASSWORD", "s3cret")
    said = run(*command).output
    for status in (500, 503, 307):
        proxy.meddle = lambda request, status=status: status
        said += run(*command, fails=True).output
    said += run("push", proxy.url.replace("//", "//ann:s3cret@"), "--graph", GRAPH, fails=True).output
    said += run("push", f"{proxy.url}/update?key=s3cret2", "--graph", GRAPH, fails=True).output
    assert "You sent Basic ***" in said and "redirects to" in said
    assert "s3cret" not in said and basic not in said


def test_bad_addresses_are_named(zoo, oxigraph, run):
    assert "not an absolute IRI" in run("push", oxigraph.url, "--graph", "a> } DROP", fails=True).stderr
    assert "Expected the URL" in run("push", "update", "--graph", GRAPH, fails=True).stderr
    assert "404" in run("push", f"{oxigraph.url}/nowhere", "--graph", GRAPH, fails=True).stderr


def test_queries_go_where_each_store_takes_them():
    assert push._query_url("http://h/data/update") == "http://h/data/query"
    assert push._query_url("http://h/repositories/r/statements") == "http://h/repositories/r"
    assert push._query_url("http://h/sparql?a=b") == "http://h/sparql?a=b"
