"""Fitting a biclusterer over a grid of parameters."""

from typing import Any

import numpy as np
import pandas as pd
from sklearn.base import clone
from sklearn.model_selection import ParameterGrid

from kbcedu.biclustering.diagnostics import fit_without_warnings
from kbcedu.core.validation import match_by_name
from kbcedu.evaluation import scores
from kbcedu.parallel import run_jobs


def sweep(
    estimator: Any,
    X: Any,
    grid: dict[str, Any] | None = None,
    y: Any = None,
    *,
    n_runs: int = 5,
    random_state: int = 0,
    n_jobs: int | None = None,
    progress: bool = False,
) -> pd.DataFrame:
    """Fit `estimator` `n_runs` times for each setting in `grid`; return a row for each fit.

    The columns are the parameters, `run`, and those of `objective`, `n_iter` and `degenerate`
    that the estimator has. Known classes `y` add `accuracy`, `one_vs_rest` and `ari`; they only
    score the fits. Every fit has a seed of its own.

    >>> from kbcedu import KBC
    >>> from kbcedu.datasets import load_yeast
    >>> sweep(KBC(n_init=1), load_yeast().X, {"delta": [1, 500]}, n_runs=1)["degenerate"].tolist()
    [True, False]
    """
    y = match_by_name(y, X)
    settings = ParameterGrid({name: list(values) for name, values in (grid or {}).items()})
    runs = [{**setting, "run": run} for setting in settings for run in range(n_runs)]
    seeds = np.random.default_rng(random_state).integers(2**31, size=len(runs)).tolist()
    # Names only slow each fit down, but the first fit keeps them for its error messages.
    matrices = [X, *[np.asarray(X)] * (len(runs) - 1)]
    jobs = [(estimator, E, y, *job) for E, *job in zip(matrices, runs, seeds, strict=True)]
    title = type(estimator).__name__ if progress else None
    return pd.DataFrame(run_jobs(_run_fit, jobs, n_jobs, title))


def score_fit(model: Any, labels: Any, y: Any) -> dict[str, float]:
    """The three measures of agreement with the classes `y`."""
    return {
        "accuracy": scores.accuracy(y, labels),
        "one_vs_rest": scores.one_vs_rest_accuracy(y, getattr(model, "rows_", labels)),
        "ari": scores.adjusted_rand_index(y, labels),
    }


def _run_fit(estimator: Any, X: Any, y: Any, run: dict[str, Any], seed: int) -> dict[str, Any]:
    setting = {name: value for name, value in run.items() if name != "run"}
    model = fit_without_warnings(
        clone(estimator).set_params(**{"random_state": seed, **setting}), X
    )
    row = dict(run)
    if getattr(model, "objective_history_", None) is not None:
        row |= {"objective": model.objective_history_[-1], "n_iter": model.n_iter_}
    if hasattr(model, "problems_"):
        row["degenerate"] = bool(model.problems_)
    return row if y is None else row | score_fit(model, model.labels_, y)
