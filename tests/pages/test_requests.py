"""What needs no browser: paging, bad requests, access and sampling."""

import csv
import html
import io
import re
from collections import Counter
from dataclasses import replace

import pytest

import kgcomplete
from kgcomplete.api.sampling import Measurement, draw, queues, sample
from kgcomplete.api.search import search
from kgcomplete.model.inference import Inference, Report, Run
from kgcomplete.model.settings import Options, Settings
from kgcomplete.publishing.publish import publishing
from kgcomplete.store.guesses import Guesses
from kgcomplete.web.app import create_app
from kgcomplete.web.config import Access, ServerConfig
from kgcomplete.web.pages.display import fact_url

MENU = (
    "/",
    "/fact",
    "/doubted",
    "/names?kind=property",
    "/place",
    "/search",
    "/guesses",
    "/review",
    "/shares",
    "/query",
)


@pytest.fixture(scope="module")
def client(demo_store):
    return create_app(demo_store).test_client()


def links(page, start):
    return [html.unescape(link) for link in re.findall(f'href="({re.escape(start)}[^"]*)"', page.text)]


def guess_at(kb, tmp_path, confidences):
    """Thing n is guessed to be like a:Kind, with the nth confidence."""
    source = tmp_path / "things.ttl"
    near = (f"<a:{n}> <a:near> <a:Kind> .\n" for n in range(len(confidences)))
    source.write_text("<a:Kind> <a:like> <a:0> .\n" + "".join(near))
    kb.load(source)
    guesses = [
        Inference((f"<a:{n}>", "<a:like>", "<a:Kind>"), confidence, "links", "paths", "A reason.", (), "")
        for n, confidence in enumerate(confidences)
    ]
    with publishing(kb.store) as draft:
        made = Run("run", "links", "2030-01-01T00:00:00Z", 0, "0", Options(), Settings(), {}, Report(""))
        draft.add_run(made, Guesses.of(guesses), {})
    return kb.generation


def test_an_empty_store_has_every_page_and_says_what_to_do(kb):
    client = create_app(kb.store.path).test_client()
    assert [client.get(path).status_code for path in MENU] == [200] * len(MENU)
    assert "kgcomplete load" in client.get("/").text


def test_the_editor_shows_the_first_rows_of_an_endless_result(client):
    page = client.get("/query", query_string={"query": "SELECT * { ?a a ?b . ?c a ?d . ?e a ?f }", "plausible": "0.5"})
    assert "The first 500 rows" in page.text


def test_the_editor_downloads_no_formula(client):
    query = r"""SELECT ?x { VALUES ?x { "=1+1" "@a,=b" "a,\"\n=b" -2 -1.5 "-2+A1" } }"""
    table = client.get("/query", query_string={"query": query, "download": "true"}).text
    assert [x for [x] in csv.reader(io.StringIO(table))] == ["x", "'=1+1", "'@a,=b", 'a,"\n=b', "-2", "-1.5", "'-2+A1"]


def test_the_links_of_the_main_pages_lead_somewhere_and_show_no_folder(client):
    starts = [client.get(path) for path in ("/", "/shares", "/query", "/entity?term=ex:Predator")]
    for link in sorted({link for page in starts for link in links(page, "/")}):
        page = client.get(link)
        assert page.status_code == 200, link
        assert kgcomplete.__path__[0] not in page.text


@pytest.mark.parametrize("order", ["confidence", "doubt", "triple"])
def test_paging_shows_each_guess_once(client, demo_store, order):
    seen, following = [], [f"/guesses?order={order}"]
    while following:
        page = client.get(html.unescape(following[0]))
        seen, following = seen + links(page, "/fact?"), re.findall('rel="next" href="([^"]*)"', page.text)
    assert len(seen) == len(set(seen)) == kgcomplete.open(demo_store).generation.counts["inferred"]


def test_a_long_row_of_an_entity_opens_in_pages(kb, tmp_path):
    guess_at(kb, tmp_path, [0.6] * 60)
    client = create_app(kb.store.path).test_client()
    rows = [link for link in links(client.get("/entity?term=<a:Kind>"), "/entity") if "property=" in link]
    shown = [[len(links(client.get(f"{row}&page={page}"), "/fact?")) for page in (1, 2)] for row in rows]
    assert shown == [[50, 10], [50, 10]]


@pytest.mark.parametrize(("text", "first"), [("cat", "Cat"), ("PENGUIN adelie", "adeliePenguin"), ("ex:lynx", "lynx")])
def test_search_puts_the_best_match_first(client, text, first):
    assert links(client.get("/search", query_string={"q": text}), "/entity")[0].endswith(f"%23{first}%3E")


def test_a_guess_and_its_consequence_link_to_each_other(client, demo_store):
    consequence = next(g for g in kgcomplete.open(demo_store).generation.inferences.select() if g.follows_from)
    premise, follower = fact_url(consequence.follows_from), fact_url(consequence.triple)
    assert premise in links(client.get(follower), "/fact")
    assert follower in links(client.get(f"{premise}&full=true"), "/fact")


def test_a_class_expression_is_shown_in_words(kb, tmp_path):
    restriction = "[ a owl:Restriction ; owl:onProperty <a:eats> ; owl:someValuesFrom <a:Leaf> ]"
    source = tmp_path / "axiom.ttl"
    source.write_text(f"PREFIX owl: <http://www.w3.org/2002/07/owl#> <a:Browser> owl:equivalentClass {restriction} .")
    kb.load(source)
    client = create_app(kb.store.path).test_client()
    page = client.get("/entity?term=<a:Browser>")
    assert "(eats some Leaf)" in page.text
    assert {client.get(link).status_code for link in links(page, "/fact?") + links(page, "/entity")} == {200}


@pytest.mark.parametrize(
    ("address", "status", "cause"),
    [
        ("/entity", 400, "exactly once"),
        ("/entity?term=Predtaor", 400, 'Predator%3E">Predator</a>'),
        ("/entity?term=", 400, "Nothing is called"),
        ("/entity?term=<a:b>", 404, "No source describes"),
        ("/fact?s=lion&p=a&o=unicorn", 400, "Nothing is called"),
        ("/guesses?min=much", 400, "from 0 to 1"),
        ("/guesses?min=nan", 400, "between 0 and 1"),
        ("/guesses?order=1;", 400, "The order is one of"),
        ("/guesses?page=0", 400, "A page is a number"),
        (f"/guesses?page={10**30}", 400, "A page is a number"),
        ("/export/guesses.csv?max=2", 400, "between 0 and 1"),
        ("/run/0", 404, "no such run"),
        ("/review?task=boxes", 404, "No run has guessed"),
        ("/query?query=SELEKT", 400, "SELEKT</textarea>"),
        ("/query?query=ASK{}&plausible=true&threshold=7", 400, "between 0 and 1"),
        ("/shares?target=Unicorn", 400, "Unicorn"),
        ("/fact?s=<a:b>&p=<a:c>&o=<a:d>", 200, "is not in the graph"),
        ("/fact?s=lion&p=a&o=ex:Bird", 200, "disjoint"),
        ("/query?query=ASK{FILTER(1<2%26%262>1)}", 200, "<b>yes</b>"),
        ("/query?query=DESCRIBE ex:lion&row=row%09x", 400, "is a triple"),
        ("/query?query=SELECT * {?s a ?o}&row=row%09<a b>", 400, "not a valid term"),
        ("/place?label=...", 400, "in words"),
        ("/doubted?task=boxes", 400, "There is no task"),
        ("/query?query=ASK{}", 200, "<b>yes</b>"),
        ("/query?query=DESCRIBE ex:lion&download=true", 200, "plainsZebra"),
        ("/shares.svg?q=(Cat | Cat)", 200, "A plot shows from 2"),
    ],
)
def test_an_unusual_request_gets_a_page_that_names_the_cause(client, address, status, cause):
    page = client.get(address, follow_redirects=True)
    assert (page.status_code, cause in page.text) == (status, True), page.text


def test_deciding_takes_the_token_and_this_site(kb, tmp_path):
    guess_at(kb, tmp_path, [0.6, 0.6])
    form, here = {"decision": "accept\t<a:1>\t<a:like>\t<a:Kind>"}, {"Sec-Fetch-Site": "same-origin"}
    assert create_app(kb.store.path).test_client().post("/review", data=form, headers=here).status_code == 403
    client = create_app(kb.store.path, ServerConfig(tokens={Access.REVIEW: "secret"})).test_client()
    assert client.post("/review", data=form, headers=here).status_code == 401
    client.get("/?token=secret")
    for elsewhere in ({"Sec-Fetch-Site": "cross-site"}, {"Sec-Fetch-Site": "same-site"}, {"Origin": "null"}, {}):
        assert client.post("/review", data=form, headers=elsewhere).status_code == 401
    assert client.post("/review", data={"decision": "accept"}, headers=here).status_code == 400
    assert kb.generation.reviews == []
    address = fact_url(("<a:1>", "<a:like>", "<a:Kind>"))
    assert "Accepted by anonymous" in client.post(address, data=form, headers=here, follow_redirects=True).text
    assert [review.sampled for review in kb.generation.reviews] == [False]


def test_the_sample_is_of_plausible_guesses_and_stays_so_as_it_is_reviewed(kb, tmp_path):
    first = draw(guess_at(kb, tmp_path, [0.5] * 100 + [0.49] * 100), "links").guesses
    assert (queues(kb.generation)["links"].among, {guess.confidence for guess in first}) == (100, {0.5})
    kb.review_all([(guess.triple, "reject") for guess in first[:5]], sampled=True)
    queue = queues(kb.generation)["links"]
    assert (queue.among, queue.goal, draw(kb.generation, "links").guesses[:15]) == (95, 100, first[5:])


def test_with_few_plausible_guesses_the_sample_is_uniform_over_all(kb, tmp_path):
    queue = queues(guess_at(kb, tmp_path, [0.9] * 50 + [0.2] * 150))["links"]
    drawn = Counter(guess.confidence for run in range(100) for guess in replace(queue, run=str(run)).shuffled[:20])
    assert (queue.among, drawn.total()) == (200, 2000)
    assert drawn[0.9] == pytest.approx(500, abs=55)  # Three standard deviations.


def test_python_gets_the_same_search_and_samples(small_zoo):
    assert [row["term"] for row in search(small_zoo.generation, "dmrg")] == ["z:c17"]
    surest = sample(small_zoo.generation, "links", surest=True)
    assert [row["confidence"] for row in surest] == [0.6, 0.55, 0.2]


@pytest.mark.parametrize(("right", "size", "interval"), [(80, 100, (0.7112, 0.8666)), (0, 10, (0, 0.2775))])
def test_the_interval_is_wilsons(right, size, interval):
    assert Measurement("types", "run", right, size, 0.5).interval == pytest.approx(interval, abs=1e-4)
