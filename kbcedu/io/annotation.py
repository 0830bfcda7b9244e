"""What is known about the genes: tables, GTF and GFF3 files joined by ID."""

import re
from dataclasses import replace
from typing import Any
from urllib.parse import unquote

import pandas as pd

from kbcedu.core.data import ExpressionData
from kbcedu.core.formatting import format_names
from kbcedu.io.names import is_word
from kbcedu.io.side_table import SideTable, parse_grid
from kbcedu.io.tables import Page, convert_types
from kbcedu.io.text import decode_pages, read_bytes

_NAME_COLUMNS = [  # in order of preference; with no header, the names stand beside the IDs
    ".*symbols?",
    "(pg|external)?gene(name)?s?|(feature|preferred)name|identifier",
    "names?|column\\d|.*(description|title|product)|proteinnames?",
]
_FEATURE = rb"(?m)^[^#\t\n]+\t[^\t\n]*\t(?:%b)\t\d+\t\d+\t[^\t\n]*\t[-+.?]\t[^\t\n]*\t(.*)"
_ATTRIBUTES = ["ID", "gene_id", "transcript_id", "locus_tag", "gene_name", "gene", "Name"]
_ATTRIBUTES += ["description"]


def join_annotation(data: ExpressionData, source: Any) -> ExpressionData:
    """Add an annotation's columns to the genes', by the column that has most of their IDs."""
    is_frame = isinstance(source, pd.DataFrame)
    pages = (
        [source]
        if is_frame
        else map(_read_page, filter(None, decode_pages(read_bytes(source)).values()))
    )
    annotation, ids = SideTable(list(map(parse_grid, pages))), data.genes.index
    table, (indexer, messages) = annotation.match_names(list(map(str, ids)), many_to_one=True)
    if not (is_found := indexer >= 0).any():
        raise ValueError(f"no column has the genes' IDs, such as {format_names(ids, 3)}.")
    table = describe_genes(table.iloc[indexer[is_found]].set_axis(ids[is_found]))
    genes = table.combine_first(data.genes).reindex(ids)[list(dict.fromkeys([*table, *data.genes]))]
    text = f"Annotated {table.notna().any(axis=1).sum():,} of {len(ids):,} genes"
    return replace(data, genes=genes).add_messages(*messages).add_info(text)


def describe_genes(table: pd.DataFrame) -> pd.DataFrame:
    """A table of text with types, and with the columns of names as `symbol` and `description`.

    >>> list(describe_genes(pd.DataFrame({"Description": ["TP53"], "GENENAME": ["tumor protein"]})))
    ['symbol', 'description']
    """
    genes, roles = convert_types(table.replace("-", "")), dict[str, str]()
    for pattern in _NAME_COLUMNS:
        for name in (name for name in genes if is_word(pattern, name)):
            cells = genes[name].dropna().head(1000)
            if len(cells) and cells.dtype.kind == "O" and (cells != cells.index).any():
                if cells.str.fullmatch(r"\w+\d{5}(\.\d+)?").all():
                    continue  # accessions
                is_prose = cells.str.contains(r"\w +[\w(]|\w, [a-z]").mean() > 0.3
                roles.setdefault("description" if is_prose else "symbol", name)
    clashing = genes.columns.intersection(["symbol", "description"]).difference([*roles.values()])
    return genes.drop(columns=clashing).rename(columns={name: role for role, name in roles.items()})


def _read_page(content: bytes) -> Page | pd.DataFrame:
    """A table, or the attributes of the genes and transcripts of a GTF or GFF3 file."""
    if not re.search(_FEATURE % rb"\w+", content[:100_000]):
        return Page(content)
    lines = re.findall(_FEATURE % rb"\w*gene|transcript|mRNA", content)
    rows = []
    for line in lines or re.findall(_FEATURE % rb"\w+", content):
        pairs = re.findall(r'(\w+)(?:=(?:gene[:-])?([^;]*)| "([^"]*)")', line.decode())
        rows.append({key: unquote(gff) or gtf for key, gff, gtf in pairs if key in _ATTRIBUTES})
    return pd.DataFrame(rows)
