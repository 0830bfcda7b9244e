import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from kbcedu.io import read_labels

SAMPLES, LABELS = ["a", "b", "c", "d"], ["ill", "well", "well", "ill"]
TABLE = "sample,class\nd,ill\nb,well\nc,well\na,ill\n"
ROWS = TABLE.removeprefix("sample,class\n")
SAME = {
    "table": TABLE,
    "no header": ROWS,
    "own header": "mouse,health\n" + ROWS,
    "short header": "health\n" + ROWS,
    "short header with a usual name": "class\n" + ROWS,
    "title": "Our study\n\n# a comment\n" + TABLE,
    "semicolons": TABLE.replace(",", " ; "),
    "spaces": TABLE.replace(",", " "),
    "UTF-16": TABLE.replace(",", "\t").encode("utf-16"),
    "more columns": "age,group,name\n3,ill,d\n4,well,b\n5,well,c\n6,ill,a\n",
    "row numbers": ",sample,health\n0,d,ill\n1,b,well\n2,c,well\n3,a,ill\n",
    "across": "d,b,c,a\nill,well,well,ill\n",
    "across with a corner": "sample,d,b,c,a\nclass,ill,well,well,ill\n",
    "list": "ill\nwell\nwell\nill\n",
    "list with a header": "health\nill\nwell\nwell\nill\n",
    "one line": "ill,well,well,ill\n",
    "CLS by number": "4 2 1\n# ill well\n0 1 1 0\n",
    "CLS by name": "4 2 1\r\n#well ill\r\nill\twell\twell\till\r\n",
    "CLS by first use": "4 2 1\n# ill well\n1 2 2 1\n",
}


@pytest.mark.parametrize("form", SAME)
def test_every_form_gives_the_same_labels(write_file, form):
    y = read_labels(write_file(SAME[form]), SAMPLES)
    assert (y.index.tolist(), y.tolist()) == (SAMPLES, LABELS)


REFUSED = {
    "no label: d": TABLE.replace("d,", "e,"),
    "GSEA.*by-number": "4 2 1\n# well ill\n1 0 0 1\n",
    "no sample matches": "sample,class\nw,ill\nx,well\ny,well\nz,ill\n",
    "two different labels: a": TABLE + "a,well\n",
    "differ only in how they are typed": TABLE.replace("a,ill", "a,Ill"),
    "3 labels for 4 samples": "3 2 1\n# ill well\n0 1 1\n",
    "does not fit the counts": "4 2 1\n# ill well\n0 1 1\n",
    "continuous": "#numeric\n#dose\n1 2 3 4\n",
    "no column of labels": "a\nb\nc\nd\n",
    "`column` from: x, z": "sample,x,z\na,1,2\nb,1,2\nc,2,1\nd,2,1\n",
    "empty": "",
}


@pytest.mark.parametrize("cause", REFUSED)
def test_a_bad_file_names_the_cause(write_file, cause):
    with pytest.raises(ValueError, match=cause):
        read_labels(write_file(REFUSED[cause]), SAMPLES)


def test_labels_of_other_samples_are_listed(write_file):
    y = read_labels(write_file(TABLE), ["a", "b"])
    assert y.tolist() == ["ill", "well"]
    assert y.attrs["notes"] == ["2 labelled sample(s) are not in the matrix: c, d"]


def test_a_column_can_be_named_and_stays_text(write_file):
    path = write_file("sample,class,dose\n007,x,01\n008,y,1.0\n")
    assert read_labels(path, column="dose").to_dict() == {"007": "01", "008": "1.0"}


@pytest.mark.parametrize("text", [TABLE, ROWS])
def test_without_samples_the_file_gives_the_order(write_file, text):
    assert read_labels(write_file(text)).index.tolist() == ["d", "b", "c", "a"]


def test_labels_with_spaces_in_a_list(write_file):
    labels = ["stage 1", "stage 2", "stage 2", "stage 1"]
    assert read_labels(write_file("\n".join(labels)), SAMPLES).tolist() == labels


def test_bam_paths_match_plain_names(write_file):
    assert (
        read_labels(write_file(TABLE), [f"/data/{name}.bam" for name in SAMPLES]).tolist() == LABELS
    )


def test_the_label_sheet_of_a_workbook(tmp_path):
    with pd.ExcelWriter(path := tmp_path / "study.xlsx") as book:
        pd.DataFrame(1.5, ["x", "y"], SAMPLES).to_excel(book, sheet_name="values")
        pd.Series(LABELS, SAMPLES, name="health").to_excel(book, sheet_name="samples")
    assert read_labels(path, SAMPLES).tolist() == LABELS


@settings(derandomize=True, deadline=None, max_examples=60)
@given(
    st.dictionaries(
        st.from_regex(r"s?[0-9]{1,3}", fullmatch=True),
        st.sampled_from(["0", "1", "B cell"]),
        min_size=2,
    ),
    st.randoms(),
)
def test_the_order_of_the_rows_does_not_matter(tmp_path_factory, label_of, random):
    path = tmp_path_factory.getbasetemp() / "shuffled.csv"
    rows = random.sample(list(label_of.items()), len(label_of))
    path.write_text("".join(f"{name},{label}\n" for name, label in [("sample", "class"), *rows]))
    assert read_labels(path, label_of).to_dict() == label_of


@settings(derandomize=True, deadline=None, max_examples=300)
@given(st.text('ab1,\t \n"#', max_size=25), st.sampled_from([None, ["a", "b"]]))
def test_any_text_gives_labels_or_a_message(tmp_path_factory, text, samples):
    path = tmp_path_factory.getbasetemp() / "any.txt"
    path.write_text(text)
    try:
        assert all(read_labels(path, samples))
    except ValueError as error:
        assert str(error).endswith(".")


def test_a_real_cls_file(real_files):
    y = read_labels(real_files / "all_aml_train.cls")
    assert y.value_counts().to_dict() == {"ALL": 27, "AML": 11}


@pytest.mark.parametrize("title", ["", "Our study\n", "Our study,2020\n\n"])
@pytest.mark.parametrize("corner", ["mouse,", "Run1,", ","])
@pytest.mark.parametrize("across", [False, True])
def test_a_named_column_is_found_under_any_title(write_file, title, corner, across):
    body = "health\n" + ROWS if not across else "d,b,c,a\nhealth,ill,well,well,ill\n"
    assert (
        read_labels(write_file(title + corner + body), SAMPLES, column="health").tolist() == LABELS
    )


def test_a_label_called_case_is_no_header(write_file):
    path = write_file("control,a\ncase,b\ncontrol,c\ncontrol,d\ncase,e\n")
    assert read_labels(path, SAMPLES).tolist() == ["control", "case", "control", "control"]


def test_without_samples_a_repeated_name_loses_no_label(write_file):
    with pytest.raises(ValueError, match="two different labels: x"):
        read_labels(write_file("batch,mouse,health\nx,a,ill\nx,b,well\ny,c,ill\n"), column="health")


@pytest.mark.parametrize("row_names", [SAMPLES, ["1", "2", "3", "4"]])
def test_a_header_from_r_is_shifted_even_if_it_starts_with_sample(write_file, row_names):
    sheet = pd.DataFrame({"Sample": SAMPLES, "health": LABELS, "sex": list("FFMM")}, row_names)
    path = write_file(sheet.to_csv(index_label=False))
    assert read_labels(path, SAMPLES, column="health").tolist() == LABELS


def test_an_unnamed_last_column_shifts_no_header(write_file):
    path = write_file("sample,health\n" + ROWS.replace("\n", ",checked\n"))
    assert read_labels(path, SAMPLES, column="health").tolist() == LABELS


def test_a_column_with_no_label_is_refused(write_file):
    with pytest.raises(ValueError, match="'health' has no label"):
        read_labels(write_file("sample,health,sex\na,,F\nb,,M\n"), ["a", "b"], column="health")


def test_composed_and_decomposed_accents_are_one_class(write_file):
    labels = read_labels(write_file("sample,class\na,caf\xe9\nb,cafe\u0301\n"), ["a", "b"])
    assert labels.nunique() == 1
