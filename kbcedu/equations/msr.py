r"""The additive model and the mean squared residue: Eqs. 1-5 of the KBC paper (Tsai and Chiu).

B is one bicluster: the I_k x J_k block of E that its genes and conditions cut out. The paper
prints the gene base and the condition base alike; here they are e_iJ and e_Ij.
"""

import numpy as np

from kbcedu.arrays import Array


def additive_model(background: float, gene_effects: Array, condition_effects: Array) -> Array:
    r"""A perfectly coherent bicluster, built from its effects (KBC Eq. 1).

    .. math:: e_{ij} = \mu + \alpha_i + \beta_j

    Takes I_k gene effects and J_k condition effects; returns I_k x J_k.

    >>> additive_model(10, np.array([-1, 1]), np.array([-2, 0, 2]))
    array([[ 7,  9, 11],
           [ 9, 11, 13]])
    """
    return background + gene_effects[:, None] + condition_effects


def bases(B: Array) -> tuple[Array, Array, float]:
    r"""The gene bases (I_k), condition bases (J_k) and background that go with Eq. 1.

    .. math:: e_{iJ} = \frac{1}{J_k} \sum_j e_{ij}, \quad e_{Ij} = \frac{1}{I_k} \sum_i e_{ij},
        \quad \mu = \frac{1}{I_k J_k} \sum_i \sum_j e_{ij}

    >>> bases(np.array([[1.0, 3], [3, 5]]))
    (array([2., 4.]), array([2., 4.]), 3.0)
    """
    condition_bases = B.mean(axis=0)
    return B.mean(axis=1), condition_bases, float(condition_bases.mean())


def expected_values(B: Array) -> Array:
    r"""What B would hold if it were perfectly coherent (KBC Eq. 2).

    .. math:: \hat e_{ij} = e_{iJ} + e_{Ij} - \mu

    >>> expected_values(np.array([[0.0, 0], [0, 4]]))
    array([[-1.,  1.],
           [ 1.,  3.]])
    """
    gene_bases, condition_bases, background = bases(B)
    return additive_model(background, gene_bases - background, condition_bases - background)


def residues(B: Array) -> Array:
    r"""What the additive model leaves unexplained, I_k x J_k (KBC Eq. 3).

    .. math:: r_{ij} = e_{ij} - e_{iJ} - e_{Ij} + \mu

    >>> residues(np.array([[0.0, 0], [0, 4]]))
    array([[ 1., -1.],
           [-1.,  1.]])
    """
    return -expected_values(B) + B  # in this order, NumPy reuses the temporary array


def mean_squared_residue(B: Array) -> float:
    r"""How incoherent a bicluster is; 0 if it is perfectly additive (KBC Eq. 4).

    .. math:: MSR = \frac{1}{I_k J_k} \sum_i \sum_j r_{ij}^2

    >>> mean_squared_residue(np.array([[0.0, 0], [0, 4]]))
    1.0
    """
    return float((residues(B) ** 2).mean())


def node_scores(R: Array) -> tuple[Array, Array]:
    r"""The mean squared residue of each gene and of each condition; either averages to Eq. 4.

    .. math:: d(i) = \frac{1}{J_k} \sum_j r_{ij}^2, \quad d(j) = \frac{1}{I_k} \sum_i r_{ij}^2

    >>> node_scores(np.array([[1.0, -1], [3, -3]]))
    (array([1., 9.]), array([5., 5.]))
    """
    return np.einsum("ij,ij->i", R, R) / R.shape[1], np.einsum("ij,ij->j", R, R) / len(R)


def total_msr(E: Array, rows: Array, columns: Array) -> float:
    r"""The objective of MSR biclustering (KBC Eq. 5).

    .. math:: \sum_k MSR^{(k)}

    `rows` (K x I) and `columns` (K x J) mark each bicluster's genes and conditions.

    >>> everything = np.ones((1, 2), dtype=bool)
    >>> total_msr(np.array([[0.0, 0], [0, 4]]), everything, everything)
    1.0
    """
    return sum(mean_squared_residue(E[np.ix_(*marks)]) for marks in zip(rows, columns, strict=True))
