"""Decisions never contradict each other in silence, and none is forgotten."""

import tempfile

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import kgcomplete
from kgcomplete.model.errors import ConflictError, RequestError

WHALES = """:orca a :Whale . :Whale a owl:Class . :Mammal owl:disjointWith :Fish . :Mammal a owl:Class .
:a <http://www.w3.org/2004/02/skos/core#broader> :b . :c a <http://www.w3.org/2004/02/skos/core#Concept> ."""
WHALE_IS_MAMMAL = ":Whale", "rdfs:subClassOf", ":Mammal"
ORCA_IS_MAMMAL = ":orca", "rdf:type", ":Mammal"


@pytest.fixture
def whales(kb, make):
    make.load(kb, WHALES)
    return kb


@pytest.mark.parametrize(
    ("first", "second"),
    [
        (("reject", *ORCA_IS_MAMMAL), ("accept", *WHALE_IS_MAMMAL)),
        (("accept", *WHALE_IS_MAMMAL), ("reject", *ORCA_IS_MAMMAL)),
        (("accept", *WHALE_IS_MAMMAL), ("accept", ":orca", "a", ":Fish")),
        (("reject", ":a", "skos:broader", ":c"), ("accept", ":b", "skos:broader", ":c")),
        (("accept", ":b", "skos:broader", ":c"), ("accept", ":c", "skos:broader", ":a")),
        (("accept", *ORCA_IS_MAMMAL), ("reject", *ORCA_IS_MAMMAL)),
    ],
)
def test_a_decision_in_the_way_is_named_until_it_is_overruled(whales, first, second):
    earlier = whales.review(*first, reviewer="ann")
    with pytest.raises(ConflictError, match=f"{earlier.decision}ed by ann") as refusal:
        whales.review(*second, reviewer="bob")
    assert refusal.value.decisions == (earlier,) and whales.generation.reviews == [earlier]
    later = whales.review(*second, reviewer="bob", overrule=True)
    assert whales.generation.reviews == [later]
    assert whales.generation.history[0] == earlier and whales.generation.history[-1] == later


def test_only_its_own_reviewer_undoes_a_decision_without_overruling(whales, run):
    run("review", "accept", *ORCA_IS_MAMMAL, "--reviewer", "ann")
    assert "--overrule" in run("review", "undo", *ORCA_IS_MAMMAL, "--reviewer", "bob", fails=True).stderr
    run("review", "undo", *ORCA_IS_MAMMAL, "--reviewer", "bob", "--overrule")
    assert not whales.query("ASK { :orca a :Mammal }")
    _, *lines = run("history", ":orca").stdout.splitlines()
    assert [line.split()[1:3] for line in lines] == [["ann", "accept"], ["bob", "undo"]]


def test_one_batch_cannot_contradict_itself(whales):
    with pytest.raises(RequestError, match="contradict each other"):
        whales.review_all([(WHALE_IS_MAMMAL, "accept"), (ORCA_IS_MAMMAL, "reject")], overrule=True)
    assert whales.generation.history == []


def test_what_a_source_has_come_to_state_cannot_be_rejected(whales, make, caplog):
    whales.review("accept", *ORCA_IS_MAMMAL)
    whales.review("reject", ":b", "skos:broader", ":c", reviewer="ann")
    make.load(whales, ":orca a :Mammal . :b <http://www.w3.org/2004/02/skos/core#broader> :c .", "more.ttl")
    assert "they prevail: 'b is narrower than c' was rejected by ann" in caplog.text
    with pytest.raises(RequestError, match="the sources state or imply it"):
        whales.review("reject", *ORCA_IS_MAMMAL, overrule=True)


@pytest.mark.parametrize("changes", [["undo"], ["reject", "undo"]])
def test_an_acceptance_that_is_undone_after_a_run_gives_the_guess_back(zoo, make, changes):
    zoo.review("accept", ":lynx", "a", ":Cat")
    make.guess(zoo, {("zebra", "Grazer"): 0.6}, run="r2")
    for decision in changes:
        zoo.review(decision, ":lynx", "a", ":Cat")
    assert [(row["object"], row["confidence"]) for row in zoo.guesses(":lynx")] == [(":Cat", 0.8), (":Predator", 0.8)]
    make.guess(zoo, {("lynx", "Cat"): 0.55}, run="r3")
    assert zoo.guesses(":lynx")[0]["confidence"] == 0.55


CLAIMS = [WHALE_IS_MAMMAL, ORCA_IS_MAMMAL, (":orca", "rdf:type", ":Fish"), (":Whale", "rdfs:subClassOf", ":Fish")]
STEPS = st.tuples(st.sampled_from(["accept", "reject"]), st.sampled_from(CLAIMS), st.booleans())


@settings(max_examples=8, deadline=None, derandomize=True)
@given(st.lists(STEPS, min_size=3, max_size=5))
def test_whatever_is_tried_the_standing_decisions_hold(make, steps):
    with tempfile.TemporaryDirectory() as folder:
        kb = kgcomplete.open(folder)
        make.load(kb, WHALES)
        for number, (decision, claim, overrule) in enumerate(steps):
            try:
                kb.review(decision, *claim, reviewer=f"reviewer {number}", overrule=overrule)
            except ConflictError:
                assert not overrule
        for review in kb.generation.reviews:
            assert kb.query(f"ASK {{ {' '.join(review.triple)} }}") == (review.decision == "accept")
        assert not kb.check().clashes


def test_the_background_does_not_assert_what_was_accepted(zoo, make):
    make.load(zoo, ":lynx a :Cat .", "encyclopedia.ttl", background=True)
    zoo.review("accept", ":lynx", "a", ":Cat", reviewer="ann")
    assert zoo.explain(":lynx", "a", ":Cat").summary.startswith("Accepted by ann")
    zoo.review("reject", ":lynx", "a", ":Predator", overrule=True)
    assert not zoo.query("ASK { :lynx a :Cat }")


@pytest.mark.parametrize("together", [False, True])
def test_a_decision_is_made_and_undone_in_the_same_words_whatever_form_the_store_has(whales, together):
    def decide(decision, *triple):
        return whales.review_all([(triple, decision)])[0] if together else whales.review(decision, *triple)

    assert decide("accept", ":b", "skos:narrower", ":c").triple == whales.triple(":c", "skos:broader", ":b")
    decide("undo", ":b", "skos:narrower", ":c")
    assert not whales.generation.reviews
