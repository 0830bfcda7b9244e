import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

from kbcedu.equations import msr

effects = arrays(float, st.integers(1, 6), elements=st.floats(-100, 100))


def test_residues_and_msr_follow_the_papers_sums(problem):
    B = problem.E
    I, J = B.shape
    literal = [
        [B[i, j] - sum(B[i]) / J - sum(B[:, j]) / I + B.sum() / (I * J) for j in range(J)]
        for i in range(I)
    ]
    np.testing.assert_allclose(msr.residues(B), literal)
    assert msr.mean_squared_residue(B) == pytest.approx(np.square(literal).sum() / (I * J))


@given(st.floats(-100, 100), effects, effects)
def test_additive_block_is_its_own_expectation(background, genes, conditions):
    B = msr.additive_model(background, genes, conditions)
    np.testing.assert_allclose(msr.expected_values(B), B, atol=1e-9)
    assert msr.mean_squared_residue(B) < 1e-18


def test_total_msr_sums_over_the_marked_blocks(problem):
    rows, columns = problem.U.T > 0, ~np.eye(3, 4, dtype=bool)
    each = [msr.mean_squared_residue(problem.E[rows[k]][:, columns[k]]) for k in range(3)]
    assert msr.total_msr(problem.E, rows, columns) == pytest.approx(sum(each))
