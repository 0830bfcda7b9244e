"""Formats against their own definitions, and side files joined by `load_input`."""

import numpy as np
import openpyxl
import pandas as pd
import pytest
from scipy.io import savemat

from kbcedu.analyses.inputs import get_classes, load_input
from kbcedu.io import list_sheets, read_expression

SAMPLES, CLASSES = ["s1", "s2", "s3", "s4"], ["calm", "calm", "heat", "heat"]
X = pd.DataFrame(np.arange(12).reshape(3, 4) ** 2 + 0.5, ["L_1", "L_2", "L_3"], SAMPLES)
SHEET = pd.DataFrame({"class": CLASSES, "dose": [0.5, 1, 1.5, 2]}, SAMPLES)


def test_repeated_and_untagged_geo_characteristics_are_all_kept(write_file):
    cells = ["drug: a\tdrug: b", "drug: c\tdrug: d", "young\told", "ill\twell"]
    text = "".join(f"!Sample_characteristics_ch1\t{row}\n" for row in cells)
    text += "!Sample_geo_accession\tGSM1\tGSM2\n"
    text += "!series_matrix_table_begin\nID_REF\tGSM1\tGSM2\nx\t1\t2\n!series_matrix_table_end\n"
    assert load_input(write_file(text)).samples.loc["GSM2"].tolist() == ["b", "d", "old", "well"]


def test_arff_escapes_and_indented_comments(write_file):
    names = ["'5\\' end'", "'5\\' cap'", '"a \\"b\\""']
    text = "  % note\n@relation x\n" + "".join(f"@attribute {name} real\n" for name in names)
    text += "@attribute class {'it\\'s', b}\n@data\n  % note\n1,2,3,'it\\'s'\n4,?,6,b\n"
    data = load_input(write_file(text))
    assert list(data.X.index) == ["5' end", "5' cap", 'a "b"']
    assert get_classes(data).tolist() == ["it's", "b"]


def test_a_wide_gct_file_keeps_all_its_metadata_rows(write_file):
    rows = [["id", *(f"s{i}" for i in range(2000))]]
    rows += [[f"row_{i}", *["value"] * 2000] for i in range(30)] + [["x", *["1"] * 2000]]
    text = "#1.3\n1\t2000\t0\t30\n" + "".join("\t".join(row) + "\n" for row in rows)
    assert load_input(write_file(text)).samples.shape == (2000, 30)


@pytest.mark.parametrize("transposed", [False, True])
def test_matlab_names_settle_the_orientation(tmp_path, transposed):
    names = {"samples": np.array(SAMPLES, object), "genes": X.index.to_numpy(object)}
    savemat(path := tmp_path / "x.mat", {"X": (X.T if transposed else X).to_numpy(), **names})
    pd.testing.assert_frame_equal(read_expression(path), X, check_names=False)


def test_a_hidden_sheet_is_not_data(tmp_path):
    with pd.ExcelWriter(path := tmp_path / "x.xlsx", engine="openpyxl") as writer:
        X.to_excel(writer, sheet_name="new")
        (2 * X).to_excel(writer, sheet_name="old")
    workbook = openpyxl.load_workbook(path)
    workbook["old"].sheet_state = "hidden"
    workbook.save(path)
    assert list_sheets(path) == ["new"]
    np.testing.assert_array_equal(read_expression(path), X)


@pytest.mark.parametrize("header", ["", "a\tb\tc\ty\nc\tc\tc\td\n\t\t\tclass\n"])
def test_labels_by_column_number_and_by_orange_role(write_file, header):
    rows = X.T.assign(y=CLASSES).to_csv(sep="\t", header=False, index=False)
    data = load_input(write_file(header + rows), label_column=None if header else "4")
    np.testing.assert_array_equal(data.X, X)
    assert get_classes(data).tolist() == CLASSES


GFF = "chr1\tx\t{}\t1\t90\t.\t+\t.\t{}\n"
ANNOTATIONS = {
    "GTF": GFF.format("gene", 'gene_id "L_1"; gene_name "abc";'),
    "GTF of exons": GFF.format("exon", 'gene_id "L_1"; transcript_id "t"; gene_name "abc";') * 2,
    "NCBI GFF3": "##gff-version 3\n" + GFF.format("gene", "ID=gene-abc;Name=abc;locus_tag=L_1"),
    "Ensembl GFF3": GFF.format("gene", "ID=gene:L_1;Name=abc") + GFF.format("mRNA", "ID=t;Name=u"),
    "eggNOG": "# v2\n#query\tx\tPreferred_name\nL_9\t9.3\txyz\nL_1\t9.1\tabc\nL_2\t9.2\t-\n##\n",
    "RefSeq GTF": GFF.format("gene", 'gene_id "L_1"; gbkey "Gene"; gene "abc";'),
    "transcripts with no header": "ENST000009\tL_9\txyz\nENST000001\tL_1\tabc\n",
    "no header": "L_9\txyz\nL_1\tabc\n",
}


@pytest.mark.parametrize("name", ANNOTATIONS)
def test_annotation_gives_symbols(write_file, name):
    genes = load_input(X, annotation=write_file(ANNOTATIONS[name])).genes
    assert genes["symbol"].dropna().to_dict() == {"L_1": "abc"}


def test_an_annotation_of_empty_cells_is_refused(write_file):
    with pytest.raises(ValueError, match="is empty"):
        load_input(X, annotation=write_file(",,"))


def test_a_sheet_has_decimal_commas_as_a_matrix_does(write_file):
    samples = load_input(X, labels=write_file(SHEET.to_csv(sep=";", decimal=","))).samples
    pd.testing.assert_frame_equal(samples, SHEET, check_names=False)


def test_a_sheet_has_numbers_as_people_type_them():
    sheet = SHEET.assign(dose=["０．５", "1 200", "3", "unknown"])
    assert load_input(X, labels=sheet).samples["dose"].dropna().tolist() == [0.5, 1200, 3]


def test_spellings_make_no_new_group():
    sheet = SHEET.assign(diet=["control", "fat", "CONTROL", "control"])
    assert load_input(X, labels=sheet).samples["diet"].nunique() == 2
    with pytest.raises(ValueError, match="CONTROL"):
        load_input(X, labels=sheet, label_column="diet")


@pytest.mark.parametrize("dtype", [int, bool])
def test_a_one_hot_sheet_gives_classes(dtype):
    sheet = pd.get_dummies(SHEET["class"], dtype=dtype)
    assert get_classes(load_input(X, labels=sheet)).tolist() == CLASSES


@pytest.mark.parametrize("source", [X, X.T, X.reset_index(), load_input(X)])
@pytest.mark.parametrize("labels", [SHEET[::-1], SHEET.reset_index(), SHEET["class"][::-1]])
def test_objects_stand_in_for_files(source, labels):
    data = load_input(source, labels=labels)
    pd.testing.assert_frame_equal(data.X, X, check_names=False)
    assert (get_classes(data).tolist(), data.label_column) == (CLASSES, None)


def test_labels_without_names_go_by_position():
    assert get_classes(load_input(X, labels=pd.Series(CLASSES))).tolist() == CLASSES


def test_unlisted_samples_can_be_kept():
    assert list(load_input(X, labels=SHEET[1:]).X) == SAMPLES[1:]
    data = load_input(X, labels=SHEET[1:], keep_unlisted=True)
    assert get_classes(data).fillna("").tolist() == ["", *CLASSES[1:]]
