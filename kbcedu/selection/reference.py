"""Learning the `Reference` that puts any sample on the scale of the training data."""

from typing import Any, Self

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator, TransformerMixin

from kbcedu.arrays import Array
from kbcedu.preparation import Preparer
from kbcedu.preparation.frames import as_frame
from kbcedu.preparation.merging import fit_merge
from kbcedu.preparation.missing import fit_imputation, impute_means, mask_undetected
from kbcedu.preparation.normalization import find_stable_genes
from kbcedu.selection.alignment import Reference, compute_spread, rename_duplicates
from kbcedu.selection.training_set import prepare_training

MAX_RANK_STEP = 0.1  # of a gene's standard deviation; coarser ranks would hide its changes


class ReferenceScale(TransformerMixin, BaseEstimator):
    """Learns a `Reference` from samples x genes, as `reference_`, and aligns samples with it.

    `prepare_training` with the options `preparing` decides the scale, and which `genes_` are kept.
    `fit_transform` imputes all missing values; `transform` leaves the uncensored ones NaN.
    """

    def __init__(self, preparing: dict[str, Any] | None = None) -> None:
        self.preparing = preparing

    def fit(self, X: Any, y: Any = None) -> Self:
        """Learn the reference from the samples in X."""
        self.fit_transform(X, y)
        return self

    def fit_transform(self, X: Any, y: Any = None) -> pd.DataFrame:
        """Learn the reference from the samples in X, and return them aligned."""
        table = as_frame(X)
        preparer, prepared, self.genes_ = prepare_training(table, y, self.preparing)
        self.reference_ = reference = _fit_reference(table, prepared, preparer)
        aligned = reference.align_samples(table)
        if np.isnan(values := aligned.to_numpy()).any():
            imputation = fit_imputation(values, str(preparer.impute or "median"))
            if preparer.floor == "auto" and imputation.is_censored.any():
                reference.censored = np.flatnonzero(imputation.is_censored).tolist()
                aligned = reference.align_samples(table)
            aligned = aligned.mask(
                aligned.isna(), pd.Series(imputation.levels, aligned.columns), axis=1
            )
        if (self.preparing or {}).get("standardize"):
            reference.units = aligned.std().replace(0, 1).tolist()
        return self._get_candidates(aligned)

    def transform(self, X: Any) -> pd.DataFrame:
        """Align more samples. Their genes are matched by name, and may lack some."""
        return self._get_candidates(self.reference_.align_samples(X))

    def _get_candidates(self, aligned: pd.DataFrame) -> pd.DataFrame:
        table = self.reference_.apply_units(aligned)
        return table if len(self.genes_) == table.shape[1] else table[self.genes_]


def _fit_reference(table: pd.DataFrame, prepared: pd.DataFrame, preparer: Preparer) -> Reference:
    """Use ranks where they are fine enough, and otherwise size factors."""
    table = table if preparer.merge else rename_duplicates(table)
    logs, sign = impute_means(prepared.to_numpy()), -1 if preparer.kind_ == "ct" else 1
    levels = pd.Series(logs.mean(axis=0, dtype=float), prepared.columns)
    reference = Reference(levels, len(levels), "values", sign, preparer.merge)
    observed = mask_undetected(table.to_numpy(), preparer.kind_, preparer.zeros_are_missing_)
    reference.has_missing = sign < 0 or bool(np.isnan(observed).any())
    # A new cohort may write as 0 what the training data left blank.
    reference.zeros_are_missing = reference.has_missing and bool(np.nanmin(observed) > 0)
    is_logged = preparer.kind_ in ("logs", "ct")
    reference.takes_log = not is_logged if preparer.log == "auto" else bool(preparer.log)
    if preparer.merge == "max-mean" and not table.columns.is_unique:
        reference.probes = _choose_probes(table.loc[:, table.columns.duplicated(False)], reference)
    if not preparer.normalize or len(levels) == 1:  # one gene would be its own size factor
        return reference
    quantiles = np.sort(logs).mean(axis=0)
    if np.diff(quantiles).mean() < MAX_RANK_STEP * np.median(logs.std(axis=0)):
        genes = levels.index.append(table.columns.difference(levels.index, sort=False))
        reference.method, reference.levels = "ranks", levels.reindex(genes)
        values = reference.extract_values(table)
        reference.levels = _compute_typical_sample(values, quantiles, genes)
    else:
        reference.method, reference.floor = "offsets", float(logs.min() - 1)
        reference.stable_genes = np.flatnonzero(find_stable_genes(logs)).tolist()
        reference.spread = compute_spread(logs) or 1.0
    return reference


def _choose_probes(repeated: pd.DataFrame, reference: Reference) -> list[list[Any]]:
    values = reference.decode_values(repeated.to_numpy())
    logs = np.log2(values.clip(0) + 1) if reference.takes_log else values
    kept = set(fit_merge(logs, repeated.columns, "max-mean").representatives)
    return [[str(name), index in kept] for index, name in enumerate(repeated.columns)]


def _compute_typical_sample(values: Array, quantiles: Array, genes: pd.Index) -> pd.Series:
    """The genes in their usual order, spread out as the `quantiles` of the kept genes are.

    The faint genes that preparation dropped come last. Without those, a gene just above the
    cut could only rise in rank, and would do so most in the noisy, shallow samples.
    """
    values, n_kept = values.astype(np.float32, copy=False), len(quantiles)
    is_used = np.fmin.reduce(values) < np.fmax.reduce(values)
    is_used[:n_kept] = True
    values = impute_means(values if is_used.all() else values[:, is_used])
    ordered = np.sort(values)
    if n_kept < values.shape[1]:
        kept_quantiles = np.sort(values[:, :n_kept]).mean(axis=0)
        quantiles = np.interp(ordered.mean(axis=0), kept_quantiles, quantiles)
    # What a shallow sample cannot detect counts as undetected in all.
    undetected = np.quantile(np.sum(ordered == ordered[:, :1], axis=1), 0.9, method="lower")
    quantiles = np.maximum(quantiles, quantiles[int(undetected) - 1])
    ranks = values.mean(axis=0).argsort(kind="stable").argsort()
    return pd.Series(quantiles[ranks], genes[is_used], dtype=float)
