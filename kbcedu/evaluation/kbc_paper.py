"""The experiment of the KBC paper: the sweeps behind its Figs. 3 and 4, and its Table I."""

from typing import Any

import numpy as np
import pandas as pd
from sklearn.cluster import KMeans

from kbcedu import KBC, SCAD
from kbcedu.core.validation import match_by_name
from kbcedu.evaluation.sweeps import score_fit, sweep

DELTAS = [0, 0.5, 1, 1.5, 2, 2.5, 3, 3.5, 4]
POWERS = [0.5, 1, 1.5, 2, 2.5, 3]
RUNS = 5
STATISTICS = ["max", "min", "mean", "sd"]
# Tsai and Chiu's Table I, on their 384 genes.
PUBLISHED = {"KBC": [0.89, 0.76, 0.850, 0.039], "SCAD": [0.84, 0.62, 0.733, 0.043]}


def unit_scaled(X: Any) -> Any:
    """X shifted and scaled as a whole to [0, 1], where the paper's deltas make sense."""
    low, high = np.min(np.asarray(X)), np.max(np.asarray(X))
    return (X - low) / (high - low)


def paper_experiment(X: Any, y: Any, *, random_state: int = 0, **options: Any) -> pd.DataFrame:
    """Run the paper's grids on z-scored X, with two baselines; return a row for each fit.

    The paper does not say how it scaled the data; scaling to [0, 1] is this project's inference.
    Each run starts once, from random genes as centres. `options` go to `sweep`.
    """
    y = match_by_name(y, X)
    E, K = unit_scaled(X), pd.Series(y).nunique()
    estimators = {
        "KBC": (KBC(K, init="random", n_init=1), {"delta": DELTAS}),
        "SCAD": (SCAD(K, init="random", n_init=1), {"alpha": POWERS, "beta": POWERS}),
        "k-means, 10 starts": (KMeans(K, n_init=10), {}),
    }
    tables = {
        name: sweep(estimator, E, grid, y, n_runs=RUNS, random_state=random_state, **options)
        for name, (estimator, grid) in estimators.items()
    }
    random_labels = np.random.default_rng(random_state).integers(K, size=(RUNS, len(y)))
    tables["random labels"] = pd.DataFrame([score_fit(None, labels, y) for labels in random_labels])
    return pd.concat(
        [table.assign(method=name) for name, table in tables.items()], ignore_index=True
    )


def table_one(runs: pd.DataFrame) -> pd.DataFrame:
    """Table I: statistics over the settings of each method, published beside measured.

    As in the paper, the runs of one setting are averaged first. A baseline has one setting, so
    its statistics are over its runs.
    """
    rows = {}
    for method, table in runs.groupby("method", sort=False):
        if method in PUBLISHED:
            rows[method, "published, 384 genes"] = PUBLISHED[method]
        settings = table.groupby(["delta", "alpha", "beta"], dropna=False)
        if settings.ngroups == 1:
            settings = table.groupby(np.arange(len(table)))
        for title, measure in (("one-vs-rest", "one_vs_rest"), ("plain", "accuracy")):
            rows[method, title] = (
                settings[measure].mean().agg(["max", "min", "mean", "std"]).tolist()
            )
    index = pd.MultiIndex.from_tuples(rows, names=["method", "accuracy"])
    return pd.DataFrame(list(rows.values()), index, STATISTICS)
