"""What all biclusterers share: `fit`, the fitted attributes, and their tables."""

import warnings
from numbers import Integral
from typing import Any, ClassVar, Self

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator, BiclusterMixin, clone
from sklearn.utils.validation import check_is_fitted

from kbcedu.arrays import Array
from kbcedu.biclustering.diagnostics import DegenerateFitWarning, fit_without_warnings
from kbcedu.core.formatting import format_names
from kbcedu.core.validation import check_matrix, check_number
from kbcedu.equations.msr import mean_squared_residue
from kbcedu.equations.overlapping import directions
from kbcedu.io.identifiers import match_identifiers
from kbcedu.stats.gene_sets import compute_activity
from kbcedu.stats.preservation import compute_preservation


class Biclusterer(BiclusterMixin, BaseEstimator):
    """K biclusters of I genes and J conditions. A subclass implements `_fit`.

    Attributes
    ----------
    n_clusters_ : K.
    rows_, columns_ : (K, I) and (K, J) boolean masks of each bicluster's genes and conditions.
    labels_ : (I,) each gene's best bicluster, or -1.
    centers_, weights_ : (K, J) the mean of each bicluster's genes, and its condition weights.
    directions_ : (K, J) 1 where a bicluster is up, -1 where it is down, else 0.
    parents_ : (K,) the bicluster in which each one is nested, or -1.
    gene_names_, condition_names_ : a DataFrame's index and columns; for an array, the positions.
    problems_ : what degenerated, if anything; `fit` also warns of it.

    The remaining attributes are None where a method does not compute them: `confidence_`,
    `scores_`, `objective_history_`, `n_iter_`, `evidence_`, `strengths_`, `chance_level_` and
    `single_samples_`.
    """

    # The method compares values, so genes should be z-scores. Otherwise it centres them itself.
    expects_standardized: ClassVar[bool] = True
    columns_meaning: ClassVar[str] = "where the genes agree"

    rows_: Array
    columns_: Array
    labels_: Array
    centers_: Array
    weights_: Array
    problems_: list[str]

    def fit(self, X: Any, y: None = None) -> Self:
        """Find the biclusters of X, genes x conditions. `y` is ignored."""
        values = check_matrix(self, X, gene_axis=0)
        axes = X.axes if isinstance(X, pd.DataFrame) else map(pd.RangeIndex, values.shape)
        self.gene_names_, self.condition_names_ = axes
        self._check_parameters()
        self._reset_optional_attributes()
        self._fit(values)
        self.n_clusters_ = len(self.rows_)
        self.parents_ = self._find_parents()
        for problem in self.problems_:
            warnings.warn(problem, DegenerateFitWarning, stacklevel=2)
        return self

    def search_rows(self, X: Array) -> Array:
        """The `rows_` of a fit to the shuffled matrix X, for the test against chance."""
        return fit_without_warnings(clone(self), X).rows_

    def _check_parameters(self) -> None:
        """Raise a ValueError that names the invalid parameter."""

    def _fit(self, X: Array) -> None:
        """Set `rows_`, `columns_`, `labels_`, `centers_`, `weights_` and `problems_`."""
        raise NotImplementedError

    def _find_parents(self) -> Array:
        return np.full(self.n_clusters_, -1)

    def _reset_optional_attributes(self) -> None:
        self.confidence_: Any = None
        self.scores_: Any = None
        self.objective_history_: Any = None
        self.n_iter_: Any = None
        self.evidence_: Any = None
        self.strengths_: Any = None
        self.chance_level_: Any = None
        self.single_samples_: Any = None

    def _check_cluster_count(self, n_clusters: Any, keywords: tuple[str, ...] = ()) -> None:
        check_number("n_clusters", n_clusters, Integral, minimum=1, allowed=keywords)
        if n_clusters not in keywords and n_clusters > len(self.gene_names_):
            raise ValueError(
                f"`n_clusters={n_clusters}` is more than the number of genes, n_samples="
                f"{len(self.gene_names_)} ({format_names(self.gene_names_, 5)}). "
                "X must have its genes in rows."
            )

    @property
    def directions_(self) -> Array:
        """Where each bicluster is up (1), down (-1) or at its baseline (0), K x J."""
        return directions(self.centers_)

    def compute_activity(self, X: pd.DataFrame) -> pd.DataFrame:
        """Samples x biclusters: the mean of each one's centred genes in a prepared matrix X.

        X may be another cohort, genes x samples. Its genes are matched by ID.
        """
        X = pd.DataFrame(X)
        return compute_activity(X, self._match_members(X))

    def score_preservation(self, X: pd.DataFrame, **options: Any) -> pd.DataFrame:
        """Test whether each bicluster's genes still correlate in another prepared cohort X.

        `options` are `n_permutations`, `random_state` and `n_jobs` of `compute_preservation`.
        """
        X = pd.DataFrame(X)
        return compute_preservation(X, self._match_members(X), **options)

    def _match_members(self, X: pd.DataFrame) -> dict[int, pd.Index]:
        """Each bicluster's genes, by the IDs that they have in X."""
        check_is_fitted(self, "rows_")
        indexer = match_identifiers(self.gene_names_, X.index).indexer
        if (indexer < 0).all():
            raise ValueError(
                f"None of X's genes ({format_names(X.index, 3)}) is among the fitted genes "
                f"({format_names(self.gene_names_, 3)}). X must have its genes in rows."
            )
        return {k: X.index[indexer[genes & (indexer >= 0)]] for k, genes in enumerate(self.rows_)}

    def reorder_genes(self, order: Array) -> None:
        """Permute the fitted attributes in place, so that they describe the rows `X[order]`."""
        self.gene_names_, self.labels_ = self.gene_names_[order], self.labels_[order]
        self.rows_ = self.rows_[:, order]
        if self.confidence_ is not None:
            self.confidence_ = self.confidence_[order]
        if self.scores_ is not None:
            self.scores_ = self.scores_[:, order]

    def gene_table(self) -> pd.DataFrame:
        """Each gene's bicluster, with the confidence in it where the method gives one."""
        table = pd.DataFrame({"bicluster": self.labels_}, self.gene_names_.to_flat_index())
        if self.confidence_ is not None:
            table["confidence"] = self.confidence_
        return table.rename_axis("gene")

    def condition_table(self) -> pd.DataFrame:
        """A row for each bicluster and condition: selected or not, centre, up or down."""
        K, J = self.columns_.shape
        return pd.DataFrame(
            {
                "bicluster": np.repeat(np.arange(K), J),
                "condition": np.tile(self.condition_names_, K),
                "selected": self.columns_.ravel(),
                "center": self.centers_.ravel(),
                "direction": np.array(["down", "", "up"])[self.directions_.ravel() + 1],
            }
        )

    def summarize_biclusters(self, X: Any) -> pd.DataFrame:
        """A row for each bicluster: its parent, its size, and its MSR (Eq. 4) in the fitted X."""
        values = get_fitted_values(self, X)
        blocks = (values[np.ix_(*masks)] for masks in zip(*self.biclusters_, strict=True))
        table = {
            "parent": self.parents_,
            "genes": self.rows_.sum(axis=1),
            "conditions": self.columns_.sum(axis=1),
            "up": (self.directions_ > 0).sum(axis=1),
            "down": (self.directions_ < 0).sum(axis=1),
            "msr": [mean_squared_residue(block) if block.size else np.nan for block in blocks],
        }
        return pd.DataFrame(table).rename_axis("bicluster")


def get_fitted_values(model: Biclusterer, X: Any) -> Array:
    """X as an array. Raise unless it has the genes and conditions that `model` was fitted to."""
    shape = (len(model.gene_names_), len(model.condition_names_))
    if np.shape(X) != shape:
        raise ValueError(f"X has shape {np.shape(X)}, but the model was fitted to {shape}.")
    if isinstance(X, pd.DataFrame):
        for given, fitted in zip(X.axes, (model.gene_names_, model.condition_names_), strict=True):
            if not (isinstance(fitted, pd.RangeIndex) or given.equals(fitted)):
                raise ValueError("X must have the fit's genes and conditions, in the same order.")
    return np.asarray(X, dtype=float)
