import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.stats import rankdata, zscore
from sklearn.exceptions import ConvergenceWarning
from sklearn.feature_selection import f_classif

from kbcedu import KBCGS, GreedyKBCGS
from kbcedu.datasets import load_cancer
from kbcedu.equations import kbcgs as eq
from kbcedu.selection.local import LocalWeights

y = np.arange(60) % 3
NOISE = np.random.default_rng(0).normal(size=(60, 80))
X = NOISE + np.linspace(2, 0, 80) * y[:, None]


@pytest.mark.parametrize("kernel", eq.KERNELS)
def test_the_plain_form_minimises_eq_5_on_z_scores(kernel):
    fitted = KBCGS(kernel=kernel, scaling="zscores", relative=False, delta=30).fit(X, y)
    dispersions = eq.gene_dispersions(zscore(X), y, kernel=kernel)
    assert_allclose(fitted.dispersions_, dispersions)
    assert_allclose(fitted.weights_, eq.gene_weights(dispersions, 30), atol=1e-12)


def test_the_default_is_the_relative_dispersion_of_blended_scores():
    blend = zscore(zscore(X) + zscore(rankdata(X, axis=0)))
    expected = eq.gene_dispersions(blend, y) / eq.total_dispersions(blend)
    assert_allclose(KBCGS().fit(X, y).scores_, 1 - expected)


def test_the_linear_kernel_ranks_as_anova_does():
    linear = KBCGS(kernel="linear", scaling="zscores")
    assert_array_equal(linear.fit(X, y).order_, np.argsort(-f_classif(X, y)[0]))


def test_automatic_delta_reaches_a_fixed_point():
    fitted = KBCGS(tol=1e-12).fit(X, y)
    assert fitted.delta_ == pytest.approx(eq.balancing_delta(fitted.dispersions_, fitted.weights_))
    with pytest.warns(ConvergenceWarning, match="max_iter=1"):
        KBCGS(max_iter=1).fit(X, y)


@pytest.mark.parametrize("setting", [{"delta": 0}, {"delta": 0.1}, {"delta": 1e6}, {"c": 0.01}])
def test_delta_shapes_the_weights_but_not_the_order(setting):
    fitted = KBCGS(**setting).fit(X, y)
    assert_array_equal(fitted.order_, KBCGS().fit(X, y).order_)
    assert (np.diff(fitted.weights_[fitted.order_]) <= 0).all()
    assert fitted.weights_.sum() == pytest.approx(1)


def test_a_constant_gene_gets_no_weight():
    fitted = KBCGS(relative=False).fit(np.c_[np.ones(60), X], y)
    assert fitted.weights_[0] == 0
    assert_allclose(fitted.weights_[1:], KBCGS(relative=False).fit(X, y).weights_)


@pytest.mark.parametrize("background", [0, 1])
def test_one_outlier_fools_only_the_plain_form(background):
    spiked = NOISE.copy()
    spiked[:, 0] *= background
    spiked[0, 0] = 1000
    assert KBCGS(scaling="zscores", relative=False).fit(spiked, y).order_[0] == 0
    for selector in KBCGS(), KBCGS(sigma=0.3), KBCGS(scaling="zscores"), GreedyKBCGS():
        assert selector.fit(spiked, y).order_[0] != 0


def test_an_overflowing_kernel_is_an_error():
    with pytest.raises(ValueError, match="overflows"):
        KBCGS(kernel="polynomial", scaling=None).fit(X * 1e100, y)


@pytest.mark.parametrize("raw", [False, True])
def test_zyxin_and_cystatin_c_are_in_the_top_20(raw):
    leukemia = load_cancer("leukemia", raw=raw)
    top = KBCGS(20).fit(leukemia.X, leukemia.y).get_feature_names_out()
    assert {"X95735_at", "M27891_at"} <= set(top)


def test_greedy_takes_one_of_many_copies():
    copied = NOISE.copy()
    copied[:, :20] = (4 * y + NOISE[:, 0])[:, None] + 0.05 * NOISE[:, :20]
    copied[:, 20:24] += 1.5 * y[:, None]
    assert (KBCGS(5).fit(copied, y).order_[:5] < 20).all()
    picks = np.sort(GreedyKBCGS(5).fit(copied, y).order_[:5])
    assert picks[0] < 20
    assert picks[1:].tolist() == [20, 21, 22, 23]


def test_greedy_serves_a_class_that_the_ranking_neglects():
    marked = NOISE.copy()
    marked[:, :30] += 5 * (y == 0)[:, None]
    marked[:, 30] += 3 * (y == 1)
    assert not KBCGS(10).fit(marked, y).get_support()[30]
    assert GreedyKBCGS(10).fit(marked, y).get_support()[30]


def test_greedy_matches_a_literal_loop():
    Z, spreads = zscore(X), X.std(axis=0)
    trust = spreads / (spreads + np.median(spreads))
    trust /= trust.mean()
    weights = trust * 60 / eq.total_dispersions(Z, sigma=3)
    centers = eq.class_centers(Z, y)
    correlations = np.corrcoef((Z - centers[y]).T)

    def compute_margins(genes):
        far = eq.dissimilarities(Z[:, genes], centers[:, genes], weights[genes], sigma=3)
        return np.array([far[j, i] - far[j, y[j]] for j, i in np.ndindex(60, 3) if i != y[j]])

    picks = []
    for _ in range(8):
        sample_weights = np.exp(-compute_margins(picks) / 15)
        gains = {
            k: trust[k]
            * (sample_weights @ compute_margins([k]))
            * (1 - max(correlations[k, picks] ** 4, default=0))
            for k in range(80)
            if k not in picks
        }
        picks.append(max(gains, key=gains.get))
    assert GreedyKBCGS(8).fit(X, y).order_[:8].tolist() == picks


def test_greedy_without_damping_ignores_each_genes_unit():
    rescaled = X * np.logspace(-3, 3, 80)
    assert_array_equal(*(GreedyKBCGS(damping=0).fit(matrix, y).order_ for matrix in (X, rescaled)))


def test_greedy_goes_on_by_relevance_past_its_candidates():
    order = GreedyKBCGS(30, sigma=1, damping=0, n_candidates=10).fit(X, y).order_
    assert_array_equal(order[10:], KBCGS(scaling="zscores").fit(X, y).order_[10:])


@pytest.mark.parametrize("combine", ["mean", "max"])
def test_local_weights_are_scads_eq_11(combine):
    Z = zscore(X)
    inverse = np.array([(20 * Z[y == label].var(axis=0)) ** -0.5 for label in range(3)])
    expected = inverse / inverse.sum(axis=1, keepdims=True)
    fitted = LocalWeights(combine=combine, beta=3, scaling="zscores", smoothing=0).fit(X, y)
    assert_allclose(fitted.weights_, expected)
    assert_allclose(fitted.scores_, getattr(expected, combine)(axis=0))
