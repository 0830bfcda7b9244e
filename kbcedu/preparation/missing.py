"""Missing values in a samples x genes matrix: which are left-censored, and their imputation."""

from dataclasses import dataclass

import numpy as np
from scipy import special, stats

from kbcedu.arrays import Array, map_gene_blocks
from kbcedu.core.ranks import compute_means, compute_medians
from kbcedu.preparation.kinds import MAX_LOG
from kbcedu.preparation.summaries import has_gene_levels, sample_genes


@dataclass(frozen=True)
class Imputation:
    """What replaces each gene's missing values.

    Attributes
    ----------
    levels : each gene's median or mean.
    is_censored : the genes whose missing values lie below the sample's detection limit.
    """

    levels: Array
    is_censored: Array

    def transform(self, X: Array) -> Array:
        """Impute the gene's level or, where it is censored, the detection limit if that is less."""
        missing_mask = np.isnan(X)
        if not missing_mask.any():
            return X
        imputed = np.where(missing_mask, self.levels.astype(X.dtype), X)
        if (censored_mask := missing_mask & self.is_censored).any():
            limits = compute_detection_limits(censored_mask, self.levels)[:, None]
            np.minimum(imputed, limits, out=imputed, where=censored_mask)
        return imputed


def fit_imputation(X: Array, statistic: str = "median") -> Imputation:
    """Fit the imputation of aligned, logged values. Every gene needs an observed value."""
    levels = map_gene_blocks(compute_medians if statistic == "median" else compute_means, X)
    return Imputation(levels, find_censored_genes(X))


def impute_means(values: Array) -> Array:
    """The values with each NaN or infinity replaced by its gene's mean."""
    if np.isfinite(values).all():
        return values
    observed = np.where(np.isinf(values), np.nan, values)
    means = np.fmax(compute_means(observed), np.nanmin(observed))  # the minimum for an empty gene
    return np.where(np.isnan(observed), means, observed)


def find_censored_genes(logs: Array) -> Array:
    """The mask of the genes that lack more values than random dropout explains, at an FDR of 5%.

    The dropout rate is that of the stronger half of the genes, less those that are censored.
    Log ratios have no detection limit, so none of their genes is.
    """
    counts, sample_count = np.isnan(logs).sum(axis=0), len(logs)
    if not counts.any() or not has_gene_levels(logs):
        return np.zeros(len(counts), bool)
    levels = map_gene_blocks(compute_means, logs)
    is_strong = levels >= np.nanmedian(levels)
    is_censored = counts > np.median(counts[is_strong]) + 1
    for _ in range(3):
        dropouts = counts[is_strong & ~is_censored]
        rate = (dropouts.sum() + 1) / (len(dropouts) * sample_count + 1)
        p_values = stats.binom.sf(counts - 1, sample_count, rate)
        is_censored = stats.false_discovery_control(p_values) < 0.05
    return is_censored


def compute_detection_limits(missing_mask: Array, levels: Array) -> Array:
    """For each sample, the level at which a logistic curve expects half the genes to be missing.

    Where the curve does not fall, the limit is twofold below the weakest gene.
    """
    genes = sample_genes(levels[None])
    center, deviation = levels.mean(), levels.std() or 1
    design = np.c_[np.ones(len(genes)), (levels[genes] - center) / deviation]
    outer_products = np.einsum("gi,gj->gij", design, design)
    coefficients, penalty = np.zeros((len(missing_mask), 2)), 0.1  # finite for a sharp limit too
    for _ in range(10):  # Newton's method
        p = special.expit(coefficients @ design.T)
        gradients = (missing_mask[:, genes] - p) @ design - penalty * coefficients
        hessians = np.tensordot(p * (1 - p), outer_products, 1) + penalty * np.eye(2)
        coefficients += np.linalg.solve(hessians, gradients[..., None])[..., 0]
    intercepts, slopes = coefficients.T
    limits = center - deviation * intercepts / np.minimum(slopes, -1e-9)
    return np.maximum(limits, levels.min() - 1)


def mask_undetected(X: Array, kind: str, zeros_are_missing: bool) -> Array:
    """X with NaN for each code for "not measured": 0 if so given, infinity, and a Ct of 999."""
    undetected_mask = np.isinf(X)
    if zeros_are_missing:
        undetected_mask |= X == 0
    if kind == "ct":
        undetected_mask |= X > MAX_LOG
    return np.where(undetected_mask, np.nan, X) if undetected_mask.any() else X
