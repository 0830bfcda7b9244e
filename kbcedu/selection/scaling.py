"""Scalings of the genes (columns). No gene may be constant."""

from collections.abc import Callable

import numpy as np

from kbcedu.arrays import Array, compute_rms, compute_z_scores
from kbcedu.core.ranks import replace_by_rank


def compute_rank_scores(X: Array) -> Array:
    """The z-scores of each gene's ranks. Equal values share their mean rank.

    >>> compute_rank_scores(np.array([[5.0], [1000.0], [7.0]])).round(2).tolist()
    [[-1.22], [1.22], [0.0]]
    """
    ranks = replace_by_rank(X.T, np.arange(len(X), dtype=X.dtype) - (len(X) - 1) / 2).T
    return ranks / compute_rms(ranks)


def compute_blended_scores(X: Array) -> Array:
    """Halfway between z-scores and rank scores, standardised again.

    Ranks resist outliers and skew, but lose the distance between two classes; z-scores keep it.
    """
    scores = compute_z_scores(X) + compute_rank_scores(X)
    return scores / compute_rms(scores)


SCALINGS: dict[str | None, Callable[[Array], Array]] = {
    "blend": compute_blended_scores,
    "ranks": compute_rank_scores,
    "zscores": compute_z_scores,
    None: np.asarray,
}
