"""KBC, the K-biclusters clustering of Tsai and Chiu."""

from collections.abc import Iterator
from functools import partial
from typing import Any

from kbcedu.arrays import Array
from kbcedu.biclustering import scales
from kbcedu.biclustering.descent import WeightedBiclusterer
from kbcedu.biclustering.starts import Loop, restart_empty
from kbcedu.biclustering.state import State, has_converged
from kbcedu.core.validation import check_number
from kbcedu.equations import kbc


def kbc_steps(
    E: Array, start: State, delta: float, tol: float | str = "auto", max_iter: int = 300
) -> Iterator[State]:
    """The paper's Fig. 2, from a start's memberships and weights. Yields each iteration's state.

    The centres come before the residues, because they are also Eq. 15's condition bases.
    """
    before, U, W, E2 = start, start.memberships.astype(E.dtype), start.weights, E**2
    for t in range(1, max_iter + 1):
        O = restart_empty(kbc.centers(E, U), E, U)  # Eq. 23
        A = kbc.gene_effects(E, O, W)  # Eq. 15: the residues are E - O - A
        U = kbc.memberships(kbc.gene_costs(E, O, W, A, E2))  # Eq. 24
        D = kbc.dispersions(E, U, O, A, E2)
        W = kbc.condition_weights(D, delta)  # Eq. 31
        objective = kbc.objective_from_dispersions(D, W, delta)  # Eq. 20
        yield (after := State(t, U, O, W, objective, D))
        if has_converged(before, after, tol):
            return
        before = after


class KBC(WeightedBiclusterer):
    """Partition genes into K biclusters by minimising Eq. 20 of Tsai and Chiu.

    Parameters
    ----------
    n_clusters : K.
    delta : the reward for spreading the weights, in units of X squared. "auto" follows the
        data's scale and size, and is large enough not to collapse.
    init : "k-means++"; "random", for random genes as centres (the paper's Section IV);
        "partition", for a random partition (its Fig. 2); or a starting label for each gene.
    n_init : random starts; the lowest objective wins. The paper has 1.
    max_iter : most iterations of one run.
    tol : the paper's epsilon (0.1 there); 0 runs until nothing changes; "auto" follows the scale.
    random_state : seed of the starts.
    n_jobs : joblib workers for the starts.

    Attributes
    ----------
    labels_ : (I,) each gene's bicluster.
    centers_, weights_ : (K, J) the paper's O and W.
    rows_, columns_ : (K, I) and (K, J) masks; a condition belongs if w >= 1/J.
    objective_history_ : Eq. 20 after each of the `n_iter_` iterations, with its step 1's residues.
    delta_ : the delta that was used.
    problems_ : what degenerated, if anything; `fit` also warns of it.

    >>> from kbcedu.datasets import load_yeast
    >>> KBC(5, random_state=0).fit(load_yeast().X).weights_.shape
    (5, 17)
    """

    collapse_hint = "Raise delta, leave it at 'auto', or use BalancedKBC."

    def __init__(
        self,
        n_clusters: int | str = 5,
        *,
        delta: float | str = "auto",
        init: Any = "k-means++",
        n_init: int = 10,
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
        is_auto = self.delta == "auto"
        self.delta_ = estimate_delta(E, int(self.n_clusters)) if is_auto else float(self.delta)

    def _make_loop(self, gene_share: float = 1) -> Loop:
        # Dispersions are sums over genes, so on a sample of them delta must shrink too.
        delta = self.delta_ * gene_share
        return partial(kbc_steps, delta=delta, tol=self.tol, max_iter=self.max_iter)

    def predict(self, X: Any) -> Array:
        """The bicluster in which each gene of X costs least."""
        E, O, W = self._subtract_origin(X), self.centers_ - self._origin, self.weights_
        return kbc.gene_costs(E, O, W, kbc.gene_effects(E, O, W)).argmin(axis=1)


def estimate_delta(E: Array, K: int) -> float:
    """Three times a bicluster's total variance; but any one bicluster may grow large."""
    return 3 * len(E) / min(K, 5) * scales.compute_variance(E)
