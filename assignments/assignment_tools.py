"""Data and assertions for the assignments. Keep this file beside the notebook."""

import contextlib
import copy
import hashlib
import inspect
import os
from collections.abc import Callable
from pathlib import Path

import numpy as np
import sympy as sp
from numpy.typing import ArrayLike

from kbcedu.datasets import load_yeast

TERM = "first term"  # any other text gives every student new genes, and the tests new cases
CASE_COUNT = 20

# nbgrader runs a submission in autograded/<student ID>/<assignment>.
_IS_GRADING = os.environ.get("NBGRADER_EXECUTION") == "autograde"
GRADED_ID = Path.cwd().parent.name if _IS_GRADING else None

_YEAST = load_yeast()


def make_generator(key: str) -> np.random.Generator:
    """A random generator that depends only on `TERM` and `key`, on every machine."""
    digest = hashlib.sha256(f"{TERM}/{key}".encode()).digest()
    return np.random.default_rng(int.from_bytes(digest))


def sample_genes(rng: np.random.Generator, genes_per_phase: int) -> tuple[np.ndarray, np.ndarray]:
    """Random yeast genes: their z-scores, genes x 17, and their phases, numbered 0 to 4."""
    phases = _YEAST.y.cat.codes.to_numpy(dtype=int)
    # NumPy's choice() and permutation() may change between releases; sorting random() does not.
    order = rng.random(len(phases)).argsort()
    rows = np.concatenate([order[phases[order] == phase][:genes_per_phase] for phase in range(5)])
    rows = order[np.isin(order, rows)]
    return _YEAST.X.to_numpy()[rows], phases[rows]


def load_student_genes(week: int, typed_id: object = "") -> tuple[np.ndarray, np.ndarray]:
    """One student's 40 genes and their phases. During grading `typed_id` is ignored."""
    student_id = str(GRADED_ID or typed_id).strip().casefold()
    if not student_id:
        raise ValueError("STUDENT_ID is empty. Set it to the ID under which you hand in your work.")
    return sample_genes(make_generator(f"week {week}/{student_id}"), genes_per_phase=8)


def assert_close(actual: ArrayLike, expected: ArrayLike, tolerance: float = 1e-4) -> None:
    """Require the shape of `expected`, no NaN, and a relative difference within `tolerance`."""
    actual, expected = np.asarray(actual), np.asarray(expected)
    assert actual.shape == expected.shape, f"The shape is {actual.shape}, not {expected.shape}."
    np.testing.assert_allclose(
        actual.astype(float), expected, rtol=tolerance, atol=tolerance / 100, equal_nan=False
    )


def assert_matches(
    function: Callable, reference: Callable, make_arguments: Callable[[np.random.Generator], tuple]
) -> None:
    """Compare `function` with `reference` on `CASE_COUNT` generated cases."""
    rng = make_generator("cases")
    for _ in range(CASE_COUNT):
        arguments = make_arguments(rng)
        try:
            with contextlib.redirect_stdout(None):  # a print() in a loop would flood the feedback
                actual = function(*copy.deepcopy(arguments))
            assert_close(actual, reference(*arguments))
        except Exception as error:
            with np.printoptions(precision=4, threshold=60):
                names = inspect.signature(reference).parameters
                for name, value in zip(names, arguments, strict=True):
                    error.add_note(f"{name} = {value}")
            raise


def assert_expression(answer: object, symbol_names: str) -> None:
    """Require a SymPy expression that has no symbols but those in `symbol_names`."""
    assert isinstance(answer, sp.Expr), f"The answer is {answer!r}, not a SymPy expression."
    assert not answer.has(sp.oo, -sp.oo, sp.zoo), f"The answer {answer} is not finite."
    unexpected = {symbol.name for symbol in answer.free_symbols} - set(symbol_names.split())
    assert not unexpected, f"The answer has {sorted(unexpected)}; it may have only {symbol_names}."


def assert_root(answer: sp.Expr, equation: Callable, derivative_order: int = 0) -> None:
    """Require that `equation`, or a derivative, is identically 0 at first argument = `answer`.

    The other arguments are real symbols, matched with those of `answer` by name.
    """
    names = list(inspect.signature(equation).parameters)
    assert_expression(answer, " ".join(names[1:]))
    symbols = {name: sp.Symbol(name, real=True) for name in names}
    answer = answer.xreplace({symbol: symbols[symbol.name] for symbol in answer.free_symbols})
    unknown = symbols[names[0]]
    residual = sp.diff(equation(**symbols), unknown, derivative_order)
    residual = sp.simplify(residual.subs(unknown, sp.nsimplify(answer, rational=True)))
    assert residual == 0, f"Substituting the answer leaves {residual}, not 0."


def assert_stationary(answer: sp.Expr, objective: Callable) -> None:
    """Require that the derivative of `objective` in its first argument is 0 at `answer`."""
    assert_root(answer, objective, derivative_order=1)
