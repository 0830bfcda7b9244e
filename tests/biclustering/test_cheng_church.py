import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from kbcedu import ChengChurch
from kbcedu.biclustering.cheng_church import add_nodes, delete_singly
from kbcedu.datasets import load_yeast
from kbcedu.equations import msr


@given(st.integers(0, 1000), st.floats(0.1, 1))
def test_small_block_loses_one_node_at_a_time(seed, threshold):
    E = np.random.default_rng(seed).normal(size=(30, 9))
    rows, columns = list(range(30)), list(range(9))
    while (squares := msr.residues(E[np.ix_(rows, columns)]) ** 2).mean() > threshold:
        by_gene, by_condition = squares.mean(axis=1), squares.mean(axis=0)
        if by_gene.max() >= by_condition.max():
            rows.pop(by_gene.argmax())
        else:
            columns.pop(by_condition.argmax())
    actual = delete_singly(E, np.arange(30), np.arange(9), threshold)
    assert [actual[0].tolist(), actual[1].tolist()] == [rows, columns]
    grown = add_nodes(E, *actual)
    assert msr.mean_squared_residue(E[np.ix_(*grown)]) <= squares.mean() + 1e-12


def test_planted_additive_block_is_found():
    rng = np.random.default_rng(0)
    E = rng.normal(size=(200, 20))
    E[:90, :14] = msr.additive_model(0, rng.normal(0, 0.3, 90), rng.normal(0, 0.3, 14))
    model = ChengChurch(1, threshold=1e-6).fit(E)
    assert [indices.tolist() for indices in model.get_indices(0)] == [[*range(90)], [*range(14)]]


@pytest.mark.parametrize("raw", [False, True])
def test_default_threshold_gives_proper_and_distinct_biclusters(raw):
    X = load_yeast(raw=raw).X.to_numpy()
    model = ChengChurch(5, random_state=0).fit(X)
    assert len(np.unique(np.hstack(model.biclusters_), axis=0)) == 5
    for k in range(5):
        assert 2 < model.get_shape(k)[0] < len(X)
        assert msr.mean_squared_residue(model.get_submatrix(k, X)) <= model.threshold_
        np.testing.assert_allclose(model.centers_[k], X[model.rows_[k]].mean(axis=0))
    assert model.directions_.shape == model.columns_.shape
