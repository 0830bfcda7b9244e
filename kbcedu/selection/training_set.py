"""The samples that a signature is fitted on: their preparation, and their covariates."""

from dataclasses import dataclass
from numbers import Integral
from typing import Any

import numpy as np
import pandas as pd
from scipy.stats import false_discovery_control

from kbcedu.arrays import Array
from kbcedu.core.messages import Message
from kbcedu.core.validation import check_number, match_by_name
from kbcedu.preparation import Preparer
from kbcedu.preparation.adjustment import fit_adjustment
from kbcedu.preparation.frames import as_frame
from kbcedu.preparation.missing import mask_undetected
from kbcedu.selection.alignment import rename_duplicates
from kbcedu.selection.base import encode_classes
from kbcedu.selection.confounding import faint_genes
from kbcedu.selection.folds import MIN_CLASS_SIZE, count_independent_samples
from kbcedu.selection.groups import find_groups
from kbcedu.stats.moderated_t import compute_moderated_statistics

DEFAULT_MERGE = "max-mean"
PROTECTION_FDR = 0.05


@dataclass(frozen=True, eq=False)
class TrainingSet:
    """The training samples, with what was inferred about them before any fold.

    Attributes
    ----------
    X, prepared : samples x genes as measured; and the candidate genes on a log scale.
    preparing, messages : the `Preparer`'s options, with the inferred `kind`; and its messages.
    labels, classes : the distinct labels, and each sample's index among them.
    groups, group_sources : those of `find_groups`.
    covariates : the columns to adjust for, if any.
    """

    X: pd.DataFrame
    prepared: pd.DataFrame
    preparing: dict[str, Any]
    messages: list[Message]
    labels: Array
    classes: Array
    groups: Array
    group_sources: dict[str | None, Array]
    covariates: pd.DataFrame

    @property
    def class_sizes(self) -> pd.Series:
        """The number of independent samples, by label."""
        return pd.Series(count_independent_samples(self.classes, self.groups), self.labels)

    @property
    def can_cross_validate(self) -> bool:
        return bool(np.sum(self.class_sizes >= MIN_CLASS_SIZE) > 1)


def build_training_set(
    X: Any,
    y: Any,
    preparing: dict[str, Any] | None = None,
    sheet: pd.DataFrame | None = None,
    groups: str | None = None,
    covariates: Any = None,
) -> TrainingSet:
    """`groups` is the column of subjects in `sheet`, which has a row for each row of X."""
    table = as_frame(X)
    labels, classes = encode_classes(y, table if isinstance(X, pd.DataFrame) else table.to_numpy())
    covariates = pd.DataFrame(index=table.index) if covariates is None else covariates
    covariates = pd.DataFrame(match_by_name(covariates, table, "covariates"))
    if len(covariates) != len(table):
        raise ValueError(f"covariates has {len(covariates)} rows for {len(table)} samples.")
    if not covariates.empty:
        fit_adjustment(np.zeros((len(table), 1)), covariates, classes)  # raises if confounded
    preparer, prepared, genes = prepare_training(table, classes, preparing)
    preparing = {"merge": preparer.merge} | (preparing or {}) | {"kind": preparer.kind_}
    prepared = prepared[genes]
    sheet = pd.DataFrame(index=table.index) if sheet is None else sheet
    grouping = find_groups(prepared, classes, sheet, groups)
    return TrainingSet(
        table, prepared, preparing, preparer.messages_, labels, classes, *grouping, covariates
    )


def prepare_training(
    table: pd.DataFrame, y: Any, preparing: dict[str, Any] | None
) -> tuple[Preparer, pd.DataFrame, pd.Index]:
    """A fitted `Preparer`, the samples (rows) on its log scale, and the genes to choose from.

    `n_variable` narrows the choice, but the scale rests on all the genes. Given the classes y,
    the `faint_genes` are dropped too.
    """
    preparer = Preparer(merge=DEFAULT_MERGE).set_params(**preparing or {})
    max_count = preparer.n_variable
    check_number("n_variable", max_count, Integral, minimum=1, allowed=(None,))
    table = table if preparer.merge else rename_duplicates(table)
    preparer.set_params(standardize=False, n_variable=None)
    prepared = preparer.fit_transform(table.astype(np.float32))  # twice as fast, in every fold
    if y is not None and preparer.min_level == "auto" and preparer.kind_ != "ct":
        indexer = np.flatnonzero(~table.columns.duplicated())
        indexer = indexer[table.columns[indexer].get_indexer(prepared.columns)]
        measured = table.to_numpy()[:, indexer]
        measured = mask_undetected(measured, preparer.kind_, preparer.zeros_are_missing_)
        is_faint = faint_genes(prepared.to_numpy(), measured, pd.factorize(np.asarray(y))[0])
        if is_faint.any():
            prepared = prepared.loc[:, ~is_faint]
            text = f"Dropped {is_faint.sum()} more near the detection limit, which differs by class"
            preparer.messages_.append(Message("info", text))
    genes = prepared.columns
    if max_count is not None and max_count < len(genes):
        text = f"Chose the {max_count} most variable of {len(genes)} genes"
        preparer.messages_.append(Message("info", text))
        genes = genes[genes.isin(prepared.std().nlargest(max_count).index)]
    return preparer, prepared, genes


def compute_nuisance(X: Array, covariates: pd.DataFrame, classes: Array) -> Array:
    """The part of samples x genes X that the covariates explain.

    The class effect is protected only in genes where it is significant. Protecting all would write
    each gene's estimation error into the data, and the selector would then choose genes that
    predict the class through the covariate.
    """
    if covariates.empty:
        return np.broadcast_to(X.dtype.type(0), X.shape)
    adjusted = fit_adjustment(X, covariates).transform(X, covariates)
    p = compute_moderated_statistics(X, classes, covariates=covariates).p
    if (is_protected := false_discovery_control(p) < PROTECTION_FDR).any():
        genes = X[:, is_protected]
        adjustment = fit_adjustment(genes, covariates, classes)
        adjusted[:, is_protected] = adjustment.transform(genes, covariates)
    return X - adjusted
