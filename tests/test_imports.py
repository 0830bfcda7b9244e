import ast
import subprocess
import sys
from pathlib import Path

import pytest

import kbcedu

PACKAGE = Path(kbcedu.__file__).parent
# A package may import from itself and from earlier layers only.
LAYERS = [
    "arrays parallel",
    "core",
    "equations",
    "io preparation stats datasets",
    "biclustering selection",
    "baselines",
    "evaluation",
    "plots",
    "report",
    "analyses",
    "options course",
    "cli explorers exercises",
    "__main__",
]
LAYER_BY_NAME = {name: index for index, names in enumerate(LAYERS) for name in names.split()}
SLOW_LIBRARIES = "matplotlib seaborn ipywidgets plotly python_calamine pooch rdata xlsxturbo"


def list_imported_packages(path):
    for node in ast.walk(ast.parse(path.read_text("utf-8"))):
        if isinstance(node, ast.Import | ast.ImportFrom):
            prefix = f"{node.module}." if isinstance(node, ast.ImportFrom) else ""
            for root, *names in ((prefix + alias.name).split(".") for alias in node.names):
                if root == "kbcedu" and names:
                    yield kbcedu._MODULE_BY_NAME.get(names[0], names[0]).split(".")[0]


def test_imports_point_to_earlier_layers():
    imports = {
        (path.relative_to(PACKAGE).with_suffix("").parts[0], imported)
        for path in PACKAGE.rglob("*.py")
        if path != PACKAGE / "__init__.py"
        for imported in list_imported_packages(path)
    }
    assert ("analyses", "report") in imports
    assert {(a, b) for a, b in imports if a != b and LAYER_BY_NAME[a] <= LAYER_BY_NAME[b]} == set()


@pytest.mark.parametrize(
    ("code", "excluded"),
    [
        ("import kbcedu.cli", f"numpy pandas sklearn {SLOW_LIBRARIES}"),
        ("from kbcedu import KBC, BalancedKBC, SCAD, ChengChurch, GreedyKBCGS", SLOW_LIBRARIES),
        ("from kbcedu import read_expression", "sklearn matplotlib"),
    ],
)
def test_an_import_loads_only_what_it_needs(code, excluded):
    command = [sys.executable, "-c", f"{code}; import sys; print(*sys.modules)"]
    loaded = subprocess.run(command, capture_output=True, text=True, check=True).stdout.split()
    assert set(loaded) & set(excluded.split()) == set()
