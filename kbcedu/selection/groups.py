"""Samples that are not independent, such as a patient's. Split across folds, they leak the class.

Classes and groups count from 0.
"""

from typing import Any

import numpy as np
import pandas as pd
from scipy import stats
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components
from sklearn.neighbors import NearestNeighbors
from sklearn.preprocessing import normalize

from kbcedu.arrays import Array, compute_z_scores
from kbcedu.core.validation import match_by_name
from kbcedu.preparation.missing import impute_means
from kbcedu.selection.folds import count_independent_samples
from kbcedu.stats.design import get_column

MAX_REPLICATE_COUNT = 6
MAX_DISTANCE_RATIO = 0.6
MIN_SUBJECTS_PER_CLASS = 3  # fewer groups are batches or subtypes
SIGNIFICANCE_LEVEL = 0.001


def find_groups(
    X: Any, classes: Array, sheet: pd.DataFrame, column: str | None = None
) -> tuple[Array, dict[str | None, Array]]:
    """Each sample's group, and the groupings that it joins, by column; None for `find_replicates`.

    `column` names the sheet's column of subjects, or is "none". By default every column is tested.
    """
    groups, sources = np.arange(len(classes)), dict[str | None, Array]()
    if column is not None:
        if column in sheet or column.lower() != "none":
            groups = sources[column] = encode_groups(get_column(sheet, column, "groups"), sheet)
        return groups, sources
    # Finest first, so that a subject's attributes are tested on subjects and not on samples.
    for name in sheet.nunique().sort_values(ascending=False, kind="stable").index:
        levels = encode_groups(sheet[name], sheet)
        joined = join_groups(groups, levels)
        if joined.max() < groups.max() and _is_subject_column(sheet[name], classes, groups, joined):
            groups, sources[name] = joined, levels
    replicates = find_replicates(X, classes)
    if (joined := join_groups(groups, replicates)).max() < groups.max():
        groups, sources[None] = joined, replicates
    return groups, sources


def _is_subject_column(column: pd.Series, classes: Array, groups: Array, joined: Array) -> bool:
    """Whether the column has many small groups, each within one class or balanced across them.

    `groups` were found before, and `joined` adds the column's.
    """
    is_numeric = column.dtype.kind in "iuf"
    if is_numeric and (column.dropna() % 1 != 0).any():
        return False  # a measurement
    units = pd.DataFrame({"group": groups, "level": column.to_numpy(), "class": classes})
    units = units.dropna().drop_duplicates()
    counts = pd.crosstab(units["level"], units["class"]).to_numpy()
    shared = counts[counts.sum(axis=1) > 1]
    shared = shared[:, shared.any(axis=0)]
    can_pair = units["group"].is_unique and len(shared) > 1
    if can_pair and shared.max() == 1 and shared.sum() > len(units) / 2:
        return True  # pairs, complete or not
    has_many_groups = (
        len(counts) >= 2 * MIN_SUBJECTS_PER_CLASS
        and np.sum(count_independent_samples(classes, joined) >= MIN_SUBJECTS_PER_CLASS) > 1
    )
    if not has_many_groups or not len(shared):
        return False
    if (np.count_nonzero(shared, axis=1) == 1).all():
        # A few ties fall within classes by chance, unless the column is one of names.
        priors = np.bincount(classes) / len(classes)
        p = np.prod(np.sum(priors ** shared.sum(axis=1, keepdims=True), axis=1))
        is_names = not is_numeric and column.notna().mean() > 0.5
        return bool(is_names or shared.sum() > len(classes) / 2 or p < SIGNIFICANCE_LEVEL)
    if len(counts) ** 2 < len(units) or np.bincount(joined).max() > len(joined) / 4:
        return False
    p = stats.chi2_contingency(shared, correction=False).pvalue if len(shared) > 1 else 0.5
    return bool(p < SIGNIFICANCE_LEVEL or (can_pair and p > 1 - SIGNIFICANCE_LEVEL))


def find_replicates(X: Any, classes: Array) -> Array:
    """Number the samples (rows) of logged X so that those which look like replicates share one.

    Two samples are linked if their distance is under 0.6 of each one's to its sixth nearest. Noisy
    replicates are further apart, but still nearer than the sixth by three times the step from the
    sixth to the eighteenth. Chance makes a few such links, so they count only if a fifth of the
    samples have one. In a class of six or fewer, a nearer neighbour stands in for the sixth, so
    that a class is not linked just for being one.

    >>> X = np.random.default_rng(0).normal(size=(8, 100))[[0, 1, 2, 3, 4, 5, 6, 7, 0]]
    >>> find_replicates(X, np.arange(9) % 2).tolist()
    [0, 1, 2, 3, 4, 5, 6, 7, 0]
    """
    values, n = impute_means(np.asarray(X, np.float32)), len(classes)
    values = values[:, (values != values[0]).any(axis=0)]
    # Centred, unit-length samples lie on a sphere of this dimension.
    if (dimension := values.shape[1] - 2) < 1:
        return np.arange(n)
    scores = compute_z_scores(values)
    directions = normalize(scores - scores.mean(axis=1, keepdims=True))
    search = NearestNeighbors(n_neighbors=min(3 * MAX_REPLICATE_COUNT, n - 1), algorithm="brute")
    distances, neighbors = search.fit(directions).kneighbors()
    reference_rank = np.clip(np.bincount(classes)[classes] - 1, 1, MAX_REPLICATE_COUNT) - 1
    reference = distances[np.arange(n), reference_rank]
    step = distances[:, -1] - reference
    # Unrelated samples reach a ratio r with a probability of about 6 r^dimension each.
    ratio = min(MAX_DISTANCE_RATIO, (0.01 / (MAX_REPLICATE_COUNT * n)) ** (1 / dimension))
    is_close, is_separated = (
        distances < np.minimum(cutoff[:, None], cutoff[neighbors])
        for cutoff in (ratio * reference, reference - 3 * np.maximum(step, np.median(step)))
    )
    is_common = is_separated.any(axis=1).sum() > max(2, n / 5)
    first, rank = np.nonzero(is_close | (is_separated & is_common))
    groups = _find_components(first, neighbors[first, rank], n)
    # A longer chain is a gradient, such as a time course.
    is_chain = np.bincount(groups)[groups] > MAX_REPLICATE_COUNT
    return pd.factorize(np.where(is_chain, n + np.arange(n), groups))[0]


def encode_groups(groups: Any, X: pd.DataFrame) -> Array:
    """Each sample's group as a number from 0. A sample whose group is NaN is on its own."""
    codes = pd.factorize(pd.Series(match_by_name(groups, X, "groups")))[0]
    if len(codes) != len(X):
        raise ValueError(f"groups has {len(codes)} entries for {len(X)} samples.")
    return pd.factorize(np.where(codes < 0, len(X) + np.arange(len(X)), codes))[0]


def join_groups(*groupings: Array) -> Array:
    """The smallest groups that keep together all that any of these groupings does."""
    n = len(groupings[0])
    firsts = [np.unique(groups, return_index=True)[1][groups] for groups in groupings]
    return _find_components(np.tile(np.arange(n), len(groupings)), np.concatenate(firsts), n)


def _find_components(first: Array, second: Array, n: int) -> Array:
    """The groups of n samples, given the pairs that belong together."""
    graph = coo_array((np.ones(len(first)), (first, second)), shape=(n, n))
    return connected_components(graph, directed=False)[1]
