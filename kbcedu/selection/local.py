"""Gene selection by SCAD's local weights: the approach that the KBCGS paper argues against."""

import numpy as np

from kbcedu.arrays import Array, map_gene_blocks
from kbcedu.core.validation import check_choice, check_number
from kbcedu.equations.kbcgs import class_centers
from kbcedu.equations.scad import condition_weights
from kbcedu.selection.base import GeneSelector
from kbcedu.selection.scaling import SCALINGS


class LocalWeights(GeneSelector):
    """Gives each class its own gene weights, by SCAD's Eq. 11 with the classes as clusters.

    Parameters
    ----------
    n_genes : how many genes to keep.
    combine : score a gene by its "mean" weight over the classes, or by its largest, "max".
    beta : SCAD's exponent on the weights, at least 1. More makes them more even.
    scaling : as in `KBCGS`.
    smoothing : this share of a gene's variance is added to its variance in every class. At 0, a
        gene that sits at its detection floor in one class takes all of that class's weight.

    `weights_` is classes x genes, and each row sums to 1.
    """

    def __init__(
        self,
        n_genes: int = 50,
        *,
        combine: str = "mean",
        beta: float = 5.0,
        scaling: str | None = "blend",
        smoothing: float = 0.1,
    ) -> None:
        self.n_genes = n_genes
        self.combine = combine
        self.beta = beta
        self.scaling = scaling
        self.smoothing = smoothing

    def _score_genes(self, X: Array, classes: Array) -> Array:
        check_choice("combine", self.combine, ["mean", "max"])
        check_choice("scaling", self.scaling, SCALINGS)
        check_number("beta", self.beta, minimum=1)
        check_number("smoothing", self.smoothing, minimum=0)

        # Eq. 11 compares genes within a class, so variances serve as well as sums of squares.
        def compute_class_variances(genes: Array) -> Array:
            scaled = SCALINGS[self.scaling](genes)
            squares = (scaled - class_centers(scaled, classes)[classes]) ** 2
            return class_centers(squares, classes).T + self.smoothing * np.var(scaled, 0)[:, None]

        weights = condition_weights(map_gene_blocks(compute_class_variances, X).T, self.beta)
        self.weights_ = self._expand_to_all_genes(weights, 0)
        return weights.mean(axis=0) if self.combine == "mean" else weights.max(axis=0)
