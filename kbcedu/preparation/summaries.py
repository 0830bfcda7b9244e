"""Statistics of the genes (columns) of a samples x genes matrix that several steps need."""

import numpy as np

from kbcedu.arrays import Array, map_gene_blocks
from kbcedu.core.ranks import compute_means

MAX_SAMPLED_GENES = 1000


def sample_genes(X: Array) -> Array:
    """The indices of genes evenly spaced in order of level, whatever their order in X."""
    weights = np.sqrt(np.arange(len(X)) + len(X))  # irrational, so that counts do not tie
    keys = np.einsum("i,ij->j", weights, X)
    has_missing = np.isnan(keys)
    keys[has_missing] = np.nansum(X[:, has_missing].T * weights, axis=1)
    order = keys.argsort()
    return order[:: 1 + (len(order) - 1) // MAX_SAMPLED_GENES]


def compute_variances(X: Array) -> Array:
    """The variance of each gene's observed values."""
    return map_gene_blocks(lambda block: compute_means((block - compute_means(block)) ** 2), X)


def has_gene_levels(logs: Array) -> bool:
    """Whether the genes lie further from 0 than they vary, which log ratios and z-scores do not."""
    logs = logs[:, sample_genes(logs)]
    return bool(np.nansum(compute_means(logs) ** 2) > np.nansum(compute_variances(logs)))


def is_constant(X: Array) -> Array:
    """The mask of the genes that vary by no more than rounding error."""
    lowest, highest = np.fmin.reduce(X), np.fmax.reduce(X)
    return highest - lowest <= 20 * np.finfo(X.dtype).eps * np.abs(highest)
