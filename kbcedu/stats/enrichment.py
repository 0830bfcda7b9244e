"""Which known gene sets are over-represented in which bicluster."""

import numpy as np
import pandas as pd
from scipy import stats

from kbcedu.stats import SIGNIFICANCE_LEVEL
from kbcedu.stats.gene_sets import GeneSets, build_membership


def compute_enrichment(
    biclusters: GeneSets, gene_sets: GeneSets, background: pd.Index
) -> pd.DataFrame:
    """The hypergeometric test of each bicluster against each set; a row for each p under 0.05.

    The FDR is Benjamini and Hochberg's, over all pairs, listed or not. `genes` lists the overlap.
    """
    found, known = (build_membership(sets, background) for sets in (biclusters, gene_sets))
    overlaps = (found @ known.T).tocoo()
    (rows, columns), overlap = overlaps.coords, overlaps.data
    sizes, set_sizes = found.sum(axis=1)[rows], known.sum(axis=1)[columns]
    p = np.ones(len(biclusters) * len(gene_sets))  # as it is for the pairs that share no gene
    # Each test is slow, and many pairs have the same three counts.
    (x, n, N), inverse = np.unique([overlap, set_sizes, sizes], axis=1, return_inverse=True)
    p[: len(overlap)] = stats.hypergeom.sf(x - 1, len(background), n, N)[inverse].clip(0, 1)
    table = pd.DataFrame(
        {
            "bicluster": np.array(list(biclusters), int)[rows],
            "set": np.array(list(gene_sets), object)[columns],
            "overlap": overlap,
            "p": p[: len(overlap)],
            "FDR": stats.false_discovery_control(p)[: len(overlap)],
            "set_size": set_sizes,
            "bicluster_size": sizes,
            "expected": sizes * set_sizes / len(background),
        }
    )
    table = table.iloc[np.lexsort([columns, table["p"], rows])]
    table = table[table["p"] < SIGNIFICANCE_LEVEL].reset_index(drop=True)
    members = {name: set(gene_sets[name]) for name in table["set"].unique()}
    pairs = zip(table["bicluster"], table["set"], strict=True)
    return table.assign(
        genes=[[g for g in biclusters[k] if g in members[name]] for k, name in pairs]
    )
