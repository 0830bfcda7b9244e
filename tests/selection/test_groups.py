import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from kbcedu import KBCGS
from kbcedu.evaluation.selection import evaluate_selectors
from kbcedu.selection.folds import shuffle_classes
from kbcedu.selection.groups import find_groups, find_replicates, join_groups


def simulate_replicates(noise, copies=2, seed=0):
    rng, groups = np.random.default_rng(seed), np.arange(30).repeat(copies)
    return rng.normal(size=(30, 1000))[groups] + rng.normal(0, noise, (len(groups), 1000)), groups


@pytest.mark.parametrize("copies", [1, 2, 3, 6])
@pytest.mark.parametrize("noise", [0, 0.3, 1])
def test_replicates_are_found_and_nothing_else(noise, copies):
    X, groups = simulate_replicates(noise, copies)
    assert find_replicates(X, groups % 2).tolist() == groups.tolist()


@pytest.mark.parametrize("size", [2, 3, 4, 6, 10])
def test_a_tight_class_is_not_a_set_of_replicates(size):
    X, _ = simulate_replicates(0.2, size)
    assert find_replicates(X[: 2 * size], np.arange(2).repeat(size)).max() == 2 * size - 1


def test_a_time_course_is_not_one_group():
    X = np.random.default_rng(0).normal(size=(40, 2000)).cumsum(axis=0)
    assert np.bincount(find_replicates(X, np.arange(40) // 20)).max() <= 6


def test_replicates_leak_unless_they_share_a_fold():
    X, groups = simulate_replicates(0.3)
    names = pd.Index(range(60)).map("s{}".format)
    X, y = pd.DataFrame(X, names), groups % 2
    leaky, found, told = (
        evaluate_selectors(X, y, [KBCGS()], n_genes=50, groups=given)
        for given in (None, "auto", pd.Series(groups, names).sample(frac=1, random_state=0))
    )
    assert leaky.scores["accuracy"].mean() > 0.8
    assert found.scores["accuracy"].mean() < 0.62
    assert "kept together in 30 groups" in repr(found)
    pd.testing.assert_frame_equal(found.scores, told.scores)
    folds = found.predictions.groupby(["repeat", found.predictions["sample"] // 2])["fold"]
    assert folds.nunique().max() == 1


@settings(derandomize=True, deadline=None)
@given(st.lists(st.tuples(st.integers(0, 2), st.integers(0, 6)), min_size=2), st.integers(0, 99))
def test_a_shuffle_keeps_the_design(samples, seed):
    classes, groups = np.array(samples).T
    groups = pd.factorize(groups)[0]

    def describe_design(labels):
        members = [sorted(labels[groups == group]) for group in range(groups.max() + 1)]
        pure = sorted(part[0] for part in members if part[0] == part[-1])
        return pure, [part if part[0] != part[-1] else None for part in members]

    assert describe_design(
        shuffle_classes(classes, groups, np.random.default_rng(seed))
    ) == describe_design(classes)


@pytest.mark.parametrize("classes", [np.arange(40) % 2, np.arange(40) // 20])
def test_a_shuffle_changes_about_half_of_the_labels(classes):
    rng, pairs = np.random.default_rng(0), np.arange(40) // 2
    changed = np.mean([shuffle_classes(classes, pairs, rng) != classes for _ in range(50)])
    assert changed == pytest.approx(0.5, abs=0.05)


def test_groupings_join_into_chains():
    assert join_groups(np.array([0, 0, 1, 2]), np.array([0, 1, 1, 2])).tolist() == [0, 0, 0, 1]


@pytest.mark.parametrize("gene_count", [2, 4, 10, 19])
def test_few_genes_give_no_false_replicates(gene_count):
    X = np.random.default_rng(0).normal(size=(100, gene_count))
    assert find_replicates(X, np.arange(100) % 2).max() == 99


INDEX = np.arange(72)
SUBJECTS = INDEX // 3


@pytest.mark.parametrize(
    ("column", "classes", "group_count"),
    [
        (SUBJECTS, SUBJECTS % 2, 24),
        (INDEX // 12, INDEX // 36, 6),
        (SUBJECTS, (SUBJECTS % 2) ^ (INDEX % 17 == 0), 24),  # some subjects change class
        (np.where(INDEX < 36, SUBJECTS, np.nan), INDEX // 36, 48),  # controls have no ID
        (np.where(INDEX < 66, INDEX, INDEX - 10).astype(str), INDEX % 2, 66),  # few are repeated
        (np.where(INDEX < 69, INDEX, INDEX - 10), INDEX % 2, 72),  # chance ties of numbers
        (SUBJECTS / 7, SUBJECTS % 2, 72),  # a measurement
        (INDEX // 2, INDEX % 2, 36),  # pairs
        (np.where(INDEX < 50, INDEX // 2, INDEX), INDEX % 2, 47),  # incomplete pairs
        (INDEX // 4, INDEX % 2, 18),  # pairs in duplicate
        (INDEX // 18, INDEX // 36, 72),  # subtypes or batches
        (INDEX // 24, INDEX % 2, 72),  # balanced batches
        (np.random.default_rng(0).integers(30, 70, 72), INDEX % 2, 72),  # ages
    ],
)
def test_subjects_are_found_by_content(column, classes, group_count):
    groups, _ = find_groups(np.ones((72, 1)), classes, pd.DataFrame({"x": column}))
    assert groups.max() + 1 == group_count


def test_attributes_of_subjects_do_not_join_them():
    rng = np.random.default_rng(0)
    sheet = pd.DataFrame(rng.integers(0, 12, (24, 10))[SUBJECTS]).assign(subject=SUBJECTS)
    assert list(find_groups(np.ones((72, 1)), SUBJECTS % 2, sheet)[1]) == ["subject"]
