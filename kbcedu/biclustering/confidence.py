"""How likely each gene is to belong where a partition has put it."""

import numpy as np

from kbcedu.arrays import Array, one_hot, split_blocks
from kbcedu.biclustering import scales, starts
from kbcedu.biclustering.search import CLIP
from kbcedu.equations import balanced, mixture

EM_STEPS = 10


def estimate_confidence(
    E: Array, labels: Array, K: int, redundancy: float, rng: np.random.Generator
) -> Array:
    """The probability of each gene's label, in a Gaussian mixture that starts from the labels.

    A hard partition underestimates the variance: even slices of noise are tight. Steps of
    expectation-maximisation undo that, and leave real biclusters as they are.
    """
    sample = starts.sample_genes(np.arange(len(E)), K, rng)
    mean, limit = E[sample].mean(axis=0), CLIP * scales.compute_robust_variance(E[sample]) ** 0.5
    low, high = mean - limit, mean + limit
    middle, spread = (moment(E[sample].clip(low, high), axis=0) for moment in (np.mean, np.std))

    def standardize_genes(genes: Array) -> Array:
        Z = genes.clip(low, high)
        Z -= middle
        Z /= np.where(spread > 0, spread, 1)
        return Z

    def compute_posterior(Z: Array) -> Array:
        # Conditions that repeat each other count once.
        return balanced.soft_memberships(mixture.gene_costs(Z, model), sizes, 1 + redundancy)

    Z, U = standardize_genes(E[sample]), one_hot(labels[sample], K)
    for _ in range(EM_STEPS):
        model, sizes = mixture.parameters(Z, U), U.sum(axis=0)
        U = compute_posterior(Z)
    U = np.vstack(
        [compute_posterior(standardize_genes(E[part])) for part in split_blocks(*E.shape)]
    )
    return U[np.arange(len(E)), labels]
