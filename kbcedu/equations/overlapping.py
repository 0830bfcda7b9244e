r"""OverlappingKBC, this project's variant of KBC in which a gene joins any number of biclusters.

None of this is in the paper. E is I genes x J conditions with each gene centred, and Z is the same
genes after weighting. Biclusters do not share out the genes, so each function is about one: o is
its profile, and a and u hold each gene's amplitude and membership.
"""

import numpy as np
from scipy.special import stdtrit

from kbcedu.arrays import Array

PRIOR_DEGREES = 12  # a typical gene's variance counts for as much as this many conditions
FALSE_DISCOVERY_RATE = 0.05
ARTEFACT = 0.13  # a correlation


def moderated_lengths(E: Array) -> Array:
    r"""What to divide each gene by: its length, as if it had m more conditions of typical noise.

    .. math:: \ell_i = \sqrt{\|e_i\|^2 + m s^2},
        \quad s^2 = \mathrm{median}_i \|e_i\|^2 / (J - 1)

    A gene that changes much ends near length 1. A quiet one stays short, so it cannot pass for a
    member by its shape alone. This is the variance of Smyth's moderated t statistic, with m = 12.

    >>> moderated_lengths(np.array([[1, -1], [1, -1], [8, -8]])).round(1)
    array([ 5.1,  5.1, 12.3])
    """
    squares = np.vecdot(E, E)
    typical = np.median(squares[squares > 0]) if squares.any() else 1
    return np.sqrt(squares + PRIOR_DEGREES * typical / max(E.shape[1] - 1, 1))


def condition_weights(D: Array, rho: float) -> Array:
    r"""The best matrix of weights, J x J, from the conditions' covariance D.

    .. math:: W = \det(D + \rho I)^{1/J} \, (D + \rho I)^{-1}

    It minimises the trace of W (D + rho I) at det W = 1, which is Gustafson and Kessel's step.
    Conditions that repeat each other then share one weight.

    >>> condition_weights(np.array([[3, 0], [0, 0]]), rho=1)
    array([[0.5, 0. ],
           [0. , 2. ]])
    """
    ridged = D + rho * np.eye(len(D))
    return np.exp(np.linalg.slogdet(ridged).logabsdet / len(D)) * np.linalg.inv(ridged)


def objective(Z: Array, u: Array, a: Array, o: Array, price: float) -> float:
    r"""What one bicluster minimises: the squares that it leaves, and a price for each member.

    .. math:: J_O = \sum_i \|z_i - u_i a_i o\|^2 + \lambda \sum_i u_i,
        \quad a_i \ge 0, \quad \|o\| = 1

    >>> objective(np.array([[3, 1]]), np.array([1]), np.array([3]), np.array([1, 0]), price=2)
    3.0
    """
    return float(((Z - np.outer(u * a, o)) ** 2).sum() + price * u.sum())


def profile(G: Array, a: Array) -> Array:
    r"""The best profile for the member genes G: their sum by amplitude, scaled to length 1.

    .. math:: o = \sum_i a_i z_i \Big/ \Big\| \sum_i a_i z_i \Big\|

    >>> profile(np.array([[1, 0], [0, 1]]), np.array([3, 4]))
    array([0.6, 0.8])
    """
    total = a @ G
    return total / np.linalg.norm(total)


def amplitudes(Z: Array, o: Array) -> Array:
    r"""The best amplitudes: how far each gene goes along the profile, if it does at all.

    .. math:: a_i = \max(0, z_i \cdot o)

    For genes of length 1 this is their correlation with the profile.

    >>> amplitudes(np.array([[3, 1], [-2, 5]]), np.array([1, 0]))
    array([3, 0])
    """
    return np.maximum(0, Z @ o)


def held_out_amplitudes(G: Array, a: Array) -> Array:
    r"""The amplitude of each member in G along the profile that the other members make.

    .. math:: \max(0, z_i \cdot o_{-i}), \quad o_{-i} \propto \sum_{l \ne i} a_l z_l

    Leave-one-out removes the bias of a member's correlation with its own mean.

    >>> held_out_amplitudes(np.array([[1, 0], [0, 1]]), np.array([3, 4]))
    array([0., 0.])
    """
    others = a @ G - a[:, None] * G
    return np.maximum(0, np.vecdot(G, others) / np.linalg.norm(others, axis=1))


def memberships(a: Array, price: float) -> Array:
    r"""The best memberships: a gene joins if the squares that it saves exceed the price.

    .. math:: u_i = 1 \text{ if } a_i^2 > \lambda, \text{ else } 0

    >>> memberships(np.array([0.9, 0.4]), price=0.25)
    array([ True, False])
    """
    return a**2 > price


def half_height_price(a: Array) -> float:
    r"""The price that admits genes at least half as close to the profile as its best three.

    .. math:: \sqrt{\lambda} = \tanh\big(\tfrac12 \mathrm{mean}_{\text{best } 3}
        \operatorname{artanh} a_i\big)

    Closeness is Fisher's z, so a tight bicluster has a high price and a noisy one a low price.

    >>> round(half_height_price(np.array([0.8, 0.8, 0.8, 0.1])), 2)
    0.25
    """
    best = np.partition(a, -3)[-3:]
    return float(np.tanh(np.arctanh(best).mean() / 2) ** 2)


def compute_contrast(a: Array, best_outside: float) -> float:
    r"""How far a group stands apart: its members' mean closeness less that of the best other gene.

    .. math:: c = \mathrm{mean}_i \operatorname{artanh} a_i - \operatorname{artanh} a_\text{out}

    A slice of a continuum has a contrast near 0, however tight it is.

    >>> round(compute_contrast(np.tanh([1.0, 2.0]), np.tanh(0.5)), 2)
    1.0
    """
    return float(np.arctanh(a).mean() - np.arctanh(best_outside))


def compute_contrast_price(a: Array, c: float) -> float:
    r"""The price that no outside gene pays, if members with amplitudes a have a contrast above c.

    .. math:: \sqrt{\lambda} = \tanh(\mathrm{mean}_i \operatorname{artanh} a_i - c)

    >>> round(compute_contrast_price(np.full(5, 0.9), c=0.3), 2)
    0.68
    """
    return float(np.tanh(np.arctanh(a).mean() - c) ** 2)


def degrees_of_freedom(n_conditions: int) -> int:
    r"""Those of the moderated t statistic: a gene's mean and amplitude take one each.

    .. math:: \nu = J - 2 + m

    >>> degrees_of_freedom(6)
    16
    """
    return n_conditions - 2 + PRIOR_DEGREES


def chance_price(share: float, degrees: int, variance: float) -> float:
    r"""The price at which 5% of the members would be there by chance (Benjamini and Hochberg).

    .. math:: \frac{\lambda}{1 - \lambda} = \frac{v t^2}{\nu},
        \quad P(T_\nu > t) = 0.05 \, \frac{n}{I}

    `share` is n / I, the share of the genes that are members. v is the `variance` of noise along
    the profile after weighting, as a multiple of that in other directions.

    >>> round(chance_price(0.02, degrees=12, variance=1), 2)
    0.56
    """
    odds = variance * stdtrit(degrees, FALSE_DISCOVERY_RATE * share) ** 2 / degrees
    return float(odds / (1 + odds))


def reliance_on_one_condition(G: Array, a: Array) -> Array:
    r"""How much of each member's correlation with the others is lost without its best condition.

    .. math:: \max\big(0, \cos(g_i, o_{-i}) - \cos_{j \ne b}(g_i, o_{-i})\big),
        \quad b = \arg\max_j g_{ij} o_{-i,j}

    Among many conditions, unrelated genes often share a spike. That is no evidence, so the
    amplitudes that go into `strength` have this subtracted.

    >>> spikes = np.array([[9, 1, 0], [9, 0, 1]])
    >>> reliance_on_one_condition(spikes, np.ones(2)).round(2)
    array([0.99, 0.99])
    """
    others = a @ G - a[:, None] * G
    is_rest = np.arange(G.shape[1]) != (G * others).argmax(axis=1, keepdims=True)
    without = _compute_cosines(G * is_rest, others * is_rest)
    return np.maximum(0, _compute_cosines(G, others) - without)


def compute_amplitudes_without(G: Array, j: int) -> Array:
    r"""The held-out amplitudes of the moderated genes G, had condition j not been measured.

    .. math:: g'_i = r_i \Big/ \sqrt{\|r_i\|^2 + 1 - \|g_i\|^2}

    r is g without condition j, centred again. The share of a gene's moderated length that is
    prior noise stays, so a gene that only has a spike in j becomes short.

    >>> G = np.array([[3, -1, -1, -1]] * 2) / 4
    >>> compute_amplitudes_without(G, 1).round(2)
    array([0.85, 0.85])
    """
    R = np.delete(G, j, axis=1)
    R = R - R.mean(axis=1, keepdims=True)
    R = R / np.sqrt(np.vecdot(R, R) + 1 - np.vecdot(G, G))[:, None]
    return np.maximum(0, _compute_cosines(R, R.sum(axis=0) - R)) * np.linalg.norm(R, axis=1)


def _compute_cosines(A: Array, B: Array) -> Array:
    squares = np.vecdot(A, A) * np.vecdot(B, B)
    return np.vecdot(A, B) / np.sqrt(np.where(squares > 0, squares, 1))


def beyond_artefacts(a: Array) -> Array:
    r"""The amplitudes, less the faint correlation c that unequal depths alone can give all genes.

    .. math:: \sqrt{\max(0, a_i^2 - c^2)}, \quad c = 0.13

    Among hundreds of samples, even that much would count as evidence.

    >>> beyond_artefacts(np.array([0.1, 0.15, 0.9])).round(2)
    array([0.  , 0.07, 0.89])
    """
    return np.sqrt(np.maximum(0, a**2 - ARTEFACT**2))


def strength(a: Array, n_genes: int, degrees: int, variance: float) -> float:
    r"""The evidence for a bicluster: its n members' log-likelihood ratio, less their coding cost.

    .. math:: \frac{\nu + 1}{2} \sum_i \ln\Big(1 + \frac{a_i^2}{v (1 - a_i^2)}\Big)
        - n \ln \frac{I}{n}

    >>> round(strength(np.full(10, 0.9), n_genes=1000, degrees=12, variance=1))
    62
    """
    gains = (degrees + 1) / 2 * np.log1p(a**2 / (variance * (1 - a**2)))
    return float(gains.sum() - len(a) * np.log(n_genes / len(a)))


def directions(O: Array) -> Array:
    r"""Where each of K centres is up (1), down (-1) or at its baseline (0), K x J.

    The baseline is the centre's median. A condition counts if it lies further from there than
    0.4 of the height h of a typical peak:

    .. math:: |d_{kj}| > 0.4 h_k, \quad d_{kj} = o_{kj} - \mathrm{median}_j\, o_{kj},
        \quad h_k = \sum_j d_{kj}^2 \Big/ \sum_j |d_{kj}|

    >>> directions(np.array([[5, 4, 0, 1, 0, -3, 0]]))
    array([[ 1,  1,  0,  0,  0, -1,  0]])
    """
    d = O - np.median(O, axis=1, keepdims=True)
    far = abs(d) * abs(d).sum(axis=1, keepdims=True) > 0.4 * (d**2).sum(axis=1, keepdims=True)
    return np.sign(d).astype(int) * far
