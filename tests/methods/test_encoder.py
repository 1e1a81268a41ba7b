"""The setting `encoder`, with a real model, which the first test downloads."""

import json
import shutil

import numpy as np
import pytest

import kgcomplete
from kgcomplete.answering.models import trained
from kgcomplete.answering.suggest import vacancies
from kgcomplete.demo import FILES
from kgcomplete.methods import GUESSING_TASKS
from kgcomplete.methods.arrivals import NewTerm
from kgcomplete.methods.encoding import cache, files
from kgcomplete.methods.encoding.model import SentenceEncoder
from kgcomplete.model.errors import RequestError
from kgcomplete.model.triples import stack

pytestmark = pytest.mark.xdist_group("encoder")

MODEL = "Xenova/all-MiniLM-L6-v2"
EX = "<http://example.org/animals#{}>".format
BEAST = f'{EX("zz")} a owl:Thing ; rdfs:label "tomcat" ; rdfs:comment "Feline that stalks mice after dusk." .'


@pytest.fixture(scope="module")
def completed(tmp_path_factory):
    folder = tmp_path_factory.mktemp("encoder")
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("XDG_CACHE_HOME", str(folder / "cache"))
        kb = kgcomplete.open(folder / "store")
        kb.load(*FILES)
        assert kb.config("encoder", MODEL) == {"encoder": [MODEL]}
        kb.complete("subclasses", effort="quick")
        kb.complete("types,links", methods="encoder", effort="quick")
        yield kb


@pytest.fixture
def copy(completed, tmp_path):
    forget()
    return kgcomplete.open(shutil.copytree(completed.store.path, tmp_path / "store"))


@pytest.fixture
def encoded(monkeypatch):
    """The texts that reach the model."""
    texts, original = [], SentenceEncoder.encode
    monkeypatch.setattr(SentenceEncoder, "encode", lambda self, new: texts.extend(new) or original(self, new))
    return texts


@pytest.fixture
def folder(completed, tmp_path):
    """The model as a user would have downloaded it."""
    return shutil.copytree(files.folder_of(completed.generation.settings.encoder), tmp_path / "private place" / "mini")


def forget():
    """As a new process would."""
    cache.loaded.cache_clear()
    cache._seen_in_training.cache_clear()


@pytest.mark.parametrize("task", GUESSING_TASKS)
def test_every_task_uses_it_and_its_reasons_rest_on_known_triples(completed, task):
    predictor, graph = trained(completed.generation, task)
    method = predictor.ensemble.methods["encoder"]
    triples = method.propose(graph, predictor.ensemble.task.questions(graph), 3)[:200]
    signals = method.signal_matrix(graph, triples)
    assert signals[:, 0].std() > 0
    np.testing.assert_allclose(method.signal_matrix(graph, triples[7:8]), signals[7:8], atol=1e-5)
    reasons = list(filter(None, method.explain(graph, triples)))
    assert reasons and all("close in meaning" in reason.text for reason in reasons)
    evidence = np.array([triple for reason in reasons for triple in reason.evidence], np.int32)
    assert graph.known.contains(evidence).all()


@pytest.mark.parametrize(
    ("task", "label", "right", "wrong"), [("types", "hawk", "Bird", "Mammal"), ("subclasses", "Feline", "Cat", "Bird")]
)
def test_a_new_term_is_understood_in_words_that_the_graph_lacks(completed, task, label, right, wrong):
    method = trained(completed.generation, task)[0].ensemble.methods["encoder"]
    graph, [(new, predicate, _)] = vacancies(completed.generation, task).filled([NewTerm(label)])
    triples = stack(new, predicate, graph.terms.ids([EX(right), EX(wrong)]))
    for_right, for_wrong = method.signal_matrix(graph, triples)[:, 0]
    assert for_right > for_wrong


def test_it_knows_a_thing_that_was_loaded_later(copy, make, encoded):
    make.load(copy, BEAST)
    predictor, graph = trained(copy.generation, "types")
    triples = graph.terms.encode(
        [(EX("zz"), "<http://www.w3.org/1999/02/22-rdf-syntax-ns#type>", EX(kind)) for kind in ("SmallCat", "Bird")]
    )
    cat, bird = predictor.ensemble.methods["encoder"].signal_matrix(graph, triples)[:, 0]
    assert cat > 2 * bird
    assert encoded == ["tomcat: Feline that stalks mice after dusk."]


def test_a_text_is_encoded_once_and_erase_leaves_nothing_of_it(copy, make, encoded):
    def holds_it():
        texts = trained(copy.generation, "types")[0].ensemble.methods["encoder"].reader.texts
        return cache.text_key(encoded[0]) in texts.keys.tolist()

    installed = sorted(files._cache().rglob("*"))
    make.load(copy, BEAST, "beast.ttl")
    copy.complete("types", methods="encoder", effort="quick")
    assert len(encoded) == 1 and holds_it()
    copy.unload("beast.ttl")
    copy.erase()
    assert len(encoded) == 1 and not holds_it()
    assert sorted(files._cache().rglob("*")) == installed


def test_a_texts_code_does_not_depend_on_the_others(completed):
    model = cache.loaded(completed.generation.settings.encoder)
    texts = [f"{'long ' * (number % 9)}text {number}" for number in range(120)]
    assert (model.encode(texts)[-2:] == model.encode(texts[-2:])).all()


def test_asking_writes_nothing(copy):
    def state():
        return {path: path.stat().st_mtime_ns for top in (copy.store.path, files._cache()) for path in top.rglob("*")}

    before = state()
    assert copy.suggest("Desert Fox").places
    assert state() == before


def test_a_missing_model_is_an_error_and_is_not_downloaded(copy, run, monkeypatch, tmp_path):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "another machine"))
    for command in (["complete"], ["suggest", "Desert Fox"], ["erase"]):
        assert f"kgcomplete config encoder {MODEL}" in run(*command, fails=True).stderr
    assert not (tmp_path / "another machine").exists()
    assert copy.predict("ex:lynx", "a", "?"), "What was encoded in training needs no model."


def test_a_folder_is_copied_and_its_path_is_kept_nowhere(kb, make, folder):
    make.load(kb, BEAST)
    assert kb.config("encoder", str(folder)) == {"encoder": ["mini"]}
    shutil.rmtree(folder)
    forget()
    assert cache.loaded(kb.generation.settings.encoder).encode(["cat"]).any()
    kb.complete("subclasses")
    [row] = kb.query("SELECT ?settings { GRAPH kgc:provenance { ?run kgc:settings ?settings } }")
    assert json.loads(str(row["settings"]))["encoder"].startswith("mini@")
    assert not any(b"private place" in path.read_bytes() for path in kb.store.path.rglob("*") if path.is_file())
    assert kb.config("encoder", "none") == {"encoder": []} and kb.generation.stale


def test_what_is_no_encoder_is_refused_and_changes_nothing(kb, folder):
    (folder / "model.onnx").write_bytes(b"version https://git-lfs")
    for given, cause in [(folder, "cannot be run"), (folder.parent, "has no onnx/model.onnx"), ("", "neither")]:
        with pytest.raises(RequestError, match=cause):
            kb.config("encoder", str(given))
    assert kb.generation.settings.encoder is None


def test_complete_mentions_the_setting_once_and_only_for_text(kb, make, run):
    make.load(kb, " ".join(f':t{number} rdfs:label "thing {number}" .' for number in range(30)))
    assert ["config encoder" in run("complete", "--only", "types").stderr for _ in range(2)] == [True, False]
    bare = kgcomplete.open(kb.store.path.parent / "bare")
    make.load(bare, ":a :b :c .")
    assert "config encoder" not in run("complete", "--only", "types", "--store", bare.store.path).stderr


def test_the_method_without_the_setting_says_what_to_do(demo, run):
    assert "kgcomplete config encoder" in run("complete", "--methods", "encoder", fails=True).stderr
