"""The test against chance for a partition: how its clusters are measured, and which pass."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import xlogy

from kbcedu.arrays import Array, center_rows
from kbcedu.biclustering.chance import (
    MIN_MARGIN,
    compute_sample_spreads,
    estimate_chance_level,
    find_dominant_sample,
    match_row_norms,
    shuffle_genes,
)
from kbcedu.biclustering.distinct import find_distinct
from kbcedu.equations import balanced, evidence

MAX_GENE_COUNT = 5000  # a sample this large shows a partition's evidence as well as all genes do
MAX_SAMPLE_COUNT = 500
CODING_COST_FACTOR = 1.25  # cells of unequal depth reach 1.2 times the cost
MAX_FLOAT32_SCALE = 1e10  # a standard deviation at which float32 still holds the sums of squares
MAX_SKEWNESS = 1  # of a gene that counts for tightness


def chance_table(
    X: Any,
    rows: Array,
    search: Callable[[Array], Array],
    *,
    random_state: Any = None,
    n_jobs: int | None = None,
) -> pd.DataFrame:
    """Test the biclusters that a method found in X, whose genes are the K x I mask `rows`.

    `search` is that method: it returns the `rows` that it finds in another matrix. A bicluster can
    beat chance by its profile or by its tightness, each against a level of its own. The table has
    the better of the two as `evidence`, on the profile's scale, the `chance_level`, and whether it
    `beats_chance`. One that passes only through one sample does not; `single_sample` has that
    sample's index, and otherwise -1. Duplicated rows and columns count once.
    """
    rng, X = np.random.default_rng(random_state), np.asarray(X)
    distinct = find_distinct(X)
    genes = rng.permutation(distinct.rows)[:MAX_GENE_COUNT]
    samples = np.sort(rng.permutation(distinct.columns)[:MAX_SAMPLE_COUNT])
    E, rows = X[np.ix_(genes, samples)], rows[:, genes]
    # Skewed genes, such as sparse counts, are tight at their floor in every shallow sample.
    is_symmetric = abs(np.mean(center_rows(E) ** 3, axis=1)) < MAX_SKEWNESS * E.std(axis=1) ** 3
    E = E - E.mean(axis=0)  # or shuffling would turn the samples' levels into noise
    if 1 / MAX_FLOAT32_SCALE < E.std() < MAX_FLOAT32_SCALE:
        E = E.astype(np.float32)  # for half the time and memory
    level, tight_level = estimate_chance_level(
        E, partial(_find_best_evidence, search, is_symmetric), rng, n_jobs
    )
    # A search for tight biclusters finds little profile in noise, and sometimes many times that.
    # So a profile must also exceed the cost of encoding which genes are members.
    level = max(level, CODING_COST_FACTOR * _compute_average_coding_cost(len(E), len(rows)))

    def compute_evidence(E: Array, masks: Array) -> Array:
        tightness = _measure_tightness(E, masks & is_symmetric)
        # Genes with a few spikes are tight even when shuffled, which is no pattern.
        tightness -= _measure_tightness(shuffle_genes(E, rng), masks & is_symmetric)
        better = np.maximum(_measure_profile(E, masks), tightness * level / tight_level)
        return better * _compute_size_factors(masks, len(rows))

    found, dominant = compute_evidence(E, rows), np.full(len(rows), -1)
    Z = _compute_normal_scores(E)
    for k in np.flatnonzero(found > level):
        # Genes that stand out most in one sample may agree in others too.
        for sample in _find_dominant_samples(Z[rows[k]]):
            if compute_evidence(_drop_sample(E, sample), rows[[k]])[0] < min(level, found[k] / 2):
                dominant[k] = samples[sample]
    table = pd.DataFrame({"evidence": found, "chance_level": level, "single_sample": dominant})
    return table.assign(beats_chance=(found > level) & (dominant < 0)).rename_axis("bicluster")


def _find_best_evidence(search: Callable[[Array], Array], is_symmetric: Array, E: Array) -> Array:
    """The best profile and the best tightness among the biclusters that the search finds in E."""
    rows = search(E)
    measures = np.array([_measure_profile(E, rows), _measure_tightness(E, rows & is_symmetric)])
    return (measures * _compute_size_factors(rows, len(rows))).max(axis=1, initial=0)


def _measure_profile(E: Array, rows: Array) -> Array:
    """How far each bicluster's genes rise and fall together.

    Ranks would make much of the tiny differences among a sparse matrix's zeros, so it uses values.
    """
    Z = center_rows(E)
    Z -= Z.mean(axis=0)
    Z /= compute_sample_spreads(Z) * np.sqrt(np.pi / 2)  # variance 1, if Gaussian
    return np.array([evidence.profile_evidence(Z[genes]) if genes.any() else 0 for genes in rows])


def _measure_tightness(E: Array, rows: Array) -> Array:
    """What each bicluster explains (lesson 09), which counts agreement at the baseline too.

    Genes that are flat but for a few spikes agree in that way even when shuffled. Where there are
    many, this measure's level is high, and only the profile can show a bicluster.
    """
    Z, explained = _compute_normal_scores(E), _compute_coding_costs(rows)
    for k in np.flatnonzero(rows.any(axis=1)):
        G = Z[rows[k]]
        conditions = balanced.tight_conditions(G.var(axis=0))
        explained[k] += evidence.bicluster_evidence(G, conditions, len(Z))
    return explained


def _find_dominant_samples(G: Array) -> set[int]:
    """The one peak of the genes' means, and that of their spreads, where they have just one."""
    return {find_dominant_sample(G.mean(axis=0)), find_dominant_sample(G.std(axis=0))} - {-1}


def _drop_sample(E: Array, sample: int) -> Array:
    """Each gene keeps its spread, or those that had little left would seem to agree."""
    return match_row_norms(center_rows(E), center_rows(np.delete(E, sample, axis=1)))


def _compute_size_factors(rows: Array, K: int) -> Array:
    """Even a slice of noise explains an amount in proportion to the coding cost of its genes."""
    return _compute_average_coding_cost(rows.shape[1], K) / (
        _compute_coding_costs(rows) + MIN_MARGIN
    )


def _compute_coding_costs(rows: Array) -> Array:
    """The nats that it takes to encode which genes are in each bicluster."""
    return -xlogy(rows.sum(axis=1), rows.mean(axis=1))


def _compute_average_coding_cost(n_genes: int, K: int) -> float:
    return float(n_genes / max(K, 2) * np.log(max(K, 2))) + MIN_MARGIN


def _compute_normal_scores(X: Array) -> Array:
    """The genes' levels are no pattern, so they are subtracted."""
    return evidence.normal_scores(center_rows(X))
