"""The slides, opened from a disk in a Chromium that has no network."""

import os
import subprocess
import sys
from importlib.util import find_spec
from pathlib import Path

import pytest
from playwright.sync_api import expect

from kbcedu.course.lessons import list_lessons

pytestmark = pytest.mark.skipif(
    not find_spec("sphinx_revealjs") and not os.environ.get("CI"),
    reason="the site extra is not installed",
)
SCRIPT = Path(__file__).parents[2] / "scripts/build_slides.py"


@pytest.fixture(scope="module")
def slide_paths(tmp_path_factory):
    directory = tmp_path_factory.mktemp("build") / "slides"
    subprocess.run([sys.executable, SCRIPT, directory, *list_lessons()], check=True)
    return [directory / f"{lesson.stem}.slides.html" for lesson in list_lessons()]


def open_slides(page, path):
    page.set_viewport_size({"width": 1280, "height": 720})
    page.goto(path.as_uri())
    page.wait_for_function("Reveal.isReady()")
    page.evaluate("MathJax.startup.promise")


def test_every_lesson_opens_offline_with_its_formulas(slide_paths, page):
    errors = []
    page.on("requestfailed", lambda request: errors.append(request.url))
    page.on("pageerror", errors.append)
    for path in slide_paths:
        open_slides(page, path)
        assert page.evaluate("Reveal.getTotalSlides()") > 3, path.name
        assert page.locator("[data-mjx-error]").count() == 0, path.name
        assert "$$" not in page.locator(".slides").text_content(), path.name
    assert errors == []


def test_the_space_bar_reaches_every_slide_and_none_shows_a_solution(slide_paths, page):
    open_slides(page, slide_paths[4])
    slide = page.locator("section.present > section.present")
    formula_count = 0
    for _ in range(page.evaluate("Reveal.getTotalSlides()") - 1):
        formula_count += slide.locator("mjx-container svg:visible").count()
        assert slide.locator("summary:visible").count() == 0
        # A long slide scrolls, instead of extending below the screen.
        assert slide.evaluate("s => s.offsetHeight <= Reveal.getConfig().height")
        page.keyboard.press("Space")
    expect(slide).to_contain_text("What you learned")
    assert formula_count > 20 and page.locator("aside.notes summary").count() > 0
