from itertools import product

import numpy as np
import pytest
from scipy.optimize import approx_fprime, minimize

from kbcedu.arrays import one_hot
from kbcedu.equations import balanced, kbc

DELTA = 4.0
I, J, K = range(9), range(4), range(3)


def compute_reference_residues(E, U, W):
    R = np.zeros((3, 9, 4))
    for k, i, j in product(K, I, J):
        gene = sum(W[k, b] * E[i, b] for b in J) / sum(W[k])
        condition = sum(U[a, k] * E[a, j] for a in I) / sum(U[:, k])
        pairs = [(U[a, k] * W[k, b], E[a, b]) for a, b in product(I, J)]
        R[k, i, j] = (
            E[i, j] - gene - condition + sum(s * e for s, e in pairs) / sum(s for s, _ in pairs)
        )
    return R


def test_definitions_follow_the_papers_sums(problem):
    E, U, O, W = problem.E, problem.U, problem.O, 1.3 * problem.W  # off the simplex, for Eq. 21
    R, lambdas = compute_reference_residues(E, U, W), np.array([1.0, -2, 3])
    np.testing.assert_allclose(kbc.residues(E, U, W), R, atol=1e-12)
    msr = sum(U[i, k] * W[k, j] * R[k, i, j] ** 2 for i, j, k in product(I, J, K))
    spread = sum(U[i, k] * W[k, j] * (E[i, j] - O[k, j]) ** 2 for i, j, k in product(I, J, K))
    eq20 = spread + msr + DELTA * sum(W[k, j] * np.log(W[k, j]) for k, j in product(K, J))
    assert kbc.total_weighted_msr(R, U, W) == pytest.approx(msr)
    assert kbc.misfit(E, U, O, W) == pytest.approx(spread + msr)
    assert kbc.objective(E, U, O, W, DELTA) == pytest.approx(eq20)
    psi = kbc.lagrangian(E, U, O, W, DELTA, lambdas)
    assert psi == pytest.approx(eq20 - 0.3 * lambdas.sum())
    D = np.einsum("ik,kij->kj", U, (E - O[:, None]) ** 2 + R**2)
    assert psi == pytest.approx(
        sum(kbc.bicluster_lagrangian(D[k], W[k], DELTA, lambdas[k]) for k in K)
    )


def test_fast_forms_follow_the_residue_tensor(problem):
    E, U, W = problem.E, problem.U, problem.W
    O, R, moved = kbc.centers(E, U), compute_reference_residues(E, U, W), np.roll(U, 1, axis=0)
    costs, D = np.zeros((9, 3)), np.zeros((3, 4))
    for i, j, k in product(I, J, K):
        squares = (E[i, j] - O[k, j]) ** 2 + R[k, i, j] ** 2
        costs[i, k] += W[k, j] * squares
        D[k, j] += moved[i, k] * squares  # as in Fig. 2: new memberships, old residues
    A = kbc.gene_effects(E, O, W)
    np.testing.assert_allclose(kbc.gene_costs(E, O, W, A), costs)
    np.testing.assert_allclose(kbc.dispersions(E, moved, O, A), D)


def test_centers_minimise_their_block(problem):
    E, U, W = problem.E, problem.U, (problem.W + 0.25) / 2
    best = minimize(lambda O: kbc.objective(E, U, O.reshape(3, 4), W, DELTA), np.zeros(12))
    np.testing.assert_allclose(kbc.centers(E, U).ravel(), best.x, atol=1e-4)


@pytest.mark.parametrize("per_gene", [False, True])
def test_memberships_beat_every_other_partition(problem, per_gene):
    E, W = problem.E[:6], problem.W
    U = one_hot(np.arange(6) % 3, 3)
    O, R = kbc.centers(E, U), kbc.residues(E, U, W)
    reward = DELTA * kbc.entropies(W) * per_gene
    partitions = (one_hot(np.array(labels), 3) for labels in product(K, repeat=6))
    best = min(partitions, key=lambda U: kbc.misfit(E, U, O, W, R) - U.sum(axis=0) @ reward)
    costs = kbc.gene_costs(E, O, W, kbc.gene_effects(E, O, W))
    ours = kbc.memberships(balanced.gene_costs(costs, W, DELTA) if per_gene else costs)
    np.testing.assert_array_equal(ours, best)


def test_weights_minimise_their_block(problem, minimise_shares):
    E, U, W = problem.E, problem.U, problem.W
    O, R, sizes = kbc.centers(E, U), kbc.residues(E, U, W), U.sum(axis=0)
    D = kbc.dispersions(E, U, O, kbc.gene_effects(E, O, W))
    best = minimise_shares(lambda W: kbc.objective(E, U, O, W, DELTA, R), (3, 4))
    np.testing.assert_allclose(kbc.condition_weights(D, DELTA), best, atol=1e-4)
    best = minimise_shares(
        lambda W: kbc.misfit(E, U, O, W, R) - 2 * sizes @ kbc.entropies(W), (3, 4)
    )
    np.testing.assert_allclose(balanced.condition_weights(D, sizes, 2), best, atol=1e-4)


def test_lagrangian_is_stationary_at_eq_31():
    D = np.array([3.0, 1, 4])
    w, multiplier = kbc.condition_weights(D[None], 2)[0], 2 - 2 * np.log(np.exp(-D / 2).sum())
    slopes = approx_fprime(
        np.r_[w, multiplier], lambda x: kbc.bicluster_lagrangian(D, x[:3], 2, x[3])
    )
    np.testing.assert_allclose(slopes, 0, atol=1e-5)


def test_tiny_delta_tends_to_the_one_hot_limit():
    D = np.array([[5e8, 2e8, 9e8]])
    for delta in (0, 1e-3):
        assert kbc.condition_weights(D, delta).tolist() == [[0, 1, 0]]
