"""What holds for every selector."""

import tracemalloc

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.base import clone
from sklearn.utils.estimator_checks import parametrize_with_checks

from kbcedu import KBCGS, GreedyKBCGS, baselines
from kbcedu.evaluation.selection import top_genes
from kbcedu.selection.local import LocalWeights

SCORERS = [KBCGS(), KBCGS(scaling="zscores"), GreedyKBCGS(), LocalWeights()] + [
    getattr(baselines, name)()
    for name in baselines.__all__
    if name not in ("RandomGenes", "AllGenes")
]
SELECTORS = [*SCORERS, baselines.RandomGenes(random_state=0)]
each_scorer = pytest.mark.parametrize("selector", SCORERS, ids=repr)
each_selector = pytest.mark.parametrize("selector", SELECTORS, ids=repr)

y = np.arange(45) % 3
X = np.random.default_rng(0).normal(size=(45, 60))
X[:, :4] += 5 * y[:, None]
X.flags.writeable = False


@parametrize_with_checks(SELECTORS)
def test_scikit_learn_protocol(estimator, check):
    check(estimator)


@each_scorer
def test_planted_genes_come_back_by_name(selector):
    table = pd.DataFrame(X).add_prefix("g")
    fitted = clone(selector).set_params(n_genes=4).fit(table, np.array(["a", "b", "c"])[y])
    assert fitted.get_feature_names_out().tolist() == ["g0", "g1", "g2", "g3"]
    assert_array_equal(fitted.transform(table), X[:, :4])


def test_labels_and_genes_are_matched_by_name():
    table = pd.DataFrame(X, columns=np.arange(60) + 7000).rename(index="s{}".format)
    fitted = KBCGS(4).fit(table, pd.Series(y, table.index).sample(frac=1, random_state=0))
    assert sorted(top_genes(fitted)["gene"]) == [7000, 7001, 7002, 7003]
    assert fitted.get_feature_names_out().tolist() == ["7000", "7001", "7002", "7003"]
    assert_array_equal(fitted.transform(table.iloc[:, ::-1]), X[:, :4])
    with pytest.raises(ValueError, match="lacks 1 of the names, such as 7002"):
        fitted.transform(table.rename(columns={7002: 1}))
    with pytest.raises(ValueError, match=r"pass X\.T"):
        KBCGS().fit(table.T, pd.Series(y, table.index))


@each_selector
def test_too_many_genes_keeps_them_all(selector):
    assert clone(selector).set_params(n_genes=99).fit(X, y).get_support().all()


@each_selector
def test_a_short_list_is_the_start_of_a_long_one(selector):
    short, long = (clone(selector).set_params(n_genes=n).fit(X, y).order_ for n in (7, 30))
    assert_array_equal(short[:7], long[:7])


@each_selector
def test_constant_genes_come_last_and_change_nothing(selector):
    padded = clone(selector).fit(np.c_[X, np.full(45, 0.1)], y)
    assert padded.order_[-1] == 60
    assert_allclose(padded.scores_[:-1], clone(selector).fit(X, y).scores_, atol=1e-6)


@each_scorer
@pytest.mark.parametrize("changed", [X * 1e-200, X * 1e200, X + 1e7, np.float32(X * 1e25)])
def test_the_unit_does_not_matter(selector, changed):
    expected = clone(selector).fit(X, y).scores_
    scores = clone(selector).fit(changed, y).scores_
    assert scores.dtype == changed.dtype
    assert_allclose(scores, expected, rtol=1e-3, atol=1e-4)


@each_scorer
def test_blocks_do_not_matter(selector, monkeypatch):
    expected = clone(selector).fit(X, y).scores_
    monkeypatch.setattr("kbcedu.arrays.BLOCK_VALUES", 320)
    monkeypatch.setattr("kbcedu.baselines.relieff.MAX_DISTANCE_COUNT", 320)
    assert_allclose(clone(selector).fit(X, y).scores_, expected, atol=1e-6)


@pytest.mark.parametrize(
    "selector",
    [s for s in SELECTORS if not isinstance(s, baselines.SVMRFE | baselines.ElasticNet)],
    ids=repr,
)
def test_extra_memory_is_under_twice_the_matrix(selector):
    large = np.random.default_rng(0).normal(size=(45, 30_000)).astype(np.float32)
    large[:, 0] = 1
    tracemalloc.start()
    clone(selector).fit(large, y)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 2 * large.nbytes


@each_selector
@pytest.mark.filterwarnings("error")
@settings(derandomize=True, deadline=None, max_examples=25)
@given(counts=arrays(int, (7, 4), elements=st.integers(0, 2)), n_classes=st.integers(2, 6))
def test_ties_and_tiny_classes_give_finite_scores(selector, counts, n_classes):
    fitted = clone(selector).fit(np.c_[counts, np.arange(7)], np.arange(7) % n_classes)
    assert np.isfinite(fitted.scores_).all()
    assert sorted(fitted.order_) == list(range(5))


@each_selector
@pytest.mark.parametrize(
    ("matrix", "labels", "cause"),
    [
        (X, ["a"] * 45, "only one class, 'a'"),
        (X, X[:, 0], "continuous"),
        (X, np.arange(45), "label of its own"),
        (X, [np.nan, *"ab" * 22], r"no label \(NaN\) for 1 sample"),
        (X, pd.Series([None, *y[1:]], dtype="Int64"), "no label"),
        (np.c_[X, np.full(45, np.nan)], y, "NaN.*column 60"),
        (X.T, y, r"match its columns: pass X\.T"),
        (X, y[1:], "45 rows for 44 labels"),
        (np.ones((45, 3)), y, "Every gene in X is constant"),
    ],
)
def test_bad_input_names_its_cause(selector, matrix, labels, cause):
    with pytest.raises(ValueError, match=cause):
        clone(selector).fit(matrix, labels)


@pytest.mark.parametrize(
    ("kind", "name", "value"),
    [
        (KBCGS, "n_genes", 0),
        (KBCGS, "n_genes", 2.5),
        (KBCGS, "kernel", "rbf"),
        (KBCGS, "sigma", 0),
        (KBCGS, "scaling", "log"),
        (KBCGS, "delta", -1),
        (KBCGS, "relative", "no"),
        (GreedyKBCGS, "temperature", 0),
        (GreedyKBCGS, "damping", -1),
        (LocalWeights, "combine", "sum"),
        (baselines.ChiSquare, "n_bins", 1),
        (baselines.ReliefF, "n_neighbors", 0),
    ],
)
def test_bad_parameters_are_named(kind, name, value):
    with pytest.raises(ValueError, match=f"{name} must be"):
        kind(**{name: value}).fit(X, y)
