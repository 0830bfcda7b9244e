"""Whether sets of genes that were found in one cohort still move together in another."""

from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse, stats

from kbcedu.arrays import Array
from kbcedu.equations import preservation as eq
from kbcedu.parallel import run_jobs
from kbcedu.stats.gene_sets import GeneSets, build_membership

MIN_GENE_COUNT = 5
PERMUTATIONS_PER_JOB = 250


def compute_preservation(
    X: pd.DataFrame,
    gene_sets: GeneSets,
    n_permutations: int | None = None,
    random_state: Any = 0,
    n_jobs: int | None = None,
) -> pd.DataFrame:
    """Test each set's mean correlation in X against that of random sets of the same size.

    X is genes x samples, prepared, and is matched to the sets by exact ID. The result has the
    columns `bicluster`, `n_genes`, `mean_correlation`, `z`, `FDR` and `p`. A set with under five
    genes in X is untested, and has NaN. By default there are 25 permutations for each set, so that
    one set alone can pass, but from 1,000 to 10,000.
    """
    if X.shape[1] < 3:
        raise ValueError(f"Correlations need three or more samples, not {X.shape[1]}.")
    if not np.isfinite(X.to_numpy()).all():
        raise ValueError("X holds NaN or infinity; kbcedu.prepare replaces them.")
    X = X[np.ptp(X.to_numpy(), axis=1) > 0].sort_index(kind="stable")  # so row order has no effect
    Z = eq.normalize_genes(np.ascontiguousarray(X, np.float32))
    membership = build_membership(gene_sets, X.index).astype(Z.dtype)
    table = pd.DataFrame({"bicluster": list(gene_sets), "n_genes": np.diff(membership.indptr)})
    tested = table.index[table["n_genes"] >= MIN_GENE_COUNT]
    table[["mean_correlation", "z", "FDR", "p"]] = np.nan
    if tested.empty:
        return table
    sizes = table["n_genes"][tested].to_numpy()
    observed = eq.compute_mean_correlation(membership[tested] @ Z, sizes)
    count = n_permutations or int(np.clip(25 * len(tested), 1000, 10_000))
    counts = np.diff([*range(0, count, PERMUTATIONS_PER_JOB), count])
    seeds = np.random.default_rng(random_state).integers(2**32, size=len(counts))
    jobs = [(Z, sizes, *job) for job in zip(counts, seeds, strict=True)]
    null = np.vstack(run_jobs(_sample_null_distribution, jobs, n_jobs))
    # A set of all the genes equals every random set, but for rounding.
    p = eq.compute_permutation_p_value(observed - 1e-6, null)
    z = (observed - null.mean(axis=0)) / null.std(axis=0).clip(1e-6)
    table.iloc[tested, 2:] = np.column_stack([observed, z, stats.false_discovery_control(p), p])
    return table


def _sample_null_distribution(Z: Array, sizes: Array, count: int, seed: int) -> Array:
    """`count` x sets: mean correlations of random sets. One draw's prefixes serve every size."""
    rng = np.random.default_rng(seed)
    distinct, inverse = np.unique(sizes, return_inverse=True)
    null, ones = np.empty((count, len(distinct))), np.ones(distinct[-1], Z.dtype)
    for row in null:
        genes = rng.choice(len(Z), distinct[-1], replace=False)
        increments = sparse.csr_array((ones, genes, np.r_[0, distinct]), (len(distinct), len(Z)))
        row[:] = eq.compute_mean_correlation((increments @ Z).cumsum(axis=0), distinct)
    return null[:, inverse]
