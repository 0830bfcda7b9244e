"""Work on a real Dask scheduler with two worker processes, on loopback."""

import os

import pandas as pd
import pytest
from click.testing import CliRunner
from distributed import LocalCluster

from kbcedu import KBC, KBCGS, BalancedKBC
from kbcedu.cli import main
from kbcedu.datasets import load_cancer, load_yeast
from kbcedu.evaluation.selection import evaluate_selectors
from kbcedu.evaluation.sweeps import sweep
from kbcedu.parallel import dask_cluster, run_jobs

YEAST = load_yeast()


@pytest.fixture(scope="module")
def address():
    options = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0", "silence_logs": 50}
    with LocalCluster(n_workers=2, threads_per_worker=1, **options) as cluster:
        yield cluster.scheduler_address


def test_jobs_run_on_both_workers_and_come_back_in_order(address):
    with dask_cluster(address):
        places = run_jobs(lambda n: (n, os.getpid()), [(n,) for n in range(60)], progress="jobs")
    assert [n for n, _ in places] == list(range(60))
    assert len({pid for _, pid in places} - {os.getpid()}) == 2


def test_restarts_folds_and_permutations_equal_the_serial_ones(address):
    def run_analyses():
        colon = load_cancer("colon")
        result = evaluate_selectors(colon.X, colon.y, [KBCGS()], n_repeats=1, n_permutations=2)
        return (
            BalancedKBC(5, random_state=0).fit(YEAST.X).gene_table(),
            result.scores,
            result.permuted,
        )

    with dask_cluster(address):
        remote = run_analyses()
    for theirs, ours in zip(remote, run_analyses(), strict=True):
        pd.testing.assert_frame_equal(theirs, ours)


def test_the_command_line_takes_a_scheduler(address, tmp_path):
    for name, options in [("here", []), ("there", ["--scheduler", address])]:
        result = CliRunner().invoke(
            main, ["select", "colon", "--out", str(tmp_path / name), *options]
        )
        assert result.exit_code == 0, result.output
    assert (tmp_path / "here/accuracy.csv").read_text() == (
        tmp_path / "there/accuracy.csv"
    ).read_text()


def test_a_sweep_survives_the_death_of_a_worker(address, tmp_path):
    armed = tmp_path / "armed"

    def run():
        class Fatal(KBC):
            def fit(self, X, y=None):
                if self.delta == 300 and armed.exists():
                    armed.unlink(missing_ok=True)
                    os._exit(1)
                return super().fit(X)

        return sweep(Fatal(n_init=2), YEAST.X, {"delta": [100, 200, 300, 400]}, YEAST.y)

    serial = run()
    armed.touch()
    with dask_cluster(address):
        pd.testing.assert_frame_equal(run(), serial)
    assert not armed.exists()
