"""Where a descent starts, and the choice among restarts."""

from collections import deque
from collections.abc import Callable, Iterator
from itertools import islice
from typing import Any

import numpy as np

from kbcedu.arrays import Array, one_hot
from kbcedu.biclustering.state import State
from kbcedu.equations import kbc

INITS = ("k-means++", "random", "partition")

TRIAL_ITERATIONS = 30  # iterations enough to rank restarts; only the winner runs to its end

Loop = Callable[[Array, State], Iterator[State]]


def from_labels(E: Array, labels: Any, K: int) -> State:
    """A start at this partition, with even weights."""
    U = one_hot(np.asarray(labels), K, bool)
    O = kbc.centers(E, U.astype(E.dtype))
    return State(0, U, O, np.full_like(O, 1 / E.shape[1]))


def start_from_costs(costs: Array, O: Array, W: Array) -> State:
    """A start at these centres and weights, with each gene where it costs least."""
    return State(0, one_hot(costs.argmin(axis=1), len(O), bool), O, W)


def start_from_centers(E: Array, O: Array, W: Array) -> State:
    """The same, with KBC's costs."""
    return start_from_costs(kbc.gene_costs(E, O, W, kbc.gene_effects(E, O, W)), O, W)


def draw_start(E: Array, K: int, init: str, rng: np.random.Generator) -> State:
    """A start of one of the kinds in `INITS`."""
    if init == "partition":
        return from_labels(E, rng.permutation(len(E)) % K, K)
    if init == "random":
        O = E[rng.choice(len(E), K, replace=False)]
    else:
        O = draw_kmeans_plusplus(E[rng.permutation(len(E))[: 100 * K]], K, rng)
    return start_from_centers(E, O, np.full_like(O, 1 / E.shape[1]))


def draw_kmeans_plusplus(E: Array, K: int, rng: np.random.Generator) -> Array:
    """K genes, each drawn in proportion to its squared distance from the nearest one so far.

    scikit-learn's version spends longer on checks than a small fit spends on its descents.
    """
    lengths, distances = np.vecdot(E, E), np.full(len(E), np.inf)
    chosen = [int(rng.integers(len(E)))]
    for _ in range(K - 1):
        distances = np.minimum(distances, lengths - 2 * (E @ E[chosen[-1]]) + lengths[chosen[-1]])
        chosen.append(int((distances / rng.exponential(size=len(E))).argmax()))
    return E[chosen]


def sample_genes(E: Array, K: int, rng: np.random.Generator) -> Array:
    """Enough genes to find K biclusters in: 2,000 for five, and 9,000 for a hundred."""
    size = int(900 * max(K, 5) ** 0.5)
    return E if len(E) <= size else E[np.sort(rng.choice(len(E), size, replace=False))]


def run_trial(loop: Loop, E: Array, start: State) -> State:
    """Without its memberships: those of all the restarts would be larger than the matrix."""
    return run_loop(loop, E, start, TRIAL_ITERATIONS)._replace(memberships=np.empty((0, 0)))


def run_loop(loop: Loop, E: Array, start: State, iterations: int | None = None) -> State:
    """The last state of a run, or of its first iterations."""
    return deque(islice(loop(E, start), iterations), maxlen=1)[0]


def find_lowest(ends: list[State]) -> int:
    """Which run ended lowest. Rounding must not choose between runs that found the same thing."""
    objectives = np.array([end.objective for end in ends])
    return int(np.argmax(np.isclose(objectives, objectives.min(), rtol=1e-5, atol=0)))


def restart_empty(O: Array, E: Array, U: Array) -> Array:
    """The centres, with those of empty biclusters moved onto the genes farthest from their own."""
    empty = ~U.any(axis=0)
    if empty.any():
        farthest = np.argsort(-((E - U @ O) ** 2).sum(axis=1))
        O = O.copy()
        O[empty] = E[farthest[: empty.sum()]]
    return O
