"""Parsing the rows under a header into columns of values and columns of annotation."""

import re
from dataclasses import replace
from itertools import zip_longest

import numpy as np
import pandas as pd

from kbcedu.arrays import Array
from kbcedu.core.data import ExpressionData
from kbcedu.io.header import NO_ROWS, Layout
from kbcedu.io.names import ID, find_series, is_row_numbering, is_word
from kbcedu.io.options import ReadOptions, find_index
from kbcedu.io.tables import MISSING, has_numbers, is_number, is_text, number_unnamed
from kbcedu.io.text import MAX_VALUES, check_size


def parse_table(layout: Layout, options: ReadOptions) -> tuple[ExpressionData, ReadOptions]:
    """The file's rows by line number: X has the columns of values, and `genes` the others.

    The options come back with the columns' own names for `id_column` and `label_column`.
    """
    width = max(map(len, [layout.names, *layout.page.preview[layout.start :]]))
    names = number_unnamed([*layout.names, *[""] * width][:width], "column", range(1, width + 1))
    keys = [find_index("id_column", options.id_column, [*names])] if options.id_column else []
    label = (options.label_column or "").lower()
    labels = np.flatnonzero(names.str.lower().isin([label, f"column {label}"])).tolist()[:1]
    options = replace(options, id_column=next(iter(names[keys]), None))
    options = replace(options, label_column=next(iter(names[labels]), options.label_column))
    texts = _find_id_columns(layout).difference(layout.value_columns).union(keys, labels)
    frame = _parse_rows(layout, options, width, texts)

    mask = np.isin(range(width), layout.value_columns or _find_numeric_columns(frame, names))
    mask[[*texts]] = False
    if not (layout.value_columns or options.includes_columns):
        mask &= ~_find_isolated_columns(mask, names)
    if frame.empty or not (mask := mask & options.match_columns(names)).any():
        raise ValueError(NO_ROWS)
    others = [i for i in np.flatnonzero(~mask) if i in texts or frame[i].count()]
    X, genes = (frame.iloc[:, i].set_axis(names[i], axis=1) for i in (mask, others))
    samples = pd.DataFrame({title: pd.Series(row) for title, row in layout.metadata.items()})
    samples = samples.reindex(np.flatnonzero(mask)).set_axis(X.columns)
    return ExpressionData(X, genes, samples), options


def _find_id_columns(layout: Layout) -> set[int]:
    """The columns that stay text even if they hold numbers: those named so, and mostly the first.

    The first holds values only if it has fractions or repeats, or is named as a sample is.
    """
    rows = list(filter(has_numbers, layout.page.preview[layout.start :]))
    firsts, corner = [row[0] for row in rows], "".join(layout.names[:1])
    has_ids = all(map(str.isdecimal, firsts)) and len(set(firsts)) == len(firsts)
    has_ids &= is_row_numbering(firsts) or not re.search(r"\d", corner)
    has_ids |= any(map(is_text, firsts)) or layout.names[:1] == [""]
    texts = {i for i, name in enumerate(layout.names[:10]) if is_word(ID, name)}
    return texts | {0} if has_ids else texts


def _parse_rows(layout: Layout, options: ReadOptions, width: int, texts: set[int]) -> pd.DataFrame:
    """The rows without blank ones, comments and footnotes. Raise if some are cut off."""
    page, rows = layout.page, list(filter(has_numbers, layout.page.preview[layout.start :]))
    if len(page.content) > (options.max_values or MAX_VALUES):
        row_count = page.content.count(b"\n", 0, -1) + 1 - layout.start
        check_size(row_count * (len(layout.value_columns) or width - 1), options.max_values)
    columns = zip_longest(*(row[:20] for row in rows), fillvalue="")
    numbers = [cells for i, cells in enumerate(columns) if i not in texts]
    marks = page.find_number_format(numbers, options.decimal)
    frame = page.parse_rows(layout.start, width, texts, [*MISSING, *options.missing], **marks)

    # Only a row that lacks the last value can be a note, or end early.
    counts = (sum(bool(is_number("".join(r[i : i + 1]))) for r in rows) for i in range(width)[::-1])
    ends = (width - i for i, count in enumerate(counts, 1) if 2 * count > len(rows))
    last, mark, notes = max(layout.value_columns, default=next(ends, 0)), page.separator, []
    incomplete = frame.index[frame[last].isna().to_numpy()]
    lines = page.content.split(b"\n") if len(incomplete) else []
    for number in incomplete:
        line = re.sub(
            r'"(.*?)"', lambda cell: cell[1].replace(mark, "_"), lines[number - 1].decode()
        )
        first, *rest = row = line.split(None if mark == " " else mark) or [""]
        if (re.search(r"^\W*$|^[#!]|\S \S", first) or is_word(ID, first)) and not has_numbers(row):
            notes.append(number)
        elif len(rest) < last:
            raise ValueError(f"row {number} ends after {len(row)} of {last + 1} cells.")
    frame = frame.drop(notes) if notes and len(frame) != layout.row_count else frame
    if layout.row_count not in (None, len(frame)):
        raise ValueError(f"the file declares {layout.row_count} genes but holds {len(frame)}.")
    return frame.copy()  # which joins the columns in one block


def _find_numeric_columns(frame: pd.DataFrame, names: pd.Index) -> Array:
    """The columns that hold numbers, perhaps with a few words, or are empty but have a name."""
    mask = np.array([dtype.kind in "iuf" for dtype in frame.dtypes])
    siblings = [name for name in names[mask][:80] if not name.startswith("column ")]
    for i in np.flatnonzero(~mask):
        cells = set(map(str, frame[i].iloc[:: 1 + len(frame) // 50].tolist())) - MISSING
        is_sibling = find_series([names[i], *siblings])[0]  # of a sample, so its words are errors
        mask[i] = 2 * sum(map(is_text, cells)) < len(cells) or is_sibling
    unnamed = np.flatnonzero(mask & names.str.startswith("column "))
    return np.setdiff1d(np.flatnonzero(mask), [i for i in unnamed if not frame[i].count()])


def _find_isolated_columns(mask: Array, names: pd.Index) -> Array:
    """The few columns that text separates from the block of values, unless they are replicates."""
    sizes = np.bincount(runs := np.cumsum(~mask), mask)
    is_isolated = mask & (runs != sizes.argmax()) & (sizes.max() > 0.75 * sizes.sum())
    return is_isolated & ~find_series(names) if is_isolated.any() else is_isolated
