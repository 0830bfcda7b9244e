"""A directory with a file for each sample, as STAR, HTSeq, Salmon, kallisto and RSEM write."""

import re
from dataclasses import replace
from os.path import commonprefix
from pathlib import Path
from statistics import mode

import pandas as pd

from kbcedu.core.data import ExpressionData
from kbcedu.io.matrix import read_page
from kbcedu.io.names import COUNTERS
from kbcedu.io.options import ReadOptions
from kbcedu.io.tables import Page
from kbcedu.io.text import decode_pages, prefix_errors, read_bytes

_STAR_COLUMNS = ["column 2", "column 3", "column 4"]  # unstranded, forward and reverse
_COUNT_COLUMNS = {  # each tool's file name, and its columns of counts
    "ReadsPerGene.out.tab": _STAR_COLUMNS,
    "quant.sf": ["NumReads"],
    "abundance.tsv": ["est_counts"],
    "genes.results": ["expected_count"],
}


def read_directory(directory: Path, options: ReadOptions) -> ExpressionData:
    """Join one column of a known tool's files, or of the files with the most common extension."""
    paths = sorted(filter(Path.is_file, [*directory.glob("[!.]*"), *directory.glob("*/[!.]*")]))
    files = {path.relative_to(directory).as_posix().removesuffix(".gz"): path for path in paths}
    endings = [ending for ending in _COUNT_COLUMNS if any(name.endswith(ending) for name in files)]
    ending = endings[0] if endings else mode([Path(name).suffix for name in files] or [""])
    if len(names := [name for name in files if name.endswith(ending)]) < 2:
        raise ValueError("a directory needs a file for each sample, but this has no two alike.")
    columns = options.columns or _COUNT_COLUMNS.get(ending, [])
    options, tables = replace(options, columns=columns, samples_in_rows=False), []
    for name in names:
        with prefix_errors(name):
            page = Page(next(iter(decode_pages(read_bytes(files[name])).values())))
            tables.append(read_page(page, options).X.groupby(level=0, sort=False).sum(min_count=1))
            if tables[-1].index.isin(tables[0].index).mean() < 0.5:
                raise ValueError(f"most of its genes are not in {names[0]}.")
    indices = {_choose_column(table) for table in tables}
    if (index := indices.pop()) is None or indices:
        choices = " or ".join(f"`columns={[name]}`" for name in tables[0].columns[:8])
        raise ValueError(f"each file must give one column of values. Choose {choices}.")
    # The samples are named after the files, without the words that all of these end with.
    shared = commonprefix([name.removesuffix(ending)[::-1] for name in names])[::-1]
    shared = re.sub(r"^.*?(?=[./]|_[A-Za-z]{3}|_?$)", "", shared, count=1)
    samples = [name.removesuffix(shared + ending) for name in names]
    X = pd.concat([table.iloc[:, index] for table in tables], axis=1, keys=samples)
    text = f"Joined {tables[0].columns[index]!r} of {len(names)} files, such as {names[0]}"
    return ExpressionData(X, X[[]], X.T[[]]).add_info(text)


def _choose_column(table: pd.DataFrame) -> int | None:
    """The only column, or of STAR's three the one that fits the library's strandedness."""
    if list(table) != _STAR_COLUMNS:
        return 0 if table.shape[1] == 1 else None
    table = table.drop(COUNTERS, errors="ignore")
    forward = table.iloc[:, 1].sum() / table.iloc[:, 1:].sum(axis=None)
    return 1 if forward > 0.8 else 2 if forward < 0.2 else 0
