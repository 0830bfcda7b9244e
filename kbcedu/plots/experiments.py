"""Plots of many fits: the KBC paper's two figures, and the contest."""

import pandas as pd
from matplotlib.axes import Axes

from kbcedu.plots import style

MEASURES = {"one_vs_rest": "one-vs-rest accuracy", "accuracy": "plain accuracy", "ari": "ARI"}


def plot_scad_grid(
    runs: pd.DataFrame, measure: str = "one_vs_rest", *, ax: Axes | None = None
) -> Axes:
    """The paper's Fig. 3, from `paper_experiment`: SCAD's accuracy over alpha and beta."""
    import seaborn  # slow to load, and only a few plots need it

    ax = style.ensure_axes(ax, (5, 3.8))
    table = runs.pivot_table(measure, "alpha", "beta").iloc[::-1]
    bar = {"label": MEASURES[measure]}
    seaborn.heatmap(table, annot=True, fmt=".2f", cmap=style.SEQUENTIAL, cbar_kws=bar, ax=ax)
    ax.set(xlabel="β", ylabel="α", title="SCAD")
    ax.tick_params(axis="y", rotation=0)
    return ax


def plot_delta_curve(
    runs: pd.DataFrame, measure: str = "one_vs_rest", *, ax: Axes | None = None
) -> Axes:
    """The paper's Fig. 4, from `paper_experiment`: KBC's accuracy over delta."""
    ax = style.ensure_axes(ax, (5, 3.8))
    kbc = runs[runs["method"] == "KBC"]
    ax.plot(kbc["delta"], kbc[measure], ".", color=style.colour(0), alpha=0.4, label="one run")
    ax.plot(kbc.groupby("delta")[measure].mean(), "o-", color=style.colour(0), label="mean")
    baselines = runs[~runs["method"].isin(["KBC", "SCAD"])].groupby("method")[measure].mean()
    for (name, level), dashes in zip(baselines.items(), ("--", ":"), strict=False):
        ax.axhline(level, color="grey", linestyle=dashes, label=name)
    ax.set(xlabel="δ", ylabel=MEASURES[measure], title="KBC")
    ax.legend(frameon=False, fontsize="small", loc="lower right", bbox_to_anchor=(1, 0.06))
    return ax


def plot_contest(rounds: pd.DataFrame, measure: str = "ari", *, ax: Axes | None = None) -> Axes:
    """The result of `contest`: each method's mean and standard deviation over seeds."""
    import seaborn

    rounds = rounds.dropna(subset=measure)
    ax = style.ensure_axes(ax, (7.5, 4.6))
    sets = rounds["data"].map(style.escape_label).rename("data")
    count = sets.nunique()
    seaborn.pointplot(
        x=rounds[measure],
        y=rounds["method"],
        hue=sets,
        errorbar="sd",
        dodge=0.55 if count > 1 else False,
        linestyle="none",
        markers=["osD^v"[index % 5] for index in range(count)],
        markersize=4,
        err_kws={"linewidth": 1.2},
        palette=[style.colour(index) for index in range(count)],
        ax=ax,
    )
    for line in range(rounds["method"].nunique() - 1):
        ax.axhline(line + 0.5, color="lightgrey", linewidth=0.6)
    ax.set(xlabel=MEASURES.get(measure, measure), ylabel="")
    ax.legend(loc="center left", bbox_to_anchor=(1, 0.5), frameon=False, fontsize="small")
    return ax
