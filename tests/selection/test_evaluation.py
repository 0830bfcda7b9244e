from itertools import combinations

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.feature_selection import SelectKBest
from sklearn.model_selection import cross_validate
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC

from kbcedu import KBCGS, GreedyKBCGS
from kbcedu.baselines import MRMR, AnovaF, RandomGenes
from kbcedu.datasets import load_cancer
from kbcedu.evaluation.selection import (
    RIVALS,
    cancer_contest,
    contest_table,
    evaluate_selectors,
    make_default_selectors,
    top_genes,
)
from kbcedu.selection.discriminant import ShrunkenLDA
from kbcedu.selection.reference import ReferenceScale

y = np.repeat(["a", "b"], [25, 15])
NOISE = np.random.default_rng(0).normal(size=(40, 2000))
X = pd.DataFrame(NOISE[:, :100] + (np.arange(100) < 5) * (y == "a")[:, None]).add_prefix("g")
TABLES = ["scores", "stability", "chosen", "permuted"]


def get_training_rows(**options):
    """The samples that a preprocessing step is fitted on, fold by fold."""
    train_table = []

    class Spy(TransformerMixin, BaseEstimator):
        def fit(self, X, y=None):
            train_table.append(X.index.to_numpy())
            return self

        def transform(self, X):
            return X

    evaluate_selectors(X, y, [AnovaF()], preprocess=Spy(), **options)
    return train_table


@pytest.mark.parametrize("selector", [KBCGS, GreedyKBCGS, MRMR])
def test_scores_equal_those_of_a_pipeline_on_the_same_folds(selector):
    folds = [(rows, np.setdiff1d(range(40), rows)) for rows in get_training_rows(n_repeats=1)]
    assert sorted(np.concatenate([test for _, test in folds])) == list(range(40))
    scores = evaluate_selectors(X, y, [selector()], n_genes=(3, 12), n_repeats=1).scores
    classifiers = {"SVM": SVC(kernel="linear"), "k-NN": KNeighborsClassifier(5)}
    for (kind, count), ours in scores.groupby(["classifier", "n_genes"]):
        pipeline = make_pipeline(selector(count), StandardScaler(), classifiers[kind])
        theirs = cross_validate(pipeline, X, y, cv=folds, scoring=["accuracy", "balanced_accuracy"])
        assert_allclose(ours["accuracy"], theirs["test_accuracy"])
        assert_allclose(ours["balanced_accuracy"], theirs["test_balanced_accuracy"])


def test_stability_is_the_mean_overlap_of_two_folds_lists():
    lists = [set(KBCGS(8).fit(X.loc[rows], y[rows]).order_[:8]) for rows in get_training_rows()]
    expected = np.mean([len(a & b) / 8 for a, b in combinations(lists, 2)])
    result = evaluate_selectors(X, y, [KBCGS()], n_genes=8)
    assert result.stability["stability"].item() == pytest.approx(expected)
    frequency = result.chosen.set_index("gene")["frequency"]
    assert frequency["g0"] == pytest.approx(np.mean([0 in genes for genes in lists]))


def test_noise_scores_at_chance_unless_genes_are_chosen_first():
    even = np.arange(40) % 2
    nested = evaluate_selectors(NOISE, even, [KBCGS()], n_genes=50)
    biased = evaluate_selectors(KBCGS().fit_transform(NOISE, even), even, [KBCGS()], n_genes=50)
    assert nested.scores["accuracy"].mean() < 0.65
    assert biased.scores["accuracy"].mean() > 0.95


def test_permuted_labels_score_at_chance():
    leukemia = load_cancer("leukemia")
    selectors = [KBCGS(), GreedyKBCGS()]
    options = {"n_genes": 20, "n_repeats": 1, "n_permutations": 9}
    result = evaluate_selectors(leukemia.X, leukemia.y, selectors, **options)
    assert result.permuted["balanced_accuracy"].mean() == pytest.approx(0.5, abs=0.05)
    assert result.summary()["p_value"].tolist() == [0.1, 0.1]


def test_workers_do_not_change_the_result():
    options = {"n_genes": 5, "n_repeats": 1, "n_permutations": 1}
    serial, parallel = (
        evaluate_selectors(X, y, [GreedyKBCGS(), RandomGenes()], n_jobs=n_jobs, **options)
        for n_jobs in (None, 2)
    )
    for table in TABLES:
        pd.testing.assert_frame_equal(getattr(serial, table), getattr(parallel, table))
    assert serial.summary().loc["RandomGenes", "stability"] < 0.3


def test_a_scikit_learn_selector_can_compete():
    summary = evaluate_selectors(X, y, [AnovaF(), SelectKBest()], n_repeats=1).summary()
    assert_allclose(summary.loc["SelectKBest"], summary.loc["AnovaF"])


def test_preprocessing_may_fill_in_and_merge_genes():
    class Merge(TransformerMixin, BaseEstimator):
        def fit(self, X, y=None):
            return self

        def transform(self, X):
            return X.T.groupby(level=0).mean().T

    doubled = pd.concat([X, X * np.nan], axis=1)
    merged, plain = (
        evaluate_selectors(table, y, [KBCGS()], preprocess=step, n_repeats=1)
        for table, step in [(doubled, Merge()), (X, None)]
    )
    for table in TABLES:
        pd.testing.assert_frame_equal(getattr(merged, table), getattr(plain, table))


def test_genes_that_share_a_name_stay_apart():
    same_name = X.set_axis(["g"] * 100, axis=1)
    result = evaluate_selectors(same_name, y, [KBCGS()], n_genes=500, n_repeats=1)
    assert result.stability["stability"].item() == 1


@pytest.mark.filterwarnings("error")
def test_a_class_of_four_runs_quietly():
    brain = load_cancer("brain")
    assert brain.y.value_counts().min() == 4
    assert evaluate_selectors(brain.X, brain.y, [KBCGS()]).scores["accuracy"].mean() > 0.5


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({"y": ["rare"] * 3 + ["a"] * 37}, "Class 'rare' is too small for 5 folds: of its 3"),
        ({"n_splits": 30}, "too small for 30 folds"),
        ({"y": ["a"] * 40}, "only one class"),
        ({"y": NOISE[:, 0]}, "continuous"),
        ({"X": X.T}, "match its columns"),
        ({"X": X.assign(g7=np.nan)}, "NaN.*g7"),
        ({"n_genes": (10, 0)}, "n_genes must be"),
        ({"n_genes": ()}, "n_genes must be"),
        ({"selectors": []}, "selectors is empty"),
        ({"selectors": [KBCGS(), KBCGS(sigma=2)]}, "Pass a dict"),
    ],
)
def test_bad_input_names_its_cause(changes, cause):
    with pytest.raises(ValueError, match=cause):
        evaluate_selectors(**{"X": X, "y": y, **changes})


def test_top_genes_are_listed_by_name_and_title():
    fitted = KBCGS(5).fit(X, y)
    best = X.columns[fitted.scores_.argmax()]
    table = top_genes(fitted, titles=pd.Series({best: "the best"}))
    assert table.loc[1].tolist() == [best, "the best", fitted.scores_.max(), fitted.weights_.max()]
    assert table["title"].tolist()[1:] == [""] * 4


def test_the_contests_claims():
    scores = cancer_contest(make_default_selectors(), n_repeats=1)
    accuracy = contest_table(scores)["mean"]
    assert accuracy["KBCGS"] >= accuracy["AnovaF"]
    assert accuracy["GreedyKBCGS"] >= accuracy[list(RIVALS)].max() + 0.01
    assert accuracy.idxmin() == "RandomGenes"
    svm = contest_table(scores.query("classifier == 'SVM' and n_genes == 20"))["mean"]
    saved = {"preprocess": ReferenceScale(), "classifiers": {"LDA": ShrunkenLDA()}}
    ours = cancer_contest([GreedyKBCGS()], n_genes=20, n_repeats=1, **saved)["accuracy"].mean()
    assert svm["AllGenes"] > svm["SVMRFE"]
    assert ours >= svm["SVMRFE"] + 0.015
