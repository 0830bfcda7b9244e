"""The distinct rows and columns of a matrix, with the rows in a canonical order.

Shuffles and subsamples are drawn from these, so that neither the order of a file's rows nor a
duplicated row or column changes a result.
"""

from typing import NamedTuple

import numpy as np

from kbcedu.arrays import Array

KEY_TOLERANCE = 1e-9  # relative; it allows for rounding only


class Distinct(NamedTuple):
    """Indices of the distinct `rows` and `columns`, and each row's index in `rows` (`inverse`)."""

    rows: Array
    columns: Array
    inverse: Array


def find_distinct(X: Array) -> Distinct:
    """Rows, or columns, that are equal up to an added constant count once.

    >>> X = np.array([[1, 5, 5, 2], [4, 0, 0, 1], [2, 6, 6, 3], [0, 0, 0, 7]])
    >>> rows, columns, inverse = find_distinct(X)
    >>> len(rows), columns.tolist(), bool(inverse[0] == inverse[2])
    (3, [0, 1, 3], True)
    """
    columns = np.sort(_group_rows(X.T, np.arange(len(X)))[0])
    rows, inverse = _group_rows(X, columns)
    # In sorted order, the first rows would be a biased sample.
    permutation = np.random.default_rng(0).permutation(len(rows))
    return Distinct(rows[permutation], columns, np.argsort(permutation)[inverse])


def _group_rows(X: Array, columns: Array) -> tuple[Array, Array]:
    """The first row of each group of duplicates, and each row's group, judged by `columns`.

    A row's keys are two fixed random projections. The first sorts the rows.
    """
    draws = np.random.default_rng(0).normal(size=(len(columns), 2))
    directions = np.zeros((2, X.shape[1]))
    directions[:, columns] = (draws - draws.mean(axis=0)).T
    keys = np.array([np.einsum("ij,j->i", X, direction, dtype=float) for direction in directions])
    order = np.argsort(keys[0])
    gaps = abs(np.diff(keys[:, order], prepend=-np.inf))
    is_first = (gaps > KEY_TOLERANCE * abs(keys).mean()).any(axis=0)
    groups = np.empty_like(order)
    groups[order] = np.cumsum(is_first) - 1
    return np.minimum.reduceat(order, np.flatnonzero(is_first)), groups
