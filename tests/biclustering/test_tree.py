import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis.extra.numpy import arrays
from sklearn.preprocessing import normalize

from kbcedu import OverlappingKBC
from kbcedu.biclustering import tree
from kbcedu.equations import overlapping as eq
from kbcedu.evaluation.gene_sets import jaccard_indices


def make_nested(seed, specific):
    """Noise, with genes 0-59 in one programme; 0-11 and 12-23 each add a profile of their own."""
    rng = np.random.default_rng(seed)
    X, profiles = rng.normal(size=(1500, 60)), rng.normal(size=(3, 60))
    X[:60] += 4 * profiles[0]
    X[:12] += specific * profiles[1]
    X[12:24] += specific * profiles[2]
    return X


@pytest.mark.parametrize("seed", range(3))
def test_programme_splits_into_its_planted_groups(seed):
    model = OverlappingKBC(random_state=0).fit(make_nested(seed, specific=1.5))
    planted = np.array([np.isin(range(1500), range(*span)) for span in [(60,), (12,), (12, 24)]])
    indices = jaccard_indices(planted, model.rows_)
    programme, *groups = indices.argmax(axis=1)
    assert indices.max(axis=1).min() > 0.8
    assert model.parents_[programme] == -1 and (model.parents_[groups] == programme).all()


@pytest.mark.parametrize("seed", range(3))
def test_homogeneous_programme_has_no_children(seed):
    model = OverlappingKBC(random_state=0).fit(make_nested(seed, specific=0))
    assert model.parents_.tolist() == [-1]


def test_node_contrasts_equal_the_equations():
    Z = 0.95 * normalize(np.random.default_rng(0).normal(size=(60, 8)))
    nodes = tree.list_nodes(Z, np.arange(10, 50))
    assert len(nodes[:5]) == 5
    for genes, contrast in nodes[:5]:
        ones = np.ones(len(genes))
        outside = eq.amplitudes(np.delete(Z, genes, axis=0), eq.profile(Z[genes], ones))
        expected = eq.compute_contrast(eq.held_out_amplitudes(Z[genes], ones), outside.max())
        assert contrast == pytest.approx(expected)


def test_node_is_redundant_if_listed_sets_inside_it_cover_it():
    rows = np.array([np.isin(range(30), range(*span)) for span in [(10,), (10, 20)]])
    assert tree.is_redundant(np.arange(9), rows) and tree.is_redundant(np.arange(22), rows)
    assert not tree.is_redundant(np.arange(5), rows)
    assert not tree.is_redundant(np.arange(30), rows)


@settings(max_examples=50, deadline=None, derandomize=True)
@given(arrays(bool, (6, 10)))
def test_parent_is_larger_and_contains_its_child(rows):
    for child, parent in enumerate(tree.find_parents(rows)):
        if parent >= 0:
            assert rows[parent].sum() > rows[child].sum()
            assert (rows[parent] & rows[child]).sum() >= tree.MIN_OVERLAP * rows[child].sum()
