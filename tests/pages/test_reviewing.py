"""Two reviewers, each in a browser of their own."""

import pytest
from playwright.sync_api import expect

from kgcomplete.web.pages.display import fact_url

ANIMALS = 55
ZOO = "z:Whale a owl:Class . z:Mammal a owl:Class . z:orca a z:Whale . z:lion a z:Cat ; z:eats z:orca .\n" + "".join(
    f"z:animal{n} a z:Animal .\n" for n in range(ANIMALS)
)


@pytest.fixture
def team(kb, fill, host, visit):
    """Opens a page as a new reviewer. There are no guesses of types, and 55 of links."""
    links = {f"z:animal{n} z:eats z:orca": 0.99 - n / 100 for n in range(ANIMALS)}
    fill(kb, ZOO, types={}, subclasses={}, links={triple: round(rating, 2) for triple, rating in links.items()})
    link = host(kb)

    def join(name=None, address="/review?task=links", **options):
        page = visit(link.replace("/?", f"{address}&" if "?" in address else f"{address}?"), **options)
        if name:
            page.get_by_label("Your name").fill(name)
        return page

    return join


def triples(page):
    values = page.locator("#queue li .accept").evaluate_all("buttons => buttons.map(button => button.value)")
    return [tuple(value.split("\t")[1:]) for value in values]


def standing(kb):
    return {review.triple: (review.decision, review.reviewer) for review in kb.generation.reviews}


def click(place, name):
    place.get_by_role("button", name=name).first.click()


def test_reviewers_get_different_rows_and_keep_them(team):
    ann, bob = team(), team()
    first = triples(ann)
    assert len({*first, *triples(bob)}) == 40
    ann.reload()
    assert triples(ann) == first
    assert len(triples(team())) == ANIMALS - 40
    expect(team().locator("main")).to_contain_text("Other reviewers have these too")


def test_a_decision_made_meanwhile_is_shown_and_overruled_only_on_request(team, kb):
    ann = team("Ann")
    triple, row = triples(ann)[0], ann.locator("#queue li").first
    bob = team("Bob", fact_url(triple))
    click(bob, "Reject")
    expect(row.get_by_role("status")).to_contain_text("Rejected by Bob")
    expect(ann.locator(".decided")).to_contain_text("Rejected by Bob")
    expect(ann.get_by_role("button", name="Undo")).to_have_count(0)
    click(row, "Disagree")
    expect(row.get_by_role("status")).to_contain_text("was rejected by Bob")
    click(row, "Leave it")
    assert standing(kb) == {triple: ("reject", "Bob")}
    click(row, "Disagree")
    click(row, "Overrule")
    expect(row.get_by_role("status")).to_contain_text("Accepted by Ann")
    assert standing(kb) == {triple: ("accept", "Ann")}

    click(bob, "Undo")  # His page still shows his own decision.
    expect(bob.get_by_role("alert")).to_contain_text("was accepted by Ann")
    assert standing(kb) == {triple: ("accept", "Ann")}


def test_consent_to_overrule_is_for_the_decision_that_was_shown(team, kb):
    triple = kb.triple("z:animal0", "z:eats", "z:orca")
    ann = team("Ann", fact_url(triple), java_script_enabled=False)
    kb.review("reject", *triple, reviewer="Bob")
    click(ann, "Accept")
    expect(ann.get_by_role("alert")).to_contain_text("rejected by Bob")
    kb.review("undo", *triple, reviewer="Bob")
    kb.review("reject", *triple, reviewer="Cleo")
    click(ann, "Overrule")
    expect(ann.get_by_role("alert")).to_contain_text("rejected by Cleo")
    click(ann, "Overrule")
    expect(ann.locator("#decide")).to_contain_text("Accepted by Ann")


def test_a_decision_that_contradicts_another_asks_first(kb, fill, host, visit):
    fill(kb, ZOO, subclasses={"z:Whale rdfs:subClassOf z:Mammal": 0.9})
    ann = visit(host(kb))
    ann.goto("/review")
    kb.review("reject", "z:orca", "a", "z:Mammal", reviewer="Bob")
    click(ann, "Accept")
    expect(ann.locator(".failed")).to_contain_text("'orca is an instance of Mammal' was rejected by Bob")
    click(ann, "Overrule")
    expect(ann.locator(".decided li")).to_contain_text(["Whale is a subclass of Mammal Accepted"])
    assert [decision for decision, _ in standing(kb).values()] == ["accept"]


def test_reviewers_without_names_cannot_undo_each_other(team):
    one, other = team(), team()
    one.keyboard.press("a")
    expect(one.locator(".decided").get_by_role("button", name="Undo")).to_be_visible()
    other.reload()
    expect(other.locator(".decided li")).to_have_count(1)
    expect(other.get_by_role("button", name="Undo")).to_have_count(0)


def test_a_double_click_decides_once(team, kb):
    page = team("Ann", viewport={"width": 1280, "height": 800})
    rows, wanted = page.locator("#queue li"), triples(page)[:6]
    for number in range(6):
        button = rows.nth(number).get_by_role("button", name="Reject" if number % 2 else "Accept")
        button.scroll_into_view_if_needed()
        before = page.evaluate("scrollY")
        button.dblclick(delay=20)
        assert page.evaluate("scrollY") == before
    expect(page.locator(".decided li")).to_have_count(6)
    assert list(standing(kb)) == wanted

    page.locator(".decided").get_by_role("button", name="Undo").first.dblclick(delay=60)
    expect(page.locator(".decided li")).to_have_count(5)
    assert len(standing(kb)) == 5


def test_an_undo_that_is_sent_twice_is_no_error(team, kb):
    triple = kb.triple("z:animal0", "z:eats", "z:orca")
    page = team("Ann", fact_url(triple), java_script_enabled=False)
    click(page, "Accept")
    expect(page.locator("#decide")).to_contain_text("Accepted by Ann")
    kb.review("undo", *triple, reviewer="Ann")
    click(page, "Undo")
    expect(page.locator(".verdict .tier")).to_have_text("Guessed")


def test_a_sampled_row_counts_when_it_is_decided_beside_its_evidence(team, kb):
    page = team()
    drawn = triples(page)
    page.locator("#queue .fact").first.click()
    click(page, "Reject")
    expect(page.locator("#decide")).to_contain_text("Rejected")
    chosen = next(guess.triple for guess in kb.generation.inferences.select() if guess.triple not in drawn)
    page.goto(fact_url(chosen))
    click(page, "Accept")
    expect(page.locator("#decide")).to_contain_text("Accepted")
    page.goto("/review?task=links")
    expect(page.locator("#measured")).to_contain_text("0% right (0 of 1;")


def test_the_page_opens_on_a_task_with_guesses_and_asks_for_no_more_than_exist(team):
    page = team(address="/review")
    expect(page.get_by_label("Tasks").locator("[aria-current]")).to_have_text("Links 55")
    expect(page.locator("progress")).to_have_attribute("max", "55")
    page.keyboard.press("r")
    expect(page.locator("#measured")).to_contain_text("1 of 55 decided")
    expect(page.locator(".decided li")).to_have_count(1)


def test_the_surest_can_come_first_and_are_no_sample(team, kb):
    page = team(address="/review?task=links&order=surest")
    expect(page.locator("#queue .tier")).to_have_text([f"0.{99 - n}" for n in range(20)])
    expect(team(address="/review?task=links&order=surest").locator("#queue .tier").first).to_have_text("0.79")
    page.keyboard.press("a")
    expect(page.locator(".decided li")).to_have_count(1)
    assert [review.sampled for review in kb.generation.reviews] == [False]


def test_the_guesses_of_one_sure_rule_are_decided_together(kb, fill, host, visit):
    reason = "It is an animal, and the rule 'if X is an Animal, then X eats orca' holds in 99 of 100 cases checked."
    fill(kb, ZOO, reason=reason, links={f"z:animal{n} z:eats z:orca": 0.9 for n in range(7)})
    page = visit(host(kb))
    page.goto("/review?order=surest")
    page.get_by_text("7 guesses follow from 1 near-certain rule").click()
    click(page, "Accept all 7")
    expect(page.locator(".decided li")).to_have_count(7)


def test_after_a_restart_a_curator_is_told_to_open_the_new_link(team):
    page = team()
    [cookie] = [each for each in page.context.cookies() if each["value"] == "secret"]
    page.context.add_cookies([cookie | {"value": "earlier"}])
    page.keyboard.press("a")
    expect(page.locator(".failed")).to_contain_text("Open the link that the running server printed")
    expect(page.locator(".failed")).not_to_contain_text("Bearer")
    expect(page.locator("#queue li").first.locator(".accept")).to_be_visible()


def test_a_doubt_is_drawn_listed_and_settled_by_one_of_two(kb, fill, host, visit):
    classes = "z:Fish owl:disjointWith z:Mammal . z:Whale rdfs:subClassOf z:Fish, z:Mammal . z:orca a z:Whale ."
    link = host(fill(kb, classes))
    ann, bob = visit(link), visit(link)
    ann.goto("/entity?term=Whale")
    expect(ann.locator(".facts .tier.doubted")).not_to_have_count(0)
    ann.locator(".hierarchy figure", has_text="Fish").locator("li.doubted .tier").click()
    expect(ann.locator(".verdict.doubted")).to_contain_text("The chance that it is wrong")
    bob.goto("/doubted")
    bob.get_by_label("Your name").fill("Bob")
    row = bob.locator(".guesses > li").filter(has=bob.get_by_role("link", name="Whale is a subclass of Fish"))
    click(row, "Wrong")
    expect(row).to_have_count(0)
    click(ann, "Right")
    expect(ann.get_by_role("alert")).to_contain_text("marked wrong by Bob")
    ann.goto("/entity?term=Fish")
    expect(ann.locator(".below li.marked-wrong")).to_contain_text("Whale")
