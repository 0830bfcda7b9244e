"""Whether the classes differ in how their samples were measured, apart from any gene.

Matrices are samples x genes, and `classes` numbers each sample's class from 0.
"""

import numpy as np
import pandas as pd
from scipy import stats

from kbcedu.arrays import Array
from kbcedu.core.ranks import compute_medians
from kbcedu.equations.kbcgs import class_centers
from kbcedu.preparation.normalization import find_stable_genes

MIN_AUC = 0.9
MIN_SWITCH = 0.8  # two classes' rates of detection differ by more than depth can make them


def find_depth_confounders(
    X: pd.DataFrame, prepared: pd.DataFrame, classes: Array
) -> dict[str, tuple[int, float]]:
    """By measure of the raw samples X, the class that it predicts and its AUC, if it predicts one.

    The level is a sample's upper quartile over the stable genes; a gene is detected if it is
    neither missing nor at the sample's lowest value.
    """
    values, stable = X.to_numpy(), prepared.columns[find_stable_genes(prepared.to_numpy())]
    levels = X.loc[:, X.columns.isin(stable)].T.quantile(0.75, interpolation="nearest")
    measures = {
        "overall level (depth)": levels.to_numpy(),
        "share of detected genes": _compute_shares(~np.isnan(values) & ~_is_lowest(values)),
    }
    found = {name: _find_predicted_class(measure, classes) for name, measure in measures.items()}
    return {name: best for name, best in found.items() if best}


def faint_genes(logs: Array, measured: Array, classes: Array) -> Array:
    """The mask of the genes, prepared as `logs`, that would tell the classes apart by depth alone.

    Counts per million hide the depth, but a shallow sample still detects fewer genes, and measures
    the faint ones with another bias. So where the share of detected genes predicts a class, a gene
    must be well above the limit of detection in some class: twofold, or fourfold if a sample does
    not detect it. If k genes are detected in all samples, the limit is the k-th strongest gene's
    level. The strongest tenth always stays, and so does a gene that a class switches on.
    """
    is_undetected, empty_mask = _is_lowest(measured), np.zeros(logs.shape[1], bool)
    if not _find_predicted_class(_compute_shares(is_undetected), classes):
        return empty_mask
    peaks = np.fmax.reduce([compute_medians(logs[classes == c]) for c in np.unique(classes)])
    rates = is_undetected.mean(axis=0)
    undetected_level, detected_level = (
        np.nansum(peaks * weights) / weights.sum() for weights in (rates, 1 - rates)
    )
    if undetected_level > detected_level - 1:  # depth would affect the weak genes
        return empty_mask
    limit, top_decile = np.nanquantile(peaks, [np.mean(rates > 0), 0.9])
    is_switched = np.ptp(class_centers(is_undetected, classes), axis=0) > MIN_SWITCH
    return (peaks < np.minimum(limit + 1 + (rates > 0), top_decile)) & ~is_switched


def _is_lowest(values: Array) -> Array:
    return values == np.fmin.reduce(values, axis=1, keepdims=True)


def _compute_shares(mask: Array) -> Array:
    """Each sample's share of genes, in whole percent: a few genes are biology, not depth."""
    return np.mean(mask, axis=1).round(2)


def _find_predicted_class(measure: Array, classes: Array) -> tuple[int, float] | None:
    """The class that this measure best tells from the others and its AUC, if significant."""
    measure = np.nan_to_num(measure.astype(float), neginf=0, posinf=0)
    if np.ptp(measure) == 0:
        return None
    sizes = np.bincount(classes)
    others = len(classes) - sizes
    aucs = (np.bincount(classes, stats.rankdata(measure)) / sizes - (sizes + 1) / 2) / others
    best = int(np.argmax(np.abs(aucs - 0.5) * np.sqrt(sizes * others)))
    if max(aucs[best], 1 - aucs[best]) < MIN_AUC:
        return None
    p = stats.pearsonr(measure - measure[0], 1.0 * (classes == best)).pvalue
    return (best, aucs[best]) if p < 0.01 / len(sizes) else None
