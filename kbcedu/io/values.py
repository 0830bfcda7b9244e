"""From cells to numbers, and what a missing value is."""

from dataclasses import replace

import numpy as np
import pandas as pd

from kbcedu.arrays import Array
from kbcedu.core.data import ExpressionData
from kbcedu.io.options import ReadOptions
from kbcedu.io.tables import MISSING, format_cells, is_number

MISSING_CODES = [999, 9999, -999, -9999]


def convert_to_numbers(cells: pd.DataFrame) -> Array:
    """The cells as floats, with NaN for any word."""
    try:
        return cells.to_numpy(float)
    except ValueError, TypeError:
        return cells.apply(pd.to_numeric, errors="coerce").to_numpy(float)


def is_whole(values: Array) -> Array:
    """Which columns have no fractions."""
    return ~np.any(np.isfinite(values) & (values != np.round(values)), axis=0)


def convert_values(data: ExpressionData, options: ReadOptions) -> ExpressionData:
    """The matrix as floats. A word is an error, and 999 far above all fractions is missing."""
    values = np.require(convert_to_numbers(data.X), requirements="W")
    for j in np.flatnonzero([dtype.kind not in "iuf" for dtype in data.X.dtypes]):
        words = format_cells(data.X.iloc[np.isnan(values[:, j]), j])
        words = words[~words.isin([*MISSING, *options.missing])]
        if len(words):
            # One word makes pandas leave its whole column as text, numbers with commas included.
            gene, word = min(words.items(), key=lambda item: bool(is_number(item[1])))
            hint = f"Set `missing={[word]}` or `decimal`, or exclude it with `columns`."
            raise ValueError(f"{word!r} of {gene!r} in {words.name!r} is no number. {hint}")
    extremes = [extreme.reduce(values, None, initial=0) for extreme in (np.fmin, np.fmax)]
    for code in np.intersect1d(extremes, MISSING_CODES):
        others = np.abs(values[~np.isin(values, MISSING_CODES)])
        if not is_whole(others) and abs(code) > 5 * np.nanmax(others):
            values[values == code] = np.nan
            data = data.add_info(f"Read {code:g} as a missing value")
    return replace(data, X=pd.DataFrame(values, *data.X.axes, copy=False))
