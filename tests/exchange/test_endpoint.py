import re
from urllib.parse import parse_qs, urlencode

import pytest

from kgcomplete.model.errors import RemoteError
from kgcomplete.reading import endpoint, read_endpoint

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
    monkeypatch.setattr(endpoint, "PAGE_ROWS", 4)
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
