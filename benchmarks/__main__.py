"""Print the tables of the docs: python -m benchmarks [PART ...]"""

import os
import platform
import sys
import warnings
from collections.abc import Iterable
from importlib import import_module

import matplotlib
import numpy  # noqa: F401  (loads the BLAS that is reported below)
from threadpoolctl import threadpool_info

from benchmarks.timing import run_comparison

PARTS = [
    *("overlapping", "biclusterers", "selectors", "interfaces", "wgcna", "scaling", "grading"),
    *("real_data", "noise", "false_findings", "quality", "signatures", "choice_of_k"),
]


def print_table(rows: Iterable[dict[str, str]]) -> None:
    for number, row in enumerate(rows):
        lines = [list(row), ["---"] * len(row)] if number == 0 else []
        for cells in [*lines, row.values()]:
            print("|", " | ".join(cells), "|", flush=True)


if __name__ == "__main__":
    if unknown := set(sys.argv[1:]) - set(PARTS):
        sys.exit(f"There is no part called {unknown.pop()}. Choose from {', '.join(PARTS)}.")
    matplotlib.use("agg")
    warnings.simplefilter("ignore")
    blas = next(
        (f"{lib['internal_api']} {lib.get('architecture')}" for lib in threadpool_info()), "?"
    )
    print(
        f"{platform.machine()}, {os.cpu_count()} cores, Python {platform.python_version()}, {blas}"
    )
    for part in sys.argv[1:] or PARTS:
        print(f"\n## {part}\n")
        module = import_module(f"benchmarks.{part}")
        if hasattr(module, "iter_rows"):
            print_table(module.iter_rows())
        else:
            print_table(map(run_comparison, module.iter_comparisons()))
