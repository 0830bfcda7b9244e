"""The biclustering equations take the integer arrays that a student types."""

import inspect

import numpy as np
import pytest

from kbcedu.equations import balanced, evidence, kbc, mixture, msr, scad

E = np.array([[2, 5, 3], [1, 0, 4], [7, 7, 2], [3, 1, 1]])
U = np.array([[1, 0], [0, 1], [1, 0], [0, 1]])
D = np.array([[2, 5, 3], [4, 1, 9]])
W = np.array([[1, 0, 0], [0, 1, 0]])
ARGUMENTS = {
    **dict.fromkeys(["E", "B", "G", "Z", "E2"], E),
    **dict.fromkeys(["U", "V"], U),
    **dict.fromkeys(["O", "D", "S", "means", "variances"], D),
    **dict.fromkeys(["A", "costs", "dissimilarities"], E[:, :2] + 1),
    **dict.fromkeys(["sizes", "lambdas"], np.array([2, 2])),
    **dict.fromkeys(["alpha", "beta", "delta", "power", "temperature", "multiplier", "n"], 2),
    **dict.fromkeys(["background", "misfit_per_gene", "n_genes"], 9),
    "W": W,
    "w": W[0],
    "R": np.array([E, -E]),
    "dispersions": D,
    "rows": U.T > 0,
    "columns": D > 2,
    "conditions": W[0] > 0,
    "deviations": np.array([[1, -1], [1, 1]]),
    "gene_effects": E[:, 0],
    "condition_effects": E[0],
    "mixture": mixture.parameters(E, U),
}
OTHER_SHAPES = {
    kbc.bicluster_lagrangian: {"D": D[0]},
    balanced.tight_conditions: {"dispersions": D[0]},
    msr.node_scores: {"R": E},
}
FUNCTIONS = [
    pytest.param(function, id=f"{module.__name__}.{name}")
    for module in (balanced, evidence, kbc, mixture, msr, scad)
    for name, function in inspect.getmembers(module, inspect.isfunction)
    if function.__module__ == module.__name__ and name[0] != "_"
]


@pytest.mark.parametrize("function", FUNCTIONS)
def test_integer_input_equals_float_input(function):
    known = ARGUMENTS | OTHER_SHAPES.get(function, {})
    integers = [known[name] for name in inspect.signature(function).parameters]
    floats = [1.0 * x if isinstance(x, np.ndarray) and x.dtype == int else x for x in integers]
    np.testing.assert_equal(function(*integers), function(*floats))
