r"""How much a partition explains, in nats: the score by which BalancedKBC chooses K.

The score is this project's, in the spirit of minimum description length. Z is I x J normal
scores, so without biclusters every column is N(0, 1), whatever the data's own distribution.
"""

import numpy as np
from scipy.special import ndtri

from kbcedu.arrays import Array, compute_z_scores, split_blocks
from kbcedu.core.ranks import replace_by_rank


def normal_scores(E: Array) -> Array:
    """Each value's rank in its condition, as a quantile of N(0, 1), scaled to variance 1.

    >>> normal_scores(np.array([[1.0], [2], [1000]])).round(2).ravel()
    array([-1.22,  0.  ,  1.22])
    """
    Z = np.empty(E.shape, np.result_type(E, 1.0))
    quantiles = (np.arange(len(E)) + 0.5) / len(E)
    for part in split_blocks(*E.T.shape):  # ranking takes many times its input's memory
        z = ndtri(replace_by_rank(E[:, part].T, quantiles).T)
        Z[:, part] = compute_z_scores(z)  # ties shrink a column
    return Z


def condition_evidence(means: Array, variances: Array, n: int | Array) -> Array:
    r"""What it saves to give n genes their own mean m and variance v in each of J conditions.

    .. math:: g_j = \frac{n}{2} (m_j^2 + v_j - 1 - \ln v_j) - \ln nJ

    >>> condition_evidence(np.array([0, 1]), np.array([1, 1]), n=50).round(1)
    array([-4.6, 20.4])
    """
    return n / 2 * (means**2 + variances - 1 - np.log(variances)) - np.log(n * means.shape[-1])


def bicluster_evidence(G: Array, conditions: Array, n_genes: int) -> float:
    r"""What one bicluster saves in describing its n genes G, less the cost of describing it.

    A condition counts if it pays for itself, so that its `condition_evidence` g is above 0:

    .. math:: \sum_j \max(0, g_j) + \text{gene effects} - n \ln \frac{I}{n}

    The last term is the cost of saying which genes are in. Gene effects may act on all the
    conditions, or on the marked `conditions` and on the others separately.

    >>> G = np.random.default_rng(0).normal(size=(100, 5))
    >>> bicluster_evidence(G, np.arange(5) < 2, n_genes=100)
    0.0
    """
    n, J = G.shape
    means = G.mean(axis=0)
    deviations = G - means
    del G  # it may be as large as the matrix
    # One pseudo-gene of variance 1 keeps a tiny bicluster from looking infinitely tight.
    variances = (np.einsum("ij,ij->j", deviations, deviations) + 1) / (n + 1)
    gains = condition_evidence(means, variances, n)
    # Many shifts that are too small to pay one by one can pay together, as draws from one normal.
    excess = max(1, n * float(means @ means) / J)
    shifts = max(gains[gains > 0].sum(), J / 2 * (excess - 1 - np.log(excess)) - np.log(n))
    deviations /= np.sqrt(variances)
    apart = sum(gene_effect_evidence(deviations[:, group]) for group in (conditions, ~conditions))
    effects = max(apart, gene_effect_evidence(deviations))
    return float(shifts + effects - n * np.log(n_genes / n))


def gene_effect_evidence(deviations: Array) -> float:
    r"""What a gene effect (Eq. 1's alpha) saves in describing n x q standardised deviations.

    It gives the q conditions one common correlation. With L the variance of their sum over q,

    .. math:: \max\Big(0, -\frac{n}{2} \Big[\ln L
        + (q - 1) \ln \frac{q - L}{q - 1}\Big] - \ln n\Big)

    Without this term, a bicluster would be split into its high and its low genes.

    >>> gene_effect_evidence(np.array([[1.0, -1], [-1, 1]]))
    0.0
    """
    n, q = deviations.shape
    if q < 2:
        return 0.0
    # At L = q the conditions would be copies of each other, and the saving infinite.
    L = np.clip((deviations.sum(axis=1) ** 2).mean() / q, 1, q * n / (n + 1))
    return max(0.0, float(-n / 2 * (np.log(L) + (q - 1) * np.log((q - L) / (q - 1))) - np.log(n)))


def profile_evidence(G: Array) -> float:
    r"""How far n genes G share one profile: its squares over the scatter about it, as in an F test.

    .. math:: \frac{n}{2} \sum_j m_j^2 \Big/ \mathrm{mean}_j \, v_j

    >>> profile_evidence(np.array([[2, -2], [0, 0], [1, -1]]))
    4.0
    """
    n, means = len(G), G.mean(axis=0)
    variance = (n * G.var(axis=0).mean() + 1) / (n + 1)  # with one pseudo-gene, as above
    return float(n / 2 * (means @ means) / variance)
