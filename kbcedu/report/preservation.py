"""The tables and figures of a `score` result."""

import numpy as np
import pandas as pd

from kbcedu.plots.cohorts import plot_preservation
from kbcedu.report.biclusters import add_associations
from kbcedu.report.results import Results
from kbcedu.report.stored_biclusters import StoredBiclusters
from kbcedu.stats import SIGNIFICANCE_LEVEL
from kbcedu.stats.association import find_best_associations

PAGE_NAMES = {"column": "association", "effect_first": "first_cohort", "effect": "effect"}
PAGE_NAMES |= {"FDR": "association_FDR"}


def add_preservation(
    results: Results,
    stored: StoredBiclusters,
    preservation: pd.DataFrame,
    activity: pd.DataFrame,
    associations: pd.DataFrame,
) -> None:
    """Which biclusters hold, and whether they follow what they followed in the first cohort."""
    results.tables["preservation"], order_by = preservation, "p"
    if stored.associations is not None and len(associations):
        types = {"bicluster": int, "column": str, "effect": float, "FDR": float}
        first, order_by = stored.associations[[*types]].astype(types), "FDR_first"
        associations = associations.merge(first, "left", [*types][:2], suffixes=("", "_first"))
    best = find_best_associations(associations, results.record["subjects"], order_by)
    table = preservation.drop(columns="p").sort_values("z", ascending=False).set_index("bicluster")
    verdicts = np.where(table["FDR"] < SIGNIFICANCE_LEVEL, "preserved", "not preserved")
    table.insert(0, "verdict", np.where(table["FDR"].isna(), "untested", verdicts))
    table["leading_genes"] = {
        k: ", ".join(str(stored.symbols.get(gene, gene)) for gene in genes[:4])
        for k, genes in stored.members.items()
    }
    table = table.join(best.filter(PAGE_NAMES).rename(columns=PAGE_NAMES)) if len(best) else table
    if table["FDR"].notna().any():
        results.add_figure("preservation", plot_preservation(preservation))
    add_associations(results, activity, associations)
    results.add_text(table=table, best=best, stored=stored)
