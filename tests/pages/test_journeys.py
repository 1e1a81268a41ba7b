"""The demo in Chromium, with a source of awkward names loaded beside it."""

import csv
import re
import shutil
from urllib.parse import urlencode

import pytest
from playwright.sync_api import expect

import kgcomplete
from kgcomplete.store.inferences import Filters
from kgcomplete.web.pages.display import fact_url

EX = "http://example.org/animals#"
MARKUP = "<img src=x onerror=alert(1)><script>alert(2)</script>\"'&amp;{{7*7}}"
AWKWARD = f"""
PREFIX ex: <{EX}>
PREFIX rdfs: <http://www.w3.org/2000/01/rdf-schema#>
<javascript:alert(3)> a ex:Cat, <javascript:alert(4)> ; rdfs:label '''{MARKUP}''' ; rdfs:comment '''{MARKUP}''' ;
    <javascript:alert(5)> <data:text/html,x>, "{"long" * 200}" .
<javascript:alert(4)> rdfs:subClassOf ex:Animal ; rdfs:label '''</option></textarea></title>{MARKUP}''' .
<javascript:alert(5)> rdfs:label '''{MARKUP}''' .
"""


@pytest.fixture(scope="module")
def served(demo_store, tmp_path_factory):
    return kgcomplete.open(shutil.copytree(demo_store, tmp_path_factory.mktemp("pages") / "store"))


@pytest.fixture(scope="module")
def server(serve, served, tmp_path_factory):
    source = tmp_path_factory.mktemp("source") / "<b>awkward.ttl"
    source.write_text(AWKWARD)
    served.load(source)
    return serve("--review", "--store", served.store.path)


def surest(kb, **filters):
    return next(kb.generation.inferences.select(Filters(direct=True, **filters)))


def test_from_a_name_to_a_proof_and_its_source(visit, server):
    page = visit(server.url)
    page.keyboard.press("/")
    page.keyboard.type("LION\n")
    page.locator("main").get_by_role("link", name="lion", exact=True).click()
    page.locator("td.entailed li", has_text="Mammal").get_by_role("link", name="proof").click()
    expect(page.locator("h1")).to_have_text("lion is an instance of Mammal")
    page.get_by_role("link", name="lion is an instance of Cat").click()
    expect(page.locator(".summary")).to_have_text("Stated in animals.ttl.")
    page.locator("h1").get_by_role("link", name="Cat").click()
    expect(page.locator(".hierarchy")).to_contain_text("Mammal › Carnivoran")
    expect(page.locator(".hierarchy .below li", has_text="Small Cat")).to_be_visible()


def test_a_filter_lives_in_the_address_and_downloads_exactly(visit, server, served):
    page = visit(f"{server.url}/guesses")
    page.locator("[name=class]").select_option(label="Predator")
    page.get_by_label("Lowest confidence").fill("0.3")
    page.get_by_role("button", name="Filter").click()
    page.wait_for_url(re.compile("min=0.3"))
    page.reload()
    expect(page.locator("[name=class]")).to_have_value(f"<{EX}Predator>")
    wanted = list(served.generation.inferences.select(Filters(0.3, object=f"<{EX}Predator>")))
    expect(page.locator(".guesses li")).to_contain_text([guess.reason for guess in wanted])
    with page.expect_download() as download:
        page.get_by_role("link", name="CSV").click()
    rows = csv.DictReader(download.value.path().read_text().splitlines())
    assert [row["subject"] for row in rows] == [guess.triple[0] for guess in wanted] != []


def test_the_evidence_for_a_guess_is_drawn(visit, server, served):
    guess = surest(served, task="types")
    page = visit(server.url + fact_url(guess.triple))
    expect(page.locator(".summary")).to_have_text(guess.reason)
    expect(page.locator(".dimensions svg").first).to_be_visible()
    expect(page.locator(".weights th", has_text=guess.method)).to_be_visible()
    expect(page.get_by_role("button", name="Accept")).to_have_count(0)
    page.get_by_role("link", name="the run for types").click()
    expect(page.get_by_role("img", name="Quality of guesses")).to_be_visible()

    link = surest(served, method="paths")
    page.goto(fact_url(link.triple))
    expect(page.locator(".path .edge")).to_have_count(len(link.evidence))
    page.locator(".path .edge a").first.click()
    expect(page.locator(".verdict .tier")).to_have_text(re.compile("Asserted|Entailed"))


def test_the_editor_highlights_and_marks_guessed_rows(visit, server, served):
    page, text = visit(f"{server.url}/query"), "SELECT ?x { ?x a ex:Predator } # <b>"
    page.get_by_label("Query").fill(text)
    expect(page.locator(".editor .keyword")).to_have_text(["SELECT", "a"])
    expect(page.locator(".editor .comment")).to_have_text("# <b>")
    page.keyboard.press("Control+Enter")
    expect(page.locator(".rows tbody tr")).to_have_count(known := len(served.query(text)))
    expect(page.locator("tr.guessed")).to_have_count(0)
    page.get_by_label("Include plausible guesses").check()
    page.get_by_label("from confidence").fill("0.3")
    page.get_by_role("button", name="Run").click()
    page.wait_for_url(re.compile("threshold=0.3"))
    page.reload()
    expect(page.locator("tr.guessed")).to_have_count(guessed := len(served.query(text, plausible=0.3)) - known)
    assert guessed > 0
    expect(page.get_by_label("Query")).to_have_value(text)


def test_a_share_with_its_bounds_and_boxes(visit, server):
    page = visit(f"{server.url}/shares")
    page.get_by_label("Among").fill("food:Food")
    page.get_by_label("what share is").fill("SpicyPizza")
    page.keyboard.press("Enter")
    expect(page.locator(".summary")).to_have_text("About 40%")
    expect(page.locator(".verdict")).to_contain_text("From 40% to 40%")
    expect(page.locator("img.boxes")).to_have_js_property("complete", True)
    assert page.locator("img.boxes").evaluate("picture => picture.naturalWidth") > 0


def test_a_new_term_is_placed_and_one_that_exists_is_recognised(visit, server):
    page = visit(f"{server.url}/place")
    page.get_by_label("Label").fill("Arctic Owl")
    page.get_by_label("Definition").fill("An owl, a bird of prey that hunts at night in the far north.")
    page.get_by_role("button", name="Suggest").click()
    expect(page.locator(".guesses li").first).to_contain_text(re.compile("is a subclass of .*(Owl|Bird)"))
    page.get_by_label("Label").fill("big cat")
    page.keyboard.press("Enter")
    expect(page.locator(".notice", has_text="may exist already").get_by_role("link").first).to_have_text("Big Cat")


def test_a_sample_is_reviewed_by_keyboard(visit, server, served):
    page = visit(server.link)
    page.get_by_role("link", name="Review", exact=True).click()
    page.get_by_label("Your name").fill("Zoë")
    page.keyboard.press("Enter")
    rows = page.locator("#queue li")
    triples = [tuple(rows.nth(n).locator(".accept").get_attribute("value").split("\t")[1:]) for n in range(4)]
    for key in "ajrau":  # Faster than the server can write.
        page.keyboard.press(key)
    expect(rows.get_by_role("status")).to_contain_text(["Accepted by Zoë", "Rejected by Zoë", "Undone"])
    expect(page.locator("#measured")).to_contain_text("50% right (1 of 2; 95% interval 9% to 91%)")
    made = {review.triple: (review.decision, review.reviewer, review.sampled) for review in served.generation.reviews}
    assert made == {triples[0]: ("accept", "Zoë", True), triples[2]: ("reject", "Zoë", True)}

    page.goto(fact_url(triples[0]))
    expect(page.locator(".verdict .tier")).to_have_text("Asserted")
    page.keyboard.press("u")
    expect(page.locator(".verdict .tier")).to_have_text("Guessed")
    expect(page.get_by_label("Your name")).to_have_value("Zoë")

    page = visit(server.link, java_script_enabled=False)
    page.goto("/review")
    page.get_by_label("Your name").fill("Zoë")
    page.get_by_role("button", name="Remember").click()
    page.locator(".decided").get_by_role("button", name="Undo").click()
    expect(page.locator(".decided")).to_have_count(0)
    assert served.generation.reviews == []


def test_data_stays_text_and_fits_a_phone(visit, server, served):
    thing, kind, link = (f"<javascript:alert({number})>" for number in (3, 4, 5))
    page = visit(server.link, viewport={"width": 340, "height": 700})
    awkward = [
        "/",
        "/search?" + urlencode({"q": MARKUP}),
        *("/entity?" + urlencode({"term": term}) for term in (thing, kind, link)),
        fact_url((thing, link, "<data:text/html,x>")),
        fact_url((thing, "rdf:type", "ex:Mammal")),
        "/guesses?" + urlencode({"class": kind, "about": thing}),
        "/query?" + urlencode({"query": f"SELECT * {{ {thing} ?p ?o }} # </textarea>{MARKUP}"}),
        "/shares?" + urlencode({"target": MARKUP}),
        "/place?" + urlencode({"label": MARKUP, "definition": f"</textarea>{MARKUP} cat"}),
        "/entity?" + urlencode({"term": MARKUP + "?"}),
        "/fact?" + urlencode({"s": MARKUP[:20], "p": "a", "o": kind}),
    ]
    guesses = [surest(served, task="types"), surest(served, method="paths")]
    ordinary = [
        "/guesses",
        "/review",
        "/doubted",
        f"/run/{guesses[0].run}",
        *(f"{fact_url(g.triple)}&full=true" for g in guesses),
    ]
    for address in awkward + ordinary:
        assert page.goto(address).status < 500
        found = page.evaluate("""() => ({
            text: document.body.textContent + [...document.querySelectorAll("input")].map(field => field.value),
            added: document.querySelectorAll("body script, img:not(.boxes), [onerror]").length,
            foreign: [...document.links].filter(link => link.origin !== location.origin).length,
            width: document.documentElement.scrollWidth })""")
        assert (found["added"], found["foreign"], found["width"]) == (0, 0, 340), address
        assert address in ordinary or MARKUP in found["text"] or "<b>awkward.ttl" in found["text"], address


def test_a_doubted_fact_is_given_a_better_object(visit, server, served):
    page = visit(server.link)
    page.goto("/doubted")
    page.get_by_role("button", name="Should be").first.click()
    page.get_by_role("link", name="that of decisions").click()
    [review] = served.generation.reviews
    expect(page.locator(".decided li")).to_contain_text(f"in favour of {served.generation.label(review.instead)}")
    page.locator(".decided").get_by_role("button", name="Undo").click()
    expect(page.locator(".decided li")).to_have_count(0)
