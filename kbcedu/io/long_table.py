"""Long tables, which have a row for each gene in each sample."""

from itertools import permutations

import numpy as np
import pandas as pd

from kbcedu.core.data import ExpressionData
from kbcedu.io.names import GENE, SAMPLE, find_series, has_word
from kbcedu.io.options import ReadOptions
from kbcedu.io.tables import format_cells


def find_long_keys(table: ExpressionData, options: ReadOptions) -> list[pd.Series]:
    """A long table's columns of genes and of samples; none for a wide table.

    Both repeat. They are named so, or their pairs fill a grid. Where no column of text names the
    rows, the samples may be whole numbers. A third column may complete their names.
    """
    is_wide = options.includes_columns and table.X.shape[1] > 1 or find_series(table.X).sum() > 2
    if options.samples_in_rows or is_wide:
        return []
    cells = pd.concat([table.genes.iloc[:, :20], table.X.iloc[:, :3]], axis=1)
    names, kinds = cells.columns, np.array([dtype.kind for dtype in cells.dtypes])
    counts, scores = (cells := cells.set_axis(range(len(names)), axis=1)).nunique(), {}
    has_ids = counts[kinds == "O"].max() > len(cells) / 2
    is_key = (kinds == "O") | (kinds == "i") & (not has_ids)
    levels = counts[is_key & (counts > 1) & (counts < 0.9 * len(cells))].to_dict()
    for a, b in permutations(levels, 2):
        count = len(cells[[a, b]].drop_duplicates())
        hints = names[a] == options.id_column or has_word(GENE, names[a])
        hints += has_word(f"({SAMPLE}).*", names[b])
        fills_grid = 1.5 * max(levels[a], levels[b]) <= count >= levels[a] * levels[b] / 2
        fills_grid &= count > 0.9 * len(cells) or not has_ids
        is_named = hints == 2 and count > levels[a]
        if (fills_grid or is_named) and kinds[a] == "O" and options.id_column in (None, names[a]):
            scores[a, b] = count, hints, levels[a]
    if not scores:
        return []
    a, b = max(scores, key=scores.__getitem__)
    genes, samples = (format_cells(cells[i]).rename(names[i]) for i in (a, b))
    pair_count = scores[a, b][0]
    for c in levels if pair_count < len(cells) else ():
        if not cells[[a, b, c]].duplicated().any() and levels[c] * pair_count < 2 * len(cells):
            samples += " " + format_cells(cells[c])
            return [genes, samples.rename(f"{names[b]} and {names[c]}")]
    return [genes, samples]


def pivot_table(
    table: ExpressionData, keys: list[pd.Series], options: ReadOptions
) -> ExpressionData:
    """The matrix of the one column of values that describes neither genes nor samples."""
    pair = pd.concat(keys, axis=1)
    ids = [cells for _, cells in pair[~pair.isin(["", "NA"]).any(axis=1)].items()]
    cells = pd.concat([table.genes, table.X], axis=1)
    groups = [cells.loc[:, ~cells.columns.duplicated()].groupby(key, sort=False) for key in ids]
    genes, samples = (g.first().loc[:, g.nunique(dropna=False).max() == 1] for g in groups)
    found = [name for name in table.X if name not in genes and name not in samples] or [*table.X]
    pairs = table.X[found[0]].groupby(ids)
    text = f"a long table, with rows for each {ids[0].name!r} and {ids[1].name!r}"
    if repeat_count := (pairs.size() - 1).sum():
        text += f", and {repeat_count} repeated rows to average"
    if len(found) > 1 or repeat_count and not (options.columns or options.id_column):
        choices = " or ".join(f"`columns={[name]}`" for name in found)
        raise ValueError(f"this is {text}. Choose its values: {choices}.")
    X = (pairs.mean() if repeat_count else pairs.first()).unstack()
    data = ExpressionData(X.loc[genes.index, samples.index], genes, samples)
    return data.add_info(f"Read {found[0]!r} of {text}")
