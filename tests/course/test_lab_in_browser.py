import re

import nbformat
import psutil
from playwright.sync_api import expect

from kbcedu.course.lessons import list_lessons

STEP_LESSON = list_lessons()[5].name


def scroll_to_explorer(lab):
    lab.page.evaluate("jupyterapp.shell.currentWidget.content.scrollToItem(3)")
    return lab.page.get_by_role("tabpanel", name=STEP_LESSON)


def test_a_slider_changes_the_picture_and_a_reopened_lesson_still_shows_one(lab):
    lab.open_notebook(STEP_LESSON)
    lab.execute_command("notebook:run-all-cells")
    lesson = scroll_to_explorer(lab)
    picture = lesson.locator("img.widget-image")
    before = picture.get_attribute("src"), picture.screenshot()
    for _ in range(3):
        lesson.locator(".noUi-handle").first.press("ArrowRight")
    expect(picture).not_to_have_attribute("src", before[0], timeout=60_000)
    expect(lesson).to_contain_text("walk = 3", timeout=60_000)
    assert picture.screenshot() != before[1]
    expect(lesson.locator(".widget-readout:visible")).to_have_count(0)
    expect(lab.page.get_by_text("Validate", exact=True)).to_have_count(0)  # nbgrader's button

    lab.execute_command("docmanager:save")
    saved = (lab.directory / STEP_LESSON).read_bytes()
    kernels = psutil.Process(lab.server.pid).children()
    assert kernels and lab.press_ctrl_c() == 0
    assert not any(kernel.is_running() for kernel in kernels)

    lab.start_server()
    assert (lab.directory / STEP_LESSON).read_bytes() == saved
    lab.open_notebook(STEP_LESSON)
    lesson = scroll_to_explorer(lab)
    explorer = lesson.locator(".jp-CodeCell", has_text="explore_steps(")
    expect(explorer.locator(".jp-RenderedImage img")).to_be_visible(timeout=60_000)
    expect(explorer).to_contain_text("Run All Cells")
    expect(lesson).not_to_contain_text("model not found")


def test_run_all_reveals_no_answer(lab):
    name = list_lessons()[3].name
    lab.page.set_viewport_size({"width": 1300, "height": 15000})
    lab.open_notebook(name)
    lab.execute_command("notebook:run-all-cells")
    lesson = lab.page.get_by_role("tabpanel", name=name)
    lesson.get_by_role("heading", name="What you learned").wait_for()
    lesson.locator("summary", has_text="Hint").first.dblclick()
    for answer in ["V.T @ E / V.sum", "The result is a weighted mean", "beta = 50"]:
        assert answer not in lesson.inner_text()
    lesson.locator("summary", has_text="Solution").first.click()
    lesson.get_by_role("button", name="cells hidden").first.click()
    for answer in ["V.T @ E / V.sum", "The result is a weighted mean"]:
        expect(lesson).to_contain_text(answer, use_inner_text=True, timeout=60_000)


def test_every_formula_fits_a_window_of_1024_pixels(lab):
    text = ""
    for cell in (cell for lesson in list_lessons() for cell in nbformat.read(lesson, 4).cells):
        shown = [out.get("data", {}).get("text/markdown", "") for out in cell.get("outputs", [])]
        text += "".join([cell.source, *shown])
    formulas = re.findall(r"\$\$.*?\$\$", text, re.S)
    notebook = nbformat.read(list_lessons()[0], 4)
    notebook.cells = [nbformat.v4.new_markdown_cell("\n\n".join(formulas))]
    nbformat.write(notebook, lab.directory / "formulas.ipynb")
    lab.page.set_viewport_size({"width": 1024, "height": 768})
    lab.open_notebook("formulas.ipynb")
    rendered = lab.page.get_by_role("tabpanel", name="formulas").locator("mjx-container[display]")
    expect(rendered).to_have_count(len(formulas), timeout=60_000)
    overflows = rendered.evaluate_all(
        "all => all.map(f => f.scrollWidth - f.parentElement.clientWidth)"
    )
    assert [
        formula for formula, pixels in zip(formulas, overflows, strict=True) if pixels > 1
    ] == []


def test_the_end_key_reaches_the_last_step_of_a_longer_run(lab):
    lab.run_cells(
        "from kbcedu import datasets, explorers\n"
        "explorer = explorers.explore_steps(datasets.load_yeast().X)\n"
        "explorer"
    )
    step_handle, _, delta_handle = map(lab.page.locator(".noUi-handle").nth, range(3))
    first_maximum = step_handle.get_attribute("aria-valuemax")
    delta_handle.press("Home")
    expect(step_handle).not_to_have_attribute("aria-valuemax", first_maximum, timeout=60_000)
    expect(delta_handle).to_be_focused()
    maximum = int(float(step_handle.get_attribute("aria-valuemax")))
    assert maximum > float(first_maximum)
    step_handle.click()
    lab.page.keyboard.press("End")
    expect(lab.page.get_by_text(f"walk = {maximum}")).to_be_visible(timeout=60_000)


def test_kernels_start_with_one_blas_thread(monkeypatch, request):
    for library in ("OMP", "OPENBLAS", "MKL"):
        monkeypatch.delenv(f"{library}_NUM_THREADS", raising=False)
    lab = request.getfixturevalue("lab")
    lab.run_cells(
        "import sklearn, threadpoolctl\n"
        "print({pool['num_threads'] for pool in threadpoolctl.threadpool_info()})"
    )
    expect(lab.page.locator(".jp-OutputArea-output:visible")).to_have_text("{1}", timeout=60_000)
