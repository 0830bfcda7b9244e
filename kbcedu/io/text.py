"""From a path to UTF-8 text: decompression, decoding, workbooks and the size limit."""

import io
import os
import re
import unicodedata
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import pandas as pd
from python_calamine import CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum
from xopen import xopen

type FilePath = str | os.PathLike[str]

MAX_VALUES = 100_000_000
_WORKBOOK_SIGNATURES = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")  # .xlsx, .xlsb and .ods; .xls


@contextmanager
def prefix_errors(prefix: str, kind: type[Exception] = ValueError) -> Iterator[None]:
    """Raise any error of this `kind`, or a lack of memory, as a ValueError with a prefix."""
    try:
        yield
    except MemoryError:
        raise ValueError(f"{prefix}: there is not enough memory to read the file.") from None
    except kind as error:
        raise ValueError(f"{prefix}: {' '.join(str(error).split()).rstrip('.')}.") from None


def check_size(value_count: float, max_values: int | None) -> None:
    """Raise if `value_count` exceeds the limit."""
    if value_count > (limit := max_values or MAX_VALUES):
        raise ValueError(
            f"over the limit of {limit:,} values. If memory allows, raise `max_values`."
        )


def read_bytes(path: FilePath, max_values: int | None = None) -> bytes:
    """A file's decompressed content."""
    packed, chunks = Path(path).expanduser().read_bytes(), []
    with prefix_errors("cannot unpack it", Exception):
        stream = xopen(io.BytesIO(packed), "rb", threads=0)
        while chunk := stream.read(len(packed) + 2**22):  # so that plain text is not copied
            chunks.append(chunk)
            check_size(sum(map(len, chunks[:-1])) / 25, max_values)  # no value takes 25 bytes
    return b"".join(chunks)


def decode_pages(content: bytes, max_values: int | None = None) -> dict[str, bytes]:
    """A text file as UTF-8 with LF line endings, or each visible sheet as tab-separated text."""
    if content.startswith(_WORKBOOK_SIGNATURES):
        with prefix_errors("cannot read it as a workbook", Exception):
            parts = zipfile.ZipFile(io.BytesIO(content)).infolist() if content[:2] == b"PK" else []
            # Five bytes of a sheet's XML take as much memory as one value of a text file.
            check_size((sum(part.file_size for part in parts) - 2**22) / 5, max_values)
            options = {"header": None, "dtype": object, "na_filter": False, "engine": "calamine"}
            sheets = pd.read_excel(io.BytesIO(content), _get_sheet_names(content), **options)
        sheets = {name: cells.loc[:, (cells != "").any()] for name, cells in sheets.items()}
        options = {"sep": "\t", "header": False, "index": False, "lineterminator": "\n"}
        return {name: cells.to_csv(**options).encode() for name, cells in sheets.items()}
    if not content.isascii():
        from bs4 import UnicodeDammit

        text = UnicodeDammit(content, user_encodings=["utf-8", "windows-1252"]).unicode_markup
        text = re.sub(r"(?<=\d)[\xa0\u202f](?=\d{3})", "", text or "")  # thousands marks
        content = unicodedata.normalize("NFC", text).replace("−", "-").encode()
    if b"\0" in content or not content or content.isspace():
        raise ValueError("the file is empty, or is binary and no workbook.")
    return {"": content.replace(b"\r", b"" if b"\n" in content else b"\n")}


def list_sheets(path: FilePath) -> list[str]:
    """The names of a workbook's visible sheets. Other files have none."""
    with Path(path).expanduser().open("rb") as file, prefix_errors(Path(path).name, Exception):
        return _get_sheet_names(read_bytes(path)) if file.read(4) in _WORKBOOK_SIGNATURES else []


def _get_sheet_names(content: bytes) -> list[str]:
    sheets = CalamineWorkbook.from_filelike(io.BytesIO(content)).sheets_metadata
    expected = SheetTypeEnum.WorkSheet, SheetVisibleEnum.Visible
    return [sheet.name for sheet in sheets if (sheet.typ, sheet.visible) == expected]
