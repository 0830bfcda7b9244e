"""Regression of batches and covariates out of a samples x genes matrix of logged values."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from pandas.api.types import is_numeric_dtype

from kbcedu.arrays import Array, one_hot
from kbcedu.core.formatting import format_names
from kbcedu.core.ranks import compute_means
from kbcedu.preparation.missing import impute_means


@dataclass(frozen=True)
class Adjustment:
    """A linear model of each gene on the covariates, as in limma's removeBatchEffect.

    Attributes
    ----------
    levels : each factor's levels, by name; None for a quantity.
    means : the training mean of each column of the design matrix.
    coefficients : design columns x genes.
    """

    levels: dict[Any, Array | None]
    means: Array
    coefficients: Array

    def transform[Matrix: (Array, pd.DataFrame)](
        self, X: Matrix, covariates: pd.DataFrame
    ) -> Matrix:
        """X less the covariates' effects. A blank or unseen level has the mean effect."""
        design = np.nan_to_num(_encode_covariates(covariates, self.levels) - self.means)
        return X - design.astype(self.coefficients.dtype) @ self.coefficients


def fit_adjustment(X: Any, covariates: pd.DataFrame, classes: Any = None) -> Adjustment:
    """Fit the effects of the covariates, which have a row for each row of X, in its order.

    A numeric column is a quantity, and any other is a factor. The effect of the `classes` is
    fitted alongside, and stays in the data.

    >>> X, batches = np.array([[1.0], [3], [11], [13]]), pd.DataFrame({"batch": list("aabb")})
    >>> fit_adjustment(X, batches).transform(X, batches).round(6).ravel().tolist()
    [6.0, 8.0, 6.0, 8.0]
    """
    levels, means, design = _fit_design(covariates)
    protected = np.ones((len(design), 1))
    if classes is not None:
        check_confounding(covariates, classes)
        protected = np.c_[protected, pd.get_dummies(np.asarray(classes)).to_numpy(float)]
    if np.linalg.matrix_rank(full := np.c_[design, protected]) >= len(full):
        raise ValueError(
            f"`adjust_for` ({format_names(covariates)}) has as many levels as there are samples, "
            "so no variation would be left."
        )
    values = impute_means(np.asarray(X))
    solver = np.linalg.pinv(full, rtol=1e-10)[: len(means)]
    return Adjustment(levels, means, solver.astype(np.result_type(values, np.float32)) @ values)


def check_confounding(covariates: pd.DataFrame, classes: Any) -> None:
    """Raise ValueError if, among the samples with a class, the covariates determine a contrast."""
    indicators = pd.get_dummies(np.asarray(classes)).to_numpy(float)
    has_class = indicators.any(axis=1)
    if not has_class.any():
        return
    design, indicators = _fit_design(covariates[has_class])[2], indicators[has_class]
    rank = np.linalg.matrix_rank
    if rank(np.c_[design, indicators]) < rank(design) + rank(indicators):
        raise ValueError(
            f"`adjust_for` ({format_names(covariates)}) is wholly confounded with the classes: "
            "removing its effect would remove their difference too."
        )


def _fit_design(covariates: pd.DataFrame) -> tuple[dict[Any, Array | None], Array, Array]:
    """The factors' levels, the design columns' means, and the centred design matrix."""
    levels = {
        name: None if is_numeric_dtype(column) else np.asarray(column.dropna().unique())
        for name, column in covariates.items()
    }
    design = _encode_covariates(covariates, levels)
    means = compute_means(design)
    return levels, means, np.nan_to_num(design - means)


def _encode_covariates(covariates: pd.DataFrame, levels: dict[Any, Array | None]) -> Array:
    """A column for each quantity and each level of a factor; NaN for a blank or unseen level."""
    blocks = []
    for name, known in levels.items():
        if known is None:
            blocks.append(covariates[name].to_numpy(float, na_value=np.nan))
        else:
            codes = pd.Index(known).get_indexer(covariates[name])
            blocks.append(np.where(codes[:, None] < 0, np.nan, one_hot(codes, len(known))))
    return np.column_stack(blocks)
