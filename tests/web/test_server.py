import fcntl
import os
import re
import shutil
import signal
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import closing, suppress
from functools import partial
from http.client import IncompleteRead
from pathlib import Path
from urllib.parse import urlencode

import psutil
import pytest
import rdflib
from rdflib.plugins.stores.sparqlstore import SPARQLStore

import kgcomplete
from kgcomplete.store.inferences import Filters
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


def customised(folder, *lines, within=""):
    """An environment in which the server's processes first run these lines, if their command has `within` in it."""
    body = "".join(f"    {line}\n" for line in lines)
    (folder / "sitecustomize.py").write_text(f"import sys\nif {within!r} in ' '.join(sys.orig_argv):\n{body}")
    return {"PYTHONPATH": f"{folder}:{Path(kgcomplete.__file__).parents[1]}"}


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
    environment = customised(
        tmp_path,
        "from kgcomplete.api.knowledge_base import KnowledgeBase",
        "KnowledgeBase.export = lambda *_, **__: (b'%d' % (1 // n) for n in (1, 1, 0))",
    )
    server = serve("--store", demo_store, env=environment)
    with pytest.raises((IncompleteRead, ConnectionError)):
        server.request("GET", "/export")
    assert server.query("ASK {}") == (200, "true")


def test_loading_the_models_does_not_count_against_the_time_limit(server):
    assert server.request("GET", "/predict?subject=ex:lynx&predicate=a")[0] == 200


def test_reviews_wait_for_the_lock_past_the_time_limit_and_hold_up_no_page(server, store):
    guesses = kgcomplete.open(store).generation.inferences.select(Filters(task="links", direct=True), limit=3)
    forms = [urlencode({"decision": "\t".join(("reject", *guess.triple))}) for guess in guesses]
    decide = partial(server.request, "POST", "/review", Content_Type="application/x-www-form-urlencoded", **WRITER)
    with ThreadPoolExecutor(3) as pool:
        with (store / "lock").open("ab") as lock:
            fcntl.flock(lock, fcntl.LOCK_EX)  # As a backup does.
            decisions = [pool.submit(decide, form) for form in forms]
            soon(lambda: has_metric(server, 'requests_waiting{pool="writes"} 2'))
            assert [server.request("GET", path)[0] for path in ("/", "/review", "/health")] == [200] * 3
            assert not wait(decisions, timeout=2.1).done
        assert [decision.result()[0] for decision in decisions] == [303] * 3
    assert len(kgcomplete.open(store).generation.reviews) == 3


def test_loading_what_a_worker_keeps_suspends_the_time_limit(serve, kb, tmp_path):
    environment = customised(
        tmp_path,
        "import time; from kgcomplete.statistical.reasoner import Reasoner; build = Reasoner.__init__",
        "Reasoner.__init__ = lambda *arguments, **named: (time.sleep(1.5), build(*arguments, **named))[1]",
        within="multiprocessing.forkserver",
    )
    server = serve("--store", kb.store.path, "--timeout", 1, env=environment)
    assert server.query("SELECT (kgc:upper(owl:Thing, owl:Thing) AS ?p) {}") == (200, "p\r\n1\r\n")


@pytest.mark.skipif(sys.platform != "linux", reason="Only Linux limits a worker's memory.")
def test_a_node_with_many_cores_needs_no_more_memory(serve, demo_store, tmp_path):
    shim = tmp_path / "cores.so"
    subprocess.run(["cc", "-shared", "-fPIC", "-o", shim, Path(__file__).with_name("many_cores.c")], check=True)
    environment = {"LD_PRELOAD": str(shim), "KGCOMPLETE_TOKEN": "s3cret"}
    count = [sys.executable, "-c", "import os; print(os.cpu_count(), len(os.sched_getaffinity(0)))"]
    assert subprocess.check_output(count, env=environment).split() == [b"64", b"64"]
    server = serve("--store", shutil.copytree(demo_store, tmp_path / "store"), "--memory", 2048, env=environment)
    for version in (1, 2):
        assert server.request("PUT", f"/store?graph={version}.nt", "<urn:a> <urn:b> <urn:c> .", **WRITER)[0] == 201
        for path in ("/health", "/", "/predict?subject=ex:lynx&predicate=a", "/probability?q=(ex:Cat|ex:Mammal)"):
            assert server.request("GET", path)[0] == 200, path
        assert server.query("ASK { FILTER(kgc:upper(food:SpicyPizza, food:Food) < 1) }") == (200, "true")


def test_health_fails_for_as_long_as_workers_cannot_start(serve, kb, tmp_path):
    broken = tmp_path / "broken"
    broken.touch()
    environment = customised(
        tmp_path,
        "import os, sys",
        f"sys.addaudithook(lambda e, a: e == 'import' and a[0] == 'numpy' and os.path.exists('{broken}') and 1 / 0)",
        within="multiprocessing.forkserver",
    )
    server = serve("--store", kb.store.path, env=environment)
    for path in ("/health", "/", "/health"):
        status, message = server.request("GET", path)
        assert (status, message[:21]) == (503, "A worker cannot start")
    broken.unlink()
    assert server.request("GET", "/health")[0] == 200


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
    environment = customised(tmp_path, "from kgcomplete.web.server import front", "front.MAX_IN_TRANSIT = 2**27")
    server = serve("--store", demo_store, "--workers", 1, "--timeout", 5, env=environment)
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
