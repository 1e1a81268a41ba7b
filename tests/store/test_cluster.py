import os
import signal
import threading
import time

import pytest
from distributed import Client, LocalCluster, WorkerPlugin

import kgcomplete
from kgcomplete.api import cluster
from kgcomplete.model.snapshot import Snapshot

PART_SIZE = 4000


class RefusesLargeGraphs(WorkerPlugin):
    """Stands for a worker with too little memory for the whole graph."""

    def setup(self, worker):
        def restore(graph, state):
            if len(state["asserted"]) > PART_SIZE:
                raise MemoryError
            vars(graph).update(state)

        Snapshot.__setstate__ = restore


def completed(folder, make, **options):
    kb = kgcomplete.open(folder)
    make.load(kb, make.workers(1500)[0])
    kb.config("part-size", PART_SIZE)
    assert kb.generation.counts["asserted"] > PART_SIZE
    kb.complete(["types", "links"], methods="neighbours,cues,paths", effort="quick", **options)
    return list(kb.generation.inferences.select())


def test_workers_that_hold_only_parts_give_the_same_guesses_even_if_one_is_killed(tmp_path, make):
    alone = completed(tmp_path / "alone", make)
    options = {"host": "127.0.0.1", "dashboard_address": None, "silence_logs": 50}
    with LocalCluster(n_workers=2, threads_per_worker=1, **options) as local, Client(local) as client:
        client.register_plugin(RefusesLargeGraphs())
        killed = []

        def kill_a_busy_worker():
            while not killed and client.status == "running":
                for nanny in list(local.workers.values()):
                    if not killed and local.scheduler.workers[nanny.worker_address].processing:
                        os.kill(nanny.pid, signal.SIGKILL)
                        killed.append(nanny)
                time.sleep(0.01)

        threading.Thread(target=kill_a_busy_worker, daemon=True).start()
        assert completed(tmp_path / "shared", make, cluster=local.scheduler_address) == alone != []
        assert killed


def test_a_cluster_or_device_that_cannot_work_is_named(kb, run, monkeypatch):
    monkeypatch.setattr(cluster, "_PATIENCE", 0.5)
    with LocalCluster(n_workers=0, host="127.0.0.1", dashboard_address=None) as local:
        address = local.scheduler_address
        assert "has no workers" in run("complete", "--cluster", address, fails=True).stderr
    assert "No Dask scheduler answers" in run("complete", "--cluster", address, fails=True).stderr
    with pytest.raises(kgcomplete.KgcompleteError, match="device 'abacus' cannot be used"):
        kb.complete(device="abacus")
