"""Where a table's header is."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

import pandas as pd

from kbcedu.io.names import COUNTERS, ID, get_name_pattern, is_word
from kbcedu.io.tables import Page, Row, has_numbers, is_comment, is_number, is_text, trim_row

NO_ROWS = "found no rows of numbers under a row of sample names."


@dataclass
class Layout:
    """A page's column `names`, the line at which its body `start`s, and what a format declares."""

    page: Page
    names: Row
    start: int
    metadata: dict[str, Row] = field(default_factory=dict)  # rows that describe the columns
    value_columns: Sequence[int] = ()
    options: dict[str, Any] = field(default_factory=dict)  # defaults for the `ReadOptions`
    row_count: int | None = None


def find_layout(page: Page, header: bool | None) -> Layout:
    """The header rows are those above the body that have words over its columns of numbers.

    If none of them tells the columns apart, the first row of numbers may.
    """
    body = [row for row in page.preview if has_numbers(row)]
    typical = body[len(body) // 2 :][-10:]
    numeric = sorted({i for row in typical for i in range(1, len(row)) if is_number(row[i])})[:80]
    if not numeric:
        raise ValueError(NO_ROWS)
    width, above, start = max(len(trim_row(row)) for row in typical), list[Row](), 0
    for index, row in enumerate(page.preview):
        names = complete_header(row, width, may_name_ids=numeric[0] == 1)
        if 2 * len(cells := [names[i] for i in numeric if names[i]]) <= len(numeric):
            continue  # a title
        is_named = any(len(set(other)) >= width and not is_comment(other) for other in above)
        if has_words := is_comment(row) or 2 * sum(map(is_text, cells)) > len(cells):
            is_header = not (is_named and re.search(r"\d", row[0]) and _is_like_ids(row, body))
        else:
            is_header = not is_named and _is_numeric_header(names, numeric, body, header)
        if is_header:
            above, start = [*above, names], index + 1
        if not (is_header and has_words):
            break
    if not above:
        return Layout(page, [], page.preview.index(body[0]))
    names = choose_header(above)
    others = [row for row in above if row is not names and not is_comment(row)]
    # A repeated name is joined with its cell in another header row: a group or a unit.
    for i in pd.Index(names[:width]).duplicated(keep=False).nonzero()[0] if others else ():
        names[i] = names[i] and f"{names[i]} {others[-1][i]}".strip()
    return Layout(page, [names[0].lstrip("# "), *names[1:]], start, {r[0]: r for r in others})


def choose_header(rows: list[Row], label_column: str | None = None) -> Row:
    """The first row with the most distinct cells; on a tie, one that is no comment and says ID."""

    def score_row(row: Row) -> tuple[int, bool, bool]:
        has_key = any(is_word(ID, cell) for cell in row[:3]) or label_column in row or not row[0]
        return len({cell.lstrip("# ") for cell in row}), not is_comment(row), has_key

    return max(rows, key=score_row)


def complete_header(row: Row, width: int, may_name_ids: bool) -> Row:
    """The row with at least `width` cells.

    R writes no name above the row names. So a header that is one cell short is shifted, unless its
    first cell `may_name_ids` and says "ID" or the like.
    """
    is_short = len(trim_row(row)) == width - 1 and not (may_name_ids and is_word(ID, row[0]))
    return ([""] * (is_short and row[0] != "") + row + [""] * width)[: max(width, len(row))]


def _is_like_ids(row: Row, body: list[Row]) -> bool:
    return get_name_pattern(row[0]) in (get_name_pattern(other[0]) for other in body[1:])


def _is_numeric_header(row: Row, numeric: list[int], body: list[Row], header: bool | None) -> bool:
    """Whether the corner says so, or is no ID while the numbers ascend. Raise if only one holds."""
    if header is not None or not row[0] or any(is_word(ID, cell) for cell in row[: numeric[0]]):
        return header is not False
    numbers = pd.to_numeric(pd.Index([row[i] for i in numeric]), errors="coerce")
    ascends = numbers.is_monotonic_increasing and numbers.is_unique and len(numeric) > 2
    is_id = _is_like_ids(row, body) or re.search(r"\d|^[A-Z]{2}", row[0]) or row[0] in COUNTERS
    if ascends == bool(is_id) and (not is_id or len(numeric) > 4):
        hint = "Set `header=True` or `header=False`."
        raise ValueError(f"its first row may be values or sample names. {hint}")
    return ascends and not is_id
