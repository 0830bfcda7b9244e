"""Tables about samples or genes, whose column of names is found by matching."""

import re
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from kbcedu.arrays import Array
from kbcedu.io.header import choose_header, complete_header
from kbcedu.io.identifiers import Match, match_identifiers
from kbcedu.io.names import get_name_pattern
from kbcedu.io.tables import Page, Row, format_cells, is_comment, is_number


@dataclass
class SideTable:
    """Grids of text, each with its names down or across."""

    grids: list[Array]
    label_column: str | None = None

    def __post_init__(self) -> None:
        self.grids = [grid for grid in self.grids if grid.size]
        if not self.grids:
            raise ValueError("the file is empty.")

    def find_listed(self, samples: Row) -> Array:
        """Which samples the table lists, if it lists several."""
        is_listed = self._find_key(samples, substrings=True)[2] >= 0
        return is_listed & (is_listed.sum() > 1)

    def match_names(self, names: Row, **matching: Any) -> tuple[pd.DataFrame, Match]:
        """The table indexed by the column or row that has most of the names, and their match."""
        grid, key, indexer = self._find_key(names, **matching)
        matched = indexer[indexer >= 0]
        # The header is above the first match, and its key is not shaped like the names. Where
        # nothing matches, it is a first row whose last cell does not recur.
        first = min(matched, default=int(grid[0, -1] not in grid[1:, -1]))
        shapes = {
            get_name_pattern(name) for name in grid[matched[:100], key] if re.search(r"\d", name)
        }
        head = grid[: min(100, first)].tolist()
        above = [
            r for r in head if get_name_pattern(r[key]) not in shapes and 2 * r.count("") <= len(r)
        ]
        header, start = [f"column {i + 1}" for i in range(grid.shape[1])], 0
        if above:
            start = head.index(header := choose_header(above, self.label_column)) + 1
            if not header[-1] and grid[start:, -1].all():
                is_repeated = key > 0 or np.all(grid[start:, 0] == grid[start:, 1])
                header = complete_header(header, len(header), may_name_ids=not is_repeated)
        body = grid[start:][(grid[start:, key] != "") & (grid[start:, 0].astype("U1") != "#")]
        columns = np.delete([header[0].lstrip("# "), *header[1:]], key)
        table = pd.DataFrame(np.delete(body, key, axis=1), body[:, key], columns)
        table = table.loc[:, (table.columns != "") & ~table.columns.duplicated()]
        return table, match_identifiers(names, table.index, **matching)

    def _find_key(self, names: Row, **matching: Any) -> tuple[Array, int, Array]:
        """The grid, with a row for each name; its column of names; and each name's row."""
        keys = [(grid, i) for grid in self.grids for i in range(grid.shape[1])[:80]]
        keys += [(grid.T, i) for grid in self.grids for i in range(len(grid))[:6]]
        keys = [(g, i) for g, i in keys if self.label_column not in g[1:, i].tolist()] or keys
        # Row numbers may equal the names by accident, so they lose a tie.
        keys.sort(key=lambda key: not key[0][0, key[1]] and key[0][-1, key[1]].isdecimal())
        counts = [len(set(names).intersection(grid[:, i])) for grid, i in keys]
        if 2 * max(counts) > len(set(names)) or not names:
            keys = [keys[np.argmax(counts)]]
        matches = [(g, i, match_identifiers(names, g[:, i], **matching).indexer) for g, i in keys]
        return max(matches, key=lambda match: np.sum(match[2] >= 0))


def parse_grid(source: Page | pd.DataFrame) -> Array:
    """A page's cells without empty rows and columns, and with decimal points; or a frame's."""
    if isinstance(source, pd.DataFrame):
        columns = [(source.index.name or "", source.index.to_series()), *source.items()]
        return np.array([[str(name), *format_cells(cells)] for name, cells in columns], object).T
    rows = [row for row in source.preview if any(row) and not is_comment(row)]
    if source.separator == " " and len({row[0] for row in rows}) < len(rows):
        return parse_grid(Page(source.content, "\t"))  # a list of labels such as "stage 1"
    width = max(map(len, rows or source.preview))
    total = max(map(len, source.preview))
    grid = source.parse_rows(0, total, range(total)).to_numpy(object, copy=True)[:, :width]
    with suppress(ValueError):  # numbers whose marks are in doubt stay text
        marks = source.find_number_format(grid[:80].T, None)
        table = str.maketrans(marks["decimal"], ".", marks["thousands"] or "")
        if marks["decimal"] == "," or marks["thousands"]:
            grid = np.vectorize(lambda x: x.translate(table) if is_number(x) else x, "O")(grid)
    grid = grid[(grid != "").any(axis=1)][:, (grid != "").any(axis=0)]
    return grid.T if len(grid) == 1 else grid
