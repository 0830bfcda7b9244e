"""Every Python block of the README and the docs runs, on small files of the names that it reads."""

import re
from contextlib import ExitStack
from importlib import import_module
from pathlib import Path

import pandas as pd
import pytest
from distributed import LocalCluster

from kbcedu.datasets import make_counts
from kbcedu.evaluation import selection

ROOT = Path(__file__).parents[1]
BLOCKS = [
    pytest.param(code, id=f"{page.stem}-{number}")
    for page in [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
    for number, code in enumerate(
        re.findall(r"^```python\n(.*?)^```", page.read_text(encoding="utf-8"), re.M | re.S), 1
    )
]
SCHEDULER = re.compile(r"tcp://[^\"']+")


@pytest.fixture
def users_files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    counts = make_counts(600, 2, 6, n_patterns=2, changed=0.1, random_state=0).X
    groups = pd.Series(["control"] * 6 + ["treated"] * 6, counts.columns, name="group")
    for name in ("counts.tsv", "counts.tsv.gz", "counts.csv"):
        counts.to_csv(name, sep="\t" if "tsv" in name else ",")
    groups.rename_axis("sample").to_csv("samples.csv")
    table = counts.rename_axis("Name").assign(Description="na")[["Description", *counts]]
    Path("leukemia.gct").write_text("#1.2\n600\t12\n" + table.to_csv(sep="\t", lineterminator="\n"))
    Path("leukemia.cls").write_text(f"12 2 1\n# ALL AML\n{'0 ' * 6}{'1 ' * 6}\n")


@pytest.fixture
def short_contest(monkeypatch):
    """The whole contest takes minutes, so it gets one data set and one repeat."""
    contest, short = selection.cancer_contest, {"sets": ["colon"], "n_repeats": 1}
    monkeypatch.setattr(selection, "cancer_contest", lambda **options: contest(**options | short))


def test_every_name_on_the_api_page_exists():
    page = (ROOT / "docs/api.md").read_text(encoding="utf-8")
    rows = re.findall(r"^\| `(kbcedu[\w.]*)` \| (.*?) \|", page, re.M)
    names = [(module, name) for module, cell in rows for name in re.findall(r"\w+", cell)]
    assert len(names) > 50
    assert [pair for pair in names if not hasattr(import_module(pair[0]), pair[1])] == []


def test_the_blocks_are_found():
    assert {"README-1", "biclustering-1"} <= {block.id for block in BLOCKS}


@pytest.mark.usefixtures("users_files", "short_contest")
@pytest.mark.parametrize("code", BLOCKS)
def test_the_block_runs(code):
    with ExitStack() as stack:
        if SCHEDULER.search(code):
            options = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0", "silence_logs": 50}
            cluster = stack.enter_context(LocalCluster(n_workers=1, **options))
            code = SCHEDULER.sub(cluster.scheduler_address, code)
        exec(code, {})
