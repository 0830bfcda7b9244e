import hashlib
import json
import re
import shlex
import signal
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
import openpyxl
import pandas as pd
import pytest
from click.testing import CliRunner
from sklearn.metrics import adjusted_rand_score

from kbcedu import cli
from kbcedu.analyses.genes import SELECTORS
from kbcedu.biclustering.findings import BICLUSTERERS
from kbcedu.datasets import make_planted

SHARED = Path(__file__).parents[3] / "shared/files"
real_files = pytest.mark.skipif(
    not SHARED.is_dir(), reason="the real files are not beside the checkout"
)
SPECIAL_NAMES = ["=1+1", "<b>", "$x_$", "007", "NA", "基因"]
PLANTED = make_planted(240, 16, 3, condition_effect=2, random_state=0)


def run_command(line, fails=False):
    result = CliRunner().invoke(cli.main, shlex.split(line), catch_exceptions=False)
    assert bool(result.exit_code) == fails, result.output
    return result.output


def read_table(path):
    return pd.read_csv(path, dtype={"gene": str}, keep_default_na=False)


def read_record(directory):
    return json.loads(Path(directory, "run.json").read_text())


@pytest.fixture(autouse=True)
def files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    X = PLANTED.X.set_axis([*SPECIAL_NAMES, *PLANTED.X.index[6:]]).add_prefix("=$c_$<i>")
    X.to_csv("my data.csv")
    ill = np.arange(16) % 2
    X.iloc[:6] += 9 * ill
    X.iloc[7, 3] = np.nan
    X.to_csv("ill.csv")
    pd.Series(np.where(ill, "=ill", "<i>well"), X.columns, name="class")[::-1].to_csv("labels.csv")


def test_bicluster_needs_no_option_and_its_files_agree():
    assert "240 genes x 16 samples" in run_command("bicluster 'my data.csv'")
    directory = Path("my data-biclusters")
    assert read_record(directory)["estimator"] == "OverlappingKBC"
    genes = read_table(directory / "genes.csv").replace("'=1+1", "=1+1")
    lines = [
        line.split("\t") for line in (directory / "biclusters.gmt").read_text("utf-8").splitlines()
    ]
    assert {line[0]: line[2:] for line in lines} == {
        f"bicluster_{k}": list(names) for k, names in genes.groupby("bicluster")["gene"] if k >= 0
    }
    assert set(genes["gene"]) == set((directory / "background.txt").read_text("utf-8").splitlines())
    conditions = read_table(directory / "conditions.csv")
    assert conditions["selected"].equals(conditions["direction"].isin(["up", "down"]))
    assert (
        read_record(directory)["input"]["sha256"]
        == hashlib.sha256(Path("my data.csv").read_bytes()).hexdigest()
    )
    assert {path.name for path in directory.iterdir()} == {
        "run.json",
        *read_record(directory)["files"],
    }


def test_a_result_of_format_1_is_replaced_and_its_command_runs():
    command = "kbcedu bicluster 'my data.csv' --method balanced --seed 0 --no-standardize"
    Path("old").mkdir()
    Path("old/profiles.png").touch()
    Path("old/run.json").write_text(
        json.dumps(
            {
                "format": 1,
                "analysis": "bicluster",
                "files": ["profiles.png"],
                "versions": {"kbcedu": "0.1.0"},
            }
        )
    )
    run_command(command.removeprefix("kbcedu") + " --out old --overwrite")
    genes = read_table("old/genes.csv").set_index("gene")
    assert adjusted_rand_score(PLANTED.y[6:], genes["bicluster"][PLANTED.X.index[6:]]) > 0.95
    assert (
        read_table("old/conditions.csv").groupby("bicluster")["weight"].sum().round(4).eq(1).all()
    )


def test_sigterm_while_saving_leaves_a_whole_result_and_nothing_else(monkeypatch):
    run_command("bicluster 'my data.csv' --out out")
    before, rename = set(Path().rglob("*")), Path.rename

    def terminate_and_rename(path, target):
        signal.raise_signal(signal.SIGTERM)
        return rename(path, target)

    monkeypatch.setattr(Path, "rename", terminate_and_rename)
    words = ["bicluster", "my data.csv", "--out", "out", "--overwrite"]
    result = CliRunner().invoke(cli.main, words, catch_exceptions=False)
    assert result.exit_code == 143 and set(Path().rglob("*")) == before


def test_a_closed_pipe_does_not_stop_the_command():
    command = [sys.executable, "-m", "kbcedu", "bicluster", "my data.csv", "--out", "out"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        process.stdout.close()
        assert process.stderr.read() == b""
    assert process.returncode == 0 and Path("out/report.html").exists()


def test_score_takes_the_result_of_bicluster_and_its_command_runs_again():
    run_command("bicluster yeast --out first")
    run_command("score first yeast-alpha --permutations 300 --out second")
    run_command(read_record("second")["command"].removeprefix("kbcedu") + " --out third")
    assert read_record("second")["sha256"] == read_record("third")["sha256"]
    assert (read_table("second/preservation.csv")["FDR"] < 0.05).sum() >= 4


def test_no_temporary_directory_is_needed(monkeypatch):
    monkeypatch.setattr(tempfile, "tempdir", "nowhere")
    assert "Saved in" in run_command("bicluster 'my data.csv'")


@pytest.mark.parametrize(
    "line", ["bicluster ill.csv --labels labels.csv", "select ill.csv --labels labels.csv"]
)
def test_names_stay_text_and_the_record_gives_the_same_result(line):
    run_command(f"{line} --seed 3 --no-log --n-variable 239 --out first")
    run_command(read_record("first")["command"].removeprefix("kbcedu") + " --out second")
    assert read_record("first")["sha256"] == read_record("second")["sha256"]
    assert {"'=1+1", *SPECIAL_NAMES[1:]} <= set(read_table("first/genes.csv")["gene"])
    book = openpyxl.load_workbook("first/tables.xlsx")
    cells = [cell for sheet in book for row in sheet.rows for cell in row]
    assert set(SPECIAL_NAMES) <= {cell.value for cell in cells}
    assert "f" not in {cell.data_type for cell in cells}
    report = Path("first/report.html").read_text("utf-8")
    report = report.split('id="plotly-source"')[0]
    assert "<b>" not in report and "<i>" not in report and "&lt;" in report
    assert report.count("<img") == report.count('src="data:image/') > 1


def test_select_joins_labels_by_name_and_signs_the_ranking():
    assert "Cross-validated accuracy: 1.000" in run_command(
        "select ill.csv --labels labels.csv -n 6 --permutations 2"
    )
    genes = read_table("ill-genes/genes.csv")
    assert set(genes.query("selected")["highest_in"]) == {"'=ill"}
    ranking = pd.read_csv("ill-genes/genes.rnk", sep="\t", header=None, keep_default_na=False)
    assert set(ranking[0][:6]) == set(SPECIAL_NAMES) and ranking[1].is_monotonic_decreasing


def make_counts(changed):
    """Four samples against four, at unequal depths, with repeated sample names."""
    rng = np.random.default_rng(0)
    means = rng.lognormal(5, 1, (4000, 1)) * rng.uniform(0.5, 2, 8)
    means[:changed, :4] *= 4
    means[changed : 2 * changed, 4:] *= 4
    values = rng.negative_binomial(15, 15 / (15 + means))
    return pd.DataFrame(values, columns=["ctl"] * 4 + ["trt"] * 4).rename(index="g{}".format)


def test_a_few_changed_genes_are_found_among_many_that_are_not():
    make_counts(120).to_csv("counts.csv")
    assert "trt" in run_command("bicluster counts.csv --out out")
    genes = read_table("out/genes.csv").query("bicluster >= 0")["gene"].str[1:].astype(int)
    assert (
        len(read_table("out/biclusters.csv")) == 2
        and (genes < 240).sum() > 220
        and len(genes) < 260
    )


@pytest.mark.parametrize("method", BICLUSTERERS)
def test_noise_is_called_noise_whatever_the_method(method):
    make_counts(0).to_csv("counts.csv")
    assert "No evidence of biclusters" in run_command(f"bicluster counts.csv --method {method}")
    assert Path("counts-biclusters/biclusters.gmt").read_text() == ""
    assert set(read_table("counts-biclusters/genes.csv")["bicluster"]) == {-1}


@pytest.mark.parametrize(
    ("value", "message"), [(0, "all zero"), (np.nan, "aside as gene annotation")]
)
def test_a_failed_sample_is_named(value, message):
    make_counts(0).assign(failed=value).to_csv("counts.csv")
    assert f"{message}: failed" in run_command("bicluster counts.csv", fails=value == 0)


@pytest.mark.parametrize("method", BICLUSTERERS)
def test_each_biclusterer_runs_on_a_named_set(method):
    run_command(f"bicluster yeast --method {method} {'-k 4' * (method != 'overlapping')} --out out")
    assert read_record("out")["estimator"] == BICLUSTERERS[method].__name__
    assert Path("out/biclusters.gmt").read_text().count("\n") == len(
        read_table("out/biclusters.csv")
    )


def test_the_options_offer_the_methods_that_exist():
    for command, methods in [(cli.bicluster, BICLUSTERERS), (cli.select, SELECTORS)]:
        assert [list(p.type.choices) for p in command.params if p.name == "method"] == [
            list(methods)
        ]


@pytest.mark.parametrize(
    ("line", "heading", "figure"),
    [
        ("", "Table I", "fig3.png"),
        ("--paper kbcgs --dataset dlbcl", "GreedyKBCGS", "accuracy_SVM.png"),
    ],
)
def test_reproduce_prints_the_table_and_saves_the_figures(line, heading, figure):
    output = run_command(f"reproduce {line} --out out")
    assert heading in output and "Conclusion: the paper's claim" in output and "%|" not in output
    captions = re.findall("<figcaption>(.*?)<", Path("out/report.html").read_text("utf-8"))
    assert len(set(captions)) == len(captions) > 1
    assert b"<svg" in Path("out", figure).with_suffix(".svg").read_bytes()
    assert Path("out", figure).read_bytes().startswith(b"\x89PNG")


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("bicluster yeest", "no file yeest, nor is it a data set"),
        ("bicluster labels.csv", "labels.csv: "),
        ("bicluster yeast -k 900", "more than the number of genes"),
        ("bicluster yeast --delta -1", "delta must be"),
        ("bicluster yeast --method scad --delta 1", "--delta"),
        ("bicluster ill.csv --max-values 10", "--max-values"),
        ("bicluster yeast --out ill.csv", "already exists"),
        ("bicluster yeast --out ill.csv/inside", "not a writable directory"),
        ("bicluster yeast --time hour", "--time hour matches no column"),
        ("select ill.csv", "--labels"),
        ("reproduce --dataset colon", "runs on yeast"),
    ],
)
def test_a_mistake_gets_one_line_and_leaves_nothing_behind(line, message):
    before = set(Path().iterdir())
    assert message in run_command(line, fails=True).splitlines()[-1]
    assert set(Path().iterdir()) == before


@real_files
@pytest.mark.parametrize(
    "name",
    [
        "GSE285754_series_matrix.txt.gz",
        "all_aml_train.gct",
        "spellman.cdt",
        "featureCounts.txt",
        "counts.rpkm.csv",
    ],
)
def test_real_files_bicluster_without_a_problem(name):
    run_command(f"bicluster '{SHARED / name}' --out out")
    assert read_record("out")["problems"] == []


@real_files
def test_real_leukemias_are_told_apart():
    run_command(
        f"select '{SHARED}/all_aml_train.gct' --labels '{SHARED}/all_aml_train.cls' --out out"
    )
    ours = read_table("out/accuracy.csv").query("selector == 'GreedyKBCGS' and n_genes == 50")
    assert ours["accuracy"].min() >= 0.9
