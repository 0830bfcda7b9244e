import io

import numpy as np
import pandas as pd
import pytest
from hypothesis import example, given
from hypothesis import strategies as st
from python_calamine import CalamineWorkbook

from kbcedu.report import workbook as module
from kbcedu.report.workbook import decode_csv, encode_csv, encode_workbook


@pytest.mark.parametrize("engine", ["openpyxl", "calamine"])
def test_two_readers_get_the_tables_back(engine):
    first = pd.DataFrame({"n": [1, -2, 3], "x": [np.nan, 1e-300, 0.1], "is": [True, False, True]})
    tables = {"first": first.assign(name=["SEPT2", np.nan, "=1+1"]), "empty": first[:0]}
    read = pd.read_excel(io.BytesIO(encode_workbook(tables)), None, engine=engine)
    assert list(read) == list(tables) and list(read["empty"]) == list(first)
    pd.testing.assert_frame_equal(read["first"], tables["first"])


@given(st.lists(st.text(min_size=1), min_size=1))
@example(["007", " a ", "<b>&amp;", "\x07\r\n", "_x0041_", "{=1}", "基因"])
def test_any_name_stays_that_text(names):
    book = CalamineWorkbook.from_filelike(
        io.BytesIO(encode_workbook({"a": pd.DataFrame({"b": names})}))
    )
    assert book.get_sheet_by_name("a").to_python() == [["b"], *([name] for name in names)]


@given(st.lists(st.text('=+-@ aN1,"\n', min_size=1).filter(str.strip), min_size=1))
@example(["NA", "007"])
def test_csv_text_is_no_formula_and_decodes_to_itself(names):
    content = encode_csv(pd.DataFrame({"gene": names}))
    cells = pd.read_csv(io.BytesIO(content), dtype=str, keep_default_na=False)["gene"]
    assert not cells.str.match(r"\s*[-=+@]").any()
    assert decode_csv(io.BytesIO(content))["gene"].tolist() == names


def test_a_table_past_excels_limit_points_to_its_csv_file(monkeypatch):
    monkeypatch.setattr(module, "MAX_ROW_COUNT", 3)
    sheet = pd.read_excel(io.BytesIO(encode_workbook({"long": pd.DataFrame({"a": range(3)})})))
    assert list(sheet) == ["Too long for a sheet: see long.csv"]


def test_a_text_past_excels_limit_is_cut_with_a_mark():
    sheet = pd.read_excel(
        io.BytesIO(encode_workbook({"a": pd.DataFrame({"genes": ["x" * 40_000, 7]})}))
    )
    assert sheet["genes"].tolist() == ["x" * 32_766 + "…", 7]
