"""Folds and shuffles that keep each group of samples whole. Classes and groups count from 0."""

import warnings
from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from sklearn.model_selection import StratifiedGroupKFold, StratifiedKFold

from kbcedu.arrays import Array

FOLD_COUNT = 5
MIN_CLASS_SIZE = 4  # independent ones in a class, for its accuracy to mean something


class Split(NamedTuple):
    """One fold. `classes` are those of all samples, shuffled in a permutation."""

    repeat: int
    fold: int
    classes: Array
    is_test: Array
    seed: int


def count_independent_samples(classes: Array, groups: Array) -> Array:
    """How many groups each class has samples in."""
    return np.bincount(np.unique(np.c_[classes, groups], axis=0)[:, 0])


def choose_fold_count(classes: Any, groups: Array | None = None) -> int:
    """Five folds, or as many as the largest class has independent samples."""
    codes = pd.factorize(pd.Series(classes))[0]
    sizes = np.bincount(codes) if groups is None else count_independent_samples(codes, groups)
    return int(np.clip(sizes.max(), 2, FOLD_COUNT))


def assign_folds(classes: Array, groups: Array, n_splits: int, seed: int) -> Array:
    """The fold in which each sample is tested. The folds have much the same mix of classes."""
    is_grouped = groups.max() + 1 < len(groups)
    splitter = StratifiedGroupKFold if is_grouped else StratifiedKFold
    folds = np.empty(len(classes), int)
    with warnings.catch_warnings():  # a small class may be absent from a test part: no harm
        warnings.filterwarnings("ignore", "The least populated class|The groups parameter")
        splits = splitter(n_splits, shuffle=True, random_state=seed).split(classes, classes, groups)
        for fold, (_, test) in enumerate(splits):
            folds[test] = fold
    return folds


def shuffle_classes(classes: Array, groups: Array, rng: np.random.Generator) -> Array:
    """Other labels that the design could have had.

    Groups of one class, such as replicates, swap classes with each other. A group of several
    classes, such as a patient's tumour and normal tissue, shuffles its own.
    """
    group_classes = classes[np.unique(groups, return_index=True)[1]]
    is_mixed = np.bincount(groups, classes != group_classes[groups]) > 0
    group_classes[~is_mixed] = rng.permutation(group_classes[~is_mixed])
    shuffled, mixed = group_classes[groups], np.flatnonzero(is_mixed[groups])
    sorted_indices, random_indices = (
        mixed[np.lexsort((key, groups[mixed]))] for key in (mixed, rng.random(len(mixed)))
    )
    shuffled[sorted_indices] = classes[random_indices]
    return shuffled


def iter_splits(
    classes: Array, groups: Array, n_splits: int, n_repeats: int, n_permutations: int, seed: Any
) -> Iterator[Split]:
    """The folds of each repeat, and then those of one repeat for each permutation."""
    rng = np.random.default_rng(seed)
    for repeat in range(n_repeats + n_permutations):
        target = classes if repeat < n_repeats else shuffle_classes(classes, groups, rng)
        folds = assign_folds(target, groups, n_splits, int(rng.integers(2**31)))
        for fold in np.unique(folds):
            yield Split(repeat, int(fold), target, folds == fold, int(rng.integers(2**31)))
