"""Any order of writes gives what one fresh load gives, also after `complete`."""

import random

import pytest

import kgcomplete
from kgcomplete.model.vocabulary import TYPE

AXIOMS = [
    ":Job0 rdfs:subClassOf :Worker . :Job1 rdfs:subClassOf :Worker . :Worker rdfs:subClassOf :Person .",
    ":Job2 owl:disjointWith :Tired . :w26 a :Tired . :w52 a :Tired .",
    ":town rdfs:domain :Person ; owl:inverseOf :hosts .",
    ":Local owl:equivalentClass [ owl:onProperty :town ; owl:hasValue :town0 ] .",
    ":g { :w1 :age 41 . :w2 :age 41 } :w3 owl:sameAs :third .",
    ':new a :Job3 ; rdfs:comment "works with tool4"@en . :newer :town :town1 .',
]
REVIEWED = [(f"w{n}", f"Job{n % 5}") for n in (0, 13, 39, 65)]


def contents(kb):
    generation = kb.generation
    graph, table = generation.snapshot, generation.inferences
    scored = kb.generation.arrays("learned/types.guesses.npz")
    return {
        "terms": graph.terms.names,
        "facts": (graph.asserted.tolist(), graph.entailed.tolist()),
        "quads": {str(quad) for quad in generation.database if "AtTime" not in quad.predicate.value},
        "guesses": list(table.select()),
        "page": list(table.select(order="doubt", limit=5, offset=2)),
        "counts": (table.count(), table.count_by("object"), generation.counts),
        "scored": {name: column.tolist() for name, column in scored.items()},
        "predicted": [kb.predict(thing, "a") for thing in (":w26", ":w7")],
    }


def write_at_random(kb, make, chance, sources, decisions):
    name = f"{chance.choice('abcd')}.trig"
    kind = chance.choice(["load", "load", "unload", "review"])
    if kind == "review":
        thing, job = chance.choice(REVIEWED)
        triple = make.iri(thing), TYPE, make.iri(job)
        decision = chance.choice(["accept", "reject", "undo"] if triple in decisions else ["accept", "reject"])
        kb.review(decision, *triple)
        decisions[triple] = decision
        if decision == "undo":
            del decisions[triple]
    elif kind == "unload" and name in sources:
        kb.unload(name)
        del sources[name]
    else:
        sources[name] = chance.choice([text for text in AXIOMS if text not in sources.values()])
        make.load(kb, sources[name], name)


@pytest.mark.parametrize("seed", range(2))
def test_a_store_does_not_depend_on_the_order_of_its_writes(seed, make, tmp_path):
    chance = random.Random(seed)
    workers, _ = make.workers(150)
    worn, fresh = (kgcomplete.open(tmp_path / name) for name in ("worn", "fresh"))
    for kb in worn, fresh:
        make.load(kb, workers)
        kb.complete("types", effort="quick")
    sources, decisions = {}, {}
    for _ in range(14):
        write_at_random(worn, make, chance, sources, decisions)
    sources["last.trig"] = ":w4 :age 30 ."  # Only an addition goes on from the previous graph.
    make.load(worn, sources["last.trig"], "last.trig")

    for name in sorted(sources):
        make.load(fresh, sources[name], name)
    fresh.review_all(decisions.items())
    (fresh.generation.folder / "derived/graph.npz").unlink()  # So that all is derived in one go.
    fresh.repair()
    assert contents(worn) == contents(fresh)

    for kb in worn, fresh:
        kb.complete("types", effort="quick")
    assert contents(worn) == contents(fresh)
    assert contents(worn)["guesses"]
