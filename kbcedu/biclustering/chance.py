"""The permutation test of all methods: the same search, on independently shuffled genes."""

from collections.abc import Callable
from typing import Any

import numpy as np

from kbcedu.arrays import Array, center_rows
from kbcedu.parallel import run_jobs

SHUFFLE_COUNT = 3
# So few shuffles estimate the null maximum only roughly, so a finding must exceed it by a margin.
RELATIVE_MARGIN, MIN_MARGIN = 0.5, 35
RANK_TOLERANCE = 1e-6  # of the largest eigenvalue; smaller ones are 0 but for rounding


def estimate_chance_level(
    E: Array, search: Callable[[Array], Any], random_state: Any, n_jobs: int | None = None
) -> Any:
    """The evidence that a bicluster of E must exceed.

    `search` searches one matrix. If it gives several measures, each gets a level.
    """
    seeds = np.random.default_rng(random_state).integers(2**32, size=SHUFFLE_COUNT)
    jobs = [(E, search, seed) for seed in seeds]
    best = np.mean(run_jobs(_search_shuffled, jobs, n_jobs), axis=0)
    return best + np.maximum(RELATIVE_MARGIN * best, MIN_MARGIN)


def _search_shuffled(E: Array, search: Callable[[Array], Any], seed: int) -> Any:
    return search(shuffle_genes(E, np.random.default_rng(seed)))


def shuffle_genes(X: Array, rng: np.random.Generator) -> Array:
    """X with each gene's values in an order of their own, so that no two genes are related.

    Each gene keeps its level and its spread, and a noisy sample stays noisy. Linear constraints
    among the samples, such as those of regressing out a batch, also hold in the result.
    """
    levels = X.mean(axis=1, keepdims=True)
    E = X - levels
    spreads = compute_sample_spreads(E)
    permuted = center_rows(rng.permuted(E / spreads, axis=1) * spreads)
    constraints = find_constraints(E)
    permuted -= permuted @ constraints @ constraints.T
    return levels + match_row_norms(E, permuted)


def find_constraints(E: Array) -> Array:
    """An orthonormal basis, in columns, of the directions in which no gene varies.

    It is empty if the genes are too few to span the other directions.

    >>> E = np.random.default_rng(0).normal(size=(20, 2)).repeat([2, 1], axis=1)
    >>> abs(find_constraints(E).T).round(2)
    array([[0.71, 0.71, 0.  ]])
    """
    if len(E) < 2 * E.shape[1]:
        return np.zeros((E.shape[1], 0), E.dtype)
    variances, axes = np.linalg.eigh((E.T @ E).astype(float))
    return axes[:, variances < RANK_TOLERANCE * variances.max()].astype(E.dtype)


def compute_sample_spreads(E: Array) -> Array:
    """How far each sample lies from the genes' means, on average; 1 where it does not at all."""
    spreads = abs(E).mean(axis=0)
    return np.where(spreads > 0, spreads, 1)


def match_row_norms(E: Array, other: Array) -> Array:
    """Make each row of `other` as long as that row of E, in place."""
    squares = np.vecdot(other, other)
    other *= np.sqrt(np.vecdot(E, E) / np.where(squares > 0, squares, 1))[:, None]
    return other


def find_dominant_sample(center: Array) -> int:
    """The sample that lies over twice as far from the baseline as any other, or -1.

    >>> find_dominant_sample(np.array([0, 0, 9, 1, 0]))
    2
    """
    heights = abs(center - np.median(center))
    return int(heights.argmax()) if np.sum(heights > heights.max() / 2) == 1 else -1
