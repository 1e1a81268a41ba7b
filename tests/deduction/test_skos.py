import pytest

SKOS = "PREFIX skos: <http://www.w3.org/2004/02/skos/core#> PREFIX xl: <http://www.w3.org/2008/05/skos-xl#>"
RELATED = "<http://www.w3.org/2004/02/skos/core#related>"


def test_mirror_images_follow_without_the_schema(kb, make):
    make.load(kb, f"{SKOS} :tea skos:broader :drink ; skos:related :cup . :drink skos:narrower :milk .")
    assert kb.query("ASK { :drink skos:narrower :tea . :milk skos:broader :drink . :cup skos:related :tea }")
    assert not kb.check().clashes


def test_a_guess_is_mirrored_and_never_relates_a_concept_to_its_ancestor(kb, make):
    make.load(kb, f"{SKOS} :green skos:broader :tea . :tea skos:broader :drink ; skos:related :cup .")
    make.guess(kb, {("drink", "green"): 0.9, ("green", "cup"): 0.8}, predicate=RELATED)
    assert {(row["subject"], row["object"]) for row in kb.guesses()} == {(":green", ":cup"), (":cup", ":green")}


def test_the_literal_form_of_a_label_is_a_label(kb, make):
    make.load(kb, f'{SKOS} :c1 xl:prefLabel [ xl:literalForm "tea" ] ; xl:altLabel :l . :l xl:literalForm "chai" .')
    assert kb.term("tea") == kb.term("chai") == make.iri("c1")
    assert kb.generation.label(make.iri("c1")) == "tea" and not len(kb.generation.snapshot.links)


@pytest.mark.parametrize(
    ("statements", "rule", "facts"),
    [
        (":a skos:broader :b . :c skos:narrower :b ; skos:broader :a . :d skos:broader :a .", "skos-cycle", 3),
        (":a skos:broader :a .", "skos-cycle", 1),
        (':a skos:prefLabel "tea"@en, "chai"@en, "thé"@fr, "cuppa"@en-GB .', "skos-S14", 2),
        (":a skos:broader :b . :b skos:broader :c . :c skos:related :a , :d .", "skos-S27", 3),
    ],
)
def test_check_names_each_fault_of_a_thesaurus_once(kb, make, statements, rule, facts):
    make.load(kb, f"{SKOS} {statements}")
    [clash] = kb.check().clashes
    assert (clash.rule, len(clash.leaves())) == (rule, facts)
