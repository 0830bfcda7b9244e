"""Carrying a signature to another platform: shared genes, other IDs, and centring the cohort."""

from dataclasses import replace

import numpy as np
import pandas as pd

from kbcedu.core.data import ExpressionData
from kbcedu.core.formatting import format_names
from kbcedu.core.messages import Message
from kbcedu.preparation import Preparer
from kbcedu.selection.alignment import Reference, translate_ids
from kbcedu.selection.discriminant import ShrunkenLDA

MIN_COHORT_SIZE = 20  # in a smaller one, the mix of classes varies too much by chance


def match_cohort(data: ExpressionData, genes: pd.Index) -> ExpressionData:
    """The cohort with its IDs spelt as in `genes`. Its symbols replace them if they match more."""
    ids, messages = translate_ids(data.X.index, genes)
    if "symbol" in data.genes:
        symbols = pd.Index(data.genes["symbol"].reindex(data.X.index).fillna("").to_numpy())
        by_symbol, notes = translate_ids(symbols.where(symbols != "", data.X.index), genes)
        if genes.isin(by_symbol).sum() > genes.isin(ids).sum():
            ids, messages = by_symbol, [Message("info", "Matched the genes by symbol"), *notes]
    return replace(data, X=data.X.set_axis(ids)).add_messages(*messages)


def keep_shared_genes(data: ExpressionData, other: ExpressionData) -> ExpressionData:
    """The rows of `data` whose genes `match_cohort` finds in `other`."""
    ids = data.X.index
    is_shared = ids.isin(match_cohort(other, ids.unique()).X.index)
    if not is_shared.any():
        raise ValueError(
            f"The cohort `shared_with` has none of these genes: its IDs are like "
            f"{format_names(other.X.index, 3)}, and these are like {format_names(ids, 3)}."
        )
    text = f"Kept the {ids[is_shared].nunique()} of {ids.nunique()} genes that the other cohort has"
    return replace(data, X=data.X[is_shared]).add_messages(Message("info", text))


def center_genes(
    table: pd.DataFrame, genes: pd.Index, model: ShrunkenLDA, reference: Reference, kind: str
) -> pd.DataFrame:
    """The cohort's `genes`, each with the mean and standard deviation that it had in training."""
    if len(table) < MIN_COHORT_SIZE:
        raise ValueError(
            f"`center_cohort=True` needs at least {MIN_COHORT_SIZE} samples, with a mix of classes "
            f"like that of the training data; this cohort has {len(table)}."
        )
    preparer = Preparer(kind=kind, merge=reference.merge, min_level=None, standardize=True)
    z_scores = preparer.fit_transform(table).reindex(columns=genes)
    return z_scores * model.deviations_ + model.priors_ @ model.centers_


def compare_correlations(genes: pd.DataFrame, model: ShrunkenLDA) -> float:
    """How well the correlations between the genes in a cohort match those that the model implies.

    It is near 0 if the genes have the wrong names, and NaN if there is no pair of them.
    """
    covariance = model.compute_total_covariance()
    expected = covariance / np.sqrt(np.outer(covariance.diagonal(), covariance.diagonal()))
    pairs = np.triu_indices(len(expected), 1)
    observed = np.nan_to_num(genes.corr().to_numpy()[pairs])
    norm = np.linalg.norm(observed) * np.linalg.norm(expected[pairs])
    return float(observed @ expected[pairs] / norm) if norm else np.nan
