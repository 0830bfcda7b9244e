"""GreedyKBCGS, this project's own variant: each gene is picked for what it adds to the others."""

from numbers import Integral

import numpy as np
from scipy.special import softmax
from sklearn.preprocessing import normalize

from kbcedu.arrays import Array, map_gene_blocks, split_blocks, standardize_genes
from kbcedu.core.validation import check_number, check_positive
from kbcedu.equations import kbcgs as eq
from kbcedu.selection.base import GeneSelector, score_by_order
from kbcedu.selection.kbcgs import compute_scaled_dispersions, get_kernel_parameters
from kbcedu.selection.scaling import SCALINGS


class GreedyKBCGS(GeneSelector):
    """Picks genes one at a time, weighting the samples whose margins are still small.

    A sample's margin over a wrong class is its dissimilarity (Eq. 4, over the picks) from that
    class's centre, less that from its own. Each pick widens the margins most, counting each by
    exp(-margin / temperature), so a class that the picks neglect draws the next one. A gene whose
    noise inside the classes repeats that of an earlier pick is discounted as a copy.

    Parameters
    ----------
    n_genes, kernel, sigma, degree, scaling : as in `KBCGS`.
    temperature : lower values weight small margins more; higher ones tend to a ranking. Margins
        are in units of a gene's total dispersion per sample, so one value suits every kernel.
    damping : a gene of standard deviation s is weighted in proportion to
        s / (s + damping * median s), because a gene that barely moves is mostly measurement
        noise. Use 0 if the columns are in different units.
    n_candidates : the picks come from this many genes, the best by that weight times KBCGS's score.

    Attributes
    ----------
    scores_ : counts down along the picks, and then along the other genes in order of relevance.
    order_, classes_ : see `GeneSelector`.

    Examples
    --------
    Gene 1 is the same as gene 0, and adds nothing to it.

    >>> X = [[9, 9, 5], [8, 8, 9], [7, 7, 6], [1, 1, 4], [2, 2, 0], [3, 3, 3]]
    >>> GreedyKBCGS(n_genes=2).fit(X, list("aaabbb")).get_support().tolist()
    [True, False, True]
    """

    def __init__(
        self,
        n_genes: int = 50,
        *,
        kernel: str = "gaussian",
        sigma: float = 3.0,
        degree: int = 2,
        scaling: str | None = "zscores",
        temperature: float = 15.0,
        damping: float = 1.0,
        n_candidates: int = 1000,
    ) -> None:
        self.n_genes = n_genes
        self.kernel = kernel
        self.sigma = sigma
        self.degree = degree
        self.scaling = scaling
        self.temperature = temperature
        self.damping = damping
        self.n_candidates = n_candidates

    def _score_genes(self, X: Array, classes: Array) -> Array:
        check_positive("temperature", self.temperature)
        check_number("damping", self.damping, minimum=0)
        check_number("n_candidates", self.n_candidates, Integral, minimum=1)
        kernel = get_kernel_parameters(self)
        spreads = map_gene_blocks(lambda genes: standardize_genes(genes)[1], X)
        reliability = spreads / (spreads + float(self.damping) * np.median(spreads))
        relevance = reliability * (
            1 - compute_scaled_dispersions(X, classes, self.scaling, True, **kernel)
        )
        candidates = np.argsort(-relevance, kind="stable")[: self.n_candidates]
        reliability = reliability[candidates] / reliability[candidates].mean()

        margins = np.empty((len(candidates), len(X) * classes.max()), np.float32)
        residuals = np.empty((len(candidates), len(X)), np.float32)
        for genes in split_blocks(len(candidates), margins.shape[1]):
            scaled = SCALINGS[self.scaling](X[:, candidates[genes]])
            unit = eq.total_dispersions(scaled, **kernel) / len(X)
            margins[genes] = (
                eq.class_margins(scaled, classes, **kernel) / unit * reliability[genes]
            ).T
            residuals[genes] = (scaled - eq.class_centers(scaled, classes)[classes]).T
        picks = self._select_greedily(margins, normalize(residuals, copy=False), reliability)
        return score_by_order(candidates[picks], relevance)

    def _select_greedily(
        self, margins: Array, residuals: Array, reliability: Array
    ) -> list[np.intp]:
        """The rows to pick, in order. Rows are genes, and those of `residuals` have length 1."""
        total_margins = np.zeros_like(margins[0])
        discounts = np.ones_like(reliability)
        picks: list[np.intp] = []
        while len(picks) < min(self.n_genes, len(margins)):
            sample_weights = softmax(-total_margins / float(self.temperature))
            gains = (margins @ sample_weights) * reliability * discounts
            gains[picks] = -np.inf
            picks.append(best := gains.argmax())
            total_margins += margins[best]
            # The fourth power spares genes that merely go together, and stops near copies.
            discounts = np.minimum(discounts, 1 - (residuals @ residuals[best]) ** 4)
        return picks
