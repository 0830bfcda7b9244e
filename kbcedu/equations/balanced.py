r"""BalancedKBC, this project's variant of KBC: the entropy is charged per gene.

None of this is in the paper. Symbols and shapes are those of `kbcedu.equations.kbc`.
"""

import numpy as np

from kbcedu.arrays import Array
from kbcedu.equations import kbc


def objective(E: Array, U: Array, O: Array, W: Array, delta: float) -> float:
    r"""What BalancedKBC minimises: Eq. 20 with each entropy counted once for every gene.

    .. math:: J_B = \sum_i \sum_k u_{ik} [c_{ik} - \delta H_k]

    >>> zeros = np.zeros((2, 2))
    >>> round(objective(zeros, np.ones((2, 1)), zeros[:1], np.array([[0.5, 0.5]]), 1), 3)
    -1.386
    """
    return kbc.objective(E, U, O, W, delta * U.sum(axis=0))


def gene_costs(costs: Array, W: Array, delta: float) -> Array:
    r"""KBC's I x K costs, less the entropy reward that each bicluster pays a member.

    .. math:: c_{ik} - \delta H_k

    >>> gene_costs(np.ones((1, 2)), np.array([[1, 0], [0.5, 0.5]]), 1).round(3)
    array([[1.   , 0.307]])
    """
    return costs - delta * kbc.entropies(W)


def condition_weights(D: Array, sizes: Array, delta: float) -> Array:
    r"""The best weights, K x J: Eq. 31 on the dispersion per gene, so size no longer matters.

    .. math:: w_{kj} \propto \exp(-D_{kj} / (I_k \delta))

    >>> condition_weights(np.array([[0.0, 10 * np.log(3)]]), np.array([10]), delta=1)
    array([[0.75, 0.25]])
    """
    return kbc.condition_weights(D / np.maximum(sizes, 1)[:, None], delta)


def temperature(misfit_per_gene: float, W: Array) -> float:
    r"""The difference in cost that is worth a factor e in odds.

    A cost is a weighted mean of squares over about n = 1 / sum(w^2) conditions. If those are
    Gaussian with mean m, the log-likelihood of a gene is -n c / (2 m), so

    .. math:: T = 2 m \; \mathrm{mean}_k \sum_j w_{kj}^2

    >>> temperature(3, np.array([[0.5, 0.5]]))
    3.0
    """
    return 2 * max(misfit_per_gene, 0) * float(np.vdot(W, W)) / len(W)


def soft_memberships(costs: Array, sizes: Array, temperature: float) -> Array:
    r"""Memberships between 0 and 1, I x K, by Bayes' rule with the sizes as the prior.

    .. math:: u_{ik} \propto I_k \exp(-c_{ik} / T)

    >>> soft_memberships(np.zeros((1, 2)), np.array([30, 10]), temperature=1)
    array([[0.75, 0.25]])
    """
    return kbc.softmin(costs - temperature * np.log(np.maximum(sizes, 1)), temperature)


def tight_conditions(dispersions: Array) -> Array:
    r"""Which of a bicluster's J conditions it is about: a sharper rule than w >= 1/J.

    Cuts the logarithms of the dispersions into the two groups that differ most (Otsu's method),
    and marks the lower group. delta plays no part.

    >>> tight_conditions(np.array([1.0, 8, 2, 9, 10]))
    array([ True, False,  True, False, False])
    """
    if dispersions.max() <= 0:
        return np.ones(len(dispersions), dtype=bool)
    return _find_lower_group(np.log(np.maximum(dispersions / dispersions.max(), 1e-3)))


def own_conditions(D: Array, O: Array, sizes: Array) -> Array:
    r"""Each bicluster's conditions, K x J: those where its genes agree unusually well.

    By chance alone, the logarithms of a bicluster's dispersions have variance 2 / I_k. If they
    have less than twice that, the genes agree equally well everywhere, and the bicluster gets the
    conditions where its centre stands out from the median centre.

    >>> D, O = np.array([[1.0, 9], [5, 5], [5, 5]]), np.array([[0.0, 0], [0, 4], [7, 0]])
    >>> own_conditions(D, O, sizes=np.full(3, 50)).astype(int).tolist()
    [[1, 0], [0, 1], [1, 0]]
    """
    uneven = np.log(np.maximum(D, np.finfo(np.result_type(D, 1.0)).tiny)).var(axis=1) * sizes > 4
    offsets = abs(O - np.median(O, axis=0))
    return np.array(
        [
            tight_conditions(D[k]) if uneven[k] else _find_lower_group(-offsets[k])
            for k in range(len(D))
        ]
    )


def _find_lower_group(values: Array) -> Array:
    if np.ptp(values) == 0:
        return np.ones(len(values), dtype=bool)
    ordered, n = np.sort(values), np.arange(1, len(values))
    separation = np.cumsum(ordered - ordered.mean())[:-1] ** 2 / (n * n[::-1])
    return values <= ordered[separation.argmax()]
