"""The gene selectors beside their peers. Quality is the share of the planted genes found."""

from collections.abc import Iterator
from functools import partial
from typing import Any

import fast_select
import mrmrs
import numpy as np
import polars as pl
import skrebate
from scipy import stats
from skfeature.function.statistical_based.gini_index import gini_index
from sklearn.feature_selection import chi2, mutual_info_classif
from sklearn.tree import DecisionTreeClassifier

from benchmarks.timing import Comparison
from kbcedu import KBCGS, GreedyKBCGS
from kbcedu.arrays import Array
from kbcedu.baselines import MRMR, ChiSquare, GiniIndex, InformationGain, KruskalWallis, ReliefF

N_PLANTED = 50


def iter_comparisons() -> Iterator[Comparison]:
    """Every selector at classroom size and at 500 x 20,000."""
    yield from _iter_fast_peers(72, 2000)
    yield from _iter_fast_peers(500, 20_000)
    X, y = _simulate_classes(450, 22_000, n_classes=3)
    yield _make_comparison(X, y, KBCGS, {"fast-select ReliefF": partial(_run_fast_relief, X, y)}, 2)
    # These peers loop over the genes in Python, and would take minutes at the large size.
    X, y = _simulate_classes(72, 2000)
    comparison = partial(_make_comparison, X, y)
    slow_relief = skrebate.ReliefF(n_neighbors=10)
    yield comparison(ReliefF, {"skrebate": lambda: slow_relief.fit(X, y).feature_importances_}, 50)
    X_few, y_few = _simulate_classes(72, 500)
    gini = {
        "skfeature": lambda: _run_skfeature_gini(X_few, y_few),
        "scikit-learn trees": lambda: _compute_tree_gains(X_few, y_few),
    }
    yield _make_comparison(X_few, y_few, GiniIndex, gini, 2)


def _iter_fast_peers(n_samples: int, n_genes: int) -> Iterator[Comparison]:
    X, y = _simulate_classes(n_samples, n_genes)
    comparison = partial(_make_comparison, X, y)
    frame, labels = pl.DataFrame(X, [str(gene) for gene in range(n_genes)]), pl.Series(y)

    relief = partial(_run_fast_relief, X, y)

    def run_mrmrs() -> Array:
        picks = mrmrs.mrmr(frame, labels, N_PLANTED, "classification")
        return np.bincount([int(pick.name) for pick in picks], minlength=n_genes)

    yield comparison(KBCGS, {"fast-select ReliefF": relief}, 2)
    yield comparison(GreedyKBCGS, {"mrmrs": run_mrmrs}, 2)
    yield comparison(MRMR, {"mrmrs": run_mrmrs}, 2)
    yield comparison(ReliefF, {"fast-select": relief}, 0.5)
    yield comparison(KruskalWallis, {"SciPy": lambda: stats.kruskal(X[y == 0], X[y == 1])[0]}, 2)
    chi_square = {
        "scikit-learn on bins": lambda: _compute_contingency(chi2, X, y),
        "fast-select on bins": lambda: _compute_contingency(fast_select.chi2, X, y),
    }
    yield comparison(ChiSquare, chi_square, 2)
    information = {"fast-select on bins": lambda: _compute_information(X, y)}
    if n_genes <= 2000:
        information["scikit-learn"] = lambda: mutual_info_classif(X, y, random_state=0)
    yield comparison(InformationGain, information, 2)


def _run_fast_relief(X: Array, y: Array) -> Array:
    return fast_select.ReliefF(n_neighbors=10, backend="cpu").fit(X, y).feature_importances_


def _simulate_classes(n_samples: int, n_genes: int, n_classes: int = 2) -> tuple[Array, Array]:
    """Noise in every class, but for a shift in the first `N_PLANTED` genes."""
    X = np.random.default_rng(0).normal(size=(n_samples, n_genes))
    y = np.arange(n_samples) % n_classes
    X[:, :N_PLANTED] += 12 / np.sqrt(n_samples) * y[:, None]
    return X, y


def _make_comparison(
    X: Array, y: Array, selector: Any, peers: dict[str, Any], target: float
) -> Comparison:
    def compute_recall(scores: Array) -> float:
        return float(np.mean(np.argsort(scores)[-N_PLANTED:] < N_PLANTED))

    def fit_selector() -> Array:
        return selector(N_PLANTED).fit(X, y).scores_

    return Comparison(
        selector.__name__, f"{len(X)} x {X.shape[1]:,}", fit_selector, peers, target, compute_recall
    )


def _bin_tertiles(X: Array) -> Array:
    """Our binning, for the peers that bring none."""
    low, high = np.quantile(X, [1 / 3, 2 / 3], axis=0)
    return (low < X).astype(np.int8) + (high < X)


def _compute_contingency(count_test: Any, X: Array, y: Array) -> Array:
    """The peers' chi2 tests counts. Summed over a gene's bins, it is the contingency statistic."""
    bins = _bin_tertiles(X)
    return sum(count_test((bins == third).astype(np.float32), y)[0] for third in range(3))


def _compute_information(X: Array, y: Array) -> Array:
    pair = fast_select.mutual_information.calculate_mi_single_pair
    return np.array(
        [pair(gene, y, backend="cpu") for gene in np.ascontiguousarray(_bin_tertiles(X).T)]
    )


def _run_skfeature_gini(X: Array, y: Array) -> Array:
    best_first = X.shape[1] - 1 - gini_index(X, y)  # how it encodes the order of the genes
    return -np.argsort(best_first)


def _compute_tree_gains(X: Array, y: Array) -> Array:
    trees = [DecisionTreeClassifier(max_leaf_nodes=3).fit(gene[:, None], y) for gene in X.T]
    return np.array([tree.tree_.compute_feature_importances(normalize=False)[0] for tree in trees])
