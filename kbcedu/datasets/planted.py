"""Synthetic matrices whose biclusters are known."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.stats import norm, t

from kbcedu.arrays import Array
from kbcedu.datasets.dataset import Dataset


@dataclass(frozen=True, repr=False, eq=False)
class Planted(Dataset):
    """A `Dataset` with the truth behind it.

    `rows` (K x I) and `columns` (K x J) mark each bicluster's genes and conditions; `means` and
    `spreads` (K x J) are the mean and standard deviation that its values were drawn with.
    """

    rows: Array
    columns: Array
    means: Array
    spreads: Array

    @property
    def biclusters(self) -> tuple[Array, Array]:
        """The truth in the form that `sklearn.metrics.consensus_score` takes."""
        return self.rows, self.columns

    def predict_oracle_labels(self) -> Array:
        """What a Gaussian classifier that is given the true parameters makes of each gene."""
        X = self.X.to_numpy()
        pairs = zip(self.means, self.spreads, strict=True)
        log_likelihoods = np.array(
            [norm.logpdf(X, mean, spread).sum(axis=1) for mean, spread in pairs]
        )
        return np.argmax(log_likelihoods + np.log(self.rows.mean(axis=1, keepdims=True)), axis=0)


def make_planted(
    n_genes: int = 1000,
    n_conditions: int = 60,
    n_clusters: int = 5,
    *,
    conditions_per_cluster: int = 6,
    imbalance: float = 1.0,
    condition_effect: float = 0.7,
    gene_effect: float = 0.2,
    noise: float = 0.35,
    tail_df: float | None = None,
    random_state: int | None = None,
) -> Planted:
    """Plant additive biclusters (Eq. 1) in a background of mean 0 and standard deviation 1.

    Every gene is in one bicluster. Each bicluster draws its own conditions, so they may overlap.

    Parameters
    ----------
    imbalance : size of the largest bicluster over that of the smallest.
    condition_effect, gene_effect, noise : standard deviations inside a bicluster.
    tail_df : draw noise and background from Student's t with so many degrees of freedom (> 2).

    >>> planted = make_planted(100, 20, 4, random_state=0)
    >>> planted.rows.sum(axis=1), planted.columns.sum(axis=1)
    (array([25, 25, 25, 25]), array([6, 6, 6, 6]))
    """
    for is_valid, rule in (
        (1 <= n_clusters <= n_genes, "1 <= n_clusters <= n_genes"),
        (
            1 <= conditions_per_cluster <= n_conditions,
            "1 <= conditions_per_cluster <= n_conditions",
        ),
        (imbalance >= 1, "imbalance >= 1"),
        (min(condition_effect, gene_effect, noise) >= 0, "standard deviations >= 0"),
        (tail_df is None or tail_df > 2, "tail_df > 2"),
    ):
        if not is_valid:
            raise ValueError(f"make_planted needs {rule}.")
    rng = np.random.default_rng(random_state)
    shares = np.geomspace(imbalance, 1, n_clusters).cumsum()
    boundaries = np.round(shares / shares[-1] * (n_genes - n_clusters)).astype(int)
    y = rng.permutation(np.repeat(np.arange(n_clusters), 1 + np.diff(boundaries, prepend=0)))
    rows = y == np.arange(n_clusters)[:, None]
    chosen = np.arange(n_conditions) < conditions_per_cluster
    columns = rng.permuted(np.tile(chosen, (n_clusters, 1)), axis=1)
    means = columns * rng.normal(0, condition_effect, columns.shape)

    shape = (n_genes, n_conditions)
    X = (
        rng.normal(size=shape)
        if tail_df is None
        else rng.standard_t(tail_df, shape) / t.std(tail_df)
    )
    for genes, conditions, mean in zip(rows, columns, means, strict=True):
        block = np.ix_(genes, conditions)
        X[block] = (
            mean[conditions] + rng.normal(0, gene_effect, (genes.sum(), 1)) + noise * X[block]
        )

    index = pd.Index([f"g{i}" for i in range(n_genes)], name="gene")
    table = pd.DataFrame(X, index, [f"c{j}" for j in range(n_conditions)], copy=False)
    spreads = np.where(columns, max(np.hypot(gene_effect, noise), 1e-9), 1.0)
    description = f"{n_clusters} planted biclusters of {conditions_per_cluster} conditions each."
    return Planted(
        table, pd.Series(y, index, name="bicluster"), description, rows, columns, means, spreads
    )
