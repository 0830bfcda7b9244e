"""Checks of matrices and parameters, whose errors name the cause."""

from collections.abc import Collection
from numbers import Real
from typing import Any

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator
from sklearn.utils.validation import validate_data

from kbcedu.arrays import Array


def check_matrix(estimator: BaseEstimator, X: Any, *, gene_axis: int, reset: bool = True) -> Array:
    """Return X as a finite float matrix, without copying it; float32 stays float32.

    `gene_axis` is 0 where genes are rows (biclustering) and 1 where they are columns (selection).
    """
    floats, given = [np.float64, np.float32], X
    if isinstance(X, pd.DataFrame) and not X.columns.is_unique:  # scikit-learn refuses these
        if gene_axis == 1:
            repeated = ", ".join(map(str, X.columns[X.columns.duplicated()].unique()[:5]))
            raise ValueError(f"X repeats gene names: {repeated}. kbcedu.prepare merges them.")
        given = X.to_numpy()
    try:
        values = validate_data(estimator, given, reset=reset, dtype=floats, ensure_all_finite=False)
    except ValueError as error:
        if "string" not in str(error):
            raise
        table = pd.DataFrame(X)
        is_text = (table.apply(pd.to_numeric, errors="coerce").isna() & table.notna()).to_numpy()
        if not is_text.any():
            raise
        raise ValueError(
            f"X holds text, such as {str(table.to_numpy()[is_text][0])!r}, "
            f"{_format_genes(X, is_text, gene_axis)}. Move names to the index and drop annotation, "
            "or read the file with kbcedu.read_expression."
        ) from None
    with np.errstate(all="ignore"):
        if np.isfinite(values.sum()):
            return values
    for test, cause, hint in (
        (np.isnan, "NaN (missing values)", "kbcedu.prepare fills them in"),
        (np.isinf, "infinity", "the logarithm of 0 is the usual cause"),
    ):
        if (found := test(values)).any():
            raise ValueError(f"X holds {cause} {_format_genes(X, found, gene_axis)}; {hint}.")
    return values


def compute_finite_squares(X: Array) -> Array:
    """Each column's sum of squares. Raise if together they overflow X's type."""
    squares = np.einsum("ij,ij->j", X, X, dtype=float)
    if not squares.sum() < np.finfo(X.dtype).max:
        raise ValueError(f"The squares of X overflow {X.dtype}. Scale X down, or take logs.")
    return squares


def check_number(
    name: str, value: Any, kind: type = Real, *, minimum: float, allowed: Any = ()
) -> None:
    """Raise unless `value` is in `allowed`, or is a finite `kind` of at least `minimum`."""
    if isinstance(value, str | None) and value in allowed:
        return
    number: Any = value if isinstance(value, kind) else np.nan
    if not minimum <= number < np.inf:
        expected = f"a {'' if kind is Real else 'whole '}number >= {minimum}"
        raise ValueError(
            f"{name} must be {' or '.join([expected, *map(repr, allowed)])}, not {value!r}."
        )


def check_choice(name: str, value: Any, choices: Collection[Any]) -> None:
    """Raise unless `value` is one of `choices`."""
    if value not in list(choices):
        raise ValueError(f"{name} must be {' or '.join(map(repr, choices))}, not {value!r}.")


def check_positive(name: str, value: Any) -> None:
    """Raise unless `value` is a finite number above 0."""
    if not (isinstance(value, Real) and 0 < float(value) < np.inf):
        raise ValueError(f"{name} must be a number > 0, not {value!r}.")


def match_by_name(values: Any, reference: Any, name: str = "y") -> Any:
    """`values` in the order of `reference`'s rows, where both are pandas objects with names.

    Anything else is returned as it is, and goes by position. `reference` may be an Index, and
    `name` is what an error calls `values`.

    >>> match_by_name(pd.Series({"b": 2, "c": 3, "a": 1}), pd.Index(["a", "b"])).tolist()
    [1, 2]
    """
    given, expected = _get_row_names(values), _get_row_names(reference)
    if given is None or expected is None or given.equals(expected):
        return values
    by_position = f"To match by position, pass {name}.to_numpy()."
    if _is_unnamed(given) or _is_unnamed(expected):
        if len(given) == len(expected) and given.isin(expected).all():
            raise ValueError(
                f"{name} has the same row numbers in another order, which may be names or "
                f"positions. To match by name, sort both with sort_index(). {by_position}"
            )
        return values
    for names, problem in (
        (expected[~expected.isin(given)], "lacks"),
        (given[given.duplicated() & given.isin(expected)].unique(), "repeats"),
    ):
        if len(names):
            raise ValueError(
                f"{name} is matched by name, but {problem} {len(names)} of the names, such as "
                f"{', '.join(map(str, names[:5]))}. {by_position}"
            )
    return values.loc[expected]


def _get_row_names(table: Any) -> pd.Index | None:
    names = table.index if isinstance(table, pd.Series | pd.DataFrame) else table
    return names if isinstance(names, pd.Index) else None


def _is_unnamed(names: pd.Index) -> bool:
    """Whether these are just the numbers that pandas gives to rows without names."""
    return names.equals(pd.RangeIndex(len(names)))


def _format_genes(X: Any, found: Array, gene_axis: int) -> str:
    positions = np.flatnonzero(found.any(axis=1 - gene_axis))
    if isinstance(X, pd.DataFrame):
        names = [str(name) for name in X.axes[gene_axis][positions[:5]]]
    else:
        names = [f"{('row', 'column')[gene_axis]} {position}" for position in positions[:5]]
    return f"in {len(positions)} gene(s): {', '.join(names)}{', ...' * (len(positions) > 5)}"
