"""The order of all genes, by a signature's selector and by the moderated statistics."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from kbcedu.arrays import Array
from kbcedu.core.formatting import sort_naturally
from kbcedu.evaluation.signature import SignatureEvaluation
from kbcedu.selection.kbcgs import KBCGS
from kbcedu.selection.training_set import TrainingSet, compute_nuisance
from kbcedu.stats.moderated_t import compute_moderated_statistics


@dataclass(frozen=True)
class Ranking:
    """The result of `rank_genes`.

    Attributes
    ----------
    X, table : the adjusted samples x genes, and a row for each gene; both best first.
    t_lists : the genes by falling moderated t: "genes", and of many classes "class_1" and so on.
    estimator, parameters : the name and the settings of what ranked them.
    """

    X: pd.DataFrame
    table: pd.DataFrame
    t_lists: dict[str, pd.Series]
    estimator: str
    parameters: dict[str, Any]


def rank_genes(
    training: TrainingSet, evaluation: SignatureEvaluation | None, count: int
) -> Ranking:
    """Rank by the signature's selector or, without an `evaluation`, by the moderated F."""
    X, classes, labels = training.prepared, training.classes, training.labels
    statistics = compute_moderated_statistics(X, classes, training.groups, training.covariates)
    t = pd.DataFrame(statistics.t.T, X.columns, labels)
    lists = {"genes": t.iloc[:, -1]}
    if len(labels) > 2:
        lists["genes"] = t.max(axis=1).where(t.max(axis=1) >= -t.min(axis=1), t.min(axis=1))
        lists |= {f"class_{i}": t[label] for i, label in enumerate(sort_naturally(labels), 1)}
    order, name, parameters = (
        np.argsort(-statistics.f, kind="stable"),
        "ModeratedF",
        {"n_genes": count},
    )
    if selector := evaluation and evaluation.signature.selector_:
        order, name, parameters = selector.order_, type(selector).__name__, selector.get_params()
    X = (X - compute_nuisance(X.to_numpy(), training.covariates, classes)).iloc[:, order]
    table = pd.DataFrame({"rank": np.arange(X.shape[1]) + 1, "gene": X.columns})
    table["selected"] = table["rank"] <= count
    table["relevance"] = KBCGS(delta=0).fit(X.to_numpy(), classes).scores_
    table["highest_in"] = X.groupby(labels[classes]).mean().idxmax().to_numpy()
    if evaluation:
        table["share_of_folds"] = table["gene"].map(evaluation.frequencies).fillna(0)
    return Ranking(X, table, {key: _break_ties(t) for key, t in lists.items()}, name, parameters)


def _break_ties(values: pd.Series) -> pd.Series:
    """The values in falling order. GSEA refuses ties, so the sixth decimal keeps their order."""
    values, offsets = values.sort_values(ascending=False, kind="stable"), np.arange(len(values))
    untied: Array = np.minimum.accumulate(np.round(values.to_numpy() * 1e6) + offsets) - offsets
    return pd.Series(untied / 1e6, values.index)
