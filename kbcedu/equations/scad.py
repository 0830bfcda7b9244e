r"""SCAD (Frigui and Nasraoui), as Eqs. 6-11 of the KBC paper (Tsai and Chiu) state it.

E is I genes x J conditions, U is I x K memberships, O is K x J centres, W is K x J weights.
Squares are expanded into matrix products, which lose digits if E is far from 0: centre its
columns first, as the estimators do. A loop can pass E2 = E**2, so that it is computed only once.
An I x K product is written ``(W @ E.T).T``, which equals ``E @ W.T`` but is stored by columns,
where NumPy is quickest to compare biclusters.
"""

import numpy as np

from kbcedu.arrays import Array, one_hot


def dissimilarities(
    E: Array, O: Array, W: Array, beta: float = 1, E2: Array | None = None
) -> Array:
    r"""Weighted squared distance from every gene to every centre (KBC Eq. 6).

    .. math:: \mathrm{diss}(g_i, o_k) = \sum_j w_{kj}^\beta (e_{ij} - o_{kj})^2

    Returns I x K.

    >>> dissimilarities(np.array([[1.0, 3]]), np.array([[0.0, 1]]), np.array([[0.5, 0.5]]), 2)
    array([[1.25]])
    """
    V, E2 = W**beta, E**2 if E2 is None else E2
    return (V @ E2.T - 2 * V * O @ E.T).T + np.vecdot(V, O**2)


def objective(E: Array, U: Array, O: Array, W: Array, alpha: float, beta: float) -> float:
    r"""What SCAD minimises, written literally (KBC Eq. 7).

    .. math:: J_{SCAD} = \sum_k \sum_i \sum_j u_{ik}^\alpha w_{kj}^\beta (e_{ij} - o_{kj})^2

    >>> objective(np.array([[1.0, 3]]), np.ones((1, 1)), np.zeros((1, 2)), np.eye(1, 2), 2, 2)
    1.0
    """
    S = np.einsum("ik,kij->kj", U**alpha, (E - O[:, None, :]) ** 2)
    return objective_from_dispersions(S, W, beta)


def objective_from_dispersions(S: Array, W: Array, beta: float) -> float:
    r"""Eq. 7, once its sum over the genes is done: S is `dispersions`, K x J.

    .. math:: J_{SCAD} = \sum_k \sum_j w_{kj}^\beta S_{kj}

    >>> objective_from_dispersions(np.array([[1, 9]]), np.array([[0.5, 0.5]]), beta=2)
    2.5
    """
    return float((W**beta * S).sum())


def constraint_violation(U: Array, W: Array) -> float:
    r"""By how much U and W break the constraints; 0 if they hold (KBC Eq. 8).

    .. math:: u_{ik}, w_{kj} \in [0, 1], \quad \sum_k u_{ik} = 1, \quad \sum_j w_{kj} = 1

    >>> constraint_violation(np.array([[0.5, 0.5]]), np.array([[1.0, 0], [0.5, 0.75]]))
    0.25
    """
    return float(max(max(0, -M.min(), M.max() - 1, abs(M.sum(axis=1) - 1).max()) for M in (U, W)))


def power_shares(costs: Array, power: float) -> Array:
    r"""The shares s >= 0, summing to 1 in each row, that minimise sum(s**power * costs).

    Eqs. 9 and 11 both solve this problem. For power > 1,

    .. math:: s_n = c_n^{1/(1-p)} \Big/ \sum_m c_m^{1/(1-p)}

    and costs of 0 split everything among themselves, which is that formula's limit. For
    power <= 1 the sum is concave or linear, so the least cost takes all.

    >>> power_shares(np.array([[1.0, 3], [0, 2]]), 2).round(3)
    array([[0.75, 0.25],
           [1.  , 0.  ]])
    """
    floats = np.result_type(costs, 1.0)
    if power <= 1:
        return one_hot(costs.argmin(axis=1), costs.shape[1], floats)
    costs = np.maximum(costs, np.finfo(floats).tiny)
    # Ratios to the least cost lie in [0, 1], so no power of them overflows.
    shares = (costs.min(axis=1, keepdims=True) / costs) ** (1 / (power - 1))
    return shares / shares.sum(axis=1, keepdims=True)


def memberships(dissimilarities: Array, alpha: float) -> Array:
    r"""The best memberships for fixed centres and weights (KBC Eq. 9).

    .. math:: u_{ik} = \mathrm{diss}_{ik}^{1/(1-\alpha)}
        \Big/ \sum_l \mathrm{diss}_{il}^{1/(1-\alpha)}

    Takes and returns I x K. Misprint: the paper's denominator sums over genes, not biclusters.

    >>> memberships(np.array([[1.0, 4]]), alpha=2)
    array([[0.8, 0.2]])
    """
    return power_shares(dissimilarities, alpha)


def centers(E: Array, U: Array, alpha: float = 1) -> Array:
    r"""The best centres for fixed memberships: weighted means of the genes (KBC Eq. 10).

    .. math:: o_{kj} = \sum_i u_{ik}^\alpha e_{ij} \Big/ \sum_i u_{ik}^\alpha

    Returns K x J, with zeros for a bicluster that has no genes.

    >>> centers(np.array([[0.0], [10]]), np.array([[1.0], [0.5]]), alpha=2)
    array([[2.]])
    """
    V = U if alpha == 1 else U**alpha
    sizes = V.sum(axis=0)
    return V.T @ E / np.where(sizes > 0, sizes, 1)[:, None]


def dispersions(E: Array, U: Array, O: Array, alpha: float = 1, E2: Array | None = None) -> Array:
    r"""How far each bicluster's genes scatter in each condition: the sum inside Eq. 11.

    .. math:: S_{kj} = \sum_i u_{ik}^\alpha (e_{ij} - o_{kj})^2

    Returns K x J.

    >>> dispersions(np.array([[0.0, 1], [2, 1]]), np.ones((2, 1)), np.array([[1.0, 1]]))
    array([[2., 0.]])
    """
    V, E2 = U if alpha == 1 else U**alpha, E**2 if E2 is None else E2
    return V.T @ E2 - 2 * O * (V.T @ E) + O**2 * V.sum(axis=0)[:, None]


def dispersions_about_means(E2: Array, V: Array, O: Array) -> Array:
    r"""The same K x J sums for less work, when O is Eq. 10's centres. V is U**alpha.

    .. math:: S_{kj} = \sum_i v_{ik} e_{ij}^2 - o_{kj}^2 \sum_i v_{ik}

    >>> dispersions_about_means(np.array([[0, 1], [4, 1]]), np.ones((2, 1)), np.array([[1, 1]]))
    array([[2., 0.]])
    """
    return V.T @ E2 - O**2 * V.sum(axis=0)[:, None]


def condition_weights(dispersions: Array, beta: float) -> Array:
    r"""The best weights for fixed memberships and centres (KBC Eq. 11).

    .. math:: w_{kj} = S_{kj}^{1/(1-\beta)} \Big/ \sum_t S_{kt}^{1/(1-\beta)}

    Takes and returns K x J. Misprint: the paper's denominator sums over genes, not conditions.

    >>> condition_weights(np.array([[1.0, 4]]), beta=2)
    array([[0.8, 0.2]])
    """
    return power_shares(dispersions, beta)
