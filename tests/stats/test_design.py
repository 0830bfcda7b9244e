import numpy as np
import pandas as pd
import pytest

from kbcedu.stats.design import find_subject_columns, parse_times

INDEX = np.arange(48)


def test_subjects_are_found_by_content_and_the_option_overrules_it():
    sheet = pd.DataFrame({"USUBJID": INDEX // 4, "arm": INDEX // 24, "score": INDEX % 7})
    assert find_subject_columns(sheet) == ["USUBJID"]
    assert find_subject_columns(sheet, "none") == []
    assert find_subject_columns(sheet, "score") == ["score"]
    with pytest.raises(ValueError, match="`groups='donor'`.*USUBJID, arm, score"):
        find_subject_columns(sheet, "donor")


def test_the_cells_of_a_factorial_design_are_not_subjects():
    sheet = pd.DataFrame({"strain": INDEX % 2, "dose": INDEX // 12}).astype(str)
    assert find_subject_columns(sheet.assign(cell=sheet["strain"] + sheet["dose"])) == []


@pytest.mark.parametrize(
    ("cells", "expected", "unit"),
    [
        ([0, 7.5, -2], [0, 7.5, -2], ""),
        (["0", "15 min", "120min"], [0, 15, 120], "min"),
        (["30min", "2h", "1 day"], [1 / 48, 1 / 12, 1], "day"),
        (["day 1", "day 10", "day -2"], [1, 10, -2], ""),
        (["T-1", "T-2", "T-10"], [1, 2, 10], ""),
        (["6 hpi", "12 hpi"], [6, 12], "hpi"),
    ],
)
def test_times_are_read_as_people_type_them(cells, expected, unit):
    times, found_unit = parse_times(pd.Series(cells))
    assert times == pytest.approx(expected) and found_unit == unit


@pytest.mark.parametrize(
    "cells", [[0, np.nan], ["early", "late"], ["E14", "P7"], ["30", "2h"], ["3 hpi", "2 dpi"]]
)
def test_times_in_doubt_are_refused(cells):
    with pytest.raises(ValueError, match="`time='when'`"):
        parse_times(pd.Series(cells, name="when"))
