"""Times each feature through the command line, HTTP and Python, beside a peer where there is one.

python benchmarks/features.py                 generated graphs of about 5,000 and 150,000 triples
python benchmarks/features.py FILE…           RDF files that Oxigraph and rdflib can read too
python benchmarks/features.py --keep FOLDER   keeps the stores, and if they are there already, times only reading

Times are wall times. A command is a new process each time. For reading, HTTP and Python give the first call and then
the median of those that follow; one server takes all the requests, from the top of the table down. A ratio is our
median over the peer's. Needs `pip install oxigraph rdflib-endpoint oxrdflib reasonable`.
"""

import argparse
import gzip
import socket
import statistics
import subprocess
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import partial
from http.client import HTTPConnection
from pathlib import Path
from typing import NamedTuple

import numpy as np
import rdflib
import reasonable
from scale import generate
from server import TOKEN, started

import kgcomplete
from kgcomplete.deduction import deduce
from kgcomplete.model.settings import TASKS
from kgcomplete.query.results import serialise
from kgcomplete.store.inferences import Filters
from kgcomplete.web.pages.display import fact_url, url

SIZES = (5_000, 150_000)
OURS = "kgcomplete"

#: One interface's ways to do the same thing: ours, and those of its peers.
Rivals = dict[str, Callable[[], object]]


class Feature(NamedTuple):
    name: str
    command: Rivals | None = None
    http: Rivals | None = None
    python: Rivals | None = None


def run(*command: object) -> None:
    subprocess.run([*map(str, command)], check=True, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)


@contextmanager
def serving(*command: object) -> Iterator[Callable[..., None]]:
    """Gives a function that sends one request to the server."""
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]

    def send(path: str, method: str = "GET", body: bytes | None = None) -> None:
        link = HTTPConnection("127.0.0.1", port)
        link.request(method, path, body, {"Authorization": f"Bearer {TOKEN}", "Accept": "application/json, */*"})
        response = link.getresponse()
        answer = response.read()
        assert response.status < 300, (path, answer[:200])

    with started(*(str(word).replace("PORT", str(port)) for word in command)) as process:
        while process.poll() is None:
            with suppress(OSError, AssertionError):
                send("/health" if command[0] == OURS else url("/", query="ASK {}"))
                break
            time.sleep(0.1)
        yield send


def writing(file: Path, store: Path, scratch: Path) -> Iterator[Feature]:
    """Each interface fills a store of its own. The command line's is `store`."""
    kb, peer = kgcomplete.open(scratch / "python"), rdflib.Graph()
    data = gzip.decompress(file.read_bytes()) if file.suffix == ".gz" else file.read_bytes()
    name = file.name.removesuffix(".gz").replace(".owl", ".rdf")
    (plain := scratch / name).write_bytes(data)
    with serving(OURS, "serve", "--port", "PORT", "--store", scratch / "http") as send:
        yield Feature(
            "load",
            {
                OURS: partial(run, OURS, "load", plain, "--store", store),
                "Oxigraph": partial(run, "oxigraph", "load", "-f", plain, "-l", scratch / "loaded"),
            },
            {OURS: partial(send, url("/store", graph=name), "PUT", data)},
            {OURS: partial(kb.load, plain), "rdflib": partial(peer.parse, plain)},
        )
    graph, reasoner = kb.generation.snapshot, reasonable.PyReasoner()
    reasoner.from_graph(peer)
    ours = partial(deduce, graph.terms, graph.asserted, graph.settings)
    yield Feature("deduce", python={OURS: ours, "reasonable": reasoner.reason})
    for task in TASKS:
        command = partial(run, OURS, "complete", "--only", task, "--effort", "quick", "--store", store)
        yield Feature(f"complete {task}", {OURS: command}, python={OURS: partial(kb.complete, task, effort="quick")})


class Examples:
    """What to ask about: the best connected things, since they cost most."""

    def __init__(self, store: Path) -> None:
        generation = kgcomplete.open(store).generation
        graph, table = generation.snapshot, generation.inferences
        facts = graph.links if len(graph.links) else graph.hierarchy_facts
        commonest = np.bincount(facts[:, 1]).argmax()
        ends = (np.bincount(ids).argmax() for ids in facts[facts[:, 1] == commonest].T)
        self.thing, self.property, self.hub = (graph.terms[id] for id in ends)
        largest = graph.classes[np.argsort(-graph.class_sizes[graph.classes])]
        self.given, self.target = (graph.terms[id] for id in largest[:2])
        self.share = f"({self.target} | {self.given})"
        guesses = [guess for task in TASKS for guess in table.select(Filters(task=task, direct=True), limit=1)]
        if not guesses:
            raise SystemExit(f"Nothing was guessed in {store}.")
        self.guess, self.guesses = guesses[0], guesses
        self.facts = {
            "asserted": graph.terms.decode(graph.asserted[-1:]),
            "entailed": graph.terms.decode(graph.entailed[graph.guessable[graph.entailed[:, 0]]][-1:]),
            "guessed": [self.guess.triple],
        }
        self.join = f"SELECT ?q (COUNT(*) AS ?n) {{ ?x {self.property} {self.hub} ; ?q ?y }} GROUP BY ?q"
        self.last_page = table.count() // 50 + 1


def reading(store: Path, scratch: Path) -> Iterator[Feature]:
    """The peers get the asserted and the entailed triples."""
    kb, of, known = kgcomplete.open(store), Examples(store), scratch / "known.nt"
    known.write_bytes(serialise(kgcomplete.open(store).sparql("CONSTRUCT WHERE { ?s ?p ?o }"), "ntriples"))
    run("oxigraph", "load", "-f", known, "-l", peer := scratch / "oxigraph")
    run("oxigraph", "optimize", "-l", peer)
    graph = rdflib.Graph().parse(known)
    with (
        serving(OURS, "serve", "--port", "PORT", "--store", store) as send,
        serving("oxigraph", "serve-read-only", "--bind", "127.0.0.1:PORT", "-l", peer) as oxigraph,
        serving(
            "rdflib-endpoint", "serve", "--host", "127.0.0.1", "--port", "PORT", "--store", "Oxigraph", known
        ) as endpoint,
    ):

        def feature(name: str, arguments: list[object], path: str, call: Callable[[], object]) -> Feature:
            command = partial(run, OURS, *arguments, "--store", store)
            return Feature(name, {OURS: command}, {OURS: partial(send, path)}, {OURS: call})

        def query(name: str, text: str, plausible: float = False, annotate: bool = False) -> Feature:
            flags = ["--min-confidence", plausible] * bool(plausible) + ["--annotate"] * annotate
            path = url("/sparql", query=text, plausible=plausible, annotate=annotate)
            call = partial(kb.query, text, plausible=plausible, annotate=annotate)
            return feature(f"query: {name}", ["query", text, "--format", "json", *flags], path, call)

        for name, path in pages(of).items():
            yield Feature(f"page: {name}", http={OURS: partial(send, path)})
        point, scan = f"SELECT * {{ {of.thing} ?p ?o }}", "SELECT * { ?s ?p ?o } LIMIT 10000"
        for name, text in {"one thing": point, "join": of.join, "10,000 rows": scan}.items():
            plain = query(name, text)
            plain.command["Oxigraph"] = partial(
                run, "oxigraph", "query", "-l", peer, "-q", text, "--results-format", "json"
            )
            plain.http["Oxigraph"] = partial(oxigraph, url("/query", query=text))
            plain.http["rdflib-endpoint"] = partial(endpoint, url("/", query=text))
            plain.python["rdflib"] = lambda text=text: list(graph.query(text))
            yield plain
        yield query("join at 0.5", of.join, 0.5)
        yield query("join at 0.57", of.join, 0.57)
        yield query("one thing, annotated", point, 0.1, annotate=True)
        for guess in of.guesses:
            s, p, _ = guess.triple
            path = url("/predict", subject=s, predicate=p)
            yield feature(f"predict {guess.task}", ["predict", s, p, "?"], path, partial(kb.predict, s, p))
        for tier, triples in of.facts.items():
            for s, p, o in triples:
                path = url("/explain", subject=s, predicate=p, object=o)
                yield feature(f"explain: {tier}", ["explain", s, p, o], path, partial(kb.explain, s, p, o))
        path = url("/probability", q=of.share)
        yield feature("probability", ["probability", of.share], path, partial(kb.probability, of.share))
        for format in ("tsv", "nquads", "owl"):
            yield feature(
                f"export {kb.generation.inferences.count():,} guesses: {format}",
                ["export", "--format", format, "--min-confidence", 0],
                url("/export", format=format, min_confidence=0),
                lambda format=format: list(kb.export(format, min_confidence=0)),
            )


def pages(of: Examples) -> dict[str, str]:
    return {
        "home": "/",
        "search": "/search?q=e",
        "guesses": "/guesses",
        "guesses, filtered": url("/guesses", about=of.guess.triple[2], method=of.guess.method, direct="true"),
        "guesses, last": url("/guesses", page=of.last_page),
        "thing": url("/entity", term=of.hub),
        "class": url("/entity", term=of.given),
        "property": url("/entity", term=of.property),
        **{f"{tier} fact": fact_url(triple) for tier, triples in of.facts.items() for triple in triples},
        "each method's part": fact_url(of.guess.triple) + "&full=true",
        "run": f"/run/{of.guess.run}",
        "review": url("/review", task=of.guess.task),
        "editor": url("/query", query=of.join, plausible="true"),
        "probability": url("/shares", target=of.target, given=of.given),
        "boxes": url("/shares.svg", q=of.share),
    }


def timed(action: Callable[[], object], least: int, most: int) -> list[float]:
    """Milliseconds of each call. Past `least` calls, it stops after half a second."""
    times: list[float] = []
    while len(times) < least or (len(times) < most and sum(times[least - 1 :]) < 500):
        start = time.perf_counter()
        action()
        times.append(1000 * (time.perf_counter() - start))
    return times


def cell(rivals: Rivals | None, repeats: int, warms_up: bool) -> str:
    if not rivals:
        return ""
    times = {name: timed(action, 1 + warms_up, repeats) for name, action in rivals.items()}
    medians = {name: statistics.median(each[warms_up:]) for name, each in times.items()}
    ours = medians.pop(OURS)
    figures = " → ".join(f"{ms:,.{int(ms < 10)}f}" for ms in [*times[OURS][:warms_up], ours])
    return "; ".join([figures, *(f"{ours / theirs:.2f}× {name}" for name, theirs in medians.items())])


def report(graph: str, features: Iterator[Feature], repeats: int) -> None:
    for name, command, http, python in features:
        cells = cell(command, repeats, False), cell(http, repeats, repeats > 1), cell(python, repeats, repeats > 1)
        print("", graph, name, *cells, "", sep=" | ", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("files", nargs="*", type=Path, metavar="FILE")
    parser.add_argument("--keep", type=Path, metavar="FOLDER")
    options = parser.parse_args()
    print("| Graph | Feature | Command line, ms | HTTP, ms | Python, ms |\n| --- | --- | --- | --- | --- |")
    for source in options.files or SIZES:
        with tempfile.TemporaryDirectory() as folder:
            scratch = Path(folder)
            file = source if options.files else scratch / f"{source}.ttl"
            graph = file.name.partition(".")[0]
            store = (options.keep or scratch) / f"{graph}-store"
            if not store.exists():
                if not options.files:
                    generate(file, source)
                report(graph, writing(file, store, scratch), repeats=1)
            report(graph, reading(store, scratch), repeats=9)


if __name__ == "__main__":
    main()
