"""Reads from and pushes to a real Virtuoso, with the limits that it is shipped with."""

import shutil
import socket
import subprocess
import time

import httpx
import pytest

from kgcomplete.exchange import push
from kgcomplete.model.errors import RemoteError
from kgcomplete.reading import read_bytes, read_endpoint

pytestmark = [
    pytest.mark.skipif(not shutil.which("virtuoso-t"), reason="needs Debian's virtuoso-opensource-7-bin"),
    pytest.mark.xdist_group("virtuoso"),
]

GRAPH = "urn:example:guesses"
SETTINGS = """[Database]
DatabaseFile = virtuoso.db
[Parameters]
ServerPort = 127.0.0.1:{sql_port}
DisableUnixSocket = 1
NumberOfBuffers = 10000
[HTTPServer]
ServerPort = 127.0.0.1:{http_port}
ServerThreads = 10
[URIQA]
DefaultHost = localhost:8890
[SPARQL]
ResultSetMaxRows = 10000
MaxQueryCostEstimationTime = 400
"""
VALUES = r"""PREFIX xsd: <http://www.w3.org/2001/XMLSchema#>
<urn:a> <urn:double> 1.2345678901234567e0, 1.2345678901234569e0, 1.23456789e8 ; <urn:endless> "INF"^^xsd:double ;
    <urn:float> "0.1234567"^^xsd:float ; <urn:decimal> 0.57, -3.141592653589793238, 0.000000000000000012 ;
    <urn:integer> 9007199254740993 ; <urn:boolean> true ; <urn:when> "2020-01-02T03:04:05.123456Z"^^xsd:dateTime ;
    <urn:text> "é😀\r\n\"nodeID://b1\""@fr, "plain", "plain"^^xsd:string, "" .
"""


class Virtuoso:
    def __init__(self, folder):
        with socket.create_server(("127.0.0.1", 0)) as sql, socket.create_server(("127.0.0.1", 0)) as http:
            self.sql_port, self.http_port = sql.getsockname()[1], http.getsockname()[1]
        self.folder = folder
        self.url = f"http://127.0.0.1:{self.http_port}/sparql-auth"

    def sql(self, statement):
        command = ["isql-vt", f"127.0.0.1:{self.sql_port}", "dba", "dba", f"exec={statement};"]
        done = subprocess.run(command, capture_output=True, text=True, check=True)
        assert "Error" not in done.stdout + done.stderr, done.stdout + done.stderr

    def load(self, turtle, graph):
        (self.folder / "data.ttl").write_text(turtle, encoding="utf-8")
        self.sql(f"DB.DBA.TTLP(file_to_string('data.ttl'), '', '{graph}')")

    def select(self, query):
        answer = httpx.post(self.url, data={"query": query, "format": "json"}, auth=httpx.DigestAuth("dba", "dba"))
        return [[term["value"] for term in row.values()] for row in answer.json()["results"]["bindings"]]

    def sizes(self):
        rows = self.select("SELECT ?g (COUNT(*) AS ?n) { GRAPH ?g { ?s ?p ?o } } GROUP BY ?g")
        return {graph: int(size) for graph, size in rows if graph.startswith("urn:example:")}

    def guesses(self):
        rows = self.select(f"SELECT ?s ?p ?o {{ GRAPH <{GRAPH}> {{ ?s ?p ?o }} }}")
        return {tuple(f"<{iri}>" for iri in row) for row in rows}


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    server = Virtuoso(tmp_path_factory.mktemp("virtuoso"))
    (server.folder / "virtuoso.ini").write_text(SETTINGS.format_map(vars(server)))
    log = server.folder / "output"
    command = ["virtuoso-t", "-f", "-c", "virtuoso.ini"]
    with log.open("w") as output, subprocess.Popen(command, cwd=server.folder, stdout=output, stderr=output) as process:
        try:
            while "Server online" not in log.read_text():
                assert process.poll() is None, log.read_text()
                time.sleep(0.1)
            yield server
        finally:
            process.kill()


@pytest.fixture
def virtuoso(server, monkeypatch):
    """With no data, and its password in the environment."""
    for variable in "ENDPOINT_USER", "ENDPOINT_PASSWORD", "PUSH_USER", "PUSH_PASSWORD":
        monkeypatch.setenv(f"KGCOMPLETE_{variable}", "dba")
    for graph in server.sizes():
        server.select(f"CLEAR GRAPH <{graph}>")
    return server


def triples(document):
    return {tuple(document.terms[id] for id in quad[:3]) for quad in document.quads}


def test_values_come_as_from_a_file_and_system_graphs_stay(virtuoso):
    virtuoso.load(VALUES, "urn:example:data")
    virtuoso.load("<urn:page> <urn:size> 1 .", "http://localhost:8890/DAV/")  # As installing its web pages does.
    expected = triples(read_bytes(VALUES.encode(), "values.ttl"))
    assert triples(read_endpoint(virtuoso.url)) == expected
    assert triples(read_endpoint(virtuoso.url, query="CONSTRUCT WHERE { <urn:a> ?p ?o }")) == expected


def test_reads_past_its_limit_on_rows(virtuoso, run, kb):
    plain = (f"<urn:s{n % 5000}> <urn:p{n % 7}> <urn:o{n}> ." for n in range(35_000))
    blank = (f"<urn:s{n}> <urn:has> [ <urn:number> {n} ] ." for n in range(7500))
    virtuoso.load("\n".join([*plain, *blank]), "urn:example:data")
    assert "50,000 triples" in run("load", "--endpoint", virtuoso.url).stdout
    linked = 'SELECT ?s { ?s <urn:has>/<urn:number> ?n FILTER(STR(?s) = CONCAT("urn:s", STR(?n))) }'
    assert len(list(kb.sparql(linked))) == 7500

    query = """PREFIX u: <urn:>  # A comment with { and CONSTRUCT
        construct { ?s u:was [ u:note "}#" ; u:value ?o ] } FROM <urn:example:data>
        { { ?s u:has ?o } UNION { ?s u:p0 ?o } UNION { ?s u:has ?o } }"""
    assert len(read_endpoint(virtuoso.url, query=query).quads) == 3 * 12_500


def test_the_url_may_name_the_graph(virtuoso):
    virtuoso.load("<urn:a> <urn:p> <urn:b> .", "urn:example:one")
    virtuoso.load("<urn:a> <urn:p> <urn:c> .", "urn:example:two")
    document = read_endpoint(f"{virtuoso.url}?default-graph-uri=urn:example:two")
    assert triples(document) == {("<urn:a>", "<urn:p>", "<urn:c>")}


def test_a_wrong_password_is_named(virtuoso, run, monkeypatch):
    monkeypatch.setenv("KGCOMPLETE_ENDPOINT_PASSWORD", "mistaken")
    assert "KGCOMPLETE_ENDPOINT_PASSWORD" in run("load", "--endpoint", virtuoso.url, fails=True).stderr


def test_replaces_its_guesses_and_their_provenance(virtuoso, zoo):
    zoo.kb.push(virtuoso.url, GRAPH)
    zoo.guess({"gnu a Cat": 0.9, "zebra a Grazer": 0.6})
    assert zoo.kb.push(virtuoso.url, GRAPH).replaced == 4
    assert virtuoso.guesses() == zoo.stored().keys()
    assert virtuoso.sizes().keys() == {GRAPH, f"{GRAPH}/provenance"}
    reasons = virtuoso.select("SELECT ?reason { ?guess <urn:kgcomplete:reason> ?reason }")
    assert len(reasons) == len(zoo.stored()) and [zoo.reason] in reasons


def test_only_promoted_guesses_are_read_back(virtuoso, zoo):
    zoo.kb.push(virtuoso.url, GRAPH)
    virtuoso.load(VALUES.replace("123456Z", "123450Z"), "urn:core:services:sparql")
    promoted = min(zoo.stored())
    virtuoso.load(f"{' '.join(promoted)} .", "urn:example:data")
    assert triples(read_endpoint(virtuoso.url)) == {promoted}
    assert triples(read_endpoint(virtuoso.url, query="CONSTRUCT WHERE { ?s ?p ?o }")) == {promoted}


def test_refuses_to_drop_what_others_added(virtuoso, zoo):
    zoo.kb.push(virtuoso.url, GRAPH)
    virtuoso.load("<urn:a> <urn:p> <urn:b> .", GRAPH)
    with pytest.raises(RemoteError, match="did not write"):
        zoo.kb.push(virtuoso.url, GRAPH)


@pytest.mark.parametrize("steps", range(1, 6))
def test_a_swap_that_stops_midway_loses_nothing(virtuoso, zoo, monkeypatch, steps):
    zoo.kb.push(virtuoso.url, GRAPH)
    old = zoo.stored().keys()
    zoo.guess({"gnu a Cat": 0.9, "zebra a Grazer": 0.6})
    swap = push._Target._swap
    with monkeypatch.context() as patch, pytest.raises(RemoteError):
        patch.setattr(push._Target, "_swap", lambda *arguments: " ;\n".join(swap(*arguments).split(" ;\n")[:steps]))
        zoo.kb.push(virtuoso.url, GRAPH)
    assert virtuoso.guesses() >= old or virtuoso.guesses() == zoo.stored().keys()
    assert not triples(read_endpoint(virtuoso.url))
    zoo.kb.push(virtuoso.url, GRAPH)
    assert virtuoso.guesses() == zoo.stored().keys()


def test_pushes_more_than_one_update_holds(virtuoso, zoo):
    zoo.load("".join(f":n{n} a :Animal .\n" for n in range(250)))
    zoo.guess({f"n{n % 150} eats n{150 + n // 150}": 0.5 + n % 499 / 1000 for n in range(15_000)})
    assert zoo.kb.push(virtuoso.url, GRAPH).guesses == 15_000
    assert virtuoso.sizes().keys() == {GRAPH, f"{GRAPH}/provenance"}
    assert virtuoso.sizes()[GRAPH] == 15_000
