import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from kbcedu.stats.preservation import compute_preservation


def make_cohort(seed, gene_count=400):
    """The first 20 genes share a factor, and all genes share a weaker one."""
    rng = np.random.default_rng(seed)
    values = rng.normal(size=(gene_count, 30)) + rng.normal(size=(gene_count, 1)) * rng.normal(
        size=30
    )
    values[:20] += 2 * rng.normal(size=30)
    return pd.DataFrame(values).add_prefix("g", axis=0)


@given(st.integers(0, 1000), st.integers(5, 60))
def test_the_statistic_is_the_mean_over_all_pairs(seed, size):
    X = make_cohort(seed, 80)
    table = compute_preservation(X, {"set": X.index[:size]}, n_permutations=2)
    expected = np.corrcoef(X[:size])[np.triu_indices(size, 1)].mean()
    assert table["mean_correlation"][0] == pytest.approx(expected, abs=1e-5)


def test_a_module_passes_among_random_sets_and_small_sets_are_untested():
    X, rng = make_cohort(0), np.random.default_rng(1)
    sets = {k: rng.choice(X.index, 5 + k, replace=False) for k in range(60)}
    sets |= {"module": X.index[:20], "small": ["g1", "g2", "g3", "g4", "x"], "all": X.index}
    table = compute_preservation(X, sets).set_index("bicluster")
    assert table.loc["module", "FDR"] < 0.05 and (table["FDR"] < 0.05).sum() <= 3
    assert table.loc["small", "n_genes"] == 4 and table.loc["small"][1:].isna().all()
    assert table.loc["all", "p"] == 1


def test_gene_order_scale_and_workers_change_nothing():
    X = make_cohort(0)
    sets = {"a": X.index[10:30], "b": X.index[100:110]}
    expected = compute_preservation(X, sets)
    actual = compute_preservation(4 * X[::-1] + 7, sets, n_jobs=2)
    pd.testing.assert_frame_equal(actual, expected, atol=1e-4)
