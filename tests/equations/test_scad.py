from itertools import product

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from scipy.optimize import minimize

from kbcedu.equations import scad

ALPHA, BETA = 1.7, 2.5


def test_fast_forms_follow_the_papers_sums(problem):
    E, U, O, W = problem.E, problem.F, problem.O, problem.W
    diss, S, total = np.zeros(U.shape), np.zeros(O.shape), 0
    for i, j, k in product(range(9), range(4), range(3)):
        square = (E[i, j] - O[k, j]) ** 2
        diss[i, k] += W[k, j] ** BETA * square
        S[k, j] += U[i, k] ** ALPHA * square
        total += U[i, k] ** ALPHA * W[k, j] ** BETA * square
    np.testing.assert_allclose(scad.dissimilarities(E, O, W, BETA), diss)
    np.testing.assert_allclose(scad.dispersions(E, U, O, ALPHA), S)
    assert scad.objective(E, U, O, W, ALPHA, BETA) == pytest.approx(total)
    O = scad.centers(E, U, ALPHA)
    about_means = scad.dispersions_about_means(E**2, U**ALPHA, O)
    np.testing.assert_allclose(about_means, scad.dispersions(E, U, O, ALPHA))


def test_memberships_minimise_their_block(problem, minimise_shares):
    E, O, W = problem.E, problem.O, problem.W
    best = minimise_shares(lambda U: scad.objective(E, U, O, W, ALPHA, BETA), (9, 3))
    ours = scad.memberships(scad.dissimilarities(E, O, W, BETA), ALPHA)
    np.testing.assert_allclose(ours, best, atol=1e-3)


def test_centers_minimise_their_block(problem):
    E, U, W = problem.E, problem.F, np.full((3, 4), 0.25)
    best = minimize(lambda O: scad.objective(E, U, O.reshape(3, 4), W, ALPHA, BETA), np.zeros(12))
    np.testing.assert_allclose(scad.centers(E, U, ALPHA).ravel(), best.x, atol=1e-3)


def test_weights_minimise_their_block(problem, minimise_shares):
    E, U, O = problem.E, problem.F, problem.O
    best = minimise_shares(lambda W: scad.objective(E, U, O, W, ALPHA, BETA), (3, 4))
    ours = scad.condition_weights(scad.dispersions(E, U, O, ALPHA), BETA)
    np.testing.assert_allclose(ours, best, atol=1e-4)


@given(
    arrays(float, (3, 4), elements=st.floats(0, 1e100)),
    st.sampled_from([0.5, 1, 1.0001, 1.5, 3]),
)
def test_shares_are_feasible_and_no_worse_than_one_hot_or_uniform(costs, power):
    shares = scad.power_shares(costs, power)
    assert scad.constraint_violation(shares, shares) < 1e-12
    other_costs = np.minimum(costs.min(axis=1), costs.sum(axis=1) * 0.25**power)
    assert ((shares**power * costs).sum(axis=1) <= other_costs * (1 + 1e-9) + 1e-100).all()
