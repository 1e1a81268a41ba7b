import re
from urllib.parse import parse_qs, urlencode

import pytest

from kgcomplete.model.errors import RemoteError, RequestError
from kgcomplete.reading import read_endpoint
from kgcomplete.reading.stores import solutions

DATA = f"""INSERT DATA {{
    <urn:a> <urn:n> {", ".join(map(str, range(20)))} ; <urn:says> "é\\n"@fr ;
        <urn:knows> [ <urn:knows> [ <urn:n> 1 ] ] .
    GRAPH <urn:g> {{ <urn:a> <urn:n> 1, 99 }}
}}"""


def rewriting(change):
    def meddle(request):
        request.body = urlencode({"query": change(parse_qs(request.body.decode())["query"][0])}).encode()

    return meddle


def test_reads_every_graph_in_pages(oxigraph, run, kb, monkeypatch):
    monkeypatch.setattr(solutions, "PAGE_ROWS", 4)
    oxigraph.update(DATA)
    assert "26 triples" in run("load", "--endpoint", f"{oxigraph.url}/query").stdout
    assert kb.query(
        'ASK { <urn:a> <urn:knows>/<urn:knows>/<urn:n> 1 ; <urn:says> "é\\n"@fr GRAPH <urn:g> { ?s ?p 99 } }'
    )
    unchanged = kb.generation.id
    run("load", "--endpoint", f"{oxigraph.url}/query")
    assert kb.generation.id == unchanged


def test_a_store_may_cap_its_pages_and_shuffle_them(oxigraph, proxy):
    oxigraph.update(DATA)
    proxy.meddle = rewriting(
        lambda query: query.replace("LIMIT 100000", "LIMIT 5").replace("}  LIMIT", "} ORDER BY RAND() LIMIT")
    )
    assert len(read_endpoint(f"{proxy.url}/query").quads) == 26


def test_missing_rows_are_an_error(oxigraph, proxy):
    oxigraph.update(DATA)
    proxy.meddle = rewriting(lambda query: re.sub(r"LIMIT 100000 OFFSET \d+", "LIMIT 5", query))
    with pytest.raises(RemoteError, match="has 23 statements but sent 5"):
        read_endpoint(f"{proxy.url}/query")
    proxy.meddle = rewriting(lambda query: query if re.search("LIMIT|COUNT", query) else f"{query} LIMIT 2")
    with pytest.raises(RemoteError, match="blank nodes"):
        read_endpoint(f"{proxy.url}/query")


@pytest.mark.parametrize("oxigraph", [[], ["--union-default-graph"]], indirect=True)
def test_pushed_guesses_do_not_come_back_as_facts(zoo, oxigraph):
    oxigraph.update("INSERT DATA { GRAPH <urn:g> { <urn:a> <urn:n> <urn:b> } }")
    zoo.kb.push(f"{oxigraph.url}/update", "urn:example:guesses")
    assert sorted(read_endpoint(f"{oxigraph.url}/query").terms) == ["<urn:a>", "<urn:b>", "<urn:g>", "<urn:n>"]


@pytest.mark.parametrize("oxigraph", [[], ["--union-default-graph"]], indirect=True)
def test_a_pushed_guess_that_became_a_fact_is_read(zoo, oxigraph):
    for graph in "urn:example:guesses", "urn:example:copy":
        zoo.kb.push(f"{oxigraph.url}/update", graph)
    promoted = min(oxigraph.triples("urn:example:guesses"))
    oxigraph.update(f"INSERT DATA {{ {' '.join(promoted)} }}")
    document = read_endpoint(f"{oxigraph.url}/query")
    assert [tuple(document.terms[id] for id in quad[:3]) for quad in document.quads] == [promoted]


def test_a_construct_reads_a_part(oxigraph):
    oxigraph.update(DATA)
    assert len(read_endpoint(f"{oxigraph.url}/query", query="CONSTRUCT WHERE { ?s <urn:knows> ?o }").quads) == 2


@pytest.mark.parametrize("query", ["SELECT * { ?s ?p ?o }", "# CONSTRUCT {}\nASK {}", "CONSTRUCT", "DROP ALL", ""])
def test_only_a_construct_is_sent(oxigraph, query):
    with pytest.raises(RequestError, match="must be a CONSTRUCT"):
        read_endpoint(f"{oxigraph.url}/query", query=query)


@pytest.mark.parametrize("oxigraph", [["--union-default-graph"]], indirect=True)
def test_a_construct_does_not_bring_guesses_back(zoo, oxigraph):
    zoo.kb.push(f"{oxigraph.url}/update", "urn:example:guesses")
    promoted = min(zoo.stored())
    oxigraph.update(f"INSERT DATA {{ GRAPH <urn:g> {{ {' '.join(promoted)} }} }}")
    document = read_endpoint(f"{oxigraph.url}/query", query="CONSTRUCT WHERE { ?s ?p ?o }")
    assert [tuple(document.terms[id] for id in quad[:3]) for quad in document.quads] == [promoted]


@pytest.mark.parametrize("status", [400, 500])
def test_a_store_that_refuses_graph_is_read(oxigraph, proxy, status):
    oxigraph.update(DATA)
    proxy.meddle = lambda request: status if b"GRAPH" in request.body else None
    assert len(read_endpoint(f"{proxy.url}/query").quads) == 24
    assert len(read_endpoint(f"{proxy.url}/query", query="CONSTRUCT WHERE { ?s <urn:knows> ?o }").quads) == 2


def test_one_failure_does_not_hide_the_named_graphs(oxigraph, proxy):
    oxigraph.update(DATA)
    faults = iter([500])
    proxy.meddle = lambda request: next(faults, None) if b"GRAPH" in request.body else None
    assert len(read_endpoint(f"{proxy.url}/query").quads) == 26


def test_an_answer_that_ran_out_of_time_is_refused(proxy):
    proxy.extra_headers = {"X-SQL-State": "S1TAT"}
    with pytest.raises(RemoteError, match="ran out of time"):
        read_endpoint(f"{proxy.url}/query")


def test_a_store_that_asks_for_digest_is_never_sent_the_password(proxy, monkeypatch):
    monkeypatch.setenv("KGCOMPLETE_ENDPOINT_USER", "ann")
    monkeypatch.setenv("KGCOMPLETE_ENDPOINT_PASSWORD", "s3cret")
    schemes = set()

    def challenge(request):
        scheme = request.headers.get("Authorization", "none").split()[0]
        schemes.add(scheme)
        return None if scheme == "Digest" else 401

    proxy.meddle = challenge
    proxy.extra_headers = {"WWW-Authenticate": 'Digest realm="SPARQL", nonce="1", qop="auth"'}
    read_endpoint(f"{proxy.url}/query")
    assert schemes == {"none", "Digest"}
