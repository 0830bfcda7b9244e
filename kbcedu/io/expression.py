"""Reading a matrix or labels from a path or a DataFrame: the dispatch on the format."""

from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from kbcedu.core.data import ExpressionData
from kbcedu.core.formatting import format_count, format_names
from kbcedu.core.messages import Message
from kbcedu.io import formats
from kbcedu.io import sample_sheet as sheets
from kbcedu.io.directory import read_directory
from kbcedu.io.matrix import build_matrix, move_to_annotation, read_page, set_ids
from kbcedu.io.names import COUNTERS, ID, is_word
from kbcedu.io.options import ReadOptions, find_index
from kbcedu.io.side_table import SideTable, parse_grid
from kbcedu.io.tables import Page, convert_types, is_number
from kbcedu.io.text import FilePath, decode_pages, prefix_errors, read_bytes

_MAXQUANT_FLAGS = "(?i)^(reverse|decoy|(potential.)?contaminant|only.identified.by.site)$"


def read_expression(path: FilePath, *, verbose: bool = True, **options: Any) -> pd.DataFrame:
    """Read a file into a float DataFrame, genes x samples, with text labels on both axes.

    The content decides the format: delimited text (compressed too), a workbook, a GEO series
    matrix or GDS SOFT file, GCT, PCL, CDT, ARFF, MATLAB, h5ad, or a directory with a file for each
    sample. What was read and set aside is printed, and kept in ``attrs["notes"]``. A damaged or
    ambiguous file raises a ValueError that names the cause, and the option that resolves it.

    The `options` are those of `ReadOptions`: samples_in_rows, id_column, columns, label_column,
    header, decimal, missing, sheet, layer and max_values.

    >>> path = getfixture("tmp_path") / "counts.csv"
    >>> _ = path.write_text("gene;Length;a;b\\n007;900;1,5;2\\nNA;450;3;n/a\\n")
    >>> read_expression(path).to_dict("index")
    2 genes x 2 samples
    Set aside as gene annotation: Length
    1 value(s) are missing
    {'007': {'a': 1.5, 'b': 2.0}, 'NA': {'a': 3.0, 'b': nan}}
    """
    data = read_data(path, ReadOptions(**options))
    data.X.attrs["notes"] = [str(message) for message in (describe_size(data.X), *data.messages)]
    if verbose:
        print(*data.X.attrs["notes"], sep="\n")
    return data.X


def read_labels(
    path: FilePath, samples: Iterable[str] | None = None, *, column: str | None = None
) -> pd.Series:
    """Read each sample's class, as text, from a sample sheet or a CLS, ARFF, MATLAB or h5ad file.

    Given `samples`, the result follows their order: by name where the file has names, otherwise
    by position. A sample that the file lacks is an error. Samples with an empty or NA label are
    left out, and listed in ``attrs["notes"]``. `column` names the labels among several columns.

    >>> path = getfixture("tmp_path") / "labels.csv"
    >>> _ = path.write_text("sample,class\\nb,tumour\\na,normal\\n")
    >>> read_labels(path, ["a", "b"]).to_dict()
    {'a': 'normal', 'b': 'tumour'}
    """
    names = None if samples is None else [str(sample) for sample in samples]
    with prefix_errors(Path(path).name):
        table, messages, _ = sheets.align_sheet(sheet := read_sheet(path, column), names)
        if unlisted := [name for name in names or [] if name not in table.index]:
            raise ValueError(f"{len(unlisted)} sample(s) have no label: {format_names(unlisted)}.")
        cells = table[[name := sheets.find_label_column(table, sheet.label_column, "column")]]
        cells = cells.where(convert_types(cells).notna())
        data = sheets.apply_labels(ExpressionData(cells.T, samples=cells, label_column=name), False)
    labels = data.samples[name].rename("class").rename_axis("sample")
    labels.attrs["notes"] = [str(message) for message in (*messages, *data.messages)]
    return labels


def read_data(
    source: FilePath | pd.DataFrame, options: ReadOptions, sheet: SideTable | None = None
) -> ExpressionData:
    """The matrix, with what its source says about genes and samples, and what a user should know.

    A `sheet` settles which columns are samples, and the orientation.
    """
    if isinstance(source, pd.DataFrame):
        data = _read_frame(source, options, sheet)
    else:
        with prefix_errors((path := Path(source).expanduser()).name):
            data = _read_path(path, options, sheet)
    flags = {name: cells == "+" for name, cells in data.genes.filter(regex=_MAXQUANT_FLAGS).items()}
    flags["counters of STAR or HTSeq"] = data.X.index.isin(COUNTERS)
    if counts := [f"{name}: {mask.sum()}" for name, mask in flags.items() if mask.any()]:
        is_kept = ~np.any([*flags.values()], axis=0)
        data = replace(data, X=data.X[is_kept], genes=data.genes[is_kept])
        data = data.add_info(f"Left out {np.sum(~is_kept)} flagged row(s) ({', '.join(counts)})")
    if not (X := data.X.rename_axis(index="gene", columns="sample")).size:
        raise ValueError("the matrix has no values.")
    for names in (names for names in X.axes if not names.is_unique):
        repeats = names[names.duplicated()].unique()
        data = data.add_info(f"{len(repeats)} {names.name} name(s) repeat: {format_names(repeats)}")
    for adjective, test in (("missing", np.isnan), ("infinite", np.isinf)):
        if count := np.count_nonzero(test(X.to_numpy())):
            data = data.add_info(f"{count} value(s) are {adjective}")
    return replace(data, X=X)


def read_sheet(source: FilePath | pd.DataFrame | pd.Series, label_column: str | None) -> SideTable:
    """A sample sheet, a list of labels, or what a matrix format says about its samples."""
    if isinstance(source, pd.DataFrame | pd.Series):
        grid = parse_grid(pd.DataFrame(source).rename(columns={0: "class"}))
        has_names = source.ndim == 2 or not isinstance(source.index, pd.RangeIndex)
        return SideTable([grid if has_names else grid[1:, 1:]], label_column)
    content = read_bytes(source)
    pages = [] if content.startswith((b"MATLAB", b"\x89HDF")) else [*decode_pages(content).values()]
    if pages and formats.is_cls(pages[0]):
        return SideTable([np.array([formats.read_cls(pages[0].decode(), label_column)]).T], "class")
    if pages and formats.is_geo(pages[0]):
        return SideTable([parse_grid(formats.read_geo_samples(pages[0]))], label_column)
    if not pages or formats.is_arff(pages[0]) or pages[0].startswith(b"#1.3"):
        data = _read_path(Path(source).expanduser(), ReadOptions(), None)
        return SideTable([parse_grid(data.samples)], label_column or data.label_column)
    # Of a workbook's sheets, the one with the fewest numbers wins a tie.
    ordered = sorted(map(Page, filter(None, pages)), key=_count_numbers)
    return SideTable(list(map(parse_grid, ordered)), label_column)


def select_columns(data: ExpressionData, options: ReadOptions) -> ExpressionData:
    """Apply `id_column` and `columns` to a matrix that was not read from a table."""
    data = move_to_annotation(data, ~options.match_columns([*map(str, data.X)]))
    return set_ids(data, options.id_column) if options.id_column else data


def describe_size(X: pd.DataFrame) -> Message:
    """The first message on every matrix."""
    return Message("info", f"{format_count(len(X), 'gene')} x {format_count(X.shape[1], 'sample')}")


def _read_path(path: Path, options: ReadOptions, sheet: SideTable | None) -> ExpressionData:
    if path.is_dir():
        return read_directory(path, options)
    if path.is_file() and np.fromfile(path, "S4", 1).tobytes() == b"\x89HDF":
        return select_columns(formats.read_h5ad(path, options), options)
    if (content := read_bytes(path, options.max_values)).startswith(b"MATLAB"):
        return select_columns(formats.read_matlab(content, options), options)
    texts = decode_pages(content, options.max_values)
    source = path if texts.get("") is content and len(content) == path.stat().st_size else None
    pages = {name: Page(text, "\t" if name else None, source) for name, text in texts.items()}
    names = list(pages)
    if options.sheet is not None and "" not in pages:
        names = [names[find_index("sheet", options.sheet, names)]]
    elif len(names) > 1:
        names = [name for name in names if _count_numbers(pages[name]) > len(pages[name].preview)]
    if len(names) != 1 or not pages[names[0]].preview:
        raise ValueError(f"choose `sheet` from: {format_names(names or pages, 30)}.")
    return read_page(pages[names[0]], options, sheet)


def _count_numbers(page: Page) -> int:
    return sum(bool(is_number(cell)) for row in page.preview for cell in row[:100])


def _read_frame(
    frame: pd.DataFrame, options: ReadOptions, sheet: SideTable | None
) -> ExpressionData:
    """A frame is read as a file's table is, with its index as the first columns."""
    names = [" ".join(map(str, name)) if isinstance(name, tuple) else str(name) for name in frame]
    index = frame.index.to_frame(index=False).set_axis(
        [str(n or "") for n in frame.index.names], axis=1
    )
    frame = frame.infer_objects().set_axis(names, axis=1).reset_index(drop=True)
    keys = options.id_column, options.label_column
    is_text = np.array([name in keys or is_word(ID, name) for name in names], bool)
    is_text |= np.array([dtype.kind not in "iuf" for dtype in frame.dtypes], bool)
    texts = pd.concat([index, frame.loc[:, is_text]], axis=1).astype(object)
    options = options.fill_defaults(id_column=1 if texts.shape[1] == 1 else None)
    table = ExpressionData(X := frame.loc[:, ~is_text], texts, X.iloc[:0].T)
    table = move_to_annotation(table, ~options.match_columns(X.columns))
    return build_matrix(table, options, sheet, is_declared=False)
