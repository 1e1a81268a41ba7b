import errno
import json
import os
import shutil
import signal
import subprocess
import sys
import tempfile
import textwrap
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

import kgcomplete
from kgcomplete.demo import FILES
from kgcomplete.model.errors import StoreError
from kgcomplete.store import database, directory, integrity

_STEPS = [
    *((Path, name) for name in ("open", "mkdir", "hardlink_to", "replace", "rename", "unlink")),
    *((os, name) for name in ("fsync", "rmdir")),
    *((database, name) for name in ("_fill", "_load")),
]


def before_each_step(monkeypatch, action):
    busy = []

    def watched(step):
        def call(*arguments, **options):
            if not busy:
                busy.append(step)
                try:
                    action(step.__name__)
                finally:
                    busy.clear()
            return step(*arguments, **options)

        return call

    for owner, name in _STEPS:
        monkeypatch.setattr(owner, name, watched(getattr(owner, name)))


def python(code, *arguments, **options):
    command = [sys.executable, "-c", textwrap.dedent(code), *map(str, arguments)]
    return subprocess.run(command, capture_output=True, text=True, timeout=120, **options)


def test_a_crash_at_any_step_leaves_the_store_before_or_after(zoo, make, tmp_path, monkeypatch):
    """What is on disk before a step is what a kill at that moment leaves."""
    zoo.review("reject", ":zebra", "a", ":Grazer")
    before, images = zoo.generation.id, []

    def photograph(step):
        images.append(tmp_path / f"{len(images)}")
        subprocess.run(["cp", "-al", zoo.store.path, images[-1]], check=True)

    with monkeypatch.context() as patch:
        before_each_step(patch, photograph)
        make.load(zoo, ":lynx a :Grazer .", "more.ttl")
    states = [directory.Store(image).newest() for image in images]
    swap = states.index(zoo.generation.id)
    assert swap > 50
    assert states == [before] * swap + [zoo.generation.id] * (len(states) - swap)
    for image, id in zip(images, states, strict=True):
        manifest = json.loads((image / id / "manifest.json").read_text())
        assert all([*integrity.fingerprint(image / id / name)] == sums for name, sums in manifest["files"].items())
    for image in images[swap - 1], images[-2]:
        kb = kgcomplete.open(image)
        make.load(kb, ":lynx a :Grazer .", "more.ttl")
        assert make.quads(kb) == make.quads(zoo)
        assert {path.name for path in image.iterdir()} == {"lock", kb.generation.id}


@pytest.mark.parametrize("fault", [OSError(errno.ENOSPC, "No space left on device"), KeyboardInterrupt()])
def test_a_failure_at_any_step_changes_nothing(zoo, make, monkeypatch, fault):
    first, steps, failures = zoo.generation.id, [], 0
    for failing in range(1, 1000, 11):

        def fail(step, failing=failing):
            if step != "hardlink_to":  # Which is tried again as a copy.
                steps.append(step)
                if len(steps) == failing:
                    raise fault

        steps.clear()
        with monkeypatch.context() as patch:
            before_each_step(patch, fail)
            try:
                make.load(zoo, ":lynx a :Grazer .", "more.ttl")
            except (StoreError, KeyboardInterrupt):
                failures += 1
        assert not integrity.damaged(zoo.generation)
        if zoo.generation.id != first:
            break
        assert {path.name for path in zoo.store.path.iterdir()} == {"lock", first}
    assert failures > 3
    assert zoo.query("ASK { :lynx a :Grazer }")


def test_a_disk_that_fills_under_the_database(zoo, tmp_path):
    file, first = tmp_path / "a.nt", zoo.generation.id
    file.write_text("<urn:a> <urn:b> <urn:c> .")
    code = """
        import resource
        from kgcomplete.cli import main
        resource.setrlimit(resource.RLIMIT_FSIZE, (30_000, 30_000))
        main()
    """
    done = python(code, "--quiet", "load", file, "--store", zoo.store.path)
    assert (done.returncode, done.stderr) == (1, "Error: The store cannot be written: File too large.\n")
    assert {path.name for path in zoo.store.path.iterdir()} == {"lock", first}


@pytest.mark.parametrize("stop", [signal.SIGKILL, signal.SIGINT])
def test_a_stopped_writer_loses_nothing_and_frees_the_lock(zoo, make, stop):
    code = f"""
        import os, signal
        from kgcomplete.cli import main
        from kgcomplete.store.draft import Draft
        signal.signal(signal.SIGINT, signal.default_int_handler)
        Draft.seal = lambda draft: signal.raise_signal({stop})
        main()
    """
    before, done = make.quads(zoo), python(code, "unload", "zoo.trig", "--store", zoo.store.path)
    assert (done.returncode, done.stderr.split()[-1:] == ["Interrupted."]) in ((-9, False), (130, True))
    assert make.quads(zoo) == before
    zoo.review("accept", ":lynx", "a", ":Cat")
    assert len(list(zoo.store.path.iterdir())) == 2


def test_writers_take_turns(tmp_path, make):
    def write(n):
        make.load(kgcomplete.open(tmp_path / "new"), f":a :p {n} .", f"{n}.ttl")

    with ThreadPoolExecutor(4) as pool:
        list(pool.map(write, range(4)))
    assert len(kgcomplete.open(tmp_path / "new").query("SELECT * { :a :p ?n }")) == 4


def test_a_locked_store_can_be_read_but_not_written(zoo, run, monkeypatch):
    monkeypatch.setattr(directory, "LOCK_WAIT", 0.1)
    with zoo.store.drafting():
        assert "locked by another command" in run("unload", "zoo.trig", fails=True).stderr
        assert "zoo.trig" in run("status").stdout


def spoil(folder, pattern):
    """Changes bytes, and not the size."""
    for path in folder.glob(pattern):
        path.write_bytes(b"\0" * path.stat().st_size)


@pytest.mark.parametrize("pattern", ["derived/database/*.sst", "derived/*.sqlite", "derived/*.npz"])
def test_damaged_derived_files_are_rebuilt(zoo, make, run, pattern):
    before = make.quads(zoo)
    spoil(zoo.generation.folder, pattern)
    query = "SELECT * { ?s a ?o BIND(kgc:confidence(?s, rdf:type, ?o) AS ?c) }"
    command = {"sst": ["query", query], "sqlite": ["status"], "npz": ["check"]}[pattern.rpartition(".")[2]]
    assert "kgcomplete repair" in run(*command, fails=True).stderr
    assert "Rebuilt" in run("repair").stdout
    assert make.quads(zoo) == before
    assert run("repair").stdout == "Nothing is damaged.\n"


def test_a_write_on_a_damaged_database_rebuilds_it(zoo, make):
    spoil(zoo.generation.folder, "derived/database/*.sst")
    make.load(zoo, ":a :b :c .", "more.ttl")
    assert zoo.repair() == []
    assert zoo.query("ASK { :a :b :c . :lynx a :Cat }", plausible=True)


def test_a_backup_needs_nothing_that_is_derived(zoo, make, tmp_path):
    zoo.review("accept", ":zebra", "a", ":Grazer")
    copy = shutil.copytree(zoo.store.path, tmp_path / "copy", ignore=shutil.ignore_patterns("derived"))
    assert make.quads(kgcomplete.open(copy)) == make.quads(zoo)


def test_a_damaged_model_is_trained_again(kb):
    kb.load(*FILES)
    kb.config("missing", 0.2)
    kb.complete("types", effort="quick", methods="neighbours")
    before = list(kb.generation.inferences.select())
    spoil(kb.generation.folder, "learned/types.[gm][uo]*")  # The guesses and the model.
    assert kb.repair() == ["learned/types.guesses.npz", "learned/types.model.npz"]
    assert list(kb.generation.inferences.select()) == before != []


def test_neither_reading_nor_another_write_trains(demo, make, run):
    for path in demo.generation.folder.glob("learned/types.*"):
        path.unlink()
    kb = kgcomplete.open(demo.store.path)
    assert kb.guesses(task="links", min_confidence=0) and not kb.guesses(task="types", min_confidence=0)
    make.load(kb, ":a :b :c .")
    assert [lost.task for lost in kb.generation.lost_runs] == ["types"]
    assert "kgcomplete repair" in run("status").stdout
    assert "kgcomplete repair" in run("predict", "lynx", "a", "?", fails=True).stderr


def test_a_damaged_source_is_named_and_can_be_loaded_again(kb, make):
    make.load(kb, ":a :b :c .")
    spoil(kb.generation.folder, "sources/*.npz")
    with pytest.raises(StoreError, match=r"zoo\.trig is damaged"):
        kb.repair()
    make.load(kb, ":a :b :c .")
    assert kb.repair() == []


def test_a_newer_format_is_refused_by_name(kb, run):
    (kb.generation.folder / "manifest.json").write_text(json.dumps({"format": 99, "version": "7.1"}))
    for command in ["status"], ["config", "missing", "0.2"]:
        assert "kgcomplete 7.1 in format 99" in run(*command, fails=True).stderr


def test_a_replica_reads_a_store_that_it_cannot_write(zoo):
    code = """
        import os, sys, kgcomplete
        def read(kb):
            return kb.query("ASK { :lynx a :Cat }", plausible=True), len(kb.guesses()), kb.generation.snapshot.size
        expected = read(kgcomplete.open(sys.argv[1]))
        import kgcomplete.api.writing
        if os.getuid() == 0:
            os.setuid(65534)
        kb = kgcomplete.open(sys.argv[1])
        print(read(kb) == expected, expected[:2])
        try:
            kb.unload("zoo.trig")
        except kgcomplete.KgcompleteError as error:
            print(error)
    """
    with tempfile.TemporaryDirectory() as folder:
        shutil.copytree(zoo.store.path, folder, dirs_exist_ok=True)
        subprocess.run(["chmod", "-R", "a=rX", folder], check=True)
        done = python(code, folder)
    assert (done.stdout, done.stderr) == ("True (True, 3)\nThe store cannot be written: Permission denied.\n", "")


def test_a_folder_of_other_files_is_not_made_a_store(tmp_path, run):
    (tmp_path / "a.nt").write_text("<urn:a> <urn:b> <urn:c> .")
    assert "is not a store" in run("load", tmp_path / "a.nt", "--store", tmp_path, fails=True).stderr
    assert [path.name for path in tmp_path.iterdir()] == ["a.nt"]


def test_damage_that_leaves_no_trace_in_a_files_date_does_not_spread(zoo, make):
    before = make.quads(zoo)
    graph = zoo.generation.folder / "derived/graph.npz"
    graph.write_bytes(graph.read_bytes().replace(b"<i4", b">i4"))
    os.utime(graph, (0, 0))
    with pytest.raises(StoreError, match="kgcomplete repair"):
        make.load(kgcomplete.open(zoo.store.path), ":a :b :c .", "more.ttl")
    assert "derived/graph.npz" in zoo.repair()
    assert make.quads(zoo) == before
