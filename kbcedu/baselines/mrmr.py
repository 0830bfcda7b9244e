"""Minimum redundancy, maximum relevance."""

import numpy as np

from kbcedu.arrays import Array, compute_z_scores, map_gene_blocks, standardize_genes
from kbcedu.baselines.univariate import compute_f_statistics
from kbcedu.selection.base import GeneSelector, score_by_order

MIN_CORRELATION = 0.001  # bounds the quotient of an irrelevant, uncorrelated gene


class MRMR(GeneSelector):
    """mRMR in Ding and Peng's FCQ form, which needs no binning.

    Each pick has the highest F statistic over mean absolute correlation with the earlier picks.
    `scores_` counts down along the picks, and then along the other genes in order of F.
    """

    def _score_genes(self, X: Array, classes: Array) -> Array:
        def score_block(genes: Array) -> Array:
            scores, spreads = standardize_genes(genes)
            return np.c_[compute_f_statistics(scores, classes), spreads]

        relevance, spreads = map_gene_blocks(score_block, X).T.copy()
        redundancy = np.zeros_like(relevance)
        quotient, picks = relevance, [relevance.argmax()]
        covariances: dict[np.intp, Array] = {}
        while len(picks) < min(self.n_genes, len(relevance)):
            if picks[-1] not in covariances:
                # Reading X is the cost, so one pass also serves the likely next picks.
                candidates = np.r_[picks[-1], np.argsort(-quotient)[: min(len(X) // 8, 15)]]
                covariances = dict(
                    zip(candidates, compute_z_scores(X[:, candidates]).T / len(X) @ X, strict=True)
                )
            redundancy += np.maximum(np.abs(covariances[picks[-1]]) / spreads, MIN_CORRELATION)
            quotient = relevance / redundancy
            quotient[picks] = -np.inf
            picks.append(quotient.argmax())
        return score_by_order(picks, relevance)
