import http.client
import socket
import subprocess
import sys
import threading
import time
from contextlib import closing, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import pyoxigraph as ox
import pytest

from kgcomplete.model.inference import Inference, Report, Run
from kgcomplete.model.settings import Options
from kgcomplete.model.vocabulary import TYPE
from kgcomplete.publishing.publish import publishing
from kgcomplete.reading import read_bytes
from kgcomplete.reading.stores import transport
from kgcomplete.store.guesses import Guesses

ZOO = """PREFIX : <http://example.org/> PREFIX rdfs: <http://www.w3.org/2000/01/rdf-schema#>
PREFIX owl: <http://www.w3.org/2002/07/owl#>
:Cat rdfs:subClassOf :Predator . :Predator owl:disjointWith :Grazer .
:lion a :Cat ; :eats :zebra . :lynx a :Animal ; rdfs:label "=1+1, \\"lynx\\"\\n\\té" .
:zebra a :Animal . :okapi a :Animal . :gnu a :Animal .
"""


class Zoo:
    """A store with chosen guesses, made without training."""

    reason = 'Like "them" <&>,\n\\u0022 é'

    def __init__(self, kb):
        self.kb = kb

    @staticmethod
    def triple(text):
        return tuple(TYPE if word == "a" else f"<http://example.org/{word}>" for word in text.split())

    def load(self, more=""):
        self.kb.load(read_bytes((ZOO + more).encode(), "zoo.ttl"))

    def guess(self, confidences):
        guesses = [Inference(self.triple(t), c, "types", "spaces", self.reason, (), "") for t, c in confidences.items()]
        report, now = Report("Chosen.", "stated"), self.kb.generation
        digests = {source.name: source.digest for source in now.sources}
        run = Run(now.id, "types", "2026-01-01T00:00:00+00:00", 1.0, "0", Options(), now.settings, digests, report)
        with publishing(self.kb.store) as draft:
            draft.add_run(run, Guesses.of(guesses), {})

    def stored(self, threshold=0.5):
        return {g.triple: g.confidence for g in self.kb.generation.inferences.select() if g.confidence >= threshold}


@pytest.fixture
def zoo(kb):
    made = Zoo(kb)
    made.load()
    made.guess({"lynx a Cat": 0.8, "zebra a Grazer": 0.57, "lynx eats okapi": 0.5, "okapi a Grazer": 0.2})
    return made


class Oxigraph:
    def __init__(self, port):
        self.port, self.url = port, f"http://127.0.0.1:{port}"

    def send(self, path, body=None, **headers):
        with closing(http.client.HTTPConnection("127.0.0.1", self.port)) as link:
            headers = {name.replace("_", "-"): value for name, value in headers.items()}
            link.request("GET" if body is None else "POST", path, body, headers)
            response = link.getresponse()
            return response.status, response.read(), response.getheader("Content-Type", "text/plain")

    def update(self, text):
        status, body, _ = self.send("/update", text.encode(), Content_Type="application/sparql-update")
        assert status < 300, body

    def select(self, text):
        body = self.send("/query", text.encode(), Content_Type="application/sparql-query", Accept="application/json")[1]
        return [tuple(map(str, row)) for row in ox.parse_query_results(body, ox.QueryResultsFormat.JSON)]

    def triples(self, graph=None):
        return set(self.select(f"SELECT ?s ?p ?o {f'FROM <{graph}>' if graph else ''} {{ ?s ?p ?o }}"))

    def quads(self):
        return set(self.send("/store", Accept="application/n-quads")[1].splitlines())


@pytest.fixture
def oxigraph(request):
    """A real, empty `oxigraph serve`. Indirect parameters are its options."""
    with socket.create_server(("127.0.0.1", 0)) as probe:
        server = Oxigraph(probe.getsockname()[1])
    command = [Path(sys.executable).with_name("oxigraph"), "serve", "--bind", f"127.0.0.1:{server.port}"]
    with subprocess.Popen([*command, *getattr(request, "param", ())], stderr=subprocess.DEVNULL) as process:
        try:
            while process.poll() is None:
                with suppress(OSError), socket.create_connection(("127.0.0.1", server.port)):
                    break
                time.sleep(0.02)
            yield server
        finally:
            process.kill()


@pytest.fixture
def proxy(oxigraph, monkeypatch):
    """Stands before Oxigraph. `meddle(request)` may change `request.body`, and return "cut", "mute" or a status."""
    monkeypatch.setattr(transport, "PAUSES", (0.01, 0.01, 0.01))

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            self.body = self.rfile.read(int(self.headers["Content-Length"]))
            fault = server.meddle(self)
            headers = {name: self.headers[name] for name in ("Content-Type", "Accept")}
            if fault == "cut":
                with closing(http.client.HTTPConnection("127.0.0.1", oxigraph.port)) as link:
                    sent = self.body[: self.body.rfind(b"INSERT {")]
                    link.request("POST", self.path, sent, headers | {"Content-Length": len(self.body)})
                return
            if isinstance(fault, int):
                status, body, media_type = fault, f"You sent {self.headers['Authorization']}".encode(), "text/plain"
            else:
                status, body, media_type = oxigraph.send(self.path, self.body, **headers)
            if fault != "mute":
                self.send_response(status)
                self.send_header("Content-Type", media_type)
                if status == 307:
                    self.send_header("Location", oxigraph.url + self.path)
                for name, value in server.extra_headers.items():
                    self.send_header(name, value)
                self.end_headers()
                self.wfile.write(body)

        def log_message(self, *arguments):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.url = f"http://127.0.0.1:{server.server_port}"
        server.meddle = lambda request: None
        server.extra_headers = {}
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        yield server
        server.shutdown()
