"""Inference of what the values of a samples x genes matrix are."""

import numpy as np
from scipy import stats

from kbcedu.arrays import Array
from kbcedu.core.ranks import compute_medians
from kbcedu.preparation.summaries import sample_genes

KINDS = {
    "counts": "counts or whole-number intensities",
    "abundances": "unlogged abundances, such as TPM or intensities",
    "intensities": "raw intensities with negative values",
    "ratios": "unlogged ratios",
    "logs": "logarithms or z-scores",
    "ct": "qPCR Ct values, which are negated so that more is higher",
}
LOGGED_KINDS = ("logs", "ct")
MAX_LOG = 64  # no measurement reaches 2 ** 64
AMBIGUOUS_RATIOS = (0.4, 0.7)  # in is_unlogged; chosen on panels drawn from the embedded sets
MIN_ZERO_SHARE = 0.02  # logged TPM with fewer zeros has too few low counts to need undoing
CT_RANGE = (15, 40)
MAX_PLATE_SIZE = 384


def infer_kind(X: Array) -> str:
    """Which of `KINDS` the values are. Raise ValueError where two kinds remain possible.

    >>> counts = np.array([[0.0, 3, 12, 950], [1, 5, 20, 700]])
    >>> infer_kind(counts), infer_kind(np.log2(counts + 1))
    ('counts', 'logs')
    """
    nonzero = _mask_zeros(sampled := X[:, sample_genes(X)])
    if len(values := nonzero[~np.isnan(nonzero)]) < 2:
        return "logs"
    # Distinct values are counted, so that a code for "missing", such as 999, is not large.
    is_large = len(np.unique(values[values > MAX_LOG])) > max(1, len(values) / 1000)
    low, median, high = np.quantile(values, [0.02, 0.5, 0.995])
    if values.min() < 0:
        return "intensities" if is_large and high - median > 2 * (median - low) else "logs"
    # Estimated counts, as from Salmon or RSEM, are whole only for genes with unique reads.
    whole_share, has_zeros = np.mean(values % 1 == 0), bool((sampled == 0).any())
    is_whole = whole_share == 1 or (whole_share > 0.25 and has_zeros and is_large)
    if is_whole and (has_zeros or values.max() > 25):
        return "abundances" if has_undetected_zeros(X, "abundances") else "counts"
    if find_log_base(X):
        return "logs"
    if is_large or (has_zeros and _has_equal_totals(X, 1e-5)):
        return "abundances"
    nonzero[nonzero > MAX_LOG] = np.nan
    nonzero = nonzero[:, ~np.isnan(nonzero).all(axis=0)]
    levels = compute_medians(nonzero)
    spreads = compute_medians(abs(nonzero - levels))
    if not has_zeros and np.median(abs(np.log2(levels))) < 0.3:
        return "ratios"
    typical = np.median(values[values > values.min()]) if np.ptp(values) else median  # off a floor
    if is_unlogged(levels, spreads, typical):
        return "abundances"
    if is_possibly_ct(levels, spreads, np.isnan(nonzero).sum(axis=0)):
        raise ValueError(
            "The values could be qPCR Ct values, where lower means more, or logarithms, where "
            "higher means more. Give `kind='ct'` or `kind='logs'`."
        )
    return "logs"


def is_unlogged(levels: Array, spreads: Array, typical: float) -> bool:
    """Whether the genes' spreads grow with their levels. Raise ValueError if that is unclear.

    Unlogged, the strongest genes vary by about the `typical` value, and logged by a small part of
    it. Among genes of similar levels it takes a regression to see the growth.
    """
    strongest = levels.argsort()[-max(3, len(levels) // 20) :]
    top_level, ratio = np.median(levels[strongest]), np.median(spreads[strongest]) / typical
    if ratio > AMBIGUOUS_RATIOS[1]:
        return True
    if levels.max() < 2 * typical:
        return False  # over so narrow a range the log is nearly linear
    upper = levels > top_level / 3  # logs, too, vary less as they near a floor
    if spreads[upper].all() and len(np.unique(levels[upper])) > 3:
        fit = stats.linregress(np.log(levels[upper]), np.log(spreads[upper]))
        if fit.slope > max(0.75, 2.5 * fit.stderr):
            return True
    if ratio > AMBIGUOUS_RATIOS[0]:
        raise ValueError(
            "The values could be logarithms or small unlogged abundances. "
            "Give `kind='logs'` or `kind='abundances'`."
        )
    return False


def is_possibly_ct(levels: Array, spreads: Array, missing_counts: Array) -> bool:
    """Whether logged genes lie in `CT_RANGE`, and nothing shows that higher means more.

    Weak genes are noisy and go undetected. If neither shows, a plate's size leaves the doubt.
    """
    if not CT_RANGE[0] < np.median(levels) < CT_RANGE[1] or _is_rising(-levels, missing_counts):
        return False
    return len(levels) <= MAX_PLATE_SIZE or _is_rising(levels, spreads + missing_counts)


def has_undetected_zeros(X: Array, kind: str) -> bool:
    """Whether 0 lies far below every measured value, and so stands for "not detected".

    Sparse counts per million have such a gap too, but there a sample's lowest value is tied.
    """
    if kind == "counts" or X.all():
        return False
    measured = _mask_zeros(X[:, sample_genes(X)])
    lowest = np.fmin.reduce(measured, axis=1, keepdims=True)
    is_distant = np.fmin.reduce(lowest, None) > (1 if kind in LOGGED_KINDS else MAX_LOG)
    return bool(is_distant and (kind == "ct" or np.median(np.sum(measured == lowest, axis=1)) <= 1))


def find_log_base(X: Array) -> tuple[float, str] | None:
    """The base and the kind of x, if the values are log(x + 1) of counts or of scaled counts.

    >>> find_log_base(np.log10(1 + np.array([[0, 1, 1, 2, 3, 4, 9]] * 2)).round(3))
    (10, 'counts')
    """
    if np.fmin.reduce(X, None) != 0 or np.fmax.reduce(X, None) > MAX_LOG:
        return None
    for base in (2, np.e, 10):
        unlogged = np.expm1(X[:20] * np.log(base), dtype=float)
        read_values = np.array([_find_read_value(sample) for sample in unlogged])
        if np.mean(abs(read_values - 1) < 0.015) > 0.5:
            return base, "counts"
        # A read worth under 0.1 cannot be told from the steps of rounding.
        if np.median(read_values) > 0.1 or _has_equal_totals(unlogged, 0.01):
            return (base, "abundances") if np.mean(X == 0) > MIN_ZERO_SHARE else None
    return None


def _mask_zeros(X: Array) -> Array:
    return np.where(np.isfinite(X) & (X != 0), X, np.nan)


def _find_read_value(sample: Array) -> float:
    """The commonest positive value, if many of the next are its multiples; otherwise 0."""
    values, counts = np.unique(sample[sample > 1e-9], return_counts=True)
    if not len(values):
        return 0
    reads = values / values[counts.argmax()]
    is_small, is_whole = (reads > 1.5) & (reads < 4.5), np.isclose(reads, reads.round(), rtol=0.015)
    is_lattice = counts[is_small & is_whole].sum() > max(2, counts[is_small].sum() / 4)
    return values[counts.argmax()] if is_lattice else 0


def _has_equal_totals(X: Array, tolerance: float) -> bool:
    """Whether the samples were scaled to one total. Equal maxima show quantile normalization."""
    totals = X.sum(axis=1, dtype=float)
    return bool(np.ptp(totals) < tolerance * totals.mean() and np.ptp(X.max(axis=1)))


def _is_rising(x: Array, y: Array) -> bool:
    if np.ptp(x) == 0 or np.ptp(y) == 0:
        return False
    trend = stats.spearmanr(x, y)
    return bool(trend.statistic > 0.5 and trend.pvalue < 0.001)
