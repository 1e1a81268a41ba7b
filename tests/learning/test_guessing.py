"""`complete`, `predict`, `explain` and `evaluate`, on the demo and the facts that were left out of it."""

import json
from pathlib import Path

import pytest

import kgcomplete
from kgcomplete.demo import FILES
from kgcomplete.model.errors import RequestError
from kgcomplete.model.vocabulary import TYPE
from kgcomplete.store.inferences import Filters

LEFT_OUT = Path(__file__).parent.parent / "data" / "left_out.ttl"
PREFIXES = "PREFIX ex: <http://example.org/animals#> PREFIX rdfs: <http://www.w3.org/2000/01/rdf-schema#>\n"


@pytest.fixture(scope="module")
def whole(tmp_path_factory):
    kb = kgcomplete.open(tmp_path_factory.mktemp("whole") / "store")
    kb.load(*FILES, LEFT_OUT)
    return kb


def test_guessed_types_are_mostly_the_ones_left_out(demo, whole):
    graph, given = whole.generation.snapshot, demo.generation.snapshot
    missing = set(graph.terms.decode(graph.type_facts)) - set(given.terms.decode(given.type_facts))
    guesses = list(demo.generation.inferences.select(Filters(0.5, predicate=TYPE, task="types")))
    right = sum(guess.triple in missing for guess in guesses)
    assert right >= 0.8 * len(guesses) and right >= 0.35 * len(missing)
    assert right >= 0.9 * sum(guess.confidence for guess in guesses)


def test_the_stated_missing_share_sets_the_level_where_a_question_has_answers(demo):
    demo.config("missing", 0.001)
    [outcome] = demo.complete("types", effort="quick")
    graph = demo.generation.snapshot
    typed = {s for s, _, _ in graph.terms.decode(graph.type_facts)}
    assert outcome.run.report.basis == "stated"
    assert not [
        guess for guess in demo.generation.inferences.select(Filters(0.5, task="types")) if guess.triple[0] in typed
    ]


def test_reviews_of_a_random_sample_calibrate_the_next_run(demo):
    sample = list(demo.generation.inferences.select(Filters(task="types", direct=True)))[:40]
    before = demo.status().runs[0]
    demo.review_all([(guess.triple, "reject" if n % 4 else "accept") for n, guess in enumerate(sample)], sampled=True)
    [outcome] = demo.complete("types")
    assert outcome.run.report.basis == "reviews" and outcome.expected_true < before.expected_true / 2


def test_a_tiny_graph_says_why_nothing_is_guessed(kb, tmp_path):
    (tmp_path / "a.ttl").write_text(
        PREFIXES + "ex:lion a ex:Cat ; ex:eats ex:zebra . ex:Cat rdfs:subClassOf ex:Animal ."
    )
    kb.load(tmp_path / "a.ttl")
    for outcome in kb.complete("types,subclasses,links"):
        assert outcome.guesses == 0 and "there are 1" in outcome.run.report.summary
    with pytest.raises(RequestError, match="examples"):
        kb.predict("ex:zebra", "a", "?")


def test_predictions_are_new_ranked_and_agree_with_the_store(demo):
    found = demo.predict("ex:lynx", "a", "?", top=5)
    confidences = [row["confidence"] for row in found]
    assert found[0]["object"] == "ex:Predator" and confidences == sorted(confidences, reverse=True) and len(found) == 5
    assert not {"ex:SmallCat", "ex:Mammal"} & {row["object"] for row in found}
    stored = demo.generation.inferences.get(demo.triple("ex:lynx", "a", "ex:Predator")).confidence
    backwards = {row["subject"]: row["confidence"] for row in demo.predict("?", "a", "ex:Predator", top=30)}
    [alone] = demo.predict("ex:lynx", "a", "ex:Predator")
    assert confidences[0] == pytest.approx(backwards["ex:lynx"]) == pytest.approx(alone["confidence"])
    assert confidences[0] == pytest.approx(stored, abs=0.0051)
    assert demo.predict("ex:lynx", "a", "ex:Mammal")[0]["confidence"] == 1


def test_an_inverse_property_gives_the_same_answers(demo):
    forwards = [(row["object"], row["confidence"]) for row in demo.predict("ex:lynx", "ex:preysOn", "?")]
    backwards = [(row["subject"], row["confidence"]) for row in demo.predict("?", "ex:preyOf", "ex:lynx")]
    assert forwards == backwards != []


def test_a_thing_loaded_after_training_is_served(demo, tmp_path):
    text = 'ex:aardwolfCat rdfs:comment "A small spotted cat that hunts at night and stalks its prey." .'
    (tmp_path / "new.ttl").write_text(PREFIXES + text)
    demo.load(tmp_path / "new.ttl")
    assert {"ex:Predator", "ex:Cat"} <= {row["object"] for row in demo.predict("ex:aardwolfCat", "a", "?", top=7)}


def test_what_may_never_be_guessed_is_not_predicted(demo):
    demo.config("never-guess", "ex:Predator")
    assert "ex:Predator" not in [row["object"] for row in demo.predict("ex:lynx", "a", "?")]
    assert demo.predict("ex:lynx", "a", "ex:Predator") == demo.predict("?", "a", "ex:Predator") == []
    assert demo.explain("ex:lynx", "a", "ex:Predator").status == "refused"


def test_a_file_of_questions(demo, run, tmp_path):
    lines = ["\ufeffex:lynx\ta\t?", "", "ex:unicorn\ta\t?", "lynx\tex:continent\t?", "ex:lynx\ta\t?"]
    (tmp_path / "q.tsv").write_text("\r\n".join(lines), encoding="utf-8")
    result = run("predict", "--file", tmp_path / "q.tsv", "--top", 2, "--format", "tsv")
    assert [line.split("\t")[0] for line in result.stdout.splitlines()] == ["question", "1", "1", "4", "4", "5", "5"]
    assert "unicorn" in result.stderr
    assert "Only one term" in run("predict", "?", "a", "?", fails=True).stderr


def test_every_tier_is_explained(demo, run):
    assert "Stated in animals.ttl" in run("explain", "ex:lynx", "a", "ex:SmallCat").stdout
    assert "[ontology.ttl]" in run("explain", "ex:lynx", "a", "ex:Mammal").stdout
    guessed = demo.explain("ex:lynx", "a", "ex:Predator")
    assert guessed.status == "guessed" and guessed.summary in [part.reason for part in guessed.contributions]
    assert guessed.contributions[0].weight > 0 and guessed.contributions[0].evidence
    unlikely = json.loads(run("explain", "ex:lynx", "ex:habitat", "ex:ocean", "--format", "json").stdout)
    assert unlikely["status"] == "not guessed" and "below" in unlikely["summary"]
    assert "disjoint" in demo.explain("ex:lion", "a", "ex:Bird").summary
    demo.review("reject", "ex:lynx", "a", "ex:Predator", reviewer="curator")
    assert demo.explain("ex:lynx", "a", "ex:Predator").summary.startswith("Rejected by curator")
