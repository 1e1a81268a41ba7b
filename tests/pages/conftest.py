import shutil
import threading

import pytest
from playwright.sync_api import expect, sync_playwright
from werkzeug.serving import make_server

import kgcomplete
from kgcomplete.model.inference import Band, Inference, Report, Run
from kgcomplete.model.settings import Options
from kgcomplete.publishing.publish import publishing
from kgcomplete.reading import read_bytes
from kgcomplete.store.guesses import Guesses
from kgcomplete.web.app import create_app
from kgcomplete.web.config import Access, ServerConfig
from tests.pages import zoo
from tests.web.conftest import serve  # noqa: F401

PREFIXES = """PREFIX z: <urn:zoo:> PREFIX rdfs: <http://www.w3.org/2000/01/rdf-schema#>
PREFIX owl: <http://www.w3.org/2002/07/owl#> PREFIX skos: <http://www.w3.org/2004/02/skos/core#>
"""


@pytest.fixture(scope="session")
def fill():
    """Gives a store some Turtle and, for each task, chosen guesses: from a triple as typed to its confidence."""

    def load_and_guess(kb, turtle, bands=(), reason="A reason.", **tasks):
        kb.load(read_bytes((PREFIXES + turtle).encode(), "zoo.ttl"))
        digests = {source.name: source.digest for source in kb.generation.sources}
        report = Report("Chosen.", "stated", bands=bands)
        with publishing(kb.store) as draft:
            for task, confidences in tasks.items():
                guesses = [
                    Inference(kb.triple(*typed.split()), confidence, task, "chosen", reason, (), "")
                    for typed, confidence in confidences.items()
                ]
                run = Run(
                    task, task, "2030-01-01T00:00:00Z", 0, "0", Options(), kb.generation.settings, digests, report
                )
                draft.add_run(run, Guesses.of(guesses), {})
        return kb

    return load_and_guess


@pytest.fixture(scope="session")
def small_zoo(fill, tmp_path_factory):
    """Tests share it, and only read."""
    bands = (Band(0.1, 2, 0.2, 0.37), Band(0.5, 4, 0.6, 0.61), Band(0.9, 300, 0.95, 0.93))
    return fill(kgcomplete.open(tmp_path_factory.mktemp("zoo") / "store"), zoo.TURTLE, bands, **zoo.GUESSES)


@pytest.fixture
def host():
    """Serves a store from this process, which is quicker than `serve`. Returns a link that allows reviewing."""
    servers = []

    def start(kb):
        app = create_app(kb.store.path, ServerConfig(tokens={Access.REVIEW: "secret"}))
        servers.append(make_server("127.0.0.1", 0, app, threaded=True))
        threading.Thread(target=servers[-1].serve_forever, args=[0.01], daemon=True).start()
        return f"http://127.0.0.1:{servers[-1].port}/?token=secret"

    yield start
    for server in servers:
        server.shutdown()
        server.server_close()


@pytest.fixture(scope="module")
def browser():
    expect.set_options(timeout=20_000)
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=shutil.which("chromium"))


@pytest.fixture
def visit(browser, host):
    """Opens a link in a new profile. No page may fail in a script, break its content policy or ask another host.

    It depends on `host` so that the pages are closed first.
    """
    contexts, faults = [], []

    def open_link(link, **options):
        root = "/".join(link.split("/")[:3])
        contexts.append(browser.new_context(base_url=root, **options))
        page = contexts[-1].new_page()
        page.on("request", lambda request: request.url.startswith(f"{root}/") or faults.append(request.url))
        page.on("pageerror", faults.append)
        page.on("console", lambda message: "Content Security Policy" in message.text and faults.append(message.text))
        page.on("dialog", lambda dialog: (faults.append(dialog.message), dialog.accept()))
        page.goto(link)
        return page

    yield open_link
    for context in contexts:
        context.close()
    assert not faults
