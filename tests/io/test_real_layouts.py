"""Tables laid out as public sources and common programs write them, with invented values."""

import numpy as np
import pandas as pd
import pytest
from scipy.io import savemat
from scipy.sparse import csr_matrix

from kbcedu.analyses.inputs import get_classes, load_input
from kbcedu.io import read_expression, read_labels

rng = np.random.default_rng(0)
N = 60
GENES, SAMPLES = [f"Zq{i}" for i in range(N)], [f"s{i}" for i in range(1, 9)]
COUNTS = pd.DataFrame(rng.poisson(rng.lognormal(4, 2, (N, 1)), (N, 8)), GENES, SAMPLES)
LOGS = (np.log2(COUNTS + 1) + rng.normal(0, 0.1, (N, 8))).round(3)
RATIOS = pd.DataFrame(rng.normal(0, 0.4, (N, 8)).round(3), GENES, SAMPLES)
WORDS = ["liver", "lung", "heart", "skin", "brain", "gut", "bone", "eye"]
CLASSES = ["calm"] * 4 + ["heat"] * 4
NUMBERS = rng.choice(10**6, N, replace=False)
PROSE = [f"made-up protein {i}" for i in range(N)]


def format_table(X, before=None, after=None, corner="gene", sep=","):
    """X as text, with more columns on either side; `corner` None leaves out the index."""
    parts = [pd.DataFrame(before, X.index), X, pd.DataFrame(after, X.index)]
    whole = pd.concat(parts, axis=1).rename_axis(corner)
    return whole.to_csv(sep=sep, index=corner is not None)


def interleave_columns(X, name, values):
    parts = [part for s in X for part in (X[s], pd.Series(values(), X.index, name=name.format(s)))]
    return pd.concat(parts, axis=1)


def name_by_tissue(X):
    return X.set_axis(WORDS, axis=1)


def melt_matrix(X, **more):
    rows = X.rename_axis("gene").reset_index().melt("gene", var_name="sample", value_name="level")
    return rows.assign(**{name: rows["sample"].map(of) for name, of in more.items()})


CODES = rng.choice(["Positive", "Negative", "Endogenous"], N)
CHROMOSOMES = rng.choice(["1", "2", "17", "X"], N)
READ = {
    "a class of probes first": (
        format_table(COUNTS, {"Code": CODES, "Name": GENES}, corner=None),
        COUNTS,
    ),
    "IDs and positions among log ratios": (
        format_table(RATIOS, {"Link": NUMBERS, "Where": CHROMOSOMES, "From": NUMBERS[::-1]}),
        RATIOS,
    ),
    "IDs among counts": (
        format_table(name_by_tissue(COUNTS), {"Link": NUMBERS}),
        name_by_tissue(COUNTS),
    ),
    "scores after counts": (
        format_table(
            COUNTS, after={"p": rng.random(N).round(4), "shift": rng.normal(size=N).round(2)}
        ),
        COUNTS,
    ),
    "flags after logs": (format_table(LOGS, after={"secreted": rng.integers(0, 2, N)}), LOGS),
    "numbers and words in one annotation": (
        format_table(RATIOS, {"band": rng.choice(["0", "0", "4_12.5_cM"], N)}),
        RATIOS,
    ),
    "more annotation than samples": (
        format_table(LOGS[SAMPLES[:3]], {name: rng.permutation(NUMBERS) for name in "abcd"}),
        LOGS[SAMPLES[:3]],
    ),
    "calls between numbered samples": (
        format_table(
            interleave_columns(COUNTS.set_axis(list("12345678"), axis=1), "call", lambda: "P"),
            {"Gene Description": PROSE, "Gene Accession Number": GENES},
            corner=None,
        ),
        COUNTS.set_axis(list("12345678"), axis=1),
    ),
    "detection p-values between samples": (
        format_table(interleave_columns(LOGS, "{}.Detection Pval", lambda: rng.random(N).round(3))),
        LOGS,
    ),
    "a corner that says sample": (format_table(LOGS, corner="sample"), LOGS),
    "a shallow sample at the end": (
        format_table(shallow := name_by_tissue(COUNTS).assign(eye=rng.binomial(COUNTS.s8, 0.02))),
        shallow,
    ),
    "a failed sample at the end": (
        format_table(failed := name_by_tissue(COUNTS).assign(eye=0)),
        failed,
    ),
    "a reference of zeros first": (
        format_table(zero := name_by_tissue(RATIOS).assign(liver=0)),
        zero,
    ),
    "a strong response last": (
        format_table(up := name_by_tissue(RATIOS).assign(eye=RATIOS.s8 * 4 + 1)),
        up,
    ),
    "groups that are called as units are": (
        format_table(
            groups := COUNTS.set_axis(
                [f"{a}_{i}" for a in ("norm", "tumour") for i in "1234"], axis=1
            )
        ),
        groups,
    ),
    "a row of classes last": (format_table(LOGS) + f"kind,{','.join(CLASSES)}\n", LOGS),
    "no header": (
        COUNTS.to_csv(sep="\t", header=False) + "__no_feature" + "\t9" * 8 + "\n",
        COUNTS.set_axis([f"column {i}" for i in range(2, 10)], axis=1),
    ),
    "a CDT of minutes": (
        "GID\tORF\tNAME\tGWEIGHT\t0\t60\t15\nEWEIGHT\t\t\t\t1\t1\t1\n"
        + "".join(f"GENE{i}X\t{g}\tx\t1\t1\t2\t{i}\n" for i, g in enumerate(GENES)),
        pd.DataFrame({"0": 1, "60": 2, "15": range(N)}, GENES),
    ),
    "samples in rows, unannounced": (
        format_table(COUNTS.T, after={"class": CLASSES}, corner="ID"),
        COUNTS,
    ),
    "samples in rows, numbered": (
        format_table(LOGS.T.set_axis(range(84, 92)), {"type": CLASSES}, corner="samples"),
        LOGS.set_axis(list(map(str, range(84, 92))), axis=1),
    ),
    "no header, and numbers for IDs": (
        COUNTS.set_axis(NUMBERS).to_csv(header=False),
        pd.DataFrame(COUNTS.to_numpy(), NUMBERS.astype(str), [f"column {i}" for i in range(2, 10)]),
    ),
    "means of groups": (
        format_table(LOGS, after={"calm mean": LOGS.iloc[:, :4].mean(axis=1)}),
        LOGS,
    ),
    "clinical data before the genes": (
        format_table(LOGS.T, {"weight": RATIOS.iloc[0] + 70, "class": CLASSES}, corner="patient"),
        LOGS,
    ),
    "edgeR's statistics before the samples": (
        format_table(
            LOGS,
            {
                "logFC": RATIOS.s1,
                "logCPM": LOGS.mean(axis=1) + 2,
                "LR": 40 * RATIOS.s1**2,
                "PValue": 0.5,
            },
        ),
        LOGS,
    ),
    "groups called hi and lo": (
        format_table(
            sorts := COUNTS.set_axis([f"{a}_{i}" for a in ("hi", "lo") for i in "1234"], axis=1)
        ),
        sorts,
    ),
    "groups called as units are, in one unit": (
        format_table(groups.add_suffix("_TPM")),
        groups.add_suffix("_TPM"),
    ),
    "a first sample of zeros, called 0": (
        format_table(start := RATIOS.assign(s1=0).set_axis(["0", *WORDS[1:]], axis=1)),
        start,
    ),
    "samples called by their classes, one of them unlike the rest": (
        format_table(
            noisy := COUNTS.assign(s8=COUNTS.s8.to_numpy()[::-1]).set_axis(CLASSES, axis=1)
        ),
        noisy,
    ),
    "a sample in the middle that is unlike the rest": (
        format_table(odd := name_by_tissue(COUNTS).assign(skin=COUNTS.s4.to_numpy()[::-1])),
        odd,
    ),
    "an unnamed row of class codes": (
        format_table(pd.concat([pd.DataFrame([[0, 1] * 4], [""], SAMPLES), LOGS])),
        LOGS,
    ),
    "row numbers with gaps before padded IDs": (
        format_table(LOGS.set_axis(NUMBERS), {"GID": [f"{g}  " for g in GENES]}, corner="#"),
        LOGS,
    ),
    "annotation that ends early after the samples": (
        format_table(COUNTS, after={"note": "x", "EC": ["1.1.1.1"] + [""] * (N - 1)}).replace(
            ",\n", "\n"
        ),
        COUNTS,
    ),
    "punctuation around some names": (
        format_table(
            marked := COUNTS.set_axis([f"{a}{i}" for a in ("-Fe", "Fe") for i in "1234"], axis=1)
        ),
        marked,
    ),
    "Orange's classes of genes": (
        "\t".join([*SAMPLES, "function", "gene"])
        + "\n"
        + "c\t" * 8
        + "d\tstring\n"
        + "\t" * 8
        + "class\tmeta\n"
        + format_table(
            RATIOS, after={"function": CODES, "gene": GENES}, corner=None, sep="\t"
        ).partition("\n")[2],
        RATIOS,
    ),
    "three decimals beside small whole numbers": (
        pd.concat(
            [pd.Series(np.arange(N) % 22 + 1, GENES, name="chr"), (fixed := LOGS[SAMPLES[:3]] + 2)],
            axis=1,
        ).to_csv(float_format="%.3f"),
        fixed,
    ),
    "a long table": (melt_matrix(COUNTS, minute=lambda s: 10 * int(s[1])).to_csv(), COUNTS),
}


@pytest.mark.parametrize("layout", READ)
def test_a_layout_gives_its_matrix(write_file, layout):
    text, expected = READ[layout]
    X = read_expression(write_file(text))
    pd.testing.assert_frame_equal(X, expected.astype(float), check_names=False)


LFQ = COUNTS.add_prefix("LFQ intensity ")
REFUSED = {
    r"units.*'LFQ intensity \*'": (
        format_table(LFQ, {"Peptides": COUNTS.s1 // 9, **(2 * COUNTS).add_prefix("Intensity ")}),
        {"columns": "LFQ intensity *"},
        (N, 8),
    ),
    r"units.*'\*_FPKM'": (
        format_table(COUNTS, after=(COUNTS / 7).round(2).add_suffix("_FPKM")),
        {"columns": ["s?"]},
        (N, 8),
    ),
    r"units.*'\* Spectral Count'.*'\* Intensity'": (
        format_table(
            (COUNTS // 9).add_suffix(" Spectral Count"), after=COUNTS.add_suffix(" Intensity")
        ),
        {"columns": "* Intensity"},
        (N, 8),
    ),
    r"units.*'\* raw_counts'.*'\* RPKM'": (
        f"Hybridization REF,{','.join(np.repeat(SAMPLES, 2))}\ngene{',raw_counts,RPKM' * 8}\n"
        + interleave_columns(COUNTS, "{}x", lambda: LOGS.s1).to_csv(header=False),
        {"columns": "* RPKM"},
        (N, 8),
    ),
    r"units.*'\*_count'": (
        format_table(COUNTS.add_suffix("_count"), after=(3 * COUNTS).add_suffix("_count_variance")),
        {"columns": "*_count"},
        (N, 8),
    ),
    "long table.*'Assay' and 'Name'.*Ct": (
        pd.concat([melt_matrix(LOGS)] * 2)
        .set_axis(["Assay", "Name", "Ct"], axis=1)
        .to_csv(index=False),
        {"columns": "Ct"},
        (N, 8),
    ),
    "one sample in several units.*columns": (
        format_table(COUNTS[SAMPLES[:3]].set_axis(["expected_count", "TPM", "FPKM"], axis=1)),
        {"columns": "TPM"},
        (N, 1),
    ),
    "STAR's table of one sample": (
        "N_unmapped\t9\t9\t9\n" + COUNTS[SAMPLES[:3]].to_csv(sep="\t", header=False),
        {"header": False, "columns": "column 2"},
        (N, 1),
    ),
    "long table.*columns.*level.*error": (
        melt_matrix(COUNTS).assign(error=rng.random(8 * N)).to_csv(index=False),
        {"columns": "level"},
        (N, 8),
    ),
    "most IDs repeat.*id_column": (
        format_table(COUNTS, {"Code": CODES}, corner=None),
        {"id_column": "code"},
        (N, 8),
    ),
    "may be samples.*samples_in_rows=True": (
        format_table(RATIOS.T, corner="sample"),
        {"samples_in_rows": True},
        (N, 8),
    ),
    "may be samples.*samples_in_rows=False": (
        format_table(COUNTS.T, corner=""),
        {"samples_in_rows": False},
        (8, N),
    ),
    "may be values or sample names.*header": (
        "Mouse,9,2,5\nMYC,4,5,6\n",
        {"header": True},
        (1, 3),
    ),
    "'low'.*missing": ("gene,a,b\nx,low,1\ny,2,3\nz,4,5\n", {"missing": "low"}, (3, 2)),
    "thousands mark.*decimal": ("gene\ta\tb\nx\t1,234\t5\n", {"decimal": ","}, (1, 2)),
    "no name.*'!column 3'": (
        "gene,a,,c\nx,1,2,3\n",
        {"columns": "!column 3"},
        (1, 2),
    ),
}


@pytest.mark.parametrize("cause", REFUSED)
def test_a_refusal_names_the_option_that_gets_past_it(write_file, cause):
    text, options, shape = REFUSED[cause]
    with pytest.raises(ValueError, match=cause):
        read_expression(write_file(text))
    assert read_expression(write_file(text), **options).shape == shape


def test_an_empty_column_beside_the_samples_is_reported(write_file):
    X = read_expression(write_file(format_table(name_by_tissue(LOGS).assign(eye=np.nan))))
    assert X.shape == (N, 7) and "eye" in X.attrs["notes"][-1]


def test_options_override_the_content(write_file):
    path = write_file(format_table(COUNTS, {"Link": [f"0{n}" for n in NUMBERS]}))
    X = read_expression(path, id_column="Link", columns=["s[1-3]", "s8", "!s2"])
    assert (X.index[0], list(X)) == (f"0{NUMBERS[0]}", ["s1", "s3", "s8"])
    for option in ("id_column", "columns"):
        with pytest.raises(ValueError, match="'x'.*gene, Link, s1"):
            read_expression(path, **{option: "x"})


@pytest.mark.parametrize("X", [COUNTS, LOGS])
def test_genes_that_look_like_keywords_are_kept(write_file, X):
    genes = ["IDS", "ACCS", "TP53", "AID", "CLONE"]
    X = X[:5].set_axis(genes)
    assert (
        list(
            read_expression(
                write_file(format_table(X.T, corner="sample")), samples_in_rows=True
            ).index
        )
        == genes
    )
    assert list(read_expression(write_file(format_table(X))).index) == genes


@pytest.mark.parametrize("X", [COUNTS, LOGS])
def test_the_label_column_is_never_a_gene(write_file, X):
    path = write_file(format_table(X.T, after={"relapse": [0, 1] * 4}, corner="sample"))
    for options in ({"labels": path}, {}):
        data = load_input(path, label_column="relapse", **options)
        assert (list(data.X.index), list(get_classes(data))) == (GENES, ["0", "1"] * 4)
    assert list(read_expression(path, samples_in_rows=True).index) == GENES


def format_sheet(names=SAMPLES, **columns):
    return pd.DataFrame({"sample": names, "group": CLASSES, **columns}).to_csv(index=False)


@pytest.mark.parametrize(
    ("in_matrix", "in_sheet"),
    [
        ("X6h.{}", "6h-{}"),
        ("/data/{}/accepted_hits.bam", "{}"),
        ("{}Aligned.sortedByCoord.out.bam", "{}"),
        ("COH-AB-{}-01A", "COH-AB-{}"),
        ("COH.AB.{}.01A", "COH-AB-{}"),
        ("{}", "{}.CEL.gz"),
    ],
)
def test_names_that_differ_in_one_way_are_matched(write_file, in_matrix, in_sheet):
    labels = write_file(format_sheet([in_sheet.format(s) for s in SAMPLES]), "sheet.csv")
    data = load_input(
        write_file(format_table(COUNTS.rename(columns=in_matrix.format).iloc[:, ::-1])),
        labels=labels,
    )
    assert list(get_classes(data)) == CLASSES[::-1]
    assert any(note.startswith("Matched 8") for note in [str(m) for m in data.messages])


def test_two_samples_of_one_patient_are_not_matched(write_file):
    X = COUNTS.set_axis([f"P-{s}-{kind}" for s in SAMPLES[:4] for kind in ("01", "11")], axis=1)
    path, labels = (
        write_file(format_table(X)),
        write_file(format_sheet([f"P-{s}" for s in SAMPLES]), "sheet.csv"),
    )
    with pytest.raises(ValueError, match="one to one.*columns"):
        load_input(path, labels=labels)
    assert load_input(path, labels=labels, columns="*-01").X.shape == (N, 4)


def test_a_sheet_settles_the_samples_and_their_direction(write_file):
    labels = write_file(format_sheet(minute=range(8), line=["wt", "ko"] * 4), "sheet.csv")
    for text in (format_table(RATIOS.T, corner=""), format_table(RATIOS, after={"s9": RATIOS.s1})):
        data = load_input(write_file(text), labels=labels)
        pd.testing.assert_frame_equal(data.X, RATIOS, check_names=False)
        assert data.samples["minute"].tolist() == list(range(8))
    assert "that the sheet lacks: s9" in [str(m) for m in data.messages][-1]


def test_a_sheet_may_repeat_columns_of_a_table_with_samples_in_rows(write_file):
    facts = {"group": [0, 1] * 4, "age": range(30, 38)}
    path = write_file(format_table(RATIOS.T, facts, corner="sample"))
    for text in (format_sheet(**facts), path.read_text()):
        data = load_input(path, labels=write_file(text, "sheet.csv"), label_column="group")
        assert (list(data.X.index), list(get_classes(data))) == (GENES, ["0", "1"] * 4)


def test_a_mistyped_name_loses_no_sample(write_file):
    path, labels = (
        write_file(format_table(COUNTS)),
        write_file(format_sheet().replace("s3", "t3"), "sheet.csv"),
    )
    with pytest.raises(ValueError, match="lacks: s3.*not in the matrix: t3.*'!s3'"):
        load_input(path, labels=labels)
    assert load_input(path, labels=labels, columns="!s3").X.shape == (N, 7)


def test_a_sheet_may_run_across_and_need_not_have_a_label_column(write_file):
    design = pd.DataFrame({"line": ["wt", "ko"] * 4, "stress": CLASSES}, SAMPLES)
    path, labels = (
        write_file(format_table(COUNTS)),
        write_file(format_table(design.T, corner="Design"), "sheet.csv"),
    )
    assert list(get_classes(load_input(path, labels=labels, label_column="stress"))) == CLASSES
    data = load_input(path, labels=labels)
    pd.testing.assert_frame_equal(data.samples, design, check_names=False)
    with pytest.raises(ValueError, match="label_column.*line, stress"):
        get_classes(data)


def test_samples_with_no_label_are_left_out_and_listed(write_file):
    text = format_sheet().replace("s2,calm", "s2,NA").replace("s7,heat", "s7,")
    path, labels = write_file(format_table(COUNTS)), write_file(text, "sheet.csv")
    data, y = load_input(path, labels=labels), read_labels(labels, SAMPLES)
    assert list(data.X) == list(y.index) == ["s1", "s3", "s4", "s5", "s6", "s8"]
    assert (
        [str(m) for m in data.messages][-1]
        == y.attrs["notes"][0]
        == "Left out 2 sample(s) with no label: s2, s7"
    )
    assert load_input(path, labels=labels, keep_unlabelled=True).X.shape == (N, 8)


def test_either_reading_of_a_cls_file_can_be_chosen(write_file):
    path = write_file("2 2 1\n# heat calm\n1 0\n")
    assert read_labels(path, column="by-order").tolist() == ["heat", "calm"]
    assert read_labels(path, column="by-number").tolist() == ["calm", "heat"]


def test_annotation_travels_and_is_joined_by_id(write_file):
    ids = [f"ENSG{n:011}" for n in NUMBERS]
    X = COUNTS.set_axis([f"{name}.7" for name in ids])
    more = pd.DataFrame({"hgnc_symbol": GENES, "ensembl": ids, "size": NUMBERS})[:4:-1]
    annotation = write_file(more.to_csv(index=False), "genes.csv")
    genes = load_input(
        write_file(format_table(X, {"Gene Title": PROSE})), annotation=annotation
    ).genes
    assert genes.iloc[5].to_dict() == {"symbol": "Zq5", "size": NUMBERS[5], "description": PROSE[5]}
    assert genes["symbol"].count() == N - 5


def test_a_series_matrix_describes_its_samples_and_serves_as_a_sheet(write_file):
    head = (
        '!Series_title\t"x"\n!Sample_title\t"s1"\t"s2"\n!Sample_geo_accession\t"GSM1"\t"GSM2"\n'
        '!Sample_characteristics_ch1\t"age: 3"\t"state: well"\n'
        '!Sample_characteristics_ch1\t"state: ill"\t"age: 40"\n!series_matrix_table_begin\n'
        '"ID_REF"\t"GSM1"\t"GSM2"\n{}!series_matrix_table_end\n'
    )
    data = load_input(write_file(head.format("1\t2\t3\n2\t4\t5\n")), label_column="state")
    assert data.samples.loc["GSM2"].to_dict() == {"title": "s2", "age": 40, "state": "well"}
    labels = write_file(head.format(""), "series.txt")
    data = load_input(
        write_file(format_table(COUNTS[["s2", "s1"]])), labels=labels, label_column="state"
    )
    assert get_classes(data).to_dict() == {"s2": "well", "s1": "ill"}


def test_gct_keeps_its_symbols_and_sample_rows(write_file):
    data = load_input(
        write_file(
            "#1.3\n2\t2\t1\t1\nid\tDescription\ta\tb\ndose\tna\t1\t5\nx\tTP53\t1\t2\ny\tMYC\t3\t4\n"
        )
    )
    assert (list(data.genes["symbol"]), list(data.samples["dose"])) == (["TP53", "MYC"], [1, 5])


def test_benchmark_formats_hold_their_own_classes(write_file, tmp_path):
    attributes = "".join(f"@ATTRIBUTE '{gene}' REAL\n" for gene in GENES)
    rows = LOGS.T.assign(kind=[f"'{c}'" for c in CLASSES]).to_csv(header=False, index=False)
    arff = write_file(
        f"% toy\n@RELATION x\n{attributes}@ATTRIBUTE kind {{calm,heat}}\n@DATA\n{rows}"
    )
    codes = np.repeat([1, 2], 4)
    savemat(apart := tmp_path / "apart.mat", {"X": LOGS.T.to_numpy(), "Y": codes[:, None]})
    savemat(joined := tmp_path / "joined.mat", {"data": np.c_[codes, LOGS.T]})
    for path, classes in ((arff, CLASSES), (apart, list("11112222")), (joined, list("11112222"))):
        X = read_expression(path)
        np.testing.assert_array_equal(X, LOGS)
        assert list(read_labels(path, X.columns)) == list(get_classes(load_input(path))) == classes


def test_h5ad_keeps_its_tables_and_offers_its_layers(tmp_path):
    anndata = pytest.importorskip("anndata")
    counts = csr_matrix(COUNTS.T.assign(Zq0=0).to_numpy(np.float32))
    obs, var = (
        pd.DataFrame({"state": CLASSES}, SAMPLES),
        pd.DataFrame({"feature_name": GENES[::-1]}, GENES),
    )
    anndata.AnnData(LOGS.T.to_numpy(), obs, var, layers={"counts": counts}).write_h5ad(
        path := tmp_path / "x.h5ad"
    )
    data = load_input(path, label_column="state")
    assert (list(get_classes(data)), list(data.genes["symbol"])) == (CLASSES, GENES[::-1])
    with pytest.raises(ValueError, match="layer=.y..*X, counts"):
        read_expression(path, layer="y")
    pd.testing.assert_frame_equal(
        read_expression(path, layer="counts")[1:], COUNTS[1:].astype(float), check_names=False
    )


@pytest.mark.filterwarnings("ignore::PendingDeprecationWarning")
def test_an_h5ad_file_of_the_oldest_layout_is_read(tmp_path):
    pytest.importorskip("anndata")
    import h5py

    with h5py.File(path := tmp_path / "old.h5ad", "w") as file:
        file["X"] = LOGS.T.to_numpy()
        for part, names in (("obs", SAMPLES), ("var", GENES)):
            file[part] = np.array([(name,) for name in names], [("index", "S8")])
    pd.testing.assert_frame_equal(read_expression(path), LOGS, check_names=False)


def test_real_sheets_and_annotation(real_files):
    data = load_input(
        real_files / "fission_counts.csv.gz",
        labels=real_files / "fission_samples.csv",
        annotation=real_files / "fission_genes.csv.gz",
    )
    assert (data.X.shape, data.samples["minute"].max()) == ((7039, 36), 180)
    assert data.genes.loc["SPAC212.11", "symbol"] == "tlh1"
    data = load_input(
        real_files / "airway_rawcounts.csv.gz",
        labels=real_files / "airway_metadata.csv",
        label_column="dex",
    )
    assert (data.X.shape, list(get_classes(data)[:2])) == ((64102, 8), ["control", "treated"])


@pytest.mark.parametrize(
    "titles", ["", "Code Class,Name,Accession,\n", "Code Class,Name,Accession,9,8,7,6,5,4,3,2\n"]
)
def test_an_ncounter_export_is_read_by_its_layout(write_file, titles):
    top = (
        f"File Attributes\nFile name,,,{','.join(SAMPLES)}\nOwner\nFile Version,,{',1.6' * 8}\n\n"
        f"Lane ID,,,1,2,3,4,5,6,7,8\nReporter Counts\n{titles}"
    )
    rows = format_table(COUNTS, {"Code": CODES, "Name": GENES, "Accession": NUMBERS}, corner=None)
    data = load_input(write_file(top + rows.partition("\n")[2]))
    pd.testing.assert_frame_equal(data.X, COUNTS.astype(float), check_names=False)


def test_the_wells_of_a_qpcr_export_are_averaged(write_file):
    wells = pd.concat([melt_matrix(LOGS + shift) for shift in (-1, 1)])
    wells.columns = ["Target Name", "Sample Name", "CT"]
    wells.insert(0, "Well", [f"A{i}" for i in range(len(wells))])
    wells = wells.assign(Task="UNKNOWN", Quality=rng.random(len(wells)))
    path = write_file(f"Block Type,384\n\n{wells.to_csv(index=False)}\nAnalysis Type,Singleplex\n")
    with pytest.raises(ValueError, match="long table.*CT.*Quality"):
        read_expression(path)
    X = read_expression(path, columns="CT")
    pd.testing.assert_frame_equal(X, LOGS, check_names=False)


def test_a_table_of_statistics_alone_has_no_samples(write_file):
    results = RATIOS.iloc[:, :6].set_axis(
        ["baseMean", "log2FoldChange", "lfcSE", "stat", "pvalue", "padj"], axis=1
    )
    with pytest.raises(ValueError, match="only text and annotation"):
        read_expression(write_file(format_table(results)))


@pytest.mark.parametrize(
    "top", ["#Sample Identifier,Kind\n#STRING,STRING\n{}\n", "#{}\n#text,text\n"]
)
def test_a_comment_is_the_header_of_a_sheet_only_if_there_is_no_other(write_file, top):
    header, _, rows = format_sheet().partition("\n")
    labels = read_labels(write_file(top.format(header) + rows), SAMPLES, column="group")
    assert (list(labels), labels.attrs["notes"]) == (CLASSES, [])


def test_a_quoted_separator_hides_no_short_row(write_file):
    with pytest.raises(ValueError, match="row 3 ends after 2 of 3"):
        read_expression(write_file('gene,a,b\n"x,y",1,2\nz,3\nw,4,5\n'))


def test_a_cls_file_goes_by_position_where_samples_are_named_by_class(write_file):
    labels = write_file("8 2 1\n# calm heat\n0 0 0 0 1 1 1 1\n", "classes.cls")
    data = load_input(write_file(format_table(COUNTS.set_axis(CLASSES, axis=1))), labels=labels)
    assert (data.X.shape, list(get_classes(data))) == ((N, 8), CLASSES)
