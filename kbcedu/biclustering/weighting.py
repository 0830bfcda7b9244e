"""How OverlappingKBC scales and weights the genes, once, so that its loop needs no weights."""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
from sklearn.utils.extmath import randomized_svd

from kbcedu.arrays import Array
from kbcedu.biclustering.chance import RANK_TOLERANCE, match_row_norms
from kbcedu.equations import overlapping as eq

MAX_COMPONENT_COUNT = 500  # more conditions are first reduced to this many principal components


def center_genes(X: Array) -> Array:
    """The centred genes in single precision, at a scale that fits it. X is overwritten."""
    is_constant = np.ptp(X, axis=1) == 0
    X -= X.mean(axis=1, keepdims=True, dtype=float).astype(X.dtype)
    X[is_constant] = 0  # rounding would give them a pattern
    X /= max(X.max(), -X.min()) or 1
    return X.astype(np.float32, order="C", copy=False)


def moderate_genes(E: Array, spreads: Array) -> None:
    """In place, make noisy samples count for less, and divide each gene by its moderated length."""
    E /= spreads
    E -= E.mean(axis=1, keepdims=True)
    E /= 1.0001 * eq.moderated_lengths(E)[:, None]  # rounding must not give a correlation of 1


@dataclass
class Weighting:
    """W = root @ root.T, so that e W e' is the plain product of e @ root and e' @ root.

    Where there are `axes`, W is for the genes' coordinates along them.
    """

    root: Array
    axes: Array | None = None

    @classmethod
    def fit(cls, E: Array, ridge: float) -> Self:
        """The weights for these centred genes. rho is `ridge` times the median eigenvalue."""
        if E.shape[1] > MAX_COMPONENT_COUNT:
            count = min(MAX_COMPONENT_COUNT, len(E))
            axes = randomized_svd(E, count, n_iter=1, random_state=0)[2].T
            return cls(cls.fit(E @ axes, ridge).root, axes)
        D = (E.T @ E / len(E)).astype(float)
        variances = np.linalg.eigvalsh(D)
        measured = variances[variances > RANK_TOLERANCE * variances.max()]
        rho = ridge * np.median(measured) if len(measured) else 1
        return cls(np.linalg.cholesky(eq.condition_weights(D, rho)).astype(E.dtype))

    def transform(self, E: Array) -> Array:
        """The weighted genes Z. Weights rotate a gene, and keep its moderated length."""
        G = E if self.axes is None else E @ self.axes
        return match_row_norms(G, G @ self.root)

    def describe_noise(self, o: Array) -> tuple[int, float]:
        """The degrees of freedom of an amplitude, and the relative variance of noise along o.

        Even noise e has the amplitude e @ root @ o, whose variance is the square of root @ o.
        """
        n_conditions = len(self.root if self.axes is None else self.axes)
        along = self.root @ o
        return eq.degrees_of_freedom(n_conditions), float(along @ along) / self._mean_weight

    @cached_property
    def _mean_weight(self) -> float:
        return float(np.vdot(self.root, self.root)) / len(self.root)
