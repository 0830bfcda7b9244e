"""Selectors that score each gene independently."""

from abc import abstractmethod
from numbers import Integral

import numpy as np
from scipy.special import xlogy

from kbcedu.arrays import Array, compute_z_scores, map_gene_blocks
from kbcedu.core.validation import check_number
from kbcedu.equations.kbcgs import class_centers
from kbcedu.selection.base import GeneSelector
from kbcedu.selection.scaling import compute_rank_scores


class AnovaF(GeneSelector):
    """The F statistic of one-way analysis of variance: not one of the paper's six."""

    def _score_genes(self, X: Array, classes: Array) -> Array:
        return map_gene_blocks(
            lambda genes: compute_f_statistics(compute_z_scores(genes), classes), X
        )


class KruskalWallis(GeneSelector):
    """The Kruskal-Wallis H statistic, corrected for ties."""

    def _score_genes(self, X: Array, classes: Array) -> Array:
        shares = map_gene_blocks(
            lambda genes: _compute_explained_variance(compute_rank_scores(genes), classes), X
        )
        return (len(X) - 1) * shares


class RandomGenes(GeneSelector):
    """Genes drawn at random: the baseline of the paper's randomisation study."""

    def __init__(self, n_genes: int = 50, *, random_state: int | None = None) -> None:
        self.n_genes = n_genes
        self.random_state = random_state

    def _score_genes(self, X: Array, classes: Array) -> Array:
        return np.random.default_rng(self.random_state).random(len(X.T))


class _BinnedSelector(GeneSelector):
    """Cuts each gene into `n_bins` bins of equal frequency, and scores its class x bin table."""

    def __init__(self, n_genes: int = 50, *, n_bins: int = 3) -> None:
        self.n_genes = n_genes
        self.n_bins = n_bins

    def _score_genes(self, X: Array, classes: Array) -> Array:
        check_number("n_bins", self.n_bins, Integral, minimum=2)
        members = np.eye(classes.max() + 1, dtype=np.float32)[classes]

        def score_block(genes: Array) -> Array:
            observed = _bin_counts(genes, members, self.n_bins)
            expected = observed.sum(1, keepdims=True) * observed.sum(2, keepdims=True) / len(X)
            # An empty bin adds nothing to any of the statistics; 0 / 0 would.
            return self._compute_statistic(observed, np.maximum(expected, 1e-100))

        return map_gene_blocks(score_block, X).astype(X.dtype)

    @abstractmethod
    def _compute_statistic(self, observed: Array, expected: Array) -> Array:
        """A score for each gene, from genes x bins x classes counts."""


class ChiSquare(_BinnedSelector):
    """Pearson's statistic of the table of classes against `n_bins` equal-frequency bins."""

    def _compute_statistic(self, observed: Array, expected: Array) -> Array:
        return ((observed - expected) ** 2 / expected).sum(axis=(1, 2))


class InformationGain(_BinnedSelector):
    """The mutual information, in bits, of the class and `n_bins` equal-frequency bins."""

    def _compute_statistic(self, observed: Array, expected: Array) -> Array:
        nats = xlogy(observed, observed / expected).sum(axis=(1, 2)) / observed[0].sum()
        return nats / np.log(2)


class GiniIndex(_BinnedSelector):
    """How far splitting into `n_bins` equal-frequency bins lowers the classes' Gini impurity."""

    def __init__(self, n_genes: int = 50, *, n_bins: int = 5) -> None:
        super().__init__(n_genes, n_bins=n_bins)

    def _compute_statistic(self, observed: Array, expected: Array) -> Array:
        in_bin = expected.sum(axis=2, keepdims=True)
        return ((observed - expected) ** 2 / in_bin).sum(axis=(1, 2)) / observed[0].sum()


def compute_f_statistics(scores: Array, classes: Array) -> Array:
    """Each gene's F from its z-scores. It stays finite if the classes have no spread inside."""
    explained = _compute_explained_variance(scores, classes)
    n_classes = int(classes.max()) + 1
    remaining = np.maximum(1 - explained, np.finfo(scores.dtype).eps)
    return (explained / (n_classes - 1)) / (remaining / (len(scores) - n_classes))


def _compute_explained_variance(scores: Array, classes: Array) -> Array:
    """The share of each standardised gene's variance that lies between the classes."""
    sizes = np.bincount(classes).astype(scores.dtype)
    return sizes @ class_centers(scores, classes) ** 2 / len(scores)


def _bin_counts(X: Array, members: Array, n_bins: int) -> Array:
    """Count genes x bins x classes, given which class (column) each sample is a member of."""
    genes = np.ascontiguousarray(X.T)
    ordered = np.sort(genes)
    below = [np.zeros((len(genes), members.shape[1]))]
    for cut in range(1, n_bins):
        # Equal values stay together, in the bin where their middle rank falls.
        target_rank = cut * len(X) / n_bins
        edge = ordered[:, [int(target_rank)]]
        under, up_to = (genes < edge) @ members, (genes <= edge) @ members
        middle = (under + up_to).sum(axis=1, keepdims=True) / 2
        below.append(np.where(middle < np.float32(target_rank), up_to, under))
    return np.diff(np.stack([*below, below[0] + members.sum(axis=0)], axis=1), axis=1)
