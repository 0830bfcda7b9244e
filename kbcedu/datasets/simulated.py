"""Simulated measurements: RNA-seq with known changes, and matrices of independent genes."""

from collections.abc import Callable
from functools import partial

import numpy as np
import pandas as pd
from numpy.random import Generator

from kbcedu.arrays import Array
from kbcedu.datasets.dataset import Dataset


def make_counts(
    n_genes: int = 6000,
    n_groups: int = 3,
    n_replicates: int = 3,
    *,
    n_patterns: int = 3,
    changed: float = 0.04,
    random_state: int | None = None,
) -> Dataset:
    """Negative binomial counts, in which the share `changed` of the genes follow a pattern.

    A pattern raises its genes 3- to 8-fold in some of the groups. `y` is each gene's pattern, or
    -1. Few groups have few patterns: two have only two.

    >>> make_counts(1000, changed=0.06, random_state=0).y.value_counts().sort_index().tolist()
    [940, 20, 20, 20]
    """
    if n_groups < 2 or not 1 <= n_patterns <= 2**n_groups - 2:
        raise ValueError(f"{n_groups} group(s) cannot show {n_patterns} different patterns.")
    rng = np.random.default_rng(random_state)
    codes = 1 + rng.choice(2**n_groups - 2, n_patterns, replace=False)
    raised = (codes[:, None] >> np.arange(n_groups) & 1).repeat(n_replicates, axis=1)
    y = np.full(n_genes, -1)
    genes = rng.choice(n_genes, round(changed * n_genes), replace=False)
    y[genes] = np.arange(len(genes)) % n_patterns
    means = _draw_levels(n_genes, rng) * rng.uniform(0.7, 1.4, raised.shape[1])
    means[genes] *= rng.uniform(3, 8, (len(genes), 1)) ** raised[y[genes]]
    X = _build_frame(_draw_counts(means, _draw_dispersions(n_genes, rng), rng))
    X.columns = [f"group{g + 1}_{r + 1}" for g in range(n_groups) for r in range(n_replicates)]
    description = f"Simulated counts, with {len(genes)} genes changed in {n_patterns} patterns."
    return Dataset(X, pd.Series(y, X.index, name="pattern"), description)


def make_noise(kind: str, n_genes: int = 4000, random_state: int | None = None) -> pd.DataFrame:
    """Independent genes with one of `NOISE_KINDS` of artefact, which could pass for a bicluster.

    >>> make_noise("heavy tails", 100).shape
    (100, 8)
    """
    if kind not in NOISE_KINDS:
        raise ValueError(f"No noise is called {kind!r}. Choose from {', '.join(NOISE_KINDS)}.")
    return _build_frame(_NOISE_GENERATORS[kind](n_genes, np.random.default_rng(random_state)))


def _draw_sparse_counts(n_genes: int, rng: Generator) -> Array:
    return rng.poisson(rng.lognormal(-3, 1.8, (n_genes, 1)), (n_genes, 100))


def _draw_cells(n_genes: int, rng: Generator) -> Array:
    means = rng.lognormal(-2, 1.8, (n_genes, 1)) * rng.lognormal(0, 0.7, 400)
    return rng.poisson(means * rng.gamma(3, 1 / 3, means.shape))


def _draw_heavy_tails(n_genes: int, rng: Generator, n_samples: int = 8) -> Array:
    return rng.normal(8, 2, (n_genes, 1)) + 0.3 * rng.standard_t(3, (n_genes, n_samples))


def _draw_censored(n_genes: int, rng: Generator, code: float) -> Array:
    logs = rng.normal(24, 2.5, (n_genes, 1)) + rng.normal(0, 0.3, (n_genes, 12))
    return np.where(rng.normal(logs) >= 21, 2**logs, code)


def _draw_libraries(
    n_genes: int, rng: Generator, n_samples: int = 12, depth: float = 1, dispersion: float = 1
) -> Array:
    """Counts whose first sample has this many times the others' `depth` and `dispersion`."""
    is_first = np.arange(n_samples) == 0
    means = _draw_levels(n_genes, rng) * np.where(is_first, depth, 1)
    dispersions = _draw_dispersions(n_genes, rng) * np.where(is_first, dispersion, 1)
    return _draw_counts(means, dispersions, rng)


def _draw_tpm(n_genes: int, rng: Generator) -> Array:
    lengths = rng.lognormal(0, 0.6, (n_genes, 1))
    means = rng.lognormal(3, 2, (n_genes, 1)) * lengths * 10 ** (np.arange(12) % 2 - 0.5)
    rates = _draw_counts(means, _draw_dispersions(n_genes, rng), rng) / lengths
    return 1e6 * rates / rates.sum(axis=0)


def _draw_arrays(n_genes: int, rng: Generator, loading: float = 0, scale: float = 0) -> Array:
    """Logged intensities, whose samples' offsets and scales have these standard deviations."""
    logs = rng.normal(0, 2, (n_genes, 1)) + rng.normal(0, 0.25, (n_genes, 12))
    return 9 + rng.normal(0, loading, 12) + logs * rng.normal(1, scale, 12)


def _draw_panel(n_genes: int, rng: Generator) -> Array:
    return 2 ** _draw_arrays(min(n_genes, int(rng.integers(40, 200))), rng, loading=0.5)


def _draw_saturated(n_genes: int, rng: Generator) -> Array:
    return np.minimum(2 ** (4 + _draw_arrays(n_genes, rng, loading=0.5)), 65_535).round()


def _draw_duplicated_column(n_genes: int, rng: Generator) -> Array:
    return _draw_arrays(n_genes, rng)[:, [*range(12), 0]]


def _draw_duplicated_rows(n_genes: int, rng: Generator) -> Array:
    """One row in twenty stands under five IDs."""
    logs, count = _draw_arrays(n_genes, rng), n_genes // 100
    logs[: 5 * count] = logs[:count].repeat(5, axis=0)
    return logs


_NOISE_GENERATORS: dict[str, Callable[[int, Generator], Array]] = {
    "sparse counts": _draw_sparse_counts,
    "zeros below detection": partial(_draw_censored, code=0),
    "heavy tails": _draw_heavy_tails,
    "one noisy sample": partial(_draw_libraries, dispersion=10),
    "one shallow sample": partial(_draw_libraries, depth=0.05),
    "few samples": partial(_draw_libraries, n_samples=4),
    "gaps below detection": partial(_draw_censored, code=np.nan),
    "heavy tails in 150 samples": partial(_draw_heavy_tails, n_samples=150),
    "panel with loading factors": _draw_panel,
    "unequal log ranges": partial(_draw_arrays, loading=0.3, scale=0.07),
    "clipped at 65,535": _draw_saturated,
    "TPM at tenfold depths": _draw_tpm,
    "cells of unequal depth": _draw_cells,
    "duplicated column": _draw_duplicated_column,
    "duplicated rows": _draw_duplicated_rows,
}
NOISE_KINDS = tuple(_NOISE_GENERATORS)


def _draw_levels(n_genes: int, rng: Generator) -> Array:
    return rng.lognormal(5, 1.5, (n_genes, 1))


def _draw_dispersions(n_genes: int, rng: Generator) -> Array:
    return rng.lognormal(np.log(0.04), 0.5, (n_genes, 1))


def _draw_counts(means: Array, dispersions: Array, rng: Generator) -> Array:
    return rng.negative_binomial(1 / dispersions, 1 / (1 + dispersions * means))


def _build_frame(X: Array) -> pd.DataFrame:
    genes = pd.Index([f"g{i}" for i in range(len(X))], name="gene")
    return pd.DataFrame(X, genes, [f"s{j + 1}" for j in range(X.shape[1])])
