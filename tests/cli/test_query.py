import json
import signal
import subprocess
import sys
import time

import psutil
import pytest

from kgcomplete.query.results import GRAPH_FORMATS

LIONS = "SELECT ?animal ?label { ?animal rdfs:label ?label FILTER(?animal = ex:lion) }"
COMMAND = [sys.executable, "-m", "kgcomplete", "query"]


@pytest.fixture
def query(run, demo_store):
    return lambda *arguments, **options: run("query", *arguments, "--store", demo_store, **options)


def test_text_file_and_standard_input_give_the_same_table(query, tmp_path):
    file = tmp_path / "my query.rq"
    file.write_text(LIONS, encoding="utf-16")
    assert query(LIONS).stdout.lower().split() == ["animal", "label", "ex:lion", "lion"]
    assert query(LIONS).stdout == query(file).stdout == query("-", input=LIONS).stdout


def test_views(query):
    def count(*options):
        return int(query("SELECT (COUNT(*) AS ?n) { ?s ?p ?o }", "--format", "csv", *options).stdout.split()[1])

    assert count("--no-infer") < count() < count("--plausible") < count("--min-confidence", 0)


def test_formats(query):
    assert query("ASK {}").stdout == "true\n"
    assert query("SELECT * { ?s ?p ?o } LIMIT 0", "--annotate").stdout.split() == ["s", "p", "o", "_confidence"]
    assert json.loads(query("ASK {}", "--format", "json").stdout)["boolean"]
    assert query(LIONS, "--format", "tsv", "--annotate").stdout.startswith("?animal\t?label\t?_confidence\n")
    for format in GRAPH_FORMATS:
        assert "http://example.org/animals#lion" in query("DESCRIBE ex:lion", "--format", format).stdout
    assert query("DESCRIBE ex:lion").stdout.split()[:4] == ["subject", "predicate", "object", "ex:lion"]


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["missing.rq"], "no file"),
        (["SELECT * { SERVICE ?unbound { ?s ?p ?o } }", "--allow-service"], "cannot be evaluated"),
        (["SELECT * { ?s ?p }"], "Syntax error"),
        ([LIONS, "--format", "turtle"], "cannot be written as turtle"),
        ([LIONS, "--min-confidence", 80], "between 0 and 1"),
        ([LIONS, "--plausible", "--no-infer"], "cannot be combined"),
    ],
)
def test_failures(query, arguments, cause):
    assert cause in query(*arguments, fails=True).stderr


def test_it_imports_no_heavy_library(demo_store):
    arguments = [sys.executable, "-X", "importtime", *COMMAND[1:], LIONS, "--store", demo_store]
    imported = {
        line.split()[-1] for line in subprocess.run(arguments, capture_output=True, text=True).stderr.splitlines()
    }
    assert "pyoxigraph" in imported
    assert not imported & {"numpy", "rdflib", "flask"}


def test_ctrl_c_stops_a_running_query(demo_store):
    endless = "SELECT (COUNT(*) AS ?n) { ?a ?b ?c . ?d ?e ?f . ?g ?h ?i }"
    arguments = [*COMMAND, endless, "--store", demo_store, "--format", "csv"]
    with subprocess.Popen(arguments, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        try:
            while process.poll() is None and psutil.Process(process.pid).cpu_times().user < 1:
                time.sleep(0.05)
            process.send_signal(signal.SIGINT)
            assert process.communicate(timeout=20)[1].strip() == b"Interrupted."
        finally:
            process.kill()
    assert process.returncode == 130
