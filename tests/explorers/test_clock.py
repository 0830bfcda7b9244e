import numpy as np
import pytest

from kbcedu.datasets import YEAST_SERIES, load_yeast
from kbcedu.explorers import explore_clock

YEAST = load_yeast()
PHASE_SETS = {f"all {phase}": genes.index for phase, genes in YEAST.y.groupby(YEAST.y)}


@pytest.fixture
def explorer():
    return explore_clock(PHASE_SETS | {"absent": ["no such gene"]})


def get_star_angle(explorer):
    """Degrees clockwise from the top."""
    [star] = [line for line in explorer._axes[0].lines if line.get_marker() == "*"]
    return np.degrees(np.arctan2(*star.get_xydata()[0])) % 360


@pytest.mark.parametrize("series", YEAST_SERIES)
def test_genes_of_g1_s_and_m_follow_each_other_clockwise(explorer, series):
    explorer.controls["series"].value = series
    angles = []
    for gene in ["CLN2", "HTA1", "CDC20"]:
        explorer.controls["gene"].value = gene
        angles.append(get_star_angle(explorer))
    assert angles == sorted(angles)
    assert ("may be longer" in explorer.caption) == (series == "elu")
    labels = {text.get_text() for text in explorer._axes[0].get_legend().get_texts()}
    assert "all G1" in labels and "absent" not in labels
    assert all((name in labels) != (f" {name}" in explorer.caption) for name in PHASE_SETS)


def test_curve_is_the_least_squares_wave(explorer):
    explorer.controls["series"].value = "cdc15"  # its times are uneven
    curve, samples = explorer._axes[1].lines
    times, values = samples.get_data()
    residuals = values - np.interp(times, *curve.get_data())
    assert residuals.mean() == pytest.approx(0, abs=0.01)
    assert np.corrcoef(residuals, times)[0, 1] == pytest.approx(0, abs=0.01)
    assert residuals.var() < values.var() / 2


def test_gene_without_rhythm_gets_no_peak_time(explorer):
    assert "peaks at" in explorer.caption
    explorer.controls["gene"].value = "CLN3"
    assert "no clear rhythm" in explorer.caption and "peaks at" not in explorer.caption


def test_unknown_or_unmeasured_gene_is_not_drawn(explorer):
    first_picture = explorer.picture.value
    explorer.controls["gene"].value = "CLN22"
    assert "Did you mean CLN2" in explorer.caption
    explorer.controls["gene"].value = " ypl256c"
    assert explorer.picture.value == first_picture
    explorer.controls["series"].value = "cdc15"
    explorer.controls["gene"].value = YEAST.X.index.difference(load_yeast("cdc15").X.index)[0]
    assert "too few values" in explorer.caption
    assert not any(ax.get_visible() for ax in explorer._axes)
