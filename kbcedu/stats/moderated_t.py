"""limma's moderated t and F with a variance trend (Smyth 2004), for logged values."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from scipy import stats
from scipy.interpolate import CubicSpline
from scipy.linalg import orth
from scipy.optimize import brentq
from scipy.special import digamma, polygamma

from kbcedu.arrays import Array, one_hot

MAX_PRIOR_DF = 1e9  # stands for infinity


@dataclass(frozen=True)
class ModeratedStatistics:
    """The tests of every gene.

    Attributes
    ----------
    t : classes x genes, each class against the other samples.
    f, p : each gene's test of any difference between the classes.
    """

    t: Array
    f: Array
    p: Array


def compute_moderated_statistics(
    X: Any, classes: Array, groups: Array | None = None, covariates: pd.DataFrame | None = None
) -> ModeratedStatistics:
    """Test each gene (column) of X for differences between `classes`, which count from 0.

    The samples of one of the `groups` and one class are replicates, and are averaged. If most
    groups span classes, as pairs do, they are blocks of the linear model, like the `covariates`.
    A covariate that determines the classes gives statistics of 0.

    >>> X = np.array([[1.0, 5.0], [3.0, 7.0], [9.0, 4.0], [11.0, 6.0]])
    >>> compute_moderated_statistics(X, np.array([0, 0, 1, 1])).t[1].round(1).tolist()
    [4.2, -0.5]
    """
    values, indicators = np.asarray(X, float), one_hot(classes, classes.max() + 1)
    nuisance = np.c_[np.ones(len(values)), _encode_covariates(covariates, len(values))]
    if groups is not None:
        values, indicators, nuisance = _apply_groups(values, indicators, nuisance, groups)
    # By the Frisch-Waugh theorem, the nuisance terms can be projected out first.
    basis = orth(nuisance, rcond=1e-10)
    residuals, projected = (A - basis @ (basis.T @ A) for A in (values, indicators))
    U, singular_values, Vt = np.linalg.svd(projected, full_matrices=False)
    class_df = int(np.sum(singular_values > 1e-8))
    residual_df = len(values) - basis.shape[1] - class_df
    if min(class_df, residual_df) < 1:
        zeros = np.zeros((indicators.shape[1], values.shape[1]))
        return ModeratedStatistics(zeros, zeros[0], zeros[0] + 1)
    U, solver = U[:, :class_df], Vt[:class_df].T / singular_values[:class_df]
    effects = U.T @ residuals
    squares = np.sum((residuals - U @ effects) ** 2, axis=0)
    variances, prior_df = moderate_variances(squares / residual_df, residual_df, values.mean(0))

    sizes = indicators.sum(axis=0)
    contrasts = (np.eye(len(sizes)) * sizes.sum() - sizes) / (sizes.sum() - sizes)[:, None] @ solver
    norms = np.linalg.norm(contrasts, axis=1, keepdims=True).clip(1e-12)
    f = np.sum(effects**2, axis=0) / class_df / variances
    p = stats.f.sf(f, class_df, residual_df + prior_df)
    return ModeratedStatistics(contrasts / norms @ effects / np.sqrt(variances), f, p)


def moderate_variances(variances: Array, df: int, means: Array) -> tuple[Array, float]:
    r"""Each gene's variance, shrunk towards that of genes of the same mean; and d0.

    .. math:: \tilde s^2 = \frac{d_0 s_0^2 + d s^2}{d_0 + d}

    A gene has d = `df` degrees of freedom. The log of the prior's :math:`s_0^2` is a natural spline
    in the mean, and :math:`d_0` accounts for the scatter about it that exceeds sampling error.
    """
    logs = np.log(variances.clip(1e-5 * (np.median(variances) or 1))) - _compute_log_bias(df)
    basis = _build_spline_basis(means)
    trend = basis @ np.linalg.lstsq(basis, logs)[0]
    scatter = np.sum((logs - trend) ** 2) / max(len(logs) - basis.shape[1], 1)
    excess, prior_df = scatter - polygamma(1, df / 2), MAX_PRIOR_DF
    if excess > polygamma(1, prior_df / 2):
        prior_df = brentq(lambda d: polygamma(1, d / 2) - excess, 1e-6, prior_df, maxiter=500)
    prior = np.exp(trend + _compute_log_bias(prior_df))
    return (prior_df * prior + df * variances) / (prior_df + df), prior_df


def _build_spline_basis(means: Array) -> Array:
    """A natural cubic spline with as many knots as limma gives it, at quantiles of the means."""
    knot_count = 1 + np.searchsorted([3, 6, 30], len(means), "right")
    knots = np.unique(np.quantile(means, np.linspace(0, 1, knot_count)))
    if len(knots) == 1:
        return np.ones((len(means), 1))
    return CubicSpline(knots, np.eye(len(knots)), bc_type="natural")(means)


def _compute_log_bias(df: float) -> float:
    """The expected log of a variance estimate, less the log of the true variance."""
    return digamma(df / 2) - np.log(df / 2)


def _encode_covariates(covariates: pd.DataFrame | None, sample_count: int) -> Array:
    if covariates is None or covariates.empty:
        return np.empty((sample_count, 0))
    design = pd.get_dummies(covariates, dtype=float).astype(float)
    return ((design - design.mean()) / design.std()).fillna(0).to_numpy()


def _apply_groups(
    values: Array, indicators: Array, nuisance: Array, groups: Array
) -> tuple[Array, Array, Array]:
    """Average replicates and add blocks, each unless no residual degree of freedom would remain."""
    cells, cell_indices = np.unique(
        np.c_[groups, indicators.argmax(1)], axis=0, return_inverse=True
    )
    if len(values) > len(cells) > indicators.shape[1] + np.linalg.matrix_rank(nuisance) - 1:
        weights = one_hot(cell_indices, len(cells)).T / np.bincount(cell_indices)[:, None]
        values, indicators, nuisance = weights @ values, weights @ indicators, weights @ nuisance
        groups = cells[:, 0]
    is_paired = np.bincount(cells[:, 0])[cells[:, 0]] > 1
    if is_paired.mean() > 0.5:
        blocked = np.c_[nuisance, one_hot(groups, groups.max() + 1)]
        if np.linalg.matrix_rank(np.c_[blocked, indicators]) < len(values):
            nuisance = blocked
    return values, indicators, nuisance
