import json
import re
import resource
import subprocess
import sys
from pathlib import Path

import nbformat
import pytest
from nbclient import NotebookClient

from kbcedu.course import lessons as course
from kbcedu.course.lessons import copy_course, list_lessons

ROOT = Path(__file__).parents[2]


@pytest.mark.parametrize("lesson", list_lessons(), ids=lambda path: path.stem)
def test_a_lesson_is_stored_run_small_and_tagged_for_slides(lesson):
    notebook = nbformat.read(lesson, 4)
    assert lesson.stat().st_size < 1e6 and "widgets" not in notebook.metadata
    for cell in notebook.cells:
        assert "slide_type" in cell.metadata["slideshow"]
        if cell.cell_type == "markdown" and re.search("^## ", cell.source, re.M):
            assert cell.source.startswith("## ") and "\n## " not in cell.source
            assert cell.metadata["slideshow"]["slide_type"] == "slide"
        assert cell.cell_type != "code" or cell.execution_count
        if cell.cell_type == "code" and re.search(r"explore_\w+\(|plt.show", cell.source):
            assert any("image/png" in output.get("data", {}) for output in cell.outputs)


@pytest.mark.parametrize(
    "page", [*ROOT.glob("*.md"), *ROOT.glob("docs/*.md"), *list_lessons()], ids=lambda p: p.name
)
def test_link_targets_exist(page):
    targets = re.findall(r"\]\(([\w./-]+\.\w+)(?:#[\w-]+)?\)", page.read_text(encoding="utf-8"))
    assert [target for target in targets if not (page.parent / target).exists()] == []


def test_lesson_07_runs_without_its_data_file(monkeypatch):
    monkeypatch.delenv("KBCEDU_DATA", raising=False)
    notebook = nbformat.read(list_lessons()[7], 4)
    offline = "import pooch, unittest.mock as mock; pooch.retrieve = mock.Mock(side_effect=OSError)"
    notebook.cells.insert(0, nbformat.v4.new_code_cell(offline))
    outputs = str([cell.get("outputs") for cell in NotebookClient(notebook).execute().cells])
    assert "set KBCEDU_DATA" in outputs and "0.733" in outputs and "image/png" not in outputs


def test_copying_restores_missing_lessons_and_keeps_edited_ones(tmp_path):
    assert copy_course(tmp_path) == []
    replaced, answered, deleted, emptied = (tmp_path / lesson.name for lesson in list_lessons()[:4])
    before = {path: path.read_bytes() for path in (deleted, emptied)}
    replaced.write_text("my work")
    answered.write_bytes(answered.read_bytes().replace(b"return ...", b"return 1"))
    before |= {path: path.read_bytes() for path in (replaced, answered)}
    deleted.unlink()
    emptied.write_text("")
    assert copy_course(tmp_path) == [replaced.name, answered.name]
    assert before == {path: path.read_bytes() for path in before}


def test_a_fresh_copy_has_not_been_run_and_holds_no_solution(tmp_path):
    copy_course(tmp_path)
    for lesson in list_lessons():
        copy = nbformat.read(tmp_path / lesson.name, 4)
        nbformat.validate(copy)
        assert not any(cell.get("outputs") or cell.get("execution_count") for cell in copy.cells)
        assert not any("<summary>Solution" in cell.source for cell in copy.cells)


def test_an_updated_lesson_replaces_an_unmodified_copy(tmp_path):
    copy = tmp_path / list_lessons()[0].name
    old = {"cells": [{"source": ["1 + ", "1"], "outputs": ["2"]}], "metadata": {}}
    old["metadata"]["kbcedu"] = {"fingerprint": course.compute_fingerprint(old)}
    old["cells"].append({"source": ""})  # Shift+Enter adds one after the last cell
    copy.write_text(json.dumps(old))
    assert copy_course(tmp_path) == []
    assert json.loads(copy.read_bytes()) == course.make_student_copy(list_lessons()[0])


def test_a_full_disk_leaves_no_partial_file(tmp_path):
    run = subprocess.run(
        [sys.executable, "-B", "-m", "kbcedu", "lab", tmp_path, "--copy-only"],
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (2000, 2000)),
        capture_output=True,
        text=True,
    )
    assert (
        run.returncode == 1 and f"Could not write {tmp_path / list_lessons()[0].name}" in run.stderr
    )
    assert list(tmp_path.iterdir()) == []
