import numpy as np
import pandas as pd
import pytest

from kbcedu import OverlappingKBC
from kbcedu.explorers import explore_memberships


@pytest.fixture(scope="module")
def fit():
    """Genes b0 to b19 are up in the first ten samples. They are named abcA to abcT."""
    X = pd.DataFrame(np.random.default_rng(0).normal(size=(400, 40))).rename(index="b{}".format)
    X.iloc[:20, :10] += 5
    names = pd.Series([f"abc{chr(65 + index)}" for index in range(20)], X.index[:20])
    return OverlappingKBC(random_state=0).fit(X), X, names


def get_text_artists(explorer):
    return [text for text in explorer._axes[1].texts if len(text.get_text()) > 1]


@pytest.mark.parametrize(("start", "expected"), [(0, "best known set: S"), (100, "no known")])
def test_a_bicluster_is_described_in_readable_text_with_its_gene_set_or_none(fit, start, expected):
    gene_sets = {"S": [f"b{index}" for index in range(start, start + 20)]}
    text = get_text_artists(explore_memberships(*fit, gene_sets, "abcA"))[0]
    assert expected in text.get_text()
    assert text.get_fontsize() >= 10 and text.get_color() == "black"


def test_a_mistyped_name_gets_a_suggestion_and_no_picture_of_another_gene(fit):
    explorer = explore_memberships(*fit, gene="abcA")
    first_picture = explorer.picture.value
    explorer.controls["gene"].value = "abcBB"
    assert "Did you mean abcB" in explorer.caption
    assert not any(ax.get_visible() for ax in explorer._axes)
    explorer.controls["gene"].value = " ABCA"
    assert explorer.picture.value == first_picture
