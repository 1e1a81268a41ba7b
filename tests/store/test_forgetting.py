"""What is unloaded or ignored leaves the answers at once, and the disk with `erase`."""

import shutil

import pytest

import kgcomplete
from kgcomplete import KgcompleteError
from kgcomplete.api import erasing, training
from kgcomplete.store.inferences import Filters

SECRET = "Zebulon"
NAMES = f':Hunter rdfs:label "{SECRET} kind" . :h1 rdfs:label "{SECRET} I" . :{SECRET} a :Animal ; :eats :g1 .'


@pytest.fixture(scope="module")
def completed(tmp_path_factory, make):
    lines = [":Hunter rdfs:subClassOf :Animal . :Grazer rdfs:subClassOf :Animal ."]
    for n in range(60):
        lines.append(f':h{n} a :{"Hunter" if n % 5 else "Animal"} ; :eats :g{n} ; :habit "stalks prey at night" .')
        lines.append(f':g{n} a :{"Grazer" if n % 7 else "Animal"} ; :habit "eats grass by day" .')
    kb = kgcomplete.open(tmp_path_factory.mktemp("completed"))
    make.load(kb, "\n".join(lines), "animals.ttl")
    make.load(kb, NAMES, f"{SECRET}.ttl")
    kb.complete("types", methods="cues,neighbours", effort="quick")
    return kb.store.path


@pytest.fixture
def animals(completed, tmp_path):
    return kgcomplete.open(shutil.copytree(completed, tmp_path / "store"))


def said(kb):
    exports = (b"".join(kb.export(min_confidence=0, accepted=accepted)).decode() for accepted in (False, True))
    reasons = kb.query("SELECT ?text { GRAPH kgc:provenance { ?about kgc:reason|rdfs:comment ?text } }")
    return f"{list(exports)} {list(reasons)} {kb.explain(':h10', 'a', ':Hunter')} {kb.generation.history}"


def test_unloaded_text_leaves_every_answer_and_comes_back_with_its_source(animals, make):
    animals.review("accept", ":h5", "a", ":Hunter")
    before = animals.guesses(min_confidence=0)
    assert SECRET in said(animals)
    animals.unload(f"{SECRET}.ttl")
    assert SECRET not in said(animals)
    assert animals.query("ASK { :h10 a :Hunter . :h5 a :Hunter }", plausible=0.1)
    make.load(animals, NAMES, f"{SECRET}.ttl")
    assert animals.guesses(min_confidence=0) == before


def test_text_that_is_unloaded_during_training_is_not_quoted(animals, monkeypatch):
    train_all = training.train_all

    def train_and_unload(*arguments):
        results = train_all(*arguments)
        animals.unload(f"{SECRET}.ttl")
        return results

    monkeypatch.setattr(training, "train_all", train_and_unload)
    animals.complete("types", methods="cues,neighbours", effort="quick")
    assert SECRET not in said(animals)


def test_a_label_that_is_corrected_is_not_quoted_any_more(animals, make):
    make.load(animals, NAMES.replace(f"{SECRET} kind", "hunter"), f"{SECRET}.ttl")
    assert f"{SECRET} kind" not in said(animals)


def test_erase_leaves_no_trace_on_disk_and_keeps_the_rest(animals, run, monkeypatch):
    animals.review_all([((thing, "a", ":Hunter"), "accept") for thing in (":h5", f":{SECRET}")])
    reader = animals.pinned()
    animals.unload(f"{SECRET}.ttl")
    monkeypatch.setattr(erasing, "READER_WAIT", 0)
    with pytest.raises(KgcompleteError, match="still reads an earlier state"):
        animals.erase()
    del reader
    assert "Nothing that was unloaded" in str(animals.erase())
    for path in animals.store.path.rglob("*"):
        assert path.is_dir() or SECRET.lower().encode() not in path.read_bytes().lower(), path
    assert not any(SECRET in str(quad) for quad in animals.generation.database)
    assert [review.triple[0] for review in animals.generation.reviews] == ["<http://example.org/h5>"]
    assert not animals.generation.stale and animals.query("ASK { :h10 a :Hunter }", plausible=0.1)


@pytest.mark.parametrize(
    ("key", "value", "is_read"),
    [
        ("missing", "20%", True),
        ("ignore", ":habit", True),
        ("languages", "de", True),
        ("never-guess", ":Grazer", False),
    ],
)
def test_a_setting_that_learning_reads_makes_the_guesses_stale(zoo, run, key, value, is_read):
    zoo.config(key, value)
    assert ("older than the settings" in run("status").stdout) == zoo.generation.stale == is_read
    zoo.config(key, "default")
    assert not zoo.generation.stale


def test_no_guess_rests_on_what_is_ignored(animals):
    def cited():
        return {fact[1] for guess in animals.generation.inferences.select() for fact in guess.evidence}

    animals.config("ignore", *cited() - {"<http://www.w3.org/1999/02/22-rdf-syntax-ns#type>"}, ":eats")
    assert cited() <= {"<http://www.w3.org/1999/02/22-rdf-syntax-ns#type>"}
    assert "stalk" not in str([row["reason"] for row in animals.guesses(min_confidence=0)])


def test_no_guess_rests_on_a_fact_that_was_marked_wrong(animals):
    guess = next(animals.generation.inferences.select(Filters(direct=True)))
    animals.review("wrong", *guess.evidence[0])
    assert "marked wrong" in animals.explain(*guess.triple).summary
    assert animals.query(f"ASK {{ {' '.join(guess.evidence[0])} }}")


def test_erase_drops_the_hashes_of_what_reviewers_have_open(zoo):
    assert zoo.sample("types", reviewer="ada") and (zoo.store.path / ".claims").exists()
    zoo.erase()
    assert not (zoo.store.path / ".claims").exists()


def test_erase_removes_decisions_that_quote_an_unloaded_fact_about_things_that_stay(kb, make):
    make.load(kb, ":ada :knows :bob ; :age 30 . :cy :knows :bob ; :nick 'Cy' .", "public.ttl")
    make.load(kb, f":ada :nick '{SECRET}', '{SECRET} II' ; :{SECRET} :bob ; :knows :cy . :bob :knows :cy .", "own.ttl")
    kb.review("wrong", ":ada", ":nick", f'"{SECRET} II"')
    kb.review("wrong", ":ada", ":knows", ":cy")
    for fact in (":ada", ":nick", f'"{SECRET}"'), (":ada", ":knows", ":cy"):
        kb.review("right", *fact)
    kb.review("undo", ":ada", ":nick", f'"{SECRET}"')
    kb.review("accept", ":cy", f":{SECRET}", ":bob")
    staying = [
        kb.review("right", ":ada", ":knows", ":bob"),
        kb.review("accept", ":bob", ":nick", '"Bobby"'),
        kb.review("accept", ":bob", "a", ":cy"),
        kb.review("wrong", ":bob", ":knows", ":cy"),  # It goes on forbidding that guess.
    ]
    kb.unload("own.ttl")
    assert kb.erase().decisions == 3
    assert kb.generation.history == staying
    for path in kb.store.path.rglob("*"):
        assert path.is_dir() or SECRET.encode() not in path.read_bytes(), path
