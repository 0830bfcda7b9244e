"""The biclusterers beside their peers. Quality is the adjusted Rand index, unless stated."""

import importlib.util
import sys
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from types import ModuleType
from typing import Any

import numpy as np
from skfuzzy import cmeans
from sklearn.cluster import KMeans
from sklearn.metrics import adjusted_rand_score
from sklearn.mixture import GaussianMixture

from benchmarks.timing import Comparison
from kbcedu import SCAD, BalancedKBC, ChengChurch
from kbcedu.arrays import Array
from kbcedu.datasets import load_yeast, make_planted
from kbcedu.equations.msr import mean_squared_residue

SIZES = [(1000, 60, 5), (15_000, 400, 8), (20_000, 50, 10), (200_000, 50, 10), (20_000, 500, 10)]
ITERATIONS = 20


def make_planted_arrays(I: int, J: int, K: int) -> tuple[Array, Array]:
    """Biclusters of a tenth of the conditions, and at least six."""
    data = make_planted(I, J, K, conditions_per_cluster=max(6, J // 10), random_state=2024)
    return np.ascontiguousarray(data.X), data.y.to_numpy()


def iter_comparisons() -> Iterator[Comparison]:
    yeast = load_yeast()
    yield from _compare_partitions(yeast.X.to_numpy(), yeast.y.cat.codes.to_numpy(), 5, "yeast, ")
    for I, J, K in SIZES:
        yield from _compare_partitions(*make_planted_arrays(I, J, K), K)
    for I, J, K in SIZES:
        yield _compare_scad(np.random.default_rng(0).normal(size=(I, J)), K)
    for X in (
        yeast.X.to_numpy(),
        load_yeast(all_genes=True).X.to_numpy(),
        make_planted_arrays(5000, 200, 5)[0],
    ):
        yield _compare_cheng_church(X)


def _format_shape(X: Array) -> str:
    return f"{len(X):,} x {X.shape[1]:,}"


def _compare_partitions(X: Array, y: Array, K: int, kind: str = "") -> Iterator[Comparison]:
    def make_job(estimator: Any, **parameters: Any) -> Any:
        return lambda: estimator(K, random_state=0, **parameters).fit_predict(X)

    ari = partial(adjusted_rand_score, y)
    comparison = partial(
        Comparison, "BalancedKBC", kind + _format_shape(X), make_job(BalancedKBC), quality=ari
    )
    yield comparison(
        {"KMeans, 10 starts": make_job(KMeans, n_init=10)}, 5 if len(X) >= 20_000 else 1
    )
    yield comparison({"GaussianMixture": make_job(GaussianMixture, covariance_type="diag")}, 1)


def _compare_scad(X: Array, K: int) -> Comparison:
    """On noise, where neither side converges early."""
    fixed = {"init": np.arange(len(X)) % K, "max_iter": ITERATIONS, "tol": 0}
    scad = SCAD(K, alpha=1.5, **fixed)
    fuzzy = {"scikit-fuzzy": lambda: cmeans(X.T, K, 1.5, 0, ITERATIONS + 1, seed=0)}
    return Comparison(
        f"SCAD, {ITERATIONS} iterations", _format_shape(X), lambda: scad.fit(X), fuzzy, 2
    )


def _compare_cheng_church(X: Array) -> Comparison:
    """Quality is the first bicluster's share of the matrix; biclustlib also adds mirrored genes."""
    threshold = 0.3 * mean_squared_residue(X)
    peer = _import_biclustlib().ChengChurchAlgorithm(5, threshold)

    def fit_cheng_church() -> int:
        return np.prod(ChengChurch(5, threshold=threshold, random_state=0).fit(X).get_shape(0))

    peers = {"biclustlib": lambda: peer.run(X).biclusters[0].area}
    return Comparison(
        "ChengChurch", _format_shape(X), fit_cheng_church, peers, 2, lambda area: area / X.size
    )


def _import_biclustlib() -> Any:
    """Its one module, without the package's imports of R and of other programs."""
    directory = Path(importlib.util.find_spec("biclustlib").origin).parent
    for name, path in (
        ("biclustlib", directory),
        ("biclustlib.algorithms", directory / "algorithms"),
    ):
        sys.modules[name] = ModuleType(name)
        sys.modules[name].__path__ = [str(path)]
        sys.modules[name].__spec__ = importlib.util.spec_from_file_location(
            name, path / "__init__.py"
        )
    return importlib.import_module("biclustlib.algorithms.cca")
