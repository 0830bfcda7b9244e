import bz2
import csv
import gzip
import io
import lzma
import subprocess
import sys

import numpy as np
import openpyxl
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from kbcedu.io import read_expression, read_labels

CLEAN = "gene,a,b,c\n007,1.5,2,-3\n1e5,4,,6.25\nNA,7,8,1200.5\n"
TABS = CLEAN.replace(",", "\t")
GENES, SAMPLES = ["007", "1e5", "NA"], ["a", "b", "c"]
VALUES = [[1.5, 2, -3], [4, np.nan, 6.25], [7, 8, 1200.5]]
ROWS = [["gene", *SAMPLES], ["007", 1.5, 2, -3], ["1e5", 4, None, 6.25], ["NA", 7, 8, 1200.5]]


def add_annotation(header, cells, at=1, separator="\t"):
    """The clean table with more columns; {} in `cells` becomes the row's number."""
    rows = [line.split(",") for line in CLEAN.splitlines()]
    for number, row in enumerate(rows):
        row[at:at] = (cells.replace("{}", str(number)) if number else header).split("|")
    return "".join(separator.join(row) + "\n" for row in rows)


def insert_below_header(text, line):
    return text.replace("\n", f"\n{line}\n", 1)


def build_workbook(**sheets):
    book = openpyxl.Workbook()
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    book.save(content := io.BytesIO())
    return content.getvalue()


def build_series(table, rows=3):
    return (
        f'!Series_title\t"x"\n\n!Sample_data_row_count\t"{rows}"\t"{rows}"\n'
        f"!series_matrix_table_begin\n{table}!series_matrix_table_end\n"
    )


def assert_clean(X):
    assert (X.index.tolist(), X.columns.tolist()) == (GENES, SAMPLES)
    np.testing.assert_array_equal(X.to_numpy(), np.array(VALUES), strict=True)


GCT = "#1.2\n3\t3\n" + add_annotation("Description", "{}")
SAME = {
    "commas": CLEAN,
    "tabs": TABS,
    "bars": CLEAN.replace(",", "|"),
    "decimal commas": CLEAN.replace(",", ";").replace(".", ","),
    "decimal commas and tabs": TABS.replace(".", ","),
    "thousands commas": TABS.replace("1200", "1,200"),
    "thousands spaces": TABS.replace("1200", "1\xa0200"),
    "thousands points": CLEAN.replace(",", ";").replace(".", ",").replace("1200", "1.200"),
    "aligned": "gene   a   b     c\n007  1.5   2    -3\n1e5    4  NA  6.25\nNA 7 8 1200.5\n",
    "write.table": '"a" "b" "c"\n"007" 1.5 2 -3\n"1e5" 4 NA 6.25\n"NA" 7 8 1200.5\n',
    "short header": CLEAN.removeprefix("gene,"),
    "short header saved by Excel": CLEAN.replace("gene,a,b,c", "a,b,c,"),
    "empty corner": CLEAN.removeprefix("gene"),
    "row numbers": add_annotation("", "{}", at=0),
    "header as comment": "#" + TABS,
    "titles": f'Table 1,,,\nSamples,3,,\n\n# made by x, y, z, "w\n{CLEAN}',
    "many comments": "# about\n" * 300 + CLEAN,
    "groups above": ",ctrl,ctrl,drug\n" + CLEAN,
    "units below": insert_below_header(CLEAN, ",TPM,TPM,TPM"),
    "blank rows": CLEAN.replace("\n", "\n\n") + ",,,\n  \n",
    "comment inside": CLEAN.replace("\nNA", "\n# checked, twice\nNA"),
    "footnote": CLEAN + "Source: our lab,,,\n",
    "quoted footnote": CLEAN + '"Source: our lab, 2020"\n',
    "trailing separators": CLEAN.replace("\n", ",\n"),
    "trailing separators below the header": "gene,a,b,c\n" + CLEAN[11:].replace("\n", ",\n"),
    "spaces around cells": CLEAN.replace(",", " , "),
    "CRLF": CLEAN.replace("\n", "\r\n"),
    "CR and CRLF": CLEAN.replace("\n", "\r\r\n"),
    "series matrix with CRLF": build_series(TABS).replace("\n", "\r\n"),
    "CR": CLEAN.replace("\n", "\r"),
    "no last line end": CLEAN.rstrip(),
    "typographic minus": TABS.replace("-", "−"),
    "UTF-8 mark": CLEAN.encode("utf-8-sig"),
    "UTF-16": TABS.encode("utf-16"),
    "gzip": gzip.compress(CLEAN.encode()),
    "bzip2": bz2.compress(CLEAN.encode()),
    "xz": lzma.compress(CLEAN.encode()),
    "text in the middle": add_annotation("remark", "some text {}", at=2),
    "text last": add_annotation("remark", '"x, y"', at=4, separator=","),
    "stray quotes": add_annotation("remark", "5\" end, 3' end"),
    "cell of two lines": add_annotation("remark", '"x\ny"'),
    "huge cell": add_annotation("Chr", "chr1;" * 30_000),
    "description first": add_annotation("Description", "a protein {}", at=0),
    "Entrez IDs": add_annotation("Entrez_Gene_Id", "715{}"),
    "statistics": add_annotation("baseMean|log2FoldChange|padj", "1|2|0.1", at=4),
    "featureCounts": add_annotation("Chr|Start|End|Strand|Length", "1|{}0|{}9|+|9"),
    "featureCounts as CSV": add_annotation(
        "Chr|Start|End|Length", "1;1;1|1;2;3|4;5;6|9", separator=","
    ),
    "totals": CLEAN + "Total,12.5,10,1203.75\n",
    "totals in German": CLEAN + "Gesamt,12.5,10,1203.75\n",
    "HTSeq": CLEAN + "__no_feature,9,9,9\n__ambiguous,1,1,1\n",
    "STAR": insert_below_header(CLEAN, "N_unmapped,9,9,9"),
    "PCL": insert_below_header(add_annotation("NAME|GWEIGHT", "x{}|1"), "EWEIGHT\t\t\t1\t1\t1"),
    "CDT": insert_below_header(
        add_annotation("GID", "GENE{}X", at=0), "AID\t\tARRY0X\tARRY1X\tARRY2X"
    ),
    "GCT 1.2": GCT,
    "GCT 1.3": "#1.3\n3\t3\t2\t1\n"
    + insert_below_header(add_annotation("x|y", "{}|2"), "dose\tna\tna\t1\t2\t3"),
    "series matrix": build_series(TABS),
    "workbook": build_workbook(About=[["Made in 2020"]], Data=ROWS),
    "workbook with margins": build_workbook(
        Data=[["", "Title"], [], *([None, *row] for row in ROWS)]
    ),
    **{mark: CLEAN.replace(",,", f",{mark},") for mark in ("NA", "NaN", "null", "#N/A", "-", ".")},
}


@pytest.mark.parametrize("form", SAME)
def test_every_form_gives_the_clean_matrix(write_file, form):
    assert_clean(read_expression(write_file(SAME[form])))


REFUSED = {
    "is empty": " \n",
    "Matrix Market": "%%MatrixMarket matrix coordinate integer general\n2 2 1\n1 1 5\n",
    "EOF inside string": CLEAN.replace("1200.5\n", '"12'),
    "'low' of 'g1' in 'a'": "gene,sample,level\ng1,a,low\ng2,a,2\ng1,b,3\ng2,b,4\n",
    "quotation mark is never closed": 'gene,note,a,b\nx,"5,1,2\ny,z,3,4\nz,3",5,6\n',
    "row 4 ends after 2 of 4": CLEAN.replace(",8,1200.5", "") + "\n\n",
    "is binary": bytes(range(256)) * 4,
    "no rows of numbers": "gene,a,b\n",
    "cannot unpack": gzip.compress(CLEAN.encode())[:-12],
    "cannot read it as a workbook": build_workbook(Data=ROWS)[:900],
    "row 4 ends after 3 of 4": CLEAN[:-8],
    "row 3 ends after 3 of 4": CLEAN.replace(",,", ","),
    "column 5 has no name": CLEAN.replace(",,", ",,5,"),
    "'low' of '1e5' in 'b'": CLEAN.replace(",,", ",low,"),
    "'low' of '007' in 'a'": CLEAN.replace("1.5", "low"),
    "'5%' of 'x'": "gene,s1,s2,s3\nx,1,5%,2\ny,3,6%,4\n",
    "'4,5' of '1e5'.*decimal": TABS.replace("\t4\t", "\t4,5\t"),
    "'1,234'.*thousands mark": "gene\ta\tb\nx\t1,234\t5\ny\t6\t7\n",
    "'1.234'.*thousands mark": "gene;a;b\nx;1.234;5\ny;6;7\n",
    "'2.261'.*thousands mark": "gene\ta\tb\nx\t2.261\t275\ny\t96\t7\n",
    "may be values or sample names": "Mouse,9,2,5\nMYC,4,5,6\n",
    "column 3 has no name": CLEAN.replace("b", ""),
    "column 4 has no name": "gene,a,b\nx,1,2,3\ny,4,5,6\n",
    "declares 4 genes but holds 3": GCT.replace("3\t3", "4\t3"),
    "declares 4 samples": GCT.replace("3\t3", "3\t4"),
    "declares 5 genes but holds 3": build_series(TABS, rows=5),
    "GEO file is truncated": build_series(TABS)[:-26],
    "no values.*supplementary files": build_series('"ID_REF"\t"GSM1"\n', rows=0),
    "`sheet` from: One, Two": build_workbook(One=ROWS, Two=ROWS),
}


@pytest.mark.parametrize("cause", REFUSED)
def test_a_bad_file_gets_one_line_with_the_cause(write_file, cause):
    with pytest.raises(ValueError, match=f"^data.txt: .*{cause}") as error:
        read_expression(write_file(REFUSED[cause]))
    assert "\n" not in str(error.value)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize("name", ["contrôle", "10 µM", "37°C – Müller"])
def test_names_survive_the_encoding(write_file, encoding, name):
    assert read_expression(write_file(CLEAN.replace("b", name).encode(encoding))).columns[1] == name


@pytest.mark.parametrize("corner", ["gene,", ",", "", "Time,", "Gene ID,"])
def test_numbers_can_name_samples_and_genes(write_file, corner):
    X = read_expression(write_file(f"{corner}0,10,20\n7157,3,1,2\n672,4,5,6\n"))
    assert X.to_dict("split") == {
        "index": ["7157", "672"],
        "columns": ["0", "10", "20"],
        "data": [[3, 1, 2], [4, 5, 6]],
    }


@pytest.mark.parametrize(
    "text", ["s1,s2,s3\n1,2,3\n4,5,6\n", "a,b,c\n1.5,2,3\n4,5,6\n", "1.5 3 2.5\n4 5 6\n"]
)
def test_a_table_without_names_loses_no_value(write_file, text):
    assert read_expression(write_file(text)).shape == (2, 3)


def test_a_first_gene_or_a_sample_without_values_is_kept(write_file):
    X = read_expression(write_file("gene,s1,s2,s3\nx,NA,NA,NA\ny,1,,2\nz,3,,4\n"))
    assert X.isna().sum().to_dict() == {"s1": 1, "s2": 3, "s3": 1}


def test_gds_soft_keeps_only_the_samples(write_file):
    X = read_expression(
        write_file(
            "^DATABASE = Geo\n^DATASET = GDS1\n#ID_REF = probe\n!dataset_table_begin\n"
            "ID_REF\tIDENTIFIER\tGSM1\tGSM2\tGene title\tGene ID\tGI\tGO:Function\n"
            "1_at\tDDR1\t1.5\tnull\tkinase\t780\t1753221\t\n"
            "2_at\tRFC2\t3\t4\t\t5982\t1590810\tbinding\n"
            "AFFX\t--Control\t5\t6\n!dataset_table_end\n"
        )
    )
    assert X.fillna(0).to_dict("list") == {"GSM1": [1.5, 3, 5], "GSM2": [0, 4, 6]}


def test_notes_are_printed_and_kept(write_file, capsys):
    path = write_file("gene,Length,a,b\n2-Sep,5,1,2\nx,5,3,4\nx,5,5,-Inf\nTotal,15,9,6\n")
    notes = read_expression(path).attrs["notes"]
    assert capsys.readouterr().out.splitlines() == notes
    parts = ["3 genes x 2 samples", "Length", "Total", "repeat: x", "1 value(s) are inf"]
    assert all(part in note for part, note in zip(parts, notes, strict=True))
    read_expression(path, verbose=False)
    assert not capsys.readouterr().out


def test_a_sheet_is_chosen_by_name_or_number(write_file):
    path = write_file(build_workbook(One=ROWS[:3], Two=ROWS))
    assert_clean(read_expression(path, sheet="Two"))
    assert_clean(read_expression(path, sheet="3"))
    with pytest.raises(ValueError, match="sheet='Six'.*One, Two"):
        read_expression(path, sheet="Six")


def test_a_chart_is_no_sheet_of_data(write_file):
    book = openpyxl.load_workbook(io.BytesIO(build_workbook(Data=ROWS)))
    book.create_chartsheet("Chart").add_chart(openpyxl.chart.BarChart())
    book.save(content := io.BytesIO())
    assert_clean(read_expression(write_file(content.getvalue())))
    with pytest.raises(ValueError, match="sheet='Chart'"):
        read_expression(write_file(content.getvalue()), sheet="Chart")


def test_samples_in_rows_sets_the_class_aside(write_file):
    text = "sample,007,1e5,NA,class\na,1.5,4,7,0\nb,2,,8,1\nc,-3,6.25,1200.5,1\n"
    assert_clean(read_expression(write_file(text), samples_in_rows=True))


def test_unnamed_samples_in_rows_meet_their_labels(write_file):
    path = write_file("TP53,MYC,class\n15,2,ill\n3,4,well\n5,1,ill\n")
    X = read_expression(path, samples_in_rows=True)
    assert X.loc["TP53"].to_dict() == {"row 2": 15, "row 3": 3, "row 4": 5}
    assert read_labels(path, X.columns).tolist() == ["ill", "well", "ill"]


@pytest.mark.parametrize("sparse", [False, True])
def test_h5ad_is_turned_round(tmp_path, sparse):
    anndata = pytest.importorskip("anndata")
    from scipy.sparse import csr_matrix

    data = anndata.AnnData(pd.DataFrame(VALUES, GENES, SAMPLES).T.astype("float32"))
    data.X = csr_matrix(data.X) if sparse else data.X
    data.write_h5ad(path := tmp_path / "cells.h5ad")
    assert_clean(read_expression(path))
    with pytest.raises(ValueError, match="limit of 8"):
        read_expression(path, max_values=8)
    path.write_bytes(path.read_bytes()[:2000])
    with pytest.raises(ValueError, match="AnnData"):
        read_expression(path)


def test_h5ad_without_anndata_says_what_to_install(write_file, monkeypatch):
    monkeypatch.setitem(sys.modules, "anndata.io", None)
    with pytest.raises(ValueError, match="pip install anndata"):
        read_expression(write_file(b"\x89HDF\r\n"))


def test_the_limit_counts_values(write_file):
    assert_clean(read_expression(write_file(GCT), max_values=9))
    with pytest.raises(ValueError, match="limit of 8.*max_values"):
        read_expression(write_file(GCT), max_values=8)


@pytest.mark.parametrize("pack", [bytes, lambda content: gzip.compress(content, 1)[:-9]])
def test_a_large_file_is_refused_before_its_broken_end_is_read(write_file, pack):
    content = b"gene,a,b\n" + b"x,1,2\n" * 2_000_000 + b"x,1"
    with pytest.raises(ValueError, match="limit of 1,000"):
        read_expression(write_file(pack(content)), max_values=1000)


@pytest.mark.parametrize("padding", [0, 9000])  # a large file is read straight from disk
def test_oddities_far_down_a_file_are_handled(write_file, padding):
    top = "gene,a,b\n" + "".join(f"g{'0' * padding}{i},{i},0.5\n" for i in range(500))
    assert read_expression(write_file(top + "x,n/a,1\ny,NA,\n")).isna().sum().sum() == 3
    for name, encoding in [('"Hé, x"', "utf-8"), ("Hé", "cp1252"), ('"Hé"', "utf-8")]:
        path = write_file(f"{top}{name},1,2\n".encode(encoding), "data [1].csv")
        assert read_expression(path).index[-1] == name.strip('"')
    with pytest.raises(ValueError, match="'oops' of 'g1' in 'b'"):
        read_expression(write_file(top + "\ng1,1,oops\n"))
    with pytest.raises(ValueError, match="row 502 ends after 2"):
        read_expression(write_file(top + "x,1"))


def test_reading_loads_no_estimator():
    code = "import sys, kbcedu.io; sys.exit('sklearn' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0


@settings(derandomize=True, deadline=None, max_examples=150)
@given(
    data=st.data(),
    genes=st.lists(st.from_regex(r"g[0-9][A-Z0-9é,;'\"=<]{0,5}", fullmatch=True), min_size=1),
    width=st.integers(2, 5),
    separator=st.sampled_from(",\t"),
    quoting=st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]),
    encoding=st.sampled_from(["utf-8", "utf-16"]),
)
def test_a_written_matrix_comes_back(
    tmp_path_factory, data, genes, width, separator, quoting, encoding
):
    row = st.lists(st.floats(-1e9, 1e9), min_size=width, max_size=width)
    X = pd.DataFrame([data.draw(row) for _ in genes], genes, [f"s{i}" for i in range(width)])
    path = tmp_path_factory.getbasetemp() / "written.txt"
    X.to_csv(path, sep=separator, quoting=quoting, encoding=encoding)
    pd.testing.assert_frame_equal(read_expression(path), X, check_names=False, check_exact=True)


@settings(derandomize=True, deadline=None, max_examples=400)
@given(
    data=st.data(), form=st.sampled_from(list(SAME)), insert=st.text('\t\n\r,;" #x1', max_size=3)
)
def test_damage_gives_a_matrix_or_a_message(tmp_path_factory, data, form, insert):
    content = SAME[form].encode() if isinstance(SAME[form], str) else SAME[form]
    start = data.draw(st.integers(0, len(content)))
    end = data.draw(st.integers(start, len(content)))
    path = tmp_path_factory.getbasetemp() / "damaged.txt"
    path.write_bytes(content[:start] + insert.encode() + content[end:])
    try:
        X = read_expression(path)
    except ValueError as error:
        assert str(error).endswith((".", "GEO")) and "\n" not in str(error)
    else:
        assert X.size and (X.dtypes == "float64").all()


@pytest.mark.parametrize(
    ("name", "shape", "first"),
    [
        ("GSE285754_series_matrix.txt.gz", (757, 18), 25.99),
        ("all_aml_train.gct", (7129, 38), -214),
        ("spellman.cdt", (97, 60), 0.1),
        ("featureCounts.txt", (1378, 6), 0),
        ("counts.rpkm.csv", (38828, 12), 19.265),
    ],
)
def test_real_files(real_files, name, shape, first):
    X = read_expression(real_files / name)
    assert (X.shape, X.iloc[0, 0]) == (shape, first)


def test_a_real_series_without_values(real_files):
    with pytest.raises(ValueError, match="supplementary files.*counts.csv.gz"):
        read_expression(real_files / "GSE99709_series_matrix.txt.gz")


@pytest.mark.parametrize("mark", ["", "NA", "#N/A", "---"])
def test_rows_with_a_mark_for_an_id_are_called_by_number(write_file, mark):
    ids = ["nan", "nan", "na", "na", *[mark] * 16]
    rows = [f"{name},{i}.5,{i}.25\n" for i, name in enumerate(ids)]
    X = read_expression(write_file("gene,a,b\n" + "".join(rows)))
    assert X.index.tolist() == [*ids[:4], *(f"row {i}" for i in range(6, 22))]
    assert "16 row(s) have no name and are called by number" in X.attrs["notes"]


def test_columns_of_genes_called_na_are_called_by_number(write_file):
    X = read_expression(write_file("sample,x,NA,NA\na,1,2,3\nb,4,5,6\n"), samples_in_rows=True)
    assert X["b"].to_dict() == {"x": 4, "column 3": 5, "column 4": 6}


@pytest.mark.parametrize(("ids", "kept"), [("x y NA NA", ["x", "y"])])
def test_a_long_table_leaves_out_genes_without_an_id(write_file, ids, kept):
    rows = [f"{g},s{s},{i}.{s}\n" for s in (1, 2, 3) for i, g in enumerate(ids.split())]
    X = read_expression(write_file("gene,sample,value\n" + "".join(rows) + "Total,,9\n"))
    assert X["s2"].to_dict() == dict(zip(kept, [0.2, 1.2], strict=True))
