"""The table of biclusters: where each is up and down, what it follows, and the order to read."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from kbcedu.arrays import Array
from kbcedu.biclustering.findings import Findings
from kbcedu.core.formatting import format_count, format_names
from kbcedu.stats import SIGNIFICANCE_LEVEL
from kbcedu.stats.association import find_best_associations
from kbcedu.stats.design import encode_levels, is_quantity
from kbcedu.stats.levels import find_design_columns, find_marked_levels
from kbcedu.stats.rhythm import TimeCourse

MAX_GENE_LIST_LENGTH = 48  # characters
MAX_NAMED_SAMPLES = 20  # in a larger cohort, a list of sample IDs tells a reader nothing


@dataclass
class BiclusterAnalysis:
    """The `findings`, and how they relate to the annotation, the sample sheet and the gene sets."""

    findings: Findings
    annotation: pd.DataFrame  # a row for each gene of the input
    sheet: pd.DataFrame
    label_column: str | None
    subjects: list[str]
    activity: pd.DataFrame
    associations: pd.DataFrame
    time_course: TimeCourse | None = None
    enrichment: pd.DataFrame | None = None
    marker_genes: list[str] = field(default_factory=list)

    @property
    def time_column(self) -> str | None:
        return self.time_course.column if self.time_course else None

    @cached_property
    def design_columns(self) -> list[str]:
        """The columns that describe the samples by groups, those that the user named first."""
        names = [self.time_column, self.label_column, *find_design_columns(self.sheet)]
        return [name for name in dict.fromkeys(names) if name and self.sheet[name].count()]

    @cached_property
    def gene_labels(self) -> dict[Any, str]:
        """By ID, each gene's symbol or, without one, its ID."""
        ids = self.annotation.index.to_series().astype(str)
        return self.annotation.get("symbol", ids).fillna(ids).astype(str).to_dict()


def summarize_biclusters(analysis: BiclusterAnalysis) -> pd.DataFrame:
    """A row for each bicluster, indexed by its number: strongest first, or by peak time."""
    table = analysis.findings.biclusters.set_index("bicluster")
    best = find_best_associations(analysis.associations, analysis.subjects).reindex(table.index)
    table["explained_by"], table["p_explained"] = best["column"], best["p"]
    table["share_explained"] = best["effect"] ** 2
    table = table.join(best[["effect", "FDR", "highest_in"]])
    table = table.join(_describe_directions(analysis, table["explained_by"]))
    table["leading_genes"] = _list_leading_genes(analysis)
    if analysis.enrichment is not None:
        enriched = analysis.enrichment[analysis.enrichment["FDR"] < SIGNIFICANCE_LEVEL]
        table["best_gene_set"] = enriched.groupby("bicluster")["set"].first()
    if time_course := analysis.time_course:
        table = table.join(time_course.biclusters).sort_values("peak_time", kind="stable")
        peaks = "peak at " + table["peak_time"].map(time_course.format_time, "ignore").astype(str)
        table["timing"] = peaks.fillna(table.get("pattern", ""))
        if {"pattern", "best_gene_set"} <= set(table) and "phase" in analysis.annotation:
            is_phase = table["best_gene_set"].isin(analysis.annotation["phase"])
            has_no_phase = is_phase & (table["pattern"] == "drift")
            table.loc[has_no_phase, "best_gene_set"] = None
    return table


def order_families(table: pd.DataFrame) -> pd.DataFrame:
    """The rows as a tree, each parent before its children, with each one's `depth`.

    Without a time course, a family with a bicluster that follows the sample sheet comes first.
    """
    by_time = "peak_time" in table
    ranked = table if by_time else table.sort_values("p_explained", kind="stable")
    ranks = {k: rank for rank, k in enumerate(ranked.index)}
    parents = table["parent"].where(table["parent"].isin(table.index), -1)

    def list_descendants(parent: int, depth: int) -> list[tuple[int, int]]:
        children = parents.index[parents == parent]
        families = [[(k, depth), *list_descendants(k, depth + 1)] for k in children]
        families.sort(key=lambda rows: min(ranks[k] for k, _ in rows[: 1 if by_time else None]))
        return [row for family in families for row in family]

    depths = dict(list_descendants(-1, 0))
    return table.loc[list(depths)].assign(depth=list(depths.values()))


def _list_leading_genes(analysis: BiclusterAnalysis) -> pd.Series:
    """The best genes' symbols. An ID says little, so without symbols descriptions stand in."""
    labels, known = dict(analysis.gene_labels), analysis.annotation
    separator = ", "
    if "symbol" not in known and "description" in known:
        labels |= known["description"].dropna().astype(str).str.slice(0, 45).to_dict()
        separator = "; "
    top_genes = {}
    for k, genes in analysis.findings.get_members().items():
        named_first = sorted(genes, key=lambda gene: labels[gene] == str(gene))
        names = [*dict.fromkeys(labels[gene] for gene in named_first)][:6]
        count = np.searchsorted(np.cumsum([len(name) for name in names]), MAX_GENE_LIST_LENGTH)
        top_genes[k] = separator.join(names[: max(2, int(count))])
    return pd.Series(top_genes, dtype=str)


def _describe_directions(analysis: BiclusterAnalysis, explained_by: pd.Series) -> pd.DataFrame:
    """`where_up` and `where_down`, by the groups of the column that fits best, `described_by`."""
    sheet, model = analysis.sheet, analysis.findings.model
    directions, design = model.directions_[explained_by.index], analysis.design_columns
    candidates = {}
    for name in dict.fromkeys([*design, *explained_by.dropna()]):
        codes, levels = encode_levels(sheet[name])
        if name == analysis.time_column or not is_quantity(sheet[name]):
            marks, fit = find_marked_levels(directions, codes)
            candidates[name] = (levels, marks, fit * ((explained_by == name) | (name in design)))
    rows = []
    for index, k in enumerate(explained_by.index):
        fits = {name: fit.iloc[index] for name, (*_, fit) in candidates.items() if fit.iloc[index]}
        if column := max(fits, key=fits.__getitem__, default=None):
            levels, marks, _ = candidates[column]
            where = [_format_levels(analysis, column, levels, marks[index] == s) for s in (1, -1)]
        else:
            where = [_format_samples(sheet.index, directions[index] == sign) for sign in (1, -1)]
        rows.append([*where, column, _format_samples(sheet.index, model.columns_[k])])
    columns = ["where_up", "where_down", "described_by", "where_the_genes_agree"]
    return pd.DataFrame(rows, explained_by.index, columns)


def _format_levels(analysis: BiclusterAnalysis, column: str, levels: pd.Index, mask: Array) -> str:
    if not mask.any():
        return ""
    if not analysis.time_course or column != analysis.time_column:
        return f"where {column} is {format_names(levels[mask], 6)}"
    runs = np.flatnonzero(np.diff(mask, prepend=0, append=0)).reshape(-1, 2)
    intervals = [" to ".join(levels[[start, end - 1]].unique()) for start, end in runs]
    return f"at {format_names(map(analysis.time_course.format_time, intervals), 6)}"


def _format_samples(samples: pd.Index, mask: Array) -> str:
    if not mask.any():
        return ""
    names = f": {format_names(samples[mask])}" if len(samples) <= MAX_NAMED_SAMPLES else ""
    return f"in {format_count(int(mask.sum()), 'sample')}{names}"
