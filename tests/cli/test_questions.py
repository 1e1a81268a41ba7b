"""`predict` and `explain` say what is the matter with a question."""

import pytest

SKOS = "PREFIX skos: <http://www.w3.org/2004/02/skos/core#>"


@pytest.mark.parametrize(
    ("question", "cause"),
    [
        ("lion a Africa", "Africa is not a class"),
        ("? a Africa", "Africa is not a class"),
        ("lion rdfs:subClassOf ?", "lion is not a class"),
        ("lion Africa ?", "Africa is not a relation"),
    ],
)
def test_a_question_that_makes_no_sense_is_not_rated(demo, run, question, cause):
    assert cause in run("predict", *question.split(), fails=True).stderr


def test_a_term_that_cannot_be_guessed_is_named_with_the_cause(demo, run, make):
    make.load(demo, "<http://example.org/animals#Bird> owl:deprecated true .")
    demo.config("ignore", "ex:Reptile")
    demo.review("reject", "lion", "a", "ex:Herbivore")
    assert demo.explain("lynx", "a", "ex:Bird").summary == "Bird is obsolete."
    assert demo.explain("lynx", "a", "ex:Reptile").summary == "Reptile is covered by the setting 'ignore'."
    rows = "lynx\ta\tex:Bird\nlion\ta\tex:Herbivore\nlynx\ta\tex:Predator\n"
    answer = run("predict", "--file", "-", "--format", "tsv", input=rows)
    assert len(answer.stdout.splitlines()) == 2
    assert "Bird is obsolete" in answer.stderr and "'lion a ex:Herbivore': It is or implies" in answer.stderr


def test_what_a_hierarchy_implies_is_explained_by_its_steps(kb, make):
    make.load(kb, f"{SKOS} :a skos:broader :b . :c skos:narrower :b .")
    for triple in (":a", "skos:broader", ":c"), (":c", "skos:narrower", ":a"):
        found = kb.explain(*triple)
        assert (found.status, found.confidence, len(found.proof.leaves())) == ("implied", 1, 2)


def test_the_mirror_image_of_a_guess_is_that_guess(kb, make):
    make.load(kb, f"{SKOS} :a a skos:Concept . :c skos:broader :b .")
    make.guess(kb, {("a", "b"): 0.7}, predicate="<http://www.w3.org/2004/02/skos/core#broader>")
    found = kb.explain(":b", "skos:narrower", ":a")
    assert (found.status, found.confidence) == ("guessed", 0.7)
    assert kb.query("ASK { :b skos:narrower :a }", plausible=True)
