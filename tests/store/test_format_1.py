"""A store that 7b15fd5 wrote. The archive holds its project folder: the sources, the store, and what it exported."""

import tarfile
from pathlib import Path

import pytest

import kgcomplete
from kgcomplete import KgcompleteError
from kgcomplete.store.manifest import FORMAT


@pytest.fixture
def project(tmp_path):
    with tarfile.open(Path(__file__).parents[1] / "data/format-1.tar.xz") as archive:
        archive.extractall(tmp_path, filter="data")
    return tmp_path / "zoo"


def contents(kb):
    status = kb.status()
    return {
        "guesses": b"".join(kb.export(min_confidence=0)),
        "quads": sorted(map(str, kb.query("SELECT * { GRAPH ?g { ?s ?p ?o } }"))),
        "reviews": [(review.decision, review.reviewer, review.sampled) for review in kb.generation.reviews],
        "rest": (status.counts, status.settings, [source.name for source in status.sources], kb.generation.runs),
        "share": kb.probability("(:Hunter | :Animal)").lower,
    }


def test_it_opens_whole_and_a_write_migrates_it(project):
    kb = kgcomplete.open(project / "kgcomplete-store")
    before = contents(kb)
    assert kb.generation.manifest.format == 1 and not kb.generation.stale
    assert before["guesses"] == (project / "guesses.tsv").read_bytes()
    assert before["reviews"] == [("accept", "first", True), ("reject", "second", False), ("accept", "first", False)]
    assert before["share"] == pytest.approx(0.4) and kb.config("missing") == {"missing": ["0.2"]}
    assert kb.query("ASK { :h5 a :Hunter . :keeper :livesAt/a :Flat GRAPH :counts { :zoo :visitors 1200 } }")

    assert kb.repair() == []
    assert kb.generation.manifest.format == FORMAT and contents(kb) == before


def test_its_models_are_learned_again_on_request_and_the_user_is_told(project):
    kb = kgcomplete.open(project / "kgcomplete-store")
    assert "another release" in str(kb.status())
    assert kb.explain(":h10", "a", ":Hunter").status == "guessed"
    with pytest.raises(KgcompleteError, match="Run 'kgcomplete complete'"):
        kb.predict(":h10", "a")
    kb.complete("types", effort="quick")
    assert kb.predict(":h10", "a")[0]["object"] == ":Hunter"


def test_its_sources_keep_their_identity_and_its_reviews_their_nodes(project):
    kb, file = kgcomplete.open(project / "kgcomplete-store"), project / "zoo.trig"
    file.write_text(file.read_text().replace("1200", "1300"))
    kb.load(file)
    assert kb.query("SELECT ?n { :zoo :visitors ?n }") == [{"n": 1300}]
    assert kb.query("ASK { :keeper :livesAt/a :Flat }")


def test_another_file_of_the_same_name_replaces_nothing(project):
    kb, file = kgcomplete.open(project / "kgcomplete-store"), project / "zoo.trig"
    file.write_text("<urn:a> <urn:b> <urn:c> .")
    kb.load(file)
    assert len(kb.generation.sources) == 3


def test_loading_its_unchanged_file_again_leaves_the_guesses_current(project):
    kb = kgcomplete.open(project / "kgcomplete-store")
    kb.load(project / "zoo.trig")
    assert kb.generation.manifest.format == FORMAT and not kb.generation.stale


def test_its_sources_are_restored_from_their_text(project):
    before = contents(kgcomplete.open(project / "kgcomplete-store"))
    for arrays in project.glob("kgcomplete-store/*/sources/*.npz"):
        arrays.unlink()
    assert contents(kgcomplete.open(project / "kgcomplete-store")) == before
