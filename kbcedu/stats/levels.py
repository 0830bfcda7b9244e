"""Descriptions of biclusters by the groups of a sample sheet. They involve no test."""

import numpy as np
import pandas as pd

from kbcedu.arrays import Array
from kbcedu.stats.design import encode_levels

MIN_JACCARD_INDEX = 0.5


def find_design_columns(sheet: pd.DataFrame) -> list[str]:
    """The columns that have two or more groups, each with replicates."""
    sizes = {str(name): column.value_counts() for name, column in sheet.items()}
    return [name for name, counts in sizes.items() if len(counts) > 1 and counts.min() > 1]


def compute_levels(activity: pd.DataFrame, sheet: pd.DataFrame) -> pd.DataFrame:
    """Each bicluster's mean `level` in each `group` of each `column`."""
    tables = {}
    for name, column in sheet.items():
        codes, levels = encode_levels(column)
        means = activity.groupby(codes).mean().drop(-1, errors="ignore").set_axis(levels)
        tables[name] = means.T.stack()
    table = pd.concat(tables, names=["column", "bicluster", "group"]).reset_index(name="level")
    return table[["bicluster", "column", "group", "level"]]


def find_marked_levels(directions: Array, codes: Array) -> tuple[Array, Array]:
    """Which levels are up or down in each bicluster, and how well they stand for its samples.

    `directions` is biclusters x samples, of 1, -1 and 0. A level takes the direction that half of
    its samples have. The fit is a Jaccard index, of the marked samples and those of marked levels;
    up to one half it is returned as 0.

    >>> find_marked_levels(np.array([[1, 1, 0, 0], [1, 0, 1, 0]]), np.array([0, 0, 1, 1]))
    (array([[1, 0],
           [1, 1]]), array([1., 0.]))
    """
    means = pd.DataFrame(directions.T).groupby(codes).mean().drop(-1, errors="ignore").to_numpy().T
    marks = np.sign(means).astype(int) * (np.abs(means) >= 0.5)
    implied = np.where(codes >= 0, marks[:, codes], 0)
    union = np.count_nonzero(implied | directions, axis=1).clip(1)
    fit = np.sum(implied * directions > 0, axis=1) / union
    return marks, np.where(fit > MIN_JACCARD_INDEX, fit, 0)
