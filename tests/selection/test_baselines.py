"""Each baseline against an independent implementation."""

import numpy as np
import pandas as pd
import pytest
import skrebate
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from numpy.testing import assert_allclose
from scipy import stats
from sklearn.feature_selection import RFE, f_classif
from sklearn.linear_model import MultiTaskElasticNet
from sklearn.metrics import mutual_info_score
from sklearn.svm import SVC
from sklearn.tree import DecisionTreeClassifier

from kbcedu import baselines

y = np.repeat([0, 1, 2], [25, 15, 4])
X = np.random.default_rng(0).normal(size=(44, 30)) + np.linspace(1, 0, 30) * y[:, None]
TIED = np.c_[X[:, :10], X[:, 10:20].round(), np.maximum(X[:, 20:], 1)]


def compute_bins(gene, n_bins):
    return ((stats.rankdata(gene) - 0.5) * n_bins // len(gene)).astype(int)


def test_anova_is_scikit_learns():
    assert_allclose(baselines.AnovaF().fit(X, y).scores_, f_classif(X, y)[0])


@settings(derandomize=True, deadline=None, max_examples=40)
@given(arrays(float, (11, 3), elements=st.integers(-3, 3)))
def test_kruskal_wallis_is_scipys(tied):
    tied, labels = np.r_[tied, [[0.5] * 3]], np.arange(12) % 3
    expected = [stats.kruskal(*(gene[labels == c] for c in range(3)))[0] for gene in tied.T]
    assert_allclose(baselines.KruskalWallis().fit(tied, labels).scores_, expected, atol=1e-10)


@pytest.mark.parametrize("n_bins", [2, 3, 4, 8, 100])
class TestBinned:
    def test_chi_square_is_scipys_contingency_test(self, n_bins):
        tables = [pd.crosstab(compute_bins(gene, n_bins), y) for gene in TIED.T]
        expected = [stats.chi2_contingency(table, correction=False)[0] for table in tables]
        scores = baselines.ChiSquare(n_bins=n_bins).fit(TIED, y).scores_
        assert_allclose(scores, expected, atol=1e-10)

    def test_information_gain_is_scikit_learns_mutual_information(self, n_bins):
        expected = [mutual_info_score(compute_bins(gene, n_bins), y) / np.log(2) for gene in TIED.T]
        scores = baselines.InformationGain(n_bins=n_bins).fit(TIED, y).scores_
        assert_allclose(scores, expected, atol=1e-10)

    def test_gini_is_the_gain_of_a_tree_on_the_bins(self, n_bins):
        trees = [
            DecisionTreeClassifier().fit(compute_bins(gene, n_bins)[:, None], y) for gene in TIED.T
        ]
        expected = [tree.tree_.compute_feature_importances(normalize=False)[0] for tree in trees]
        scores = baselines.GiniIndex(n_bins=n_bins).fit(TIED, y).scores_
        assert_allclose(scores, expected, atol=1e-10)


def test_mrmr_matches_a_loop_over_scikit_learns_f():
    relevance, correlations = f_classif(X, y)[0], np.abs(np.corrcoef(X.T)).clip(0.001)
    picks = [relevance.argmax()]
    for _ in range(19):
        remaining = [k for k in range(30) if k not in picks]
        picks.append(max(remaining, key=lambda k: relevance[k] / correlations[k, picks].mean()))
    assert baselines.MRMR(20).fit(X, y).order_[:20].tolist() == picks


@pytest.mark.parametrize("n_classes", [2, 3])
def test_relieff_is_skrebates(n_classes):
    even = np.arange(42) % n_classes
    expected = skrebate.ReliefF(n_neighbors=5).fit(X[:42], even).feature_importances_
    assert_allclose(baselines.ReliefF(n_neighbors=5).fit(X[:42], even).scores_, expected, atol=1e-6)


def test_relieff_on_uneven_classes_matches_kononenkos_loop():
    scaled, priors = X / np.ptp(X, axis=0), np.bincount(y) / 44
    expected = np.zeros(30)
    for j, label in np.ndindex(44, 3):
        differences = np.abs(scaled[(y == label) & (np.arange(44) != j)] - scaled[j])
        nearest = differences[differences.sum(axis=1).argsort()[:10]].mean(axis=0)
        expected += nearest * (-1 if label == y[j] else priors[label] / (1 - priors[y[j]])) / 44
    assert_allclose(baselines.ReliefF().fit(X, y).scores_, expected, atol=1e-6)


def test_svm_rfe_is_scikit_learns_where_both_drop_one_gene_a_round():
    expected = RFE(SVC(kernel="linear"), n_features_to_select=1).fit(stats.zscore(X[:, :10]), y)
    assert_allclose(baselines.SVMRFE().fit(X[:, :10], y).scores_, 11 - expected.ranking_)


def test_the_elastic_net_ranks_its_genes_by_their_coefficients():
    Z, targets = stats.zscore(X), stats.zscore(np.eye(3)[y])
    alpha = 0.5 * np.linalg.norm(targets.T @ Z, axis=0).max() / 44 / 0.5
    sizes = np.linalg.norm(MultiTaskElasticNet(alpha, l1_ratio=0.5).fit(Z, targets).coef_, axis=0)
    entered = np.argsort(-sizes)[: np.count_nonzero(sizes)].tolist()
    assert 2 < len(entered) < 30
    assert baselines.ElasticNet(penalty=0.5).fit(X, y).order_[: len(entered)].tolist() == entered


def test_all_genes_keeps_them_all():
    assert baselines.AllGenes(5).fit_transform(X, y).shape == X.shape
