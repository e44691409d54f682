"""The HTML documents in headless Chromium."""

import shutil

import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import sync_playwright

from tests.render.samples import AWKWARD, sample

CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser")
QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-sync"]

pytestmark = pytest.mark.skipif(CHROMIUM is None, reason="Chromium is not on PATH")


@pytest.fixture(scope="module")
def browser():
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=CHROMIUM, args=QUIET)


@pytest.fixture
def visit(browser, tmp_path):
    """Open a document, and fail on any message in the console or request for another file."""
    problems = []

    def open_page(name, form="html", width=1280, **options):
        page = browser.new_page(viewport={"width": width, "height": 900}, **options)
        [url] = [p.as_uri() for p in sample(name).save(tmp_path, [form]) if p.suffix == ".html"]
        for event in ("console", "pageerror", "dialog"):
            page.on(event, lambda problem: problems.append(problem))
        page.on("request", lambda request: request.url == url or problems.append(request.url))
        page.goto(url)
        return page

    yield open_page
    assert problems == []


@pytest.mark.parametrize(
    ("name", "form"),
    [("sepsis", "html"), ("sepsis", "card"), ("test-tuned", "html"), ("long", "html")],
)
def test_a_phone_needs_no_sideways_scrolling_and_axe_finds_nothing_serious(visit, name, form):
    page = visit(name, form, width=375)
    assert page.evaluate("document.documentElement.scrollWidth") <= 375
    assert page.evaluate("[...document.images].every(image => image.naturalWidth > 0)")
    violations = Axe().run(page).response["violations"]
    assert [v["id"] for v in violations if v["impact"] in ("serious", "critical")] == []


def test_the_first_screen_answers_a_reviewer_without_scripts(visit):
    page = visit("test-tuned", java_script_enabled=False)
    for selector in (".verdict", ".headline", ".settings", ".tiles", ".plain", ".finding"):
        box = page.locator(selector).first.bounding_box()
        assert box["y"] + box["height"] < 900, selector


def test_every_link_has_a_target(visit):
    page = visit("sepsis")
    links = page.eval_on_selector_all("a", "links => links.map(link => link.hash)")
    assert len(links) > 10
    assert all(page.locator(link).count() == 1 for link in links)


def test_labels_stay_text(visit):
    page = visit("awkward")
    assert page.locator("script").count() == 0
    assert page.evaluate("[...document.images].every(image => image.naturalWidth > 0)")
    assert set(AWKWARD[:7]) <= set(page.locator("#classes tbody th").all_inner_texts())
