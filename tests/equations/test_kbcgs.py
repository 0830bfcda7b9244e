import math

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from scipy.optimize import minimize

from kbcedu.equations import kbcgs as eq

rng = np.random.default_rng(0)
X = rng.normal(size=(9, 5))
CLASSES = np.array([0, 1, 2, 0, 1, 2, 0, 0, 1])
WEIGHTS = rng.dirichlet(np.ones(5))
CENTERS = np.array([X[label == CLASSES].mean(axis=0) for label in range(3)])

each_kernel = pytest.mark.parametrize(
    ("kernel", "K"),
    [
        ({"kernel": "gaussian", "sigma": 0.7}, lambda x, v: math.exp(-((x - v) ** 2) / 0.98)),
        ({"kernel": "linear"}, lambda x, v: x * v),
        ({"kernel": "polynomial", "degree": 3}, lambda x, v: (1 + x * v) ** 3),
    ],
    ids=eq.KERNELS,
)


def compute_distance(K, x, v):
    return K(x, x) - 2 * K(x, v) + K(v, v)


def test_class_centers_are_means():
    assert_allclose(eq.class_centers(X, CLASSES), CENTERS)


@each_kernel
def test_kernels_and_distances_match_a_loop(kernel, K):
    pairs = list(zip(X[0], X[1], strict=True))
    assert_allclose(eq.kernel_values(X[0], X[1], **kernel), [K(*pair) for pair in pairs])
    assert_allclose(
        eq.kernel_distances(X[0], X[1], **kernel), [compute_distance(K, *p) for p in pairs]
    )


def test_polynomial_distance_is_that_of_an_explicit_feature_map():
    def map_features(x):
        return np.array([x**0, math.sqrt(2) * x, x**2])

    expected = ((map_features(X[0]) - map_features(X[1])) ** 2).sum(axis=0)
    assert_allclose(eq.kernel_distances(X[0], X[1], "polynomial"), expected)


def test_very_wide_gaussian_is_linear_even_in_float32():
    x, v = X[:2].astype(np.float32)
    assert_allclose(1e10 * eq.kernel_distances(x, v, sigma=1e5), (x - v) ** 2, rtol=1e-5)


@each_kernel
def test_sums_over_samples_and_genes_match_loops(kernel, K):
    d = np.zeros((9, 3, 5))
    for j, i, k in np.ndindex(d.shape):
        d[j, i, k] = compute_distance(K, X[j, k], CENTERS[i, k])
    within = sum(d[j, CLASSES[j]] for j in range(9))
    total = [sum(compute_distance(K, x, gene.mean()) for x in gene) for gene in X.T]
    margins = [d[j, i] - d[j, CLASSES[j]] for j, i in np.ndindex(9, 3) if i != CLASSES[j]]

    assert_allclose(eq.dissimilarities(X, CENTERS, WEIGHTS, **kernel), (d * WEIGHTS).sum(axis=2))
    assert_allclose(eq.gene_dispersions(X, CLASSES, **kernel), within)
    assert_allclose(eq.total_dispersions(X, **kernel), total)
    assert_allclose(eq.class_margins(X, CLASSES, **kernel), margins)
    assert_allclose(
        eq.objective(X, CLASSES, WEIGHTS, 2.0, **kernel), WEIGHTS @ within + 2 * WEIGHTS @ WEIGHTS
    )


@pytest.mark.parametrize("delta", [0.05, 1.0, 50.0])
def test_weights_match_a_numerical_minimiser_of_eq_5(delta):
    found = minimize(
        lambda weights: eq.objective(X, CLASSES, weights, delta),
        WEIGHTS,
        bounds=[(0, 1)] * 5,
        constraints={"type": "eq", "fun": lambda weights: weights.sum() - 1},
        tol=1e-12,
    )
    assert_allclose(eq.gene_weights(eq.gene_dispersions(X, CLASSES), delta), found.x, atol=1e-5)


def test_positive_weights_are_the_lagrangians():
    D = eq.gene_dispersions(X, CLASSES)
    assert_allclose(eq.gene_weights(D, 50.0), 1 / 5 + (D.mean() - D) / 100)


def test_delta_zero_shares_the_weight_among_the_best():
    assert eq.gene_weights(np.array([1.0, 3.0, 1.0]), 0).tolist() == [0.5, 0, 0.5]


@settings(derandomize=True, deadline=None)
@given(st.lists(st.floats(0, 1e6), min_size=1, max_size=30), st.floats(1e-300, 1e12))
def test_weights_meet_the_kkt_conditions(dispersions, delta):
    D = np.array(dispersions)
    weights = eq.gene_weights(D, delta)
    slopes = D + 2 * delta * weights
    assert weights.min() >= 0
    assert weights.sum() == pytest.approx(1)
    assert_allclose(slopes[weights > 0], slopes.min(), rtol=1e-9)


def test_delta_balances_the_two_terms():
    D = eq.gene_dispersions(X, CLASSES)
    delta = eq.balancing_delta(D, WEIGHTS, c=3)
    assert_allclose(eq.objective(X, CLASSES, WEIGHTS, delta), 4 * WEIGHTS @ D)


@pytest.mark.parametrize("function", [eq.kernel_values, eq.kernel_distances])
def test_unknown_kernel_raises(function):
    with pytest.raises(ValueError, match="kernel must be 'gaussian' or .*not 'rbf'"):
        function(X[0], X[1], "rbf")


@pytest.mark.parametrize("kernel", eq.KERNELS)
def test_integer_input_equals_float_input(kernel):
    def everything(X):
        weights = np.ones_like(X[0])
        return [
            eq.kernel_distances(X[0], X[1], kernel),
            eq.objective(X, CLASSES, weights, 1, kernel=kernel),
            eq.total_dispersions(X, kernel=kernel),
            eq.class_margins(X, CLASSES, kernel=kernel),
            eq.gene_weights(abs(X[0]), 30),
            eq.balancing_delta(X[0], weights),
        ]

    whole = (10 * X).astype(int)
    for ours, expected in zip(everything(whole), everything(whole * 1.0), strict=True):
        assert_allclose(ours, expected)
