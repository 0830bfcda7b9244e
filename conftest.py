"""Set-up that the tests, the doctests and the notebooks share."""

import os
from pathlib import Path

import matplotlib
import matplotlib.pyplot as plt
import pooch
import pytest
from hypothesis import settings

from kbcedu.datasets.yeast import YEAST384_FILE

matplotlib.use("agg")
settings.register_profile("quick", derandomize=True, deadline=None, database=None, max_examples=40)
settings.load_profile("quick")


def pytest_configure(config):
    config.addinivalue_line("markers", "yeast384: needs the paper's genes, which tests never fetch")


def pytest_collection_modifyitems(items):
    folders = [os.environ.get("KBCEDU_DATA"), pooch.os_cache("kbcedu")]
    if any(folder and Path(folder, YEAST384_FILE).is_file() for folder in folders):
        return
    for item in items:
        if item.path.name.startswith("07_") or item.get_closest_marker("yeast384"):
            item.add_marker(pytest.mark.skip(f"{YEAST384_FILE} is not in KBCEDU_DATA or the cache"))


@pytest.fixture(autouse=True)
def close_figures():
    yield
    plt.close("all")
