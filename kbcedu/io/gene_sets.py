"""Gene sets: GMT, GMX, GAF and two-column tables."""

import re
from collections.abc import Iterable, Mapping
from itertools import zip_longest
from pathlib import Path
from typing import Any

import pandas as pd

from kbcedu.core.formatting import format_count, format_names
from kbcedu.core.messages import Message
from kbcedu.io.identifiers import match_identifiers
from kbcedu.io.names import GENE, ID, get_name_pattern, has_word, is_word
from kbcedu.io.tables import Page, Row, is_comment, is_text, trim_row
from kbcedu.io.text import FilePath, decode_pages, prefix_errors, read_bytes

MIN_MATCHED_SHARE = 0.1


def read_gene_sets(path: FilePath | Mapping[Any, Iterable[str]]) -> dict[str, list[str]]:
    """The sets of a GMT, GMX or GAF file, or of a table with a term and a gene in each row.

    A dict of sets stands for itself.
    """
    if isinstance(path, Mapping):
        return {str(title): list(genes) for title, genes in path.items()}
    with prefix_errors(name := Path(path).name):
        page = Page(next(iter(decode_pages(read_bytes(path)).values())))
        rows = [row for row in page.split_lines() if any(row) and not is_comment(row)]
        gene_sets: dict[str, dict[str, None]] = {}
        for title, cell in _list_pairs(rows, Path(name.removesuffix(".gz")).suffix.lower()):
            # A cell may list genes, or give a gene's weight, as in TP53,1.0.
            genes = re.split(r"\s*,\s*", re.sub(r",-?\d*\.\d+$", "", cell))
            gene_sets.setdefault(title, {}).update(dict.fromkeys(filter(None, genes)))
        if not any(gene_sets.values()):
            raise ValueError("give a GMT (.gmt), GMX (.gmx) or GAF file, or columns term, gene.")
    return {title: list(genes) for title, genes in gene_sets.items() if genes}


def _list_pairs(rows: list[Row], extension: str) -> list[tuple[str, str]]:
    """Each pair of a set's name and a member, or none if the rows are in no format for sets."""
    if all(len(row) > 12 and re.fullmatch(r"GO:\d+", row[4]) for row in rows[:10]):
        # GAF gives a symbol, an ID and synonyms. The data decide which of them is matched.
        rows = [row for row in rows if len(row) > 12 and not row[3].startswith("NOT")]
        return [(row[4], f"{row[2]}|{row[1]}|{row[10].split('|')[0] or row[2]}") for row in rows]
    if extension == ".gmx" or rows[1:] and rows[1].count("na") > 1:
        rows, extension = [list(column) for column in zip_longest(*rows, fillvalue="")], ".gmt"
    if extension != ".gmt" and (pairs := _list_table_pairs(rows)):
        return pairs
    widths = {len(row) for row in rows if len(row) > 1}
    if not (rows := [row for row in map(trim_row, rows) if len(row) > 1]):
        return []
    repeats = [len({row[i] for row in rows}) < len(rows) for i in (0, 1)]
    if extension != ".gmt" and max(map(len, rows)) == 2 and (any(repeats) or "," in rows[-1][1]):
        return [(term, gene) for term, gene in rows if not is_word(ID, gene)]
    # The second cell is a description unless it is shaped as the members are.
    shapes = {get_name_pattern(cell) for row in rows[:200] for cell in row[2:]}
    seconds = [get_name_pattern(cell) for cell in {row[1] for row in rows if row[1] != row[0]}]
    has_description = len(seconds) < 2 or 2 * sum(map(shapes.__contains__, seconds)) <= len(seconds)
    # Rows of one width, or with a repeated name, are a table of something else.
    is_table = extension != ".gmt" and (repeats[0] or len(widths) == 1 < len(seconds))
    if is_table or not rows[0][0] or is_word(ID, rows[0][0]):
        return []
    return [(row[0], cell) for row in rows for cell in row[1 + has_description :]]


def _list_table_pairs(rows: list[Row]) -> list[tuple[str, str]]:
    """Of a table with a header, the first column of words that repeats, and that of the genes."""
    columns = list(zip_longest(*rows, fillvalue=""))[:20]
    genes = [cells for title, *cells in columns if has_word(GENE, title) and is_word(ID, title)]
    others = (cells for _, *cells in columns if cells not in genes and all(map(is_text, cells)))
    terms = next((cells for cells in others if 1 < len(set(cells)) < len(cells)), None)
    return list(zip(terms, genes[0], strict=True)) if genes and terms else []


def match_gene_sets(
    gene_sets: Mapping[str, Iterable[str]], genes: pd.DataFrame
) -> tuple[dict[str, list[str]], list[Message]]:
    """The sets as IDs from the index of `genes`, without the sets in which nothing matches.

    A name matches an ID or, failing that, every gene with that `symbol`.

    >>> genes = pd.DataFrame({"symbol": ["hsp9", None]}, ["g1", "g2"])
    >>> match_gene_sets({"heat": ["HSP9", "g2", "x"], "cold": ["y"]}, genes)[0]
    {'heat': ['g1', 'g2']}
    """
    pairs = [(title, str(name)) for title, members in gene_sets.items() for name in members]
    names = list(dict.fromkeys(name for _, name in pairs))
    ids, messages = _find_gene_ids(names, genes)
    if not ids:  # a two-column table may have the genes first
        ids, messages = _find_gene_ids(list(gene_sets), genes)
        pairs = [(name, title) for title, name in pairs]
    matched: dict[str, list[str]] = {}
    for title, name in (pair for pair in pairs if pair[1] in ids):
        matched.setdefault(title, []).extend(ids[name])
    matched = {title: list(dict.fromkeys(members)) for title, members in matched.items()}
    covered = len(set().union(*matched.values()))
    text = f"{format_count(len(matched), 'gene set')} cover {covered:,} of {len(genes):,} genes"
    if len(ids) > MIN_MATCHED_SHARE * len(names) or covered > MIN_MATCHED_SHARE * len(genes):
        return matched, [*messages, Message("info", text)]
    text += f". The sets have names such as {format_names(names, 3)}, and the data "
    text += f"{format_names(genes.index, 3)}. Check the organism, or add symbols with `annotation`."
    return matched, [*messages, Message("warning", text)]


def _find_gene_ids(names: list[str], genes: pd.DataFrame) -> tuple[dict[str, Row], list[Message]]:
    ids, messages = dict[str, Row](), []
    for keys in (genes.index.to_series(), genes.get("symbol", pd.Series()).dropna()):
        groups: dict[str, Row] = {}
        for gene, key in keys.items():
            groups.setdefault(key, []).append(gene)
        names, members = [name for name in names if name not in ids], list(groups.values())
        indexer, notes = match_identifiers(names, groups, many_to_one=True)
        ids |= {name: members[i] for name, i in zip(names, indexer, strict=True) if i >= 0}
        messages += notes
    return ids, messages
