"""What KBC, BalancedKBC and SCAD share: the best start, the final run, and a replay of it."""

from collections.abc import Iterator
from contextlib import nullcontext
from numbers import Integral
from typing import Any, ClassVar

import numpy as np
import pandas as pd
from sklearn.base import ClusterMixin
from sklearn.utils.validation import check_is_fitted

from kbcedu.arrays import Array, limit_blas_threads, one_hot
from kbcedu.biclustering import diagnostics, starts
from kbcedu.biclustering.base import Biclusterer
from kbcedu.biclustering.starts import INITS, Loop
from kbcedu.biclustering.state import State, has_converged, iter_single_steps
from kbcedu.core.validation import check_matrix, check_number, compute_finite_squares
from kbcedu.parallel import run_jobs

MIN_SIZE_FOR_THREADS = 10**6  # on fewer values, synchronising BLAS threads costs more than it saves


class WeightedBiclusterer(ClusterMixin, Biclusterer):
    """K centres with weighted conditions, found by coordinate descent.

    A subclass provides its loop (`_make_loop`) and the parameters that it needs (`_resolve_auto`).
    """

    step_order: ClassVar[tuple[str, ...]] = ("residues", "centers", "memberships", "weights")
    collapse_hint: ClassVar[str]
    n_clusters_keywords: ClassVar[tuple[str, ...]] = ()

    n_clusters: Any
    init: Any
    n_init: int
    max_iter: int
    tol: float | str
    random_state: Any
    n_jobs: int | None

    def steps(self, X: Any) -> Iterator[State]:
        """Fit to X, then replay the winning run: its start, and the state after each step."""
        diagnostics.fit_without_warnings(self, X)
        before = self._start._replace(step="start")
        yield self._add_origin(before)
        for after in self._make_loop()(self._subtract_origin(X), before):
            yield from map(self._add_origin, self._list_steps(before, after))
            before = after

    def condition_table(self) -> pd.DataFrame:
        """A row for each bicluster and condition: selected or not, weight, centre, up or down."""
        table = super().condition_table()
        table.insert(3, "weight", self.weights_.ravel())
        return table

    def _check_parameters(self) -> None:
        self._check_cluster_count(self.n_clusters, self.n_clusters_keywords)
        check_number("n_init", self.n_init, Integral, minimum=1)
        check_number("max_iter", self.max_iter, Integral, minimum=1)
        check_number("tol", self.tol, minimum=0, allowed=["auto"])
        if not _is_valid_init(self.init, self.n_clusters, gene_count := len(self.gene_names_)):
            raise ValueError(
                f"`init` must be one of {INITS}, or a label for each of the {gene_count} genes "
                "that uses every integer from 0 to n_clusters - 1."
            )

    def _fit(self, X: Array) -> None:
        self._origin = _choose_origin(X)
        E = X - self._origin if self._origin.any() else X
        rng = np.random.default_rng(self.random_state)
        with limit_blas_threads():
            self._resolve_auto(E)
            if isinstance(self.init, str):
                self._start = self._find_best_start(E, rng)
            else:
                self._start = starts.from_labels(E, self.init, int(self.n_clusters))
        end, history = self._start, []
        with nullcontext() if E.size >= MIN_SIZE_FOR_THREADS else limit_blas_threads():
            for state in self._make_loop()(E, self._start):
                end = self._list_steps(end, state)[-1]
                history.append(state.objective)
        self.objective_history_, self.n_iter_ = np.array(history), end.iteration
        self._set_result(E, end, rng)

    def _resolve_auto(self, E: Array) -> None:
        """Set the fitted value of each parameter that may be "auto"."""
        raise NotImplementedError

    def _make_loop(self, gene_share: float = 1) -> Loop:
        """The loop with its parameters bound, for a sample with this share of the genes."""
        raise NotImplementedError

    def _draw_start(self, E: Array, rng: np.random.Generator) -> State:
        return starts.draw_start(E, int(self.n_clusters), self.init, rng)

    def _find_best_start(self, E: Array, rng: np.random.Generator) -> State:
        """Of `n_init` random starts, the one whose short run ends lowest on a sample of E."""
        if self.n_init == 1:
            return self._draw_start(E, rng)
        sample = starts.sample_genes(E, int(self.n_clusters), rng)
        candidates = [self._draw_start(sample, rng) for _ in range(self.n_init)]
        loop = self._make_loop(len(sample) / len(E))
        jobs = [(loop, sample, start) for start in candidates]
        ends = run_jobs(starts.run_trial, jobs, self.n_jobs)
        best = starts.find_lowest(ends)
        if sample is E:
            return candidates[best]
        return starts.start_from_centers(E, ends[best].centers, ends[best].weights)

    def _set_result(self, E: Array, end: State, rng: np.random.Generator) -> None:
        """Set the fitted attributes from the last state."""
        self.labels_, self.weights_ = end.labels, end.weights
        self.centers_ = end.centers + self._origin
        self.rows_ = one_hot(self.labels_, len(end.centers), bool).T
        self.columns_ = is_above_average(end.weights)
        self.problems_ = diagnostics.diagnose_descent(end, self.collapse_hint)

    def _list_steps(self, before: State, after: State) -> list[State]:
        order, converged = self.step_order, has_converged(before, after, self.tol)
        if converged and self.tol == "auto":
            # The later steps change next to nothing; without them, `predict` gives `labels_`.
            order = order[: order.index("memberships") + 1]
        *states, last = iter_single_steps(before, after, order)
        return [*states, last._replace(converged=converged)]

    def _subtract_origin(self, X: Any) -> Array:
        check_is_fitted(self, "labels_")
        return check_matrix(self, X, gene_axis=0, reset=False) - self._origin

    def _add_origin(self, state: State) -> State:
        return state._replace(centers=state.centers + self._origin)


def is_above_average(shares: Array) -> Array:
    """The paper's rule for belonging, w >= 1/J or u >= 1/K, with a tolerance for rounding."""
    return shares >= (1 - 1e-6) / shares.shape[1]


def _choose_origin(X: Array) -> Array:
    """What to subtract from each gene, so that the equations' expanded squares keep their digits.

    That is the mean gene; or zeros, which avoid a copy of X, if under two digits would be lost.
    """
    squares, means = compute_finite_squares(X), X.mean(axis=0, dtype=float)
    is_far = (means**2 > 0.99 * squares / len(X)).any()
    return (means * is_far).astype(X.dtype)


def _is_valid_init(init: Any, K: int | str, gene_count: int) -> bool:
    if isinstance(init, str):
        return init in INITS
    if np.shape(init) != (gene_count,) or isinstance(K, str):
        return False
    return np.array_equal(np.unique(init), np.arange(K))
