"""Array utilities: the type of the annotations, blocks, z-scores, and the threads of products."""

from collections.abc import Callable
from contextlib import AbstractContextManager
from functools import cache
from typing import Any

import numpy as np
from numpy.typing import DTypeLike, NDArray
from threadpoolctl import ThreadpoolController

type Array = NDArray[Any]

BLOCK_VALUES = 2**16  # half a megabyte of float64: temporaries this size stay in the CPU's cache


def split_blocks(length: int, width: int) -> list[slice]:
    """Slices that cover `length` lines of `width` values each, a cache-sized block at a time.

    >>> split_blocks(3000, 32)
    [slice(0, 2048, None), slice(2048, 4096, None)]
    """
    step = max(1, BLOCK_VALUES // max(1, width))
    return [slice(start, start + step) for start in range(0, length, step)]


def map_gene_blocks(function: Callable[[Array], Array], X: Array) -> Array:
    """`function(X)`, which has a result for each column, without temporaries the size of X."""
    return np.concatenate([function(X[:, genes]) for genes in split_blocks(X.shape[1], len(X))])


def one_hot(labels: Array, count: int, dtype: DTypeLike = float) -> Array:
    """The I x K membership matrix U of a list of labels.

    >>> one_hot(np.array([1, 0]), 2)
    array([[0., 1.],
           [1., 0.]])
    """
    return (labels == np.arange(count)[:, None]).astype(dtype).T


def center_rows(X: Array) -> Array:
    """X with each gene's mean taken off."""
    return X - X.mean(axis=1, keepdims=True)


def standardize_genes(X: Array) -> tuple[Array, Array]:
    """Each column's z-scores, and its standard deviation. Both are 0 for a constant column."""
    shifted = X - X[0]
    unit = np.abs(shifted).mean(axis=0)  # in this unit, no square overflows or vanishes
    centered = (shifted - shifted.mean(axis=0)) / np.where(unit > 0, unit, 1)
    deviations = compute_rms(centered)
    return centered / np.where(unit > 0, deviations, 1), unit * deviations


def compute_z_scores(X: Array) -> Array:
    """Each column with mean 0 and standard deviation 1."""
    return standardize_genes(X)[0]


def standardize_rows(X: Array) -> Array:
    """Each row with mean 0 and standard deviation 1; a constant row becomes 0.

    >>> standardize_rows(np.array([[1, 3], [0.1, 0.1]])).tolist()
    [[-1.0, 1.0], [0.0, 0.0]]
    """
    return compute_z_scores(X.T).T


def compute_rms(X: Array) -> Array:
    """Each column's root mean square."""
    return np.sqrt(np.einsum("jk,jk->k", X, X) / len(X))


def limit_blas_threads() -> AbstractContextManager[Any]:
    """Keep matrix products on one thread: on thin matrices, more threads only contend."""
    return _thread_pools().limit(limits=1, user_api="blas")


_thread_pools = cache(ThreadpoolController)  # finding the libraries takes milliseconds
