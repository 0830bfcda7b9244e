"""What every loader returns, and how the embedded tables are stored."""

from dataclasses import dataclass, field

import pandas as pd

from kbcedu.core.resources import DATA


@dataclass(frozen=True, repr=False, eq=False)
class Dataset:
    """A matrix `X`, the known class `y` of each of its rows, and a `description`.

    `gene_symbols` and `gene_titles` map gene IDs to symbols and descriptions, where the source has
    them. `times` has the minute of each column of a time course.
    """

    X: pd.DataFrame
    y: pd.Series
    description: str
    gene_titles: pd.Series = field(default_factory=lambda: pd.Series(dtype=str), kw_only=True)
    gene_symbols: pd.Series = field(default_factory=lambda: pd.Series(dtype=str), kw_only=True)
    times: pd.Series = field(default_factory=lambda: pd.Series(dtype=int), kw_only=True)

    def __repr__(self) -> str:
        return f"Dataset of {self.X.shape[0]} x {self.X.shape[1]}: {self.description}"


def read_embedded(file: str) -> pd.DataFrame:
    """One of the tables in data/, indexed by its first column."""
    table = pd.read_csv(DATA / file, sep="\t", dtype={0: str})
    return table.set_index(table.columns[0])
