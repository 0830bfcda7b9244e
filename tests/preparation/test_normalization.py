import numpy as np
import pandas as pd
import pytest
from sklearn.cluster import KMeans
from sklearn.metrics import adjusted_rand_score

from kbcedu import OverlappingKBC
from kbcedu.preparation import Preparer, prepare

GROUPS = np.arange(24) % 2
IS_DEEP = np.arange(24) >= 12


def draw_counts(depth_ratio, changed=0.0, level=1.5):
    """Two groups of samples, each half shallow and half deep; many genes have low counts."""
    rng = np.random.default_rng(0)
    means = rng.lognormal(level, 1.8, (4000, 1))
    folds = np.where(rng.random((4000, 1)) < changed, rng.choice([1 / 3, 3], (4000, 1)), 1)
    means = means * folds**GROUPS * depth_ratio ** (IS_DEEP - 0.5)
    return rng.negative_binomial(20, 20 / (20 + means))


@pytest.mark.parametrize("depth_ratio", [3, 10, 20])
def test_counts_cluster_by_group_and_not_by_depth(depth_ratio):
    samples = prepare(draw_counts(depth_ratio, changed=0.1)).T
    labels = KMeans(2, n_init=20, random_state=0).fit_predict(samples)
    assert adjusted_rand_score(GROUPS, labels) == 1


@pytest.mark.parametrize("level", [1, 3])
def test_depth_is_not_the_first_principal_component(level):
    def correlate_with_depth(**options):
        prepared = prepare(draw_counts(10, level=level), **options)
        return abs(np.corrcoef(np.linalg.svd(prepared, full_matrices=False).Vh[0], IS_DEEP)[0, 1])

    assert correlate_with_depth() < 0.5 < 0.9 < correlate_with_depth(normalize=False)


def test_depth_is_found_in_sparse_counts():
    depths = Preparer(min_level=None).fit(draw_counts(4, level=-4).T).depths_
    assert np.median(depths[IS_DEEP]) / np.median(depths[~IS_DEEP]) == pytest.approx(4, rel=0.25)


def test_markers_of_a_cell_type_are_found_among_cells_of_unequal_depth():
    rng = np.random.default_rng(0)
    means = rng.lognormal(-3, 1.8, (2000, 1)) * np.ones(150)
    means[:20] = 2 * (np.arange(150) < 40)
    prepared = prepare(rng.poisson(means * rng.lognormal(0, 0.6, 150)), standardize=False)
    members = prepared.index[OverlappingKBC(random_state=0).fit(prepared).rows_[0]]
    assert set(range(20)) <= set(members) and len(members) < 25


@pytest.mark.parametrize("log", [np.log2, np.log, np.log10])
def test_logged_counts_give_the_result_of_the_counts(log):
    X = draw_counts(3)
    pd.testing.assert_frame_equal(prepare(log(X + 1).round(5)), prepare(X), atol=0.01)


@pytest.mark.parametrize("n_genes", [40, 199, 2000])
@pytest.mark.parametrize("encode", [np.asarray, np.exp2, lambda logs: np.exp2(logs).round()])
def test_loading_goes_and_a_change_in_a_third_of_the_genes_stays(n_genes, encode):
    rng, count = np.random.default_rng(n_genes), n_genes // 3
    logs = rng.normal(10, 1.5, (n_genes, 1)) + rng.normal(0, 0.25, (n_genes, 12))
    logs[:count, 6:] += 2
    prepared = prepare(encode(logs + rng.normal(0, 0.5, 12)), standardize=False).to_numpy()
    changes = prepared[:, 6:].mean(axis=1) - prepared[:, :6].mean(axis=1)
    assert changes[:count].mean() == pytest.approx(2, abs=0.2)
    assert abs(changes[count:].mean()) < 0.1 and prepared[count:].std(axis=1).mean() < 0.28


@pytest.mark.parametrize("n_genes", [8, 24, 100, 2000])
@pytest.mark.parametrize("changed", [0, 0.33, 0.5, 0.8])
def test_samples_that_need_no_alignment_stay_as_they_are(n_genes, changed):
    rng = np.random.default_rng(n_genes)
    logs = rng.normal(8, 1, (n_genes, 1)) + rng.normal(0, 0.25, (n_genes, 12))
    logs[: int(changed * n_genes), 6:] += 2
    np.testing.assert_array_equal(prepare(logs, standardize=False), logs)


def test_a_panel_in_which_every_gene_follows_one_of_two_patterns_is_not_aligned():
    rng = np.random.default_rng(0)
    logs = rng.normal(8, 1, (24, 1)) + rng.normal(0, 0.25, (24, 12))
    logs[:15, 6:] += 3
    logs[15:, ::3] += 3
    np.testing.assert_array_equal(prepare(logs, standardize=False), logs)


def test_scales_are_aligned_as_well_as_levels():
    rng = np.random.default_rng(0)
    logs = rng.normal(0, 2, (2000, 1)) + rng.normal(0, 0.2, (2000, 12))
    X = 9 + rng.normal(0, 0.5, 12) + logs * np.linspace(0.85, 1.15, 12)
    prepared = prepare(X, standardize=False)
    assert np.ptp(prepared.mean()) < 0.05 and np.ptp(prepared.std()) < 0.05
    np.testing.assert_array_equal(prepare(X, normalize=False, standardize=False), X)


def test_z_scores_and_log_ratios_keep_their_samples_levels():
    ratios = np.random.default_rng(0).normal(size=(1000, 12)) + np.linspace(-1, 1, 12)
    for X in (ratios, prepare(ratios).to_numpy()):
        np.testing.assert_array_equal(prepare(X, standardize=False), X)


@pytest.mark.parametrize("encode", [np.asarray, np.exp2])
def test_genes_at_each_samples_floor_share_no_pattern(encode):
    rng = np.random.default_rng(0)
    logs = rng.normal(7, 2.5, (800, 1)) + rng.normal(0, 0.2, (800, 18))
    logs[:10, :9], logs[:10, 9:] = 0, rng.normal(8, 0.2, (10, 9))
    prepared = prepare(encode(np.maximum(logs, rng.uniform(4, 5.2, 18))))
    assert set(range(10)) <= set(prepared.index)
    assert (np.corrcoef(prepared.loc[10:]) > 0.9).sum(axis=1).max() < 5
