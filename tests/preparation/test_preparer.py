import pickle
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import array_shapes, arrays
from scipy.sparse import csr_array
from sklearn.base import clone
from sklearn.feature_selection import SelectKBest
from sklearn.model_selection import cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.svm import SVC
from sklearn.utils.estimator_checks import parametrize_with_checks

from kbcedu import read_expression, read_labels
from kbcedu.datasets import NOISE_KINDS, make_counts, make_noise
from kbcedu.preparation import Preparer, prepare

REAL_FILES = Path(__file__).parents[3] / "shared" / "files"


@pytest.fixture
def table():
    rows = [[-1, 0, 4], [1, 2, 6], [5, 5, 5], [np.nan, np.nan, 1], [1, np.nan, 2]]
    return pd.DataFrame(rows, ["twice", "twice", "flat", "sparse", "gap"], list("abc"), float)


def test_each_step_is_taken_and_reported(table, capsys):
    prepared = prepare(table, standardize=False)
    assert prepared.T.to_dict("list") == {"twice": [0, 1, 5], "gap": [1, 1.5, 2]}
    steps = prepared.attrs["steps"]
    assert capsys.readouterr().out.splitlines() == steps
    assert len(steps) == 5 and "2 of 5" in steps[-1]


def test_each_step_can_be_turned_off(table):
    off = dict.fromkeys(["merge", "impute", "drop_constant", "standardize"], False)
    pd.testing.assert_frame_equal(prepare(table, max_missing=1, **off), table)


def test_the_log_and_the_variable_genes_can_be_asked_for(table):
    logs = prepare(table, log=True, floor=1, pseudocount=0, merge=False, standardize=False)
    assert logs.iloc[0].tolist() == [0, 0, 2]
    assert prepare(table, n_variable=1).index.tolist() == ["twice"]


def test_max_mean_keeps_the_probe_of_highest_mean(table):
    assert prepare(table, merge="max-mean", standardize=False).loc["twice"].tolist() == [1, 2, 6]


def test_infinity_is_missing():
    assert prepare([[np.inf, 1, 2], [-3, 0, 4]], standardize=False).iloc[0].tolist() == [1.5, 1, 2]


@pytest.mark.parametrize("kind", [kind for kind in NOISE_KINDS if "cells" not in kind])
def test_the_order_of_the_rows_does_not_matter(kind):
    X = make_noise(kind, 4500, random_state=0)
    expected = prepare(X)
    shuffled = prepare(X.sample(frac=1, random_state=0))
    assert shuffled.attrs["steps"] == expected.attrs["steps"]
    pd.testing.assert_frame_equal(shuffled.loc[expected.index], expected, atol=1e-8)


@pytest.mark.parametrize("kind", ["few samples", "zeros below detection", "clipped at 65,535"])
def test_the_inferred_kind_gives_the_result_of_auto(kind):
    X, preparer = make_noise(kind, 500, random_state=0).T, Preparer()
    expected = preparer.fit_transform(X)
    pd.testing.assert_frame_equal(Preparer(kind=preparer.kind_).fit_transform(X), expected)


@pytest.mark.parametrize(
    ("X", "options", "cause"),
    [
        ([[1, 1], [2, 2]], {}, "No gene is left.*2 constant"),
        ([[1], [2]], {}, "No gene is left in 1 sample"),
        ([1, 2], {}, "matrix"),
        ([["TP53", 1]], {}, "only numbers.*TP53"),
        ([[1, 2]], {"log": "yes"}, "log must be"),
        ([[1, 2]], {"n_variable": 0}, "n_variable must be"),
        ([[0, 0.5]], {"log": True, "pseudocount": 0}, "no log"),
    ],
)
def test_errors_name_the_cause(X, options, cause):
    with pytest.raises(ValueError, match=cause):
        prepare(X, **options)


def test_new_samples_are_prepared_each_on_its_own():
    X = make_counts(2000, n_replicates=8, random_state=0).X.T.astype(float)
    X.iloc[20, :50] = np.nan
    preparer = clone(Preparer(n_variable=500))
    trained = preparer.fit_transform(X[:18])
    preparer = pickle.loads(pickle.dumps(preparer))
    together = preparer.transform(X)
    pd.testing.assert_frame_equal(together[:18], trained)
    pd.testing.assert_frame_equal(together[20:21], preparer.transform(X[20:21]))
    assert together.notna().all().all()
    assert preparer.get_feature_names_out().tolist() == together.columns.tolist()
    with pytest.raises(ValueError, match="in their order"):
        preparer.transform(X.iloc[:, ::-1])


def test_float32_stays_and_nullable_columns_work(table):
    assert (prepare(table.astype("float32")).dtypes == "float32").all()
    pd.testing.assert_frame_equal(prepare(table.convert_dtypes()), prepare(table))


@settings(derandomize=True, deadline=None, max_examples=200)
@given(
    arrays(
        float,
        array_shapes(min_dims=2, max_dims=2, min_side=2, max_side=6),
        elements=st.integers(-300, 9000).map(lambda n: n / 4)
        | st.sampled_from([0, 1, np.nan, np.inf]),
    )
)
@pytest.mark.filterwarnings("error::RuntimeWarning")
def test_any_matrix_comes_out_standardized_and_is_not_modified(X):
    before = X.copy()
    try:
        prepared = prepare(X).to_numpy()
    except ValueError as error:
        assert (
            "No gene is left" in str(error)
            or "samples are empty" in str(error)
            or "`kind=" in str(error)
        )
    else:
        np.testing.assert_allclose(prepared.mean(axis=1), 0, atol=1e-6)
        np.testing.assert_allclose(prepared.std(axis=1), 1)
    np.testing.assert_array_equal(X, before)


@pytest.mark.skipif(not REAL_FILES.is_dir(), reason="the real files in ../shared/files are absent")
def test_leukemia_is_classified_from_the_raw_file():
    X = read_expression(REAL_FILES / "all_aml_train.gct").T
    y = read_labels(REAL_FILES / "all_aml_train.cls", X.index)
    pipeline = make_pipeline(Preparer(), SelectKBest(k=50), SVC(kernel="linear"))
    assert cross_val_score(pipeline, X, y).mean() >= 0.9


@parametrize_with_checks([Preparer()])
def test_scikit_learn_accepts_it(estimator, check):
    check(estimator)


def test_a_sparse_matrix_gives_the_result_of_the_frame():
    X = make_noise("sparse counts", 500, random_state=0)
    np.testing.assert_allclose(prepare(csr_array(X.to_numpy())), prepare(X))


def test_a_polars_frame_takes_its_ids_from_a_first_column_of_text():
    polars = pytest.importorskip("polars")
    X = make_noise("few samples", 300, random_state=0)
    frame = polars.DataFrame({"gene": X.index.tolist()} | X.to_dict("list"))
    pd.testing.assert_frame_equal(prepare(frame), prepare(X))


def test_an_anndata_object_is_refused_with_what_to_pass():
    cells = pytest.importorskip("anndata").AnnData(np.arange(12.0).reshape(3, 4) ** 2)
    with pytest.raises(ValueError, match=r"pass X\.to_df\(\)\.T to prepare"):
        prepare(cells)
    assert prepare(cells.to_df().T).columns.tolist() == cells.obs_names.tolist()


def test_a_min_level_of_zero_keeps_genes_that_are_always_negative():
    ratios = np.random.default_rng(0).normal(size=(50, 6)) - 5 * np.eye(50, 1)
    assert len(prepare(ratios, min_level=0, verbose=False)) == 50
