"""Links through the whole product, on a small world in which nationality follows the place of birth."""

import shutil
from random import Random

import pytest

import kgcomplete

PREFIXES = "@prefix : <http://example.org/> . @prefix owl: <http://www.w3.org/2002/07/owl#> .\n"
SCHEMA = """
:nationality a owl:FunctionalProperty ; <http://www.w3.org/2000/01/rdf-schema#subPropertyOf> :tiedTo .
:hasCitizen owl:inverseOf :nationality .
:knows a owl:SymmetricProperty .
"""
TOWNS = Random(1).choices(range(40), range(5, 45), k=200)
LANDS = [town % 5 for town in TOWNS]
UNKNOWN = [7, *Random(2).sample(range(8, 200), 24)]


def ex(name):
    return f"<http://example.org/{name}>"


@pytest.fixture(scope="module")
def completed(tmp_path_factory):
    folder, random = tmp_path_factory.mktemp("links"), Random(0)
    lines = [f":town{t} :in :land{t % 5} ." for t in range(40)]
    for n in range(200):
        lines.append(f":p{n} :born :town{TOWNS[n]} ; :knows :p{(n + random.randint(1, 8)) % 200} .")
        if n not in UNKNOWN:
            lines.append(f":p{n} :nationality :land{LANDS[n]} .")
    (folder / "world.ttl").write_text(PREFIXES + SCHEMA + "\n".join(lines))
    kb = kgcomplete.open(folder / "store")
    kb.load(folder / "world.ttl")
    kb.complete(only=["links"])
    return folder / "store"


@pytest.fixture
def world(completed, tmp_path):
    return kgcomplete.open(shutil.copytree(completed, tmp_path / "store"))


def guessed(kb, predicate, lowest=0.0):
    return {
        g.triple: g
        for g in kb.generation.inferences.select()
        if g.triple[1] == ex(predicate) and g.confidence >= lowest
    }


def answers(kb, *question):
    return [found.triple for found in kb.predict_all([question], top=50)[0]]


def test_missing_values_are_found_once_each_with_their_consequences(world):
    missing = {(ex(f"p{n}"), ex("nationality"), ex(f"land{LANDS[n]}")) for n in UNKNOWN}
    assert set(guessed(world, "nationality")) == missing
    assert len(guessed(world, "nationality", 0.5)) > len(missing) / 2
    assert {(o, s) for s, _, o in guessed(world, "hasCitizen")} == {(s, o) for s, _, o in missing}


def test_predict_answers_in_both_directions_and_through_an_inverse(world):
    assert answers(world, ":p7", ":nationality", "?")[0][2] == ex(f"land{LANDS[7]}")
    citizens = {ex(f"p{n}") for n in UNKNOWN if LANDS[n] == 2}
    assert {s for s, _, _ in answers(world, "?", ":nationality", ":land2")[: len(citizens)]} == citizens
    assert {o for _, _, o in answers(world, ":land2", ":hasCitizen", "?")[: len(citizens)]} == citizens


def test_no_self_loop_where_there_is_none(world):
    known = answers(world, ":p7", ":knows", "?")
    assert known
    assert all(s != o for s, _, o in [*known, *guessed(world, "knows")])


def test_a_new_resource_is_served_without_training(world, tmp_path):
    (tmp_path / "new.ttl").write_text(PREFIXES + ":ada :born :newTown . :newTown :in :land3 .")
    world.load(tmp_path / "new.ttl")
    assert answers(world, ":ada", ":nationality", "?")[0][2] == ex("land3")


@pytest.mark.parametrize("forbidden", [":nationality", ":hasCitizen", ":tiedTo"])
def test_never_guess_holds_through_inverses_and_subproperties(world, forbidden):
    world.config("never-guess", forbidden)
    assert not guessed(world, "nationality") | guessed(world, "hasCitizen")
    assert not answers(world, ":p7", ":nationality", "?") + answers(world, ":land2", ":hasCitizen", "?")


def test_annotation_properties_are_not_guessed(world, tmp_path):
    (tmp_path / "note.ttl").write_text(PREFIXES + ":nationality a owl:AnnotationProperty .")
    world.load(tmp_path / "note.ttl")
    world.complete(only=["links"])
    assert not guessed(world, "nationality")


def test_predict_rules_out_an_answer_that_a_later_axiom_contradicts(world, tmp_path):
    question = (":p7", ":nationality", f":land{LANDS[7]}")
    assert world.predict_all([question])[0][0].confidence > 0.3
    axioms = (
        ":p7 a :Ship . :Ship owl:disjointWith :Human . :tiedTo <http://www.w3.org/2000/01/rdf-schema#domain> :Human ."
    )
    (tmp_path / "ship.ttl").write_text(PREFIXES + axioms)
    world.load(tmp_path / "ship.ttl")
    assert world.predict_all([question])[0][0].confidence == 0
