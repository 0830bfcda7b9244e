import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from kbcedu.biclustering.distinct import find_distinct
from kbcedu.biclustering.findings import BICLUSTERERS, find_biclusters
from kbcedu.datasets import load_yeast
from kbcedu.preparation.adjustment import fit_adjustment

OPTIONS = pytest.mark.parametrize(
    "options",
    [{}, {"clusters": 6}, {"method": "balanced"}, {"method": "kbc", "clusters": 4}],
    ids=str,
)


def make_gaussian(gene_count, sample_count, seed=0):
    return pd.DataFrame(np.random.default_rng(seed).normal(size=(gene_count, sample_count)))


@settings(max_examples=30, deadline=None, derandomize=True)
@given(st.integers(0, 1000), st.integers(3, 40), st.integers(3, 12))
def test_distinct_matrix_ignores_row_order_and_duplicates(seed, row_count, column_count):
    rng = np.random.default_rng(seed)
    X = rng.normal(size=(row_count, column_count))
    rows = rng.permutation([*range(row_count), *rng.integers(row_count, size=5)])
    duplicated = X[rows][:, [*range(column_count), 0]]
    expected, actual = find_distinct(X), find_distinct(duplicated)
    np.testing.assert_array_equal(duplicated[np.ix_(*actual[:2])], X[np.ix_(*expected[:2])])
    np.testing.assert_array_equal(duplicated[actual.rows][actual.inverse], duplicated)


@pytest.mark.parametrize("method", BICLUSTERERS)
def test_findings_do_not_depend_on_row_order(method):
    X, clusters = load_yeast().X, "auto" if method == "overlapping" else 5
    expected = find_biclusters(X, method, clusters)
    actual = find_biclusters(X.sample(frac=1, random_state=0), method, clusters)
    assert len(expected.biclusters) and actual.get_members() == expected.get_members()
    pd.testing.assert_frame_equal(actual.biclusters, expected.biclusters)
    assert actual.model.gene_names_.equals(actual.X.index)
    tables = [f.model.gene_table().sort_values(["gene", "bicluster"]) for f in (actual, expected)]
    assert tables[0].equals(tables[1])


@OPTIONS
def test_duplicated_column_in_noise_gives_no_finding(options):
    X = make_gaussian(1500, 8)
    X[8] = X[0]
    assert find_biclusters(X, **options).biclusters.empty


@OPTIONS
def test_duplicated_rows_in_noise_give_no_finding(options):
    X = make_gaussian(300, 30)
    assert find_biclusters(pd.concat([X] * 5, ignore_index=True), **options).biclusters.empty


@OPTIONS
@pytest.mark.parametrize(("sample_count", "batch_size"), [(8, 2), (24, 8)])
def test_noise_with_batches_regressed_out_gives_no_finding(options, sample_count, batch_size):
    samples = make_gaussian(1500, sample_count).T
    batches = pd.DataFrame({"batch": (np.arange(sample_count) // batch_size).astype(str)})
    X = fit_adjustment(samples, batches).transform(samples, batches).T
    assert find_biclusters(X, **options).biclusters.empty


def test_duplicates_share_the_memberships_of_their_original():
    X = make_gaussian(400, 20)
    X.iloc[:30, :6] += 4
    expected = find_biclusters(X.copy()).model
    X[20] = X[3]
    actual = find_biclusters(pd.concat([X, X[:50]], ignore_index=True)).model
    assert expected.n_clusters_ == 1
    np.testing.assert_array_equal(actual.rows_, np.hstack([expected.rows_, expected.rows_[:, :50]]))
