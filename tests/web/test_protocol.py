import socket

import pytest
import rdflib
from hypothesis import given, settings
from hypothesis import strategies as st

import kgcomplete
from kgcomplete.query import results
from kgcomplete.web.app import create_app
from kgcomplete.web.config import ServerConfig

COUNT = "SELECT (COUNT(*) AS ?n) { ?s ?p ?o }"


@pytest.fixture(scope="module")
def client(demo_store):
    return create_app(demo_store).test_client()


def count(response):
    assert response.status_code == 200, response.text
    return int(response.json["results"]["bindings"][0]["n"]["value"])


def test_every_way_to_send_a_query_and_to_opt_in(client, demo_store):
    def expected(**view):
        return int(next(kgcomplete.open(demo_store).sparql(COUNT, **view))["n"].value)

    for path, view in {
        "/sparql?unknown=1": {},
        "/sparql?plausible=false": {},
        "/sparql?infer=false": {"infer": False},
        "/sparql?plausible=true": {"plausible": 0.5},
        "/sparql?plausible=0": {"plausible": 0.0},
        "/sparql/plausible?": {"plausible": 0.5},
        "/sparql/plausible/0.8?": {"plausible": 0.8},
        "/sparql?default-graph-uri=urn:kgcomplete:asserted": {"infer": False},
    }.items():
        assert count(client.get(f"{path}&query={COUNT}")) == expected(**view), path
        assert count(client.post(path, data={"query": COUNT})) == expected(**view), path
        assert count(client.post(path, data=COUNT, content_type="application/sparql-query")) == expected(**view), path
    assert count(client.post("/sparql", data={"query": COUNT, "plausible": 0.3})) == expected(plausible=0.3)


@pytest.mark.parametrize(
    ("path", "fields", "cause"),
    [
        *(("/sparql", {"plausible": value}, "plausible") for value in ("maybe", "")),
        *(("/sparql", {"plausible": value}, "between 0 and 1") for value in ("80", "-1", "nan")),
        ("/sparql", {"infer": "maybe"}, "infer"),
        ("/sparql/plausible", {"infer": "false"}, "cannot be combined"),
        ("/sparql/plausible/0.8", {"plausible": "0.2"}, "different values"),
        ("/sparql?query=ASK{}", {}, "exactly one query"),
        ("/sparql?default-graph-uri=urn:caf%E9", {}, "UTF-8"),
        ("/sparql", {"update": "DROP ALL"}, "no SPARQL Update"),
        ("/sparql", {"default-graph-uri": "not an iri"}, "absolute IRI"),
    ],
)
def test_bad_requests_name_their_cause(client, path, fields, cause):
    response = client.post(path, data={"query": COUNT} | fields)
    assert (response.status_code, response.mimetype) == (400, "text/plain")
    assert cause in response.text


@pytest.mark.parametrize(
    ("query", "accept", "sent"),
    [
        ("ASK {}", "", "application/sparql-results+json"),
        ("ASK {}", "application/json", "application/sparql-results+json"),
        ("ASK {}", "text/turtle, application/sparql-results+xml;q=0.5", "application/sparql-results+xml"),
        (COUNT, "*/*;q=0.1, text/csv; charset=utf-8", "text/csv"),
        ("DESCRIBE ex:lion", "*/*", "text/turtle"),
        ("DESCRIBE ex:lion", "application/sparql-results+xml, application/rdf+xml", "application/rdf+xml"),
        ("DESCRIBE ex:lion", 'application/ld+json;profile="urn:x"', "application/ld+json"),
    ],
)
def test_content_negotiation(client, query, accept, sent):
    assert client.post("/sparql", data={"query": query}, headers={"Accept": accept}).mimetype == sent


def test_unknown_media_types(client):
    assert client.post("/sparql", data={"query": COUNT}, headers={"Accept": "image/png"}).status_code == 406
    assert client.post("/sparql", data=COUNT, content_type="text/plain").status_code == 415


def test_service_description(client):
    graph = rdflib.Graph().parse(data=client.get("/sparql").data, format="turtle")
    endpoint = rdflib.URIRef("http://www.w3.org/ns/sparql-service-description#endpoint")
    assert list(graph.objects(None, endpoint)) == [rdflib.URIRef("http://localhost/sparql")]


def test_a_result_past_the_limit_is_refused_and_not_cut_short(client, monkeypatch):
    monkeypatch.setattr(results, "MAX_BYTES", 2**20)
    response = client.post("/sparql", data={"query": "SELECT * { ?a ?b ?c . ?d ?e ?f . ?g ?h ?i }"})
    assert (response.status_code, response.text[:31]) == (413, "The result is larger than 1 MiB")


def test_a_service_that_fails_is_a_bad_gateway(demo_store):
    client = create_app(demo_store, ServerConfig(allow_service=True)).test_client()
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        query = f"SELECT * {{ SERVICE <http://127.0.0.1:{deaf.getsockname()[1]}/> {{ ?s ?p ?o }} }}"
        response = client.post("/sparql", data={"query": query})
    assert (response.status_code, response.text[:16]) == (502, "A SERVICE failed")


def test_etags_last_until_the_next_write(kb, tmp_path):
    client, path = create_app(kb.store.path).test_client(), f"/sparql?query={COUNT}"
    known = {"If-None-Match": client.get(path).headers["ETag"]}
    assert client.get(path, headers=known).status_code == 304
    assert client.get(path, headers=known | {"Accept": "text/csv"}).status_code == 200
    assert "ETag" not in client.get("/sparql?query=SELECT (rand() AS ?x) {}").headers
    (tmp_path / "more.nt").write_text("<urn:a> <urn:b> <urn:c> .")
    kb.load(tmp_path / "more.nt")
    assert count(client.get(path, headers=known)) == 1


def test_answers_as_json(client, demo_store):
    best = client.get("/predict?subject=lynx&predicate=a&top=3").json
    assert [row["confidence"] for row in best] == [
        row["confidence"] for row in kgcomplete.open(demo_store).predict("lynx", "a", None, top=3)
    ]
    explained = client.get("/explain?subject=ex:lynx&predicate=a&object=ex:SmallCat").json
    assert (explained["status"], explained["sources"]) == ("asserted", ["animals.ttl"])
    assert client.get("/probability?q=(ex:Animal | ex:Mammal)").json["lower"] == pytest.approx(1)
    for path in ("/predict?subject=lynx", "/predict?subject=lynx&predicate=a&top=x", "/explain", "/probability?q=("):
        assert client.get(path).status_code == 400, path


_PIECES = [
    "ex:lynx",
    "a",
    "?",
    "<",
    ">",
    "<urn:x>",
    '"',
    "'",
    "\\",
    "^^",
    "@en",
    "_:",
    ":",
    "(",
    ")",
    "|",
    " ",
    "%",
    "<<(",
]
_TYPED = st.lists(st.sampled_from(_PIECES) | st.text(max_size=3), max_size=4).map("".join)


@settings(max_examples=60, deadline=None, derandomize=True)
@given(_TYPED)
def test_any_text_for_a_term_gets_an_answer_or_a_clear_refusal(client, text):
    fact = {"subject": "ex:lynx", "predicate": "a", "object": "ex:Predator"}
    asked = [(path, fact | {place: text}) for path in ("/predict", "/explain") for place in fact]
    asked += [("/probability", {"q": f"({text} | ex:Predator)"}), ("/export", {"predicate": text})]
    for path, fields in [*asked, ("/entity", {"term": text})]:
        response = client.get(path, query_string=fields)
        assert response.status_code in (200, 400, 404), (path, fields, response.text)
