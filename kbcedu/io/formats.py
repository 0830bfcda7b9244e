"""Formats with a specification, each read by it."""

import io
import re
from collections import Counter
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from kbcedu.core.data import ExpressionData
from kbcedu.core.formatting import format_names
from kbcedu.io.header import Layout
from kbcedu.io.names import GENE, has_word
from kbcedu.io.options import ReadOptions, find_index
from kbcedu.io.tables import Page, has_numbers, trim_row
from kbcedu.io.text import MAX_VALUES, check_size, prefix_errors

is_geo = re.compile(rb'\s*"?(!Series_|!Sample_|!series_|!dataset_|\^[A-Z]+ = )').match
is_arff = re.compile(rb"(?i)(?:\s|%.*+)*+@relation\s").match
is_cls = re.compile(rb"\s*(\d+\s+\d+\s+1\s*\n\s*#|#numeric)").match
_QUOTED = r"""'(?:[^'\\\n]|\\.)*'|"(?:[^"\\\n]|\\.)*\""""


def read_layout(page: Page) -> Layout | None:
    """The layout of a page whose format declares it."""
    rows, keys = page.preview, [row[0] for row in page.preview]
    if is_geo(page.content):
        return _read_geo(page.content)
    if is_arff(page.content):
        return _read_arff(page.content.decode())
    if keys[0].startswith("%%MatrixMarket"):
        raise ValueError("a Matrix Market file has no names, and is not read; h5ad files are.")
    if keys[0] in ("#1.2", "#1.3"):
        return _read_gct(page)
    if keys[0] == "GID" or "GWEIGHT" in rows[0][:6]:  # CDT and PCL: the samples follow GWEIGHT
        ends = [i for i, key in enumerate(keys) if key in ("EWEIGHT", "EORDER")]
        start = 1 + max(ends, default=keys[1:2] == ["AID"])
        names, key = trim_row(rows[0]), int(keys[0] == "GID")
        fixed = [i for i, name in enumerate(names) if name in ("NAME", "GWEIGHT", "GORDER")]
        columns = range(max([key, *fixed]) + 1, len(names))
        return Layout(page, names, start, {}, columns, {"id_column": key + 1})
    if "Lane ID" in keys and "file name" in (titles := [key.lower() for key in keys]):  # nCounter
        is_probe = [all(row[:3]) and row[0] != "Code Class" and has_numbers(row) for row in rows]
        names = trim_row(["Code Class", "Name", "Accession", *rows[titles.index("file name")][3:]])
        start = int(np.argmax(is_probe))
        return Layout(page, names, start, {}, range(3, len(names)), {"id_column": 2})
    if rows[2:] and any(roles := rows[2]) and set(roles) <= {"", "meta", "class"}:  # Orange
        role_by_name = dict(zip(rows[0], roles, strict=False))
        has_genes = any(has_word(GENE, name) for name, role in role_by_name.items() if role)
        label = next((n for n, role in role_by_name.items() if role == "class"), None)
        return Layout(page, rows[0], 3, options={"label_column": None if has_genes else label})
    return None


def _read_gct(page: Page) -> Layout:
    sizes = re.findall(r"\d+", " ".join(page.preview[1])) if len(page.preview) > 2 else []
    if len(sizes) not in (2, 4):
        raise ValueError("a GCT file needs its numbers of genes and samples in row 2.")
    gene_count, sample_count, text_columns, text_rows = [*map(int, sizes), 1, 0][:4]
    names, *rows = page.split_lines(2, 3 + text_rows)
    if len(columns := range(1 + text_columns, len(trim_row(names)))) != sample_count:
        raise ValueError(f"row 2 declares {sample_count} samples, but row 3 names {len(columns)}.")
    metadata = {row[0]: row for row in rows}
    return Layout(page, names, 3 + text_rows, metadata, columns, {"id_column": 1}, gene_count)


def _read_geo(content: bytes) -> Layout:
    """A series matrix or a GDS SOFT file."""
    begin = re.search(rb"!(series_matrix|dataset)_table_begin.*\n", content)
    if not begin or (end := content.rfind(b"!%b_table_end" % begin[1])) < 0:
        raise ValueError("this GEO file is truncated, or is no series matrix or GDS SOFT file.")
    head, page = content[: begin.end()], Page(content[begin.end() : end].rstrip(b'"'))
    if len(page.preview) < 2:
        links = ", ".join(re.findall(r'!Series_supplementary_file\W+([^"\s]+)', head.decode()))
        raise ValueError(f"this GEO series has no values. Use its supplementary files: {links}.")
    names = trim_row(page.preview[0])
    metadata = read_geo_samples(head).reindex(names).fillna("").to_dict("list")
    columns = [i for i, name in enumerate(names) if re.fullmatch(r"GSM\d+", name)]
    counts = re.findall(rb"\d+", b"".join(re.findall(rb"!Sample_data_row_count(.*)", head)))
    row_count = max(map(int, counts), default=None)
    return Layout(page, names, 1, metadata, columns, {"id_column": 1}, row_count)


def read_geo_samples(content: bytes) -> pd.DataFrame:
    """A GDS file's subsets, or a series' titles and its characteristics, each as "tag: value"."""
    subsets = re.findall(rb"_description = (.*)\n.*_sample_id = (.*)\n!subset_type = (.*)", content)
    cells = [(s.decode(), k.decode(), v.decode()) for v, ids, k in subsets for s in ids.split(b",")]
    lines = re.findall(rb'(?m)^"?!Sample_(?:geo_acc|title|source_name|characteristics).*', content)
    rows = Page(b"\n".join(lines), "\t" if b"\t" in b"".join(lines) else ",").split_lines()
    ids = next((row[1:] for row in rows if row[0] == "!Sample_geo_accession"), [])
    for title, *values in (row for row in rows if row[1:] != ids):
        title = title.removeprefix("!Sample_").removesuffix("_ch1")
        for sample, cell in zip(ids, values, strict=False):
            tag, _, value = cell.partition(":")
            is_tagged = "characteristics" in title and ":" in cell
            cells.append((sample, tag, value) if is_tagged else (sample, title, cell))
    samples, counts = dict[str, dict[str, str]](), Counter[tuple[str, str]]()
    for sample, tag, value in (cell for cell in cells if cell[2]):
        counts[sample, tag] += 1
        name = tag if counts[sample, tag] == 1 else f"{tag}_{counts[sample, tag]}"
        samples.setdefault(sample, {})[name] = value.strip()
    return pd.DataFrame.from_dict(samples, orient="index", dtype=object).fillna("")


def _read_arff(text: str) -> Layout:
    """A row for each sample; the last nominal attribute is the class."""
    head, *data = re.split(r"(?im)^[ \t]*@data\b", re.sub(r"(?m)^[ \t]*%.*", "", text), maxsplit=1)
    if not data or re.search(r"(?m)^\s*\{", data[0]):
        raise ValueError("this ARFF file has no @data line, or is sparse, which is not read.")
    attributes = re.findall(rf"(?im)^\s*@attribute\s+({_QUOTED}|[^\s{{]+)\s*(\S)", head)
    names, kinds = [_strip_quotes(a[0]) for a in attributes], [a[1].lower() for a in attributes]
    columns = [i for i, kind in enumerate(kinds) if kind in "nri"]
    columns = [i for i in columns if names[i].lower() not in ("id", "class")]
    label = names[index] if (index := "".join(kinds).rfind("{")) >= 0 else None
    rows = re.sub(_QUOTED, lambda m: '"' + _strip_quotes(m[0]).replace('"', '""') + '"', data[0])
    page = Page(("\n" * head.count("\n") + rows).encode(), "," if "," in rows else None)
    return Layout(page, names, 0, {}, columns, {"label_column": label, "samples_in_rows": True})


def _strip_quotes(token: str) -> str:
    return re.sub(r"\\(.)", r"\1", token[1:-1]) if token[0] in "'\"" else token


def read_cls(text: str, convention: str | None) -> list[str]:
    """Each sample's class. Where the two readings of the codes differ, `convention` names one."""
    sizes, header, *rest = filter(None, map(str.split, text.replace("#", " ").splitlines()))
    used = list(dict.fromkeys(labels := [label for line in rest for label in line]))
    if sizes[:2] != [str(len(labels)), str(len(header))] or len(used) > len(header):
        raise ValueError("this CLS file is continuous, or does not fit the counts in its row 1.")
    by_order = labels if set(used) <= set(header) else [header[used.index(x)] for x in labels]
    by_code = {str(code): name for code, name in enumerate(header) if str(code) not in header}
    by_number = [by_code[x] for x in labels] if set(used) <= set(by_code) else by_order
    if by_order != by_number and convention not in ("by-order", "by-number"):
        raise ValueError(
            "GSEA names the codes in order of first use, and other tools by number; here these "
            "differ. Set `label_column='by-order'` or `label_column='by-number'`."
        )
    return by_number if convention == "by-number" else by_order


def read_matlab(content: bytes, options: ReadOptions) -> ExpressionData:
    """The matrix, with the vectors as long as its sides for names and classes."""
    from scipy.io import loadmat
    from scipy.sparse import issparse

    with prefix_errors("cannot read it as MATLAB 5 to 7", Exception):
        variables = loadmat(io.BytesIO(content), squeeze_me=True)
    arrays = {k: a.toarray() if issparse(a) else np.array(a) for k, a in variables.items()}
    matrices = [name for name, a in arrays.items() if a.ndim == 2 and a.dtype.kind in "biuf"]
    if len(chosen := [name for name in matrices if options.layer in (None, name)]) != 1:
        raise ValueError(f"choose the matrix with `layer` from: {format_names(matrices)}.")
    X = pd.DataFrame(arrays[chosen[0]], dtype=float)
    vectors = {k: a for k, a in arrays.items() if a.ndim == 1 and len(a) in X.shape}
    classes = {k: a for k, a in vectors.items() if 2 * len(set(a)) <= len(a)}
    texts = {k: a.astype(str) for k, a in vectors.items() if a.dtype.kind in "OU"}
    genes = [a for k, a in texts.items() if has_word(f"({GENE}).*", k)]
    sample_count = min(map(len, classes.values()), default=min(X.shape))
    is_transposed = len(X) != len(genes[0]) if genes else len(X) == sample_count
    if is_transposed if options.samples_in_rows is None else options.samples_in_rows:
        X = X.T
    for end in (0, len(X) - 1):  # benchmarks that come as one matrix keep the class at an end
        if not classes and 4 * X.iloc[end].nunique() <= X.shape[1] < 2 * X.iloc[1].nunique():
            classes, X = {"class": X.iloc[end].to_numpy()}, X.drop(index=end)
    ids = {len(a): np.char.strip(a) for k, a in texts.items() if k not in classes}
    X.index = ids.pop(len(X), [f"gene {i + 1}" for i in range(len(X))])
    X.columns = ids.get(X.shape[1], [f"row {i + 1}" for i in X])
    samples = pd.DataFrame({k: a for k, a in classes.items() if len(a) == X.shape[1]}, X.columns)
    label_column = samples.columns[0] if samples.shape[1] == 1 else None
    return ExpressionData(X, X[[]], samples, label_column=label_column)


def read_h5ad(path: Path, options: ReadOptions) -> ExpressionData:
    """One matrix of an AnnData file, with its tables of genes and samples."""
    with prefix_errors("cannot read it as AnnData, which needs `pip install anndata`", Exception):
        from anndata.io import read_h5ad

        data: Any = read_h5ad(path)
    layers = {"X": data.X, **data.layers, "raw": getattr(data.raw, "X", None)}
    names = [name for name, X in layers.items() if X is not None and name]
    X = layers[name := names[find_index("layer", options.layer or 1, names)]]
    check_size(size := np.prod(X.shape), options.max_values or 5 * MAX_VALUES)
    X = X.astype(np.float32 if size > MAX_VALUES / 5 else float, copy=False)  # to halve the memory
    genes, samples = (data.raw if name == "raw" else data).var, data.obs
    values = X.toarray(order="F") if hasattr(X, "toarray") else X
    X = pd.DataFrame(values.T, genes.index, samples.index, copy=False)
    return ExpressionData(X, genes, samples)
