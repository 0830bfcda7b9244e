"""Baselines that weight the genes jointly, as a linear classifier does."""

import numpy as np
from sklearn.linear_model import MultiTaskElasticNet
from sklearn.svm import SVC

from kbcedu.arrays import Array, compute_z_scores
from kbcedu.core.validation import check_positive
from kbcedu.selection.base import GeneSelector, score_by_order

HALVING_THRESHOLD = 200


class SVMRFE(GeneSelector):
    """Recursive feature elimination (Guyon et al. 2002) with a linear SVM on z-scores.

    Each round drops the genes of least squared weight: half of them while over 200 are left, and
    then a tenth. `scores_` counts down from the last gene left.
    """

    def _score_genes(self, X: Array, classes: Array) -> Array:
        scaled, order, remaining = compute_z_scores(X), np.arange(X.shape[1]), X.shape[1]
        while remaining > 1:
            svm = SVC(kernel="linear").fit(scaled[:, order[:remaining]], classes)
            order[:remaining] = order[np.argsort(-np.sum(svm.coef_**2, axis=0), kind="stable")]
            remaining = int(remaining * (0.5 if remaining > HALVING_THRESHOLD else 0.9))
        return score_by_order(order, X[0])


class ElasticNet(GeneSelector):
    """An elastic net (Zou and Hastie 2005) from z-scores to the indicators of the classes.

    A gene enters for all classes or for none. `penalty` is a fraction of the smallest one that
    excludes every gene, and `l1_ratio` the lasso's part in it. The genes that enter rank by the
    size of their coefficients, and the others by how near they came to entering.
    """

    def __init__(self, n_genes: int = 50, *, penalty: float = 0.2, l1_ratio: float = 0.5) -> None:
        self.n_genes = n_genes
        self.penalty = penalty
        self.l1_ratio = l1_ratio

    def _score_genes(self, X: Array, classes: Array) -> Array:
        check_positive("penalty", self.penalty)
        check_positive("l1_ratio", self.l1_ratio)
        scaled = compute_z_scores(X)
        targets = compute_z_scores(np.eye(classes.max() + 1, dtype=X.dtype)[classes])

        def compute_gradient_norms(residuals: Array) -> Array:
            return np.linalg.norm(residuals.T @ scaled, axis=0) / len(X)

        alpha = self.penalty * float(compute_gradient_norms(targets).max()) / self.l1_ratio
        net = MultiTaskElasticNet(alpha, l1_ratio=self.l1_ratio, fit_intercept=False)
        # At the optimum a gene's gradient is the lasso's threshold plus the ridge's multiple of its
        # coefficient, or else under the threshold. So one number ranks both kinds.
        return compute_gradient_norms(targets - net.fit(scaled, targets).predict(scaled))


class AllGenes(GeneSelector):
    """No selection: it keeps every gene, whatever `n_genes` is."""

    def _score_genes(self, X: Array, classes: Array) -> Array:
        return np.zeros_like(X[0])

    def _get_support_mask(self) -> Array:
        return np.ones_like(super()._get_support_mask())
