"""Finding things, and asking about them."""

import re

import pytest
from playwright.sync_api import expect

from kgcomplete.web.pages.display import fact_url
from tests.pages import zoo


@pytest.fixture
def page(small_zoo, host, visit):
    return visit(host(small_zoo))


def test_why_not_is_asked_on_the_page_of_a_thing_with_names_completed(page):
    page.goto("/entity?term=zebra")
    expect(page.get_by_label("Property", exact=True)).to_have_value("is an instance of")
    page.get_by_label("Class or value").fill("preda")
    expect(page.locator("#names-o option")).to_have_attribute("value", "Predator")
    page.get_by_label("Class or value").fill("Predator")
    page.keyboard.press("Enter")
    expect(page.locator("h1")).to_have_text("zebra is an instance of Predator")
    expect(page.locator(".summary")).to_contain_text("disjoint")


def test_a_bare_fact_is_a_form_that_offers_choices(page):
    assert page.goto("/fact").status == 200
    page.get_by_label("Thing").fill("wolf")  # Its local name.
    page.get_by_label("Property").fill("habitat")
    page.get_by_label("Class or value").fill("tund")
    page.keyboard.press("Enter")
    expect(page.get_by_label("Thing")).to_have_value("wolf")
    page.locator(".choices").get_by_role("link", name="the tundra").click()
    expect(page.locator(".verdict .tier")).to_have_text("Guessed")


def test_search_knows_other_names_plain_letters_and_quotes(page):
    for typed, name in {
        "DMRG": "Density matrix renormalization group",
        "Margherita Pizza": "Margherita",
        "tromso": "Tromsø",
        "lodz": "Łódź",
        '"grey wolf"': "grey wolf",
        "“density matrix”": "Density matrix renormalization group",
    }.items():
        page.get_by_label("Search by name").fill(typed)
        page.keyboard.press("Enter")
        expect(page.locator(".results a")).to_have_text([name])


def test_things_of_one_name_are_told_apart(page):
    page.goto("/search?q=Mary")
    expect(page.locator(".results li")).to_contain_text(["Person · married john", "Person · married paul"])


@pytest.mark.parametrize(("typed", "choices"), [("Eurasian", ["Eurasian lynx"]), ("Mary", ["Mary", "Mary"])])
def test_an_unclear_name_in_a_filter_keeps_the_form(page, typed, choices):
    page.goto("/guesses?task=links")
    page.get_by_label("About").fill(typed)
    page.keyboard.press("Enter")
    expect(page.locator(".choices a")).to_have_text(choices)
    expect(page.get_by_label("About")).to_have_value(typed)
    page.locator(".choices a").first.click()
    expect(page.locator("main")).to_contain_text(f"about {choices[0]}")
    expect(page.locator("[name=task]")).to_have_value("links")


def test_a_type_that_follows_from_a_subclass_is_found_under_types(page):
    page.goto("/guesses?direct=true")
    page.locator("[name=task]").select_option("types")
    page.locator("[name=class]").select_option(label="Reptile")
    page.get_by_role("button", name="Filter").click()
    page.get_by_role("link", name="2 more").click()
    expect(page.locator(".guesses .fact")).to_contain_text(["caiman", "gharial"])


def test_the_counts_at_home_and_in_the_list_add_up(page, small_zoo):
    total = small_zoo.generation.counts["inferred"]
    expect(page.locator(".tiers > .guessed")).to_contain_text(f"6 were guessed directly, and {total - 6} follow")
    page.get_by_role("link", name="Guesses", exact=True).click()
    expect(page.locator("main")).to_contain_text(
        f"6 guesses. {total - 6} more follow from other guesses, which makes {total}."
    )


def test_a_page_past_the_end_is_the_last(page):
    for address in ("/guesses?min=1", "/search?q=nothing", "/review?task=links", "/guesses?direct=true"):
        page.goto(f"{address}&page=3")
        expect(page.locator("main")).not_to_contain_text("Page 3")
    expect(page.locator(".guesses li")).to_have_count(6)


def test_the_page_of_a_stale_guess_warns(kb, fill, host, visit, tmp_path):
    fill(kb, zoo.TURTLE, **zoo.GUESSES)
    (tmp_path / "more.nt").write_text("<urn:a> <urn:b> <urn:c> .")
    kb.load(tmp_path / "more.nt")
    page = visit(host(kb))
    page.goto(fact_url(("z:lynx", "a", "z:Cat")))
    expect(page.locator(".notice")).to_contain_text("The guesses are older than the data.")


def test_an_unknown_address_has_the_navigation(page):
    assert page.goto("/nowhere").status == 404
    expect(page.get_by_role("navigation", name="Pages")).to_be_visible()
    assert page.request.get("/nowhere").headers["content-type"].startswith("text/plain")


def test_a_run_shows_no_share_of_a_few_cases(page):
    page.goto("/run/types")
    expect(page.locator("tbody tr")).to_have_text([re.compile(r"from 0\.9\s*300")])
    expect(page.locator("svg circle")).to_have_count(1)
    expect(page.locator("main")).to_contain_text("2 bands of confidence, with 6 cases in all")


def test_a_class_is_drawn_among_its_parents_siblings_and_children(page):
    page.goto("/entity?term=z:Cat")
    expect(page.locator(".hierarchy figure > p")).to_have_text("Animal › Predator")
    expect(page.locator(".hierarchy figure > ul > li").last).to_contain_text("Dog")
    expect(page.locator(".below .known")).to_have_text(["BigCat"])
    assert page.locator(".below li.guessed").evaluate("li => getComputedStyle(li, ':before').borderStyle") == "dashed"
    page.locator(".below").get_by_role("link", name="Wildcat").click()
    page.locator(".hierarchy").get_by_role("link", name="guessed 0.70").click()
    expect(page.locator("h1")).to_have_text("Wildcat is a subclass of Cat")
