"""The state of a descent after an iteration, and its convergence test."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from kbcedu.arrays import Array

AUTO_TOL = 1e-4  # for each bicluster: the more there are, the more genes lie on a border


class State(NamedTuple):
    """The variables after one iteration; iteration 0 is the start.

    `memberships`, `centers` and `weights` are the paper's U, O and W; `dispersions` are the sums
    behind W. An estimator's `steps` also shows the states within an iteration, and names each in
    `step`: "start", "residues", "centers", "memberships" or "weights".
    """

    iteration: int
    memberships: Array
    centers: Array
    weights: Array
    objective: float = np.nan
    dispersions: Array = np.empty((0, 0))
    step: str = "weights"
    converged: bool = False

    @property
    def labels(self) -> Array:
        """The bicluster in which each gene has its largest membership."""
        return self.memberships.argmax(axis=1)


def has_converged(before: State, after: State, tol: float | str) -> bool:
    """The stopping rule, from the second iteration on.

    A `tol` above 0 is the paper's epsilon: no centre moved that far. "auto" asks that next to
    none of the weight and of the genes moved, and 0 for no move beyond rounding error.
    """
    if before.iteration == 0:
        return False
    if isinstance(tol, str):
        tolerance = AUTO_TOL * len(after.centers)
        weights_converged = abs(after.weights - before.weights).max(axis=1).mean() <= tolerance
        return bool(
            weights_converged
            and compute_moved_share(before.memberships, after.memberships) <= tolerance
        )
    moved = _compute_max_norm(after.centers - before.centers)
    if tol == 0:
        spread = _compute_max_norm(after.centers - after.centers.mean(axis=0)) or 1
        change = max(moved / spread, abs(after.weights - before.weights).max())
        return bool(change <= 100 * np.finfo(after.centers.dtype).eps)
    return moved < tol


def compute_moved_share(before: Array, after: Array) -> float:
    """About the share of the genes that changed bicluster.

    Fuzzy memberships that are nearly even move little, so the move is measured against their
    distance from even.

    >>> compute_moved_share(np.eye(2)[[0, 0, 1, 1]], np.eye(2)[[0, 1, 1, 1]])
    0.5
    """
    return float(abs(after - before).sum() / (abs(after - 1 / after.shape[1]).sum() or 1))


def iter_single_steps(before: State, after: State, order: tuple[str, ...]) -> Iterator[State]:
    """The states within one iteration, whose steps update their variables in this order."""
    updates = {
        "residues": [],
        "centers": ["centers"],
        "memberships": ["memberships", "dispersions"],
        "weights": ["weights", "objective", "dispersions"],
    }
    state = before._replace(iteration=after.iteration, objective=np.nan)
    for step in order:
        state = state._replace(step=step, **{name: getattr(after, name) for name in updates[step]})
        yield state


def _compute_max_norm(rows: Array) -> float:
    return float(np.vecdot(rows, rows).max()) ** 0.5
