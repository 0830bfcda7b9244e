import numpy as np
import pandas as pd
import pytest
from matplotlib.figure import Figure
from numpy.testing import assert_allclose

from kbcedu import KBCGS
from kbcedu.baselines import AnovaF
from kbcedu.evaluation.selection import evaluate_selectors, make_default_selectors
from kbcedu.plots import selection as plots

y = np.array(["$b_$", "a"] * 10)
X = pd.DataFrame(np.random.default_rng(0).normal(size=(20, 30))).add_prefix("$_^$")
X.iloc[:, 7] += 9 * (y == "a")
FITTED = KBCGS(5).fit(X, y)


@pytest.fixture(scope="module")
def result():
    selectors = {"$_^$": KBCGS(), "F": AnovaF()}
    return evaluate_selectors(X, y, selectors, n_genes=(1, 9), n_repeats=1, n_permutations=3)


@pytest.fixture
def ax():
    figure = Figure()
    yield figure.subplots()
    figure.draw_without_rendering()  # fails if a name was read as a formula


def test_accuracy_has_a_line_a_selector(result, ax):
    lines = plots.plot_accuracy(result, classifier="SVM", ax=ax).lines
    scores = result.scores.query("selector == 'F' and classifier == 'SVM'")
    assert len(lines) == 2
    assert_allclose(lines[1].get_ydata(), scores.groupby("n_genes")["accuracy"].mean())


def test_top_genes_start_with_the_best(ax):
    assert plots.plot_top_genes(FITTED, ax=ax).get_yticklabels()[0].get_text().endswith("$7")


def test_weights_are_drawn_in_falling_order(ax):
    drawn = plots.plot_gene_weights(FITTED, ax=ax).lines[0].get_ydata()
    assert_allclose(drawn, np.sort(FITTED.weights_)[::-1])


def test_the_heat_map_groups_the_samples_by_class(ax):
    image = plots.plot_gene_heatmap(FITTED, X, y, 4, ax=ax).images[0].get_array()
    assert image.shape == (4, 20)
    assert (image[0] > 0).tolist() == [False] * 10 + [True] * 10


def test_the_null_holds_every_permutation(result, ax):
    assert sum(bar.get_height() for bar in plots.plot_permutations(result, ax=ax).patches) == 3


def test_a_null_needs_permutations():
    with pytest.raises(ValueError, match="n_permutations"):
        plots.plot_permutations(evaluate_selectors(X, y, [AnovaF()], n_repeats=1))


def test_the_roc_curve_matches_labels_by_name(ax):
    ill = pd.Series([0.1, 0.4, 0.35, 0.8], list("wxyz"))
    labels = pd.Series(["ill", "ill", "$_^$", "$_^$"], list("zyxw"))
    curves = plots.plot_roc(pd.DataFrame({"$_^$": 1 - ill, "ill": ill}), labels, ax=ax).lines
    assert [curve.get_label() for curve in curves] == ["guessing", "ill (AUC 0.75)"]


def test_every_selector_has_its_own_color(ax):
    scores = pd.DataFrame({"selector": list(make_default_selectors()), "n_genes": 5, "accuracy": 1})
    assert len({line.get_color() for line in plots.plot_accuracy(scores, ax=ax).lines}) == len(
        scores
    )
