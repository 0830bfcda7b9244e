"""The statistics of a matrix E from which the automatic delta and alpha are computed."""

import numpy as np
from sklearn.utils.extmath import randomized_svd

from kbcedu.arrays import Array, split_blocks


def compute_variance(E: Array) -> float:
    """The mean of the conditions' variances."""
    return float((_center_columns(E) ** 2).mean())


def compute_robust_variance(E: Array) -> float:
    """The same for Gaussian data, but from the mean absolute value, which outliers move less."""
    means = E.mean(axis=0, dtype=float).astype(E.dtype)
    total = sum(float(abs(E[block] - means).sum()) for block in split_blocks(*E.shape))
    return (total / E.size) ** 2 * np.pi / 2


def compute_leading_share(E: Array) -> float:
    """The share of the variance that lies along the first principal component."""
    E = _center_columns(E)
    largest = randomized_svd(E, 1, n_oversamples=3, n_iter=4, transpose=False, random_state=0)[1]
    return float(largest[0]) ** 2 / (float(np.einsum("ij,ij->", E, E, dtype=float)) or 1)


def compute_redundancy(E: Array) -> float:
    """How many of the other conditions each condition repeats: its summed squared correlations.

    Gene effects and chance are taken out, so independent conditions give 0. Of many conditions,
    64 evenly spaced ones stand for all.

    >>> twice = np.random.default_rng(0).normal(size=(5000, 20)).repeat(2, axis=1)
    >>> round(compute_redundancy(twice))
    1
    """
    sample = _center_columns(E[:, :: -(-E.shape[1] // 64)])
    C = (sample.T @ sample).astype(float)
    C = C - C.mean(axis=0) - C.mean(axis=1, keepdims=True) + C.mean()
    if len(C) < 3 or C.trace() <= 0:
        return 0.0
    C /= C.trace()
    squared = (np.triu(C, 1) ** 2).sum() / np.triu(np.outer(C.diagonal(), C.diagonal()), 1).sum()
    return (E.shape[1] - 1) * max(0.0, float(squared) - 1 / (len(C) - 1) ** 2 - 1 / len(E))


def _center_columns(E: Array) -> Array:
    return E - E.mean(axis=0, dtype=float).astype(E.dtype)
