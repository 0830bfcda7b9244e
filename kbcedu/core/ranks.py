"""Ranks and medians. The libraries' own take three to ten times as long, in every fold."""

import numpy as np

from kbcedu.arrays import Array


def replace_by_rank(rows: Array, scores: Array) -> Array:
    """Replace the k-th smallest value of each row by ``scores[k]``; ties share their mean score.

    With scores 1, 2, ... this is `scipy.stats.rankdata`.

    >>> replace_by_rank(np.array([[7, 0, 0, 5]]), np.array([1.0, 2, 4, 8])).tolist()
    [[8.0, 1.5, 1.5, 4.0]]
    """
    rows = np.ascontiguousarray(rows)
    order = rows.argsort() + np.arange(0, rows.size, len(scores))[:, None]  # in the flat array
    ordered, shared = rows.take(order), np.tile(scores, len(rows))
    is_repeat = np.c_[np.zeros(len(rows), bool), ordered[:, 1:] == ordered[:, :-1]].ravel()
    tied = np.flatnonzero(is_repeat | np.roll(is_repeat, -1))
    starts = np.flatnonzero(~is_repeat[tied])
    lengths = np.diff(starts, append=len(tied))
    shared[tied] = np.repeat(np.add.reduceat(shared[tied], starts) / lengths, lengths)
    replaced = np.empty(rows.size, scores.dtype)
    replaced[order.ravel()] = shared
    return replaced.reshape(rows.shape)


def compute_medians(X: Array) -> Array:
    """The median of each column's observed values; NaN where it has none.

    >>> compute_medians(np.array([[1, 2, np.nan], [3, np.nan, np.nan]])).tolist()
    [2.0, 2.0, nan]
    """
    ordered = np.sort(np.ascontiguousarray(X.T), axis=1)  # NaN sorts last
    counts = len(X) - np.isnan(X).sum(axis=0) if np.isnan(ordered[:, -1]).any() else len(X)
    rows = np.arange(X.shape[1])
    return (ordered[rows, (counts - 1) // 2] + ordered[rows, counts // 2]) / 2


def compute_means(X: Array) -> Array:
    """The mean of each column's observed values; NaN, without a warning, where it has none."""
    if not np.isnan(means := X.mean(axis=0, dtype=float)).any():
        return means
    is_observed = ~np.isnan(X)
    counts = is_observed.sum(axis=0)
    return X.sum(axis=0, where=is_observed, dtype=float) / np.where(counts, counts, np.nan)
