"""The content decides what is a sample or a gene; where it cannot, a suggestion must work."""

import ast
import re

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from kbcedu.analyses.inputs import load_input
from kbcedu.io import read_expression

rng = np.random.default_rng(1)
N = 120
GENES = [f"ENSG{i:011}" for i in range(N)]
SAMPLES = [f"{group}_{i}" for group in ("ctrl", "drug") for i in (1, 2, 3)]
MEANS = rng.lognormal(5, 2, (N, 1)) * rng.gamma(20, 1 / 20, (N, 6))
COUNTS = pd.DataFrame(rng.poisson(MEANS), GENES, SAMPLES)
LOGS, SCALED = np.log2(COUNTS + 1).round(3), (COUNTS / rng.uniform(0.8, 1.2, 6)).round(2)
TISSUES = SCALED.set_axis(["liver", "lung", "heart", "skin", "brain", "gut"], axis=1)
RATIOS = pd.DataFrame(rng.normal(size=(N, 6)).round(2), GENES, SAMPLES)


def add_columns(*parts):
    return pd.concat([pd.DataFrame(part, GENES) for part in parts], axis=1)


def add_row(X, name, values, first=False):
    parts = [X, pd.DataFrame([list(values)], [name], X.columns)]
    return pd.concat(parts[::-1] if first else parts)


@pytest.mark.parametrize(
    "X",
    [
        COUNTS.set_axis(["WKY_1", "WKY_2", "SHR_1", "SHR_2", "SD_1", "SD_2"], axis=1),
        RATIOS.set_axis(["WKY_1", "WKY_2", "SHR_1", "SHR_2", "SD_1", "SD_2"], axis=1),
        COUNTS.set_axis(["WKY", "SHR", "LEW", "BN", "F344", "SD"], axis=1),
        COUNTS.set_axis(["Total", "cytosol", "nucleus", "polysome", "monosome", "ER"], axis=1),
        LOGS.set_axis(["Reference", "heat", "cold", "salt", "acid", "dry"], axis=1),
        LOGS.set_axis(["start", "early", "mid", "late", "later", "end"], axis=1),
        LOGS.set_axis([f"{group}_{i}" for group in ("total", "IP") for i in "123"], axis=1),
        TISSUES.add_prefix("total RNA "),
        RATIOS.set_axis(["case", "control", "P1-FC", "mock", "input", "pool"], axis=1),
        add_row(COUNTS, "tdTomato", 2 * COUNTS.max()),
        add_row(COUNTS, "5S_rRNA", [0, 1] * 3, first=True),
        add_row(COUNTS, "ENSG9", [999] * 6).clip(upper=999),
    ],
)
def test_no_name_alone_removes_data(write_file, X):
    result = read_expression(write_file(X.to_csv()))
    pd.testing.assert_frame_equal(result, X.astype(float), check_names=False)


STATISTICS = {"log2FoldChange": RATIOS.ctrl_1, "pvalue": rng.random(N), "padj": rng.random(N)}
POSITIONS = {"start": rng.integers(1, 1e8, N), "end": rng.integers(1, 1e8, N)}
ANNOTATED = {
    "DESeq2": (add_columns({"baseMean": SCALED.mean(axis=1)}, STATISTICS, TISSUES), TISSUES),
    "positions": (add_columns(POSITIONS, TISSUES), TISSUES),
    "pooled reference": (add_columns({"ReferenceIntensity": LOGS.mean(axis=1) + 1}, LOGS), LOGS),
    "mean in German": (add_columns(LOGS, {"Mittelwert": LOGS.mean(axis=1).round(4)}), LOGS),
    "numbered contrasts": (
        add_columns(LOGS, {"log2FC_1": RATIOS.ctrl_1, "log2FC_2": RATIOS.ctrl_2}),
        LOGS,
    ),
    "peptide counts": (
        add_columns({"N.Sequences": rng.integers(1, 40, N)}, 1e4 * SCALED),
        1e4 * SCALED,
    ),
    "peptide counts that follow the level": (
        add_columns({"N.Sequences": LOGS.mean(axis=1).rank().round()}, 1e6 * SCALED),
        1e6 * SCALED,
    ),
    "means of groups, called by the groups": (
        add_columns(
            LOGS, {"ctrl": LOGS.iloc[:, :3].mean(axis=1), "drug": LOGS.iloc[:, 3:].mean(axis=1)}
        ),
        LOGS,
    ),
    "statistics beyond a p-value": (
        add_columns({"t": RATIOS.ctrl_1[::-1].to_numpy(), "P.Value": rng.random(N)}, RATIOS),
        RATIOS,
    ),
    "row of times": (add_row(LOGS, "time", [0, 2, 4, 8, 12, 24], first=True), LOGS),
    "row of ages": (add_row(COUNTS, "Age", [34, 55, 61, 47, 70, 29], first=True), COUNTS),
    "unassigned reads": (add_row(COUNTS, "<class 'str'>", 3 * COUNTS.max()), COUNTS),
    "999 for missing": (LOGS.mask(RATIOS > 1, 999), LOGS.mask(RATIOS > 1)),
    "flagged proteins": (LOGS.assign(Reverse=["+"] * 3 + [""] * (N - 3)), LOGS[3:]),
}


@pytest.mark.parametrize("name", ANNOTATED)
def test_annotation_is_set_aside_and_reported(write_file, name):
    table, expected = ANNOTATED[name]
    X = read_expression(write_file(table.to_csv()))
    pd.testing.assert_frame_equal(X, expected.astype(float), check_names=False)
    assert len(X.attrs["notes"]) > 1


@pytest.mark.parametrize(
    "templates",
    [
        ["{} Spectral Count", "{} Intensity", "{} MaxLFQ Intensity"],
        ["Peptides {}", "Sequence coverage {} [%]", "Intensity {}", "LFQ intensity {}"],
        ["Abundance: {}", "Abundances (Normalized): {}"],
        ["{}_FPKM", "{}_conf_lo"],
        ["raw.{}", "norm.{}"],
        ["{}", "{}_TPM"],
    ],
)
def test_each_suggested_pattern_gives_one_unit(write_file, templates):
    parts = [SCALED.rename(columns=template.format) for template in templates]
    path = write_file(add_columns(*parts).to_csv())
    with pytest.raises(ValueError, match="units") as error:
        read_expression(path)
    patterns = map(ast.literal_eval, re.findall(r"`columns=(.*?)`", str(error.value)))
    results = [list(read_expression(path, columns=pattern)) for pattern in patterns]
    assert results == [list(part) for part in parts]


def melt_logs():
    return LOGS.rename_axis("gene").reset_index().melt("gene", var_name="sample")


def test_repeated_rows_of_a_long_table_are_not_averaged_unasked(write_file):
    path = write_file(pd.concat([melt_logs()] * 2).to_csv(index=False))
    with pytest.raises(ValueError, match="repeated rows to average"):
        read_expression(path)
    np.testing.assert_allclose(read_expression(path, columns="value"), LOGS)


@pytest.mark.parametrize("in_two_columns", [False, True])
def test_a_long_table_may_number_its_samples(write_file, in_two_columns):
    rows = melt_logs()
    keys = rows.pop("sample")
    keys = (
        {"diet": keys.str[:4], "mouse": keys.str[-1]}
        if in_two_columns
        else {"mouse": keys.factorize()[0]}
    )
    X = read_expression(write_file(rows.assign(**keys).to_csv(index=False)))
    np.testing.assert_array_equal(X, LOGS)


@pytest.mark.parametrize(
    "frame",
    [
        LOGS.reset_index(names="gene").set_axis(range(2 * N, 0, -2)),
        LOGS.set_axis(pd.MultiIndex.from_arrays([GENES, range(N)])),
        add_columns({"Length": rng.integers(300, 9000, N)}, LOGS),
        melt_logs(),
    ],
)
def test_a_frame_is_read_as_its_file_would_be(frame):
    pd.testing.assert_frame_equal(load_input(frame).X, LOGS, check_names=False)


def test_clinical_columns_before_the_genes_are_no_genes(write_file):
    clinical = {
        "bmi": rng.normal(27, 3, 6),
        "os_months": rng.uniform(1, 90, 6),
        "event": [0, 1] * 3,
    }
    path = write_file(pd.DataFrame(clinical, SAMPLES).join(LOGS.T).to_csv(index_label="patient"))
    assert read_expression(path, samples_in_rows=True).index.tolist() == GENES


def format_gct(X):
    return "#1.2\n{}\t{}\n".format(*X.shape) + X.reset_index(names="Name").set_index(
        X.index
    ).to_csv(sep="\t", index_label="id")


LAYOUTS = {
    "csv": lambda X: X.to_csv(),
    "R": lambda X: X.to_csv(sep=" ", index_label=False, na_rep="NA"),
    "European": lambda X: X.to_csv(sep=";", decimal=",", index_label="gene"),
    "title and annotation": lambda X: "Table 1\n\n" + X.assign(note="a, b").to_csv(sep="\t"),
    "gct": format_gct,
    "long": lambda X: X.reset_index(names="gene").melt("gene", var_name="sample").to_csv(),
    "transposed": lambda X: X.T.to_csv(index_label="sample"),
}


@settings(derandomize=True, deadline=None, max_examples=150)
@given(
    layout=st.sampled_from(list(LAYOUTS)),
    shape=st.tuples(st.integers(6, 80), st.integers(3, 12)),
    kind=st.sampled_from(["counts", "logs", "ratios"]),
    has_series=st.booleans(),
    seed=st.integers(0, 10**6),
)
def test_a_random_table_round_trips(tmp_path_factory, layout, shape, kind, has_series, seed):
    rng = np.random.default_rng(seed)
    logs = rng.normal(rng.normal(8, 2, (shape[0], 1)), 0.5, shape)
    values = {"counts": np.round(2**logs), "logs": logs, "ratios": rng.normal(size=shape)}[kind]
    values[rng.random(shape) < 0.03] = np.nan
    samples = [f"s{i}" if has_series else "kz" + chr(97 + i) for i in range(shape[1])]
    X = pd.DataFrame(values, [f"Zq{i}" for i in range(shape[0])], samples)
    path = tmp_path_factory.getbasetemp() / "random.txt"
    path.write_text(LAYOUTS[layout](X))
    is_transposed = layout == "transposed"
    is_doubtful = is_transposed or shape[0] < shape[1]
    result = read_expression(
        path, samples_in_rows=is_transposed if is_doubtful and layout != "long" else None
    )
    pd.testing.assert_frame_equal(result, X, check_names=False, check_exact=True)


def test_one_code_for_missing_is_found_in_a_long_file(write_file):
    X = pd.concat([LOGS] * 20, ignore_index=True).rename(index="g{}".format)
    X.iloc[1001, 2] = -999
    assert read_expression(write_file(X.to_csv())).isna().sum().sum() == 1


def test_the_result_can_be_edited(write_file):
    X = read_expression(write_file(LOGS.to_csv()))
    X.iloc[0, 0] = -1
    assert X.min(axis=None) == -1


def test_values_may_follow_many_columns_of_text(write_file):
    notes = {f"note {a}{b}": "x" for a in "abcdefghij" for b in "abcdefghij"}
    X = read_expression(write_file(add_columns(notes, LOGS).to_csv()))
    pd.testing.assert_frame_equal(X, LOGS, check_names=False)


def test_a_sparse_sample_is_no_sum_of_the_others(write_file):
    X = COUNTS.assign(blank=COUNTS["ctrl_1"] + 1).mul(np.arange(N) < 2, axis=0)
    assert read_expression(write_file(X.to_csv())).shape == X.shape
