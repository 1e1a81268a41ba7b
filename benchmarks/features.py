"""Times each feature through the command line, HTTP and Python, beside a peer where there is one.

python benchmarks/features.py                 generated graphs of about 5,000 and 150,000 triples
python benchmarks/features.py FILE…           RDF files that Oxigraph and rdflib can read too
python benchmarks/features.py --keep FOLDER   keeps the stores, and if they are there already, times only reading

Times are wall times, and a command is a new process each time. For reading, HTTP and Python give the first call and
then the median of those that follow; one server takes all the requests, from the top of the table down. A ratio is
our time over the peer's. Needs the extra `benchmarks`.
"""

import argparse
import gzip
import shutil
import statistics
import subprocess
import tempfile
import time
from collections.abc import Callable
from functools import partial
from http.client import HTTPConnection
from itertools import count
from pathlib import Path

import numpy as np
import rdflib
import reasonable
from scale import generate
from server import TOKEN, serving

import kgcomplete
from kgcomplete.deduction import deduce
from kgcomplete.learning.learners import TASKS
from kgcomplete.query.results import serialise
from kgcomplete.store.inferences import Filters
from kgcomplete.web.pages.display import fact_url, url

SIZES = (5_000, 150_000)
OURS = "kgcomplete"
OXIGRAPH_SERVER = "sh", "-c", 'exec oxigraph serve-read-only -l "$0" --bind "$2:$4"'  # `serving` adds --host, --port.
HEADERS = {"Authorization": f"Bearer {TOKEN}", "Accept": "application/json, */*"}

Action = Callable[[], object]
Rivals = dict[str, Action]  # Ways to do one thing through one interface: ours, and those of its peers.


def command(*words: object) -> Action:
    return partial(subprocess.run, [*map(str, words)], check=True, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)


def send(port: int, path: str, body: bytes | None = None) -> None:
    link = HTTPConnection("127.0.0.1", port)
    link.request("PUT" if body else "GET", path, body, HEADERS)
    response = link.getresponse()
    answer = response.read()
    assert response.status < 300, (path, answer[:200])


def writing(row: Callable[..., None], file: Path, store: Path, scratch: Path) -> None:
    """Each interface fills a store of its own. The command line's is `store`."""
    kb, parsed = kgcomplete.open(scratch / "python"), rdflib.Graph()
    plain = scratch / f"plain-{file.name}".removesuffix(".gz").replace(".owl", ".rdf")
    plain.write_bytes(data := gzip.decompress(file.read_bytes()) if file.suffix == ".gz" else file.read_bytes())
    with serving(OURS, "serve", "--store", scratch / "http") as (port, _):
        send(port, "/health")
        oxigraph = command("oxigraph", "load", "-f", plain, "-l", scratch / "loaded")
        row(
            "load",
            {OURS: command(OURS, "load", plain, "--store", store), "Oxigraph": oxigraph},
            {OURS: partial(send, port, url("/store", graph=plain.name), data)},
            {OURS: partial(kb.load, plain), "rdflib": partial(parsed.parse, plain)},
        )
    graph, peer = kb.generation.snapshot, reasonable.PyReasoner()
    peer.from_graph(parsed)
    ours = partial(deduce, graph.terms, graph.asserted, graph.settings)
    row("deduce", {}, {}, {OURS: ours, "reasonable": peer.reason})
    for task in TASKS:
        complete = command(OURS, "complete", "--only", task, "--effort", "quick", "--store", store)
        row(f"complete {task}", {OURS: complete}, {}, {OURS: partial(kb.complete, task, effort="quick")})


class Examples:
    """What to ask about: the best connected things, since they cost most."""

    def __init__(self, store: Path) -> None:
        generation = kgcomplete.open(store).generation
        graph, table = generation.snapshot, generation.inferences
        facts = graph.links if len(graph.links) else graph.hierarchy_facts
        commonest = facts[facts[:, 1] == np.bincount(facts[:, 1]).argmax()]
        thing, relation, hub = (graph.terms[np.bincount(ids).argmax()] for ids in commonest.T)
        given, target = (graph.terms[id] for id in graph.classes[np.argsort(-graph.class_sizes[graph.classes])[:2]])
        self.share = f"({target} | {given})"
        self.guesses = [guess for task in TASKS for guess in table.select(Filters(task=task, direct=True), limit=1)]
        assert self.guesses, "Nothing was guessed, so most features cannot be timed."
        guess, entailed = self.guesses[0], graph.entailed[graph.guessable[graph.entailed[:, 0]]]
        known = {"asserted": graph.asserted[-1:], "entailed": entailed[-1:]}
        self.facts = {tier: triple for tier, last in known.items() for triple in graph.terms.decode(last)}
        self.facts["guessed"] = guess.triple
        self.queries = {
            "one thing": f"SELECT * {{ {thing} ?p ?o }}",
            "join": f"SELECT ?q (COUNT(*) AS ?n) {{ ?x {relation} {hub} ; ?q ?y }} GROUP BY ?q",
            "10,000 rows": "SELECT * { ?s ?p ?o } LIMIT 10000",
        }
        self.pages = {
            "home": "/",
            "search": "/search?q=e",
            "guesses": "/guesses",
            "guesses, filtered": url("/guesses", about=guess.triple[2], method=guess.method, direct="true"),
            "thing": url("/entity", term=hub),
            "class": url("/entity", term=given),
            "property": url("/entity", term=relation),
            **{f"{tier} fact": fact_url(triple) for tier, triple in self.facts.items()},
            "each method's part": fact_url(guess.triple) + "&full=true",
            "doubts": "/doubted",
            "run": f"/run/{guess.run}",
            "review": url("/review", task=guess.task),
            "editor": url("/query", query=self.queries["join"], plausible="true"),
            "probability": url("/shares", target=target, given=given),
            "boxes": url("/shares.svg", q=self.share),
        }


def reading(row: Callable[..., None], store: Path, scratch: Path) -> None:
    """The peers get the asserted and the entailed triples."""
    kb, examples, known, peer = kgcomplete.open(store), Examples(store), scratch / "known.nt", scratch / "oxigraph"
    known.write_bytes(serialise(kgcomplete.open(store).sparql("CONSTRUCT WHERE { ?s ?p ?o }"), "ntriples"))
    command("oxigraph", "load", "-f", known, "-l", peer)()
    command("oxigraph", "optimize", "-l", peer)()
    graph = rdflib.Graph().parse(known)

    def ours(arguments: list[object], path: str, call: Action) -> list[Rivals]:
        return [{OURS: command(OURS, *arguments, "--store", store)}, {OURS: partial(send, port, path)}, {OURS: call}]

    def query(text: str, plausible: float = False, annotate: bool = False) -> list[Rivals]:
        flags = ["--min-confidence", plausible] * bool(plausible) + ["--annotate"] * annotate
        path = url("/sparql", query=text, plausible=plausible, annotate=annotate)
        call = partial(kb.query, text, plausible=plausible, annotate=annotate)
        return ours(["query", text, "--format", "json", *flags], path, call)

    with (
        serving(OURS, "serve", "--store", store) as (port, _),
        serving(*OXIGRAPH_SERVER, peer) as (oxigraph, _),
        serving("rdflib-endpoint", "serve", "--store", "Oxigraph", known) as (endpoint, _),
    ):
        send(port, "/health")
        for name, path in examples.pages.items():
            row(f"page: {name}", {}, {OURS: partial(send, port, path)}, {})
        for name, text in examples.queries.items():
            commands, requests, calls = query(text)
            commands["Oxigraph"] = command("oxigraph", "query", "-l", peer, "-q", text, "--results-format", "json")
            requests["Oxigraph"] = partial(send, oxigraph, url("/query", query=text))
            requests["rdflib-endpoint"] = partial(send, endpoint, url("/", query=text))
            row(f"query: {name}", commands, requests, calls | {"rdflib": lambda text=text: list(graph.query(text))})
        for threshold in (0.5, 0.57):
            row(f"query: join at {threshold}", *query(examples.queries["join"], threshold))
        row("query: join at 0.5, annotated", *query(examples.queries["join"], 0.5, annotate=True))
        for guess in examples.guesses:
            s, p, _ = guess.triple
            path = url("/predict", subject=s, predicate=p)
            row(f"predict {guess.task}", *ours(["predict", s, p, "?"], path, partial(kb.predict, s, p)))
        for tier, (s, p, o) in examples.facts.items():
            path = url("/explain", subject=s, predicate=p, object=o)
            row(f"explain: {tier}", *ours(["explain", s, p, o], path, partial(kb.explain, s, p, o)))
        share = examples.share
        row("probability", *ours(["probability", share], url("/probability", q=share), partial(kb.probability, share)))
        row("doubts", *ours(["doubts"], "/doubts", kb.doubts))
        label = kb.generation.label(examples.guesses[0].triple[0])
        path = url("/suggest", label=label, thing="true")
        row("suggest a type", *ours(["suggest", label, "--thing"], path, partial(kb.suggest, label, thing=True)))
        path, call = url("/probability", q=share, plausible="true"), partial(kb.probability, share, plausible=True)
        row("probability in the world", *ours(["probability", share, "--plausible"], path, call))
        for format in ("tsv", "nquads", "owl"):
            words = ["export", "--format", format, "--min-confidence", 0]
            path = url("/export", format=format, min_confidence=0)
            call = partial(kb.export_to, "/dev/null", format, min_confidence=0)
            row(f"export {kb.generation.inferences.count():,}: {format}", *ours(words, path, call))


def changing(row: Callable[..., None], store: Path, scratch: Path) -> None:
    """Small writes to a copy of the completed store. Each is another one, and each question follows one."""
    store = Path(shutil.copytree(store, scratch / "changed"))
    kb, numbers = kgcomplete.open(store), count()
    graph = kb.generation.snapshot
    facts = graph.terms.decode((graph.type_facts if len(graph.type_facts) else graph.hierarchy_facts)[:100])
    guesses = iter(list(kb.generation.inferences.select(Filters(direct=True), limit=100, evidence=False)))

    def addition() -> Path:
        file = scratch / f"{next(numbers)}.nt"
        file.write_text("".join(f"<urn:new:{file.stem}:{n}> {p} {o} .\n" for n, (_, p, o) in enumerate(facts)))
        return file

    def put() -> str:
        file = addition()
        send(port, url("/store", graph=file.name), file.read_bytes())
        return f"<urn:new:{file.stem}:0>"

    with serving(OURS, "serve", "--store", store) as (port, _):
        by_command = {OURS: lambda: command(OURS, "load", addition(), "--store", store)()}
        row("add 100 triples", by_command, {OURS: put}, {OURS: lambda: kb.load(addition())})
        asking = {OURS: lambda: send(port, url("/predict", subject=put(), predicate=facts[0][1]))}
        row("add 100 triples, and predict", {}, asking, {})
        by_command = {OURS: lambda: command(OURS, "review", "reject", *next(guesses).triple, "--store", store)()}
        row("reject a guess", by_command, {}, {OURS: lambda: kb.review("reject", *next(guesses).triple)})


def timed(action: Action, least: int, most: int) -> list[float]:
    """Milliseconds of each call. Past `least` calls, it stops after half a second."""
    times: list[float] = []
    while len(times) < least or (len(times) < most and sum(times[least - 1 :]) < 500):
        start = time.perf_counter()
        action()
        times.append(1000 * (time.perf_counter() - start))
    return times


def cell(rivals: Rivals, repeats: int, warms_up: bool) -> str:
    times = {name: timed(action, 1 + warms_up, repeats) for name, action in rivals.items()}
    medians = {name: statistics.median(each[warms_up:]) for name, each in times.items()}
    ours = medians.pop(OURS)
    figures = " → ".join(f"{ms:,.{int(ms < 10)}f}" for ms in [*times[OURS][:warms_up], ours])
    return "; ".join([figures, *(f"{ours / theirs:.2f}× {name}" for name, theirs in medians.items())])


def print_row(graph: str, repeats: int, feature: str, *interfaces: Rivals) -> None:
    cells = (cell(rivals, repeats, at > 0 and repeats > 1) if rivals else "" for at, rivals in enumerate(interfaces))
    print(f"| {graph} | {feature} | {' | '.join(cells)} |", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("files", nargs="*", type=Path, metavar="FILE")
    parser.add_argument("--keep", type=Path, metavar="FOLDER")
    options = parser.parse_args()
    print("| Graph | Feature | Command line, ms | HTTP, ms | Python, ms |\n| --- | --- | --- | --- | --- |")
    for source in options.files or SIZES:
        with tempfile.TemporaryDirectory() as folder:
            file = source if options.files else Path(folder, f"{source}.ttl")
            graph = file.name.partition(".")[0]
            if not (store := Path(options.keep or folder, f"{graph}-store")).exists():
                if not options.files:
                    generate(file, source)
                writing(partial(print_row, graph, 1), file, store, Path(folder))
            reading(partial(print_row, graph, 9), store, Path(folder))
            changing(partial(print_row, graph, 5), store, Path(folder))


if __name__ == "__main__":
    main()
