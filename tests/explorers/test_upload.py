import json
from pathlib import Path

import nbformat
import numpy as np
import pandas as pd
import pytest
from playwright.sync_api import expect

from kbcedu.analyses import analyse_biclusters
from kbcedu.explorers import explore_upload


def make_counts(gene_count=600):
    """Thirty genes are up in the last four of eight samples."""
    rng = np.random.default_rng(0)
    means = rng.lognormal(5, 1, (gene_count, 1)) * np.ones(8)
    means[:30, 4:] *= 8
    table = pd.DataFrame(rng.negative_binomial(30, 30 / (30 + means)), columns=list("abcdefgh"))
    return table.rename(index="mine{}".format)


MATRIX = make_counts().to_csv().encode()
SHEET = (
    pd.DataFrame(
        {"batch": ["x", "y"] * 4, "arm": ["water"] * 4 + ["drug"] * 4},
        pd.Index(list("abcdefgh"), name="sample"),
    )
    .to_csv()
    .encode()
)


@pytest.fixture
def explorer(tmp_path, monkeypatch):
    """An explorer on mine.csv. Opening on the example would take longer."""
    monkeypatch.chdir(tmp_path)
    Path("mine.csv").write_bytes(MATRIX)
    return explore_upload("mine.csv")


def test_a_sheet_can_precede_the_first_matrix_and_the_tables_are_the_commands(
    tmp_path, monkeypatch
):
    monkeypatch.chdir(tmp_path)
    explorer = explore_upload()
    assert explorer.results is not None and "an example" in explorer.caption
    explorer.load_file("labels", "sheet.csv", SHEET)
    explorer.load_file("source", "mine.csv", MATRIX)
    assert "example" not in explorer.caption
    for _ in range(2):
        explorer.controls["save"].click()
    assert "Saved in mine-biclusters-2" in explorer.caption
    Path("mine.csv").write_bytes(MATRIX)
    Path("sheet.csv").write_bytes(SHEET)
    expected = analyse_biclusters("mine.csv", "sheet.csv").save("command")
    assert {path.name for path in Path("mine-biclusters").iterdir()} == {
        path.name for path in expected.iterdir()
    }
    for path in expected.glob("*.csv"):
        assert Path("mine-biclusters", path.name).read_bytes() == path.read_bytes(), path.name
    for name in ("run.json", "report.html"):
        assert explorer._upload_directory.name not in Path("mine-biclusters", name).read_text()


def test_the_menus_reach_the_analysis(explorer):
    explorer.load_file("source", "transposed.csv", make_counts().T.to_csv().encode())
    explorer.controls["layout"].value = True
    explorer.controls["K"].value = 3
    assert explorer.results.findings.model.columns_.shape == (3, 8)


def test_the_box_takes_the_commands_options(explorer):
    explorer.load_file("labels", "sheet.csv", SHEET)
    explorer.controls["options"].value = "--label-column arm --columns '[a-g]' --n-variable 99 -k 2"
    assert explorer.results.findings.X.shape == (99, 7)
    assert explorer.results.findings.model.n_clusters == 2
    assert explorer.results.record["label_column"] == "arm"


@pytest.mark.parametrize(
    ("options", "expected"), [("--kind wrong", "--kind"), ("--period 3", "--time"), ("'", "quot")]
)
def test_a_bad_option_is_named_by_its_flag(explorer, options, expected):
    explorer.controls["options"].value = options
    assert explorer.results is None and expected in explorer.caption


def test_only_a_new_matrix_clears_the_other_files_and_the_settings(explorer):
    explorer.load_file("labels", "sheet.csv", SHEET)
    explorer.controls["options"].value = "--label-column arm"
    explorer.load_file("source", "mine.csv", MATRIX)
    assert explorer.results.record["label_column"] == "arm"
    other_matrix = make_counts().add_prefix("other_").to_csv().encode()
    explorer.load_file("source", "mine.csv", other_matrix)
    assert explorer.results.record["labels"] is None and "cleared" in explorer.caption


def test_after_a_bad_file_nothing_older_can_be_saved(explorer):
    explorer.load_file("source", "<i>.csv", b"")
    assert "No result. <i>.csv" in explorer.caption
    assert not any("<i>" in str(getattr(child, "value", "")) for child in explorer.children)
    explorer.controls["save"].click()
    assert explorer.results is None and list(Path().iterdir()) == [Path("mine.csv")]


def test_a_workbook_with_two_sheets_gets_a_menu(explorer):
    with pd.ExcelWriter("two.xlsx") as workbook:
        make_counts(300).to_excel(workbook, sheet_name="first")
        make_counts(400).to_excel(workbook, sheet_name="second")
    explorer.load_file("source", "two.xlsx", Path("two.xlsx").read_bytes())
    worksheet = explorer.controls["worksheet"]
    assert worksheet.layout.display is None
    worksheet.value = "second"
    assert len(explorer.results.findings.X) > 300
    explorer.load_file("source", "plain.csv", MATRIX)
    assert explorer.results is not None and worksheet.layout.display == "none"


def choose_file(lab, button, name, content):
    (lab.home / name).write_bytes(content)
    with lab.page.expect_file_chooser() as chooser:
        lab.page.get_by_role("button", name=button).click()
    chooser.value.set_files(lab.home / name)


def wait_for_status(lab, text):
    status = lab.page.locator(".widget-html [role=status]")
    expect(status).to_contain_text(text, timeout=90_000)
    expect(status).not_to_contain_text("Working", timeout=90_000)


def save_results(lab, directory_name):
    lab.page.get_by_role("button", name="Save everything").click()
    wait_for_status(lab, f"Saved in {directory_name}.")
    return json.loads((lab.directory / directory_name / "run.json").read_text())


def test_a_large_upload_shows_its_report_and_the_saved_notebook_a_note(lab):
    lab.run_cells(
        "from kbcedu.explorers import explore_upload\n"
        "explorer = explore_upload()\n"
        "explorer.controls['source'].max_bytes = 15_000_000\n"
        "explorer"
    )
    choose_file(lab, "Your matrix", "huge.csv", b"x" * 16_000_000)
    wait_for_status(lab, "huge.csv is too large to upload: it has 16 MB, and the limit is 15 MB")
    choose_file(lab, "Your matrix", "empty.csv", b"")
    wait_for_status(lab, "No result. empty.csv")
    content = make_counts().assign(description="word " * 4000).to_csv().encode()
    assert len(content) > 12e6
    choose_file(lab, "Your matrix", "mine.csv", content)
    wait_for_status(lab, "Files: mine.csv")
    report = lab.page.frame_locator("iframe[title=Report]")
    report.locator("#search").fill("mine7")
    report.locator("#hits a").first.click()
    expect(report.locator("section:target")).to_contain_text("mine7")
    assert save_results(lab, "mine-biclusters")["input"]["name"] == "mine.csv"

    lab.execute_command("docmanager:save")
    saved = nbformat.read(lab.directory / "scratch.ipynb", 4).cells[0].outputs[0].data
    assert "image/png" in saved and "Preview of an example" in saved["text/plain"]


def test_a_file_can_be_chosen_twice(lab):
    lab.run_cells("from kbcedu.explorers import explore_upload\nexplore_upload()")
    choose_file(lab, "Your matrix", "mine.csv", MATRIX)
    wait_for_status(lab, "Files: mine.csv")
    choose_file(lab, "Sample sheet", "sheet.csv", SHEET)
    wait_for_status(lab, "Files: mine.csv, sheet.csv")
    choose_file(lab, "Gene symbols", "wrong.csv", b"id,symbol\nother,X\n")
    wait_for_status(lab, "wrong.csv")
    lab.page.get_by_role("button", name="Matrix only").click()
    assert save_results(lab, "mine-biclusters")["labels"] is None
    for number, button, name, content in [
        (2, "Sample sheet", "sheet.csv", SHEET),
        (3, "Your matrix", "mine.csv", MATRIX),
    ]:
        choose_file(lab, button, name, content)
        wait_for_status(lab, "Files: mine.csv, sheet.csv")
        assert save_results(lab, f"mine-biclusters-{number}")["labels"]["name"] == "sheet.csv"
