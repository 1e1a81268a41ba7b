"""`evaluate`: hiding facts in each way, and scoring against a later release."""

import json
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import pytest

import kgcomplete
from kgcomplete.demo import FILES
from kgcomplete.evaluation.hiding import hide
from kgcomplete.methods.tasks import task_named

LEFT_OUT = Path(__file__).parents[1] / "data" / "left_out.ttl"


def test_it_beats_the_baselines_and_leaves_the_store_alone(demo, run, tmp_path):
    before = demo.generation.id
    options = "--only", "types,links", "--how", "evenly", "--effort", "quick", "--plot", tmp_path / "plot.svg"
    types, links = json.loads(run("evaluate", *options, "--format", "json").stdout)
    assert types["best_f1"]["combined"] > 1.5 * types["best_f1"]["baseline: commonest answer"]
    recalls = [threshold["recall"] for threshold in types["thresholds"]]
    assert recalls == sorted(recalls, reverse=True) and 0 < recalls[0] <= 1
    assert links["rankings"][0]["mrr"] > 0.2
    assert "types, evenly: calibration" in "".join(ElementTree.parse(tmp_path / "plot.svg").getroot().itertext())
    assert demo.generation.id == before


def test_without_a_way_it_reports_all_four(demo):
    found = {each.how: each for each in demo.evaluate("types", effort="quick")}
    assert list(found) == ["evenly", "obscure", "patchy", "whole"]
    assert all(each.best_f1["combined"] > each.best_f1["baseline: commonest answer"] for each in found.values())


@pytest.mark.parametrize("name", ["types", "links"])
def test_each_way_hides_as_it_says(demo_store, name):
    graph, task = kgcomplete.open(demo_store).generation.snapshot, task_named(name)
    facts, part = task.facts(graph), 2 if name == "types" else 1
    hidden = {how: hide(task, graph, how, np.random.default_rng(0))[0] for how in ("obscure", "patchy", "whole")}
    assert len(set(hidden["patchy"][:, part])) <= len(set(facts[:, part])) / 3 + 1
    assert task.situations(graph, hidden["obscure"]).described.mean() < task.situations(graph, facts).described.mean()
    emptied = set(map(tuple, hidden["whole"][:, :2].tolist()))
    assert len(hidden["whole"]) == sum((s, p) in emptied for s, p, _ in facts.tolist()) > 0


def test_against_a_later_release_it_scores_the_stored_guesses_and_places_new_terms(demo, run, tmp_path):
    new = tmp_path / "new.ttl"
    new.write_text("""PREFIX ex: <http://example.org/animals#> PREFIX rdfs: <http://www.w3.org/2000/01/rdf-schema#>
        ex:margay a ex:SmallCat, ex:Predator ; ex:family ex:Felidae ; ex:preysOn ex:redSquirrel ;
            rdfs:comment "A small spotted cat that hunts at night and stalks its prey." .""")
    before = demo.generation.id
    found = json.loads(run("evaluate", "--against", *FILES, LEFT_OUT, new, "--format", "json").stdout)
    found = {(each["task"], each["how"]): each for each in found}
    assert list(found)[:2] == [("types", "added"), ("types", "new")] and ("links", "added") in found
    assert found["types", "added"]["f1_at_half"] > 0.4 and found["types", "new"]["f1_at_half"] > 0.7
    assert found["links", "added"]["hidden"] > 100 and demo.generation.id == before
    assert "confirms 0 of the first" in repr(demo.evaluate("links", against=FILES)[0])


def test_a_request_that_makes_no_sense_is_refused(demo, run, tmp_path):
    (tmp_path / "other.ttl").write_text("<urn:a> <urn:b> <urn:c> .")
    assert "share no term" in run("evaluate", "--against", tmp_path / "other.ttl", fails=True).stderr
    assert "do not apply" in run("evaluate", "--how", "whole", "--against", LEFT_OUT, fails=True).stderr
    assert "--against FILE" in run("evaluate", LEFT_OUT, fails=True).stderr
    assert "nowhere.ttl" in run("evaluate", "--against", "nowhere.ttl", fails=True).stderr
