import json

from tests.deduction.graphs import HEADER, some


def load(run, folder, **files):
    for name, text in files.items():
        (folder / f"{name}.ttl").write_text(HEADER + text)
        run("load", folder / f"{name}.ttl")


def test_a_sound_graph_passes(run, tmp_path):
    load(run, tmp_path, data=":x a :A . :A rdfs:subClassOf [ owl:unionOf ( :B :C ) ] .")
    assert run("check").stdout.splitlines() == [
        "Nothing clashes.",
        "Axioms used in part or not at all: 1",
        "  1 with owl:unionOf as a superclass",
    ]


def test_proofs_go_down_to_labels_and_sources(run, tmp_path):
    load(
        run,
        tmp_path,
        schema=f"""[] a owl:AllDisjointClasses ; owl:members ( :Tool :Food :Place ) . :cuts rdfs:domain :Tool .
            :Cheese rdfs:subClassOf :Food, {some(":cuts", ":Food")} .""",
        data=':q7 a :Place ; :cuts :bread ; rdfs:label "Kitchen" .',
    )
    output = run("check", fails=True).stdout
    for line in (
        "Kitchen (:q7): Clash at Kitchen  [cax-adc: disjoint classes share no member]",
        "    Kitchen cuts bread  [data.ttl]",
        "  (Tool, Food, Place) are all disjoint  [schema.ttl]",
        "    Cheese is a subclass of (cuts some Food)  [schema.ttl]",
        "Clashes: 1",
        "Unsatisfiable classes: 1",
    ):
        assert line in output.splitlines()
    (empty,) = json.loads(run("check", "--format", "json", fails=True).stdout)["unsatisfiable"]
    assert empty["triple"][0] == "<http://example.org/Cheese>"


def test_contradictory_conditionals_fail_the_check(run, tmp_path):
    (tmp_path / "shares.sel").write_text("PREFIX : <http://example.org/>\n(:A | :B)[0.2]\n(:A | :B)[0.7]\n")
    run("load", tmp_path / "shares.sel")
    assert ":B is forced to be empty by:" in run("check", fails=True).stdout
