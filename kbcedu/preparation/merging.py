"""One column for each gene ID of a samples x genes matrix that repeats some, as probes do."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from kbcedu.arrays import Array

MERGE_METHODS = ("mean", "median", "max-mean")


@dataclass(frozen=True)
class Merge:
    """How the input's columns become the distinct `genes`.

    Attributes
    ----------
    genes : the distinct IDs, in the order of their first columns.
    gene_indices : for each input column, its index in `genes`.
    representatives : for each gene, the input column of highest mean.
    method : one of `MERGE_METHODS`. "max-mean" keeps only the representatives.
    """

    genes: pd.Index
    gene_indices: Array
    representatives: Array
    method: str

    def transform(self, X: Array) -> Array:
        """The samples x `genes` matrix."""
        merged = X[:, self.representatives]
        if self.method != "max-mean":
            is_repeated = np.bincount(self.gene_indices) > 1
            columns = is_repeated[self.gene_indices]
            groups = pd.DataFrame(X[:, columns].T).groupby(self.gene_indices[columns])
            merged[:, is_repeated] = groups.agg(self.method).T
        return merged


def fit_merge(X: Array, genes: pd.Index, method: str) -> Merge:
    """Group the columns of X by their IDs, `genes`.

    >>> X = np.array([[1.0, 5, 3], [2, 6, 8]])
    >>> fit_merge(X, pd.Index(["a", "b", "a"]), "max-mean").transform(X).tolist()
    [[3.0, 5.0], [8.0, 6.0]]
    """
    gene_indices, distinct = pd.factorize(genes, use_na_sentinel=False)
    means = pd.DataFrame(X, copy=False).mean().fillna(-np.inf).to_numpy()
    order = np.lexsort([X[0], -means, gene_indices])  # X[0] breaks ties, whatever the row order
    representatives = order[np.unique(gene_indices[order], return_index=True)[1]]
    return Merge(distinct.rename(genes.name), gene_indices, representatives, method)
