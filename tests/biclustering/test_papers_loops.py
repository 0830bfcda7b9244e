"""KBC and SCAD against the paper's Figs. 2 and 1, written out from the definitions."""

import numpy as np
import pytest

from kbcedu import KBC, SCAD
from kbcedu.arrays import one_hot
from kbcedu.equations import kbc

pytestmark = pytest.mark.filterwarnings("ignore::kbcedu.DegenerateFitWarning")
E = np.random.default_rng(0).normal(size=(60, 5)) + 50
START = np.arange(60) % 3


@pytest.mark.parametrize("delta", [0, 15, 200])
def test_kbc_is_fig_2(delta):
    U, W, previous, t = one_hot(START, 3), np.full((3, 5), 0.2), np.inf, 0
    while True:
        R, O, t = kbc.residues(E, U, W), kbc.centers(E, U), t + 1
        squares = (E - O[:, None]) ** 2 + R**2
        U = one_hot(np.einsum("kj,kij->ik", W, squares).argmin(axis=1), 3)
        W = kbc.condition_weights(np.einsum("ik,kij->kj", U, squares), delta)
        if np.linalg.norm(O - previous, axis=1).max() < 0.1:
            break
        previous = O
    model = KBC(3, delta=delta, init=START, tol=0.1).fit(E)
    assert model.n_iter_ == t
    np.testing.assert_array_equal(model.labels_, U.argmax(axis=1))
    np.testing.assert_allclose(model.centers_, O)
    np.testing.assert_allclose(model.weights_, W)
    np.testing.assert_array_equal(model.columns_, W >= 0.2)


def test_scad_is_fig_1():
    O, W = kbc.centers(E, one_hot(START, 3)), np.full((3, 5), 0.2)
    for _ in range(4):
        U = np.einsum("kj,kij->ik", W**3, (E - O[:, None]) ** 2) ** -2.0
        U /= U.sum(axis=1, keepdims=True)
        O = (U**1.5).T @ E / (U**1.5).sum(axis=0)[:, None]
        W = np.einsum("ik,kij->kj", U**1.5, (E - O[:, None]) ** 2) ** -0.5
        W /= W.sum(axis=1, keepdims=True)
    model = SCAD(3, alpha=1.5, beta=3, init=START, max_iter=4, tol=0).fit(E)
    for actual, literal in [(model.memberships_, U), (model.centers_, O), (model.weights_, W)]:
        np.testing.assert_allclose(actual, literal)
    np.testing.assert_array_equal(model.rows_, U.T >= 1 / 3)


def test_tol_0_ends_on_a_fixed_point():
    model = KBC(3, init=START, tol=0).fit(E)
    U, O, W = one_hot(model.labels_, 3), model.centers_, model.weights_
    D = np.einsum("ik,kij->kj", U, (E - O[:, None]) ** 2 + kbc.residues(E, U, W) ** 2)
    np.testing.assert_allclose(O, kbc.centers(E, U), rtol=1e-12)
    np.testing.assert_allclose(W, kbc.condition_weights(D, model.delta_), rtol=1e-9)
    assert not model.problems_


@pytest.mark.parametrize("model", [KBC(3), SCAD(3, alpha=1)])
def test_empty_bicluster_restarts_at_the_farthest_gene(model):
    X = np.array([[0.0, 0], [0, 1], [10, 10], [10, 11], [1, 0], [12, 14]])
    labels = model.set_params(init=[0, 0, 1, 1, 2, 2]).fit(X).labels_
    assert labels.tolist() == [0, 0, 1, 1, 0, 2]
