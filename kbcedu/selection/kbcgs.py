"""KBCGS: the genes that keep the known classes compact in a kernel's feature space."""

import warnings
from numbers import Integral
from typing import Any

import numpy as np
from sklearn.exceptions import ConvergenceWarning

from kbcedu.arrays import Array, map_gene_blocks
from kbcedu.core.validation import check_choice, check_number, check_positive
from kbcedu.equations import kbcgs as eq
from kbcedu.selection.base import GeneSelector
from kbcedu.selection.scaling import SCALINGS


class KBCGS(GeneSelector):
    """Kernel-based clustering for gene selection (Chen, Zhang and Gutman 2016).

    The paper is doi:10.1016/j.jbi.2016.05.007, and its equations are in `kbcedu.equations.kbcgs`.
    The defaults of `scaling` and `relative` are this project's own;
    ``KBCGS(scaling="zscores", relative=False)`` is the plain Eq. 5 on z-scores.

    Parameters
    ----------
    n_genes : how many genes to keep.
    kernel : "gaussian", "linear" or "polynomial".
    sigma : the Gaussian kernel's width, in standard deviations unless `scaling` is None.
    degree : the polynomial kernel's degree.
    scaling : "zscores", "ranks" (the z-scores of ranks), "blend" (halfway between) or None.
    relative : divide each gene's dispersion by its total dispersion. Without it, a narrow kernel
        rewards a gene whose variance is one outlier.
    delta : the penalty on uneven weights, or "auto" to update it with them. It shapes `weights_`
        and never changes which genes are kept.
    c : under "auto", the second term of Eq. 5 over the first. Less gives fewer genes weight.
    max_iter, tol : under "auto", stop once the weights change by `tol` or less in all.

    Attributes
    ----------
    weights_ : a weight for each gene, summing to 1; 0 for a constant gene.
    dispersions_ : the D_k behind the weights; NaN for a constant gene.
    scores_ : 1 - D_k if `relative`, else -D_k: the weights' order, carried on below weight 0.
    order_, classes_ : see `GeneSelector`.
    delta_, n_iter_ : the delta of `weights_`, and the number of weight updates.

    Examples
    --------
    >>> X = [[1.0, 5.0], [2.0, 1.0], [8.0, 4.0], [9.0, 2.0]]
    >>> KBCGS(n_genes=1).fit(X, ["a", "a", "b", "b"]).get_support().tolist()
    [True, False]
    """

    def __init__(
        self,
        n_genes: int = 50,
        *,
        kernel: str = "gaussian",
        sigma: float = 1.0,
        degree: int = 2,
        scaling: str | None = "blend",
        relative: bool = True,
        delta: float | str = "auto",
        c: float = 1.0,
        max_iter: int = 1000,
        tol: float = 1e-6,
    ) -> None:
        self.n_genes = n_genes
        self.kernel = kernel
        self.sigma = sigma
        self.degree = degree
        self.scaling = scaling
        self.relative = relative
        self.delta = delta
        self.c = c
        self.max_iter = max_iter
        self.tol = tol

    def _score_genes(self, X: Array, classes: Array) -> Array:
        check_choice("relative", self.relative, [True, False])
        check_number("delta", self.delta, minimum=0, allowed=["auto"])
        check_number("c", self.c, minimum=0)
        check_number("max_iter", self.max_iter, Integral, minimum=1)
        check_number("tol", self.tol, minimum=0)
        kernel = get_kernel_parameters(self)
        dispersions = compute_scaled_dispersions(X, classes, self.scaling, self.relative, **kernel)
        self.dispersions_ = self._expand_to_all_genes(dispersions, np.nan)
        self.weights_ = self._expand_to_all_genes(self._fit_weights(dispersions), 0)
        return 1 - dispersions if self.relative else -dispersions

    def _fit_weights(self, dispersions: Array) -> Array:
        """Update delta and the weights in turn, in float64 so that tiny weights still sum to 1."""
        precise = dispersions.astype(float)
        weights = np.full(len(precise), 1 / len(precise))
        is_auto = self.delta == "auto"
        for step in range(self.max_iter):
            delta = eq.balancing_delta(precise, weights, self.c) if is_auto else float(self.delta)
            previous, weights = weights, eq.gene_weights(precise, delta)
            self.delta_, self.n_iter_ = delta, step + 1
            if not is_auto or np.abs(weights - previous).sum() <= self.tol:
                break
        else:
            warnings.warn(
                f"The weights still moved after max_iter={self.max_iter} updates. "
                "The choice of genes does not depend on that.",
                ConvergenceWarning,
                stacklevel=4,
            )
        return weights.astype(dispersions.dtype)


def get_kernel_parameters(selector: Any) -> dict[str, Any]:
    """Check a selector's kernel and scaling, and return its keywords for Eq. 3."""
    check_choice("kernel", selector.kernel, eq.KERNELS)
    check_choice("scaling", selector.scaling, SCALINGS)
    check_number("degree", selector.degree, Integral, minimum=1)
    check_positive("sigma", selector.sigma)
    return {"kernel": selector.kernel, "sigma": selector.sigma, "degree": int(selector.degree)}


def compute_scaled_dispersions(
    X: Array, classes: Array, scaling: str | None, relative: bool, **kernel: Any
) -> Array:
    """Each gene's D_k after scaling, over its T_k if `relative`."""

    def compute_block(genes: Array) -> Array:
        scaled = SCALINGS[scaling](genes)
        within = eq.gene_dispersions(scaled, classes, **kernel)
        return within / eq.total_dispersions(scaled, **kernel) if relative else within

    with np.errstate(all="ignore"):
        dispersions = map_gene_blocks(compute_block, X)
    if not np.isfinite(dispersions).all():
        raise ValueError(
            f"The kernel overflows or vanishes at this scale: {kernel}, scaling={scaling!r}. "
            "Keep the default scaling, with a moderate sigma and degree."
        )
    return dispersions
