from types import SimpleNamespace

import numpy as np
import pytest
from scipy.optimize import minimize

from kbcedu.arrays import one_hot


@pytest.fixture(params=range(4))
def problem(request):
    """Small random E, hard U, fuzzy F, O and W."""
    rng = np.random.default_rng(request.param)
    I, J, K = 9, 4, 3
    return SimpleNamespace(
        E=rng.normal(size=(I, J)),
        U=one_hot(rng.permutation(I) % K, K),
        F=rng.dirichlet(np.ones(K), I),
        O=rng.normal(size=(K, J)),
        W=rng.dirichlet(np.ones(J), K),
    )


@pytest.fixture
def minimise_shares():
    """The numerical minimiser of a function of a matrix whose rows lie on the simplex."""

    def solve(function, shape):
        result = minimize(
            lambda x: function(x.reshape(shape)),
            np.full(np.prod(shape), 1 / shape[1]),
            method="SLSQP",
            bounds=[(1e-12, 1)] * np.prod(shape),
            constraints={"type": "eq", "fun": lambda x: x.reshape(shape).sum(axis=1) - 1},
            options={"ftol": 1e-14, "maxiter": 1000},
        )
        return result.x.reshape(shape)

    return solve
