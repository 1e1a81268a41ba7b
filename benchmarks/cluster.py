"""Completes a generated graph on Dask workers that are too small to hold it, one of which is killed on the way.

python benchmarks/cluster.py 400000 --only types --part-size 150000 --cap 0.75
"""

import argparse
import os
import resource
import subprocess
import sys
import tempfile
import threading
import time
from contextlib import ExitStack
from functools import partial
from pathlib import Path

from distributed import Client
from scale import generated, measure, peak

import kgcomplete


def started(stack: ExitStack, *arguments: object, cap: int | None = None) -> subprocess.Popen:
    """A process of Dask's, which cannot allocate more than `cap` bytes."""
    process = subprocess.Popen(
        [sys.executable, "-m", "dask", *map(str, arguments), "--host", "127.0.0.1", "--no-dashboard"],
        stderr=subprocess.DEVNULL,
        env=os.environ | {"OPENBLAS_NUM_THREADS": "1", "OMP_NUM_THREADS": "1"},
        preexec_fn=partial(resource.setrlimit, resource.RLIMIT_DATA, (cap, cap)) if cap else None,
    )
    stack.callback(process.wait)
    stack.callback(process.kill)
    return process


def kill_one_at_work(client: Client, workers: list[subprocess.Popen], after: int) -> None:
    """Once it has been seen with so many different jobs."""
    addresses = {pid: address for address, pid in client.run(os.getpid).items()}
    victim, seen = workers[0], set()
    while len(seen) < after and client.status == "running":
        seen.update(client.processing()[addresses[victim.pid]])
        time.sleep(0.2)
    if len(seen) >= after:
        print(f"killed a worker at its job {len(seen)}, with a peak of {peak(victim.pid):.2f} GB", flush=True)
        victim.kill()


def guesses(store: Path) -> list[tuple]:
    return [
        (g.triple, g.confidence, g.reason, g.evidence) for g in kgcomplete.open(store).generation.inferences.select()
    ]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("triples", type=int)
    parser.add_argument("--part-size", type=int, default=150_000)
    parser.add_argument("--cap", type=float, default=0.75, help="of each worker, in GB")
    parser.add_argument("--workers", type=int, default=3)
    parser.add_argument("--only", default="types,links")
    parser.add_argument("--kill-at", type=int, default=6, metavar="JOB")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as temporary, ExitStack() as stack:
        folder = Path(temporary)
        store = folder / "store"
        complete = partial(measure, "complete", "--effort", "quick", "--only", arguments.only, "--store", store)
        measure("load", generated(folder, arguments.triples), "--store", store)
        measure("config", "part-size", 100 * arguments.triples, "--store", store)
        print("whole, here:", complete(), f"{len(guesses(store)):,} guesses", flush=True)
        measure("config", "part-size", arguments.part_size, "--store", store)
        print("in parts, here:", complete(), flush=True)
        local = guesses(store)

        contact = folder / "scheduler.json"
        started(stack, "scheduler", "--port", 0, "--dashboard-address", "127.0.0.1:0", "--scheduler-file", contact)
        options = "--scheduler-file", contact, "--no-nanny", "--nthreads", 1, "--memory-limit", 0
        workers = [started(stack, "worker", *options, cap=int(arguments.cap * 2**30)) for _ in range(arguments.workers)]
        client = stack.enter_context(Client(scheduler_file=str(contact)))
        client.wait_for_workers(len(workers), timeout=60)
        threading.Thread(target=kill_one_at_work, args=(client, workers, arguments.kill_at), daemon=True).start()
        print("in parts, on the cluster:", complete("--cluster", client.scheduler.address))
        peaks = [f"{peak(worker.pid):.2f} GB" for worker in workers if worker.poll() is None]
        print(f"{len(peaks)} of {len(workers)} workers are left, with peaks of {', '.join(peaks)}")
        if guesses(store) != local:
            sys.exit("The guesses differ.")
        print(f"the same {len(local):,} guesses")


if __name__ == "__main__":
    main()
