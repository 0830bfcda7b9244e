import numpy as np
import pytest
from scipy.stats import zscore
from sklearn.cluster import KMeans
from sklearn.datasets import make_biclusters
from sklearn.metrics import adjusted_rand_score as ari
from sklearn.metrics import consensus_score

from kbcedu import BalancedKBC, DegenerateFitWarning, prepare
from kbcedu.biclustering.diagnostics import fit_without_warnings
from kbcedu.datasets import NOISE_KINDS, YEAST_SERIES, load_yeast, make_noise, make_planted
from kbcedu.evaluation.scores import accuracy

NOISE = np.random.default_rng(0).normal(size=(800, 30))


@pytest.mark.parametrize(
    "shape",
    [
        {},
        {"n_conditions": 200, "conditions_per_cluster": 12},
        {"n_genes": 2000, "n_clusters": 10, "conditions_per_cluster": 8},
        {"imbalance": 6},
    ],
)
def test_planted_ari_is_close_to_the_oracle(shape):
    gaps, consensus = [], []
    for seed in range(3):
        planted = make_planted(**shape, random_state=seed)
        model = BalancedKBC(len(planted.rows), random_state=seed).fit(planted.X)
        gaps.append(ari(planted.y, planted.predict_oracle_labels()) - ari(planted.y, model.labels_))
        consensus.append(consensus_score(model.biclusters_, planted.biclusters))
    assert np.mean(gaps) < 0.03
    assert np.mean(consensus) > 0.9


def test_shifted_biclusters_with_equal_variance_get_their_conditions():
    X, *truth = make_biclusters((400, 50), 4, noise=5, random_state=0)
    assert consensus_score(BalancedKBC(4, random_state=0).fit(X).biclusters_, tuple(truth)) > 0.95


def test_yeast_ari_is_at_least_that_of_k_means():
    leads = [
        ari(data.y, BalancedKBC(5, random_state=seed).fit_predict(data.X))
        - ari(data.y, KMeans(5, n_init=10, random_state=seed).fit_predict(data.X))
        for data in map(load_yeast, YEAST_SERIES)
        for seed in range(10)
    ]
    assert np.mean(leads) > 0


@pytest.mark.parametrize(
    "shape", [{"noise": 0.6}, {"noise": 0.7}, {"tail_df": 3}, {"gene_effect": 0.6}]
)
def test_confidence_is_calibrated_on_noisy_data(shape):
    errors = []
    for seed in range(5):
        planted = make_planted(**shape, random_state=seed)
        model = BalancedKBC(5, random_state=seed).fit(planted.X)
        errors.append(model.confidence_.mean() - accuracy(planted.y, model.labels_))
    assert abs(np.mean(errors)) < 0.05


def test_mean_confidence_matches_accuracy():
    planted = make_planted(3000, 40, 6, random_state=0)
    model = BalancedKBC(6, random_state=0).fit(planted.X)
    right = planted.y.groupby(model.labels_).transform(lambda y: y == y.mode()[0]).to_numpy()
    for genes in (model.confidence_ < 0.8, model.confidence_ >= 0.8):
        assert right[genes].mean() == pytest.approx(model.confidence_[genes].mean(), abs=0.1)


@pytest.mark.parametrize("K", [2, 3, 5, 7, 10, 15])
def test_auto_finds_the_planted_k(K):
    planted = make_planted(
        max(1000, 130 * K), n_clusters=K, conditions_per_cluster=8, random_state=K
    )
    model = BalancedKBC("auto", random_state=0).fit(planted.X)
    assert model.n_clusters_ == len(model.centers_) == K
    assert model.evidence_.query("chosen").index.tolist() == [K]
    assert model.set_params(n_clusters=K).fit(planted.X).evidence_ is None


def test_auto_finds_many_weak_biclusters():
    planted = make_planted(20_000, 50, 20, random_state=2024)
    assert BalancedKBC("auto", random_state=0).fit(planted.X).n_clusters_ == 20


def test_auto_finds_biclusters_that_score_below_one_cluster():
    planted = make_planted(n_clusters=9, conditions_per_cluster=4, random_state=9)
    model = BalancedKBC("auto", random_state=0).fit(planted.X)
    assert model.n_clusters_ == 9 and model.evidence_["score"].idxmax() == 1


@pytest.mark.parametrize(
    "X",
    [
        NOISE,
        NOISE**3,
        NOISE + NOISE[::-1, :1],
        NOISE * np.exp(NOISE[::-1, :1] / 3),
        zscore(NOISE, axis=1),
        zscore(NOISE[:, :4], axis=1),
    ],
    ids=["normal", "heavy tails", "gene effects", "gene spreads", "z-scores", "four z-scores"],
)
def test_auto_warns_on_noise(X):
    with pytest.warns(DegenerateFitWarning, match="No evidence of biclusters"):
        assert BalancedKBC("auto", random_state=0).fit(X).n_clusters_ == 1


@pytest.mark.parametrize("kind", NOISE_KINDS)
def test_auto_finds_nothing_in_noisy_measurements(kind):
    X = prepare(make_noise(kind, 1500, random_state=0), verbose=False)
    with pytest.warns(DegenerateFitWarning, match="No evidence of biclusters"):
        assert BalancedKBC("auto", random_state=0).fit(X).n_clusters_ == 1


def test_many_biclusters_of_noise_take_no_more_iterations_than_a_few():
    X = np.random.default_rng(0).normal(size=(6000, 20))
    few, many = (fit_without_warnings(BalancedKBC(K, n_init=1, random_state=0), X) for K in (5, 60))
    assert many.n_iter_ <= few.n_iter_ / 2
    np.testing.assert_array_equal(many.predict(X), many.labels_)


@pytest.mark.parametrize("seed", range(3))
def test_search_rows_equals_a_fit_and_leaves_the_model_unfitted(seed):
    noise = np.random.default_rng(seed).normal(size=(300, 12))
    model = BalancedKBC(4, n_init=1, random_state=seed)
    rows = model.search_rows(noise)
    assert not hasattr(model, "delta_")
    assert np.array_equal(rows, fit_without_warnings(model, noise).rows_)
