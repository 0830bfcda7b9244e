"""How BalancedKBC looks for a deep minimum: soft descents, spare biclusters, and local search."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial

import numpy as np

from kbcedu.arrays import Array
from kbcedu.biclustering import scales, starts
from kbcedu.biclustering.state import State
from kbcedu.equations import balanced, kbc
from kbcedu.parallel import run_jobs

# In robust standard deviations.
CLIP = 2.5  # or each outlier would get a bicluster of its own
TOL = 0.2  # a search needs only the basin of attraction; the last run converges

RESTART_ITERATIONS = 6  # enough to show which biclusters are spare, and then which restart is best


@dataclass
class Search:
    """Short runs of `loop` on E: a sample of the genes, centred, at unit scale, and clipped."""

    loop: Callable[..., Iterator[State]]
    sample: Array
    delta: float
    init: str
    n_jobs: int | None

    def __post_init__(self) -> None:
        self.mean = self.sample.mean(axis=0)
        self.scale = scales.compute_robust_variance(self.sample) ** 0.5 or 1.0
        self.E = ((self.sample - self.mean) / self.scale).astype(np.float32).clip(-CLIP, CLIP)
        self.unit_delta = self.delta / self.scale**2

    def find_best_start(self, K: int, n_init: int, rng: np.random.Generator) -> State:
        """The lowest of `n_init` restarts, improved by local search.

        A start has 2 K biclusters, so that every real one is likely to get a centre.
        """
        extra_count = min(K, len(self.E) - K)
        candidates = [
            starts.draw_start(self.E, K + extra_count, self.init, rng) for _ in range(n_init)
        ]
        ends = run_jobs(self._run_restart, [(start, K) for start in candidates], self.n_jobs)
        return self.run_local_search(ends[starts.find_lowest(ends)])

    def run_descent(self, start: State, iterations: int | None = None) -> State:
        """Where a short run from this start ends."""
        loop = partial(self.loop, delta=self.unit_delta, tol=TOL)
        return starts.run_loop(loop, self.E, start, iterations)

    def run_local_search(self, state: State) -> State:
        """While it pays, swap the least useful bicluster for one of the worst-fitting genes."""
        K = len(state.centers)
        for _ in range(K - 1):
            trial = self.run_descent(self.add_bicluster(self.reduce_to(state, K - 1)))
            if starts.find_lowest([state, trial]) == 0:
                break
            state = trial
        return state

    def reduce_to(self, state: State, K: int) -> State:
        """A start with K biclusters: remove, in turn, the one whose genes lose least by moving."""
        costs = compute_gene_costs(self.E, state.centers, state.weights, self.unit_delta)
        first, second, regrets = _find_two_cheapest(costs)
        kept = np.ones(len(state.centers), bool)
        for _ in range(len(kept) - K):
            k = np.where(kept, np.bincount(first, regrets, len(kept)), np.inf).argmin()
            kept[k], costs[:, k] = False, np.inf
            is_affected = (first == k) | (second == k)
            first[is_affected], second[is_affected], regrets[is_affected] = _find_two_cheapest(
                costs[is_affected]
            )
        return starts.start_from_costs(costs[:, kept], state.centers[kept], state.weights[kept])

    def add_bicluster(self, state: State) -> State:
        """A start with a new bicluster, of half the usual size, made of the worst-fitting genes."""
        K, labels = len(state.centers), state.labels
        costs = compute_gene_costs(self.E, state.centers, state.weights, self.unit_delta)
        labels[np.argsort(-costs.min(axis=1))[: 1 + len(labels) // (2 * K + 2)]] = K
        return starts.from_labels(self.E, labels, K + 1)

    def extend_start(self, E: Array, state: State) -> State:
        """A start for all the genes, in their own units, at the centres and weights of `state`."""
        O, W = self.mean + self.scale * state.centers.astype(E.dtype), state.weights.astype(E.dtype)
        W = W / W.sum(axis=1, keepdims=True)
        return starts.start_from_costs(compute_gene_costs(E, O, W, self.delta), O, W)

    def _run_restart(self, start: State, K: int) -> State:
        overfitted = self.run_descent(start, RESTART_ITERATIONS)
        return self.run_descent(self.reduce_to(overfitted, K), RESTART_ITERATIONS)


def compute_gene_costs(E: Array, O: Array, W: Array, delta: float) -> Array:
    """What each gene would cost BalancedKBC in each bicluster, I x K."""
    return balanced.gene_costs(kbc.gene_costs(E, O, W, kbc.gene_effects(E, O, W)), W, delta)


def _find_two_cheapest(costs: Array) -> tuple[Array, Array, Array]:
    """Each gene's first and second choice of bicluster, and how much more the second costs."""
    genes, first = np.arange(len(costs)), costs.argmin(axis=1)
    extra = costs - costs[genes, first, None]
    extra[genes, first] = np.inf
    second = extra.argmin(axis=1)
    return first, second, extra[genes, second]
