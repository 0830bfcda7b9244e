"""Biclusters against the traits of their samples, and in a second cohort."""

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from kbcedu.plots import style
from kbcedu.stats import SIGNIFICANCE_LEVEL


def plot_associations(
    associations: pd.DataFrame, max_shape: tuple[int, int] = (12, 8), *, ax: Axes | None = None
) -> Axes:
    """The closest biclusters against the closest columns, with effect and FDR in each cell."""
    ranked = associations.sort_values("p", kind="stable")
    rows = ranked["bicluster"].unique()[: max_shape[0]]
    columns = ranked["column"][ranked["bicluster"].isin(rows)].unique()[: max_shape[1]]
    cells = ranked.set_index(["bicluster", "column"]).loc[
        pd.MultiIndex.from_product([rows, columns])
    ]
    effect, fdr = (cells[name].to_numpy(float).reshape(len(rows), -1) for name in ("effect", "FDR"))
    # Of two groups, a positive effect names the later one. More groups give no sign.
    names, is_signed = [], cells["highest_in"].isna().to_numpy().reshape(effect.shape).copy()
    for index, column in enumerate(columns):
        pairs = ranked[ranked["column"] == column]
        has_two_groups = bool(pairs["highest_in"].notna().all() and (pairs["effect"] < 0).any())
        is_signed[:, index] |= has_two_groups
        top = pairs.loc[pairs["effect"].idxmax()]
        group = f"{' = ' if top['effect'] > 0 else ' ≠ '}{top['highest_in']}" * has_two_groups
        names.append(style.escape_label(f"{column}{group}", 30))
    diverging, sequential = plt.colormaps[style.DIVERGING], plt.colormaps["Greens"]
    colours = np.where(is_signed[..., None], diverging(0.5 + effect / 3), sequential(effect * 0.6))
    colours[fdr >= SIGNIFICANCE_LEVEL, 3] = 0.35
    ax = style.ensure_axes(ax, (1.9 + 0.62 * len(columns), 1.5 + 0.34 * len(rows)))
    ax.imshow(colours, aspect="auto", interpolation="nearest")
    for (y, x), value in np.ndenumerate(effect):
        weight, ink = ("bold", "black") if fdr[y, x] < SIGNIFICANCE_LEVEL else ("normal", "0.35")
        text = f"{value:.2f}\n({fdr[y, x]:.1g})"
        label = ax.text(x, y, text, size=7.5, weight=weight, color=ink, ha="center", va="center")
        label.set_in_layout(False)
    ax.set_xticks(range(len(columns)), names, rotation=35, ha="right", rotation_mode="anchor")
    ax.set_yticks(range(len(rows)), map(style.escape_label, rows))
    ax.set_ylabel("bicluster")
    return ax


def plot_preservation(preservation: pd.DataFrame, *, ax: Axes | None = None) -> Axes:
    """Each tested bicluster's mean correlation in a new cohort, by its size and its verdict."""
    ax, tested = style.ensure_axes(ax, (6.4, 4.2)), preservation.dropna(subset="FDR")
    holds = tested["FDR"] < SIGNIFICANCE_LEVEL
    for label, rows, marker, colour in (
        ("preserved (FDR under 5%)", tested[holds], "o", style.colour(0)),
        ("not preserved", tested[~holds], "x", style.colour(4)),
    ):
        ax.plot(rows["n_genes"], rows["mean_correlation"], marker, color=colour, label=label, ms=5)
    for row in tested.nlargest(12, "z").itertuples():
        position, name = (row.n_genes, row.mean_correlation), style.escape_label(row.bicluster)
        ax.annotate(name, position, (4, 2), textcoords="offset points", size=8)
    ax.axhline(0, color="grey", linewidth=0.7)
    ax.set(xscale="log", xlabel="genes in the new cohort", ylabel="their mean correlation there")
    ax.xaxis.set_major_formatter("{x:g}")
    ax.xaxis.set_minor_formatter(lambda x, _: f"{x:g}" if f"{x:g}"[0] in "25" else "")
    ax.figure.legend(frameon=False, loc="outside upper center", ncols=2)
    return ax
