"""Scoring biclusters that may overlap against known sets of genes, such as regulons."""

from collections.abc import Collection, Mapping
from typing import Any

import numpy as np
import pandas as pd

from kbcedu.arrays import Array

MIN_MATCH_JACCARD = 0.5


def marks(gene_sets: Mapping[Any, Collection[Any]], genes: pd.Index) -> Array:
    """The sets in the form of `rows_`: a row for each, a boolean mask of its members among `genes`.

    >>> marks({"x": ["b", "z"]}, pd.Index(["a", "b"]))
    array([[False,  True]])
    """
    rows = [genes.isin(members) for members in gene_sets.values()]
    return np.array(rows, dtype=bool).reshape(len(gene_sets), len(genes))


def jaccard_indices(known: Array, found: Array) -> Array:
    """For each known set and each found one, the share of their genes that are in both.

    >>> jaccard_indices(np.array([[1, 1, 1, 0]]), np.array([[0, 1, 1, 1]]))
    array([[0.5]])
    """
    intersections = known.astype(float) @ found.T
    return intersections / np.maximum(
        known.sum(axis=1)[:, None] + found.sum(axis=1) - intersections, 1
    )


def set_scores(known: Array, found: Array) -> pd.Series:
    """How well the `found` sets agree with the `known` ones; both are in the form of `rows_`.

    Recovery is the known sets' mean best Jaccard index, and relevance the found sets' (Saelens,
    Cannoodt and Saeys 2018). Agreement is their harmonic mean. A known set is matched at 0.5.

    >>> known = np.array([[1, 1, 0, 0], [0, 0, 1, 1]])
    >>> set_scores(known, known[:1]).round(2).to_dict()
    {'found': 1.0, 'recovery': 0.5, 'relevance': 1.0, 'agreement': 0.67, 'matched': 1.0}
    """
    indices = jaccard_indices(known, found)
    best = indices.max(axis=1, initial=0)
    recovery, relevance = best.mean(), indices.max(axis=0).sum() / max(len(found), 1)
    return pd.Series(
        {
            "found": len(found),
            "recovery": recovery,
            "relevance": relevance,
            "agreement": 2 * recovery * relevance / (recovery + relevance or 1),
            "matched": np.sum(best >= MIN_MATCH_JACCARD),
        }
    )
