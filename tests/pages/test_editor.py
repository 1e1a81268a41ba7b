"""The editor never shows a guess as a fact."""

import csv
import re
from urllib.parse import urlencode

import pyoxigraph as ox
import pytest
from playwright.sync_api import expect

LABELS = "SELECT ?name ?place { ?a a z:Predator ; rdfs:label ?name ; z:habitat ?h . ?h rdfs:label ?place }"


@pytest.fixture
def ask(small_zoo, host, visit):
    page = visit(host(small_zoo))

    def run(query):
        page.goto("/query?" + urlencode({"query": query, "plausible": "true"}))
        return page

    return run


def downloaded(page):
    with page.expect_download() as download:
        page.get_by_text("Download the whole result").click()
    return download.value.path().read_text()


@pytest.mark.parametrize(
    "query",
    [
        "# ?_confidence is 1 if it needs no guess\nSELECT ?a { ?a a z:Predator }",
        "SELECT ?a (1 AS ?_confidence) { ?a a z:Predator }",
        "SELECT ?a ?b { ?a a z:Predator BIND(RAND() AS ?b) }",
        "CONSTRUCT { ?a z:hunts true } { ?a a z:Predator }",
    ],
)
def test_only_the_row_that_needs_a_guess_is_marked(ask, query):
    page = ask(query)
    expect(page.locator(".rows tbody tr")).to_have_count(3)
    expect(page.locator("tr.guessed")).to_have_text([re.compile("lynx.*Guesses ≥ 0.8", re.DOTALL)])


def test_a_row_that_a_guess_repeats_is_marked(ask):
    page = ask("SELECT ?h { ?a a z:Predator ; z:habitat ?h }")
    expect(page.locator("tr", has_text="the forest")).to_have_count(2)
    expect(page.locator("tr.guessed", has_text="the forest")).to_have_count(1)


def test_an_answer_to_ask_says_that_it_rests_on_a_guess(ask):
    expect(ask("ASK { z:lion a z:Predator }").locator(".verdict")).to_have_text("The answer is yes.")
    page = ask("ASK { z:lynx a z:Predator }")
    expect(page.locator(".verdict")).to_contain_text("Without guesses it is no.")
    page.get_by_text("Guesses ≥ 0.8").click()
    expect(page.locator(".guesses .fact")).to_have_text(["Eurasian lynx is an instance of Predator"])


def test_a_marked_row_of_labels_leads_to_its_guesses(ask):
    page = ask(LABELS)
    page.locator("tr", has_text="the tundra").get_by_text("Guesses ≥ 0.6").click()
    expect(page.locator(".guesses .fact")).to_have_text(["grey wolf habitat the tundra"])
    page.locator(".guesses .fact").click()
    expect(page.locator(".verdict .tier")).to_have_text("Guessed")


def test_the_download_keeps_the_marks(ask):
    rows = csv.DictReader(downloaded(ask(LABELS)).splitlines())
    assert {(row["name"], row["place"]): row.get("_confidence") for row in rows} == {
        ("lion", "the savanna"): "1",
        ("grey wolf", "the forest"): "1",
        ("grey wolf", "the tundra"): "0.6",
        ("Eurasian lynx", "the forest"): "0.8",
    }
    quads = ox.parse(downloaded(ask("CONSTRUCT WHERE { ?a a z:Predator }")), ox.RdfFormat.TRIG)
    assert {quad.subject.value: str(quad.graph_name) for quad in quads} == {
        "urn:zoo:lion": "DEFAULT",
        "urn:zoo:wolf": "DEFAULT",
        "urn:zoo:lynx": "<urn:kgcomplete:inferred>",
    }


def test_the_examples_are_made_from_the_graph(ask):
    page = ask("")
    addresses = page.locator(".columns a").evaluate_all("links => links.map(link => link.href)")
    assert len(addresses) > 5
    for address in addresses:
        page.goto(address)
        assert page.locator(".rows tbody tr").count() and not page.locator(".notice").count(), address


def test_a_mistyped_name_gets_a_suggestion(ask):
    page = ask("SELECT ?a { ?a a z:Predatr }")
    expect(page.locator(".notice")).to_have_text("No fact mentions z:Predatr. Did you mean z:Predator?")
    page.get_by_role("button", name="z:Predator").click()
    expect(page.locator(".rows tbody tr")).to_have_count(3)


def test_a_timeout_or_a_long_query_keeps_the_editor(small_zoo, serve, visit):
    page = visit(serve("--store", small_zoo.store.path, "--timeout", 1.5).url + "/query")
    endless = "SELECT (COUNT(*) AS ?n) { ?a ?b ?c . ?d ?e ?f . ?g ?h ?i . ?j ?k ?l . ?m ?o ?p . ?q ?r ?s }"
    page.get_by_label("Query").fill(endless)
    page.get_by_role("button", name="Run").click()
    expect(page.get_by_role("alert")).to_have_text("Stopped at the time limit of 1.5 s.")
    expect(page.get_by_label("Query")).to_have_value(endless)

    page.get_by_label("Query").fill("SELECT ?a { ?a a z:Cat } #" + " long" * 15_000)
    page.get_by_role("button", name="Run").click()
    expect(page.locator(".rows tbody tr")).to_have_text(["lion"])
    assert downloaded(page).split() == ["a", "urn:zoo:lion"]
