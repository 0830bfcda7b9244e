"""BalancedKBC, this project's variant of KBC that does not collapse."""

from collections.abc import Iterator
from functools import partial
from typing import Any

import numpy as np
from sklearn.base import clone

from kbcedu.arrays import Array, limit_blas_threads
from kbcedu.biclustering import diagnostics, scales, starts
from kbcedu.biclustering.confidence import estimate_confidence
from kbcedu.biclustering.descent import WeightedBiclusterer
from kbcedu.biclustering.model_selection import MAX_K, choose_k
from kbcedu.biclustering.search import Search, compute_gene_costs
from kbcedu.biclustering.starts import Loop, restart_empty
from kbcedu.biclustering.state import State, has_converged
from kbcedu.core.validation import check_number
from kbcedu.equations import balanced, kbc

SOFTNESS = 0.5  # at the full temperature, weak biclusters are slow to form


def balanced_steps(
    E: Array,
    start: State,
    delta: float,
    tol: float | str = "auto",
    max_iter: int = 300,
    softness: float = 0,
) -> Iterator[State]:
    """KBC's loop with the entropy charged per gene. Yields each iteration's state.

    The search for a start runs it with soft memberships, at `softness` times the temperature.
    """
    before, U, W, E2 = start, start.memberships.astype(E.dtype), start.weights, E**2
    for t in range(1, max_iter + 1):
        O = restart_empty(kbc.centers(E, U), E, U)  # Eq. 23
        A = kbc.gene_effects(E, O, W)  # Eq. 15
        costs = kbc.gene_costs(E, O, W, A, E2)
        if softness:
            T = softness * balanced.temperature(float(costs.min(axis=1).mean()), W)
            U = balanced.soft_memberships(balanced.gene_costs(costs, W, delta), U.sum(axis=0), T)
        else:
            U = kbc.memberships(balanced.gene_costs(costs, W, delta))  # Eq. 24, less the reward
        D, sizes = kbc.dispersions(E, U, O, A, E2), U.sum(axis=0)
        W = balanced.condition_weights(D, sizes, delta)  # Eq. 31, per gene
        objective = kbc.objective_from_dispersions(D, W, delta * sizes)  # Eq. 20, per gene
        yield (after := State(t, U, O, W, objective, D))
        if has_converged(before, after, tol):
            return
        before = after


class BalancedKBC(WeightedBiclusterer):
    """KBC with the entropy charged per gene, a thorough search, and automatic K.

    The variant is this project's, not the paper's; lesson 08 derives it. Parameters and
    attributes are those of `KBC`, except:

    Parameters
    ----------
    n_clusters : K, or "auto" to choose it from the data; see `n_clusters_` and `evidence_`.
    delta : in units of X squared, but per gene. "auto" is 0.4 to 4 variances: the more the
        conditions repeat each other, the larger.
    n_init : restarts of the search, 3 by default; 10 are a little surer on real data.

    Attributes
    ----------
    confidence_ : (I,) the probability, in a Gaussian mixture fitted from the partition, that each
        gene belongs where it is.
    columns_ : (K, J) the conditions on the low side of the clearest gap in dispersion or, if
        the genes agree equally well everywhere, those where the centre stands out.
    evidence_ : with "auto", a table of the evidence for each K tried.

    >>> from kbcedu.datasets import make_planted
    >>> BalancedKBC("auto", random_state=0).fit(make_planted(random_state=0).X).n_clusters_
    5
    """

    collapse_hint = "Raise delta, or put the conditions on one scale."
    n_clusters_keywords = ("auto",)

    def __init__(
        self,
        n_clusters: int | str = 5,
        *,
        delta: float | str = "auto",
        init: Any = "k-means++",
        n_init: int = 3,
        max_iter: int = 300,
        tol: float | str = "auto",
        random_state: Any = None,
        n_jobs: int | None = None,
    ) -> None:
        self.n_clusters = n_clusters
        self.delta = delta
        self.init = init
        self.n_init = n_init
        self.max_iter = max_iter
        self.tol = tol
        self.random_state = random_state
        self.n_jobs = n_jobs

    def _check_parameters(self) -> None:
        super()._check_parameters()
        check_number("delta", self.delta, minimum=0, allowed=["auto"])

    def _resolve_auto(self, E: Array) -> None:
        self._redundancy = scales.compute_redundancy(E)
        is_auto = self.delta == "auto"
        self.delta_ = estimate_delta(E, self._redundancy) if is_auto else float(self.delta)

    def _make_loop(self, gene_share: float = 1) -> Loop:
        return partial(balanced_steps, delta=self.delta_, tol=self.tol, max_iter=self.max_iter)

    def _find_best_start(self, E: Array, rng: np.random.Generator) -> State:
        is_auto = self.n_clusters == "auto"
        sample = starts.sample_genes(E, MAX_K if is_auto else int(self.n_clusters), rng)
        # Redundant conditions count once, so their costs carry less information.
        loop = partial(balanced_steps, softness=SOFTNESS * (1 + self._redundancy))
        search = Search(loop, sample, self.delta_, self.init, self.n_jobs)
        if is_auto:
            best, self.evidence_ = choose_k(search, self.n_init, rng)
        else:
            best = search.find_best_start(int(self.n_clusters), self.n_init, rng)
        return search.extend_start(E, best)

    def _set_result(self, E: Array, end: State, rng: np.random.Generator) -> None:
        super()._set_result(E, end, rng)
        K, sizes = len(self.rows_), self.rows_.sum(axis=1)
        self.columns_ = balanced.own_conditions(end.dispersions, end.centers, sizes)
        with limit_blas_threads():
            self.confidence_ = estimate_confidence(E, self.labels_, K, self._redundancy, rng)
        if self.n_clusters == "auto" and K == 1:
            self.problems_ = [diagnostics.NO_BICLUSTERS]

    def search_rows(self, X: Array) -> Array:
        """The `rows_` of a fit to X, whose columns are centred, without the cost of the rest."""
        model = clone(self)
        with limit_blas_threads():
            model._resolve_auto(X)
            start = model._find_best_start(X, np.random.default_rng(self.random_state))
            return starts.run_loop(model._make_loop(), X, start).memberships.T > 0

    def predict(self, X: Any) -> Array:
        """The bicluster in which each gene of X costs least."""
        E, O = self._subtract_origin(X), self.centers_ - self._origin
        return compute_gene_costs(E, O, self.weights_, self.delta_).argmin(axis=1)


def estimate_delta(E: Array, redundancy: float) -> float:
    """Sharp weights help where conditions are independent, and hurt where they repeat."""
    return (0.4 + 3.6 * min(1, redundancy) ** 2) * scales.compute_robust_variance(E)
