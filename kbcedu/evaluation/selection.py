"""Cross-validation of gene selectors, with every step fitted inside the folds."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from numbers import Integral
from typing import Any

import numpy as np
import pandas as pd

from kbcedu import baselines
from kbcedu.arrays import Array
from kbcedu.core.validation import check_matrix, check_number
from kbcedu.datasets import CANCER_SETS, load_cancer
from kbcedu.equations.preservation import compute_permutation_p_value
from kbcedu.evaluation.one_fold import run_fold
from kbcedu.parallel import run_jobs
from kbcedu.selection.base import GeneSelector, encode_classes
from kbcedu.selection.folds import count_independent_samples, iter_splits
from kbcedu.selection.greedy import GreedyKBCGS
from kbcedu.selection.groups import encode_groups, find_replicates
from kbcedu.selection.kbcgs import KBCGS

RIVALS = ("ReliefF", "MRMR", "KruskalWallis", "GiniIndex", "InformationGain", "ChiSquare")
OTHER_BASELINES = ("AnovaF", "RandomGenes", "SVMRFE", "ElasticNet", "AllGenes")
MIN_TRAINING_CLASS_SIZE = 3  # samples of a class; fewer cannot be a majority of five neighbours
SETTING = ["selector", "classifier", "n_genes"]
METRICS = ["accuracy", "balanced_accuracy"]


@dataclass(frozen=True, repr=False, eq=False)
class SelectorEvaluation:
    """The tidy tables of `evaluate_selectors`.

    Attributes
    ----------
    scores : accuracy and balanced_accuracy by selector, classifier, n_genes, repeat and fold.
    stability : by selector and n_genes, the mean share of genes that two folds both chose.
    chosen : by selector, n_genes and gene, the frequency with which the folds chose it.
    permuted : the two accuracies by permutation, selector, classifier and n_genes.
    predictions : each sample's (by index) predicted class, by the same keys as `scores`.
    groups : each sample's group; the samples of one were always in the same fold.
    """

    scores: pd.DataFrame
    stability: pd.DataFrame
    chosen: pd.DataFrame
    permuted: pd.DataFrame
    predictions: pd.DataFrame
    groups: pd.Series

    def summary(self) -> pd.DataFrame:
        """A row a selector, best first: its means over folds, classifiers and numbers of genes.

        After permutations, `p_value` is the share of the labellings, the true one included,
        whose accuracy is as high as the true one's.
        """
        table = self.scores.groupby("selector", sort=False)[METRICS].mean()
        table["stability"] = self.stability.groupby("selector")["stability"].mean()
        if len(self.permuted):
            null = self.permuted.pivot_table("accuracy", "permutation", "selector")[table.index]
            table["permuted_accuracy"] = null.mean()
            table["p_value"] = compute_permutation_p_value(table["accuracy"] - 1e-12, null)
        return table.sort_values("accuracy", ascending=False, kind="stable")

    def __repr__(self) -> str:
        text, n_groups = self.summary().round(3).to_string(), self.groups.nunique()
        if n_groups < len(self.groups):
            text += f"\nThe {len(self.groups)} samples were kept together in {n_groups} groups."
        return text


def make_default_selectors() -> dict[str, GeneSelector]:
    """KBCGS, GreedyKBCGS, the paper's six `RIVALS` and the `OTHER_BASELINES`, by name."""
    others = {name: getattr(baselines, name)() for name in [*RIVALS, *OTHER_BASELINES]}
    return {"KBCGS": KBCGS(), "GreedyKBCGS": GreedyKBCGS(), **others}


def evaluate_selectors(
    X: Any,
    y: Any,
    selectors: Mapping[str, Any] | Sequence[Any] | None = None,
    *,
    n_genes: int | Iterable[int] = (10, 20, 50),
    n_splits: int = 5,
    n_repeats: int = 3,
    groups: Any = "auto",
    preprocess: Any = None,
    classifiers: Mapping[str, Any] | None = None,
    n_permutations: int = 0,
    random_state: int | None = 0,
    n_jobs: int | None = None,
    progress: bool = False,
) -> SelectorEvaluation:
    """Cross-validate a linear SVM and 5-NN on the z-scores of the genes that each selector picks.

    Parameters
    ----------
    X, y : samples x genes, and the class of each sample.
    selectors : a dict by name, or a list, of estimators with `fit` and `scores_`; None gives
        `make_default_selectors()`. Each is fitted once per fold, for the largest of `n_genes`.
    n_genes : the numbers of genes to try. A number above that of the genes keeps them all.
    n_splits, n_repeats : the repeated stratified folds, which all the selectors share.
    groups : a name for each sample, such as its patient's. The samples of a group share a fold
        and are shuffled together. "auto" looks for replicates in X, and None does not.
    preprocess : a transformer from DataFrame to DataFrame, fitted on each fold's training samples.
        It may fill in, drop or merge genes.
    classifiers : others, by name. They are given the genes' values, and not z-scores.
    n_permutations : how many more cross-validations to run on shuffled labels.
    random_state : seeds the folds, the shuffles and any selector that has no seed of its own.
    n_jobs, progress : joblib's workers, which never change the result; whether to show a bar.

    >>> leukemia = load_cancer("leukemia")
    >>> result = evaluate_selectors(leukemia.X, leukemia.y, [KBCGS()], n_genes=20, n_repeats=1)
    >>> bool(result.summary().loc["KBCGS", "accuracy"] > 0.9)
    True
    """
    counts = sorted(set(n_genes)) if isinstance(n_genes, Iterable) else [n_genes]
    for count in counts or [0]:
        check_number("n_genes", count, Integral, minimum=1)
    check_number("n_splits", n_splits, Integral, minimum=2)
    check_number("n_repeats", n_repeats, Integral, minimum=1)
    check_number("n_permutations", n_permutations, Integral, minimum=0)
    table, named = pd.DataFrame(X), _map_selector_names(selectors)
    if preprocess is None:  # here, while an error can still name the genes
        as_text = table.rename(columns=str)
        check_matrix(KBCGS(), as_text if as_text.columns.is_unique else table.values, gene_axis=1)
    labels, classes = encode_classes(y, table)
    if isinstance(groups, str) and groups == "auto":
        groups = find_replicates(table, classes)
    groups = np.arange(len(table)) if groups is None else encode_groups(groups, table)
    if classifiers is None:
        _check_class_sizes(labels, np.bincount(classes), n_splits)
    _check_groups(count_independent_samples(classes, groups), n_splits)

    splits = list(iter_splits(classes, groups, n_splits, n_repeats, n_permutations, random_state))
    run = partial(run_fold, table, named, counts, preprocess, classifiers)
    outcomes = run_jobs(run, zip(splits), n_jobs, "folds" if progress else None)

    rows, predictions, picks = [], [], []
    for (repeat, fold, target, is_test, _), (by_setting, genes) in zip(
        splits, outcomes, strict=True
    ):
        for setting, predicted in by_setting.items():
            rows.append((*setting, repeat, fold, *compute_accuracies(target[is_test], predicted)))
            if repeat < n_repeats:
                samples = np.flatnonzero(is_test)
                predictions.append((*setting, repeat, fold, samples, labels[predicted]))
        picks += [genes] * (repeat < n_repeats)
    keys = [*SETTING, "repeat", "fold"]
    scores = pd.DataFrame(rows, columns=[*keys, *METRICS])
    is_true = scores["repeat"] < n_repeats
    shuffled = scores.assign(permutation=scores["repeat"] - n_repeats)[~is_true]
    permuted = shuffled.groupby(["permutation", *SETTING], sort=False, as_index=False)[METRICS]
    by_fold = pd.DataFrame(predictions, columns=[*keys, "sample", "predicted"])
    return SelectorEvaluation(
        scores[is_true],
        *_summarize_stability(picks),
        permuted.mean(),
        by_fold.explode(["sample", "predicted"], ignore_index=True).infer_objects(),
        pd.Series(groups, table.index, name="group"),
    )


def compute_accuracies(classes: Array, predicted: Array) -> tuple[float, float]:
    """The share of samples that are right, and the mean of that share over the classes present."""
    is_right, codes = classes == predicted, np.unique(classes, return_inverse=True)[1]
    return is_right.mean(), (np.bincount(codes, is_right) / np.bincount(codes)).mean()


def cancer_contest(
    selectors: Mapping[str, Any] | Sequence[Any] | None = None,
    sets: Iterable[str] = CANCER_SETS,
    **options: Any,
) -> pd.DataFrame:
    """The `scores` of `evaluate_selectors(..., **options)` on each embedded set, by data_set.

    As in the paper, the samples are taken to be independent, unless `groups` is "auto".
    """
    tables, options = {}, {"groups": None} | options
    for name in sets:
        cancer = load_cancer(name)
        tables[name] = evaluate_selectors(cancer.X, cancer.y, selectors, **options).scores
    return pd.concat(tables, names=["data_set"]).reset_index("data_set").reset_index(drop=True)


def contest_table(scores: pd.DataFrame, metric: str = "accuracy") -> pd.DataFrame:
    """The scores of `cancer_contest` as selectors x data sets with their mean, best first."""
    table = scores.pivot_table(metric, "selector", "data_set", sort=False)
    return table.assign(mean=table.mean(axis=1)).sort_values("mean", ascending=False)


def top_genes(
    selector: GeneSelector, n_genes: int | None = None, *, titles: pd.Series | None = None
) -> pd.DataFrame:
    """A fitted selector's best genes by rank: gene, title if given, score and KBCGS's weight.

    >>> leukemia = load_cancer("leukemia")
    >>> table = top_genes(KBCGS().fit(leukemia.X, leukemia.y), 20, titles=leukemia.gene_titles)
    >>> "Zyxin" in table["title"].tolist()
    True
    """
    count = selector.n_genes if n_genes is None else n_genes
    check_number("n_genes", count, Integral, minimum=1)
    best = selector.order_[:count]
    genes = selector.genes_[best]
    table = pd.DataFrame({"gene": genes}, pd.RangeIndex(1, len(best) + 1, name="rank"))
    if titles is not None and len(titles):
        table["title"] = table["gene"].map(dict(titles.items())).fillna("")
    table["score"] = selector.scores_[best]
    if isinstance(selector, KBCGS):
        table["weight"] = selector.weights_[best]
    return table


def _map_selector_names(selectors: Any) -> dict[str, Any]:
    if selectors is None:
        return make_default_selectors()
    if hasattr(selectors, "fit"):
        selectors = [selectors]
    if not len(selectors):
        raise ValueError("selectors is empty: there is nothing to evaluate.")
    if isinstance(selectors, Mapping):
        return dict(selectors)
    named = {type(selector).__name__: selector for selector in selectors}
    if len(named) < len(selectors):
        raise ValueError("Two selectors are of one kind. Pass a dict, to give each a name.")
    return named


def _check_class_sizes(labels: Array, sizes: Array, n_splits: int) -> None:
    in_training = sizes - np.ceil(sizes / n_splits).astype(int)
    if in_training.min() < MIN_TRAINING_CLASS_SIZE:
        small = in_training.argmin()
        raise ValueError(
            f"Class {str(labels[small])!r} is too small for {n_splits} folds: of its "
            f"{sizes[small]} sample(s), a fold leaves {in_training[small]} to train on, and "
            f"{MIN_TRAINING_CLASS_SIZE} are needed. "
            "So every class needs four or more samples, and more with few folds."
        )


def _check_groups(sizes: Array, n_splits: int) -> None:
    if sizes.max() < n_splits:
        raise ValueError(
            f"Every class is too small for {n_splits} folds: the largest has {sizes.max()} "
            "independent samples. Use that many folds at most."
        )
    if np.sum(sizes > 1) < 2:
        raise ValueError("Only one class has samples in several groups, so no fold can test them.")


def _summarize_stability(folds: list[list[tuple[Any, ...]]]) -> tuple[pd.DataFrame, pd.DataFrame]:
    """The stability and chosen tables. `copy` tells apart the genes that share a name."""
    columns = ["selector", "n_genes", "gene", "copy"]
    picks = pd.DataFrame([row for rows in folds for row in rows], columns=columns)
    times = picks.groupby(columns, sort=False, dropna=False).size()
    # A gene that t folds chose is, for each of them, in t - 1 of the other folds' lists.
    shared, listed = (
        part.groupby(columns[:2], sort=False).sum() for part in (times * (times - 1), times)
    )
    stability = (shared / listed / (len(folds) - 1)).reset_index(name="stability")
    chosen = (times / len(folds)).reset_index(name="frequency").drop(columns="copy")
    return stability, chosen.sort_values(
        ["selector", "n_genes", "frequency"], ascending=[True, True, False], ignore_index=True
    )
