import base64
import io

import ipywidgets
import numpy as np
import pandas as pd
import pytest
from PIL import Image

from kbcedu import KBC, explorers
from kbcedu.arrays import one_hot
from kbcedu.datasets import load_cancer, load_yeast
from kbcedu.equations import kbc
from kbcedu.evaluation.kbc_paper import unit_scaled
from kbcedu.explorers.biclusters import compute_step_objectives

RNG = np.random.default_rng(0)
YEAST, SRBCT = load_yeast(), load_cancer("srbct")
GENE_SETS = {
    "yeast": (YEAST.X[::4], YEAST.y[::4]),
    "tiny and huge": (1e9 * RNG.random((4, 2)), None),
    "ties": (np.c_[RNG.integers(2, size=(30, 3)), np.ones(30)], None),
}
SAMPLE_SETS = {
    "srbct": (SRBCT.X.iloc[:, :100], SRBCT.y),
    "tiny": (np.c_[RNG.normal(size=(8, 2)), np.ones(8)], ["$a_$"] * 4 + ["b"] * 4),
}
CASES = [
    pytest.param(getattr(explorers, f"explore_{name}"), data, id=f"{name}-{about}")
    for names, sets in [("steps kbc_and_scad contest", GENE_SETS), ("kernel genes", SAMPLE_SETS)]
    for name in names.split()
    for about, data in sets.items()
]


def get_pixels(explorer):
    """The picture under the caption."""
    return np.asarray(Image.open(io.BytesIO(explorer.picture.value)))[50:]


def get_options(control):
    return [option[1] if isinstance(option, tuple) else option for option in control.options]


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize(("explore", "data"), CASES)
def test_every_setting_of_every_control_draws(explore, data):
    explorer = explore(*data)
    for name, control in explorer.controls.items():
        assert not (isinstance(control, ipywidgets.SelectionSlider) and control.continuous_update)
        start, pictures = control.value, set()
        for value in get_options(control)[: 9 if name == "step" else None]:
            control.value = value
            pictures.add(explorer.picture.value)
            assert "nan" not in explorer.caption
            # Spectral methods refuse more clusters than conditions, and the caption says so.
            is_refused = "spectral" in str(value) and "Not drawn" in explorer.caption
            assert is_refused or get_pixels(explorer).std() > 10
        assert len(pictures) > 1 or len(data[0]) < 50, name
        control.value = get_options(control)[-1] if name == "step" else start


def test_a_picture_does_not_depend_on_earlier_settings():
    explorer = explorers.explore_steps(*GENE_SETS["yeast"])
    before = get_pixels(explorer)
    for name, value in [("step", 9), ("K", 8), ("K", 5), ("step", 0)]:
        explorer.controls[name].value = value
    np.testing.assert_array_equal(get_pixels(explorer), before)


def test_a_reader_without_a_kernel_gets_the_picture():
    explorer = explorers.explore_kbc_and_scad(RNG.normal(size=(1500, 4)))
    assert base64.b64decode(explorer._repr_mimebundle_()["image/png"]) == explorer.picture.value
    assert "1000 random genes of 1500" in explorer.caption


def test_the_steps_show_eq_20_with_the_residues_of_step_1():
    E = YEAST.X.to_numpy()[:80] + 3
    states, literal = (
        list(KBC(3, delta=50, init="partition", n_init=1, random_state=0).steps(E)),
        [],
    )
    for state in states:
        U = one_hot(state.labels, 3)
        if state.step in ("start", "residues"):
            R = kbc.residues(E, U, state.weights)
        literal.append(kbc.objective(E, U, state.centers, state.weights, 50, R))
    np.testing.assert_allclose(compute_step_objectives(E, states, 50), literal)


def test_the_walk_is_the_whole_of_kbcs_default_run():
    X = load_yeast().X
    n_iter = KBC(5, init="partition", n_init=1, random_state=0).fit(X).n_iter_
    explorer = explorers.explore_steps(X)
    step_slider = explorer.controls["step"]
    step_slider.value = step_slider.options[-1][1]
    assert f"Iteration {n_iter} of {n_iter}," in explorer.caption
    assert "Genes moved: 0." in explorer.caption and "Converged" in explorer.caption
    explorer.controls["K"].value = 2
    step_slider.value = step_slider.options[-1][1]
    assert "Converged" in explorer.caption


def test_the_comparison_opens_on_two_sound_fits_and_names_a_problem():
    explorer = explorers.explore_kbc_and_scad(unit_scaled(YEAST.X), YEAST.y)
    assert explorer.caption.count("a sound fit") == 2
    explorer.controls["delta"].value = 0
    kbc_line, scad_line = explorer.caption.splitlines()
    assert "one condition" in kbc_line and "a sound fit" in scad_line


def test_a_slider_that_starts_on_its_first_option_shows_the_value():
    explorer = explorers.explore_contest(*GENE_SETS["yeast"])
    assert explorer.controls["seed"].description == "seed = 0"


def test_gene_labels_are_distinct_and_end_on_a_whole_word():
    X, y = SAMPLE_SETS["srbct"]
    title = "ESTs, Moderately similar to a rather long hypothetical protein"
    explorer = explorers.explore_genes(X, y, pd.Series(title, X.columns))
    labels = [text.get_text() for text in explorer._axes[0].texts]
    assert len(set(labels)) == 20
    assert all(set(label.split()[1:-1]) <= set(title.split()) for label in labels)
