"""Scoring biclusters against known classes, and by their coherence."""

from typing import Any

import numpy as np
import pandas as pd
from scipy.optimize import linear_sum_assignment
from sklearn.metrics import adjusted_rand_score

from kbcedu.arrays import Array, one_hot
from kbcedu.biclustering.base import get_fitted_values
from kbcedu.biclustering.partition_chance import MAX_GENE_COUNT
from kbcedu.core.validation import match_by_name
from kbcedu.equations import evidence


def accuracy(y: Any, labels: Any) -> float:
    """The share of genes in the right bicluster, under the best one-to-one matching.

    Here and below, genes whose class `y` is missing are left out, and two Series are matched by
    their genes' names.

    >>> accuracy(["a", "a", "b", "b"], [1, 1, 0, 1])
    0.75
    """
    truth, found = _build_masks(y, labels)
    counts = truth @ found.T
    return float(counts[linear_sum_assignment(counts, maximize=True)].sum() / truth.shape[1])


def one_vs_rest_accuracy(y: Any, labels: Any) -> float:
    """(TP + TN) / I for each matched pair of class and bicluster, averaged.

    `labels` may also be a `rows_` matrix, whose biclusters can overlap. For a partition this is
    1 - 2 (1 - accuracy) / K, so it is biased upwards: random labels score about 0.7 at K = 5.

    >>> one_vs_rest_accuracy(["a", "b", "c", "d"], [0, 1, 2, 2])
    0.875
    """
    truth, found = _build_masks(y, labels)
    agreement = (truth @ found.T + (1 - truth) @ (1 - found).T) / truth.shape[1]
    return float(agreement[linear_sum_assignment(agreement, maximize=True)].mean())


def adjusted_rand_index(y: Any, labels: Any) -> float:
    """Agreement on which pairs of genes go together: 1 is perfect, and 0 is chance.

    >>> adjusted_rand_index(["a", "a", "b", "b"], [1, 1, 0, 0])
    1.0
    """
    codes = _align_classes(y, labels).codes
    return float(adjusted_rand_score(codes[codes >= 0], np.asarray(labels)[codes >= 0]))


def match_cluster_order(y: Any, labels: Any) -> Array:
    """The bicluster numbers, with the one that matches the first class first, and so on.

    >>> match_cluster_order(["a", "a", "b", "c"], [2, 2, 0, 1])
    array([2, 0, 1])
    """
    truth, found = _build_masks(y, labels)
    order = linear_sum_assignment(truth @ found.T, maximize=True)[1]
    return order[order < len(_encode_labels(labels)[1])]


def confusion_table(y: Any, labels: Any) -> pd.DataFrame:
    """Genes by class (rows) and bicluster (columns), with the matches on the diagonal.

    Genes that are in no bicluster are in a last column, -1.

    >>> confusion_table(["a", "a", "b"], [1, -1, 0]).columns.tolist()
    [1, 0, -1]
    """
    table = pd.crosstab(_align_classes(y, labels), np.asarray(labels), rownames=["class"])
    matched = _encode_labels(labels)[1][match_cluster_order(y, labels)]
    order = [*matched, *table.columns.difference(matched)]
    return table.reindex(columns=order, fill_value=0).rename_axis(columns="bicluster")


def bicluster_table(model: Any, X: Any) -> pd.DataFrame:
    """Each bicluster's size, its mean squared residue (Eq. 4), and the evidence for it.

    The evidence is in nats a gene (lesson 09). A slice of noise gets about 0 or less.
    """
    E = get_fitted_values(model, X)
    sample = np.random.default_rng(0).permutation(len(E))[:MAX_GENE_COUNT]
    Z = evidence.normal_scores(E[sample])
    table = model.summarize_biclusters(X)[["genes", "conditions", "msr"]]
    table["evidence"] = [
        evidence.bicluster_evidence(Z[rows], columns, len(Z)) / rows.sum() if rows.any() else np.nan
        for rows, columns in zip(model.rows_[:, sample], model.columns_, strict=True)
    ]
    return table


def _align_classes(y: Any, labels: Any) -> pd.Categorical:
    """The classes, in the order of the genes of `labels`."""
    genes = labels.columns if isinstance(labels, pd.DataFrame) else labels
    y, n_genes = match_by_name(y, genes), np.shape(labels)[-1]
    if len(y) != n_genes:
        raise ValueError(f"There are {len(y)} classes for {n_genes} genes; give one a gene.")
    return pd.Categorical(y).remove_unused_categories()


def _encode_labels(labels: Any) -> tuple[Array, Array]:
    """Each gene's bicluster as a number, and the label of each number from 0 up."""
    found = np.asarray(labels)
    if found.dtype.kind in "iu":
        return found, np.arange(int(found.max()) + 1)
    return pd.factorize(found, sort=True)


def _build_masks(y: Any, labels: Any) -> tuple[Array, Array]:
    """Classes and biclusters as rows of 0 and 1, padded with empty ones to the same number."""
    found, codes = np.asarray(labels), _align_classes(y, labels).codes
    if found.ndim == 1:
        numbers, names = _encode_labels(found)
        found = one_hot(numbers, len(names)).T
    K = max(len(found), int(codes.max()) + 1)
    found = np.pad(found.astype(float), [(0, K - len(found)), (0, 0)])
    return one_hot(codes[codes >= 0], K).T, found[:, codes >= 0]
