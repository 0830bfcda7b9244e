"""The time that nbgrader takes to grade a class: python -m benchmarks grading"""

import resource
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

import pandas as pd

COURSE_DIRECTORY = Path(__file__).parents[1] / "assignments"
STUDENT_COUNT = 40
WEEK = "week2"
AUTOMATIC_POINTS = 16
COMMANDS = [
    f"generate_assignment {WEEK}",
    f"zip_collect {WEEK}",
    f"autograde {WEEK}",
    f"generate_feedback {WEEK}",
    "export --to marks.csv",
]


def get_child_cpu_time() -> float:
    """The CPU seconds of all finished child processes, and of their kernels."""
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def iter_rows() -> Iterator[dict[str, str]]:
    with tempfile.TemporaryDirectory() as directory:
        root = Path(directory)
        shutil.copytree(COURSE_DIRECTORY / "source", root / "source")
        for path in COURSE_DIRECTORY.glob("*.py"):
            shutil.copy(path, root)
        archive = root / "downloaded" / WEEK / "archive"
        archive.mkdir(parents=True)
        for number in range(STUDENT_COUNT):
            solution = root / "source" / WEEK / f"{WEEK}.ipynb"
            shutil.copy(solution, archive / f"student{number}_{WEEK}.ipynb")

        for command in COMMANDS:
            cpu_start, wall_start = get_child_cpu_time(), time.perf_counter()
            arguments = [sys.executable, "-m", "nbgrader", *command.split()]
            subprocess.run(arguments, cwd=root, check=True, capture_output=True)
            yield {
                f"{STUDENT_COUNT} submissions": f"`nbgrader {command}`",
                "CPU s": f"{get_child_cpu_time() - cpu_start:.0f}",
                "wall s": f"{time.perf_counter() - wall_start:.0f}",
            }
        scores = pd.read_csv(root / "marks.csv")["score"].tolist()
        assert scores == [AUTOMATIC_POINTS] * STUDENT_COUNT, scores
