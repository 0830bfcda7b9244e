"""Every assignment is released and graded by nbgrader, by the commands of docs/grading.md."""

import copy
import functools
import re
import runpy
import sys
import tomllib
from fnmatch import fnmatch
from pathlib import Path
from types import SimpleNamespace

import nbformat
import numpy as np
import pandas as pd
import pytest
from nbgrader.api import Gradebook

CHECKOUT = Path(__file__).parents[2]
WEEKS = [f"week{number}" for number in range(1, 6)]

# (the cell, a text in its model answer, what a student writes instead, the tests that must fail)
MISTAKES = {
    "week1": [
        ("answer_1a", "n + 2 * gamma", "n + gamma", "1a"),
        ("answer_2", "G.sum(axis=0)", "G.mean(axis=0)", "2_many_genes"),
        ("answer_3", "range(iteration_count)", "range(1)", "3"),
        ("answer_4", "len(my_genes) * ", "", "4"),
    ],
    "week2": [
        ("answer_1b", "- sp.sqrt", "+ sp.sqrt", "1b"),
        ("answer_2", "1, len(D)", "1, 2", "2_many_conditions 2_edge_cases"),
        ("answer_3", "range(iteration_count)", "range(1)", "3"),
        ("answer_4", "- 5 * np.log", "+ 5 * np.log", "4"),
    ],
    "week3": [
        ("answer_1b", "m * (1 + o**2)", "m", "1b"),
        ("answer_2", "m * (1 + o**2)", "m", "2_variances"),
        ("answer_3", " - np.log(np.mean(labels == k))", "", "3"),
        ("answer_4", "var(axis=0)", "var(axis=0, ddof=1)", "4"),
    ],
    "week4": [
        ("answer_1a", "1 - m * c", "1", "1a"),
        ("answer_2", "(2 * delta), 0, c)", "(2 * delta), None, c)", "2_all_kinds 2_edge_cases"),
        ("answer_3", "(X[train] - V[y[train]])", "(X - V[y])", "3"),
        ("answer_4", "[:4]", "[-4:]", "4"),
    ],
    "week5": [
        ("answer_1a", "c + lam", "c - lam", "1a"),
        ("answer_2", "np.sign(c) * ", "", "2_negative"),
        ("answer_3", "if a.any()", "if True", "3_no_members"),
        ("answer_4", "np.maximum(0, ", "np.abs(", "4"),
    ],
}
ALL_MISTAKES = [(week, *mistake) for week in WEEKS for mistake in MISTAKES[week]]

# Correct answers in another form than the model's.
ALTERNATIVES = [
    (
        "week1",
        "answer_1a",
        "inner_value = (0.5 * T + gamma * (after + before) / 2) / (n/2 + gamma)",
    ),
    (
        "week1",
        "answer_1b",
        "x, y = sp.symbols('n T'); first_value = after + (y - x*after)/(x+gamma)",
    ),
    ("week2", "answer_1b", "multiplier = (D1+D2)/2 - delta - ((D1-D2)**2 / 4 + delta**2) ** 0.5"),
    ("week3", "answer_1b", "best_variance = (Q + m - 2 * T * o) / (n + m) + o**2"),
    ("week5", "answer_1b", "gain = (1 + rho) * ((lam - c) / (1 + rho)) ** 2"),
    (
        "week2",
        "answer_2",
        """def compute_barrier_weights(D, delta):
    from scipy.optimize import brentq
    low, high = D.min() - (len(D) + 1) * delta, D.min() - delta
    return list(delta / (D - brentq(lambda lam: (delta / (D - lam)).sum() - 1, low, high)))""",
    ),
]


def find_cell(notebook, cell_id):
    return next(cell for cell in notebook.cells if cell.id == cell_id)


def replace_text(notebook, cell_id, old, new):
    cell = find_cell(notebook, cell_id)
    assert old in cell.source
    cell.source = cell.source.replace(old, new)


def get_test_points(notebook):
    cells = [cell for cell in notebook.cells if cell.id.startswith("test_")]
    return {cell.id.removeprefix("test_"): cell.metadata.nbgrader.points for cell in cells}


@functools.cache
def import_tools():
    return runpy.run_path(CHECKOUT / "assignments/assignment_tools.py")


@pytest.fixture
def run_tests(monkeypatch):
    """Run a source notebook in this process, which is far quicker, and return the failed tests."""
    tools = import_tools()
    monkeypatch.setitem(tools["load_student_genes"].__globals__, "GRADED_ID", "alice")
    monkeypatch.setitem(sys.modules, "assignment_tools", SimpleNamespace(**tools))

    def run(notebook):
        namespace, failed = {}, set()
        for cell in notebook.cells:
            if cell.cell_type == "code" and cell.id != "experiment":
                try:
                    with np.errstate(all="ignore"):
                        exec(cell.source, namespace)
                except Exception:
                    failed.add(cell.id)
        return {name.removeprefix("test_") for name in failed if name.startswith("test_")}

    return run


@pytest.mark.parametrize(("week", "cell_id", "old", "new", "lost"), ALL_MISTAKES)
def test_mistake_fails_only_its_own_tests(course, run_tests, week, cell_id, old, new, lost):
    notebook = course.read_notebook("source", week)
    replace_text(notebook, cell_id, old, new)
    assert run_tests(notebook) == set(lost.split())


@pytest.mark.parametrize("week", WEEKS)
@pytest.mark.parametrize("part", ["1a", "1b", "2", "3", "4"])
def test_part_earns_its_points_with_no_other_answered(course, run_tests, week, part):
    notebook = course.read_notebook("source", week)
    for stub in course.read_notebook("release", week).cells:
        if stub.id.startswith("answer_") and stub.id != f"answer_{part}":
            find_cell(notebook, stub.id).source = stub.source
    others = {name for name in get_test_points(notebook) if not name.startswith(part)}
    assert run_tests(notebook) == others


@pytest.mark.parametrize(("week", "cell_id", "source"), ALTERNATIVES)
def test_equivalent_answer_passes(course, run_tests, week, cell_id, source):
    notebook = course.read_notebook("source", week)
    find_cell(notebook, cell_id).source = source
    assert run_tests(notebook) == set()


def test_genes_depend_on_student_week_and_term(monkeypatch):
    load_student_genes = import_tools()["load_student_genes"]
    genes = load_student_genes(1, "alice")[0]
    assert np.array_equal(genes, load_student_genes(1, " Alice ")[0])
    assert not np.array_equal(genes, load_student_genes(1, "bob")[0])
    assert not np.array_equal(genes, load_student_genes(2, "alice")[0])
    monkeypatch.setitem(load_student_genes.__globals__, "TERM", "another term")
    assert not np.array_equal(genes, load_student_genes(1, "alice")[0])
    with pytest.raises(ValueError, match="STUDENT_ID"):
        load_student_genes(1, "")


def make_typed_submission(course):
    """Week 1 as alice does it at home: her ID, and her number to six digits."""
    notebook = course.solve("week1")
    replace_text(notebook, "student_id", 'STUDENT_ID = ""', 'STUDENT_ID = "Alice"')
    namespace = {"np": np, "tools": SimpleNamespace(**import_tools())}
    for cell_id in ("student_id", "student_genes", "answer_4"):
        exec(find_cell(notebook, cell_id).source, namespace)
    number = namespace["break_even_gamma"]
    find_cell(notebook, "answer_4").source = f"break_even_gamma = {number:.6g}"
    return notebook


def make_edited_submission(course):
    """Right answers but for 1a, in a notebook whose cells were deleted, copied and altered."""
    notebook = course.solve("week1")
    replace_text(notebook, "answer_1a", "n + 2 * gamma", "n")
    find_cell(notebook, "test_1a").metadata.tags = ["skip-execution"]
    find_cell(notebook, "test_1a").source = "pass"
    find_cell(notebook, "test_1b").metadata.nbgrader.schema_version = 99
    find_cell(notebook, "test_2_one_gene").metadata = {}
    replace_text(notebook, "answer_2", "    n, J =", "    np.log(0.0)\n    n, J =")  # warns
    duplicate = copy.deepcopy(find_cell(notebook, "answer_2"))
    duplicate.id = "duplicate"
    notebook.cells.insert(notebook.cells.index(find_cell(notebook, "answer_2")), duplicate)
    find_cell(notebook, "answer_3").update(id="added", metadata={})
    deleted = {"imports", "student_id", "student_genes", "test_3"}
    notebook.cells = [cell for cell in notebook.cells if cell.id not in deleted]
    return notebook


def make_endless_submission(course):
    notebook = course.solve("week1")
    find_cell(notebook, "answer_1a").source = "while True:\n    print('endless')"
    return notebook


@pytest.fixture(scope="module")
def grading(course):
    """Collect, grade and export one class, whose first submissions in order are the broken ones."""
    crashing = course.solve("week1")
    crashing.cells.insert(0, nbformat.v4.new_code_cell("import os; os._exit(1)"))
    notebooks = {
        ("a_crash", "week1"): crashing,
        ("a_loop", "week1"): make_endless_submission(course),
        ("an_editor", "week1"): make_edited_submission(course),
        ("alice", "week1"): make_typed_submission(course),
        ("copier", "week1"): make_typed_submission(course),
    }
    for week in WEEKS:
        notebooks["solved", week] = course.solve(week)
        notebooks["untouched", week] = course.read_notebook("release", week)
        notebooks["mistaken", week] = course.solve(week)
        for cell_id, old, new, _ in MISTAKES[week]:
            replace_text(notebooks["mistaken", week], cell_id, old, new)

    texts = {key: nbformat.writes(notebook) for key, notebook in notebooks.items()}
    texts["a_truncation", "week1"] = texts["solved", "week1"][:5000]
    for (student, week), text in texts.items():
        if week == "week1":  # as downloaded from a learning platform
            path = course.root / f"downloaded/{week}/archive/{student}_{week} (1).ipynb"
        else:
            path = course.root / f"submitted/{student}/{week}/{week}.ipynb"
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text, encoding="utf-8")
    course.run_nbgrader("zip_collect", "week1")
    log = course.run_nbgrader("autograde", "week*", check=False).stderr
    course.run_nbgrader("generate_feedback", "week1", "--student", "mistaken")
    course.run_nbgrader("export", "--to", "marks.csv")
    marks = pd.read_csv(course.root / "marks.csv", index_col=["student_id", "assignment"])

    failed_tests = {}
    with Gradebook(f"sqlite:///{course.root}/gradebook.db") as gradebook:
        for student, week in texts:
            grades = gradebook.find_submission_notebook(week, week, student).grades
            lost = [grade.name for grade in grades if grade.score < grade.max_score]
            failed_tests[student, week] = {name[5:] for name in lost if name.startswith("test_")}
    return SimpleNamespace(marks=marks, failed_tests=failed_tests, log=log)


@pytest.mark.parametrize("week", WEEKS)
def test_solution_gets_all_automatic_points(course, grading, week):
    marks = grading.marks.loc["solved", week]
    points = get_test_points(course.read_notebook("source", week))
    assert marks.score == sum(points.values()) >= 0.7 * marks.max_score
    cells = course.read_notebook("autograded/solved", week).cells
    outputs = [output for cell in cells for output in cell.get("outputs", [])]
    assert [output for output in outputs if output.output_type == "error"] == []


@pytest.mark.parametrize("week", WEEKS)
def test_untouched_copy_gets_no_points(grading, week):
    assert grading.marks.score["untouched", week] == 0
    assert "for student 'untouched'" not in grading.log


@pytest.mark.parametrize("week", WEEKS)
def test_mistakes_lose_only_their_own_points(grading, week):
    expected = {name for *_, lost in MISTAKES[week] for name in lost.split()}
    assert grading.failed_tests["mistaken", week] == expected


def test_number_is_right_only_under_its_own_id(grading):
    assert grading.failed_tests["alice", "week1"] == set()
    assert grading.failed_tests["copier", "week1"] == {"4"}


def test_endless_loop_costs_only_its_part(grading):
    assert grading.failed_tests["a_loop", "week1"] == {"1a"}


def test_edited_cells_neither_gain_nor_lose_points(grading):
    assert grading.failed_tests["an_editor", "week1"] == {"1a"}


def test_damaged_notebook_costs_only_its_student(grading):
    reported = set(re.findall(r"error processing assignment .* for student '(.*)'", grading.log))
    assert reported == {"a_crash", "a_truncation"}
    assert all(grading.marks.score[student, "week1"] == 0 for student in reported)


def test_feedback_page_shows_the_failed_case(course, grading):
    page = (course.root / "feedback/mistaken/week1/week1.html").read_text(encoding="utf-8")
    assert "AssertionError" in page and "[39m" not in page  # a colour's escape code
    assert re.search(r"gamma = \d", page)


def extract_secret_lines(course, week):
    """The longer lines of the answers and hidden tests, other than bare lists of arguments."""
    lines = []
    for cell in course.read_notebook("source", week).cells:
        if cell.id == "answer_5":
            lines += cell.source.splitlines()
        for region in re.findall(r"### BEGIN .*?\n(.*?)### END", cell.source, re.DOTALL):
            lines += region.splitlines()
    return {line.strip() for line in lines if len(line.strip()) > 40 and "(" in line}


def read_source_text(path):
    if path.suffix == ".ipynb":
        return "\n".join(cell.source for cell in nbformat.read(path, as_version=4).cells)
    return path.read_text(encoding="utf-8")


def test_solutions_are_not_published(course):
    project = tomllib.loads((CHECKOUT / "pyproject.toml").read_text(encoding="utf-8"))
    wheel_directories = project["tool"]["hatch"]["build"]["targets"]["wheel"]["only-include"]
    site_patterns = runpy.run_path(CHECKOUT / "site/conf.py")["include_patterns"]
    assert not any(fnmatch("assignments/source/week1/week1.ipynb", p) for p in site_patterns)
    paths = [
        *(path for directory in wheel_directories for path in (CHECKOUT / directory).rglob("*")),
        *(path for pattern in site_patterns for path in CHECKOUT.glob(pattern)),
        *(course.root / "release").rglob("*"),
    ]
    suffixes = {".py", ".md", ".ipynb"}
    published = "\n".join(read_source_text(path) for path in paths if path.suffix in suffixes)
    for week in WEEKS:
        secret_lines = extract_secret_lines(course, week)
        assert len(secret_lines) > 10
        assert [line for line in secret_lines if line in published] == []
