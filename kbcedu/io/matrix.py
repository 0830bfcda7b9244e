"""From a table in the file's orientation to a genes x samples matrix.

An option or the format decides first, then the sample sheet, and last the content.
"""

from dataclasses import replace

import numpy as np
import pandas as pd

from kbcedu.arrays import Array
from kbcedu.core.data import ExpressionData
from kbcedu.core.formatting import format_names
from kbcedu.io import inference
from kbcedu.io.body import parse_table
from kbcedu.io.formats import read_layout
from kbcedu.io.header import find_layout
from kbcedu.io.long_table import find_long_keys, pivot_table
from kbcedu.io.options import ReadOptions, find_index
from kbcedu.io.side_table import SideTable
from kbcedu.io.tables import Page, format_cells, number_unnamed
from kbcedu.io.units import check_units
from kbcedu.io.values import convert_values


def read_page(page: Page, options: ReadOptions, sheet: SideTable | None = None) -> ExpressionData:
    """The matrix of a text file or of a workbook's sheet."""
    layout = read_layout(page) or find_layout(page, options.header)
    table, options = parse_table(layout, options.fill_defaults(**layout.options))
    return build_matrix(table, options, sheet, is_declared=bool(layout.value_columns))


def build_matrix(
    table: ExpressionData, options: ReadOptions, sheet: SideTable | None, is_declared: bool
) -> ExpressionData:
    """The matrix of a wide or long `table`. With `is_declared`, all of its X are values."""
    if not is_declared and (keys := find_long_keys(table, options)):
        return convert_values(pivot_table(table, keys, options), options)
    options = _apply_sheet(table, options, sheet) if sheet else options
    if (is_transposed := options.samples_in_rows) is None:
        has_labels = options.label_column in table.genes
        is_transposed = has_labels or not is_declared and inference.is_transposed(table)
    texts = table.genes.drop(columns=[options.label_column], errors="ignore")
    key = options.id_column or inference.find_id_column(texts, is_required=not is_transposed)
    data = set_ids(table, key)
    if not options.id_column and 2 * len(data.X.index.unique()) < len(data.X) > 9:
        raise ValueError(f"most IDs repeat. To merge their rows, set `id_column={key!r}`.")
    if is_transposed:
        data = data.transpose().add_info("The file has a row for each sample")

    # `columns` declares the samples or, where those are in rows, the genes.
    if not (is_declared or options.includes_columns and not is_transposed):
        is_listed = sheet.find_listed([*data.X]) if sheet else np.zeros(data.X.shape[1], bool)
        is_other = inference.find_non_samples(data.X) & ~is_listed
        if not is_transposed:
            _check_samples(data.X, is_listed if is_listed.any() else ~is_other)
        data = move_to_annotation(data, is_other)
    is_other = data.X.index == options.label_column
    if not (is_declared or options.includes_columns and is_transposed):
        is_other |= inference.find_non_genes(data.X)
    data = move_to_annotation(data.transpose(), is_other).transpose() if is_other.any() else data
    for noun, names in (("gene", data.genes.columns), ("sample", data.samples.columns)):
        if len(names):
            data = data.add_info(f"Set aside as {noun} annotation: {format_names(names, 20)}")
    return convert_values(replace(data, label_column=options.label_column), options)


def move_to_annotation(data: ExpressionData, mask: Array) -> ExpressionData:
    """Move these columns of X to the annotation of its rows."""
    if mask.all():
        raise ValueError("found only text and annotation. Name the values with `columns`.")
    if not mask.any():
        return data
    genes = pd.concat([data.genes, data.X.loc[:, mask]], axis=1)
    return replace(data.select_samples(~mask), genes=genes)


def set_ids(data: ExpressionData, column: str | int | None) -> ExpressionData:
    """Name the rows by this column of their annotation, and by number where it has no name."""
    cells, genes = [""] * len(data.X), data.genes
    if column is not None:
        is_id = np.arange(genes.shape[1]) == find_index("id_column", column, [*genes])
        cells, genes = format_cells(genes.iloc[:, is_id.argmax()]), genes.loc[:, ~is_id]
    ids = number_unnamed(cells, "row", data.X.index)
    if count := np.count_nonzero(ids.to_numpy() != np.asarray(cells)):
        data = data.add_info(f"{count} row(s) have no name and are called by number")
    return replace(data, X=data.X.set_axis(ids), genes=genes.set_axis(ids))


def _apply_sheet(table: ExpressionData, options: ReadOptions, sheet: SideTable) -> ReadOptions:
    """Settle the orientation, and the IDs, by where the table has the names of the sheet."""
    column_count = sheet.find_listed([*table.X.columns[:300]]).sum()
    is_settled = options.samples_in_rows is False or 2 * column_count > min(300, table.X.shape[1])
    for name, cells in () if is_settled else table.genes.iloc[:300, :5].items():
        threshold = max(column_count, min(len(cells), len(sheet.grids[0])) / 2)
        if sheet.find_listed([*format_cells(cells)]).sum() > threshold:
            return options.fill_defaults(samples_in_rows=True, id_column=name)
    return options.fill_defaults(samples_in_rows=False if column_count else None)


def _check_samples(X: pd.DataFrame, is_sample: Array) -> None:
    """Raise if these columns may be something else than one measurement for each sample."""
    is_unnamed = X.columns.str.startswith("column ")
    if X.index[0] == "N_unmapped" and is_unnamed.all():
        raise ValueError("this is STAR's table of one sample. Give the directory of all samples.")
    if (is_sample & is_unnamed).any() and not is_unnamed.all():
        name = X.columns[is_sample & is_unnamed][0]
        raise ValueError(f"{name} has no name. Set `columns=['*']` or `columns=['!{name}']`.")
    check_units(X.iloc[:: 1 + len(X) // 200, is_sample], [*X])
