"""Columns of a sample sheet that predict the class without any gene. Classes count from 0."""

from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy import stats
from sklearn.tree import DecisionTreeClassifier

from kbcedu.arrays import Array
from kbcedu.evaluation.signature import MIN_STANDARD_ERRORS, SignatureEvaluation
from kbcedu.selection.confounding import find_depth_confounders
from kbcedu.selection.training_set import TrainingSet
from kbcedu.stats import SIGNIFICANCE_LEVEL
from kbcedu.stats.design import is_quantity

COLUMNS = ["column", "own_accuracy", "within_levels", "chance", "holds_within_levels"]


class Confounding(NamedTuple):
    """The `table` of `score_confounders`, the columns that are `complete` confounders of the class,
    and what `find_depth_confounders` says about the samples' `depth`.
    """

    table: pd.DataFrame
    complete: list[str]
    depth: dict[str, tuple[int, float]]


def assess_confounding(
    sheet: pd.DataFrame, training: TrainingSet, evaluation: SignatureEvaluation | None
) -> Confounding:
    """What else predicts the class, apart from the columns that name subjects."""
    sheet, classes = (
        sheet.drop(columns=[*training.group_sources], errors="ignore"),
        training.classes,
    )
    is_complete, table = find_confounders(sheet, classes), pd.DataFrame()
    if evaluation:
        table = score_confounders(
            sheet[[*is_complete]], classes, evaluation.predicted, evaluation.folds
        )
    depth = find_depth_confounders(training.X, training.prepared, classes)
    return Confounding(table, [name for name, value in is_complete.items() if value], depth)


def find_confounders(sheet: pd.DataFrame, classes: Array) -> dict[str, bool]:
    """The columns that are associated with the class, and whether each determines it.

    The tests are Kruskal-Wallis for a quantity and chi-square for a factor, with Bonferroni's
    correction. A factor of replicated levels that determines the class needs no test.
    """
    confounders = {}
    for name, column in sheet.loc[:, sheet.nunique() > 1].items():
        counts = _count_by_level(_encode_levels(column, classes), classes)
        is_complete = bool((np.count_nonzero(counts, axis=1) == 1).all())
        if is_quantity(column):
            if is_complete and column.is_unique and (column % 1 == 0).all():
                continue  # serial numbers, in a sheet that is sorted by class
            samples = [part for _, part in column.groupby(classes) if part.notna().any()]
            p = stats.kruskal(*samples, nan_policy="omit").pvalue if len(samples) > 1 else 1
        elif counts.sum(axis=1).min() > 1 and is_complete:
            p = 0
        else:
            p = stats.chi2_contingency(counts).pvalue
        if p < SIGNIFICANCE_LEVEL / sheet.shape[1]:
            confounders[str(name)] = is_complete
    return confounders


def score_confounders(
    sheet: pd.DataFrame, classes: Array, predicted: Array, folds: Array
) -> pd.DataFrame:
    """A row for each column, strongest first. `predicted` and `folds` are repeats x samples.

    `own_accuracy` is that of a decision tree on the column alone, in the same folds.
    `within_levels` is the balanced accuracy of `predicted` among samples of one level, averaged
    over the levels that have several classes. The column cannot raise it above `chance`.
    """
    rows = []
    for name, column in sheet.items():
        own = np.empty_like(predicted)
        for repeat, fold in np.ndindex(len(folds), folds.max() + 1):
            is_test = folds[repeat] == fold
            levels = _encode_levels(column, classes, ~is_test)
            counts = _count_by_level(levels, classes, ~is_test)
            # The class sizes break ties, and decide a level that the training samples lack.
            votes = counts + counts.sum(axis=0) / len(classes)
            own[repeat, is_test] = votes.argmax(axis=1)[levels[is_test]]
        within = _score_within_levels(_encode_levels(column, classes), classes, predicted)
        rows.append((name, np.mean(own == classes), *within))
    table = pd.DataFrame(rows, columns=COLUMNS)
    return table.sort_values("own_accuracy", ascending=False, kind="stable", ignore_index=True)


def _encode_levels(column: pd.Series, classes: Array, is_train: Array | None = None) -> Array:
    """A factor's levels, or the intervals of a quantity that best separate the classes."""
    if is_quantity(column):
        values = column.rank().to_numpy(float)[:, None]
        tree = DecisionTreeClassifier(max_leaf_nodes=classes.max() + 1, random_state=0)
        column = pd.Series(tree.fit(values, classes, is_train).apply(values))
    return pd.factorize(column, use_na_sentinel=False)[0]


def _count_by_level(levels: Array, classes: Array, weights: Array | float = 1.0) -> Array:
    """Levels x classes: the sum of the samples' weights."""
    counts = np.zeros((levels.max() + 1, classes.max() + 1))
    np.add.at(counts, (levels, classes), weights)
    return counts


def _score_within_levels(
    levels: Array, classes: Array, predicted: Array
) -> tuple[float, float, bool]:
    counts = _count_by_level(levels, classes)
    correct = _count_by_level(levels, classes, np.mean(predicted == classes, axis=0))
    is_mixed = np.count_nonzero(counts, axis=1) > 1
    if not is_mixed.any():
        return np.nan, np.nan, False
    counts, correct = np.where(counts > 0, counts, np.nan)[is_mixed], correct[is_mixed]
    chances = 1 / np.sum(counts > 0, axis=1)
    precisions = 1 / (chances**3 * (1 - chances) * np.nansum(1 / counts, axis=1))
    accuracy = np.average(np.nanmean(correct / counts, axis=1), weights=precisions)
    chance = np.average(chances, weights=precisions)
    return accuracy, chance, (accuracy - chance) * np.sqrt(precisions.sum()) >= MIN_STANDARD_ERRORS
