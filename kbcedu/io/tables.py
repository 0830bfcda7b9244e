"""From delimited text to a DataFrame, for a matrix and every side file alike."""

import csv
import io
import re
import warnings
from collections import Counter
from collections.abc import Iterable
from itertools import islice
from typing import Any

import pandas as pd

type Row = list[str]

COMMENT = ("#", "!", "^", "```")
_MISSING = ["", "NA", "N/A", "n.a.", "NaN", "<NA>", "null", "None", "missing", "ND", "n.d.", "\\N"]
_MISSING += ["-", "--", "---", "–", "—", ".", "?", "#N/A", "#NV", "#DIV/0!", "#NUM!", "#VALUE!"]
_MISSING += ["Filtered", "Undetermined", "No Ct", "<LOD"]
MISSING = {spell(word) for word in _MISSING for spell in (str, str.lower, str.upper, str.title)}
_UNKNOWN = r"(?i)\W*(unk(nown)?|none|not?\W?(available|applicable|known|reported|data))?\W*"
_GROUPED = r"(?m)^-?[1-9]\d?\d?(?:[{0}]\d\d\d)+(?![\d{0}eE])"

_find_whole = re.compile(r"(?m)^[1-9]\d*$").findall
is_number = re.compile(r"[-+]?[.,]?\d[\d.,]*([eE][-+]?\d+)?|[-+]?(?i:inf)").fullmatch


class Page:
    """A text file or a workbook's sheet. `preview` holds the cells of its first lines.

    `path` is a file of this very content, which pandas parses on several threads.
    """

    def __init__(self, content: bytes, separator: str | None = None, path: Any = None) -> None:
        comment_count = re.findall(rb"\A(?:[#!^].*\n|\n)*+", content)[0].count(b"\n")
        count = comment_count + min(80, 20 + content.count(b"\n", 0, 2**13))
        self.content, self.separator = content, separator or _find_separator(content, count)
        if b'"' in content:  # join the lines of a quoted cell, so that a row is a line
            mark = re.escape(self.separator.encode())
            pattern = rb'"(?<![^%b\n]")[^"\n]*+\n[^"]*"(?![^%b\n])' % (mark, mark)
            self.content = re.sub(pattern, _join_lines, content)
        self.path = path if self.content is content else None
        self.preview = self.split_lines(0, count)

    def split_lines(self, start: int = 0, stop: int | None = None) -> list[Row]:
        """The cells of each line, for previews and for formats whose rows differ in length."""
        csv.field_size_limit(2**31 - 1)  # featureCounts lists all of a gene's exons in one cell
        lines = (raw.decode().strip(" \n") for raw in islice(io.BytesIO(self.content), start, stop))
        rows = (csv.reader([x], delimiter=self.separator, skipinitialspace=True) for x in lines)
        return [list(map(str.strip, next(row))) or [""] for row in rows]

    def parse_rows(
        self, start: int, width: int, texts: Iterable[int], missing: Any = None, **more: Any
    ) -> pd.DataFrame:
        """The rows from line `start`, indexed by line number. The columns `texts` stay verbatim."""
        source = io.BytesIO(self.content)
        source.seek(sum(map(len, islice(source, start))))
        if self.path and start == 1 and self.content.count(b'"', 0, source.tell()) % 2 == 0:
            source, more = self.path, more | {"skiprows": 1, "compression": None}
        # The added space keeps a gene called NA from being read as missing.
        more |= {"converters": dict.fromkeys(texts, " ".__add__), "skipinitialspace": True}
        more |= {"sep": self.separator.replace(" ", r"\s+"), "skip_blank_lines": False}
        with warnings.catch_warnings(action="ignore", category=pd.errors.DtypeWarning):
            frame = pd.read_csv(source, names=range(width), na_values=missing, **more)
        if not isinstance(frame.index, pd.RangeIndex):
            raise ValueError("a quotation mark in the first row is out of place.")
        for i in more["converters"]:
            frame[i] = format_cells(frame[i])
        frame.index += start + 1
        return frame

    def find_number_format(self, columns: Iterable[Any], decimal: str | None) -> dict[str, Any]:
        """The `decimal` and `thousands` marks. A mark that does not group digits is decimal."""
        texts = ["\n".join(filter(is_number, cells)) for cells in columns]
        text = "\n".join(texts)
        grouped = {m: re.findall(_GROUPED.format(m), text) for m in ".,"}
        counts = {m: text.count(m) - "".join(grouped[m]).count(m) for m in ".,"}
        # Beside 275 and 96 in one column, 2.261 may be a count. A few whole numbers say nothing.
        has_counts = any("." in x and 5 * len(_find_whole(x)) > x.count("\n") for x in texts)
        ambiguous = grouped["."] if self.separator == ";" or has_counts else []
        ambiguous = ambiguous or (grouped[","] if self.separator not in ";," else [])
        if ambiguous and not (decimal or any(counts.values())):
            hint = "Set `decimal='.'` or `decimal=','`."
            raise ValueError(f"{ambiguous[0]!r} may have a decimal or a thousands mark. {hint}")
        is_comma = counts[","] > counts["."] or self.separator == ";" and not counts["."]
        decimal, thousands = ",." if decimal == "," or not decimal and is_comma else ".,"
        return {"decimal": decimal, "thousands": thousands if grouped[thousands] else None}


def is_comment(row: Row) -> bool:
    """Whether a row starts as a comment does."""
    return row[0].startswith(COMMENT)


def is_text(cell: str) -> bool:
    """Whether a cell is neither a number nor a missing value."""
    return not is_number(cell) and cell not in MISSING


def has_numbers(row: Row) -> bool:
    """Whether a row has a number after its first cell, and is no comment."""
    return any(map(is_number, islice(row, 1, None))) and not row[0].startswith(("# ", "##", "!"))


def trim_row(row: Row) -> Row:
    """A row without the empty cells at its end."""
    return row[: next((i for i in range(len(row), 0, -1) if row[i - 1]), 0)]


def number_unnamed(names: Any, noun: str, numbers: Any) -> pd.Index:
    """The names, with "row 7" or the like for each that is empty or repeats a missing value."""
    names = pd.Index(names, dtype=str).rename(None)
    is_unnamed = names.isin(MISSING - {"na", "nan"})  # which are genes of the fly
    if is_unnamed.any():
        is_unnamed &= names.duplicated(keep=False) | (names == "")
        return names.where(~is_unnamed, f"{noun} " + pd.Index(numbers).astype(str))
    return names


def format_cells(cells: pd.Series) -> pd.Series:
    """A column as a file would hold it: text, with missing values empty."""
    if cells.dtype.kind == "f":
        cells = cells.map("{:.15g}".format, na_action="ignore")
    texts = cells.astype(str).to_numpy(object, na_value="")
    return pd.Series(list(map(str.strip, texts)), cells.index, str, cells.name)


def convert_types(table: pd.DataFrame) -> pd.DataFrame:
    """A table with missing values as NaN, and its columns of numbers numeric.

    "007" is a name. "unknown" is missing among numbers, and "none" is a level among words.
    """

    def convert_column(cells: pd.Series) -> pd.Series:
        cells = format_cells(cells)
        cells = cells.mask(cells.isin(MISSING - {"none", "None", "NONE", "-"}))
        digits = cells.str.normalize("NFKC").str.replace(r"(?<=\d) (?=\d{3})", "", regex=True)
        numbers = pd.to_numeric(digits.mask(cells.str.match(r"0\d")), errors="coerce")
        words = cells[numbers.isna()].dropna()
        return numbers if numbers.count() and words.str.fullmatch(_UNKNOWN).all() else cells

    columns = {n: c if c.dtype.kind in "iuf" else convert_column(c) for n, c in table.items()}
    return pd.DataFrame(columns, table.index)


def _join_lines(cell: re.Match[bytes]) -> bytes:
    if re.search(rb"\n.*\d[\t,;]-?\d", cell[0]):
        raise ValueError("a quotation mark is never closed, and encloses rows of numbers.")
    return cell[0].replace(b"\n", b" ")


def _find_separator(content: bytes, line_count: int) -> str:
    """The mark that most lines have equally often. A tab wins over any other, and a space loses."""
    lines = [re.sub(r'"[^"]*"', "x", x.decode()) for x in islice(io.BytesIO(content), line_count)]
    lines = [line for line in lines if line.strip() and not line.startswith(COMMENT)] or lines
    scores = {}
    for mark in "\t;,| ":
        counts = Counter(line.count(mark) for line in lines if mark in line.strip(" "))
        if 2 * counts.total() >= len(lines) > 0:
            scores[mark] = {"\t": len(lines), " ": 0}.get(mark, max(counts.values()))
    return max(scores, key=scores.__getitem__, default="\t")
