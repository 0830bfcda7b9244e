import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from kbcedu.analyses import analyse_biclusters, score_biclusters

SHARED = Path(__file__).parents[3] / "shared/files"
IDS = pd.Index([f"ENSG{i:05}" for i in range(600)])
SYMBOLS = pd.DataFrame({"symbol": [f"Sym{i}" for i in range(600)]}, IDS)


def make_cohort(seed, module_count):
    """Modules of 20 genes, of which the first falls with weight."""
    rng = np.random.default_rng(seed)
    factors, values = rng.normal(size=(module_count, 50)), rng.normal(0, 0.4, (600, 50))
    values[: 20 * module_count] += np.repeat(factors, 20, axis=0)
    X = pd.DataFrame(values + rng.uniform(4, 12, (600, 1)), IDS).add_prefix(f"cohort{seed}_")
    return X, pd.DataFrame({"weight": 30 - factors[0] + rng.normal(0, 0.5, 50)}, X.columns)


def list_preserved_modules(first, results):
    modules = {k: int(ids[0][4:]) // 20 for k, ids in first.findings.get_members().items()}
    return {modules[k] for k in results.tables["preservation"].query("FDR < 0.05")["bicluster"]}


@pytest.fixture(scope="module")
def first():
    return analyse_biclusters(*make_cohort(0, 3), annotation=SYMBOLS, say=str)


def test_a_saved_result_is_scored_beside_its_own_associations(first, tmp_path):
    results = score_biclusters(first.save(tmp_path / "first"), *make_cohort(1, 2), say=str)
    assert list_preserved_modules(first, results) == {0, 1}
    best = results.tables["associations"].nsmallest(1, "p").iloc[0]
    assert best["effect"] < -0.7 and best["effect_first"] < -0.7
    assert results.tables["activity"].shape == (50, 1 + len(first.tables["biclusters"]))
    with pytest.raises(ValueError, match="result of score"):
        score_biclusters(results.save(tmp_path / "second"), "yeast")


@pytest.mark.parametrize(
    "names", [IDS + ".7", SYMBOLS["symbol"].str.upper(), IDS + "|" + SYMBOLS["symbol"]]
)
def test_the_cohort_may_lack_genes_and_spell_the_rest_otherwise(first, names):
    X = make_cohort(1, 3)[0].set_axis(list(names)).iloc[np.r_[:10, 20:43, 60:600]]
    results = score_biclusters(first, X[::-1], say=str)
    assert list_preserved_modules(first, results) == {0, 1}
    assert results.tables["preservation"].query("n_genes < 5")["FDR"].isna().any()


def test_probes_of_one_gene_do_not_pass_for_a_preserved_bicluster(first):
    X = make_cohort(1, 1)[0][20:]
    probes = pd.concat([X.add_suffix(f"_{n}_at", axis=0).add_prefix("p", axis=0) for n in range(4)])
    annotation = pd.DataFrame({"symbol": np.tile(SYMBOLS["symbol"][20:], 4)}, probes.index)
    results = score_biclusters(first, probes, annotation=annotation, say=str)
    assert results.tables["preservation"]["n_genes"].max() in range(15, 22)
    assert list_preserved_modules(first, results) == set()


def test_a_cohort_with_no_matching_id_is_refused_with_examples_of_both(first):
    with pytest.raises(ValueError, match="ENSG000.*probe"):
        score_biclusters(first, make_cohort(1, 3)[0].set_axis([f"probe{i}" for i in range(600)]))


@pytest.mark.parametrize("record_format", [1, 2])
def test_results_of_earlier_formats_are_scored(record_format, tmp_path):
    genes = pd.DataFrame(
        {"gene": IDS[:60], "bicluster": np.repeat([0, 1, -1], 20), "confidence": 1}
    )
    genes.to_csv(tmp_path / "genes.csv", index=False)
    record = {"format": record_format, "analysis": "bicluster", "input": {"name": "a.csv"}}
    record |= {"files": ["genes.csv"], "versions": {"kbcedu": "0.1.0"}}
    (tmp_path / "run.json").write_text(json.dumps(record))
    table = score_biclusters(tmp_path, *make_cohort(1, 1), say=str).tables["preservation"]
    assert (table["FDR"] < 0.05).tolist() == [True, False]


def test_the_sets_of_a_gmt_file_keep_their_names(tmp_path):
    lines = [
        "\t".join([name, "na", *IDS[start : start + 20]]) for name, start in [("<b>", 0), ("x", 99)]
    ]
    (tmp_path / "sets.gmt").write_text("\n".join(lines))
    results = score_biclusters(tmp_path / "sets.gmt", *make_cohort(1, 1), say=str)
    assert results.tables["preservation"].query("FDR < 0.05")["bicluster"].tolist() == ["<b>"]
    assert "<b>" not in results.render_report()


@pytest.mark.skipif(not SHARED.is_dir(), reason="the real files are absent")
def test_the_female_livers_biclusters_hold_in_the_males_and_one_follows_weight_in_both():
    traits = SHARED / "liver_traits.csv"
    female = analyse_biclusters(SHARED / "liver_female.csv.gz", traits, say=str)
    male = score_biclusters(female, SHARED / "liver_male.csv.gz", traits, say=str)
    assert (male.tables["preservation"]["FDR"] < 0.05).mean() > 0.85
    best = male.tables["associations"].nsmallest(1, "FDR_first").iloc[0]
    assert best["column"] == "weight_g" and abs(best["effect_first"]) > 0.7 and best["FDR"] < 0.001
