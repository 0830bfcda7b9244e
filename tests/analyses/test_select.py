"""kbcedu select and kbcedu predict."""

import json
import re
import shlex
from contextlib import chdir
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner
from matplotlib.figure import Figure
from PIL import Image

from kbcedu import cli
from kbcedu.analyses import analyse_genes, predict_classes
from kbcedu.datasets import load_cancer
from kbcedu.selection.signature import Signature
from kbcedu.stats.moderated_t import compute_moderated_statistics

LEUKEMIA = load_cancer("leukemia", raw=True)
IS_NEW = np.random.default_rng(0).permutation(72) < 34


def run_command(line, fails=False):
    result = CliRunner().invoke(cli.main, shlex.split(line), catch_exceptions=False)
    assert bool(result.exit_code) == fails, result.output
    return result.output


@pytest.fixture(autouse=True)
def use_temporary_directory(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture(autouse=True)
def skip_rendering(request, monkeypatch):
    """Rendering takes most of a small analysis, and only tests that ask for `figures` need it."""
    if "figures" not in request.fixturenames:
        monkeypatch.setattr("kbcedu.report.results.render_figure", lambda figure, suffix: b"")
        monkeypatch.setattr("kbcedu.plots.selection.plot_class_heatmap", lambda X, y, ax: ax)
        monkeypatch.setattr("kbcedu.plots.selection.create_narrow_axes", lambda _: Figure().gca())


@pytest.fixture
def figures():
    """Turns `skip_rendering` off."""


def make_table(X):
    return pd.DataFrame(X).add_prefix("g").add_prefix("s", axis=0).T


def run_select(X, classes, options=None, **columns):
    """The results for samples x genes, whose sample sheet also has these columns."""
    (table := make_table(X)).to_csv("X.csv")
    sheet = pd.DataFrame({"state": np.array(list("abcd"))[classes], **columns}, table.columns)
    sheet[::-1].to_csv("sheet.csv", index_label="sample")
    return analyse_genes("X.csv", "sheet.csv", label_column="state", **options or {})


def get_accuracy(results):
    return float(re.search(r"accuracy: ([\d.]+)", repr(results))[1])


def simulate_patients(count, noise, seed=0):
    """Two samples a patient, with nothing else in them."""
    rng = np.random.default_rng(seed)
    X = rng.normal(8, 2, 600) + rng.normal(0, 0.5, (count, 600)).repeat(2, axis=0)
    return X + rng.normal(0, noise, X.shape)


@pytest.mark.parametrize("classes", [np.arange(80) // 2 % 2, np.arange(80) % 2])
def test_replicates_and_pairs_with_nothing_in_them_score_near_a_half(classes):
    runs = [run_select(simulate_patients(40, 0.15, seed), classes) for seed in range(4)]
    assert np.mean([get_accuracy(results) for results in runs]) == pytest.approx(0.5, abs=0.1)
    assert all(results.record["groups"]["count"] == 40 for results in runs)


def simulate_counts(depths, n_genes=3000):
    rng = np.random.default_rng(0)
    means = rng.lognormal(2, 2, n_genes) * np.asarray(depths)[:, None]
    return rng.negative_binomial(10, 10 / (10 + means))


@pytest.mark.parametrize("scale", [lambda X: X, lambda X: np.log2(X + 1)])
def test_depth_is_not_learnt_and_is_the_first_thing_said(scale):
    classes = np.arange(60) % 2
    results = run_select(scale(simulate_counts(1 + 2 * classes)), classes)
    assert get_accuracy(results) < 0.65
    assert "level (depth) alone predicts the class" in results.render_report().split("<p")[1]


@pytest.mark.parametrize("scale", [lambda X: X, lambda X: np.log2(X + 1)])
def test_depth_hidden_in_counts_per_million_is_not_learnt(scale):
    classes = np.arange(100) % 2
    X = simulate_counts(1 + 2 * classes)
    X = scale(1e6 * X / X.sum(axis=1, keepdims=True))
    results = run_select(X, classes)
    assert get_accuracy(results) < 0.62
    assert any("detected genes" in warning for warning in results.warnings)


def test_the_depth_warning_claims_no_alignment_that_was_not_made():
    classes = np.arange(20) % 2
    X = np.log2(simulate_counts(1 + 7 * classes, 60) + 1)
    warning = run_select(X, classes, {"preparing": {"normalize": False}}).warnings[0]
    assert "alone predicts the class" in warning and "aligned" not in warning


def test_a_gene_that_the_shallow_class_switches_on_is_not_taken_for_faint():
    classes = np.arange(20) % 2
    X = simulate_counts(1 + 2 * classes)
    X[:, 7] = 100 * (classes == 0)
    results = run_select(np.log2(1e6 * X / X.sum(axis=1, keepdims=True) + 1), classes)
    assert results.tables["genes"]["gene"][0] == "g7"


@pytest.mark.parametrize("share_off", [1, 0.6])
def test_zeros_that_have_nothing_to_do_with_level_drop_no_gene(share_off):
    rng, classes = np.random.default_rng(0), np.arange(30) % 2
    X = rng.normal(8, 1, (30, 300))
    X[:, :30] *= (classes == 0)[:, None] | (rng.random((30, 30)) > share_off)
    genes = run_select(X, classes, {"preparing": {"floor": 0}}).tables["genes"]["gene"]
    assert len(genes) == 300 and set(genes[:5]) <= {f"g{k}" for k in range(30)}


def test_even_depths_give_no_warning_and_noise_is_called_chance():
    results = run_select(simulate_counts(np.ones(20)), np.arange(20) % 2)
    assert results.warnings == [] and "the genes may mean nothing" in repr(results)


def test_workers_do_not_change_folds_or_shuffles():
    serial, parallel = (
        run_select(
            simulate_patients(8, 0.15), np.arange(16) % 2, {"permutations": 3, "n_jobs": n_jobs}
        )
        for n_jobs in (None, 2)
    )
    assert serial.render_report() == parallel.render_report()


@pytest.mark.parametrize("replicates", [2, 3])
def test_few_replicates_get_a_ranking_and_no_accuracy(replicates):
    classes = np.arange(2 * replicates) % 2
    X = simulate_counts(np.ones(len(classes)))
    changed = np.argsort(-X.mean(axis=0))[100:120]
    X[:, changed] *= 1 + 7 * classes[:, None]
    results = run_select(X, classes)
    assert set(results.tables["genes"]["gene"][:20]) == {f"g{k}" for k in changed}
    assert "too few samples for an accuracy" in repr(results)
    assert "accuracy" not in results.tables
    results.save("out")
    assert "holds no signature.json" in run_command("predict out X.csv", fails=True)


@pytest.mark.parametrize(("n_classes", "files"), [(2, 1), (3, 4)])
def test_ranked_lists_are_signed_and_have_no_ties(n_classes, files):
    classes = np.arange(12) % n_classes
    X = np.tile(simulate_counts(np.ones(12), 300) + 20, 2)  # every gene has a twin
    X[:, 0] *= 1 + 20 * (classes == 1)
    X[:, 1] *= 1 + 20 * (classes != 1)
    run_select(X, classes).save("out")
    lists = {
        path.name: pd.read_csv(path, sep="\t", header=None) for path in Path("out").glob("*.rnk")
    }
    assert len(lists) == files
    assert all((np.diff(ranking[1]) < 0).all() for ranking in lists.values())
    assert lists["genes.rnk"][0].iloc[[0, -1]].tolist() == ["g0", "g1"]


def test_a_rare_class_does_not_stop_the_others():
    classes = np.repeat([0, 1, 2, 3], [10, 10, 2, 1])
    X = np.random.default_rng(0).normal(8, 1, (23, 40)) + 6 * np.eye(40)[classes]
    results = run_select(X, classes, {"genes": 4})
    assert results.variables["evaluation"].is_significant
    assert 20 / 23 - 0.001 <= get_accuracy(results) <= 22 / 23 + 0.001
    assert any("c, d" in warning for warning in results.warnings)


def test_a_class_of_one_does_not_make_a_clear_result_chance():
    classes = np.repeat([0, 1, 2], [10, 10, 1])
    X = np.random.default_rng(0).normal(8, 1, (21, 40)) + 8 * np.eye(40)[classes]
    output = repr(run_select(X, classes, {"genes": 4}))
    assert "(balanced: 0.667)" in output and "may mean nothing" not in output


def test_predict_warns_of_a_class_that_the_signature_never_saw():
    classes = np.arange(60) % 3
    X = np.random.default_rng(0).normal(np.linspace(4, 12, 300), 0.3, (60, 300))
    X[:, 100:120] += np.array([[1, 1], [-1, -1], [0.6, -0.6]]).repeat(10, axis=1)[classes]
    run_select(X[classes < 2], classes[classes < 2], {"genes": 20}).save("made")
    pd.DataFrame(X[classes == 2]).add_prefix("g").add_prefix("n", axis=0).T.to_csv("new.csv")
    assert "20 of 20 samples (n0, " in run_command("predict made new.csv")


def select_by_day(labels):
    X = pd.DataFrame(simulate_patients(len(labels) // 2, 1)).add_prefix("g").add_prefix("s", axis=0)
    X.T.to_csv("X.csv")
    pd.Series(labels, X.index, name="day").to_csv("sheet.csv", index_label="sample")
    return analyse_genes("X.csv", "sheet.csv", groups="none")


@pytest.mark.parametrize("last", [50, "unknown", "90+"])
def test_ages_are_not_classes(last):
    with pytest.raises(ValueError, match="'day' holds continuous values .* Cut it into groups"):
        select_by_day([*np.random.default_rng(0).integers(20, 80, 59), last])


def test_times_are_classes_and_come_in_their_order():
    results = select_by_day([120, 15, 5] * 4)
    assert results.tables["confusion"]["class"].tolist() == ["5", "15", "120"]
    assert "higher in 5 than" in results.render_report().partition("class_1.rnk")[2][:200]


def test_the_heat_map_names_classes_that_are_too_many_for_a_key(figures):
    names = [f"a tumour {k}" for k in range(20)]
    picture = (select_by_day(np.repeat(names, 4)).save("drawn") / "heatmap.svg").read_text("utf-8")
    assert all(f">{name}<" in picture for name in names)


@pytest.fixture(scope="module")
def trained(tmp_path_factory):
    directory = tmp_path_factory.mktemp("leukemia")
    LEUKEMIA.X[~IS_NEW].T.to_csv(directory / "old.csv")
    LEUKEMIA.y.to_csv(directory / "labels.csv")
    with chdir(directory):
        run_command("select old.csv --labels labels.csv -n 30 --out out")
    return directory


def test_one_python_call_equals_the_command(trained):
    ours, saved = (
        Signature(30).fit(LEUKEMIA.X[~IS_NEW], LEUKEMIA.y),
        Signature.load(trained / "out"),
    )
    genes = pd.read_csv(trained / "out/genes.csv").query("selected")["gene"]
    assert ours.genes_.tolist() == saved.genes_.tolist() == genes.tolist()
    assert np.allclose(ours.predict_proba(LEUKEMIA.X), saved.predict_proba(LEUKEMIA.X))
    assert all(gene in (trained / "out/report.html").read_text("utf-8") for gene in genes)


def test_the_folds_and_the_confusion_table_give_the_printed_accuracy(trained):
    printed = json.loads((trained / "out/signature.json").read_bytes())["about"]["accuracy"]
    folds, confusion = (pd.read_csv(trained / f"out/{name}.csv") for name in ("folds", "confusion"))
    assert folds["class"].tolist() == LEUKEMIA.y[folds["sample"]].tolist()
    assert (folds["class"] == folds["predicted"]).mean() == pytest.approx(printed)
    assert np.trace(confusion.iloc[:, 1:]) / (3 * 38) == pytest.approx(printed)


def test_a_new_cohort_is_classified_and_scored(trained, figures):
    np.log2(LEUKEMIA.X[IS_NEW]).T.sample(frac=0.8, random_state=0).to_csv("new.csv")
    output = run_command(f"predict '{trained}/out' new.csv --labels '{trained}/labels.csv'")
    table = pd.read_csv("new-predictions/predictions.csv", index_col="sample")
    right = (table["class"] == LEUKEMIA.y[table.index]).sum()
    assert table.columns.tolist() == ["class", "ALL", "AML"]
    assert np.allclose(table["ALL"] + table["AML"], 1, atol=1e-5)
    assert right >= 32 and f"{right} of 34" in output and "lack some of the signature's" in output
    assert Path("new-predictions/roc.png").exists()
    assert np.trace(pd.read_csv("new-predictions/confusion.csv").iloc[:, 1:]) == right


def test_the_column_of_classes_is_the_one_that_the_signature_learnt(trained):
    LEUKEMIA.y.to_frame().assign(site=["north", "south"] * 36).rename(
        columns={"class": "kind"}
    ).to_csv("wide.csv")
    run_command(f"select '{trained}/old.csv' --labels wide.csv --label-column kind --out mine")
    assert "38 of 38 samples" in run_command(f"predict mine '{trained}/old.csv' --labels wide.csv")


def test_one_new_sample_is_enough(trained):
    LEUKEMIA.X[IS_NEW][:1].T.to_csv("one.csv")
    assert f"calls: {LEUKEMIA.y[IS_NEW].iloc[0]} (1 sample)." in run_command(
        f"predict '{trained}/out' one.csv"
    )


def test_the_training_samples_are_recognised(trained):
    assert "overestimated" in run_command(
        f"predict '{trained}/out/signature.json' '{trained}/old.csv'"
    )


def test_another_platform_is_refused_and_nothing_is_written(trained):
    assert "lack 30 of the signature's 30" in run_command(
        f"predict '{trained}/out' colon", fails=True
    )
    assert not list(Path().iterdir())


def test_samples_without_a_label_are_classified_but_not_scored(trained):
    LEUKEMIA.X[IS_NEW].T.to_csv("new.csv")
    LEUKEMIA.y[IS_NEW].mask(np.arange(34) < 4).to_csv("some.csv")
    assert " of 30 samples" in run_command(f"predict '{trained}/out' new.csv --labels some.csv")
    assert len(pd.read_csv("new-predictions/predictions.csv")) == 34


def test_an_unknown_column_of_groups_is_refused():
    with pytest.raises(ValueError, match="groups='mouse'.*state, cage"):
        run_select(simulate_patients(6, 1), np.arange(12) % 2, {"groups": "mouse"}, cage=1)


def test_every_chosen_gene_is_shown_with_its_symbol():
    pd.DataFrame({"id": [f"g{k}" for k in range(600)]}).assign(
        symbol="SYM" + pd.Series(range(600)).astype(str) + "X"
    ).to_csv("genes.csv", index=False)
    results = run_select(
        simulate_patients(6, 1), np.arange(12) % 2, {"annotation": "genes.csv", "genes": 60}
    )
    assert len(set(re.findall(r"SYM\d+X", results.render_report()))) == 60


def test_a_gene_without_a_symbol_is_shown_with_its_description(figures):
    classes = np.arange(20) % 2
    X = np.random.default_rng(0).normal(8, 0.3, (20, 30))
    X[:, :3] += np.outer(classes, [4, -3, 2])
    Path("genes.csv").write_text("id,symbol,description\ng0,,cyclin D1\ng1,TP53,tumor protein\n")
    results = run_select(X, classes, {"genes": 3, "annotation": "genes.csv"})
    leaders = re.search(r"led by (.*)\.", results.summary[0])[1].split(", ")
    assert sorted(leaders) == ["TP53", "g0 (cyclin D1)", "g2"]
    picture = (results.save("drawn") / "heatmap.svg").read_text("utf-8")
    assert "g0 (cyclin D1)" in picture and "tumor protein" not in picture


@pytest.mark.parametrize(
    ("column", "sizes"),
    [("patient_barcode", [3] * 24), ("USUBJID", [8] * 10), ("x", [3, 8, 5] * 6)],
)
def test_subjects_under_any_name_do_not_leak(column, sizes):
    rng, subjects = np.random.default_rng(0), np.arange(len(sizes)).repeat(sizes)
    X = rng.normal(0, 0.5, (len(sizes), 500))[subjects] + rng.normal(8, 1, (len(subjects), 500))
    results = run_select(X, subjects % 2, **{column: subjects + 1000})
    assert results.tables["folds"].groupby(["repeat", "group"])["fold"].nunique().max() == 1
    assert results.record["groups"]["count"] == len(sizes) and column in repr(results)
    assert (
        get_accuracy(results) < 0.65 < get_accuracy(run_select(X, subjects % 2, {"groups": "none"}))
    )


def simulate_runs(agreement, class_effect, seed=0):
    """80 samples whose run shifts every gene. The first 10 genes also follow the class."""
    rng, classes = np.random.default_rng(seed), np.arange(80) % 2
    runs = classes ^ (np.arange(80) >= 80 * agreement)
    effects = np.random.default_rng(99).normal([[8], [0]], [[2], [1.5]], (2, 400))
    X = rng.normal(effects[0], 0.7, (80, 400)) + np.outer(runs, effects[1])
    X[:, :10] += np.outer(classes, class_effect * np.resize([1, -1], 10))
    return X, classes, runs


@pytest.mark.parametrize("encode", [lambda runs: runs + 1, np.array(["May", "June"]).take])
def test_confounder_is_named_with_its_own_accuracy_and_that_within_its_levels(encode):
    X, classes, runs = simulate_runs(0.9, 0)
    results = run_select(X, classes, run=encode(runs), sex=np.arange(80) // 2 % 2)
    (row,) = results.tables["confounders"].itertuples()
    assert (row.column, row.own_accuracy) == ("run", pytest.approx(0.9))
    assert row.within_levels == pytest.approx(0.5, abs=0.1)
    assert "'run'" in results.summary[1] and "'run'" in results.warnings[-1]


def test_quantity_can_be_a_confounder():
    X, classes, runs = simulate_runs(0.9, 0)
    results = run_select(
        X, classes, day=100 * runs + np.arange(80) * 7 % 80, serial=1000 * classes + np.arange(80)
    )
    assert results.tables["confounders"]["own_accuracy"].item() > 0.8


def test_full_confounding_credits_nothing_to_the_genes_and_cannot_be_adjusted():
    X, classes, runs = simulate_runs(1, 0)
    assert "no accuracy can be credited" in run_select(X, classes, run=runs).summary[1]
    with pytest.raises(ValueError, match="wholly confounded"):
        run_select(X, classes, {"adjust_for": "run"}, run=runs)


@pytest.mark.parametrize("seed", range(2))
def test_adjustment_leaves_no_accuracy_where_only_the_run_acts(seed):
    X, classes, runs = simulate_runs(0.9, 0, seed)
    assert get_accuracy(run_select(X, classes, {"adjust_for": ["run"]}, run=runs)) < 0.66


def test_adjusted_signature_predicts_a_cohort_with_the_opposite_confounding():
    X, classes, runs = simulate_runs(0.8, 2)
    results = run_select(X, classes, {"adjust_for": ["run"], "genes": 10}, run=runs)
    assert set(results.tables["genes"]["gene"][:8]) <= {f"g{index}" for index in range(10)}
    results.save("out")
    cohort = make_table(simulate_runs(0.1, 2, seed=1)[0])
    called = predict_classes("out", cohort).tables["predictions"]["class"]
    assert np.mean((called == "b") == classes) >= get_accuracy(results) - 0.05 > 0.9


def test_paired_design_ranks_by_the_paired_t():
    rng, classes, pairs = np.random.default_rng(0), np.arange(6) % 2, np.arange(6) // 2
    X = rng.normal(8, 2, (3, 300))[pairs] + rng.normal(0, 0.2, (6, 300))
    results = run_select(X, classes, {"preparing": {"normalize": False}}, line=list("xxyyzz"))
    ranking = dict(line.split() for line in results.files["genes.rnk"].decode().splitlines())
    t = [float(ranking[f"g{index}"]) for index in range(300)]
    np.testing.assert_allclose(t, compute_moderated_statistics(X, classes, pairs).t[1], atol=1e-3)


def test_samples_that_the_sheet_lacks_are_classified_but_not_scored(trained):
    LEUKEMIA.X[IS_NEW].T.to_csv("new.csv")
    LEUKEMIA.y[IS_NEW][4:].to_csv("some.csv")
    assert " of 30 samples" in run_command(f"predict '{trained}/out' new.csv --labels some.csv")
    assert len(pd.read_csv("new-predictions/predictions.csv")) == 34


def test_six_classes_are_in_natural_order_with_the_called_probability():
    rng, classes = np.random.default_rng(0), np.arange(60) % 6
    X = rng.normal(rng.uniform(4, 12, 200), 0.4, (60, 200)) + 2 * np.eye(6, 200)[classes]
    minutes = np.array(["0", "15", "30", "60", "120", "180"])
    signature = Signature(6).fit(make_table(X).T, minutes[classes])
    cohort = make_table(np.vstack([X[:6], X[:6].mean(axis=0)]))
    results = predict_classes(signature, cohort)
    table, shown = results.tables["predictions"], results.tables["checks"]
    assert table.columns.tolist() == ["sample", "class", *minutes]
    assert shown["probability"].tolist() == table[minutes].max(axis=1).tolist()
    assert shown["doubtful"].tolist() == [False] * 6 + [True]


@pytest.mark.parametrize("spelling", ["case", "symbol column"])
def test_predict_matches_other_spellings_of_the_ids(spelling):
    X, classes, _ = simulate_runs(0.5, 3)
    table = make_table(X).rename(index="GENE_{}".format)
    signature = Signature(10).fit(table.T, classes)
    if spelling == "case":
        cohort = table.rename(index=str.lower)
    else:
        cohort = table.reset_index(names="gene_name").rename(index="ENSG{:011}".format)
    cohort.to_csv("new.csv", index_label="gene_id")
    called = predict_classes(signature, "new.csv").tables["predictions"]["class"]
    assert called.tolist() == signature.predict(table.T).astype(str).tolist()


def test_signature_crosses_platforms_with_shared_genes_and_centring():
    rng, classes = np.random.default_rng(0), np.arange(100) % 2
    signal = rng.normal(0, 0.5, (100, 300)) + np.outer(classes, rng.normal(0, 0.4, 300))
    first = signal[:60] + rng.uniform(4, 12, 300)
    second = make_table(signal[60:] * rng.uniform(0.2, 1, 300) + rng.normal(0, 1, 300))[::3]
    second.to_csv("other.csv")
    run_select(first, classes[:60]).save("all")
    assert "--shared-with" in run_command("predict all other.csv", fails=True)
    run_command("select X.csv --labels sheet.csv --shared-with other.csv --out shared")
    assert "--center-cohort" in run_command("predict shared other.csv", fails=True)
    assert "mix of classes" in run_command("predict shared other.csv --center-cohort --out calls")
    assert np.mean((pd.read_csv("calls/predictions.csv")["class"] == "b") == classes[60:]) > 0.9
    with pytest.raises(ValueError, match="at least 20 samples"):
        predict_classes("shared", second.iloc[:, :8], center_cohort=True)


def test_figures_fit_a_phone(trained):
    for name in "heatmap", "accuracy":
        assert Image.open(trained / f"out/{name}.png").width <= 600


def test_changed_genes_of_a_panel_are_not_taken_for_depth():
    rng, classes = np.random.default_rng(0), np.arange(40) % 2
    X = rng.normal(rng.uniform(5, 12, 50), 0.4, (40, 50)) + 2 * np.outer(
        classes, np.arange(50) < 15
    )
    results = run_select(2**X, classes)
    assert results.warnings == [] and get_accuracy(results) > 0.95
