"""A wrong answer is rejected, and a diagnosis is true whenever it is given."""

import ast
import inspect
import math
import re
from copy import deepcopy
from itertools import chain

import numpy as np
import pytest
import sympy
from scipy.special import softmax
from scipy.stats import zscore

from kbcedu.exercises import EXERCISES, get_feedback
from kbcedu.exercises.checking import Formula, normalize_sum
from kbcedu.exercises.trials import are_close, run_trial

FORMULAS = {name: value for name, value in EXERCISES.items() if isinstance(value, Formula)}
NEUTRAL_REPLY = re.compile(r"In this test:|returns None|changed its input")
OPERATORS = [ast.Add, ast.Sub, ast.Mult, ast.Div, ast.Pow]
COMPARISONS = [ast.Eq, ast.NotEq, ast.Lt, ast.LtE, ast.Gt, ast.GtE]
SIMILAR_FUNCTIONS = [
    {"sum", "mean", "min", "max", "std", "var", "prod"},
    {"exp", "exp2", "log", "log2", "log10", "log1p", "sqrt", "abs"},
    {"nanmedian", "nanmean", "nanmin", "nanmax", "median"},
]


def generate_replacements(node, inputs):
    """Everything that a student might write instead of one node."""
    match node:
        case ast.BinOp(left, _, right):
            yield from (ast.BinOp(left, operator(), right) for operator in OPERATORS)
            yield from (left, right, ast.BinOp(right, node.op, left))
        case ast.Compare(left, _, right):
            yield from (ast.Compare(left, [comparison()], right) for comparison in COMPARISONS)
        case ast.UnaryOp(_, operand):
            yield operand
        case ast.Constant(bool(value)):
            yield ast.Constant(not value)
        case ast.Constant(int(value) | float(value)):
            yield from map(ast.Constant, (value + 1, value - 1, 2 * value, value / 10, None))
        case ast.Name(name, ast.Load()) if name in inputs:
            yield from (ast.Name(other, ast.Load()) for other in inputs)
            yield from map(ast.Constant, range(1, 6))
            yield ast.Call(ast.Name("abs", ast.Load()), [node], [])
        case ast.Attribute(value, name):
            yield value
            others = sorted(
                other for group in SIMILAR_FUNCTIONS if name in group for other in group
            )
            yield from (ast.Attribute(value, other, ast.Load()) for other in others)
        case ast.Call(function, arguments, keywords):
            yield from (*arguments, ast.Call(function, arguments, keywords[1:]))
            yield from (ast.Call(function, arguments, []), getattr(function, "value", function))
        case ast.Subscript(value):
            yield value


def generate_mutants(function):
    """The source and the function of each change to one node of `function`."""
    tree = ast.parse(inspect.getsource(function))
    body = [node for statement in tree.body[0].body for node in ast.walk(statement)]
    for node in body:
        for replacement in generate_replacements(
            node, list(inspect.signature(function).parameters)
        ):
            # deepcopy takes what its memo holds for an object instead of a copy of it.
            code, names = (
                ast.unparse(deepcopy(tree, {id(node): replacement})),
                dict(function.__globals__),
            )
            exec(code, names)
            yield code, names[function.__name__]


def call_function(function, case):
    return run_trial(function, case, 0).actual


def assert_diagnosis_is_true(diagnosis, answer, exercise):
    """Check the claim of `diagnosis` on cases that the checker has not seen."""
    ordinary_cases, *edge_cases = exercise.draw_cases(seed=1)
    results = [(call_function(answer, case), exercise.solution(*case)) for case in ordinary_cases]
    if mistake := exercise.mistakes.get(diagnosis):
        # A mistake that ordinary cases do not expose is compared on the edge cases too.
        is_exposed = not all(are_close(*pair) for pair in results)
        for case in ordinary_cases if is_exposed else chain(ordinary_cases, *edge_cases):
            assert are_close(call_function(answer, case), call_function(mistake, case))
    elif "normalised" in diagnosis:
        assert all(are_close(normalize_sum(actual), expected) for actual, expected in results)
    elif "np.exp" in diagnosis:
        error = "over" if "overflows" in diagnosis else "under"
        assert all(are_close(*pair) for pair in results)
        case = next(
            case
            for case in chain(*edge_cases)
            if not are_close(call_function(answer, case), exercise.solution(*case))
        )
        with np.errstate(all="ignore", **{error: "raise"}), pytest.raises(FloatingPointError):
            answer(*case)
    else:
        pytest.fail(f"The mutants have no loop and no global, but got: {diagnosis}")


@pytest.mark.filterwarnings("ignore::SyntaxWarning")
@pytest.mark.parametrize("name", FORMULAS)
def test_mutants_are_rejected_with_a_true_diagnosis_or_none(name):
    exercise = FORMULAS[name]
    unseen_cases = [case for seed in (1, 2, 3) for case in chain(*exercise.draw_cases(seed))]
    rejected_count = 0
    for code, mutant in dict(generate_mutants(exercise.solution)).items():
        is_right, message = exercise.check_answer(mutant)
        rejected_count += not is_right
        print(code)  # pytest shows it if an assertion fails
        if is_right:
            for case in unseen_cases:  # one part in a million is a harmless guard
                actual, expected = call_function(mutant, case), exercise.solution(*case)
                np.testing.assert_allclose(actual, expected, rtol=2e-6, atol=1e-9)
        elif not NEUTRAL_REPLY.search(message):
            assert_diagnosis_is_true(message.removeprefix("Not yet. "), mutant, exercise)
    assert rejected_count > 0


def make_loop(solution, axis, get_indices, fill_value=0):
    """The solution, copied by a loop along `axis` that covers only `get_indices(length)`."""

    def copy_in_loop(*arguments):
        expected = np.asarray(solution(*arguments), dtype=float)
        result = np.full_like(expected, fill_value)
        for index in get_indices(expected.shape[axis]):
            result.swapaxes(0, axis)[index] = expected.swapaxes(0, axis)[index]
        return result

    return copy_in_loop


LOOPS = {
    "`return` inside": lambda length: [0],
    "starts at 1": lambda length: range(1, length),
    "stops one short": lambda length: range(length - 1),
    "after a loop": lambda length: [length - 1],
}
AXES = [
    (name, axis)
    for name, exercise in FORMULAS.items()
    for axis in range(np.ndim(exercise.solution(*exercise.draw_cases()[0][0])))
]


@pytest.mark.parametrize(("name", "axis"), AXES)
def test_a_loop_fault_is_named_with_the_indices_that_it_skips(name, axis):
    exercise = FORMULAS[name]
    for cause, get_indices in LOOPS.items():
        message = get_feedback(name, make_loop(exercise.solution, axis, get_indices)).message
        match = re.search(r"Never filled: (\w+) (\d+)(?: to (\d+))? of (\d+)", message)
        assert match and cause in message, message
        noun, first, last, length = match.groups()
        skipped = set(range(int(length))) - set(get_indices(int(length)))
        assert skipped == set(range(int(first), int(last or first) + 1))
        assert noun.startswith("column") == (axis == 1)
        # Wrong values are not blank ones.
        wrong = make_loop(exercise.solution, axis, get_indices, fill_value=7)
        assert NEUTRAL_REPLY.search(get_feedback(name, wrong).message)


def center_in_place(E):
    E -= E.mean(axis=1, keepdims=True)
    return E / E.std(axis=1, keepdims=True)


def return_inside_loop(D, delta):
    W = np.zeros_like(D)
    for k in range(len(D)):
        W[k] = np.exp(-D[k] / delta) / np.exp(-D[k] / delta).sum()
        return W
    return None


def normalize_after_short_loop(d, alpha):
    powers = np.zeros_like(d)
    for i in range(1, len(d)):
        powers[i] = d[i] ** (1 / (1 - alpha))
    return normalize_sum(powers)


def guard_denominator(D, delta):
    powers = np.exp(-D / delta)
    return powers / (powers.sum(axis=1, keepdims=True) + 1e-12)


def evaluate_in_notebook(code):
    """The value of `code` among the variables that other cells have left."""
    return eval(code, {"np": np, "o": sympy.Symbol("o"), "K": 5, "EPS": 1e-9})


@pytest.mark.parametrize(
    ("name", "answer", "pattern"),
    [
        ("kbc_weights", return_inside_loop, r"Never filled: rows? 1.*`return` inside"),
        ("scad_memberships", normalize_after_short_loop, "Never filled: row 0 of"),
        ("z_scores", lambda E: zscore(E[0]), r"Missing: rows? 1"),
        ("z_scores", lambda E: [zscore(row) for row in E[1:]], "Missing: row 0 of"),
        ("kbc_weights", lambda D, d: np.exp(-D / d), "normalised"),
        ("kbc_weights", lambda D, d: np.exp(-D / d) / np.exp(-D / d).sum(), "normalised"),
        ("kbc_weights", lambda D, d: np.exp(-D / d) / np.exp(-D / d).sum(0), "Wrong axis"),
        ("kbc_weights", lambda D, d: normalize_sum(np.exp(-D / d)), "underflows"),
        ("kbc_weights", lambda D, d: normalize_sum(np.exp(-D / d) + 1e-12), "underflows"),
        ("kbc_weights", lambda D, d: normalize_sum(np.exp((D.min() - D) / d)), "underflows"),
        ("kbc_weights", guard_denominator, "underflows"),
        ("kbc_weights", lambda D, d: normalize_sum(np.exp((D[:, :1] - D) / d)), "overflows"),
        ("balanced_weights", lambda D, n, d: guard_denominator(D / n[:, None], d), "underflows"),
        ("z_scores", evaluate_in_notebook("lambda E: (E - E.mean(0)) / (E.std(0) + EPS)"), "axis"),
        ("one_vs_rest", evaluate_in_notebook("lambda p, k: 1 - 2 * (1 - p) / K"), "`K`.*`k`"),
        ("z_scores", center_in_place, "changed its input"),
        ("z_scores", lambda E: None, "`return` missing"),
        ("z_scores", 3, "function itself"),
        ("large_beta", "equal", 'one of "a", "b", "c"'),
    ],
)
def test_typical_mistakes_are_diagnosed(name, answer, pattern):
    is_right, message = get_feedback(name, answer)
    assert not is_right and re.search(pattern, message), message


@pytest.mark.parametrize(
    ("name", "answer", "pattern"),
    [
        ("scad_centers", lambda E, U, a: (U**a).T * E, r"ValueError.*in the line: .*\.T \* E"),
        ("z_scores", lambda E: E.mean(1), r"has shape \(\d,\), not \(\d, \d\)"),
        ("z_scores", lambda E: zscore(E, 1) + 0.001, r"error is at index \[\d, \d\]"),
        ("z_scores", lambda E: "E - m", "not an array of numbers: 'E - m'"),
        ("z_scores", evaluate_in_notebook("lambda E: E / (E.std(0) + EPS)"), "largest error"),
        ("label_cost", evaluate_in_notebook("lambda n: n.sum() * o"), r"numbers: [\d.]+\*o"),
        ("gene_cost", lambda e, o, w: w * (e - o) ** 2, "not a single number"),
        ("one_vs_rest", lambda plain, K: plain, "plain = .*K = .*expected = .*yours = "),
        ("kernel_distance", lambda x, v, s: math.exp(x - v), "TypeError.*x, a NumPy array"),
        # exp underflows here too, but the guard is what is wrong.
        ("kbc_weights", lambda D, d: softmax(-D / (d + 1e-5), axis=1), "largest error"),
    ],
)
def test_other_mistakes_get_the_facts_and_no_cause(name, answer, pattern):
    is_right, message = get_feedback(name, answer)
    assert not is_right and "In this test:" in message and re.search(pattern, message, re.S)
    assert not re.search(r"EPS|axis|underflow|sum\b", message.partition("in the line")[0])
