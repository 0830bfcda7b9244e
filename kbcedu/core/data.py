"""The input of an analysis."""

from dataclasses import dataclass, field, replace
from typing import Any, Self

import pandas as pd

from kbcedu.core.messages import Message


@dataclass(frozen=True, eq=False, repr=False)
class ExpressionData:
    """A matrix, and what is known about its genes and samples.

    Attributes
    ----------
    X : genes x samples.
    genes : a row for each distinct gene ID, with `symbol` and `description` where they are known.
    samples : a row for each column of X. Columns of numbers are numeric, and blank cells are NaN.
    source : the `name` of the input and, unless it is a pipe, its `sha256`.
    messages : what was done to read it.
    label_column : the column of `samples` that the user or the file format names as the classes.
    """

    X: pd.DataFrame
    genes: pd.DataFrame = field(default_factory=pd.DataFrame)
    samples: pd.DataFrame = field(default_factory=pd.DataFrame)
    source: dict[str, str] = field(default_factory=dict)
    messages: tuple[Message, ...] = ()
    label_column: str | None = None

    def add_messages(self, *messages: Message) -> Self:
        """A copy with these messages appended."""
        return replace(self, messages=(*self.messages, *messages))

    def add_info(self, text: str) -> Self:
        """A copy with a message on a step that was taken."""
        return self.add_messages(Message("info", text))

    def select_samples(self, mask: Any) -> Self:
        """A copy with the samples of this boolean mask."""
        return replace(self, X=self.X.loc[:, mask], samples=self.samples.loc[mask])

    def transpose(self) -> Self:
        """A copy in which genes and samples have changed roles."""
        return replace(self, X=self.X.T, genes=self.samples, samples=self.genes)

    def __repr__(self) -> str:
        return "ExpressionData of {:,} genes x {:,} samples".format(*self.X.shape)
