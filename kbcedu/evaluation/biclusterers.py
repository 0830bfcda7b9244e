"""A fair contest of biclustering methods: all at their defaults, all told the true K."""

from collections.abc import Callable, Iterable, Mapping
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
from sklearn.base import BiclusterMixin
from sklearn.cluster import KMeans, SpectralBiclustering, SpectralCoclustering
from sklearn.metrics import consensus_score
from sklearn.mixture import GaussianMixture

from kbcedu import KBC, SCAD, BalancedKBC, ChengChurch
from kbcedu.arrays import Array, one_hot
from kbcedu.biclustering.base import Biclusterer
from kbcedu.biclustering.diagnostics import fit_without_warnings
from kbcedu.datasets import Dataset, Planted
from kbcedu.equations import kbc
from kbcedu.evaluation.scores import adjusted_rand_index
from kbcedu.parallel import run_jobs

METHODS: dict[str, Callable[..., Any]] = {
    "BalancedKBC": BalancedKBC,
    "KBC": KBC,
    "SCAD": SCAD,
    "Cheng-Church": ChengChurch,
    "k-means": partial(KMeans, n_init=10),
    "Gaussian mixture": partial(GaussianMixture, covariance_type="diag", n_init=5),
    "spectral biclustering": SpectralBiclustering,
    "spectral co-clustering": SpectralCoclustering,
}


class Contestant(Biclusterer):
    """One of `METHODS`, with the fitted attributes that this package's biclusterers have.

    A method that only clusters genes is taken to claim every condition.
    """

    def __init__(self, method: str, n_clusters: int, random_state: int | None = None) -> None:
        self.method = method
        self.n_clusters = n_clusters
        self.random_state = random_state

    def _fit(self, E: Array) -> None:
        K = self.n_clusters
        # Co-clustering reads the matrix as a graph, whose edges cannot be negative.
        values = E - E.min() if self.method == "spectral co-clustering" else E
        model = fit_without_warnings(
            METHODS[self.method](K, random_state=self.random_state), values
        )
        if isinstance(model, BiclusterMixin):
            self.labels_ = model.labels_ if isinstance(model, Biclusterer) else model.row_labels_
            self.rows_, self.columns_ = model.biclusters_
        else:
            self.labels_ = model.predict(E)
            self.rows_ = one_hot(self.labels_, K, bool).T
            self.columns_ = np.ones((K, E.shape[1]), dtype=bool)
        self.centers_ = kbc.centers(E, self.rows_.T.astype(float))
        self.weights_ = self.columns_ / np.maximum(self.columns_.sum(axis=1, keepdims=True), 1)
        self.problems_ = []


def contest(
    datasets: Mapping[str, Dataset | Callable[..., Dataset]],
    methods: Iterable[str] = tuple(METHODS),
    *,
    n_seeds: int = 5,
    n_jobs: int | None = None,
    progress: bool = False,
) -> pd.DataFrame:
    """Score each method on each data set; return a row for each seed.

    A data set may be a function of `random_state`, such as `make_planted`, which is then drawn
    anew for each seed. Planted sets add `consensus` (genes and conditions) to `ari`, and a row
    for the "oracle", a classifier that knows the true parameters.
    """
    methods = list(methods)
    jobs = [(*item, methods, seed) for item in datasets.items() for seed in range(n_seeds)]
    results_by_job = run_jobs(_score_methods, jobs, n_jobs, "contest" if progress else None)
    return pd.DataFrame([row for rows in results_by_job for row in rows])


def _score_methods(name: str, source: Any, methods: list[str], seed: int) -> list[dict[str, Any]]:
    data = source(random_state=seed) if callable(source) else source
    results = {}
    if isinstance(data, Planted):
        results["oracle"] = {"ari": adjusted_rand_index(data.y, data.predict_oracle_labels())}
    for method in methods:
        model = Contestant(method, data.y.nunique(), seed).fit(data.X)
        results[method] = {"ari": adjusted_rand_index(data.y, model.labels_)}
        if isinstance(data, Planted):
            results[method]["consensus"] = consensus_score(model.biclusters_, data.biclusters)
    return [{"data": name, "method": key, "seed": seed, **row} for key, row in results.items()]
