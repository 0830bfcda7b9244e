import numpy as np
from scipy.stats import multivariate_normal

from kbcedu.arrays import one_hot
from kbcedu.datasets import make_planted
from kbcedu.equations import mixture

PLANTED = make_planted(4000, 12, 2, gene_effect=0.5, noise=0.3, random_state=0)
Z = PLANTED.X.to_numpy()
FITTED = mixture.parameters(Z, one_hot(PLANTED.y.to_numpy(), 2))


def test_planted_parameters_are_recovered():
    np.testing.assert_array_equal(FITTED.conditions, PLANTED.columns)
    np.testing.assert_allclose(FITTED.means, PLANTED.means, atol=0.05)
    np.testing.assert_allclose(FITTED.variances, np.where(PLANTED.columns, 0.09, 1), atol=0.03)
    np.testing.assert_allclose(FITTED.effect_variances, 0.25, atol=0.03)


def test_costs_are_those_of_a_multivariate_normal():
    costs = mixture.gene_costs(Z, FITTED) + 6 * np.log(2 * np.pi)
    for k, (own, means, variances, tau) in enumerate(zip(*FITTED, strict=True)):
        normal = multivariate_normal(means, np.diag(variances) + tau * np.outer(own, own))
        np.testing.assert_allclose(costs[:, k], -normal.logpdf(Z))
