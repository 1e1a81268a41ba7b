"""Loads and completes generated graphs, to show how time and memory grow.

python benchmarks/scale.py 500000 5000000 [--keep FOLDER]
"""

import argparse
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np

CLASSES, RELATIONS, WORDS = 2000, 100, 30_000
TRIPLES_A_THING = 10
THINGS_AT_ONCE = 50_000


def generate(path: Path, triples: int) -> None:
    """Class sizes, degrees and words are skewed. A thing's class shows in its text and in its links."""
    random, count = np.random.default_rng(0), triples // TRIPLES_A_THING

    def skewed(limit, size):
        return (limit ** random.random(size)).astype(int) - 1

    def descriptions(things):
        kind, size = kinds[things], len(things)
        stated = np.where(random.random(size) < 0.8, kind, (kind - 1).clip(min=0) // 6)
        words = [skewed(WORDS, (size, 10)), kind[:, None] * 15 + random.integers(15, size=(size, 2))]
        line = ':e{} a :C{} ; rdfs:label "n{}" ; rdfs:comment "' + " ".join(["w{}"] * 12) + '" .\n'
        return map(
            line.format, *np.column_stack([things, stated, random.integers(count, size=size), *words]).T.tolist()
        )

    def links(things):
        subjects = things.repeat(random.geometric(1 / (TRIPLES_A_THING - 3), len(things)))
        kind = kinds[subjects]
        relations = (kind * 7 + skewed(6, len(subjects))) % RELATIONS
        target = kinds[(relations * 7919 + kind % 5 * 104_729) % count]
        others = starts[target] + skewed(starts[target + 1] - starts[target] + 1, len(subjects))
        return map(":e{} :p{} :e{} .\n".format, subjects.tolist(), relations.tolist(), others.tolist())

    kinds = np.sort(random.permutation(CLASSES)[skewed(CLASSES + 1, count)])
    starts = np.searchsorted(kinds, np.arange(CLASSES + 1))
    with path.open("w", encoding="utf-8") as file:
        file.write("PREFIX : <http://example.org/> PREFIX rdfs: <http://www.w3.org/2000/01/rdf-schema#>\n")
        file.writelines(f":C{kind} rdfs:subClassOf :C{(kind - 1) // 6} .\n" for kind in range(1, CLASSES))
        for things in np.array_split(np.arange(count), 1 + count // THINGS_AT_ONCE):
            file.writelines(descriptions(things))
            file.writelines(links(things))


def generated(folder: Path, triples: int) -> Path:
    """The file of an earlier run, if the folder has one."""
    path = folder / f"graph-{triples}.ttl"
    if not path.exists():
        folder.mkdir(parents=True, exist_ok=True)
        generate(path.with_suffix(".part"), triples)
        path.with_suffix(".part").rename(path)
    return path


def measure(*arguments: object) -> str:
    """Runs a command. Each line that it prints gets the time and the peak of its memory so far."""
    start = time.perf_counter()
    command = ["kgcomplete", *map(str, arguments)]
    process = subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True)
    for line in process.stdout:
        print(f"{time.perf_counter() - start:5.0f} s {peak(process.pid):5.1f} GB  {line}", end="", file=sys.stderr)
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit(f"kgcomplete {arguments[0]} failed")
    return f"{arguments[0]} {time.perf_counter() - start:.0f} s, {usage.ru_maxrss / 2**20:.1f} GB"


def peak(pid: int) -> float:
    """The most memory that a running process has held, in GB. Linux only."""
    lines = Path(f"/proc/{pid}/status").read_text().splitlines()
    return next((int(line.split()[1]) / 2**20 for line in lines if line.startswith("VmHWM")), float("nan"))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("sizes", nargs="+", type=int, metavar="TRIPLES")
    parser.add_argument("--keep", type=Path, metavar="FOLDER", help="where to keep the graphs and their stores")
    arguments = parser.parse_args()
    for size in arguments.sizes:
        with tempfile.TemporaryDirectory() as temporary:
            folder = arguments.keep or Path(temporary)
            source, store = generated(folder, size), ("--store", folder / f"store-{size}")
            loading = measure("load", source, *store)
            print(f"{size:,} triples:  {loading}  {measure('complete', '--effort', 'quick', *store)}", flush=True)
