"""One fold of `evaluate_selectors`: everything is fitted on its training samples alone."""

from collections.abc import Mapping
from itertools import product
from typing import Any

import pandas as pd
from sklearn.base import clone
from sklearn.neighbors import KNeighborsClassifier
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC

from kbcedu.arrays import Array
from kbcedu.baselines import AllGenes
from kbcedu.selection.base import rank_genes
from kbcedu.selection.folds import Split

CLASSIFIERS = {"SVM": SVC(kernel="linear"), "k-NN": KNeighborsClassifier(5)}


def run_fold(
    X: pd.DataFrame,
    selectors: dict[str, Any],
    counts: list[int],
    preprocess: Any,
    classifiers: Mapping[str, Any] | None,
    split: Split,
) -> tuple[dict[tuple[str, str, int], Array], list[tuple[Any, ...]]]:
    """The predicted classes by selector, classifier and number of genes, and the chosen genes."""
    y, test, seed = split.classes, split.is_test, split.seed
    train_table, test_table = X.iloc[~test], X.iloc[test]
    if preprocess is not None:
        fitted = clone(preprocess)
        train_table = pd.DataFrame(fitted.fit_transform(train_table, y[~test]))
        test_table = pd.DataFrame(fitted.transform(test_table))
    X_train, X_test = train_table.to_numpy(), test_table.to_numpy()
    predictions: dict[tuple[str, str, int], Array] = {}
    picks = []
    for name, template in selectors.items():
        order = rank_genes(template, X_train, y[~test], counts[-1], seed)
        if isinstance(template, AllGenes):
            on_all_genes = _predict_classes(
                classifiers, X_train[:, order], y[~test], X_test[:, order], [len(order)]
            )
            predictions |= {
                (name, kind, n): on_all_genes[kind, size]
                for n, (kind, size) in product(counts, on_all_genes)
            }
            continue
        best = order[: counts[-1]]
        on_best_genes = _predict_classes(
            classifiers, X_train[:, best], y[~test], X_test[:, best], counts
        )
        predictions |= {(name, *setting): predicted for setting, predicted in on_best_genes.items()}
        genes = _index_duplicates(train_table.columns, best)
        picks += [(name, count, *gene) for count in counts for gene in genes[:count]]
    return predictions, picks


def _predict_classes(
    classifiers: Mapping[str, Any] | None,
    X_train: Array,
    y: Array,
    X_test: Array,
    counts: list[int],
) -> dict[tuple[str, int], Array]:
    """The classes of `X_test` by classifier and number of leading genes."""
    if classifiers is None:
        classifiers, scaler = CLASSIFIERS, StandardScaler().fit(X_train)
        X_train, X_test = scaler.transform(X_train), scaler.transform(X_test)
    return {
        (kind, n): clone(classifier).fit(X_train[:, :n], y).predict(X_test[:, :n])
        for n, (kind, classifier) in product(counts, classifiers.items())
    }


def _index_duplicates(names: pd.Index, indices: Array) -> list[tuple[Any, int]]:
    """The genes at these indices, each with how many genes of its name come before it."""
    if names.is_unique:
        return [(name, 0) for name in names[indices]]
    return [(names[k], int(names[:k].isin([names[k]]).sum())) for k in indices]
