"""Normalization of the samples (rows) of a samples x genes matrix to a reference."""

from dataclasses import dataclass

import numpy as np
from scipy import stats

from kbcedu.arrays import Array, split_blocks
from kbcedu.core.ranks import compute_means, compute_medians, replace_by_rank
from kbcedu.preparation.bounds import find_values_at_bounds
from kbcedu.preparation.summaries import compute_variances, sample_genes


@dataclass(frozen=True)
class Alignment:
    """Each sample's line through the reference: logs = offset + scale x level.

    Attributes
    ----------
    genes : the indices of the stable genes.
    levels : their mean logged values.
    has_scales : whether the samples' ranges differ. If not, every scale is 1.
    """

    genes: Array
    levels: Array
    has_scales: bool = False

    def compute_parameters(self, stable_logs: Array) -> tuple[Array, Array]:
        """Each sample's offset at the mean level and its scale, from the columns `genes`."""
        centered, scales = self.levels - self.levels.mean(), np.ones(len(stable_logs))
        if self.has_scales:
            residuals = stable_logs - self.levels
            residuals -= compute_means(residuals.T)[:, None]
            slopes = np.nansum(residuals * centered, axis=1) / (centered @ centered or 1)
            scales = np.clip(1 + slopes, 0.5, 2)  # a failed sample has a slope near 0
        expected = self.levels.mean() + np.outer(scales, centered)
        return compute_offsets(stable_logs, expected), scales

    def transform(self, logs: Array) -> Array:
        """The samples with offset 0 and scale 1."""
        offsets, scales = self.compute_parameters(logs[:, self.genes])
        aligned = logs - (offsets + self.levels.mean()).astype(logs.dtype)[:, None]
        aligned /= scales[:, None]
        aligned += self.levels.mean()
        return aligned


def fit_alignment(logs: Array, *, force: bool = False) -> Alignment | None:
    """Fit offsets, and scales, as far as each significantly steadies the least variable genes.

    `force` fits the offsets in any case. None means that the samples are to stay as they are.
    """
    genes = sample_genes(logs)
    genes = genes[find_measurable_genes(logs[:, genes])]
    if not len(genes):
        return None
    values = aligned = baseline = logs[:, genes]
    chosen = None
    # Unequal scales make the extreme genes seem unstable, so the scales are fitted twice.
    for has_scales in (False, True, True):
        stable = np.flatnonzero(find_stable_genes(aligned))
        levels = compute_means(values[:, stable])
        aligned = Alignment(stable, levels, has_scales).transform(values)
        if not (has_scales or force or _is_shared(compute_means((values - aligned).T), values)):
            return None
        if _has_lower_variance(aligned, baseline) or (force and not has_scales):
            chosen = Alignment(genes[stable], levels, has_scales)
            baseline = baseline if has_scales else aligned
        elif has_scales:
            break
    return chosen


def find_measurable_genes(logs: Array) -> Array:
    """The mask of the genes that are seldom censored; none, if they are under a tenth of all."""
    is_measurable = find_values_at_bounds(logs).mean(axis=0) <= 0.1
    if is_measurable.mean() < 0.1:
        return np.zeros_like(is_measurable)
    missing_counts = np.isnan(logs).sum(axis=0)
    return is_measurable & (missing_counts <= np.median(missing_counts[is_measurable]))


def find_stable_genes(logs: Array) -> Array:
    """The mask of the genes that vary little once the samples' offsets are removed.

    A median over all genes would be biased where many change in one direction.
    """
    residuals, is_stable = logs - compute_means(logs), np.ones(logs.shape[1], bool)
    for _ in range(2):
        offsets = compute_offsets(residuals[:, is_stable], 0)
        variances = compute_variances(residuals - offsets[:, None])
        is_stable = variances <= 1.5 * np.nanmedian(variances)
    return is_stable


def compute_offsets(logs: Array, levels: Array | float) -> Array:
    """Each sample's median difference from the genes' reference `levels`: its log size factor."""
    return np.nan_to_num(compute_medians((logs - levels).T))


def _is_shared(offsets: Array, logs: Array) -> bool:
    """Whether nearly all genes follow the offsets, as with loading. If not, a majority changed."""
    offsets = (offsets - offsets.mean())[:, None]
    variance = max(float(offsets.var()), 1e-30)
    slopes = compute_means((logs - compute_means(logs)) * offsets) / variance
    errors = np.sqrt(compute_variances(logs - slopes * offsets) / variance / len(logs))
    return bool(np.mean((abs(slopes) < 0.3) & (1 - slopes > 2.5 * errors)) < 0.15)


def _has_lower_variance(after: Array, before: Array) -> bool:
    """An F test of one parameter a sample, on the quarter of the genes that vary least in each."""
    gene_count, df = after.shape[1] // 4, len(after) - 1
    if gene_count < 3 or not df:
        return False
    reduced, full = (np.sort(compute_variances(X))[:gene_count].sum() for X in (after, before))
    critical = stats.f.isf(0.001, df, df * (gene_count - 2))
    return bool((full - reduced) * (gene_count - 2) > critical * reduced)


def fit_size_factors(X: Array) -> Alignment | None:
    """The reference of unlogged samples: stable genes without zeros, as in DESeq2.

    It is None for sparse data, in which such genes hold under half of the total.
    """
    genes = sample_genes(X)
    sampled = X[:, genes].clip(0)
    is_positive = np.mean(sampled == 0, axis=0) <= 0.1
    if np.nansum(sampled[:, is_positive]) <= np.nansum(sampled) / 2:
        return None
    logs = _log_positive(sampled[:, is_positive])
    is_stable = find_stable_genes(logs)
    return Alignment(genes[is_positive][is_stable], compute_means(logs[:, is_stable]))


def compute_size_factors(X: Array, reference: Alignment | None) -> Array:
    """Each sample's median ratio to the `reference`, or its total if there is none."""
    if reference is None:
        return X.sum(axis=1, where=X > 0, dtype=float).clip(np.finfo(np.float32).eps)
    return 2 ** compute_offsets(_log_positive(X[:, reference.genes]), reference.levels)


def compute_precision_weights(logs: Array, floor: float) -> Array:
    """A weight for each sample of sparse counts, from the number of genes above the `floor`.

    This power of it grows about as the root of the depth, by which Pearson residuals are scaled.
    """
    return (1 + np.sum(logs > floor, axis=1, keepdims=True)) ** 1.25


def normalize_quantiles(X: Array, levels: Array) -> Array:
    """Give each sample's k-th highest value the k-th highest of the genes' reference `levels`.

    A missing value stays missing, and its gene's level is left out for that sample.

    >>> normalize_quantiles(np.array([[30, 10, 20], [5, np.nan, 7]]), np.array([1.0, 2, 4]))
    array([[ 4.,  1.,  2.],
           [ 1., nan,  4.]])
    """
    if (is_observed := ~np.isnan(X)).all():
        quantiles = np.sort(levels)
        return np.vstack([replace_by_rank(X[rows], quantiles) for rows in split_blocks(*X.shape)])
    normalized = np.full(X.shape, np.nan, levels.dtype)
    for row in np.flatnonzero(is_observed.any(axis=1)):
        genes = is_observed[row]
        normalized[row, genes] = replace_by_rank(X[None, row, genes], np.sort(levels[genes]))
    return normalized


def _log_positive(X: Array) -> Array:
    return np.log2(np.where(X > 0, X, np.nan))
