import numpy as np
import pytest

from kbcedu.equations import evidence


@pytest.mark.filterwarnings("error")
def test_identical_conditions_give_finite_evidence():
    G = np.array([[-3.0], [0], [3]] * 10).repeat(4, axis=1)
    assert 0 < evidence.gene_effect_evidence(G / G.std(axis=0)) < np.inf
    assert np.isfinite(evidence.bicluster_evidence(G, np.arange(4) < 2, 100))
