import numpy as np
import pandas as pd
import pytest
from distributed import LocalCluster
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.utils.estimator_checks import check_estimator

from kbcedu import OverlappingKBC, prepare
from kbcedu.biclustering.chance import MIN_MARGIN
from kbcedu.datasets import load_ecoli, make_counts
from kbcedu.evaluation.gene_sets import marks, set_scores
from kbcedu.explorers import explore_memberships
from kbcedu.parallel import dask_cluster

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")


def fit_model(X, **options):
    return OverlappingKBC(random_state=0, **options).fit(X)


def make_two_blocks(seed=0, n_genes=600, n_conditions=30):
    """Genes 0-39 are up in a sixth of the conditions, and 30-69 down in the next sixth."""
    X = np.random.default_rng(seed).normal(size=(n_genes, n_conditions))
    sixth = n_conditions // 6
    X[:40, :sixth] += 6
    X[30:70, sixth : 2 * sixth] -= 6
    return X


@pytest.fixture(scope="module")
def ecoli():
    data = load_ecoli()
    X = prepare(data.X, standardize=False, verbose=False)
    return data, X, fit_model(X)


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.SkipTestWarning")
def test_scikit_learn_estimator_checks():
    check_estimator(OverlappingKBC())


def test_overlapping_planted_blocks_are_recovered_with_directions():
    X = pd.DataFrame(make_two_blocks()).add_prefix("g", axis=0).add_prefix("c")
    model = fit_model(X)
    counts = model.rows_.sum(axis=0)
    assert model.n_clusters_ == 2 and np.mean(counts[30:40] == 2) >= 0.7
    assert np.mean(counts[:30] == 1) > 0.9 and np.mean(counts[70:] == 0) > 0.99
    up = model.labels_[0]
    assert model.directions_[up, :5].tolist() == [1] * 5 and not model.columns_[:, 10:].any()
    assert model.directions_[1 - up, 5:10].tolist() == [-1] * 5
    E = X.sub(X.mean(axis=1), axis=0)
    np.testing.assert_allclose(model.centers_[up], E[model.rows_[up]].mean())
    genes = model.gene_table()
    assert len(genes) == counts.clip(1).sum() and genes.loc["g599", "bicluster"] == -1
    assert genes.loc["g0", "score"] == model.scores_[up, 0] > 0.5
    assert genes.query("bicluster == 0")["score"].is_monotonic_decreasing
    assert (
        model.condition_table().set_index(["bicluster", "condition"])["direction"][up, "c0"] == "up"
    )


@settings(max_examples=8, deadline=None)
@given(st.integers(0, 1000), st.sampled_from([1e-30, 0.1, 1e30]))
def test_fit_is_invariant_to_units_levels_and_order(seed, unit):
    rng, X = np.random.default_rng(seed), make_two_blocks(seed, 200)
    genes, conditions = rng.permutation(200), rng.permutation(30)
    changed = unit * (X + rng.normal(0, 50, (200, 1)))[genes][:, conditions]
    assert set_scores(fit_model(X).rows_[:, genes], fit_model(changed).rows_)["agreement"] > 0.97


def test_unsearched_genes_become_members():
    assert fit_model(make_two_blocks(), n_searched=50).rows_[:, :70].any(axis=0).mean() > 0.9


def test_more_samples_than_genes():
    X = np.random.default_rng(0).normal(size=(120, 1500))
    X[:20, :200] += 1
    assert np.flatnonzero(fit_model(X).labels_ == 0).tolist() == pytest.approx(range(20))


def test_nearly_noiseless_block_among_nearly_constant_genes():
    X = 0.1 + np.random.default_rng(0).normal(0, 1e-6, (100, 12))
    X[:20, :4] += 3
    assert fit_model(X).rows_.tolist() == [[True] * 20 + [False] * 80]


@pytest.mark.parametrize("shape", [(1, 5), (4, 5), (50, 1), (50, 2)])
def test_too_little_data_gives_no_bicluster(shape):
    for X in (np.zeros(shape), np.random.default_rng(0).normal(size=shape)):
        model = fit_model(X)
        assert model.rows_.shape == (0, len(X)) and model.condition_table().empty
        assert model.gene_table()["bicluster"].tolist() == [-1] * len(X)


def test_pattern_in_one_sample_is_counted_against_that_sample():
    X = make_two_blocks()
    X[100:160, 20] += 12
    model = fit_model(X)
    assert model.rows_[:, :70].any(axis=0).all() and not model.rows_[:, 100:160].any()
    assert model.single_samples_.to_dict() == {20: pytest.approx(60, abs=4)}


@pytest.mark.parametrize("seed", [0, 4, 28, 31, 38])
def test_genes_that_share_spikes_in_different_samples_are_no_bicluster(seed):
    rng = np.random.default_rng(seed)
    X = rng.normal(8, 2, (3000, 1)) + 0.3 * rng.standard_t(3, (3000, 110))
    model = OverlappingKBC(random_state=seed).fit(X)
    assert model.n_clusters_ == 0 and model.chance_level_ >= MIN_MARGIN


def test_cells_of_unequal_depth_make_no_bicluster():
    rng = np.random.default_rng(0)
    means = rng.lognormal(0, 0.7, (400, 1)) * rng.lognormal(-2, 1.8, 5000)
    cells = rng.poisson(means * rng.gamma(3, 1 / 3, means.shape))
    assert fit_model(prepare(cells.T, standardize=False, verbose=False)).n_clusters_ == 0
    assert fit_model(np.log1p(rng.poisson(0.015, (76, 5000)))).n_clusters_ == 0


def test_genes_raised_in_two_samples_form_a_bicluster():
    X = np.random.default_rng(0).normal(size=(3000, 110))
    X[:8, :2] += 10
    [genes] = fit_model(X).rows_
    assert genes[:8].all() and genes.sum() <= 10


def test_shuffles_give_the_same_level_on_workers_and_on_dask():
    X = make_counts(2000, 2, 2, n_patterns=2, changed=0.1, random_state=0).X
    X = prepare(X, standardize=False, verbose=False)
    options = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0", "silence_logs": 50}
    with LocalCluster(n_workers=2, **options) as cluster, dask_cluster(cluster.scheduler_address):
        remote = fit_model(X).chance_level_
    assert remote == fit_model(X, n_jobs=2).chance_level_ == fit_model(X).chance_level_
    assert remote != OverlappingKBC(random_state=1).fit(X).chance_level_


@pytest.mark.parametrize(("groups", "replicates", "patterns"), [(2, 2, 2), (2, 3, 2), (5, 3, 4)])
def test_simulated_rna_seq(groups, replicates, patterns):
    data = make_counts(3000, groups, replicates, n_patterns=patterns, random_state=7)
    X = prepare(data.X, standardize=False, verbose=False)
    rows, y = fit_model(X).rows_, data.y[X.index].to_numpy()
    listed = rows.any(axis=0)
    assert np.mean(y[listed] < 0) <= 0.1 and listed[y >= 0].mean() >= 0.8
    assert set_scores(y == np.arange(patterns)[:, None], rows)["agreement"] >= 0.8


def test_ecoli_matches_more_regulons_than_the_published_modules(ecoli):
    data, X, model = ecoli
    known = marks(data.regulons, X.index)
    actual, published = (
        set_scores(known, M) for M in (model.rows_, marks(data.published_modules, X.index))
    )
    assert actual["agreement"] >= 0.31 and actual["matched"] >= 42
    assert (round(published["agreement"], 2), published["matched"]) == (0.27, 22)


def test_explorer_finds_a_gene_by_name_or_id(ecoli):
    data, X, model = ecoli
    explorer = explore_memberships(model, X, data.gene_names, data.regulons)
    explorer.controls["gene"].value = "GLPD"
    by_name = explorer.picture.value
    assert explorer.caption.startswith("glpD is in bicluster")
    assert any("glpR" in text.get_text() for text in explorer._axes[1].texts)
    explorer.controls["gene"].value = "nonsense"
    assert "No gene is called 'nonsense'" in explorer.caption
    explorer.controls["gene"].value = "b3426"
    assert explorer.picture.value == by_name
    explorer.controls["gene"].value = X.index[model.labels_ < 0][0]
    assert explorer.caption.endswith("no bicluster.")


def test_activity_and_preservation_in_another_cohort():
    X, other = (pd.DataFrame(make_two_blocks(seed)).add_prefix("g", axis=0) for seed in (0, 1))
    model = fit_model(X)
    other = other.iloc[5:].rename(str.upper).sample(frac=1, random_state=0)
    np.testing.assert_allclose(model.compute_activity(X).T, model.centers_, atol=1e-9)
    assert model.compute_activity(other)[model.labels_[0]][:5].min() > 3
    assert (model.score_preservation(other, n_permutations=200)["FDR"] < 0.01).all()
    with pytest.raises(ValueError, match="genes in rows"):
        model.score_preservation(other.T)
