import re
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from kbcedu import OverlappingKBC, prepare, read_expression
from kbcedu.biclustering.chance import shuffle_genes
from kbcedu.biclustering.findings import BICLUSTERERS
from kbcedu.datasets import NOISE_KINDS, load_yeast, make_counts, make_noise, make_planted
from kbcedu.evaluation.gene_sets import set_scores

REAL_FILES = Path(__file__).parents[3] / "shared/files"


@pytest.mark.parametrize("kind", NOISE_KINDS)
@pytest.mark.parametrize("options", [{}, {"clusters": 6}], ids=str)
def test_noise_gives_no_finding(find_in_raw, kind, options):
    findings = find_in_raw(make_noise(kind, 1000, random_state=3), **options)
    assert findings.biclusters.empty and findings.conditions.empty
    assert findings.genes["bicluster"].tolist() == [-1] * len(findings.X)
    is_named = any(re.search(r"\bs1\b", message.text) for message in findings.messages)
    assert is_named == kind.startswith("one ")


@pytest.mark.parametrize("method", sorted(set(BICLUSTERERS) - {"overlapping"}))
def test_every_method_passes_on_yeast_and_fails_on_its_shuffle(find_in_raw, method):
    X = load_yeast().X
    findings = find_in_raw(X, method, 5)
    found = findings.biclusters["bicluster"]
    assert len(found) >= 3 and findings.biclusters["times_chance"].min() > 1
    assert (findings.genes["bicluster"] >= 0).sum() == findings.model.rows_[found].sum()
    assert {"up", "down"} <= set(findings.conditions["direction"])
    permuted = np.random.default_rng(0).permuted(X.to_numpy(), axis=1)
    assert find_in_raw(X * 0 + permuted, method, 5).biclusters.empty


def test_tight_biclusters_pass_though_their_centres_have_one_peak(find_in_raw):
    assert len(find_in_raw(make_planted(random_state=0).X, clusters=5).biclusters) == 5


def test_shuffling_keeps_each_genes_level_and_spread_and_a_noisy_sample():
    rng = np.random.default_rng(0)
    X = rng.normal(size=(2000, 10)) * [4, *[1] * 9] + rng.normal(8, 2, (2000, 1))
    X[:, 1] = X[:, 2] + rng.normal(0, 0.2, 2000)
    permuted = shuffle_genes(X, rng)
    np.testing.assert_allclose([permuted.mean(1), permuted.std(1)], [X.mean(1), X.std(1)])
    E = permuted - permuted.mean(axis=1, keepdims=True)
    assert E[:, 0].std() > 2 * E[:, 5].std() and np.corrcoef(E[:, 1], E[:, 2])[0, 1] < 0.2


def test_method_follows_from_the_options(find_in_raw):
    X = make_counts(500, changed=0.2, random_state=0).X
    model = OverlappingKBC(random_state=0).fit(prepare(X, standardize=False, verbose=False))
    np.testing.assert_array_equal(find_in_raw(X).model.scores_, model.scores_)
    for options in ({"clusters": 3}, {"parameters": {"delta": 1}}):
        assert type(find_in_raw(X, **options).model) is BICLUSTERERS["balanced"]
    with pytest.raises(ValueError, match="finds K itself"):
        find_in_raw(X, "overlapping", 3)


T_CELL = "X03934_at M23323_s_at J04132_at M16336_s_at D00749_s_at U23852_s_at X59871_at X00437_s_at"
MYELOID = "M19507_at M27891_at M84526_at X95735_at M23197_at M27783_s_at"
STEROID = " ".join(
    f"ENSG{n:011}" for n in (103196, 120129, 96060, 163884, 179094, 157514, 109906, 152583)
)
STRESS = (
    "SPAC19D5.01 SPAC328.03 SPAP8A3.04c SPBC660.07 SPBC32F12.03c SPBC215.05 SPBC106.02c "
    "SPBC3E7.02c SPCC757.07c"
)


@pytest.mark.skipif(not REAL_FILES.is_dir(), reason="the real files in ../shared/files are absent")
@pytest.mark.parametrize(
    ("file", "markers", "samples", "max_size"),
    [
        ("all_aml_train.gct", T_CELL, "T-cell", 150),
        ("all_aml_train.gct", MYELOID, "AML", 150),
        ("airway_rawcounts.csv.gz", STEROID, "(?:09|13|17|21)$", 1200),
        ("fission_counts.csv.gz", STRESS, "_(?:15|30)_", 150),
    ],
    ids=["T cell", "myeloid", "steroid", "stress"],
)
def test_known_markers_share_a_bicluster_that_is_up_in_the_right_samples(
    find_in_raw, file, markers, samples, max_size
):
    raw = read_expression(REAL_FILES / file, verbose=False)
    model, other = (find_in_raw(raw, seed=seed).model for seed in (0, 1))
    hits = model.rows_[:, model.gene_names_.isin(markers.split())].sum(axis=1)
    up, right = model.directions_[hits.argmax()] > 0, raw.columns.str.contains(samples)
    assert hits.max() > len(markers.split()) / 2 and model.rows_[hits.argmax()].sum() <= max_size
    assert up[right].mean() >= 0.7 and right[up].mean() >= 0.8
    assert set_scores(model.rows_, other.rows_)["agreement"] >= 0.9


def test_distant_sample_that_correlates_with_another_is_no_outlier(find_in_raw):
    rng = np.random.default_rng(0)
    X, response = rng.normal(size=(1000, 12)), rng.normal(size=(1000, 1))
    X[:, :2] += response * [6, 0.6]
    X[:, 2] *= 6
    [warning] = [m.text for m in find_in_raw(pd.DataFrame(X)).messages if m.level == "warning"]
    assert "quality of 2:" in warning


def test_method_without_a_confidence_lists_the_genes_nearest_the_profile_first(find_in_raw):
    found = find_in_raw(load_yeast().X, "kbc", 5)
    members = found.genes[found.genes["bicluster"] == found.biclusters["bicluster"][0]]
    G = found.X.loc[members["gene"]]
    np.testing.assert_allclose(members["score"], G.corrwith(G.mean(), axis=1))
    assert members["score"].is_monotonic_decreasing
