"""The steps of preparation, as a function and as a transformer."""

from dataclasses import replace
from numbers import Integral
from typing import Any, Literal, Self

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.utils import Tags
from sklearn.utils.validation import check_is_fitted

from kbcedu.arrays import Array
from kbcedu.core.messages import Message
from kbcedu.core.validation import check_choice, check_number
from kbcedu.preparation import kinds, steps
from kbcedu.preparation.frames import as_frame
from kbcedu.preparation.merging import MERGE_METHODS

type Auto = Literal["auto"]
STEPS = (
    steps.invert_logs,
    steps.mask_undetected,
    steps.drop_uninformative_genes,
    steps.divide_by_size_factors,
    steps.estimate_resolutions,
    steps.drop_weak_genes,
    steps.apply_log,
    steps.align_samples,
    steps.weight_sparse_samples,
    steps.equalize_bounds,
    steps.drop_incomplete_genes,
    steps.merge_genes,
    steps.impute_missing,
    steps.regress_covariates,
    steps.keep_variable_genes,
    steps.standardize_genes,
)
_CHOICES = {
    "kind": ("auto", *kinds.KINDS),
    "normalize": ("auto", True, False),
    "log": ("auto", True, False),
    "merge": (*MERGE_METHODS, False),
    "impute": ("median", "mean", False),
}


def prepare(X: Any, *, verbose: bool = True, **options: Any) -> pd.DataFrame:
    """Return a prepared copy of a genes x samples matrix. `options` are those of `Preparer`.

    The steps taken are printed, and kept in ``attrs["steps"]``.

    >>> X = pd.DataFrame([[-1, 1, None], [2, 2, 2], [0.5, 0, 1]], index=["a", "b", "c"])
    >>> prepare(X).index.tolist()
    The values look like logarithms or z-scores
    Dropped 1 constant or unmeasured gene(s)
    Filled in 1 missing value(s) with each gene's median
    Standardized each gene to mean 0 and standard deviation 1
    Kept 2 of 3 genes, in 3 samples
    ['a', 'c']
    """
    preparer = Preparer(**options)
    prepared = preparer.fit_transform(as_frame(X).T).T
    prepared.attrs = {**getattr(X, "attrs", {}), "steps": preparer.steps_}
    if verbose:
        print(*preparer.steps_, sep="\n")
    return prepared


class Preparer(TransformerMixin, BaseEstimator):
    """The steps of `prepare` as a transformer of samples x genes, to be fitted inside folds.

    `transform` treats each sample on its own, by what `fit` learnt.

    Parameters
    ----------
    kind : What the values are, one of `KINDS`. It decides every other "auto".
    max_missing : Drop genes that lack more than this share of their values. "auto" is 0.5, but
        keeps a gene that has three values if the others lie below the detection limit.
    drop_constant : Drop genes that never vary.
    normalize : Divide each sample by its size factor, and align the logged samples' levels and
        scales. "auto" does so where the samples differ significantly.
    min_level : Drop genes that never reach this level at a shallow depth; None keeps them, and
        those at the detection floor.
    log : Take log2.
    floor, pseudocount : Before the log, raise lower values to `floor` and add `pseudocount`.
        An automatic floor also deals with values at the limits of detection.
    merge : Join repeated genes by their "mean" or "median", or keep the one of highest mean with
        "max-mean"; False keeps them apart.
    impute : Fill in the gene's "median" or "mean", or the detection limit; False leaves NaN.
    n_variable : Keep only this many genes, those of highest variance.
    standardize : Give each gene mean 0 and standard deviation 1.

    Attributes
    ----------
    kind_ : What the values were taken to be.
    zeros_are_missing_ : Whether 0 was taken to mean "not detected".
    depths_ : Each sample's size factor, relative to the median.
    messages_, steps_ : A `Message` on each step taken and each doubt, and the same as text.
    """

    def __init__(
        self,
        *,
        kind: str = "auto",
        max_missing: float | Auto = "auto",
        drop_constant: bool = True,
        normalize: bool | Auto = "auto",
        min_level: float | Auto | None = "auto",
        log: bool | Auto = "auto",
        floor: float | Auto = "auto",
        pseudocount: float | Auto = "auto",
        merge: str | bool = "mean",
        impute: str | bool = "median",
        n_variable: int | None = None,
        standardize: bool = True,
    ) -> None:
        self.kind, self.max_missing, self.drop_constant = kind, max_missing, drop_constant
        self.normalize, self.min_level = normalize, min_level
        self.log, self.floor, self.pseudocount = log, floor, pseudocount
        self.merge, self.impute = merge, impute
        self.n_variable, self.standardize = n_variable, standardize

    def fit(self, X: Any, y: Any = None) -> Self:
        """Learn every step from the samples in X."""
        self.fit_transform(X)
        return self

    def fit_transform(self, X: Any, y: Any = None, covariates: Any = None) -> pd.DataFrame:
        """Learn every step from the samples in X, and return them prepared.

        A table of `covariates` is regressed out of these samples, but not out of later ones.
        """
        self._check_options()
        table = as_frame(X)
        kind = kinds.infer_kind(table.to_numpy()) if self.kind == "auto" else self.kind
        ones = np.ones(len(table))
        data = steps.Stage(table.to_numpy(), table.columns, table.index, kind, ones, 0 * ones)
        data = replace(data, covariates=covariates)
        verb = "look like" if self.kind == "auto" else "are"
        messages, self._transforms = [Message("info", f"The values {verb} {kinds.KINDS[kind]}")], []
        for fit_step in STEPS:
            for step in list(fit_step(data, self)):
                data = replace(replace(data, X=step.transform(data.X)), **step.changes)
                self._transforms.append(step.transform)
                messages.append(Message(step.level, step.message))
        summary = f"Kept {len(data.genes)} of {table.shape[1]} genes, in {len(table)} samples"
        self.messages_ = [m for m in messages if m.text] + [Message("info", summary)]
        self.steps_ = list(map(str, self.messages_))
        self.kind_, self.depths_ = kind, data.depths
        self.zeros_are_missing_ = data.zeros_are_missing
        self.n_features_in_, self._genes_in, self._genes = table.shape[1], table.columns, data.genes
        return self._build_frame(data.X, table)

    def transform(self, X: Any) -> pd.DataFrame:
        """Prepare more samples with the same genes."""
        check_is_fitted(self)
        table = as_frame(X)
        if table.shape[1] != self.n_features_in_:
            raise ValueError(
                f"X has {table.shape[1]} features, but Preparer is expecting "
                f"{self.n_features_in_} features as input: the genes seen by fit, in their order."
            )
        named = not any(isinstance(g, pd.RangeIndex) for g in (self._genes_in, table.columns))
        if named and not table.columns.equals(self._genes_in):
            raise ValueError("X must have the genes seen by fit, in their order.")
        values = table.to_numpy()
        for transform in self._transforms:
            values = transform(values)
        return self._build_frame(values, table)

    def get_feature_names_out(self, input_features: Any = None) -> Array:
        """The names of the genes that are left."""
        check_is_fitted(self)
        return self._genes.astype(str).to_numpy(dtype=object)

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = tags.input_tags.sparse = True
        tags.transformer_tags.preserves_dtype = []  # it does, but in a DataFrame
        return tags

    def _build_frame(self, values: Array, table: pd.DataFrame) -> pd.DataFrame:
        is_input = np.may_share_memory(values, table.to_numpy())
        return pd.DataFrame(values, table.index, self._genes, copy=is_input)

    def _check_options(self) -> None:
        for name, choices in _CHOICES.items():
            check_choice(name, getattr(self, name), choices)
        check_number("max_missing", self.max_missing, minimum=0, allowed=("auto",))
        check_number("min_level", self.min_level, minimum=0, allowed=("auto", None))
        check_number("floor", self.floor, minimum=0, allowed=("auto",))
        check_number("pseudocount", self.pseudocount, minimum=0, allowed=("auto",))
        check_number("n_variable", self.n_variable, Integral, minimum=1, allowed=(None,))
