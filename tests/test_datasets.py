import hashlib
import http.server
import threading
from functools import partial

import numpy as np
import pooch
import pytest
import rdata
import xarray
from scipy.stats import kurtosis

from kbcedu import KBCGS, datasets
from kbcedu.core.resources import DATA
from kbcedu.datasets import yeast


def test_yeast_is_joined_and_z_scored():
    data, everything = datasets.load_yeast(), datasets.load_yeast(raw=True, all_genes=True)
    assert data.X.index.equals(data.y.index) and data.y.notna().all()
    np.testing.assert_allclose([data.X.mean(axis=1) + 1, data.X.std(axis=1, ddof=0)], 1)
    assert everything.X.shape == (6601, 17) and everything.y.notna().sum() == 823
    assert datasets.load_yeast("cdc15", raw=True).X.isna().any(axis=None)


@pytest.mark.parametrize("name", datasets.CANCER_SETS)
def test_each_cancer_set_is_logged_named_and_ready_to_fit(name):
    data = datasets.load_cancer(name)
    assert data.X.index.equals(data.y.index) and data.X.columns.is_unique
    assert data.X.max(axis=None) < 20
    assert len(KBCGS(5).fit(data.X, data.y).get_feature_names_out()) == 5


def test_the_embedded_data_stay_small():
    assert sum(path.stat().st_size for path in DATA.iterdir()) < 8e6


@pytest.mark.parametrize("load", [datasets.load_cancer, datasets.load_yeast])
def test_an_unknown_name_lists_the_known_ones(load):
    with pytest.raises(ValueError, match="'liver'. Choose from"):
        load("liver")


def test_planted_data_have_the_stated_truth():
    planted = datasets.make_planted(6000, 20, 3, imbalance=4, tail_df=5, random_state=0)
    sizes = planted.rows.sum(axis=1)
    assert sizes.sum() == 6000 and sizes.max() / sizes.min() == pytest.approx(4, abs=0.05)
    groups = planted.X.groupby(planted.y)
    np.testing.assert_allclose(groups.mean(), planted.means, atol=0.12)
    np.testing.assert_allclose(groups.std(), planted.spreads, rtol=0.15)
    assert kurtosis(planted.X.to_numpy()[~planted.columns[planted.y]]) > 2
    with pytest.raises(ValueError, match="conditions_per_cluster <= n_conditions"):
        datasets.make_planted(n_conditions=3)


@pytest.fixture
def served(tmp_path, monkeypatch):
    """A made-up file of the same layout, on a server on loopback."""
    (directory := tmp_path / "served").mkdir()
    column = xarray.DataArray(np.arange(10.0), {"dim_0": [f"g{i}" for i in range(10)]})
    table = {f"c{j + 1}": column + j for j in range(17)}
    (file := directory / yeast.YEAST384_FILE).write_bytes(b"stands for R data")
    contents = {"CellCycleData": table, "CellCycleClass": np.arange(10) % 5 + 1.0}
    # rdata cannot write named vectors, so its reader is replaced.
    monkeypatch.setattr(rdata, "read_rda", lambda path, **_: path.read_bytes() and contents)
    handler = partial(http.server.SimpleHTTPRequestHandler, directory=directory)
    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        monkeypatch.setattr(
            yeast, "YEAST384_URL", f"http://127.0.0.1:{server.server_port}/{file.name}"
        )
        monkeypatch.setattr(yeast, "YEAST384_SHA256", hashlib.sha256(file.read_bytes()).hexdigest())
        monkeypatch.setattr(pooch, "os_cache", lambda name: tmp_path / "cache")
        monkeypatch.delenv("KBCEDU_DATA", raising=False)
        monkeypatch.setenv("NO_PROXY", "127.0.0.1")
        yield file
        server.shutdown()


def test_the_download_happens_once(served):
    first = datasets.fetch_yeast384()
    served.unlink()
    assert first.X.shape == (10, 17) and first.X.index[0] == "g0" and first.y.iloc[1] == "late G1"
    assert datasets.fetch_yeast384().X.equals(first.X)


def test_kbcedu_data_is_looked_in_first(served, monkeypatch, tmp_path):
    monkeypatch.setenv("KBCEDU_DATA", str(served.parent))
    assert len(datasets.fetch_yeast384().X) == 10
    assert not (tmp_path / "cache").exists()
    served.write_bytes(b"cut off")
    with pytest.raises(OSError, match="is damaged"):
        datasets.fetch_yeast384()


@pytest.mark.parametrize("spoil", [lambda file: file.unlink(), lambda file: file.write_bytes(b"?")])
def test_a_failed_download_says_which_file_to_put_where(served, spoil):
    spoil(served)
    with pytest.raises(
        OSError, match=r"Save http.* as .*cache.CellCycle.RData, or set KBCEDU_DATA"
    ):
        datasets.fetch_yeast384()
