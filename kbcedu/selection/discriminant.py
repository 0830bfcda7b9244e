"""The classifier of a signature."""

from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin

from kbcedu.arrays import Array
from kbcedu.equations.kbcgs import class_centers
from kbcedu.selection.calibration import Calibration

PRIOR_SAMPLE_COUNT = 150


class ShrunkenLDA(ClassifierMixin, BaseEstimator):
    r"""Linear discriminant analysis for few samples, on genes that share a unit such as log2.

    The p genes' covariance inside the classes, S, is pulled towards that of independent genes
    (Friedman 1989), as if 150 + p more samples had shown that. Each of those has the geometric
    mean of its own variance, which a few samples measure badly, and the genes' average, v.

    .. math:: \Sigma = (1 - \lambda) S + \lambda \, \mathrm{diag} \sqrt{v S_{kk}}, \quad
        \lambda = \frac{150 + p}{150 + p + n - C}

    That counts correlated genes too often, so the scores are divided by a temperature of
    :math:`1 + \lambda \sqrt{p}` before they become probabilities. `Signature` replaces that
    `calibration_` by one that is fitted on held-out samples.

    >>> ShrunkenLDA().fit([[1], [2], [8], [9]], list("aabb")).predict([[3], [7]]).tolist()
    ['a', 'b']
    """

    def fit(self, X: Any, y: Any, nuisance: Array | None = None) -> Self:
        """Learn `classes_`, `priors_`, `centers_`, `covariance_`, `deviations_`, `calibration_`.

        `nuisance` is the part of X that covariates explain. It is kept out of the centres and is
        added to the covariance unshrunk, so that new samples need no covariates.
        """
        self.deviations_ = np.std(np.asarray(X, float), axis=0)
        X = np.asarray(X, float) - (0 if nuisance is None else nuisance)
        n, p = X.shape
        self.classes_, classes = np.unique(y, return_inverse=True)
        self.priors_, self.centers_ = np.bincount(classes) / n, class_centers(X, classes)
        residuals, df = X - self.centers_[classes], n - len(self.classes_)
        within = residuals.T @ residuals / max(df, 1)
        average = max(np.trace(within) / p, 1e-6 * X.var(axis=0).mean()) or 1.0
        variances = np.maximum(within.diagonal(), average / 100)  # no gene is free of noise
        shrinkage = (PRIOR_SAMPLE_COUNT + p) / (PRIOR_SAMPLE_COUNT + p + df)
        target = np.diag(np.sqrt(average * variances))
        self.covariance_ = (1 - shrinkage) * within + shrinkage * target
        if nuisance is not None:
            self.covariance_ += np.cov(nuisance, rowvar=False, dtype=float)
        self.calibration_ = Calibration(float(1 + shrinkage * np.sqrt(p)))
        return self

    def compute_total_covariance(self) -> Array:
        """The genes' covariance within the classes plus that between them."""
        offsets = self.centers_ - self.priors_ @ self.centers_
        return self.covariance_ + offsets.T * self.priors_ @ offsets

    def compute_scores(self, X: Any) -> tuple[Array, Array]:
        """The log posteriors up to a constant, samples x classes; and each sample's distance.

        That is the Mahalanobis distance from the nearest class, in standard deviations a gene.
        A gene that is NaN is marginalised out.
        """
        X = np.asarray(X, float)
        is_observed, squares = ~np.isnan(X), np.empty((len(X), len(self.classes_)))
        for pattern in {row.tobytes(): row for row in is_observed}.values():
            samples = (is_observed == pattern).all(axis=1)
            precision = np.linalg.inv(self.covariance_[np.ix_(pattern, pattern)])
            differences = X[np.ix_(samples, pattern)] - self.centers_[:, None, pattern]
            squares[samples] = np.sum(differences @ precision * differences, axis=2).T
        distances = np.sqrt(squares.min(axis=1) / is_observed.sum(axis=1).clip(1))
        return np.log(self.priors_) - squares / 2, distances

    def predict_proba(self, X: Any) -> Array:
        """Each class's probability."""
        return self.calibration_.compute_probabilities(self.compute_scores(X)[0], self.priors_)

    def predict(self, X: Any) -> Array:
        """The most probable class."""
        return self.classes_[self.predict_proba(X).argmax(axis=1)]
