"""The data of the `bicluster` report: the rows of its table, its plots and its search."""

import base64
from typing import Any

import numpy as np
import pandas as pd
from plotly.offline import get_plotlyjs

from kbcedu.arrays import standardize_rows
from kbcedu.plots.heatmaps import MAX_Z_SCORE
from kbcedu.report.bicluster_summary import BiclusterAnalysis
from kbcedu.stats import SIGNIFICANCE_LEVEL
from kbcedu.stats.design import encode_levels, is_scale

MAX_HEAT_MAP_GENES, MAX_HEAT_MAP_CELLS = 30, 3_000_000  # in one heat map; in all of them
Z_SCORE_SCALE = 30  # a z-score is stored as a signed byte, in this many steps a unit


def build_page_variables(
    analysis: BiclusterAnalysis, families: pd.DataFrame, genes: pd.DataFrame
) -> dict[str, Any]:
    """`families` is the ordered table of biclusters, and `genes` the annotated memberships."""
    rows = families.reset_index().astype(object).where(pd.notna, None).to_dict("records")
    members = genes.filter(["symbol", "gene", "score", "confidence", "description"])
    significant = {}
    for name, table in (("sets", analysis.enrichment), ("associations", analysis.associations)):
        table = pd.DataFrame(columns=["bicluster", "p", "FDR"]) if table is None else table
        table = table[table["FDR"] < SIGNIFICANCE_LEVEL].sort_values("p", kind="stable")
        shown = table.drop(columns=["bicluster", "genes", "bicluster_size"], errors="ignore")
        significant[name] = dict(iter(shown.groupby(table["bicluster"])))
    return significant | {
        "biclusters": rows,
        "members": dict(iter(members.groupby(genes["bicluster"]))),
        "plot_data": _build_plot_data(analysis, rows),
        "search_index": _build_search_index(analysis, genes),
        "plotly_source": get_plotlyjs(),
    }


def _build_plot_data(analysis: BiclusterAnalysis, rows: list[dict[str, Any]]) -> dict[str, Any]:
    X, members = analysis.findings.X, analysis.findings.get_members()
    count = int(np.clip(MAX_HEAT_MAP_CELLS // (len(rows) * X.shape[1]), 5, MAX_HEAT_MAP_GENES))
    labels, design = analysis.gene_labels, analysis.design_columns
    biclusters, columns = {}, {}
    for row in rows:
        k, candidates = row["bicluster"], [row["described_by"], row["explained_by"], *design]
        if (name := next(filter(None, candidates), None)) and name not in columns:
            codes, levels = encode_levels(column := analysis.sheet[name])
            is_number = is_scale(column)
            columns[name] = {"codes": codes.tolist(), "levels": [*levels], "isQuantity": is_number}
        genes = X.loc[members[k][:count]]
        z = np.rint(standardize_rows(genes.to_numpy()).clip(-4, 4) * Z_SCORE_SCALE).astype(np.int8)
        biclusters[k] = {
            "column": name,
            "activity": analysis.activity[k].round(3).tolist(),
            "genes": [labels[gene] for gene in genes.index],
            "z": base64.b64encode(z.tobytes()).decode(),
        }
    return {
        "samples": X.columns.map(str).tolist(),
        "columns": columns,
        "timeColumn": analysis.time_column,
        "biclusters": biclusters,
        "zScale": Z_SCORE_SCALE,
        "maxZ": MAX_Z_SCORE,
    }


def _build_search_index(analysis: BiclusterAnalysis, genes: pd.DataFrame) -> dict[str, Any]:
    """Parallel lists for every gene of the input. `biclusters` is None for a dropped gene."""
    memberships: dict[Any, list[int]] = {}
    for gene, k in zip(genes["gene"].tolist(), genes["bicluster"].tolist(), strict=True):
        memberships.setdefault(gene, []).extend([k] if k >= 0 else [])
    known = analysis.annotation.reindex(columns=["symbol", "description"]).astype(str).fillna("")
    return known.to_dict("list") | {
        "id": known.index.astype(str).tolist(),
        "biclusters": [memberships.get(gene) for gene in known.index.tolist()],
    }
