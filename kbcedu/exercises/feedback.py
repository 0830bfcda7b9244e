"""The reply to a wrong function.

A diagnosis is a hypothesis about the function, given only if it holds in every trial. If none
holds, the reply is neutral: it describes one failure and names no cause.
"""

import inspect
import traceback
from collections.abc import Iterator, Mapping
from itertools import product
from types import FunctionType
from typing import Any

import numpy as np

from kbcedu.arrays import Array
from kbcedu.exercises.trials import DRAW_COUNT, Function, Trial, are_close, is_numeric, run_trial

# The indices that a faulty loop covers, and the fault that does so.
LOOP_FAULTS = [
    (slice(1), "A `return` inside a loop has this effect."),
    (slice(1, None), "A loop that starts at 1 has this effect."),
    (slice(-1), "A loop that stops one short has this effect."),
    (slice(-1, None), "An assignment after a loop, not inside it, has this effect."),
]


def diagnose_failure(
    answer: Function, trials: list[Trial], failure: Trial, mistakes: Mapping[str, Function]
) -> str | None:
    """The first diagnosis that holds in all `trials`, of which `failure` is one."""
    for diagnosis, mistake in mistakes.items():
        if all(are_close(t.actual, run_trial(mistake, t.case, t.expected).actual) for t in trials):
            return diagnosis
    diagnoses = [*_find_mistyped_parameters(answer, trials)]
    if all(is_numeric(trial.actual) for trial in trials):
        diagnoses += _find_range_errors(trials)
        diagnoses += _find_loop_faults(trials, failure)
        if all(map(_is_right_when_normalized, trials)):
            diagnoses.append("The proportions are right, but each row must be normalised to sum 1.")
    return next(iter(diagnoses), None)


def _find_mistyped_parameters(answer: Function, trials: list[Trial]) -> Iterator[str]:
    """Globals that stand for a parameter. After Run All, such a typo raises no NameError."""
    if not inspect.isfunction(answer):
        return

    def is_right_with(trial: Trial, name: str, index: int) -> bool:
        namespace = answer.__globals__ | {name: trial.case[index]}
        patched = FunctionType(answer.__code__, namespace, closure=answer.__closure__)
        return run_trial(patched, trial.case, trial.expected).is_right

    parameters = list(inspect.signature(answer).parameters)[: len(trials[0].case)]
    global_names = inspect.getclosurevars(answer).globals
    for name, (index, parameter) in product(global_names, enumerate(parameters)):
        if all(is_right_with(trial, name, index) for trial in trials):
            yield f"`{name}` is another cell's variable. Use your parameter `{parameter}` instead."


def _find_range_errors(trials: list[Trial]) -> Iterator[str]:
    """The function is right on ordinary cases, and wrong only where exp leaves the float range."""
    if not all(trial.is_right for trial in trials[:DRAW_COUNT]):
        return
    failures = [trial for trial in trials if not trial.is_right]
    for error, limit in [("overflow", "infinity above 709"), ("underflow", "0 below -745")]:
        if all(f"{error} encountered in exp" in t.warnings for t in failures):
            yield (
                f"It is right for moderate exponents, and wrong where np.exp {error}s: it returns "
                f"{limit}. In a softmax, shift each row so that its largest exponent is 0."
            )


def _find_loop_faults(trials: list[Trial], failure: Trial) -> Iterator[str]:
    """A fixed range of rows or columns is right, and the others are blank or absent."""
    nouns = {1: ["element"], 2: ["row", "column"]}.get(failure.expected.ndim, [])
    for (axis, noun), (covered, cause) in product(enumerate(nouns), LOOP_FAULTS):
        indices = np.arange(failure.expected.shape[axis])
        skipped = _format_indices(noun, np.delete(indices, covered))
        if all(_is_blank_outside(trial, axis, covered) for trial in trials):
            yield f"Never filled: {skipped} of {len(indices)}. The rest is right. {cause}"
        elif all(_is_absent_outside(trial, axis, covered) for trial in trials):
            yield f"Missing: {skipped} of {len(indices)}. The rest is right. {cause}"


def _is_blank_outside(trial: Trial, axis: int, covered: slice) -> bool:
    if trial.actual.shape != trial.expected.shape:
        return False
    actual, expected = trial.actual.swapaxes(0, axis), trial.expected.swapaxes(0, axis)
    skipped = np.delete(actual, covered, axis=0)
    # A row of zeros becomes NaN when it is normalised after the loop.
    is_blank = (skipped == 0) | np.isnan(skipped)
    return is_blank.all() and are_close(actual[covered], expected[covered])


def _is_absent_outside(trial: Trial, axis: int, covered: slice) -> bool:
    part = trial.expected[(slice(None),) * axis + (covered,)]
    return are_close(trial.actual.squeeze(), part.squeeze())


def _is_right_when_normalized(trial: Trial) -> bool:
    actual = trial.actual
    with np.errstate(all="ignore"):
        return actual.ndim == 2 and are_close(actual / abs(actual).sum(1)[:, None], trial.expected)


def describe_failure(failure: Trial, parameter_names: list[str]) -> str:
    """The neutral reply: how the result differs, the inputs by name, and both results."""
    actual = failure.actual
    if actual is None:
        return "Your function returns None. Is a `return` missing?"
    values = dict(zip(parameter_names, failure.case, strict=True)) | {"expected": failure.expected}
    if isinstance(actual, Exception):
        summary = f"It raised {type(actual).__name__}: {str(actual).strip()}"
        # The first frame is run_trial's, and the second is the student's function.
        for frame in traceback.extract_tb(actual.__traceback__)[1:2]:
            summary += f"\nin the line: {frame.line}" * bool(frame.line)
    elif is_numeric(actual):
        summary, values["yours"] = _describe_difference(actual, failure.expected), actual
    else:
        summary = f"The result is not an array of numbers: {actual!r:.200}"
    lines = [_format_value(name, value) for name, value in values.items()]
    return "\n".join([summary, "", "In this test:", *lines])


def _describe_difference(actual: Array, expected: Array) -> str:
    if expected.ndim == 0 and actual.size == 1:
        return f"The result is {actual.item():.6g}, not {expected:.6g}."
    if actual.shape != expected.shape:
        shape = expected.shape or "a single number"
        return f"The result has shape {actual.shape}, not {shape}."
    errors = abs(actual - expected)
    index = np.unravel_index(errors.argmax(), errors.shape)  # the first NaN, if there is one
    return (
        f"The largest error is at index {[*map(int, index)]}: "
        f"{actual[index]:.6g} instead of {expected[index]:.6g}."
    )


def _format_indices(noun: str, indices: Array) -> str:
    """A run of consecutive indices."""
    if len(indices) > 1:
        return f"{noun}s {indices[0]} to {indices[-1]}"
    return f"{noun} {''.join(map(str, indices))}"


def _format_value(name: str, value: Any) -> str:
    if np.ndim(value) == 0:
        return f"{name} = {float(value):.6g}"
    numbers = np.array2string(value, precision=4, suppress_small=True)
    return f"{name}, a NumPy array of shape {value.shape}:\n{numbers}"
