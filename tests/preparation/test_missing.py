from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from kbcedu import OverlappingKBC
from kbcedu.preparation import Preparer, prepare

PROTEIN_GROUPS = Path(__file__).parents[3] / "shared/files/proteinGroups.txt.gz"


def draw_proteins(n_genes=1000, n_samples=12):
    rng = np.random.default_rng(2)
    return rng.normal(24, 2.5, (n_genes, 1)) + rng.normal(0, 0.3, (n_genes, n_samples))


@pytest.mark.parametrize(("detection_limit", "dropout"), [(0, 0), (21, 0), (0, 0.03), (21, 0.03)])
def test_every_spelling_of_a_gap_gives_one_result(detection_limit, dropout):
    rng, logs = np.random.default_rng(0), draw_proteins()
    logs[:30] += rng.uniform(25, 29, (30, 1)) - logs[:30].mean(axis=1, keepdims=True)
    missing_mask = (rng.normal(logs) < detection_limit) | (rng.random(logs.shape) < dropout)
    missing_mask[:30] = np.arange(12) < 6
    spellings = [(logs, np.nan), (logs, 0), (logs, -np.inf), (2**logs, np.nan), (2**logs, 0)]
    expected, *others = (
        prepare(np.where(missing_mask, code, X), standardize=False) for X, code in spellings
    )
    for prepared in others:
        pd.testing.assert_frame_equal(prepared, expected, atol=0.1)
    model = OverlappingKBC(random_state=0).fit(expected)
    members = expected.index[model.rows_[0]]
    assert set(range(30)) <= set(members) and len(members) < 60


def test_random_dropouts_get_the_genes_level():
    logs = draw_proteins()
    missing_mask = np.random.default_rng(0).random(logs.shape) < 0.05
    prepared = prepare(np.where(missing_mask, np.nan, logs), standardize=False)
    assert np.quantile(abs(prepared.to_numpy() - logs)[missing_mask], 0.98) < 1


def test_log_ratios_have_no_detection_limit():
    ratios = np.random.default_rng(0).normal(size=(200, 12))
    ratios[0, :6], ratios[1, :7] = np.nan, np.nan
    prepared = prepare(ratios, standardize=False)
    assert (prepared.loc[0, :5] == np.nanmedian(ratios[0])).all() and 1 not in prepared.index


def test_a_gene_seen_in_one_small_group_stays_unless_max_missing_is_given():
    logs = draw_proteins()
    logs[0, 3:], logs[1, 2:] = np.nan, np.nan
    assert prepare(logs).index[:2].tolist() == [0, 2]
    assert prepare(logs, max_missing=0.5).index[0] == 2


def test_new_samples_are_imputed_each_on_its_own():
    logs = draw_proteins()
    X = np.where(np.random.default_rng(0).normal(logs) < 22, 0, 2**logs).T
    preparer = Preparer().fit(X[:9])
    assert preparer.zeros_are_missing_
    np.testing.assert_allclose(preparer.transform(X)[10:11], preparer.transform(X[10:11]))


def test_zeros_of_sparse_counts_per_million_are_not_gaps():
    rng = np.random.default_rng(0)
    counts = rng.poisson(rng.lognormal(-2, 1.8, 2000), (24, 2000))
    assert not Preparer().fit(1e6 * counts / counts.sum(axis=1, keepdims=True)).zeros_are_missing_


def test_a_sample_that_is_mostly_missing_gets_a_warning():
    X = pd.DataFrame(np.random.default_rng(0).normal(size=(4, 50)), ["s1", "s2", "s3", "s4"])
    X.loc["s3", 5:] = np.nan
    [warning] = [message for message in Preparer().fit(X).messages_ if message.level == "warning"]
    assert warning.text.endswith(": s3")


@pytest.mark.skipif(not PROTEIN_GROUPS.exists(), reason="../shared/files is absent")
def test_real_proteins_that_are_absent_in_controls_join_a_bicluster():
    table = pd.read_csv(PROTEIN_GROUPS, sep="\t", index_col=0)
    is_flagged = (table[["Reverse", "Potential contaminant"]] == "+").any(axis=1)
    X = table[~is_flagged].filter(like="LFQ")
    is_on = (X.filter(regex="Ubi[46]") > 0).all(axis=1) & (X.filter(like="Ctrl") == 0).all(axis=1)
    prepared = prepare(X, standardize=False)
    members = prepared.index[OverlappingKBC(random_state=0).fit(prepared).rows_.any(axis=0)]
    assert members.isin(X.index[is_on]).sum() >= 42
