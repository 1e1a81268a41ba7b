"""Doubts that are learned, and facts that were marked wrong as evidence."""

import numpy as np
import pytest

import kgcomplete
from kgcomplete.answering.models import trained
from kgcomplete.api.doubts import select
from kgcomplete.learning.doubts import folds
from kgcomplete.learning.doubts.examine import examine
from kgcomplete.learning.doubts.mistakes import Mistakes
from kgcomplete.learning.learn import learn
from kgcomplete.methods.links.objections import objection
from kgcomplete.methods.links.steps import Steps
from kgcomplete.methods.tasks import task_named
from kgcomplete.model.inference import Review
from kgcomplete.model.settings import Options
from kgcomplete.model.vocabulary import SUBCLASS, TYPE
from kgcomplete.publishing.doubts import Doubts


def ex(name):
    return f"<http://example.org/animals#{name}>"


MISTAKES = {
    (ex("caracal"), TYPE, ex("Canid")): {ex("Cat"), ex("SmallCat")},
    (ex("coralSnake"), TYPE, ex("Lizard")): {ex("Snake"), ex("VenomousSnake")},
    (ex("TreeFrog"), SUBCLASS, ex("Lizard")): {ex("Frog")},
    (ex("sikaDeer"), ex("family"), ex("Felidae")): {ex("Cervidae")},
}


@pytest.fixture
def generation(demo_store):
    return kgcomplete.open(demo_store).generation


def test_the_demos_mistakes_are_found_with_their_corrections(generation):
    found = {doubt.triple: doubt for doubt in select(generation)}
    for mistake, corrections in MISTAKES.items():
        assert found[mistake].instead in corrections
    assert {*[*found][:3]} <= MISTAKES.keys()
    assert {triple for triple, doubt in found.items() if doubt.doubt >= 0.6} <= MISTAKES.keys()
    assert len(found) < 25


def test_doubts_are_about_stated_facts_and_cite_other_known_ones(generation):
    graph = generation.snapshot
    for doubt in select(generation):
        assert generation.sources_of(doubt.triple)
        assert doubt.reason
        assert doubt.triple not in doubt.evidence
        assert graph.evidence.contains(graph.unmirrored(graph.terms.encode(doubt.evidence))).all()


def test_rare_is_not_wrong(generation):
    doubts = generation.derive(Doubts.of)
    for animal, family in (("walrus", "Odobenidae"), ("koala", "Phascolarctidae"), ("lion", "Felidae")):
        assert doubts.chance((ex(animal), ex("family"), ex(family))) < 0.3


def test_planted_mistakes_keep_the_question_and_siblings_share_a_parent(generation):
    graph = generation.snapshot
    facts = task_named("types").facts(graph)
    rows, made, weights = Mistakes(graph, facts, True).made_from(facts, facts[:0], np.random.default_rng(0))
    assert (made[:, :2] == facts[rows, :2]).all()
    assert np.isin(made[:, 2], graph.classes).all()
    siblings = weights == weights.max()
    assert graph.parents[made[siblings, 2]].multiply(graph.parents[facts[rows[siblings], 2]]).sum(axis=1).all()


def test_objections_to_links_give_counts_that_can_be_checked(kb, make):
    people = "".join(f":p{n} a :Person ; :born :{'oslo' if n % 2 else 'rome'} ; :speaks :l{n % 2} ." for n in range(40))
    make.load(kb, people + ":p0 :born :oslo . :paris a :City ; :born :rome .")
    graph = kb.generation.snapshot

    def against(*names):
        edge = graph.derive(Steps).edges_of(graph.terms.encode([tuple(map(make.iri, names))]))[0]
        return objection(graph, *edge.tolist())

    assert against("p0", "born", "oslo").text == (
        "Also p0 born rome, and of 40 other things X with 'X born …', none has 2 or more. "
        "Of 19 other things X with 'X speaks l0' and some 'born', none has 'X born oslo'."
    )
    assert "of 40 other things x with 'x born …', 40 are in person" in against("paris", "born", "rome").text.lower()
    assert against("p1", "born", "oslo") is None


def test_the_models_do_not_see_a_wrong_fact_until_that_is_undone(demo):
    mistake = ex("sikaDeer"), ex("family"), ex("Felidae")

    def is_seen():
        _, graph = trained(demo.generation, "links")
        return graph.known.contains(graph.terms.encode([mistake]))[0]

    demo.review("wrong", *mistake)
    assert not is_seen()
    answers = [row["object"] for row in demo.predict(*mistake[:2], "?")]
    assert answers[0] == "ex:Cervidae"
    assert "ex:Felidae" not in answers
    assert demo.query(f"ASK {{ {' '.join(mistake)} }}")
    demo.review("undo", *mistake)
    assert is_seen()


def test_a_wrong_fact_is_no_evidence_in_training(generation):
    """So many are marked wrong that too few are left to learn from."""
    graph = generation.snapshot
    facts = graph.terms.decode(task_named("subclasses").facts(graph))
    reviews = [Review(fact, "wrong", "me", "2026-01-01") for fact in facts[3:]]
    assert "there are 3" in learn("subclasses", graph, Options(), reviews).report.summary


def test_of_very_many_classes_the_least_supported_are_examined(generation, monkeypatch):
    monkeypatch.setattr(folds, "_ALWAYS_COMPARED", 0)
    predictor, graph = trained(generation, "types")
    examined = examine(predictor, graph, Options(effort="quick"))
    assert len(examined.facts) < len(task_named("types").facts(graph)) / 3
    assert {doubt.triple for doubt in examined.raised[:3]} >= {fact for fact in MISTAKES if fact[1] == TYPE}
