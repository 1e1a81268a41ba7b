"""The server on loopback: python benchmarks/server.py MODE STORE. It works on a copy of the store.

rate     Requests a second from 32 clients, beside rdflib-endpoint.
latency  How soon a hundred triples PUT to /store are visible, and how long /predict takes for a link.
soak     Five minutes of 32 clients, with endless queries, writes and a loop of `complete`.
hour     An hour of a few requests a second to every kind of route, with writes and some runs of `complete`.

`soak` and `hour` check every answer, and follow memory, open files and disk. They need guessed types.
"""

import argparse
import asyncio
import json
import os
import random
import signal
import socket
import statistics
import subprocess
import sys
import tempfile
import time
from collections import Counter, defaultdict
from collections.abc import Awaitable, Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from urllib.parse import urlencode

import psutil

import kgcomplete
from kgcomplete.model.terms import Triple

CLIENTS, SLOW_CLIENTS, TIMEOUT, TOKEN = 32, 2, 10, "benchmark"
ENDLESS = "SELECT (COUNT(*) AS ?n) { ?a ?b ?c . ?d ?e ?f . ?g ?h ?i }"


class Connection:
    """A minimal HTTP client, since it shares the cores with the server."""

    def __init__(self, port: int) -> None:
        self.port = port
        self.streams: tuple[asyncio.StreamReader, asyncio.StreamWriter] | None = None

    async def send(self, path: str, method: str = "GET", body: str = "", **fields: str) -> tuple[int, bytes]:
        reader, writer = self.streams = self.streams or await asyncio.open_connection("127.0.0.1", self.port)
        head = f"{method} {path}?{urlencode(fields)} HTTP/1.1\r\nHost: 127.0.0.1\r\n"
        if body:
            head += f"Authorization: Bearer {TOKEN}\r\nContent-Length: {len(body)}\r\n"
        writer.write(f"{head}Accept: application/sparql-results+json\r\n\r\n{body}".encode())
        reply = (await reader.readuntil(b"\r\n\r\n")).lower()
        length = reply.partition(b"content-length:")[2].partition(b"\r")[0]
        return int(reply[9:12]), await reader.readexactly(int(length or 0))

    async def get(self, path: str, **fields: str) -> bytes:
        status, body = await self.send(path, "GET", "", **fields)
        assert status == 200, f"{path} {status} {body[:80]!r}"
        return body

    async def select(self, query: str, path: str = "/sparql") -> list[dict[str, str]]:
        rows = json.loads(await self.get(path, query=query))["results"]["bindings"]
        return [{name: term["value"] for name, term in row.items()} for row in rows]

    async def put(self, version: int) -> None:
        triples = "".join(f"<urn:soak:{n}> <urn:soak:version> {version} .\n" for n in range(100))
        status, body = await self.send("/store", "PUT", triples, graph="soak.ttl")
        assert status in (201, 204), f"{status} {body[:80]!r}"


@contextmanager
def started(*command: object) -> Iterator[subprocess.Popen[bytes]]:
    quiet, environment = subprocess.DEVNULL, os.environ | {"KGCOMPLETE_TOKEN": TOKEN}
    with subprocess.Popen(
        [*map(str, command)], stdout=quiet, stderr=quiet, env=environment, process_group=0
    ) as process:
        try:
            yield process
        finally:
            with suppress(ProcessLookupError):
                os.killpg(process.pid, signal.SIGKILL)


@contextmanager
def serving(*command: object) -> Iterator[tuple[int, psutil.Process]]:
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    with started(*command, "--host", "127.0.0.1", "--port", port) as process:
        while process.poll() is None:
            with suppress(OSError), socket.create_connection(("127.0.0.1", port)):
                break
            time.sleep(0.1)
        yield port, psutil.Process(process.pid)


async def rate(port: int, path: str, things: list[str], seconds: float) -> float:
    async def client(chance: random.Random, end: float) -> int:
        connection, answered = Connection(port), 0
        while time.monotonic() < end:
            status, body = await connection.send(path, query=f"SELECT ?c {{ <{chance.choice(things)}> a ?c }}")
            assert status == 200 and b"value" in body
            answered += 1
        return answered

    for span in (1, seconds):  # The first round warms up.
        start = time.monotonic()
        total = sum(await asyncio.gather(*(client(random.Random(n), start + span) for n in range(CLIENTS))))
    return total / (time.monotonic() - start)


class Load:
    def __init__(self, port: int, store: Path, types: dict[str, set[str]], seconds: float) -> None:
        self.port, self.store, self.types, self.things = port, store, types, sorted(types)
        self.chance, self.end = random.Random(0), time.monotonic() + seconds
        self.times: dict[str, list[float]] = defaultdict(list)
        self.faults: Counter[str] = Counter()
        self.classes = sorted(kind for kind in set().union(*types.values()) if "www.w3.org" not in kind)
        self.written, self.only = 0, ["--only", ",".join(kgcomplete.open(store).generation.runs)]

    async def known(self, connection: Connection) -> None:
        thing = self.chance.choice(self.things)
        rows = await connection.select(f"SELECT ?c {{ <{thing}> a ?c }}")
        assert sorted(row["c"] for row in rows) == sorted(self.types[thing])

    async def plausible(self, connection: Connection) -> None:
        thing = self.chance.choice(self.things)
        query = f"SELECT * {{ <{thing}> a ?c BIND(kgc:confidence(<{thing}>, rdf:type, ?c) AS ?p) }}"
        rows = await connection.select(query, "/sparql/plausible/0.33")
        assert {row["c"] for row in rows if row["p"] == "1"} == self.types[thing]
        assert all(float(row["p"]) >= 0.33 for row in rows) and len({row["c"] for row in rows}) == len(rows)

    async def fresh(self, connection: Connection) -> None:
        """The last acknowledged write, or a later one, is there whole."""
        acknowledged = self.written
        rows = await connection.select("SELECT ?n (COUNT(*) AS ?size) { ?s <urn:soak:version> ?n } GROUP BY ?n")
        if rows or acknowledged:
            assert len(rows) == 1 and rows[0]["size"] == "100" and int(rows[0]["n"]) >= acknowledged

    async def predict(self, connection: Connection) -> None:
        thing = self.chance.choice(self.things)
        body = await connection.get("/predict", subject=f"<{thing}>", predicate="rdf:type")
        assert not {row["object"][1:-1] for row in json.loads(body)} & self.types[thing]

    async def explain(self, connection: Connection) -> None:
        thing, kind = self.chance.choice(self.things), self.chance.choice(self.classes)
        body = await connection.get("/explain", subject=f"<{thing}>", predicate="rdf:type", object=f"<{kind}>")
        assert (json.loads(body)["status"] in ("asserted", "entailed")) == (kind in self.types[thing])

    async def probability(self, connection: Connection) -> None:
        target, given = self.chance.sample(self.classes, 2)
        answer = json.loads(await connection.get("/probability", q=f"(<{target}> | <{given}>)"))
        assert answer["estimate"] is None or answer["lower"] <= answer["estimate"] <= answer["upper"]

    async def page(self, connection: Connection) -> None:
        thing, kind = self.chance.choice(self.things), self.chance.choice(self.classes)
        fact = {"s": f"<{thing}>", "p": "rdf:type", "o": f"<{kind}>", "full": "true"}
        pages = {"/entity": {"term": f"<{thing}>"}, "/search": {"q": thing[-4:]}, "/fact": fact}
        path = self.chance.choice([*pages, "/", "/guesses", "/review", "/shares"])
        assert b"</html>" in await connection.get(path, **pages.get(path, {}))

    async def endless(self, connection: Connection) -> None:
        status, body = await connection.send("/sparql", query=ENDLESS)
        assert status == 503 and b"time limit" in body

    async def write(self, connection: Connection) -> None:
        await connection.put(self.written + 1)
        self.written += 1

    async def complete(self, _: Connection) -> None:
        with started("kgcomplete", "complete", "--effort", "quick", "--store", self.store, *self.only) as run:
            while run.poll() is None:
                await asyncio.sleep(0.2)
        assert run.returncode == 0

    async def client(self, *actions: Callable[[Connection], Awaitable[None]], pause: float = 0) -> None:
        connection = Connection(self.port)
        while (start := time.monotonic()) < self.end:
            action = self.chance.choice(actions)
            try:
                await asyncio.wait_for(action(connection), self.end - start + 3 * TIMEOUT * (action != self.complete))
                self.times[action.__name__].append(time.monotonic() - start)
            except Exception as error:
                if not (isinstance(error, TimeoutError) and action == self.complete):  # The last is cut off.
                    self.faults[f"{action.__name__}: {error!r}"] += 1
                connection = Connection(self.port)
            if pause:
                await asyncio.sleep(min(pause, self.end - time.monotonic()))
            if pause > 10:  # The server closes an idle connection.
                connection = Connection(self.port)

    async def watch(self, server: psutil.Process, step: float) -> None:
        while time.monotonic() + step < self.end + 1:
            await asyncio.sleep(step)
            with suppress(psutil.NoSuchProcess, FileNotFoundError):
                family = [server, *server.children(recursive=True)]
                memory = sum(process.memory_full_info().pss for process in family) >> 20
                files = sum(process.num_fds() for process in family)
                disk = sum({(stat := file.stat()).st_ino: stat.st_size for file in self.store.rglob("*")}.values())
                print(
                    f"after {self.written} writes: {len(family)} processes, memory {memory} MiB, {files} open files, "
                    f"disk {disk / 2**20:.1f} MiB",
                    flush=True,
                )

    async def soak(self, server: psutil.Process) -> None:
        queries = self.known, self.known, self.plausible, self.fresh
        await asyncio.gather(
            *(self.client(*queries) for _ in range(CLIENTS - SLOW_CLIENTS - 2)),
            *(self.client(self.endless) for _ in range(SLOW_CLIENTS)),
            self.client(self.predict, pause=0.5),
            self.client(self.write, pause=2),
            self.client(self.complete),
            self.watch(server, 30),
        )

    async def hour(self, server: psutil.Process) -> None:
        await asyncio.gather(
            self.client(self.known, self.plausible, self.fresh, pause=0.4),
            self.client(self.page, self.page, self.predict, self.explain, self.probability, pause=0.8),
            self.client(self.write, pause=45),
            self.client(self.complete, pause=720),
            self.watch(server, 60),
        )


async def latency(port: int, questions: list[Triple]) -> dict[str, list[float]]:
    connection, times = Connection(port), defaultdict(list)
    await asyncio.sleep(3)
    for subject, predicate, _ in questions:
        start = time.monotonic()
        await connection.get("/predict", subject=subject, predicate=predicate)
        times["predict" if times else "first predict"].append(time.monotonic() - start)
    for version in range(1, 8):
        start = time.monotonic()
        await connection.put(version)
        assert len(await connection.select(f"SELECT * {{ ?s <urn:soak:version> {version} }}")) == 100
        times["write and query"].append(time.monotonic() - start)
    return times


def report(times: dict[str, list[float]]) -> None:
    for name, seconds in sorted(times.items()):
        median, slowest = statistics.median(seconds), sorted(seconds)[len(seconds) * 99 // 100]
        print(f"{name}: {len(seconds):,} right, median {1000 * median:.0f} ms, 99th percentile {1000 * slowest:.0f} ms")


def sample(store: Path) -> tuple[dict[str, set[str]], list[Triple]]:
    """The types of each thing, and some links if links were learned."""
    kb, types = kgcomplete.open(store), defaultdict(set)
    for thing, kind in kb.sparql("SELECT ?a ?b { ?a a ?b FILTER(isIRI(?a)) }"):
        types[thing.value].add(kind.value)
    graph = kb.generation.snapshot
    links = graph.terms.decode(graph.links[:: 1 + len(graph.links) // 200]) if kb.generation.model("links") else []
    return types, links


def main(mode: str, store: Path, seconds: float | None) -> None:
    types, links = sample(store)
    with serving("kgcomplete", "serve", "--store", store, "--timeout", TIMEOUT) as (port, server):
        if mode == "latency":
            report(asyncio.run(latency(port, links)))
            return
        if mode != "rate":
            load = Load(port, store, types, seconds or {"soak": 300, "hour": 3600}[mode])
            asyncio.run(getattr(load, mode)(server))
            report(load.times)
            print(f"{load.faults.total()} faults", *load.faults.most_common(10), sep="\n")
            sys.exit(bool(load.faults))
        ours = asyncio.run(rate(port, "/sparql", sorted(types), seconds or 5))
    file = store.with_name("graph.nt")
    kgcomplete.open(store).sparql("CONSTRUCT WHERE { ?s ?p ?o }").serialize(file)
    with serving("rdflib-endpoint", "serve", "--store", "Oxigraph", file) as (port, _):
        theirs = asyncio.run(rate(port, "/", sorted(types), seconds or 5))
    print(f"requests a second: kgcomplete {ours:.0f}, rdflib-endpoint {theirs:.0f}, ratio {ours / theirs:.2f}")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("mode", choices=("rate", "latency", "soak", "hour"))
    parser.add_argument("store", type=Path)
    parser.add_argument("--seconds", type=float, help="to run shorter or longer")
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        subprocess.run(["cp", "-a", args.store, Path(folder, "store")], check=True)  # Which keeps hard links.
        main(args.mode, Path(folder, "store"), args.seconds)
