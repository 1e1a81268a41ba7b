import sys

import pytest

from kgcomplete.store.inferences import Filters


def test_the_encoder_guesses_from_meaning(demo):
    pytest.importorskip("sentence_transformers", reason="The encoder extra is not installed.")
    demo.complete("types", methods="encoder")
    guesses = list(demo.generation.inferences.select(Filters(task="types", direct=True)))
    assert guesses and all(guess.reason.startswith("Its text reads like") for guess in guesses)
    assert "ex:Predator" in [row["object"] for row in demo.predict("ex:lynx", "a", "?", top=2)]


def test_without_the_extra_it_says_what_to_install(demo, run, monkeypatch):
    monkeypatch.setitem(sys.modules, "sentence_transformers", None)
    assert ".[encoder]" in run("complete", "--only", "types", "--methods", "default,encoder", fails=True).stderr
