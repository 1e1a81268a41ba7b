"""The main journeys in Firefox. Playwright cannot drive a stock one, so these need selenium and geckodriver."""

import shutil

import pytest

from tests.pages import zoo

webdriver = pytest.importorskip("selenium.webdriver")
FIREFOX = shutil.which("firefox-esr") or shutil.which("firefox")
DRIVER = shutil.which("geckodriver")
pytestmark = pytest.mark.skipif(not (FIREFOX and DRIVER), reason="Firefox and geckodriver are not both installed.")


class Firefox:
    def __init__(self, driver):
        self.driver = driver

    def find(self, selector, text=""):
        """Waits for a visible element with this text."""
        from selenium.common import StaleElementReferenceException
        from selenium.webdriver.support.wait import WebDriverWait

        def first(driver):
            found = driver.find_elements("css selector", selector)
            return next((each for each in found if each.is_displayed() and text in each.text), None)

        return WebDriverWait(self.driver, 20, 0.1, [StaleElementReferenceException]).until(first, selector)

    def press(self, keys):
        webdriver.ActionChains(self.driver).send_keys(keys).perform()

    def double_click(self, element):
        self.driver.execute_script("arguments[0].scrollIntoView()", element)
        webdriver.ActionChains(self.driver).double_click(element).perform()


@pytest.fixture(scope="module")
def firefox():
    options = webdriver.FirefoxOptions()
    options.binary_location = FIREFOX
    options.add_argument("-headless")
    with webdriver.Firefox(options, webdriver.FirefoxService(DRIVER)) as driver:
        driver.set_window_size(1280, 800)
        yield Firefox(driver)


@pytest.fixture
def page(firefox, kb, fill, host):
    firefox.driver.get(host(fill(kb, zoo.TURTLE, **zoo.GUESSES)))
    yield firefox
    firefox.driver.get("about:blank")


def test_from_a_search_to_why_not(page):
    page.press("/zebra" + webdriver.Keys.ENTER)
    page.find(".results a", "zebra").click()
    page.find("#why-not [name=o]").send_keys("Predator" + webdriver.Keys.ENTER)
    page.find(".summary", "disjoint")
    page.find("h1 a", "Predator").click()
    page.find(".hierarchy .below", "Dog")


def test_from_a_marked_row_to_its_guess(page):
    page.find("nav a", "SPARQL").click()
    page.find("[type=checkbox][name=plausible]").click()
    editor = page.find("textarea")
    editor.clear()
    editor.send_keys("SELECT ?n { ?a a z:Predator ; rdfs:label ?n }", webdriver.Keys.CONTROL, webdriver.Keys.ENTER)
    page.find(".editor .keyword", "SELECT")
    page.find("tr.guessed button", "0.8").click()
    page.find(".guesses .fact", "Eurasian lynx is an instance of Predator")


def test_reviewing_beside_another(page, kb):
    page.find("nav a", "Review").click()
    page.find(".tabs a", "Links").click()
    page.find(".tabs [aria-current]", "Links")
    page.double_click(page.find("#queue .accept"))
    page.find(".decided", "Accepted")
    second = page.find("#queue li:nth-child(2) .accept").get_attribute("value").split("\t")[1:]
    kb.review("reject", *second, reviewer="Bob")
    page.find("#queue [role=status]", "Rejected by Bob")
    page.find("#queue .disagree").click()
    page.find("#queue .overrule").click()
    page.find("#queue li:nth-child(2)", "Accepted by")
    page.press("u")
    page.find("#queue li:nth-child(2)", "Undone")
    page.double_click(page.find(".decided .undo"))
    page.find("#measured", "0 of 3 decided")
    assert [review.decision for review in kb.generation.history] == ["accept", "reject", "accept", "undo", "undo"]
