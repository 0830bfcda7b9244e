"""The options of `read_expression`."""

from collections.abc import Collection
from dataclasses import dataclass, replace
from fnmatch import fnmatchcase
from typing import Any, Self

import numpy as np

from kbcedu.arrays import Array
from kbcedu.core.formatting import format_names


@dataclass
class ReadOptions:
    """What the user says about a file. None leaves the decision to its content.

    Parameters
    ----------
    samples_in_rows : Whether the file has a row for each sample.
    id_column : The name, or the number from 1, of the column that names the rows.
    columns : Globs for the columns that hold values. One that starts with "!" excludes columns.
    label_column : The column or row that holds the classes, and so is no gene.
    header : Whether the first row of numbers names the columns.
    decimal : The decimal mark, "." or ",".
    missing : More spellings of a missing value.
    sheet : The name, or the number from 1, of a workbook's sheet.
    layer : The layer of an h5ad file ("raw" too), or the variable of a MATLAB file.
    max_values : The size limit: by default 100 million, and 500 million for h5ad.
    """

    samples_in_rows: bool | None = None
    id_column: str | int | None = None
    columns: Any = ()
    label_column: str | None = None
    header: bool | None = None
    decimal: str | None = None
    missing: Any = ()
    sheet: str | int | None = None
    layer: str | None = None
    max_values: int | None = None

    def __post_init__(self) -> None:
        self.columns, self.missing = (
            np.ravel(x or ()).astype(str).tolist() for x in (self.columns, self.missing)
        )
        if self.decimal not in (None, ".", ","):
            raise ValueError(f"`decimal` must be '.' or ',', not {self.decimal!r}.")

    @property
    def includes_columns(self) -> bool:
        """Whether `columns` names the values, and does not only exclude some."""
        return any(not glob.startswith("!") for glob in self.columns)

    def match_columns(self, names: Collection[str]) -> Array:
        """The mask of the names that `columns` selects."""
        masks = np.zeros((2, len(names)), bool)
        for glob in self.columns:
            pattern = glob.removeprefix("!")
            if not any(mask := [name == pattern or fnmatchcase(name, pattern) for name in names]):
                raise ValueError(f"`columns={[glob]}` matches none of: {format_names(names, 30)}.")
            masks[int(glob != pattern)] |= mask
        return (masks[0] | (not self.includes_columns)) & ~masks[1]

    def fill_defaults(self, **defaults: Any) -> Self:
        """A copy with these values for the options that are None."""
        return replace(self, **{k: v for k, v in defaults.items() if getattr(self, k) is None})


def find_index(parameter: str, key: str | int, names: list[str]) -> int:
    """The index of the name `key`, in any case, or else of the position `key`, from 1."""
    indices = {str(i + 1): i for i in range(len(names))}
    for spell in (str.lower, str) if isinstance(key, str) else ():
        indices |= {spell(name): i for i, name in [*enumerate(names)][::-1]}
    if (index := indices.get(str(key), indices.get(str(key).lower()))) is None:
        raise ValueError(f"`{parameter}={key!r}` matches none of: {format_names(names, 30)}.")
    return index
