"""The equations of KBCGS.

H. Chen, Y. Zhang and I. Gutman (2016), "A kernel-based clustering method for gene selection with
gene expression data", Journal of Biomedical Informatics 62, 12-20, doi:10.1016/j.jbi.2016.05.007.

X is n samples x p genes, and `classes` numbers each sample's class from 0 to C - 1. Eqs. 1-6 are
the paper's. What is marked "derived" follows from them, and may differ from the authors' program.
"""

from typing import Any

import numpy as np

from kbcedu.arrays import Array

KERNELS = ("gaussian", "linear", "polynomial")


def class_centers(X: Array, classes: Array) -> Array:
    r"""Each gene's mean in each class (KBCGS Eq. 1).

    .. math:: v_{ik} = \frac{1}{|C_i|} \sum_{x_j \in C_i} x_{jk}

    X is n x p and `classes` has length n; the result is C x p.

    >>> class_centers(np.array([[1.0], [3.0], [10.0]]), np.array([0, 0, 1])).tolist()
    [[2.0], [10.0]]
    """
    members = classes == np.arange(classes.max() + 1)[:, None]
    shares = members / members.sum(axis=1, keepdims=True)
    return shares.astype(np.result_type(X, np.float32)) @ X


def kernel_values(
    x: Array, v: Array, kernel: str = "gaussian", sigma: float = 1.0, degree: int = 2
) -> Array:
    r"""The dot product of two expression values in feature space (KBCGS Eq. 2).

    .. math:: K(x, v) = \Phi(x)^T \Phi(v)

    That is :math:`e^{-(x - v)^2 / 2\sigma^2}` for the "gaussian" kernel, :math:`xv` for the
    "linear" and :math:`(1 + xv)^{degree}` for the "polynomial". It works value by value: x and v
    broadcast.

    >>> kernel_values(np.array([0.0, 1.0]), np.array(0.0)).round(3).tolist()
    [1.0, 0.607]
    """
    if kernel == "gaussian":
        return np.exp(-0.5 * ((x - v) / sigma) ** 2)
    if kernel == "linear":
        return x * v
    if kernel == "polynomial":
        return (1.0 + x * v) ** degree
    raise ValueError(f"kernel must be {' or '.join(map(repr, KERNELS))}, not {kernel!r}.")


def kernel_distances(
    x: Array, v: Array, kernel: str = "gaussian", sigma: float = 1.0, degree: int = 2
) -> Array:
    r"""The squared distance of two expression values in feature space (KBCGS Eq. 3).

    .. math:: \|\Phi(x) - \Phi(v)\|^2 = K(x, x) - 2 K(x, v) + K(v, v)

    x and v broadcast. The linear kernel gives :math:`(x - v)^2`. The Gaussian has
    :math:`K(x, x) = 1` and gives :math:`2 - 2 K(x, v)`, so no value, however far out, counts for
    more than 2.

    >>> kernel_distances(np.array([0.0, 1.0, 100.0]), np.array(0.0)).round(3).tolist()
    [0.0, 0.787, 2.0]
    """
    if kernel == "gaussian":  # expm1 keeps the digits that a wide kernel would cancel
        return -2 * np.expm1((x - v) ** 2 * (-0.5 / float(sigma) ** 2))
    if kernel == "linear":
        return (x - v) ** 2
    xx, xv, vv = (kernel_values(a, b, kernel, sigma, degree) for a, b in [(x, x), (x, v), (v, v)])
    return np.maximum(xx - 2 * xv + vv, 0)  # rounding can go below 0


def dissimilarities(X: Array, centers: Array, weights: Array, **kernel: Any) -> Array:
    r"""How far each sample is from each class centre, over all genes (KBCGS Eq. 4).

    .. math:: \varphi^2(x_j, v_i) = \sum_{k=1}^p w_k \|\Phi(x_{jk}) - \Phi(v_{ik})\|^2

    The paper prints this without the :math:`w_k`, which Eq. 5 needs; weights of 1 give it as
    printed. X is n x p, `centers` C x p and `weights` has length p; the result is n x C. `kernel`
    holds the keywords of `kernel_distances`.

    >>> X, centers = np.array([[1.0, 2.0]]), np.array([[1.0, 0.0], [0.0, 2.0]])
    >>> dissimilarities(X, centers, np.array([0.5, 0.5]), kernel="linear").tolist()
    [[2.0, 0.5]]
    """
    return kernel_distances(X[:, None], centers, **kernel) @ weights


def objective(X: Array, classes: Array, weights: Array, delta: float, **kernel: Any) -> float:
    r"""The weighted spread of the classes, plus a charge for uneven weights (KBCGS Eq. 5).

    .. math:: J = \sum_{i=1}^C \sum_{x_j \in C_i} \varphi^2(x_j, v_i) + \delta \sum_{k=1}^p w_k^2

    X is n x p, `classes` has length n and `weights` length p.

    >>> X, classes = np.array([[1.0], [3.0], [10.0]]), np.array([0, 0, 1])
    >>> objective(X, classes, np.array([1.0]), 0.5, kernel="linear")
    2.5
    """
    to_centers = dissimilarities(X, class_centers(X, classes), weights, **kernel)
    return float(to_centers[np.arange(len(X)), classes].sum() + delta * np.sum(weights**2))


def project_onto_simplex(point: Array) -> Array:
    r"""The nearest weights that are at least 0 and sum to 1 (KBCGS Eq. 6).

    .. math:: w_k \in [0, 1], \quad \sum_{k=1}^p w_k = 1

    The paper states the constraint. The nearest such point to z is
    :math:`w_k = \max(z_k - \tau, 0)`, with the one :math:`\tau` that makes the sum 1. `point` and
    the result have length p.

    >>> project_onto_simplex(np.array([1.0, 0.5, -3.0])).tolist()
    [0.75, 0.25, 0.0]
    """
    point = point - point.max()  # a shift changes nothing, and keeps the 1 below from rounding off
    # If the m largest stay positive, tau is the m-th of these. The right m gives the largest.
    taus = (np.cumsum(np.sort(point)[::-1]) - 1) / np.arange(1, len(point) + 1)
    return np.maximum(point - taus.max(), 0)


def gene_dispersions(X: Array, classes: Array, **kernel: Any) -> Array:
    r"""Each gene's spread about its class centres, in feature space (KBCGS, derived).

    .. math:: D_k = \sum_{i=1}^C \sum_{x_j \in C_i} \|\Phi(x_{jk}) - \Phi(v_{ik})\|^2

    Swapping the sums of Eq. 5 gives :math:`J = \sum_k w_k D_k + \delta \sum_k w_k^2`.
    X is n x p and `classes` has length n; the result has length p.

    >>> X, classes = np.array([[1.0], [3.0], [10.0]]), np.array([0, 0, 1])
    >>> gene_dispersions(X, classes, kernel="linear").tolist()
    [2.0]
    """
    return kernel_distances(X, class_centers(X, classes)[classes], **kernel).sum(axis=0)


def total_dispersions(X: Array, **kernel: Any) -> Array:
    r"""Each gene's spread about its mean, as if there were one class (KBCGS, derived).

    .. math:: T_k = \sum_{j=1}^n \|\Phi(x_{jk}) - \Phi(\bar x_k)\|^2

    A small :math:`D_k` speaks for a gene only if :math:`T_k` is not small too. X is n x p; the
    result has length p.

    >>> total_dispersions(np.array([[1.0], [3.0], [8.0]]), kernel="linear").tolist()
    [26.0]
    """
    return kernel_distances(X, X.mean(axis=0), **kernel).sum(axis=0)


def class_margins(X: Array, classes: Array, **kernel: Any) -> Array:
    r"""How much nearer a gene puts a sample to its own class than to another (KBCGS, derived).

    .. math:: m_{jik} = \|\Phi(x_{jk}) - \Phi(v_{ik})\|^2 - \|\Phi(x_{jk}) - \Phi(v_{y_j k})\|^2

    GreedyKBCGS, this project's own variant, runs on these. X is n x p; the result has a row for
    each sample j and each class i other than its own, sample by sample: n (C - 1) x p.

    >>> X, classes = np.array([[1.0], [3.0], [10.0]]), np.array([0, 0, 1])
    >>> class_margins(X, classes, kernel="linear").tolist()
    [[80.0], [48.0], [64.0]]
    """
    distances = kernel_distances(X[:, None], class_centers(X, classes), **kernel)
    is_own = classes[:, None] == np.arange(distances.shape[1])
    return (distances - distances[is_own][:, None])[~is_own]


def gene_weights(dispersions: Array, delta: float) -> Array:
    r"""The weights that minimise Eq. 5 under Eq. 6 (KBCGS, derived).

    .. math:: w = \mathrm{project}\left(\frac{-D}{2\delta}\right)

    Completing the square makes J the distance from w to :math:`-D / 2\delta`. While no weight is 0
    this is the Lagrangian's :math:`w_k = 1/p + (\bar D - D_k) / 2\delta`, which by itself can go
    negative. At :math:`\delta = 0` the genes of least dispersion share all the weight. Both arrays
    have length p.

    >>> gene_weights(np.array([1.0, 2.0, 9.0]), 1.0).tolist()
    [0.75, 0.25, 0.0]
    """
    excess = dispersions - dispersions.min()
    if delta == 0:
        return (excess == 0) / np.sum(excess == 0)
    # An excess of 2 delta has weight 0 already; capping it there avoids overflow.
    return project_onto_simplex(-np.minimum(excess, 2 * delta) / (2 * delta))


def balancing_delta(dispersions: Array, weights: Array, c: float = 1.0) -> float:
    r"""The delta that makes the second term of Eq. 5 c times the first (KBCGS, derived).

    .. math:: \delta = c \, \frac{\sum_k w_k D_k}{\sum_k w_k^2}

    The rule is that of Frigui and Nasraoui's SCAD, which the paper follows; the weights are those
    of the previous step. Both arrays have length p.

    >>> balancing_delta(np.array([1.0, 3.0]), np.array([0.5, 0.5]))
    4.0
    """
    return float(c * (weights @ dispersions) / (weights @ weights))
