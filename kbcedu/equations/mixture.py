r"""A Gaussian reading of a partition, from which BalancedKBC takes its confidence in each gene.

This is the project's own. Z is I x J, with mean 0 and variance 1 in every condition. In its own
conditions a bicluster follows Eq. 1, with noise; in the others it is N(0, 1), like all genes.
"""

from typing import NamedTuple

import numpy as np

from kbcedu.arrays import Array
from kbcedu.equations import evidence, scad


class Mixture(NamedTuple):
    """Each bicluster's own conditions, means and noise (K x J), and its gene effects' variance."""

    conditions: Array
    means: Array
    variances: Array
    effect_variances: Array


def parameters(Z: Array, U: Array) -> Mixture:
    r"""The mixture that the I x K memberships U, hard or soft, describe.

    A condition is a bicluster's own if its `condition_evidence` is above 0. A gene's mean over
    those q conditions varies with the gene effects, and with the noise v, which gives

    .. math:: \mathrm{var}(\bar z) = \tau + \bar v / q

    >>> Z = np.array([[-1, 0]] * 20 + [[1, 0]] * 20)
    >>> parameters(Z, np.repeat(np.eye(2), 20, axis=0)).means
    array([[-1.,  0.],
           [ 1.,  0.]])
    """
    sizes, means = np.maximum(U.sum(axis=0), 1)[:, None], scad.centers(Z, U)
    totals = (scad.dispersions_about_means(Z**2, U, means) + 1) / (sizes + 1)
    own = evidence.condition_evidence(means, totals, sizes) > 0
    means, totals, q = means * own, np.where(own, totals, 1), np.maximum(own.sum(axis=1), 2)
    effects = ((own @ Z.T).T - means.sum(axis=1)) / q
    observed = (U * effects**2).sum(axis=0) / sizes[:, 0]
    tau = (q * observed - (totals * own).sum(axis=1) / q) / (q - 1)
    tau = tau.clip(0, 0.9 * totals.min(axis=1))  # some of every condition's variance is noise
    return Mixture(own, means, totals - own * tau[:, None], tau)


def gene_costs(Z: Array, mixture: Mixture) -> Array:
    r"""Minus the log-likelihood of each gene in each bicluster, I x K, but for a constant.

    With d = z - m, and with s and h summed over the bicluster's own conditions,

    .. math:: c = \frac{1}{2} \Big[\sum_j \Big(\frac{d_j^2}{v_j} + \ln v_j\Big)
        - \frac{\tau s^2}{h} + \ln h\Big]

    .. math:: s = \sum_j d_j / v_j, \quad h = 1 + \tau \sum_j 1 / v_j

    >>> ones = np.ones((1, 2))
    >>> gene_costs(np.array([[1, 3]]), Mixture(ones > 0, ones, ones, np.zeros(1)))
    array([[2.]])
    """
    own, means, variances, tau = mixture
    squares = scad.dissimilarities(Z, means, 1 / variances) + np.log(variances).sum(axis=1)
    s = (own / variances @ Z.T).T - (means / variances).sum(axis=1)
    h = 1 + tau * (own / variances).sum(axis=1)
    return (squares - tau * s**2 / h + np.log(h)) / 2
