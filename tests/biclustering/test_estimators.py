"""What the biclusterers have in common."""

import pickle
import warnings

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.utils.estimator_checks import parametrize_with_checks

from kbcedu import KBC, SCAD, BalancedKBC, ChengChurch, DegenerateFitWarning
from kbcedu.arrays import one_hot
from kbcedu.datasets import load_yeast, make_planted
from kbcedu.equations import balanced, kbc, scad

DESCENTS = [KBC, BalancedKBC, SCAD]
ALL = [*DESCENTS, ChengChurch]
YEAST = load_yeast().X
lenient = pytest.mark.filterwarnings("ignore::kbcedu.DegenerateFitWarning")


def compute_reference_objective(model, X):
    O, W = model.centers_, model.weights_
    if isinstance(model, SCAD):
        return scad.objective(X, model.memberships_, O, W, model.alpha_, model.beta)
    objective = balanced.objective if isinstance(model, BalancedKBC) else kbc.objective
    return objective(X, one_hot(model.labels_, len(O)), O, W, model.delta_)


@lenient
@parametrize_with_checks([*(method(3) for method in ALL), BalancedKBC("auto")])
def test_scikit_learn_conventions(estimator, check):
    check(estimator)


@pytest.mark.parametrize("method", DESCENTS)
def test_default_fit_has_consistent_attributes(method):
    with warnings.catch_warnings(action="error"):
        model = method(5, random_state=0).fit(YEAST)
    assert model.objective_history_[-1] == pytest.approx(
        compute_reference_objective(model, YEAST.to_numpy())
    )
    assert len(model.objective_history_) == model.n_iter_
    np.testing.assert_array_equal(pickle.loads(pickle.dumps(model)).predict(YEAST), model.labels_)
    assert model.gene_table().index.equals(YEAST.index)
    assert model.condition_table()["condition"][:17].tolist() == YEAST.columns.tolist()


@pytest.mark.parametrize("method", ALL)
@pytest.mark.parametrize(("factor", "shift"), [(1000, 1e6), (1e-30, 0), (1e30, 0)])
def test_fit_is_scale_invariant(method, factor, shift):
    for seed in range(3):
        plain, scaled = (
            method(5, random_state=seed).fit(X) for X in (YEAST, factor * YEAST + shift)
        )
        np.testing.assert_array_equal(plain.labels_, scaled.labels_)


@pytest.mark.parametrize("method", DESCENTS)
def test_fit_is_shift_invariant(method):
    plain, shifted = (method(5, random_state=0).fit(YEAST + shift) for shift in (0, 3))
    np.testing.assert_array_equal(plain.labels_, shifted.labels_)
    np.testing.assert_allclose(plain.centers_ + 3, shifted.centers_)


@lenient
@given(
    st.sampled_from(DESCENTS),
    st.integers(0, 1000),
    st.integers(1, 5),
    st.integers(1, 6),
    st.sampled_from([0.5, 1, 2, 30]),
    st.booleans(),
)
def test_objective_never_rises_and_the_constraints_hold(method, seed, K, J, knob, ties):
    X = np.random.default_rng(seed).normal(size=(25, J)).round(0 if ties else 8)
    knobs = (
        {"alpha": min(knob, 3), "beta": 1 + seed % 3} if method is SCAD else {"delta": knob - 0.5}
    )
    states = list(method(K, init="partition", n_init=1, random_state=seed, **knobs).steps(X))
    objectives = np.array([state.objective for state in states if not np.isnan(state.objective)])
    assert (np.diff(objectives) <= 1e-7).all()
    for state in states:
        assert kbc.constraint_violation(one_hot(state.labels, K), state.weights) < 1e-9
        assert np.isfinite(state.centers).all()


@lenient
@given(st.sampled_from(DESCENTS), st.integers(0, 1000))
def test_fit_from_labels_is_invariant_to_gene_order(method, seed):
    rng = np.random.default_rng(seed)
    X, start, order = rng.normal(size=(40, 5)), np.arange(40) % 3, rng.permutation(40)
    plain, shuffle_genes = method(3, init=start).fit(X), method(3, init=start[order]).fit(X[order])
    np.testing.assert_array_equal(plain.labels_[order], shuffle_genes.labels_)
    np.testing.assert_allclose(plain.weights_, shuffle_genes.weights_, atol=1e-6)


@pytest.mark.parametrize("method", DESCENTS)
def test_steps_replay_the_fit(method):
    model = method(np.int8(5), random_state=0)
    start, *states = model.steps(YEAST)
    assert start.step == "start" and states[-1].converged
    assert [state.step for state in states[: len(model.step_order)]] == list(model.step_order)
    for name in ("labels", "centers", "weights"):
        np.testing.assert_array_equal(getattr(states[-1], name), getattr(model, f"{name}_"))


@pytest.mark.parametrize("method", DESCENTS)
def test_large_input_is_subsampled_and_keeps_float32(method):
    planted = make_planted(8000, 20, 3, condition_effect=3, random_state=0)
    model = method(3, random_state=0).fit(planted.X.astype(np.float32))
    assert pd.crosstab(planted.y, model.labels_).max(axis=1).sum() > 7900
    assert model.centers_.dtype == model.weights_.dtype == np.float32


@pytest.mark.parametrize("method", DESCENTS)
def test_result_is_independent_of_n_jobs(method):
    serial, parallel = (method(5, random_state=1, n_jobs=n).fit(YEAST) for n in (None, 2))
    np.testing.assert_array_equal(serial.labels_, parallel.labels_)


@pytest.mark.parametrize("method", ALL)
def test_fit_mutates_neither_input_nor_global_rng(method):
    X = YEAST.to_numpy().copy()
    X.flags.writeable = False
    before = pickle.dumps(np.random.get_state())  # noqa: NPY002
    method(3).fit(X)
    assert pickle.dumps(np.random.get_state()) == before  # noqa: NPY002


@pytest.mark.parametrize("method", ALL)
@pytest.mark.parametrize(
    ("value", "cause"), [(np.nan, "NaN"), (np.inf, "infinity"), ("low", "'low'")]
)
def test_invalid_value_error_names_its_gene(method, value, cause):
    X = YEAST.astype(type(value) if isinstance(value, float) else object)
    X.loc["YAL040C", "20 min"] = value
    with pytest.raises(ValueError, match=f"{cause}.* 1 gene.*YAL040C"):
        method().fit(X)


@pytest.mark.parametrize(
    ("model", "message"),
    [
        (KBC(797), "more than the number of genes.*YAL022C"),
        (ChengChurch(797), "more than the number of genes"),
        (KBC(delta=-1), "delta must be a number >= 0"),
        (BalancedKBC(delta=np.nan), "delta must be"),
        (KBC("auto"), "n_clusters must be a whole number"),
        (BalancedKBC(0), "or 'auto'"),
        (SCAD(alpha=0), "alpha must be"),
        (KBC(init="best"), "`init` must be"),
        (KBC(init=np.zeros(796)), "every integer"),
        (ChengChurch(threshold=-1), "threshold must be"),
    ],
)
def test_invalid_parameter_error_names_it(model, message):
    with pytest.raises(ValueError, match=message):
        model.fit(YEAST)


@pytest.mark.parametrize(
    ("model", "X", "message"),
    [
        (KBC(delta=1), YEAST, "one condition. Raise delta"),
        (KBC(max_iter=2), YEAST, "No convergence.*max_iter"),
        (KBC(2), np.vstack([YEAST, np.full(17, 1e3)]), "near-empty.*prepare"),
        (KBC(3), np.ones((10, 4)), "near-empty"),
        (SCAD(alpha=4, n_init=1), YEAST, "uniform.*Lower alpha"),
        (SCAD(beta=1), YEAST, "one condition. Raise beta"),
        (ChengChurch(threshold=5), YEAST, "All of X.*Lower the threshold"),
    ],
)
def test_degenerate_fit_warns_with_a_hint(model, X, message):
    with pytest.warns(DegenerateFitWarning) as caught:
        model.set_params(random_state=0).fit(X)
    assert [str(warning.message) for warning in caught] == model.problems_
    assert pd.Series(model.problems_).str.contains(message).any()
    assert caught[0].filename == __file__


@pytest.mark.parametrize("method", ALL)
def test_overflowing_squares_raise(method):
    with pytest.raises(ValueError, match="overflow float32"):
        method().fit(1e20 * YEAST.astype(np.float32))
