import pandas as pd
import pytest

from kbcedu import KBC, ChengChurch
from kbcedu.datasets import fetch_yeast384, load_yeast, make_planted
from kbcedu.evaluation.biclusterers import METHODS, contest
from kbcedu.evaluation.kbc_paper import PUBLISHED, paper_experiment, table_one
from kbcedu.evaluation.sweeps import sweep

YEAST = load_yeast()


def test_sweep_has_a_row_for_each_fit_and_the_classes_only_score_it():
    grid = {"delta": [1, 500], "n_clusters": [3, 5]}
    blind = sweep(KBC(n_init=1), YEAST.X, grid, n_runs=3)
    scored = sweep(KBC(n_init=1), YEAST.X, grid, YEAST.y, n_runs=3, n_jobs=2)
    assert blind.groupby(["delta", "n_clusters"]).size().tolist() == [3] * 4
    assert blind["objective"].nunique() > 4
    pd.testing.assert_frame_equal(scored.drop(columns=["accuracy", "one_vs_rest", "ari"]), blind)


def test_sweep_takes_an_estimator_without_an_objective():
    table = sweep(ChengChurch(2), YEAST.X, {"threshold": [0.2, 9]}, n_runs=1)
    assert table["degenerate"].tolist() == [False, True]


@pytest.mark.yeast384
@pytest.mark.parametrize("seed", [1, 2])
def test_table_one_is_reproduced_for_every_seed(seed):
    data = fetch_yeast384()
    runs = paper_experiment(data.X, data.y, random_state=seed)
    assert runs["method"].value_counts()[["KBC", "SCAD"]].tolist() == [9 * 5, 36 * 5]
    assert table_one(runs).notna().all(axis=None)
    for method, (_, _, mean, _) in PUBLISHED.items():
        assert table_one(runs).loc[(method, "one-vs-rest"), "mean"] == pytest.approx(mean, abs=0.02)


def test_contest_scores_conditions_only_where_they_are_known():
    rounds = contest(
        {"planted": make_planted(200, 20, 3, random_state=0), "yeast": YEAST}, n_seeds=1
    )
    counts = rounds.groupby("data")[["ari", "consensus"]].count()
    assert counts.to_numpy().tolist() == [[len(METHODS) + 1, len(METHODS)], [len(METHODS), 0]]
