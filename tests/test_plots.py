import numpy as np
import pandas as pd
import pytest

from kbcedu import SCAD, BalancedKBC, ChengChurch, OverlappingKBC, plots
from kbcedu.datasets import make_counts, make_planted

PLANTED = make_planted(300, 12, 3, conditions_per_cluster=4, condition_effect=2, random_state=0)
X = PLANTED.X.rename(columns={"c0": "$x_$"})
MODEL = BalancedKBC("auto", random_state=0).fit(X)


def test_the_heat_map_orders_the_genes_and_boxes_the_chosen_cells():
    ax = plots.plot_heatmap(MODEL, X)
    shown = pd.DataFrame(np.asarray(ax.images[0].get_array()), columns=X.columns)
    assert MODEL.predict(shown).tolist() == sorted(MODEL.labels_)
    boxed = sum(np.ptp(box.vertices, axis=0).prod() for box in ax.collections[0].get_paths())
    assert 0.9 < boxed / (MODEL.rows_.sum(axis=1) @ MODEL.columns_.sum(axis=1)) < 1
    assert sum(ax.images[0].get_clim()) == 0


def test_biclusters_take_the_colour_of_their_class():
    for position, line in enumerate(plots.plot_centers(MODEL, PLANTED.y).lines):
        np.testing.assert_allclose(line.get_ydata(), PLANTED.means[position], atol=0.4)
        assert line.get_color() == plots.colour(position)


@pytest.mark.parametrize("model", [MODEL, SCAD(3).fit(X), ChengChurch(3, random_state=0).fit(X)])
@pytest.mark.parametrize("plot", [plots.plot_heatmap, plots.plot_profiles])
def test_names_are_drawn_as_text(model, plot):
    ax = np.ravel(plot(model, X, PLANTED.y))[-1]
    ax.figure.canvas.draw()
    assert ax.get_xticklabels()[0].get_text() == r"\$x_\$"


def test_the_small_plots_show_the_models_numbers():
    np.testing.assert_allclose(plots.plot_weights(MODEL).images[0].get_array(), 12 * MODEL.weights_)
    assert list(plots.plot_convergence(MODEL).lines[0].get_ydata()) == list(
        MODEL.objective_history_
    )
    assert plots.plot_evidence(MODEL).lines[1].get_ydata().argmax() + 1 == MODEL.n_clusters_ == 3
    assert sum(int(text.get_text()) for text in plots.plot_confusion(PLANTED.y, MODEL).texts) == 300


def test_the_wrong_matrix_is_refused():
    with pytest.raises(ValueError, match=r"fitted to \(300, 12\)"):
        plots.plot_heatmap(MODEL, X.T)
    with pytest.raises(ValueError, match="same order"):
        plots.plot_heatmap(MODEL, X[::-1])


def test_the_heat_map_marks_where_each_bicluster_is_up_and_down():
    for line, sign in zip(plots.plot_heatmap(MODEL, X).lines, (1, -1), strict=True):
        assert list(line.get_xdata()) == list(np.nonzero(MODEL.directions_ == sign)[1])


def test_every_plot_takes_overlapping_biclusters():
    logs = np.log2(make_counts(n_patterns=3, random_state=0).X.iloc[::4] + 1)
    model = OverlappingKBC(random_state=0).fit(logs)
    shown = plots.plot_heatmap(model, logs).images[0].get_array()
    assert len(shown) == model.rows_.sum() and abs(shown.mean(axis=1)).max() < 1e-9
    K = model.n_clusters_
    assert len(plots.plot_profiles(model, logs, model.labels_)) == K
    assert len(plots.plot_centers(model).lines) == K
    assert plots.plot_weights(model).images[0].get_array().mean() == pytest.approx(1)
    for plot in (plots.plot_evidence, plots.plot_convergence):
        assert list(plot(model).lines[0].get_ydata()) == list(model.strengths_)


def test_no_bicluster_gives_a_message():
    noise = np.random.default_rng(0).normal(size=(300, 8))
    with pytest.raises(ValueError, match="found no bicluster"):
        plots.plot_heatmap(OverlappingKBC(random_state=0).fit(noise), noise)
