r"""Whether a set of n genes moves together in a cohort. The equations are not from the papers."""

import numpy as np

from kbcedu.arrays import Array, center_rows


def normalize_genes(E: Array) -> Array:
    r"""Each gene centred and of length 1, so that the product of two is their correlation.

    .. math:: z_i = \frac{e_i - \bar e_i}{\lVert e_i - \bar e_i \rVert}

    Takes and returns I x J. No gene may be constant.

    >>> normalize_genes(np.array([[1.0, 1, 5, 5]]))
    array([[-0.5, -0.5,  0.5,  0.5]])
    """
    centered = center_rows(E)
    return centered / np.sqrt(np.vecdot(centered, centered))[:, None]


def compute_mean_correlation(total: Array, n: Array | int) -> Array:
    r"""The mean correlation over all pairs of n genes, from the sum s of their z_i alone.

    .. math:: \bar r = \frac{1}{n (n - 1)} \sum_{i \ne k} z_i \cdot z_k
        = \frac{\lVert s \rVert^2 - n}{n (n - 1)}, \quad s = \sum_i z_i

    So no genes x genes matrix is needed. `total` has J values, or a row of them for each set.

    >>> Z = normalize_genes(np.array([[1.0, 2, 3], [2, 4, 6], [3, 2, 1]]))
    >>> float(compute_mean_correlation(Z.sum(axis=0), 3).round(3))
    -0.333
    """
    return (np.vecdot(total, total) - n) / (n * (n - 1))


def compute_permutation_p_value(observed: Array, null: Array) -> Array:
    r"""The share of B random sets that do as well, counting the observed set among them.

    .. math:: p = \frac{1 + \#\{b : \bar r_b \ge \bar r\}}{1 + B}

    Takes K observed values and B x K random ones. Their distribution is skewed, so a z-score
    would overstate the evidence.

    >>> compute_permutation_p_value(np.array([0.5]), np.array([[0.1], [0.6], [0.0]]))
    array([0.5])
    """
    return (1 + np.sum(null >= observed, axis=0)) / (1 + len(null))
