import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from kbcedu.stats.enrichment import compute_enrichment

GENES = pd.Index([f"g{i}" for i in range(200)])


@given(st.integers(0, 1000))
def test_p_is_fishers_and_the_correction_counts_every_pair(seed):
    rng = np.random.default_rng(seed)
    samples = [set(rng.choice(GENES, rng.integers(1, 40))) for _ in range(7)]
    biclusters = dict(zip([4, 0, 9], samples, strict=False))
    sets = {f"s{n}": genes for n, genes in enumerate([*samples[3:], samples[0] | samples[3]])}
    p = pd.Series(
        {
            (k, name): stats.fisher_exact(
                [[len(a & b), len(a - b)], [len(b - a), 200 - len(a | b)]], "greater"
            ).pvalue
            for k, a in biclusters.items()
            for name, b in sets.items()
        }
    )
    fdr = pd.Series(stats.false_discovery_control(p), p.index)
    table = compute_enrichment(biclusters, sets, GENES).set_index(["bicluster", "set"])
    assert set(p.index[p < 0.0499]) <= set(table.index) <= set(p.index[p < 0.0501])
    np.testing.assert_allclose(table["p"], p[table.index], rtol=1e-9)
    np.testing.assert_allclose(table["FDR"], fdr[table.index], rtol=1e-9)


@pytest.mark.parametrize(("biclusters", "sets"), [({}, {"s": {"g1"}}), ({0: ["g1"]}, {}), ({}, {})])
def test_nothing_to_test_gives_an_empty_table(biclusters, sets):
    table = compute_enrichment(biclusters, sets, GENES)
    assert table.empty and list(table)[:5] == ["bicluster", "set", "overlap", "p", "FDR"]
