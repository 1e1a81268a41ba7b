"""Times writes to a store, beside `oxigraph load`, and what the store's layers and thresholds cost a query.

python benchmarks/store.py FOLDER [GUESSES], where FOLDER holds graph.nt.gz. The guesses are drawn at random from the
graph's things and classes, so that their number is the only thing that varies.
"""

import gzip
import io
import os
import random
import resource
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import pyoxigraph as ox

import kgcomplete
from kgcomplete.api.knowledge_base import KnowledgeBase
from kgcomplete.model.inference import Inference, Report, Run
from kgcomplete.model.settings import Options
from kgcomplete.model.view import View
from kgcomplete.publishing.publish import publishing
from kgcomplete.store.draft import now
from kgcomplete.store.guesses import Guesses


@contextmanager
def timed(name: str) -> Iterator[None]:
    start = os.times()
    yield
    end = os.times()
    print(f"{name}: {end.elapsed - start.elapsed:.2f} s, {sum(end[:4]) - sum(start[:4]):.2f} s of CPU", flush=True)


def command(name: str, *words: object) -> None:
    with timed(name):
        subprocess.run(list(map(str, words)), check=True, capture_output=True)


def add_guesses(kb: KnowledgeBase, count: int, chance: random.Random) -> None:
    graph, guesses = kb.generation.snapshot, {}
    facts = graph.terms.decode(graph.type_facts)
    things, classes = sorted({fact[0]: fact for fact in facts}.values()), sorted({fact[2] for fact in facts})
    while len(guesses) < count:
        fact = chance.choice(things)
        triple, confidence = (*fact[:2], chance.choice(classes)), round(0.1 + 0.89 * chance.random() ** 2, 2)
        reason = f"{chance.randrange(999)} of the 999 things most like {triple[0]} have this class."
        guesses[triple] = Inference(triple, confidence, "types", "random", reason, (fact,), "")
    run = Run(f"random-{count}", "types", now(), 0, "0", Options(), graph.settings, {}, Report("Random."))
    with timed(f"admit and store {count:,} guesses"), publishing(kb.store) as draft:
        draft.add_run(run, Guesses.of(list(guesses.values())), {})
        guesses.clear()


def compare(name: str, queries: list[str], peer: ox.Store, kb: KnowledgeBase) -> None:
    """Median ratios of CPU time to that of a compacted Oxigraph database of the same file."""

    def seconds(database: ox.Store, query: str, view: View) -> float:
        start, graphs = time.process_time(), kb.generation.default_graphs(view)
        database.query(query, default_graph=graphs).serialize(io.BytesIO(), ox.QueryResultsFormat.JSON)
        return time.process_time() - start

    ratios: dict[float | None, list[float]] = {threshold: [] for threshold in (None, 0.5, 0.73, 0.57)}
    for query in queries:
        for threshold, found in ratios.items():
            found.append(seconds(kb.generation.database, query, View(True, threshold)) / seconds(peer, query, View()))
    print(
        f"{name}, by threshold:", {threshold: round(statistics.median(found), 2) for threshold, found in ratios.items()}
    )


def main(data: Path, count: int, folder: Path) -> None:
    file, more, peer, chance = folder / "graph.nt", folder / "more.nt", folder / "peer", random.Random(0)
    file.write_bytes(gzip.decompress((data / "graph.nt.gz").read_bytes()))
    kb = kgcomplete.open(folder / "store")
    store = "--store", kb.store.path
    command("oxigraph load", "oxigraph", "load", "-l", peer, "-f", file)
    command("load", "kgcomplete", "load", file, *store)
    add_guesses(kb, count, chance)
    more.write_text("".join(f"<urn:new:{n}> <urn:knows> <urn:new:{n + 1}> .\n" for n in range(100)))
    command("load 100 triples", "kgcomplete", "load", more, *store)
    [best] = kb.generation.inferences.select(limit=1)
    command("reject", "kgcomplete", "review", "reject", *best.triple, *store)
    peaks = (resource.getrusage(who).ru_maxrss >> 10 for who in (resource.RUSAGE_SELF, resource.RUSAGE_CHILDREN))
    files = {path.stat().st_ino: path.stat().st_size for path in kb.generation.folder.rglob("*")}
    print(f"{max(peaks):,} MB of memory, {sum(files.values()) >> 20:,} MB of disk")
    ox.Store(peer).optimize()
    first = "SELECT ?o ?c {{ {{ SELECT ?s {{ ?s a ?any }} LIMIT 200 OFFSET {} }} LATERAL {{ ?s ?p ?o . ?o a ?c }} }}"
    joins = [f"SELECT (COUNT(*) AS ?n) {{ {first.format(1000 * n)} }}" for n in range(7)]
    compare("scan", ["SELECT * { ?s ?p ?o } LIMIT 50000"] * 3, ox.Store.read_only(str(peer)), kb)
    compare("join", joins, ox.Store.read_only(str(peer)), kb)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(sys.argv[1]), int(sys.argv[2]) if sys.argv[2:] else 50_000, Path(scratch))
