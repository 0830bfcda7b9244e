import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import array_shapes, arrays
from scipy.stats import rankdata

from kbcedu.core.ranks import replace_by_rank


@settings(derandomize=True, deadline=None)
@given(arrays(float, array_shapes(min_dims=2, max_dims=2), elements=st.integers(0, 6)))
def test_ties_share_their_mean_rank_within_each_row(rows):
    ranks = replace_by_rank(rows, np.arange(1.0, rows.shape[1] + 1))
    assert np.array_equal(ranks, rankdata(rows, axis=1))
