"""SCAD, the simultaneous clustering and attribute discrimination of Frigui and Nasraoui."""

from collections.abc import Iterator
from functools import partial
from typing import Any

import numpy as np

from kbcedu.arrays import Array
from kbcedu.biclustering import diagnostics, scales
from kbcedu.biclustering.descent import WeightedBiclusterer, is_above_average
from kbcedu.biclustering.starts import Loop, restart_empty
from kbcedu.biclustering.state import State, has_converged
from kbcedu.core.validation import check_number
from kbcedu.equations import scad


def scad_steps(
    E: Array,
    start: State,
    alpha: float,
    beta: float,
    tol: float | str = "auto",
    max_iter: int = 300,
) -> Iterator[State]:
    """The paper's Fig. 1, from a start's centres and weights. Yields each iteration's state."""
    before, O, W, E2 = start, start.centers, start.weights, E**2
    for t in range(1, max_iter + 1):
        U = scad.memberships(scad.dissimilarities(E, O, W, beta, E2), alpha)  # Eqs. 6 and 9
        V = U**alpha  # how much each gene counts in Eqs. 7, 10 and 11
        O = restart_empty(scad.centers(E, V), E, U)  # Eq. 10
        S = scad.dispersions_about_means(E2, V, O)
        W = scad.condition_weights(S, beta)  # Eq. 11
        objective = scad.objective_from_dispersions(S, W, beta)  # Eq. 7
        yield (after := State(t, U, O, W, objective, S))
        if has_converged(before, after, tol):
            return
        before = after


class SCAD(WeightedBiclusterer):
    """Fuzzy biclusters with weighted conditions, by minimising Eq. 7 of Tsai and Chiu.

    Parameters and attributes are those of `KBC`, with these in place of delta:

    Parameters
    ----------
    alpha : how fuzzy the memberships are; 1 or less gives hard ones. "auto" stays well below
        the value at which they turn uniform; see `alpha_`.
    beta : how evenly the weights spread; 1 or less puts them on one condition.
    init : as for `KBC`; "random" also draws the weights, as the paper's Fig. 1 does.

    Attributes
    ----------
    memberships_ : (I, K) the paper's U. `labels_` and `confidence_` are each gene's largest.
    rows_ : (K, I) a gene belongs wherever u >= 1/K, so biclusters can overlap.

    >>> from kbcedu.datasets import load_yeast
    >>> SCAD(5, random_state=0).fit(load_yeast().X).memberships_.shape
    (796, 5)
    """

    step_order = ("memberships", "centers", "weights")
    collapse_hint = "Raise beta, and drop conditions in which many genes have one value."

    def __init__(
        self,
        n_clusters: int = 5,
        *,
        alpha: float | str = "auto",
        beta: float = 4.0,
        init: Any = "k-means++",
        n_init: int = 10,
        max_iter: int = 300,
        tol: float | str = "auto",
        random_state: Any = None,
        n_jobs: int | None = None,
    ) -> None:
        self.n_clusters = n_clusters
        self.alpha = alpha
        self.beta = beta
        self.init = init
        self.n_init = n_init
        self.max_iter = max_iter
        self.tol = tol
        self.random_state = random_state
        self.n_jobs = n_jobs

    def _check_parameters(self) -> None:
        super()._check_parameters()
        check_number("alpha", self.alpha, minimum=0.01, allowed=["auto"])
        check_number("beta", self.beta, minimum=0.01)

    def _resolve_auto(self, E: Array) -> None:
        self.alpha_ = estimate_alpha(E) if self.alpha == "auto" else float(self.alpha)

    def _make_loop(self, gene_share: float = 1) -> Loop:
        return partial(
            scad_steps, alpha=self.alpha_, beta=self.beta, tol=self.tol, max_iter=self.max_iter
        )

    def _draw_start(self, E: Array, rng: np.random.Generator) -> State:
        start = super()._draw_start(E, rng)
        if self.init != "random":
            return start
        W = rng.random(start.weights.shape, dtype=E.dtype)
        return start._replace(weights=W / W.sum(axis=1, keepdims=True))

    def _set_result(self, E: Array, end: State, rng: np.random.Generator) -> None:
        super()._set_result(E, end, rng)
        self.memberships_ = U = end.memberships
        self.confidence_, self.rows_ = U.max(axis=1), is_above_average(U).T
        self.problems_ += diagnostics.diagnose_memberships(U)

    def reorder_genes(self, order: Array) -> None:
        """Permute the fitted attributes in place, so that they describe the rows `X[order]`."""
        super().reorder_genes(order)
        self.memberships_ = self.memberships_[order]

    def predict(self, X: Any) -> Array:
        """The bicluster to which each gene of X is most similar."""
        E, O = self._subtract_origin(X), self.centers_ - self._origin
        return scad.dissimilarities(E, O, self.weights_, self.beta).argmin(axis=1)


def estimate_alpha(E: Array) -> float:
    """Fuzzy c-means converges to one cluster from about alpha = 1 + 2 * this share upwards."""
    return 1 + scales.compute_leading_share(E) / 2
