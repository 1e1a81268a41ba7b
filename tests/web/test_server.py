import os
import re
import shutil
import signal
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, suppress
from http.client import IncompleteRead
from pathlib import Path
from urllib.parse import urlencode

import psutil
import pytest
import rdflib
from rdflib.plugins.stores.sparqlstore import SPARQLStore

import kgcomplete
from kgcomplete.web.server.pool import MAX_WAITING

ENDLESS = "SELECT (COUNT(*) AS ?n) { ?a ?b ?c . ?d ?e ?f . ?g ?h ?i }"
WRITER = {"Authorization": "Bearer s3cret"}


@pytest.fixture(scope="module")
def store(demo_store, tmp_path_factory):
    return shutil.copytree(demo_store, tmp_path_factory.mktemp("served") / "store")


@pytest.fixture(scope="module")
def server(serve, store):
    return serve("--store", store, "--timeout", 2, "--workers", 2, "--memory", 1024, env={"KGCOMPLETE_TOKEN": "s3cret"})


@pytest.fixture(scope="module")
def patient_server(serve, demo_store):
    return serve("--store", demo_store, "--timeout", 60, "--workers", 1)


def soon(condition):
    deadline = time.monotonic() + 30
    while not (found := condition()):
        assert time.monotonic() < deadline
        time.sleep(0.05)
    return found


def family(server):
    return psutil.Process(server.process.pid).children(recursive=True)


def spinning(server):
    """The processes that use the CPU."""
    found = []
    with suppress(psutil.NoSuchProcess):
        before = {process: process.cpu_times().user for process in family(server)}
        time.sleep(0.3)
        found = [process for process, used in before.items() if process.cpu_times().user > used + 0.015]
    return found


def has_metric(server, line):
    return f"kgcomplete_{line}" in server.request("GET", "/metrics")[1]


def test_a_slow_query_is_stopped_and_holds_up_no_other(server):
    with ThreadPoolExecutor(1) as pool:
        slow = pool.submit(server.query, ENDLESS)
        soon(lambda: has_metric(server, 'requests_busy{pool="queries"} 1'))
        assert server.query("ASK {}") == (200, "true")
        assert not slow.done()
        assert slow.result() == (503, "Stopped at the time limit of 2 s.\n")
    soon(lambda: not spinning(server))
    assert has_metric(server, 'refusals_total{cause="timeout"} 1')


def test_crashed_workers_are_replaced(server):
    # Brackets that the check of nesting takes for an IRI.
    hidden = "ASK { FILTER(1<" + "(" * 20_000 + "1" + ")" * 20_000 + "&&2>1) }"
    doubling = "".join(f"BIND(CONCAT(?x{n}, ?x{n}, ?x{n}, ?x{n}) AS ?x{n + 1})" for n in range(20))
    for query, status in ((hidden, 400), (f"SELECT (STRLEN(?x20) AS ?n) {{ BIND('text' AS ?x0) {doubling} }}", 503)):
        assert server.request("POST", "/sparql", query, Content_Type="application/sparql-query")[0] == status
        assert server.query("ASK {}") == (200, "true")


def test_a_real_client_and_text_beyond_ascii(server, store):
    remote = rdflib.Graph(SPARQLStore(f"{server.url}/sparql/plausible"), rdflib.graph.DATASET_DEFAULT_GRAPH_ID)
    assert len(remote) == len(list(kgcomplete.open(store).sparql("SELECT * { ?s ?p ?o }", plausible=True)))
    assert server.query("SELECT ('Łuk 猫' AS ?x) {}") == (200, "x\r\nŁuk 猫\r\n")
    assert server.request("HEAD", "/sparql") == (200, "")


def test_exports_are_streamed_whole(server, store):
    expected = b"".join(kgcomplete.open(store).export("nquads", min_confidence=0)).decode()
    assert server.request("GET", "/export?format=nquads&min-confidence=0") == (200, expected)


def test_an_export_that_fails_half_way_does_not_look_whole(serve, demo_store, tmp_path):
    (tmp_path / "sitecustomize.py").write_text(
        "from kgcomplete.api.knowledge_base import KnowledgeBase\n"
        "KnowledgeBase.export = lambda *_, **__: (b'%d' % (1 // n) for n in (1, 1, 0))\n"
    )
    server = serve("--store", demo_store, env={"PYTHONPATH": str(tmp_path)})
    with pytest.raises((IncompleteRead, ConnectionError)):
        server.request("GET", "/export")
    assert server.query("ASK {}") == (200, "true")


def test_loading_the_models_does_not_count_against_the_time_limit(server):
    assert server.request("GET", "/predict?subject=ex:lynx&predicate=a")[0] == 200


def test_an_idle_worker_loads_the_new_generation_before_it_is_asked(server, store):
    def models_open():
        return {file.path for child in family(server) for file in child.open_files() if "sqlite" in file.path}

    assert server.request("GET", "/predict?subject=ex:lynx&predicate=a")[0] == 200
    assert server.request("PUT", "/store?graph=idle.nt", "<urn:a> <urn:idle> <urn:c> .", **WRITER)[0] == 201
    soon(lambda: str(kgcomplete.open(store).generation.folder / "derived/inferences.sqlite") in models_open())


def test_writes_are_served_at_once_and_old_generations_go(server, store, tmp_path):
    chunks = iter([b"<urn:put> <urn:b> ", b"<urn:c> ."])
    assert server.request("PUT", "/store?graph=news", chunks, Content_Type="text/turtle", **WRITER)[0] == 201
    (tmp_path / "more.nt").write_text("<urn:loaded> <urn:b> <urn:c> .")
    kgcomplete.open(store).load(tmp_path / "more.nt")
    assert server.query("SELECT ?s { ?s <urn:b> ?o } ORDER BY ?s")[1].split() == ["s", "urn:loaded", "urn:put"]
    soon(lambda: len(list(store.glob("*/manifest.json"))) == 1)


def test_large_and_unfinished_bodies_are_refused(server):
    assert server.request("POST", "/sparql", "query=", Content_Length=str(2**30))[0] == 413
    assert server.request("PUT", "/store?default", "<urn:a>", Content_Length=str(2**30), **WRITER)[0] == 413
    assert server.request("POST", "/sparql", "query=", Content_Length="100")[0] == 408


def test_clients_that_do_not_read_hold_no_worker_and_only_so_much_memory(serve, demo_store, tmp_path):
    (tmp_path / "sitecustomize.py").write_text(
        "from kgcomplete.web.server import front\nfront.MAX_IN_TRANSIT = 2**27\n"
    )
    path = f"{tmp_path}:{Path(kgcomplete.__file__).parents[1]}"
    server = serve("--store", demo_store, "--workers", 1, "--timeout", 5, env={"PYTHONPATH": path})
    large = f"SELECT ?x {{ BIND('{'x' * 50_000}' AS ?x) ?s ?p ?o }} LIMIT 1500"
    with closing(server.connect()) as stalled:
        stalled.request("GET", "/sparql?" + urlencode({"query": large}))
        answer = stalled.getresponse()
        assert server.query("ASK {}") == (200, "true")
        assert server.query(large)[0] == 503
        soon(lambda: has_metric(server, 'refusals_total{cause="abandoned"} 1'))
        with pytest.raises((IncompleteRead, ConnectionError)):
            answer.read()
    assert server.query(large) == (200, "x\r\n" + ("x" * 50_000 + "\r\n") * 1500)


def test_requests_are_logged_without_tokens(server):
    assert server.request("GET", "/vocabulary?token=s3cret", **WRITER)[0] == 303
    soon(lambda: "GET /vocabulary 303" in server.log.read_text())
    assert "s3cret" not in server.log.read_text() + server.link


def test_a_full_queue_refuses_and_an_abandoned_query_stops(patient_server):
    server = patient_server
    with closing(server.connect()) as slow, ThreadPoolExecutor(MAX_WAITING) as pool:
        slow.request("GET", "/sparql?" + urlencode({"query": ENDLESS}))
        soon(lambda: has_metric(server, 'requests_busy{pool="queries"} 1'))
        waiting = [pool.submit(server.query, "ASK {}") for _ in range(MAX_WAITING)]
        soon(lambda: has_metric(server, f'requests_waiting{{pool="queries"}} {MAX_WAITING}'))
        status, message = server.query("ASK {}")
        assert status == 503 and "busy" in message
        assert server.request("GET", "/health")[0] == 200
        slow.close()
        assert {answer.result() for answer in waiting} == {(200, "true")}
    assert has_metric(server, 'refusals_total{cause="abandoned"} 1')


def test_a_port_in_use_is_an_error(patient_server, run, kb):
    assert "Cannot listen" in run("serve", "--port", patient_server.url.rpartition(":")[2], fails=True).stderr


def test_sigterm_finishes_the_request_in_hand_and_leaves_no_process(serve, demo_store, tmp_path):
    server = serve("--store", demo_store, "--timeout", 2, env={"TMPDIR": str(tmp_path)})
    with ThreadPoolExecutor(1) as pool:
        slow = pool.submit(server.query, ENDLESS)
        soon(lambda: has_metric(server, 'requests_busy{pool="queries"} 1'))
        children = family(server)
        os.killpg(server.process.pid, signal.SIGTERM)
        assert slow.result()[0] == 503
    assert server.process.wait(30) == 0
    soon(lambda: not any(child.is_running() and child.status() != psutil.STATUS_ZOMBIE for child in children))
    assert not re.search("Traceback|Unexpected", server.log.read_text())
    assert not list(tmp_path.iterdir())


def test_demo_prints_a_review_link_and_a_query_that_works(serve):
    server = serve(command="demo")
    assert server.request("GET", "/probability?q=(food:SpicyPizza|food:Food)")[0] == 200
    assert server.request("GET", "/vocabulary?" + server.link.partition("?")[2])[0] == 303
    printed = ""
    while not printed.endswith("'\n"):
        printed += server.process.stdout.readline()
    url, query = re.search(r"curl (\S+) .*'query=(.*)'", printed, re.DOTALL).groups()
    status, table = server.request(
        "GET", f"{url.removeprefix(server.url)}?{urlencode({'query': query})}", Accept="text/csv"
    )
    assert status == 200
    assert 0.5 <= float(table.split()[1].split(",")[1]) < 1


def test_serve_completes_changed_files(serve, kb, tmp_path):
    (tmp_path / "tiny.nt").write_text("<urn:a> <urn:b> <urn:c> .")
    server = serve(tmp_path / "tiny.nt", "--store", kb.store.path)
    assert server.query("ASK { <urn:a> ?p ?o }") == (200, "true")
    assert kb.generation.runs and not kb.generation.stale
    completed = kb.generation.id
    serve(tmp_path / "tiny.nt", "--store", kb.store.path)
    assert kb.generation.id == completed
