"""Cross-validation of a signature. Scale, adjustment, genes and classifier are fitted in each fold.

Its held-out scores serve the accuracy, the calibration and the limit of usual distances.
"""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from kbcedu.arrays import Array
from kbcedu.parallel import run_jobs
from kbcedu.selection.base import rank_genes
from kbcedu.selection.discriminant import ShrunkenLDA
from kbcedu.selection.folds import Split, choose_fold_count, iter_splits
from kbcedu.selection.reference import ReferenceScale
from kbcedu.selection.training_set import TrainingSet, compute_nuisance

REPEAT_COUNT = 3

type Setting = tuple[str, int]  # a selector's name and a number of genes


@dataclass
class HeldOut:
    """The predictions of one setting. The first two axes are repeats and samples.

    Attributes
    ----------
    classes, folds : each sample's class and fold.
    scores, distances : those of `ShrunkenLDA.compute_scores`; -inf for a class that a fold lacks.
    genes : the genes that each fold chose.
    """

    classes: Array
    folds: Array
    scores: Array
    distances: Array
    genes: list[pd.Index] = field(default_factory=list)


def run_cross_validation(
    training: TrainingSet,
    selectors: Mapping[str, Any],
    gene_counts: Iterable[int],
    *,
    n_repeats: int = REPEAT_COUNT,
    n_permutations: int = 0,
    seed: int | None = 0,
    n_jobs: int | None = None,
    progress: bool = False,
) -> dict[Setting, HeldOut]:
    """Run `n_repeats` cross-validations, and then one on each permutation of the classes."""
    classes, groups = training.classes, training.groups
    n_splits = choose_fold_count(classes, groups)
    splits = list(iter_splits(classes, groups, n_splits, n_repeats, n_permutations, seed))
    run = partial(_run_fold, training.X, training.covariates, training.preparing, selectors)
    jobs = [(sorted(gene_counts), split) for split in splits]
    outcomes = run_jobs(run, jobs, n_jobs, "folds" if progress else None)

    shape = (n_repeats + n_permutations, len(classes))
    targets, folds = np.empty(shape, int), np.empty(shape, int)
    scores = np.full((*shape, len(training.labels)), -np.inf)
    results = {key: HeldOut(targets, folds, scores.copy(), np.empty(shape)) for key in outcomes[0]}
    for (repeat, fold, target, is_test, _), outcome in zip(splits, outcomes, strict=True):
        targets[repeat], folds[repeat, is_test] = target, fold
        cells = np.ix_(is_test, np.unique(target[~is_test]))
        for setting, (fold_scores, distances, genes) in outcome.items():
            results[setting].scores[repeat][cells] = fold_scores
            results[setting].distances[repeat, is_test] = distances
            results[setting].genes.append(genes)
    return results


def _run_fold(
    X: pd.DataFrame,
    covariates: pd.DataFrame,
    preparing: dict[str, Any],
    selectors: Mapping[str, Any],
    gene_counts: list[int],
    split: Split,
) -> dict[Setting, tuple[Array, Array, pd.Index]]:
    is_train, scale = ~split.is_test, ReferenceScale(preparing)
    y = split.classes[is_train]
    X_train = scale.fit_transform(X[is_train], y).to_numpy()
    X_test = scale.transform(X[split.is_test]).to_numpy()
    nuisance = compute_nuisance(X_train, covariates[is_train], y)
    adjusted, outcome = X_train - nuisance, {}
    for name, selector in selectors.items():
        order = rank_genes(selector, adjusted, y, gene_counts[-1], split.seed)
        for count in gene_counts:
            genes = order[:count]
            model = ShrunkenLDA().fit(X_train[:, genes], y, nuisance[:, genes])
            outcome[name, count] = (*model.compute_scores(X_test[:, genes]), scale.genes_[genes])
    return outcome
