"""Detection of degenerate fits and outlier samples, with hints on what to change."""

import warnings
from typing import Any

import numpy as np
from sklearn.exceptions import ConvergenceWarning

from kbcedu.arrays import Array
from kbcedu.biclustering.state import State
from kbcedu.core.ranks import compute_medians
from kbcedu.equations.evidence import normal_scores

NO_BICLUSTERS = (
    "No evidence of biclusters: the genes look like noise, or are too few, so all are in one "
    "cluster. Keep only the most variable genes with `n_variable`, or give `n_clusters`."
)
OUTLIER_DISTANCE_RATIO = 2  # to the median sample
MIN_SAMPLE_CORRELATION = 0.3


class DegenerateFitWarning(ConvergenceWarning):
    """The fit is degenerate. The estimator's `problems_` holds the same messages."""


def fit_without_warnings(estimator: Any, X: Any) -> Any:
    """Fit without those warnings, for a caller that reports `problems_` itself."""
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
        return estimator.fit(X)


def diagnose_descent(end: State, collapse_hint: str) -> list[str]:
    """The problems of the state in which a descent ended."""
    problems = []
    collapsed = np.flatnonzero(end.weights.max(axis=1) > 0.9).tolist()
    if collapsed and end.weights.shape[1] >= 3:
        problems.append(
            f"Bicluster(s) {collapsed} put nearly all weight on one condition. {collapse_hint}"
        )
    sizes = np.bincount(end.labels, minlength=len(end.centers))
    if small := np.flatnonzero(sizes < max(2, 0.05 * sizes.mean())).tolist():
        problems.append(
            f"Bicluster(s) {small} are near-empty: {sizes[small].tolist()} genes. Ask for fewer "
            "biclusters, or log and z-score the genes first (kbcedu.prepare)."
        )
    if not end.converged:
        problems.append(
            f"No convergence in max_iter={end.iteration} iterations. Raise max_iter or tol."
        )
    return problems


def diagnose_memberships(U: Array) -> list[str]:
    """The problem of fuzzy memberships that are nearly uniform, if they are."""
    K = U.shape[1]
    if K == 1 or U.max(axis=1).mean() > 1.1 / K:
        return []
    return ["The memberships are nearly uniform, so the labels mean little. Lower alpha towards 1."]


def find_outlier_samples(X: Array) -> Array:
    """The indices of the samples that are far from the genes' medians and correlate with none."""
    E = X - compute_medians(X.T)[:, None]
    distances = compute_medians(deviations := abs(E))
    # In sparse counts all the medians are near 0, so a distance must also exceed the mean one.
    threshold = max(OUTLIER_DISTANCE_RATIO * np.median(distances), deviations.mean())
    distant = np.flatnonzero(distances > threshold)
    if not len(distant):
        return distant
    Z = normal_scores(E)
    is_correlated = Z[:, distant].T @ Z / len(Z) > MIN_SAMPLE_CORRELATION
    return distant[is_correlated.sum(axis=1) == 1]  # each correlates with itself
