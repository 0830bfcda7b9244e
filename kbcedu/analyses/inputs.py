"""What an analysis starts from: a matrix, joined with its sample sheet and annotation."""

import hashlib
import os
from dataclasses import replace
from pathlib import Path
from typing import Any

import pandas as pd

from kbcedu.core.data import ExpressionData
from kbcedu.datasets.named import NAMED_SETS, get_set_name, load_named_set
from kbcedu.io import list_sheets
from kbcedu.io.annotation import describe_genes, join_annotation
from kbcedu.io.expression import describe_size, read_data, read_sheet, select_columns
from kbcedu.io.options import ReadOptions
from kbcedu.io.sample_sheet import apply_labels, find_label_column, join_sheet
from kbcedu.io.tables import convert_types, format_cells
from kbcedu.io.text import prefix_errors

Source = str | os.PathLike[str]


def load_input(
    source: Source | pd.DataFrame | ExpressionData,
    *,
    labels: Source | pd.DataFrame | pd.Series | None = None,
    label_column: str | None = None,
    annotation: Source | pd.DataFrame | None = None,
    keep_unlabelled: bool = False,
    keep_unlisted: bool = False,
    **reading: Any,
) -> ExpressionData:
    """Load a file, a directory, a data set by name, a DataFrame or an ExpressionData.

    The sample sheet `labels` settles which samples there are, unless `keep_unlisted`. Those with
    an empty or NA label are left out too, unless `keep_unlabelled` or `keep_unlisted`.
    `reading` holds the options of `read_expression`.

    >>> get_classes(load_input("leukemia")).value_counts().to_dict()
    {'ALL': 47, 'AML': 25}
    """
    options = ReadOptions(label_column=label_column, **reading)
    has_sheet = labels is not None and not _is_same_table(source, labels)
    with prefix_errors(_get_name(labels)):
        sheet = read_sheet(labels, label_column) if has_sheet else None
    if name := get_set_name(source):
        data = select_columns(load_named_set(name), options)
    elif isinstance(source, ExpressionData):
        genes, samples = source.X.index.unique(), source.X.columns
        data = replace(source, genes=source.genes.reindex(genes))
        data = data if len(data.samples) else replace(data, samples=pd.DataFrame(index=samples))
        data = select_columns(data, options)
    elif not isinstance(source, str | os.PathLike | pd.DataFrame):
        raise TypeError(f"`source` must be a path or a DataFrame, not {type(source).__name__}.")
    elif isinstance(source, pd.DataFrame) or Path(source).expanduser().exists():
        data = read_data(source, options, sheet)
        genes = describe_genes(data.genes.set_axis(data.X.index)[~data.X.index.duplicated()])
        samples = convert_types(data.samples).set_axis(data.X.columns)
        data = replace(data, genes=genes, samples=samples, source=describe_file(source))
    else:
        sets = ", ".join(NAMED_SETS)
        raise FileNotFoundError(f"There is no file {source}, nor is it a data set ({sets}).")

    with prefix_errors(_get_name(source if labels is None else labels)):
        if sheet:
            data = join_sheet(data, sheet, keep_unlisted)
        elif label_column is not None:
            data = replace(data, label_column=label_column)
        data = apply_labels(data, keep_unlabelled or keep_unlisted)
    if annotation is not None:
        with prefix_errors(_get_name(annotation)):
            data = join_annotation(data, annotation)
    if isinstance(source, ExpressionData) and source.messages:
        return data
    return replace(data, messages=(describe_size(data.X), *data.messages))


def get_classes(data: ExpressionData) -> pd.Series:
    """Each sample's class as text, or NaN. Raise if no column of `data.samples` is the classes."""
    if data.samples.columns.empty:
        raise ValueError("Each sample's class is needed: give a sample sheet as `labels`.")
    column = data.samples[find_label_column(data.samples, data.label_column)]
    return format_cells(column).where(column.notna())


def describe_file(source: Any) -> dict[str, str]:
    """The `name` of an input as it was given and, unless it is a pipe, its `sha256`."""
    if isinstance(source, ExpressionData):
        return source.source
    if isinstance(source, pd.DataFrame | pd.Series):
        digest = hashlib.sha256(pd.util.hash_pandas_object(source).to_numpy().tobytes())
        return {"name": type(source).__name__, "sha256": digest.hexdigest()}
    if not isinstance(source, str | os.PathLike):
        return {"name": type(source).__name__}
    if not (path := Path(source).expanduser()).is_file():
        return {"name": os.fspath(source)}
    with path.open("rb") as file:
        digest = hashlib.file_digest(file, "sha256")
    return {"name": os.fspath(source), "sha256": digest.hexdigest()}


def _get_name(source: Any) -> str:
    return Path(source).name if isinstance(source, str | os.PathLike) else type(source).__name__


def _is_same_table(source: Any, labels: Any) -> bool:
    """Whether the labels are in the matrix's own table, and not in another sheet of its file."""
    if isinstance(source, str | os.PathLike) and isinstance(labels, str | os.PathLike):
        paths = {Path(path).expanduser().resolve() for path in (source, labels)}
        return len(paths) == 1 and len(list_sheets(labels)) < 2
    return source is labels
