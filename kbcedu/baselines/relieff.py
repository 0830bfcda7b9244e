"""ReliefF."""

from numbers import Integral
from typing import Any

import numpy as np
from scipy import sparse
from scipy.spatial.distance import cdist, pdist, squareform
from sklearn.utils import gen_batches

from kbcedu.arrays import Array, map_gene_blocks, split_blocks
from kbcedu.core.validation import check_number
from kbcedu.selection.base import GeneSelector

MAX_DISTANCE_COUNT = 2**20  # in memory at once


class ReliefF(GeneSelector):
    """Kononenko's ReliefF, over every sample, in Manhattan distance on genes scaled by range.

    A gene gains by differing from a sample's `n_neighbors` nearest in each other class, weighted
    by that class's size, and loses by differing from the nearest in its own.
    """

    def __init__(self, n_genes: int = 50, *, n_neighbors: int = 10) -> None:
        self.n_genes = n_genes
        self.n_neighbors = n_neighbors

    def _score_genes(self, X: Array, classes: Array) -> Array:
        check_number("n_neighbors", self.n_neighbors, Integral, minimum=1)
        parts = gen_batches(len(X), max(1, MAX_DISTANCE_COUNT // len(X)))
        pair_weights = sparse.vstack(
            [self._compute_pair_weights(X, classes, samples) for samples in parts]
        )
        # A difference is the same from either end, so each pair of samples is visited once.
        pairs = sparse.triu(pair_weights + pair_weights.T, k=1).astype(np.float32)

        def sum_weighted_differences(genes: Array) -> Any:
            scaled = _scale_to_unit_range(genes).astype(np.float32)
            return sum(
                pairs.data[some] @ np.abs(scaled[pairs.row[some]] - scaled[pairs.col[some]])
                for some in split_blocks(pairs.nnz, genes.shape[1])
            )

        return map_gene_blocks(sum_weighted_differences, X).astype(X.dtype)

    def _compute_pair_weights(self, X: Array, classes: Array, samples: slice) -> sparse.csr_array:
        """How much the difference from each of these samples to each other counts for a gene."""
        n, sizes, own = len(X), np.bincount(classes), classes[samples]
        distances = _compute_distances(X, samples)
        np.fill_diagonal(distances[:, samples], np.inf)
        pair_weights = np.zeros_like(distances)
        for label, size in enumerate(sizes):
            members, k = np.flatnonzero(classes == label), min(self.n_neighbors, int(size))
            nearest = members[distances[:, members].argpartition(k - 1)[:, :k]]
            found = np.clip(size - (own == label), 1, k)  # no sample is its own neighbour
            weight = np.where(own == label, -1, size / (n - sizes[own])) / found / n
            np.put_along_axis(pair_weights, nearest, weight[:, None], axis=1)
        return sparse.csr_array(pair_weights)


def _compute_distances(X: Array, samples: slice) -> Any:
    """From these samples to all."""
    parts = (
        _scale_to_unit_range(X[:, genes]) for genes in split_blocks(X.shape[1], len(X[samples]))
    )
    if len(X[samples]) == len(X):  # symmetry halves the work
        return squareform(sum(pdist(part, "cityblock") for part in parts))
    return sum(cdist(part[samples], part, "cityblock") for part in parts)


def _scale_to_unit_range(X: Array) -> Array:
    """Each gene stretched to run from 0 to 1."""
    return np.ascontiguousarray((X - X.min(axis=0)) / np.ptp(X, axis=0))
