import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from kbcedu.core.validation import match_by_name


@given(st.sampled_from([list("abcde"), [7157, 672, 3, 1, 0]]).flatmap(st.permutations))
def test_names_decide_the_order(names):
    y = pd.Series(names, names).sort_index()
    assert match_by_name(y, pd.DataFrame(index=names[:4])).tolist() == names[:4]


@pytest.mark.parametrize("y", [[2, 1], pd.Series([2, 1])])
def test_values_without_names_go_by_position(y):
    assert list(match_by_name(y, pd.Index(["a", "b"]))) == [2, 1]


@pytest.mark.parametrize(
    ("given_names", "expected", "cause"),
    [("ax", "ab", "lacks 1 .* b"), ("baa", "ab", "repeats 1 .* a"), ([1, 0], [0, 1], "or posit")],
)
def test_names_that_cannot_be_matched_are_refused(given_names, expected, cause):
    with pytest.raises(ValueError, match=cause):
        match_by_name(pd.Series(0, list(given_names)), pd.Index(list(expected)))
