"""The base class of the gene selectors: input validation and selection of the top genes."""

from abc import abstractmethod
from numbers import Integral
from typing import Any, Self

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator, clone
from sklearn.feature_selection import SelectorMixin
from sklearn.utils import Tags
from sklearn.utils.validation import check_is_fitted, column_or_1d

from kbcedu.arrays import Array, limit_blas_threads
from kbcedu.core.validation import check_matrix, check_number, match_by_name


class GeneSelector(SelectorMixin, BaseEstimator):
    """Scores the genes of a samples x genes matrix, and keeps the best `n_genes`.

    After `fit`, `scores_` holds a score for each gene (higher is better), `order_` the genes'
    indices from best to worst, `genes_` the names of X's columns, and `classes_` the labels.
    Constant genes are excluded before a subclass's `_score_genes` is called, and rank last.
    """

    def __init__(self, n_genes: int = 50) -> None:
        self.n_genes = n_genes

    def fit(self, X: Any, y: Any) -> Self:
        """Score the genes (columns) of X by how well they tell the classes y apart."""
        check_number("n_genes", self.n_genes, Integral, minimum=1)
        values = check_matrix(self, X, gene_axis=1)
        self.classes_, classes = encode_classes(y, X if isinstance(X, pd.DataFrame) else values)
        self.genes_ = X.columns if isinstance(X, pd.DataFrame) else pd.RangeIndex(values.shape[1])
        self._is_variable = (values != values[0]).any(axis=0)
        if not self._is_variable.any():
            raise ValueError("Every gene in X is constant, so none can tell the classes apart.")
        with limit_blas_threads():
            scores = self._score_genes(
                values if self._is_variable.all() else values[:, self._is_variable], classes
            )
        self.scores_ = self._expand_to_all_genes(scores, np.nextafter(scores.min(), -np.inf))
        self.order_ = np.argsort(-self.scores_, kind="stable")
        return self

    def transform(self, X: Any) -> Any:
        """The chosen genes of X. A DataFrame's columns are matched by name."""
        check_is_fitted(self, "order_")
        return super().transform(match_genes(X, self.genes_))

    def get_feature_names_out(self, input_features: Any = None) -> Array:
        """The names of the chosen genes, in X's order."""
        check_is_fitted(self, "order_")
        if input_features is None and not isinstance(self.genes_, pd.RangeIndex):
            input_features = self.genes_.map(str)  # scikit-learn overlooks IDs that are numbers
        return super().get_feature_names_out(input_features)

    @abstractmethod
    def _score_genes(self, X: Array, classes: Array) -> Array:
        """A score for each column of X, given classes numbered from 0."""

    def _expand_to_all_genes(self, values: Array, fill_value: float) -> Array:
        filled = np.full((*values.shape[:-1], len(self._is_variable)), fill_value, values.dtype)
        filled[..., self._is_variable] = values
        return filled

    def _get_support_mask(self) -> Array:
        check_is_fitted(self, "order_")
        return np.isin(np.arange(len(self.order_)), self.order_[: self.n_genes])

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.target_tags.required = True
        tags.transformer_tags.preserves_dtype = ["float64", "float32"]
        return tags


def match_genes(X: Any, genes: pd.Index) -> Any:
    """X with its columns in the order of `genes`, where both carry names."""
    return match_by_name(X.T, genes, "X").T if isinstance(X, pd.DataFrame) else X


def encode_classes(y: Any, X: Array | pd.DataFrame) -> tuple[Array, Array]:
    """The distinct labels, and the index among them of each sample (row) of X."""
    if y is None:
        raise ValueError("Gene selection requires y to be passed, but the target y is None.")
    is_transposed = isinstance(y, pd.Series) and len(X) != len(y) == X.shape[1]
    y = y if is_transposed else match_by_name(y, X)
    # Through pandas, as NumPy would turn a NaN in a list of text into the label "nan".
    labels = column_or_1d(
        pd.DataFrame(y).squeeze(axis=1) if isinstance(y, list | tuple) else y,
        warn=isinstance(y, np.ndarray),
    )
    if len(labels) != len(X):
        hint = " They match its columns: pass X.T." if len(labels) == X.shape[1] else ""
        raise ValueError(
            f"X must be samples x genes, but it has {len(X)} rows for {len(labels)} labels.{hint}"
        )
    if (missing := pd.isna(labels)).any():
        raise ValueError(f"y has no label (NaN) for {missing.sum()} sample(s). Leave those out.")
    classes, names = pd.factorize(labels, sort=True)
    if any(
        isinstance(name, float | np.floating) and not float(name).is_integer() for name in names
    ):
        raise ValueError("The labels (y) are continuous values, but gene selection needs classes.")
    if len(names) == 1:
        raise ValueError(f"The labels (y) hold only one class, {str(names[0])!r}; two are needed.")
    if len(names) == len(labels):
        raise ValueError(
            "Every sample has a label of its own: the labels (y) look like names or continuous "
            "values, not classes."
        )
    return names, classes


def check_discrete_labels(y: pd.Series) -> None:
    """Times and doses can be classes. Ages cannot: they have many values that occur once."""
    sizes = y.value_counts()
    sizes = sizes[pd.to_numeric(sizes.index, errors="coerce").notna()]  # a "90+" changes nothing
    if len(sizes) > 10 and (sizes == 1).mean() > 0.25:
        raise ValueError(
            f"The column {y.name!r} holds continuous values ({len(sizes)} different numbers), but "
            "select needs classes. Cut it into groups, such as low and high, or choose another "
            "`label_column`."
        )


def score_by_order(picks: Any, relevance: Array) -> Array:
    """Scores p, p - 1, ..., 1 for the picks in their order, then for the rest by relevance."""
    order = np.argsort(-relevance, kind="stable")
    scores = np.empty_like(relevance)
    scores[np.r_[picks, order[~np.isin(order, picks)]]] = np.arange(len(order), 0, -1)
    return scores


def rank_genes(template: Any, X: Array, y: Array, count: int, seed: int) -> Array:
    """The genes' indices, best first, by a selector that may lack `n_genes` and a seed."""
    selector = clone(template)
    if "n_genes" in (parameters := selector.get_params()):
        selector.set_params(n_genes=count)
    if parameters.get("random_state", seed) is None:
        selector.set_params(random_state=seed)
    return np.argsort(-selector.fit(X, y).scores_, kind="stable")
