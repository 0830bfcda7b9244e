"""OverlappingKBC beside FastICA. Quality is the agreement with the regulons or planted modules."""

from collections.abc import Iterator
from functools import partial

import numpy as np

from benchmarks.timing import Comparison
from kbcedu import OverlappingKBC, prepare
from kbcedu.arrays import Array, limit_blas_threads
from kbcedu.datasets import load_ecoli
from kbcedu.evaluation.gene_sets import marks, set_scores
from kbcedu.evaluation.module_finders import ica_modules, ica_sources

ICA_CUT = 7  # FastICA's best on E. coli


def make_modules(I: int, J: int, K: int) -> tuple[Array, Array]:
    """Noise, with K modules of 30 genes that are each raised in a tenth of the conditions."""
    rng = np.random.default_rng(0)
    X, rows = rng.standard_normal((I, J), np.float32), np.zeros((K, I), bool)
    for genes in rows:
        genes[rng.choice(I, 30, replace=False)] = True
        X[np.ix_(genes, rng.choice(J, J // 10, replace=False))] += 3
    return X, rows


def iter_comparisons() -> Iterator[Comparison]:
    ecoli = load_ecoli()
    X = prepare(ecoli.X, standardize=False, verbose=False)
    yield _compare_with_ica("E. coli, 3,923 x 278", X.to_numpy(), marks(ecoli.regulons, X.index))
    for I, J in ((60_000, 500), (20_000, 5000)):
        yield _compare_with_ica(f"{I:,} x {J:,}, float32", *make_modules(I, J, 50))


def _compare_with_ica(size: str, X: Array, known: Array) -> Comparison:
    def fit_ica() -> Array:
        return ica_modules(ica_sources(X), ICA_CUT)

    def fit_ica_on_one_thread() -> Array:
        with limit_blas_threads():
            return fit_ica()

    # On small matrices, NumPy's and SciPy's threads get in each other's way.
    peers = {"FastICA": fit_ica} | (
        {"FastICA, one thread": fit_ica_on_one_thread} if X.size < 1e7 else {}
    )
    return Comparison(
        "OverlappingKBC",
        size,
        lambda: OverlappingKBC(random_state=0).fit(X).rows_,
        peers,
        2,
        partial(_compute_agreement, known),
    )


def _compute_agreement(known: Array, found: Array) -> float:
    return set_scores(known, found)["agreement"]
