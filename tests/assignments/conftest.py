"""A copy of the course directory, released by nbgrader, and submissions to it."""

import os
import shutil
import subprocess
import sys
import sysconfig
from pathlib import Path

import nbformat
import pytest

COURSE_DIRECTORY = Path(__file__).parents[2] / "assignments"

# A short timeout only where a loop is endless, so that a slow machine fails no other cell.
TEST_CONFIG = """
c.Execute.timeout_func = lambda cell: 2 if "endless" in cell.source else 600
"""


class Course:
    """An nbgrader course directory at `root`."""

    def __init__(self, root):
        self.root = root

    def run_nbgrader(self, *arguments, check=True):
        command = [sys.executable, "-m", "nbgrader", *arguments]
        # As in an activated environment: nbgrader looks for `alembic` on PATH.
        path = os.pathsep.join([sysconfig.get_path("scripts"), os.environ["PATH"]])
        process = subprocess.run(
            command, cwd=self.root, env=os.environ | {"PATH": path}, capture_output=True, text=True
        )
        assert not (check and process.returncode), process.stderr
        return process

    def read_notebook(self, directory, week):
        return nbformat.read(self.root / directory / week / f"{week}.ipynb", as_version=4)

    def solve(self, week):
        """The released notebook with the model answers typed in, and no student ID."""
        notebook = self.read_notebook("release", week)
        for cell, model in zip(
            notebook.cells, self.read_notebook("source", week).cells, strict=True
        ):
            if cell.id.startswith("answer_"):
                cell.source = model.source
        return notebook


@pytest.fixture(scope="package")
def course(tmp_path_factory):
    root = tmp_path_factory.mktemp("grading") / "assignments"
    generated = ["autograded", "downloaded", "feedback", "release", "submitted", "*.db"]
    shutil.copytree(
        COURSE_DIRECTORY, root, symlinks=True, ignore=shutil.ignore_patterns(*generated)
    )
    with (root / "nbgrader_config.py").open("a") as config:
        config.write(TEST_CONFIG)
    course = Course(root)
    course.run_nbgrader("generate_assignment", "week*")
    return course
