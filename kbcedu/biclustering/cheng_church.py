"""Cheng and Church's greedy search for large blocks of low mean squared residue."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from kbcedu.arrays import Array, split_blocks
from kbcedu.biclustering.base import Biclusterer
from kbcedu.core.validation import check_number, compute_finite_squares
from kbcedu.equations import msr

AUTO_THRESHOLD_SHARE = 0.2
MIN_CONDITIONS_FOR_BATCH = 100  # with fewer, Cheng and Church delete conditions one at a time
DELETION_BATCH_DIVISOR = 50  # up to 1/50 of the nodes go at once, or the time would be quadratic


def cheng_church_steps(
    E: Array, n_clusters: int, threshold: float, deletion_factor: float, rng: np.random.Generator
) -> Iterator[tuple[Array, Array]]:
    """Find one bicluster after another, and yield the indices of its rows and columns."""
    masked, low, high = E.copy(), E.min(), E.max()
    for _ in range(n_clusters):
        rows, columns = delete_many(masked, threshold, deletion_factor)
        # Masking noise can look coherent by chance, so the real values are checked last.
        for values in (masked, E):
            rows, columns = delete_singly(values, rows, columns, threshold)
        rows, columns = add_nodes(E, rows, columns)
        yield rows, columns
        masked[np.ix_(rows, columns)] = rng.uniform(low, high, (len(rows), len(columns)))


def delete_singly(E: Array, rows: Array, columns: Array, threshold: float) -> tuple[Array, Array]:
    """Single node deletion: drop the worst gene or condition until the MSR is low enough."""
    B = E[np.ix_(rows, columns)]
    while min(B.shape) > 1:
        by_gene, by_condition = msr.node_scores(msr.residues(B))  # Eq. 3
        if by_gene.mean() <= threshold:  # Eq. 4
            break
        if by_gene.max() >= by_condition.max():
            keep = _mask_worst_nodes(by_gene, at_least=by_condition.max())
            rows, B = rows[keep], B[keep]
        else:
            keep = _mask_worst_nodes(by_condition, at_least=by_gene.max())
            columns, B = columns[keep], B.compress(keep, axis=1)  # faster than B[:, keep]
    return rows, columns


def delete_many(E: Array, threshold: float, factor: float) -> tuple[Array, Array]:
    """Multiple node deletion: drop all the clearly bad nodes at once, while there are any."""
    rows, columns = np.arange(E.shape[0]), np.arange(E.shape[1])
    B, size = E, 0
    while B.size != size:
        size = B.size
        by_gene = msr.node_scores(msr.residues(B))[0]
        if by_gene.mean() <= threshold:
            break
        keep = by_gene <= factor * by_gene.mean()
        rows, B = rows[keep], B[keep]
        if len(columns) >= MIN_CONDITIONS_FOR_BATCH:
            by_condition = msr.node_scores(msr.residues(B))[1]
            keep = by_condition <= factor * by_condition.mean()
            columns, B = columns[keep], B[:, keep]
    return rows, columns


def add_nodes(E: Array, rows: Array, columns: Array) -> tuple[Array, Array]:
    """Node addition: take in every condition and gene that fits at least as well as the mean."""
    size = 0
    while len(rows) + len(columns) != size:
        size = len(rows) + len(columns)
        columns = _add_fitting_rows(E[rows].T, columns)
        rows = _add_fitting_rows(E[:, columns], rows)
    return rows, columns


class ChengChurch(Biclusterer):
    """Find biclusters one by one: delete nodes, add nodes, mask the result (Cheng, Church 2000).

    Biclusters may overlap and need not cover the genes. Mirror-image genes are not added, so
    every bicluster's MSR (Eq. 4) in X is at most the threshold.

    Parameters
    ----------
    n_clusters : how many biclusters to look for.
    threshold : the largest MSR allowed; "auto" is a fifth of the MSR of all of X.
    deletion_factor : nodes whose score exceeds this many times the MSR are deleted together.
    random_state : seed of the noise that masks each bicluster once it is found.

    Attributes
    ----------
    rows_, columns_ : (K, I) and (K, J) masks.
    centers_ : (K, J) the mean of each bicluster's genes, in every condition.
    labels_ : (I,) the first bicluster that holds each gene, or -1.
    threshold_ : the threshold that was used.
    problems_ : what degenerated, if anything; `fit` also warns of it.

    >>> from kbcedu.datasets import load_yeast
    >>> ChengChurch(3, random_state=0).fit(load_yeast().X).rows_.shape
    (3, 796)
    """

    def __init__(
        self,
        n_clusters: int = 5,
        *,
        threshold: float | str = "auto",
        deletion_factor: float = 1.2,
        random_state: Any = None,
    ) -> None:
        self.n_clusters = n_clusters
        self.threshold = threshold
        self.deletion_factor = deletion_factor
        self.random_state = random_state

    def _check_parameters(self) -> None:
        self._check_cluster_count(self.n_clusters)
        check_number("threshold", self.threshold, minimum=0, allowed=["auto"])
        check_number("deletion_factor", self.deletion_factor, minimum=1)

    def _fit(self, E: Array) -> None:
        compute_finite_squares(E)
        total_msr = msr.mean_squared_residue(E)
        self.threshold_ = (
            AUTO_THRESHOLD_SHARE * total_msr if self.threshold == "auto" else float(self.threshold)
        )

        rng = np.random.default_rng(self.random_state)
        self.rows_ = np.zeros((self.n_clusters, E.shape[0]), dtype=bool)
        self.columns_ = np.zeros((self.n_clusters, E.shape[1]), dtype=bool)
        found = cheng_church_steps(E, self.n_clusters, self.threshold_, self.deletion_factor, rng)
        for k, (rows, columns) in enumerate(found):
            self.rows_[k, rows], self.columns_[k, columns] = True, True
        self.centers_ = np.array([E[genes].mean(axis=0) for genes in self.rows_])
        self.weights_ = self.columns_ / self.columns_.sum(axis=1, keepdims=True)
        self.labels_ = np.where(self.rows_.any(axis=0), self.rows_.argmax(axis=0), -1)
        self.problems_ = self._diagnose_fit(total_msr)

    def _diagnose_fit(self, total_msr: float) -> list[str]:
        if total_msr <= self.threshold_:
            return [f"All of X is one bicluster, of MSR {total_msr:.3g}. Lower the threshold."]
        thin = np.flatnonzero(np.minimum(self.rows_.sum(axis=1), self.columns_.sum(axis=1)) < 2)
        hint = "have just one gene or one condition. Raise the threshold."
        return [f"Bicluster(s) {thin.tolist()} {hint}"] if thin.size else []


def _mask_worst_nodes(scores: Array, at_least: float) -> Array:
    count = max(1, len(scores) // DELETION_BATCH_DIVISOR)
    worst, keep = np.argpartition(-scores, count - 1)[:count], np.ones(len(scores), dtype=bool)
    keep[worst] = scores[worst] < at_least
    return keep


def _add_fitting_rows(B: Array, members: Array) -> Array:
    bases = B[members].mean(axis=0)
    # Each row's mean squared residue, were it a member.
    scores = np.concatenate([(B[part] - bases).var(axis=1) for part in split_blocks(*B.shape)])
    rounding = (100 * np.finfo(B.dtype).eps * abs(B[members[0]]).max()) ** 2
    return np.union1d(members, np.flatnonzero(scores <= max(scores[members].mean(), rounding)))
