"""Tables for spreadsheets, in which a gene's name is never run as a formula or read as a date."""

import io
import re
from collections.abc import Callable
from pathlib import Path
from typing import Any
from zipfile import ZIP_DEFLATED, ZipFile, ZipInfo

import pandas as pd
from xlsxturbo import dfs_to_xlsx

MAX_ROW_COUNT, MAX_CELL_LENGTH = 2**20, 2**15 - 1  # Excel's limits


def encode_csv(table: pd.DataFrame) -> bytes:
    """A CSV file, with an apostrophe before any text that a spreadsheet would run as a formula."""
    escaped = _map_text(table, _escape_formula).rename(columns=_escape_formula)
    return escaped.to_csv(index=False, float_format="%.6g", lineterminator="\n").encode()


def decode_csv(path: Path) -> pd.DataFrame:
    """A file that `encode_csv` wrote, as text, without those apostrophes."""
    table = pd.read_csv(path, dtype=str, keep_default_na=False, na_values=[""])
    return table.replace(r"^'(?=\s*[-=+@])", "", regex=True)


def encode_workbook(tables: dict[str, pd.DataFrame]) -> bytes:
    """An .xlsx file with a sheet for each table. The same tables give the same bytes."""
    sheets = [(_limit_size(table, name), name) for name, table in tables.items()]
    dfs_to_xlsx(sheets, content := io.BytesIO(), freeze_panes=True, compression_level=1)
    with ZipFile(content) as workbook:
        parts = {name: workbook.read(name) for name in workbook.namelist()}
    metadata = "docProps/core.xml"
    parts[metadata] = re.sub(rb">[-\d]+T[:\d]+Z<", b">2000-01-01T00:00:00Z<", parts[metadata])
    return encode_zip(parts)


def encode_zip(files: dict[str, bytes]) -> bytes:
    """A ZIP archive. A bare ZipInfo has a fixed date, so that a rerun gives the same bytes."""
    with ZipFile(archive := io.BytesIO(), "w") as writer:
        for name, content in files.items():
            writer.writestr(ZipInfo(name), content, ZIP_DEFLATED, compresslevel=1)
    return archive.getvalue()


def _limit_size(table: pd.DataFrame, name: str) -> pd.DataFrame:
    if len(table) >= MAX_ROW_COUNT:
        return pd.DataFrame(columns=[f"Too long for a sheet: see {name}.csv"])
    return _map_text(table, _truncate_cell)


def _map_text(table: pd.DataFrame, function: Callable[[Any], Any]) -> pd.DataFrame:
    text = table.select_dtypes(exclude=["number", "bool"])
    return table.assign(**{name: text[name].map(function, na_action="ignore") for name in text})


def _escape_formula(cell: Any) -> str:
    text = str(cell)
    return "'" + text if text.lstrip().startswith(("=", "+", "@", "-")) else text


def _truncate_cell(cell: Any) -> Any:
    is_long = isinstance(cell, str) and len(cell) > MAX_CELL_LENGTH
    return cell[: MAX_CELL_LENGTH - 1] + "…" if is_long else cell
