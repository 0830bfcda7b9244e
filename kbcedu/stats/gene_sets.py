"""Sets of genes as a sparse matrix, and each set's activity in each sample."""

from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

type GeneSets = Mapping[Any, Iterable[Any]]


def build_membership(gene_sets: GeneSets, genes: pd.Index) -> sparse.csr_array:
    """Sets x genes, with 1 for a member. Members that are not among `genes` are ignored.

    >>> build_membership({"a": ["g2", "x"]}, pd.Index(["g1", "g2"])).toarray()
    array([[0, 1]], dtype=int32)
    """
    pairs = [(row, gene) for row, members in enumerate(gene_sets.values()) for gene in set(members)]
    columns = pd.DataFrame({"gene": genes.astype(object), "column": range(len(genes))})
    found = pd.DataFrame(pairs, columns=["row", "gene"], dtype=object).merge(columns)
    coordinates = found[["row", "column"]].to_numpy(int).T
    shape = (len(gene_sets), len(genes))
    return sparse.csr_array((np.ones(len(found), np.int32), coordinates), shape)


def compute_activity(X: pd.DataFrame, gene_sets: GeneSets) -> pd.DataFrame:
    """Samples x sets: the mean of each set's centred genes; NaN if X (genes x samples) has none.

    >>> X = pd.DataFrame({"s1": [1, 2], "s2": [3, 8]}, ["g1", "g2"])
    >>> compute_activity(X, {"a": ["g1", "g2"]})["a"].tolist()
    [-2.0, 2.0]
    """
    membership = build_membership(gene_sets, X.index)
    sums = pd.DataFrame((membership @ X.to_numpy()).T, X.columns, list(gene_sets), dtype=float)
    return ((sums - sums.mean()) / membership.sum(axis=1)).rename_axis("sample")
