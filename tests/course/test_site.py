import io
import os
import subprocess
import sys
from importlib.util import find_spec
from pathlib import Path
from urllib.parse import unquote, urlparse

import numpy as np
import pytest
from PIL import Image
from playwright.sync_api import expect

from kbcedu.course.lessons import list_lessons

pytestmark = pytest.mark.skipif(
    not find_spec("myst_nb") and not os.environ.get("CI"), reason="the site extra is not installed"
)


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    directory = tmp_path_factory.mktemp("build") / "site"
    sphinx = [sys.executable, "-m", "sphinx", "--fail-on-warning", "--quiet", "-c", "site"]
    subprocess.run([*sphinx, ".", directory], cwd=Path(__file__).parents[2], check=True)
    return directory


def test_every_page_opens_from_a_disk_with_its_formulas_pictures_and_links(site, page):
    errors = []
    page.on("requestfailed", lambda request: errors.append(request.url))
    page.on("pageerror", errors.append)
    page.set_viewport_size({"width": 1024, "height": 768})
    assert len(list(site.glob("notebooks/*.html"))) == len(list_lessons())
    for file in site.rglob("*.html"):
        page.goto(file.as_uri())
        page.evaluate("window.MathJax?.startup.promise")
        assert page.locator(".math:not(:has(svg)), [data-mjx-error]").count() == 0, file.name
        assert "$$" not in page.locator("body").inner_text(), file.name
        assert page.evaluate("document.documentElement.scrollWidth") <= 1024, file.name
        for link in page.evaluate("[...document.links].map(link => link.href)"):
            assert not link.startswith("file:") or Path(unquote(urlparse(link).path)).exists()
    assert errors == []


def test_a_lesson_shows_its_outputs_and_collapses_its_answers(site, page):
    page.goto((site / "notebooks" / f"{list_lessons()[3].stem}.html").as_uri())
    expect(page.locator(".cell_output img").last).to_be_visible()
    solution, result = page.get_by_text("the centre is a weighted"), page.get_by_text("beta = 50")
    for hidden, label in [(solution, "Solution"), (result, "After you have answered")]:
        expect(hidden).to_be_hidden()
        for summary in page.locator("summary", has_text=label).all():
            summary.click()
        expect(hidden).to_be_visible()


def test_search_leads_to_an_equations_formula_source_example_and_lesson(site, page):
    page.goto((site / "index.html").as_uri())
    page.get_by_placeholder("Search").fill("kbc.condition_weights")
    page.keyboard.press("Enter")
    page.locator("#search-results").get_by_role("link", name="kbc.condition_weights").click()
    entry = page.locator("section#kbc-condition-weights")
    expect(entry.locator(".math svg").first).to_be_visible(timeout=60_000)
    expect(entry).to_contain_text("def condition_weights(")
    expect(entry).to_contain_text(">>> condition_weights(")
    entry.get_by_role("link", name="04").click()
    expect(page.get_by_role("heading", name="Deriving KBC")).to_be_visible()


@pytest.mark.parametrize("query", ["Eq. 31", "equation 31"])
def test_search_finds_an_equation_by_its_number(site, page, query):
    page.goto(f"{(site / 'search.html').as_uri()}?q={query}")
    results = page.locator("#search-results li a")
    expect(results.nth(1)).to_be_visible(timeout=60_000)
    lesson_url, reference_url = sorted(results.evaluate_all("all => all.map(a => a.href)")[:2])
    assert "04_deriving_kbc.html#" in lesson_url
    page.goto(reference_url)
    expect(page.get_by_role("heading", name="kbc.condition_weights")).to_be_in_viewport()


def test_on_a_phone_a_formula_has_a_shadow_if_and_only_if_it_is_cut(site, page):
    page.set_viewport_size({"width": 390, "height": 800})
    page.goto((site / "notebooks/04_deriving_kbc.html").as_uri())
    page.evaluate("MathJax.startup.promise")
    assert page.evaluate("document.documentElement.scrollWidth") <= 390
    overflows = []
    for formula in page.locator("div.math:visible").all()[:12]:
        overflows.append(formula.evaluate("f => f.scrollWidth - f.clientWidth"))
        pixels = np.asarray(Image.open(io.BytesIO(formula.screenshot())).convert("L"))
        has_shadow = np.median(pixels[:, -3]) < 220
        assert has_shadow == (overflows[-1] > 0) or 0 < overflows[-1] < 40
    assert min(overflows) == 0 and max(overflows) > 40
