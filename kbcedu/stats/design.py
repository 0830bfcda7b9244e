"""What the columns of a sample sheet hold: levels, subjects, times."""

import math
from collections.abc import Sequence
from itertools import combinations

import numpy as np
import pandas as pd
from pandas.api.types import is_numeric_dtype

from kbcedu.arrays import Array
from kbcedu.core.formatting import format_names, sort_naturally

MIN_SUBJECT_COUNT = 4


def get_column(sheet: pd.DataFrame, name: str, parameter: str) -> pd.Series:
    """The column that a parameter names, or an error that lists the columns."""
    if name not in sheet:
        columns = f"The columns are {format_names(sheet, 30)}."
        hint = columns if sheet.shape[1] else "Give a sample sheet as `labels`."
        raise ValueError(f"`{parameter}={name!r}` matches no column of the samples. {hint}")
    return sheet[name]


def is_quantity(column: pd.Series) -> bool:
    """Whether it holds measurements, such as ages. The numbers of batches or doses all repeat."""
    return column.dtype.kind in "iuf" and bool(np.sum(column.value_counts() == 1) > 1)


def is_scale(column: pd.Series) -> bool:
    """Whether it has three or more numbers, which have an order: a quantity, or times or doses."""
    return is_numeric_dtype(column) and column.nunique() > 2


def get_covariates(sheet: pd.DataFrame, names: str | Sequence[str]) -> pd.DataFrame:
    """The columns that `adjust_for` names, with numbered batches as factors."""
    names = [names] if isinstance(names, str) else names
    columns = {name: get_column(sheet, name, "adjust_for") for name in names}
    columns |= {name: c.astype(object) for name, c in columns.items() if not is_quantity(c)}
    return pd.DataFrame(columns, sheet.index)


def encode_levels(column: pd.Series) -> tuple[Array, pd.Index]:
    """Each sample's level, or -1 if it is blank, and the levels' names in natural order.

    >>> codes, levels = encode_levels(pd.Series(["T10", None, "T2"]))
    >>> codes.tolist(), levels.tolist()
    ([1, -1, 0], ['T2', 'T10'])
    """
    values, is_numeric = column.dropna().unique(), column.dtype.kind in "iuf"
    levels = pd.Index(np.sort(values) if is_numeric else sort_naturally(values))
    return levels.get_indexer(column), levels.map("{:.15g}".format if is_numeric else str)


def find_subject_columns(sheet: pd.DataFrame, groups: str | None = None) -> list[str]:
    """The columns whose values may each be a subject, unless `groups` names one, or is "none".

    Such a column puts most samples into many small groups. If it holds numbers, which may be a
    measurement, another column must be constant within them. The cells of a factorial design are
    not subjects.
    """
    if groups is not None:
        is_none = groups not in sheet and groups.lower() == "none"
        return [] if is_none else [str(get_column(sheet, groups, "groups").name)]
    codes = {name: column.factorize()[0] for name, column in sheet.items() if column.nunique() > 1}
    subjects = []
    for name, own in codes.items():
        sizes = np.bincount(own[own >= 0])
        has_many_groups = len(sizes) >= max(MIN_SUBJECT_COUNT, np.sqrt(sizes.sum() / 2))
        if not (has_many_groups and sizes[sizes > 1].sum() > len(own) / 2):
            continue
        nested = pd.DataFrame({n: c for n, c in codes.items() if n != name and _is_nested(c, own)})
        if not (
            nested.empty and is_numeric_dtype(sheet[name]) or _is_factorial(nested, len(sizes))
        ):
            subjects.append(str(name))
    return subjects


def parse_times(column: pd.Series) -> tuple[Array, str]:
    """A column of times as numbers, and their unit if the cells give one.

    >>> parse_times(pd.Series(["0", "30min", "2 h"])), parse_times(pd.Series(["ZT4", "ZT16"]))
    ((array([0. , 0.5, 2. ]), 'h'), (array([ 4., 16.]), ''))
    """
    if is_numeric_dtype(column) and np.isfinite(column).all():
        return column.to_numpy(float), ""
    parts = column.astype(str).str.extract(r"^(\D*?)((?<!\w)-?\d*\.?\d+|\d*\.?\d+) ?(\D*)$")
    numbers = parts[1].astype(float)
    units = parts[2][numbers != 0]  # 0 needs none
    try:
        if numbers.isna().any():
            raise ValueError(f"{format_names(column.index[numbers.isna()], 5)} have no number")
        if parts[0].nunique() > 1 or units.nunique() > 1 and (units == "").any():
            raise ValueError(f"these differ in form: {format_names(column.unique(), 5)}")
        if units.nunique() < 2:
            return numbers.to_numpy(), "".join(units[:1])
        seconds = {unit: pd.Timedelta(f"1 {unit}").total_seconds() for unit in units.unique()}
    except ValueError as error:
        raise ValueError(
            f"`time={column.name!r}` must hold a time for each sample; {error}."
        ) from None
    unit = max(seconds, key=seconds.__getitem__)
    return (numbers * parts[2].map(seconds).fillna(0) / seconds[unit]).to_numpy(), unit


def _is_nested(codes: Array, groups: Array) -> bool:
    """Whether `codes` is known for most samples, and is constant within each group."""
    is_known = (codes >= 0) & (groups >= 0)
    code_by_group = np.zeros(groups.max() + 1, int)
    code_by_group[groups[is_known]] = codes[is_known]
    return bool(is_known.mean() > 0.5 and (code_by_group[groups] == codes)[is_known].all())


def _is_factorial(factors: pd.DataFrame, cell_count: int) -> bool:
    """Whether two or three of the columns cross completely, into `cell_count` combinations."""
    counts = {name: n for name, n in factors.nunique().items() if cell_count % n == 0}
    return any(
        math.prod(counts[name] for name in names)
        == cell_count
        == len(factors[[*names]].drop_duplicates())
        for size in (2, 3)
        for names in combinations(counts, size)
    )
