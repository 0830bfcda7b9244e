"""Predicted classes against the true ones."""

from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from scipy.stats import binomtest

from kbcedu.core.formatting import format_names, sort_naturally
from kbcedu.evaluation.selection import compute_accuracies


class Score(NamedTuple):
    """The binomial `test` of the accuracy, the `balanced` accuracy, and the `unknown` labels."""

    test: Any
    balanced: float
    unknown: pd.Series


def score_predictions(y: pd.Series, probabilities: pd.DataFrame) -> Score:
    """Score the most probable classes. `probabilities` has a row for each label of `y`."""
    if not (is_known := y.isin(probabilities.columns)).any():
        raise ValueError(
            f"The labels ({format_names(y.unique())}) are not the signature's classes "
            f"({format_names(probabilities.columns)}). Use the same names, or `label_column`."
        )
    true, called = y.to_numpy(), probabilities.idxmax(axis=1).to_numpy()
    test = binomtest(int(np.sum(true == called)), len(y))
    return Score(test, compute_accuracies(true, called)[1], y[~is_known])


def count_confusions(true: Any, predicted: Any) -> pd.DataFrame:
    """A row for each true class, and a column for each class that it could be called.

    >>> count_confusions(["a", "a", "b"], ["a", "b", "b"]).to_numpy().tolist()
    [['a', 1, 1], ['b', 0, 1]]
    """
    counts = pd.crosstab(np.asarray(true), np.asarray(predicted))
    names = sort_naturally(counts.index.union(counts.columns))
    counts = counts.reindex(sort_naturally(counts.index), columns=names, fill_value=0)
    table = counts.rename(columns="called {}".format)
    return table.rename_axis(index="class", columns=None).reset_index()
