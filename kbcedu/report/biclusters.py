"""The tables and figures of a `bicluster` result."""

import pandas as pd

from kbcedu import plots
from kbcedu.evaluation.scores import adjusted_rand_index
from kbcedu.plots.cohorts import plot_associations
from kbcedu.plots.heatmaps import MAX_BAND_COUNT, plot_bands, plot_bicluster
from kbcedu.report.bicluster_page import build_page_variables
from kbcedu.report.bicluster_summary import BiclusterAnalysis, order_families, summarize_biclusters
from kbcedu.report.rendering import render_figure
from kbcedu.report.results import Results
from kbcedu.report.workbook import encode_zip
from kbcedu.stats.levels import compute_levels

PAGE_ONLY_COLUMNS = ["effect", "FDR", "highest_in", "described_by", "timing"]


def add_biclusters(results: Results, analysis: BiclusterAnalysis, with_archive: bool) -> None:
    """Fill `results`. `with_archive` adds a figure for each bicluster, in a ZIP file."""
    model, table = analysis.findings.model, summarize_biclusters(analysis)
    families = order_families(table)
    _add_tables(results, analysis, table)
    add_associations(results, analysis.activity, analysis.associations, analysis.time_column)
    if analysis.time_course and analysis.time_course.period:
        _add_rhythm(results, analysis)
    if len(table):
        _add_overview(results, analysis, families)
    if len(table) and model.expects_standardized:
        results.add_figure("weights", plots.plot_weights(model))
    if model.evidence_ is not None:
        results.tables["evidence"] = model.evidence_.reset_index()
        results.add_figure("evidence", plots.plot_evidence(model))
    if with_archive:
        results.files["bicluster_figures.zip"] = _draw_each_bicluster(analysis, families)
    phases = analysis.annotation.reindex(model.gene_names_, columns=["phase"])["phase"]
    has_phases = model.expects_standardized and not phases.hasnans
    results.add_text(
        **vars(analysis),
        analysis=analysis,
        table=table,
        page=len(table) and build_page_variables(analysis, families, results.tables["genes"]),
        ari=adjusted_rand_index(phases, model.labels_) if has_phases else None,
    )


def add_associations(
    results: Results, activity: pd.DataFrame, associations: pd.DataFrame, time: str | None = None
) -> None:
    """The tables of activity and of associations, and a heat map if a trait was tested."""
    table = activity.rename(columns=lambda k: k if isinstance(k, str) else f"bicluster_{k}")
    results.tables["activity"] = table.reset_index(allow_duplicates=True)
    if len(associations):
        results.tables["associations"] = associations
    if (associations["column"] != time).any():
        results.add_figure("associations", plot_associations(associations))


def _add_tables(results: Results, analysis: BiclusterAnalysis, table: pd.DataFrame) -> None:
    findings, tables, members = analysis.findings, results.tables, analysis.findings.get_members()
    known = analysis.annotation.filter(["symbol", "description"]).dropna(axis=1, how="all")
    hidden = PAGE_ONLY_COLUMNS + ["where_the_genes_agree"] * (
        not findings.model.expects_standardized
    )
    tables["biclusters"] = table.drop(columns=hidden, errors="ignore").reset_index()
    tables |= {"genes": findings.genes.join(known, on="gene"), "conditions": findings.conditions}
    if len(table) and (columns := analysis.design_columns):
        tables["levels"] = compute_levels(analysis.activity, analysis.sheet[columns])
    if (enrichment := analysis.enrichment) is not None:
        names = [
            ", ".join(map(analysis.gene_labels.__getitem__, ids)) for ids in enrichment["genes"]
        ]
        tables["enrichment"] = enrichment.assign(genes=names)
    if analysis.time_course:
        peaks = analysis.time_course.genes.join(known.filter(["symbol"]))
        tables["time_course"] = peaks.rename_axis("gene").reset_index()
    titles = {k: f"up {where}" if where else "kbcedu" for k, where in table["where_up"].items()}
    results.add_list("biclusters.gmt", ([f"bicluster_{k}", titles[k], *members[k]] for k in titles))
    results.add_list("background.txt", zip(findings.X.index))
    results.add_list("dropped.txt", zip(known.index.difference(findings.X.index, sort=False)))


def _add_rhythm(results: Results, analysis: BiclusterAnalysis) -> None:
    """Label the known marker genes or, without any, each bicluster's best gene."""
    labels, members = pd.Series(analysis.gene_labels), analysis.findings.get_members()
    top_genes = labels[[members[k][0] for k in sorted(members)[:12]]]
    markers = markers if len(markers := labels[labels.isin(analysis.marker_genes)]) else top_genes
    results.add_figure(
        "rhythm", plots.plot_rhythm(analysis.findings.X, analysis.time_course, markers)
    )


def _add_overview(results: Results, analysis: BiclusterAnalysis, families: pd.DataFrame) -> None:
    is_shown = (families["depth"] == 0) | (len(families) <= MAX_BAND_COUNT)
    shown, members = families[is_shown][:MAX_BAND_COUNT], analysis.findings.get_members()
    timing = shown["timing"] + " · " if "timing" in shown else ""
    titles = shown.index.to_series().astype(str) + " · " + timing + shown["leading_genes"]
    names = [analysis.time_column, analysis.label_column, *shown["explained_by"].dropna()]
    columns = list(dict.fromkeys(filter(None, [*names, *analysis.design_columns])))
    bands = {title: analysis.findings.X.loc[members[k]] for k, title in titles.items()}
    results.add_figure("heatmap", plot_bands(bands, analysis.sheet[columns[:3]]))
    results.variables["band_count"] = len(shown)


def _draw_each_bicluster(analysis: BiclusterAnalysis, families: pd.DataFrame) -> bytes:
    files = {}
    for k, members in analysis.findings.get_members().items():
        names = families.loc[k, ["described_by", "explained_by"]].dropna().tolist()[:1]
        genes = analysis.findings.X.loc[members].rename(index=analysis.gene_labels)
        axes = plot_bicluster(genes, analysis.sheet[names], f"Bicluster {k}")
        files[f"bicluster_{k}.svg"] = render_figure(axes.figure, "svg")
    return encode_zip(files)
