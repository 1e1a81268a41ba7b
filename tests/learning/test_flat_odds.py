"""Three in five are right-handed, and nothing tells who. Precision is then flat, at a level that is not certainty."""

from random import Random

import pytest

import kgcomplete

HEAD = "@prefix : <http://example.org/> . @prefix rdfs: <http://www.w3.org/2000/01/rdf-schema#> .\n"
CLASSES = ":Right rdfs:subClassOf :Person . :Left rdfs:subClassOf :Person .\n"


@pytest.mark.parametrize(("task", "schema", "predicate"), [("links", "", ":hand"), ("types", CLASSES, "a")])
@pytest.mark.parametrize("unknown_one_in", [5, 16])
def test_the_commoner_of_two_answers_is_not_taken_for_certain(tmp_path, task, schema, predicate, unknown_one_in):
    random, people = Random(0), range(1600)
    lines = [f":p{n} a :Person ." for n in people]
    lines += [
        f":p{n} {predicate} :{'Right' if random.random() < 0.6 else 'Left'} ." for n in people if n % unknown_one_in
    ]
    (tmp_path / "hands.ttl").write_text(HEAD + schema + "\n".join(lines))
    kb = kgcomplete.open(tmp_path / "store")
    kb.load(tmp_path / "hands.ttl")
    kb.complete(only=[task])
    claims = [guess.confidence for guess in kb.generation.inferences.select() if "Right" in guess.triple[2]]
    assert len(claims) == len(people) / unknown_one_in
    assert 0.4 < sum(claims) / len(claims) < 0.72  # Some may have no answer at all, so it may be less than 0.6.
