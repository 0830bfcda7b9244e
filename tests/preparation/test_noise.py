import pytest

from kbcedu.biclustering.findings import find_biclusters
from kbcedu.datasets import make_noise
from kbcedu.preparation import prepare

ARTEFACTS = [
    "gaps below detection",
    "panel with loading factors",
    "unequal log ranges",
    "clipped at 65,535",
    "TPM at tenfold depths",
]


@pytest.mark.parametrize("kind", ARTEFACTS)
def test_an_artefact_gives_no_finding(kind):
    for seed in range(3):
        X = prepare(make_noise(kind, 1500, seed), standardize=False)
        assert find_biclusters(X).biclusters.empty


def test_a_partition_of_cells_of_unequal_depth_gives_no_finding():
    X = prepare(make_noise("cells of unequal depth", 1500, 0))
    assert find_biclusters(X, clusters=6).biclusters.empty
