"""The usual ways of choosing K, as baselines for ``BalancedKBC("auto")``."""

from itertools import combinations
from typing import Any

import numpy as np
from sklearn.metrics import adjusted_rand_score
from sklearn.mixture import GaussianMixture

from kbcedu import BalancedKBC
from kbcedu.arrays import Array
from kbcedu.biclustering.diagnostics import fit_without_warnings


def choices_of_k(X: Any, most: int = 12, random_state: int = 0) -> dict[str, int]:
    """The K that each criterion chooses, up to `most`.

    BIC and AIC are those of a diagonal Gaussian mixture, the best of three starts. Stability
    picks the K at which fits to three random 80% samples of the genes agree best; it cannot say 1.
    """
    E, rng = np.asarray(X), np.random.default_rng(random_state)
    settings = {"covariance_type": "diag", "n_init": 3, "random_state": random_state}
    mixtures = [fit_without_warnings(GaussianMixture(K, **settings), E) for K in range(1, most + 1)]
    return {
        "agglomeration": fit_without_warnings(
            BalancedKBC("auto", random_state=random_state), E
        ).n_clusters_,
        "BIC": 1 + int(np.argmin([mixture.bic(E) for mixture in mixtures])),
        "AIC": 1 + int(np.argmin([mixture.aic(E) for mixture in mixtures])),
        "stability": max(range(2, most + 1), key=lambda K: _measure_stability(E, K, rng)),
    }


def _measure_stability(E: Array, K: int, rng: np.random.Generator) -> float:
    model = BalancedKBC(K, n_init=1, random_state=rng)
    labels = [fit_without_warnings(model, E[rng.random(len(E)) < 0.8]).predict(E) for _ in range(3)]
    return float(np.mean([adjusted_rand_score(*pair) for pair in combinations(labels, 2)]))
