"""The usual ways to find modules of co-regulated genes, as baselines for OverlappingKBC.

Each takes logged genes x samples, and gives the modules of five or more genes as `rows_`.
"""

import warnings
from typing import Any

import numpy as np
from sklearn.cluster import KMeans
from sklearn.decomposition import FastICA
from sklearn.exceptions import ConvergenceWarning

from kbcedu.arrays import Array, center_rows, standardize_rows
from kbcedu.biclustering.tree import MIN_SIZE


def k_means_modules(X: Any, n_clusters: int, random_state: int = 0) -> Array:
    """The clusters of the genes' z-scores."""
    labels = KMeans(n_clusters, random_state=random_state).fit_predict(
        standardize_rows(np.asarray(X))
    )
    return _drop_small_sets(labels == np.arange(n_clusters)[:, None])


def ica_sources(X: Any, n_components: int = 100, random_state: int = 0) -> Array:
    """Each gene's weight in each independent component, K x I, in standard deviations."""
    E = center_rows(np.asarray(X))
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
        return FastICA(n_components, random_state=random_state).fit_transform(E).T


def ica_modules(sources: Array, cut: float) -> Array:
    """In each component, the genes that lie past the cut on the side of its longer tail."""
    return _drop_small_sets(sources * np.sign((sources**3).sum(axis=1, keepdims=True)) > cut)


def _drop_small_sets(rows: Array) -> Array:
    return rows[rows.sum(axis=1) >= MIN_SIZE]
