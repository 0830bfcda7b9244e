from itertools import permutations

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from kbcedu.evaluation import scores

labels = st.lists(st.integers(0, 3), min_size=12, max_size=12).map(np.array)


@given(labels, labels)
def test_accuracy_is_that_of_the_best_renumbering(y, found):
    best = max(np.mean(np.array(names)[found] == y) for names in permutations(range(4)))
    assert scores.accuracy(y, found) == pytest.approx(best)
    assert scores.confusion_table(y, found).to_numpy().sum() == 12


@given(labels)
def test_one_vs_rest_follows_from_plain_accuracy_for_a_partition(found):
    y = np.arange(12) % 4
    expected = 1 - 2 * (1 - scores.accuracy(y, found)) / 4
    assert scores.one_vs_rest_accuracy(y, found) == pytest.approx(expected)


def test_one_vs_rest_penalises_each_extra_gene():
    rows = np.array([[0, 1, 1, 1], [1, 1, 0, 0]], dtype=bool)
    assert scores.one_vs_rest_accuracy(list("aabb"), rows) == 7 / 8


def test_unassigned_genes_count_as_errors_and_unlabelled_are_excluded():
    assert scores.accuracy(list("aabb"), [0, 0, -1, -1]) == 0.5
    assert scores.accuracy(["a", None, "b"], [0, 0, 1]) == 1
    assert scores.adjusted_rand_index(["a", "a", None, "b"], [0, 0, 0, 1]) == 1


def test_mismatched_lengths_are_named():
    with pytest.raises(ValueError, match="3 classes for 2 genes"):
        scores.accuracy([0, 1, 1], [0, 1])


def test_confusion_table_counts_unassigned_genes():
    table = scores.confusion_table(list("aabb"), [0, -1, -1, 1])
    assert table.to_dict("list") == {0: [1, 0], 1: [0, 1], -1: [1, 1]}


@given(labels, labels, st.permutations(range(12)))
def test_series_are_matched_by_name(y, found, order):
    y, found = (pd.Series(values, list("abcdefghijkl")) for values in (y, found))
    for score in (scores.accuracy, scores.one_vs_rest_accuracy, scores.adjusted_rand_index):
        assert score(y.iloc[order], found) == score(y, found)
    assert scores.confusion_table(y.iloc[order], found).equals(scores.confusion_table(y, found))
    with pytest.raises(ValueError, match="lacks 1 of the names, such as a"):
        scores.accuracy(y.rename({"a": "z"}), found)
