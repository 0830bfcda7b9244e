"""Calling a student's function on one test case, and comparing the result."""

import warnings
from collections.abc import Callable
from copy import deepcopy
from dataclasses import dataclass
from typing import Any

import numpy as np

from kbcedu.arrays import Array

type Function = Callable[..., Any]
type Case = tuple[Any, ...]

DRAW_COUNT = 10  # of each kind of case
# Wide enough for a guard such as + 1e-6 against division by 0.
RELATIVE_TOLERANCE, ABSOLUTE_TOLERANCE = 1e-4, 1e-5


@dataclass
class Trial:
    """One call. `actual` is an array of floats, another return value, or the exception raised."""

    case: Case
    expected: Array
    actual: Any
    warnings: set[str]
    has_modified_input: bool

    @property
    def is_right(self) -> bool:
        return are_close(self.actual, self.expected)


def run_trial(function: Function, case: Case, expected: Any) -> Trial:
    arguments = deepcopy(case)
    with warnings.catch_warnings(action="always", record=True) as caught, np.errstate(all="warn"):
        try:
            actual = _convert_to_floats(function(*arguments))
        except Exception as error:  # reported to the student, whatever its type
            actual = error
    messages = {str(warning.message) for warning in caught}
    has_modified_input = not all(map(are_close, arguments, case, strict=True))
    return Trial(case, np.asarray(expected, dtype=float), actual, messages, has_modified_input)


def is_numeric(value: Any) -> bool:
    return isinstance(value, np.ndarray | np.number | int | float)


def are_close(actual: Any, expected: Any) -> bool:
    """Whether both are numeric, of one shape, and equal within the tolerance."""
    if not (is_numeric(actual) and is_numeric(expected)):
        return False
    is_scalar = np.ndim(expected) == 0 and np.size(actual) == 1
    return (is_scalar or np.shape(actual) == np.shape(expected)) and np.allclose(
        actual, expected, RELATIVE_TOLERANCE, ABSOLUTE_TOLERANCE, equal_nan=True
    )


def _convert_to_floats(result: Any) -> Any:
    if result is None:
        return None
    try:
        return np.asarray(result, dtype=float)
    except TypeError, ValueError:
        return result.tolist() if isinstance(result, np.ndarray) else result
