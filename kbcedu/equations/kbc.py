r"""KBC: Eqs. 12-31 of Tsai and Chiu.

E is I genes x J conditions, U is I x K memberships of 0 and 1, O is K x J centres, W is K x J
weights. The definitions (Eqs. 12-21 and 25) are literal and build the K x I x J residues. The
updates (Eqs. 23, 24 and 31) get the same sums from matrix products, which lose digits if E is
far from 0: centre its columns first, as the estimators do. A loop can pass them E2 = E**2, so that
it is computed only once.
"""

import numpy as np
from scipy.special import xlogy

from kbcedu.arrays import Array, one_hot
from kbcedu.equations import scad


def gene_bases(E: Array, W: Array) -> Array:
    r"""Each gene's level as each bicluster weighs it, I x K (KBC Eq. 12).

    .. math:: e_{iJ}^{(k)} = \sum_j w_{kj} e_{ij} \Big/ \sum_j w_{kj}

    >>> gene_bases(np.array([[2.0, 6]]), np.array([[0.75, 0.25]]))
    array([[3.]])
    """
    return E @ W.T / W.sum(axis=1)


def condition_bases(E: Array, U: Array) -> Array:
    r"""Each condition's level among each bicluster's genes, K x J (KBC Eq. 13).

    .. math:: e_{Ij}^{(k)} = \sum_i u_{ik} e_{ij} \Big/ \sum_i u_{ik}

    >>> condition_bases(np.array([[2.0], [6]]), np.ones((2, 1)))
    array([[4.]])
    """
    return scad.centers(E, U)


def backgrounds(E: Array, U: Array, W: Array) -> Array:
    r"""The overall level of each of the K biclusters (KBC Eq. 14).

    .. math:: \mu^{(k)} = \sum_i \sum_j u_{ik} w_{kj} e_{ij} \Big/ \sum_i \sum_j u_{ik} w_{kj}

    >>> backgrounds(np.array([[0.0, 0], [0, 4]]), np.ones((2, 1)), np.array([[0.5, 0.5]]))
    array([1.])
    """
    return np.einsum("ik,kj,ij->k", U, W, E) / np.einsum("ik,kj->k", U, W)


def residues(E: Array, U: Array, W: Array) -> Array:
    r"""The residue of every value in every bicluster, K x I x J (KBC Eq. 15).

    .. math:: r_{ij}^{(k)} = e_{ij} - e_{iJ}^{(k)} - e_{Ij}^{(k)} + \mu^{(k)}

    The paper prints the two bases alike; they are Eqs. 12 and 13.

    >>> residues(np.array([[0.0, 0], [0, 4]]), np.ones((2, 1)), np.array([[0.5, 0.5]]))
    array([[[ 1., -1.],
            [-1.,  1.]]])
    """
    return (
        E
        - gene_bases(E, W).T[:, :, None]
        - condition_bases(E, U)[:, None, :]
        + backgrounds(E, U, W)[:, None, None]
    )


def weighted_msr(R: Array, U: Array, W: Array) -> Array:
    r"""The incoherence of each of the K biclusters, from the residues R (KBC Eq. 16).

    .. math:: MSR^{(k)} = \sum_i \sum_j u_{ik} w_{kj} (r_{ij}^{(k)})^2

    The paper calls it a mean, but it sums over genes: with equal weights it is I_k times Eq. 4.

    >>> weighted_msr(np.array([[[1.0, -1], [-1, 1]]]), np.ones((2, 1)), np.array([[0.5, 0.5]]))
    array([2.])
    """
    return np.einsum("ik,kj,kij->k", U, W, R**2)


def total_weighted_msr(R: Array, U: Array, W: Array) -> float:
    r"""The incoherence of all biclusters together (KBC Eq. 17).

    .. math:: J_{MSR} = \sum_k MSR^{(k)}

    >>> total_weighted_msr(np.ones((1, 2, 2)), np.ones((2, 1)), np.array([[0.5, 0.5]]))
    2.0
    """
    return float(weighted_msr(R, U, W).sum())


def misfit(E: Array, U: Array, O: Array, W: Array, R: Array | None = None) -> float:
    r"""Dispersion plus incoherence: the objective before entropy joins it (KBC Eq. 18).

    .. math:: \sum_k \sum_i \sum_j u_{ik} w_{kj} [(e_{ij} - o_{kj})^2 + (r_{ij}^{(k)})^2]

    Give R to hold the residues fixed; by default they follow U and W, by Eq. 15.

    >>> E = np.array([[0.0, 0], [0, 4]])
    >>> misfit(E, np.ones((2, 1)), np.array([[0.0, 2]]), np.array([[0.5, 0.5]]))
    6.0
    """
    R = residues(E, U, W) if R is None else R
    return scad.objective(E, U, O, W, alpha=1, beta=1) + total_weighted_msr(R, U, W)


def constraint_violation(U: Array, W: Array) -> float:
    r"""By how much U and W break the constraints; 0 if they hold (KBC Eq. 19).

    .. math:: u_{ik} \in \{0, 1\}, \quad \sum_k u_{ik} = 1, \quad w_{kj} \in [0, 1],
        \quad \sum_j w_{kj} = 1

    >>> constraint_violation(np.array([[0.75, 0.25]]), np.eye(2))
    0.25
    """
    return max(scad.constraint_violation(U, W), float(np.minimum(abs(U), abs(1 - U)).max()))


def entropies(W: Array) -> Array:
    r"""How evenly each of the K biclusters spreads its weights: the last term of Eq. 20.

    .. math:: H_k = -\sum_j w_{kj} \ln w_{kj}, \quad 0 \ln 0 = 0

    >>> entropies(np.array([[0.5, 0.5]])).round(3)
    array([0.693])
    """
    return -xlogy(W, W).sum(axis=1)


def objective(
    E: Array, U: Array, O: Array, W: Array, delta: float | Array, R: Array | None = None
) -> float:
    r"""What KBC minimises (KBC Eq. 20).

    .. math:: J_{KB} = \sum_k \sum_i \sum_j u_{ik} w_{kj} [(e_{ij} - o_{kj})^2 + (r_{ij}^{(k)})^2]
        + \delta \sum_k \sum_j w_{kj} \ln w_{kj}

    >>> E = np.array([[0.0, 0], [0, 4]])
    >>> round(objective(E, np.ones((2, 1)), np.array([[0.0, 2]]), np.array([[0.5, 0.5]]), 1), 3)
    5.307
    """
    R = residues(E, U, W) if R is None else R
    D = np.einsum("ik,kij->kj", U, (E - O[:, None, :]) ** 2 + R**2)
    return objective_from_dispersions(D, W, delta)


def objective_from_dispersions(D: Array, W: Array, delta: float | Array) -> float:
    r"""Eq. 20, once its sum over the genes is done: D is `dispersions`, K x J.

    .. math:: J_{KB} = \sum_k \sum_j w_{kj} D_{kj} - \sum_k \delta H_k

    Each bicluster may have a delta of its own.

    >>> round(objective_from_dispersions(np.array([[2, 10]]), np.array([[0.5, 0.5]]), 1), 3)
    5.307
    """
    return float((W * D).sum() - (delta * entropies(W)).sum())


def lagrangian(
    E: Array, U: Array, O: Array, W: Array, delta: float, lambdas: Array, R: Array | None = None
) -> float:
    r"""The objective with one multiplier for each bicluster's weights (KBC Eq. 21).

    .. math:: \Psi = J_{KB} - \sum_k \lambda_k \Big(\sum_j w_{kj} - 1\Big)

    Misprint: the paper has the "- 1" inside the sum over j. Its Eq. 25 is right.

    >>> zeros = np.zeros((1, 2))
    >>> lagrangian(zeros, np.ones((1, 1)), zeros, np.ones((1, 2)), 1, np.array([3.0]))
    -3.0
    """
    return objective(E, U, O, W, delta, R) - float(lambdas @ (W.sum(axis=1) - 1))


def centers(E: Array, U: Array) -> Array:
    r"""The best centres, K x J: the mean of each bicluster's genes (KBC Eq. 23).

    .. math:: o_{kj} = \sum_i u_{ik} e_{ij} \Big/ \sum_i u_{ik}

    This is Eq. 13 again, so one array serves as the centres and as the condition bases.

    >>> centers(np.array([[2.0], [6], [9]]), np.array([[1.0, 0], [1, 0], [0, 1]]))
    array([[4.],
           [9.]])
    """
    return scad.centers(E, U)


def gene_effects(E: Array, O: Array, W: Array) -> Array:
    r"""How far each gene runs above each centre, I x K: all that Eq. 15 needs beside O.

    .. math:: a_{ik} = e_{iJ}^{(k)} - \mu^{(k)} = \sum_j w_{kj} (e_{ij} - o_{kj}),
        \quad r_{ij}^{(k)} = e_{ij} - o_{kj} - a_{ik}

    >>> gene_effects(np.array([[3.0, 5]]), np.array([[1.0, 1]]), np.array([[0.5, 0.5]]))
    array([[3.]])
    """
    return (W @ E.T).T - np.vecdot(W, O)


def gene_costs(E: Array, O: Array, W: Array, A: Array, E2: Array | None = None) -> Array:
    r"""What each gene would cost in each bicluster, I x K: the sum that Eq. 24 compares.

    .. math:: c_{ik} = \sum_j w_{kj} [(e_{ij} - o_{kj})^2 + (r_{ij}^{(k)})^2]
        = 2 \sum_j w_{kj} (e_{ij} - o_{kj})^2 - a_{ik}^2

    A is `gene_effects(E, O, W)`.

    >>> E, O, W = np.array([[3.0, 5]]), np.array([[1.0, 1]]), np.array([[0.5, 0.5]])
    >>> gene_costs(E, O, W, gene_effects(E, O, W))
    array([[11.]])
    """
    return 2 * scad.dissimilarities(E, O, W, E2=E2) - A**2


def memberships(costs: Array) -> Array:
    r"""The best memberships, I x K: each gene joins its cheapest bicluster (KBC Eq. 24).

    .. math:: u_{ik} = 1 \text{ if } c_{ik} \le c_{il} \text{ for every } l, \text{ else } 0

    Misprint: the paper compares gene i with other genes, not with other biclusters. A tie goes
    to the first.

    >>> memberships(np.array([[3.0, 2], [1, 1]]))
    array([[0., 1.],
           [1., 0.]])
    """
    return one_hot(costs.argmin(axis=1), costs.shape[1], np.result_type(costs, 1.0))


def bicluster_lagrangian(D: Array, w: Array, delta: float, multiplier: float) -> float:
    r"""One bicluster's share of Eq. 21, from its J dispersions and weights (KBC Eq. 25).

    .. math:: \Psi_k = \sum_j w_{kj} D_{kj} + \delta \sum_j w_{kj} \ln w_{kj}
        - \lambda_k \Big(\sum_j w_{kj} - 1\Big)

    >>> bicluster_lagrangian(np.array([2.0, 4]), np.array([1.0, 0]), delta=1, multiplier=5)
    2.0
    """
    return float(w @ D + delta * xlogy(w, w).sum() - multiplier * (w.sum() - 1))


def dispersions(E: Array, U: Array, O: Array, A: Array, E2: Array | None = None) -> Array:
    r"""How much each bicluster's genes disagree in each condition, K x J: Eq. 31's exponent.

    .. math:: D_{kj} = \sum_i u_{ik} [(e_{ij} - o_{kj})^2 + (r_{ij}^{(k)})^2]

    .. math:: = \sum_i u_{ik} [2 d^2 - 2 d a_{ik} + a_{ik}^2], \quad d = e_{ij} - o_{kj}

    >>> dispersions(np.array([[3.0, 5]]), np.ones((1, 1)), np.ones((1, 2)), np.array([[3.0]]))
    array([[ 5., 17.]])
    """
    UA = U * A
    cross = UA.T @ E - O * UA.sum(axis=0)[:, None]
    return 2 * (scad.dispersions(E, U, O, E2=E2) - cross) + np.vecdot(UA.T, A.T)[:, None]


def softmin(costs: Array, temperature: float) -> Array:
    r"""Shares in proportion to exp(-cost / temperature), summing to 1 in each row.

    At temperature 0 the least cost takes all, which is the limit.

    >>> softmin(np.array([[1000.0, 1000 + np.log(3)]]), 1)
    array([[0.75, 0.25]])
    """
    if temperature == 0:
        return memberships(costs)
    # Subtracting the least cost changes no ratio, and keeps exp from giving 0 / 0.
    shares = np.exp((costs.min(axis=1, keepdims=True) - costs) / temperature)
    return shares / shares.sum(axis=1, keepdims=True)


def condition_weights(D: Array, delta: float) -> Array:
    r"""The best weights, K x J, from the dispersions D (KBC Eq. 31).

    .. math:: w_{kj} = \exp(-D_{kj} / \delta) \Big/ \sum_b \exp(-D_{kb} / \delta)

    delta = 0 gives the limit: all weight on the least dispersed condition. Misprint: the text
    below the equation says "delta > 0" twice; the contradictory case is delta < 0.

    >>> condition_weights(np.array([[0.0, 2 * np.log(3)]]), delta=2)
    array([[0.75, 0.25]])
    """
    return softmin(D, delta)
