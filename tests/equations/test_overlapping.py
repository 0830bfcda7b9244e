import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from kbcedu.equations import overlapping as eq

generators = st.integers(0, 10_000).map(np.random.default_rng)


@given(generators)
def test_each_update_beats_any_other_value_of_its_block(rng):
    Z, u, price = rng.normal(size=(12, 5)), np.arange(12) < 6, rng.uniform(0, 2)
    other_a, other_o = rng.uniform(0.1, 2, 12), eq.profile(rng.normal(size=(1, 5)), np.ones(1))
    o = eq.profile(Z[u], other_a[u])
    a = eq.amplitudes(Z, o)
    steps = [(u, other_a, other_o), (u, other_a, o), (u, a, o), (eq.memberships(a, price), a, o)]
    values = [eq.objective(Z, *step, price) for step in steps]
    assert np.all(np.diff(values) <= 1e-9)
    assert values[-1] <= eq.objective(Z, rng.random(12) < 0.5, a, o, price) + 1e-9


@given(generators)
def test_weights_have_determinant_one_and_the_least_trace(rng):
    D, other = (np.cov(rng.normal(size=(4, 9))) for _ in range(2))
    W, ridged = eq.condition_weights(D, 0.3), D + 0.3 * np.eye(4)
    assert np.linalg.det(W) == pytest.approx(1)
    assert np.trace(W @ ridged) <= np.trace(other @ ridged) / np.linalg.det(other) ** 0.25


@given(generators)
def test_held_out_amplitude_is_that_along_the_others_profile(rng):
    G, a = rng.normal(1, 1, (5, 7)), rng.uniform(0.1, 1, 5)
    expected = [
        eq.amplitudes(G[i], eq.profile(np.delete(G, i, 0), np.delete(a, i))) for i in range(5)
    ]
    np.testing.assert_allclose(eq.held_out_amplitudes(G, a), expected, atol=1e-12)


def test_chance_price_controls_the_false_positive_rate():
    rng, J = np.random.default_rng(0), 6
    variances = stats.invgamma(eq.PRIOR_DEGREES / 2).rvs((200_000, 1), random_state=rng)
    E = rng.normal(size=(200_000, J)) * variances**0.5
    E -= E.mean(axis=1, keepdims=True)
    a = eq.amplitudes(E / eq.moderated_lengths(E)[:, None], np.repeat([1, -1], 3) / J**0.5)
    joined = eq.memberships(a, eq.chance_price(0.1, eq.degrees_of_freedom(J), 1))
    assert joined.mean() == pytest.approx(0.1 * eq.FALSE_DISCOVERY_RATE, rel=0.3)
