"""The explorer of lesson 14: the yeast cell cycle as a clock."""

import difflib
import functools
import itertools
from collections.abc import Collection, Mapping
from typing import Any

import ipywidgets as widgets
import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.patches import Circle

from kbcedu.arrays import Array
from kbcedu.datasets import YEAST_SERIES, Dataset, load_yeast
from kbcedu.equations import rhythm
from kbcedu.explorers.explorer import Explorer, make_dropdown
from kbcedu.plots.style import colour, escape_label
from kbcedu.stats.gene_sets import compute_activity
from kbcedu.stats.rhythm import estimate_period, fit_rhythm

MAX_P_VALUE = 0.05
DIAL_LIMIT = 1.06


def explore_clock(biclusters: Mapping[Any, Collection[str]], gene: str = "CLN2") -> Explorer:
    """Pick a yeast series and a gene; see when the gene peaks, among the biclusters.

    `biclusters` maps a name to gene IDs of `load_yeast`. `gene` is a symbol or an ID.
    """
    symbols = load_yeast().gene_symbols
    id_by_name = {name.upper(): id_ for id_, symbol in symbols.items() for name in (symbol, id_)}
    markers = dict(zip(biclusters, itertools.cycle("os^DvPXph<>")))

    @functools.cache
    def fit_series(series: str) -> tuple[Dataset, float, pd.DataFrame, pd.DataFrame, pd.DataFrame]:
        """The data, their period, and the waves of the genes, the biclusters and the phases."""
        data = load_yeast(series)
        period, _ = estimate_period(data.X, data.times)
        if period > 0.99 * np.ptp(data.times):  # the search's upper bound: one cycle or less
            period = np.ptp(data.times)
        activity = compute_activity(data.X, biclusters).T.dropna()
        genes, sets, phases = (
            fit_rhythm(X, data.times, period)
            for X in (data.X, activity, data.X.groupby(data.y, observed=True).mean())
        )
        return data, period, genes, sets, phases

    def draw_panels(axes: Any, series: str, gene: str) -> str:
        if (gene_id := id_by_name.get(gene.strip().upper())) is None:
            matches = difflib.get_close_matches(gene.strip().upper(), id_by_name)
            hint = f" Did you mean {' or '.join(matches)}?" if matches else ""
            raise ValueError(f"No cell-cycle gene is called {gene!r}.{hint}")
        data, period, genes, sets, phases = fit_series(series)
        name = symbols[gene_id]
        if gene_id not in genes.index:
            raise ValueError(f"{name} has too few values in the series {series}.")
        gene_color = colour(data.y.cat.codes[gene_id])

        _draw_dial(axes[0], phases, period)
        x, y = _locate_waves(genes, period)
        axes[0].scatter(x, y, s=5, c=[colour(code) for code in data.y.cat.codes], alpha=0.3)
        is_rhythmic = sets["p"] <= MAX_P_VALUE
        _draw_hands(axes[0], sets[is_rhythmic], period, markers)
        star = _locate_waves(genes.loc[[gene_id]], period)
        axes[0].plot(*star, "*", color=gene_color, markersize=17, markeredgecolor="black")
        _draw_wave(axes[1], data.times.to_numpy(), data.X.loc[gene_id].to_numpy(), period)
        axes[1].set_title(f"{name} (dots) and its fitted wave")

        wave = genes.loc[gene_id]
        verdict = (
            f"peaks at {wave['peak_time']:.0f} minutes"
            if wave["p"] <= MAX_P_VALUE
            else "has no clear rhythm, so its position on the clock means little"
        )
        period_text = (
            f"One turn is {period:.0f} minutes"
            if period < np.ptp(data.times)
            else f"One turn is the whole series, {period:.0f} minutes: the period may be longer"
        )
        arrhythmic = ", ".join(escape_label(label) for label in sets.index[~is_rhythmic])
        hands_text = f"No clear rhythm, so no hand: {arrhythmic}." if arrhythmic else ""
        return (
            f"{name} (the star; phase {data.y[gene_id]}) {verdict} (p = {wave['p']:.1g}).\n"
            "Dots are genes and hands are biclusters; the radius is the share of variance that "
            f"the wave explains.\n{period_text}. {hands_text}"
        )

    box = widgets.Combobox(gene, options=sorted({*symbols}), description="gene")
    box.continuous_update = False
    return Explorer(draw_panels, {"series": make_dropdown("series", YEAST_SERIES), "gene": box})


def _locate_waves(waves: pd.DataFrame, period: float, radius: float | None = None) -> Array:
    """2 x waves: x and y on a dial that runs clockwise from time 0 at the top."""
    angles = 2 * np.pi * waves["peak_time"].to_numpy() / period
    return (radius or waves["wave_share"].to_numpy()) * np.array([np.sin(angles), np.cos(angles)])


def _draw_dial(ax: Axes, phases: pd.DataFrame, period: float) -> None:
    ax.add_patch(Circle((0, 0), 1, fill=False, color="grey"))
    ax.plot([0, 0], [0.95, 1.05], color="grey")
    ax.text(0, 0.93, "0 min", ha="center", va="top", color="dimgrey")
    positions = zip(phases.index, *_locate_waves(phases, period, 1.13), strict=True)
    style: dict[str, Any] = {"ha": "center", "va": "center", "weight": "bold", "in_layout": False}
    for index, (phase, x, y) in enumerate(positions):
        ax.text(x, y, phase, color=colour(index), **style)
    ax.set(xlim=(-DIAL_LIMIT, DIAL_LIMIT), ylim=(-DIAL_LIMIT, DIAL_LIMIT), aspect="equal")
    ax.set_axis_off()


def _draw_hands(ax: Axes, waves: pd.DataFrame, period: float, markers: dict[Any, str]) -> None:
    # A legend, since labels at the tips would overlap where two biclusters peak together.
    style: dict[str, Any] = {"color": "black", "markerfacecolor": "white", "markevery": [1]}
    hands = [
        ax.plot([0, x], [0, y], marker=markers[name], **style)[0]
        for name, x, y in zip(waves.index, *_locate_waves(waves, period), strict=True)
    ]
    labels = [escape_label(name, 10) for name in waves.index]
    ax.legend(hands, labels, loc="center right", bbox_to_anchor=(-0.1, 0.5), frameon=False)


def _draw_wave(ax: Axes, times: Array, values: Array, period: float) -> None:
    # One design for the samples and the curve, so that both have the same origin for the drift.
    curve_times = np.linspace(times.min(), times.max(), 200)
    A = rhythm.build_design(np.r_[times, curve_times], period)
    coefficients = rhythm.fit_coefficients(values[None], A[: len(times)])[0]
    ax.plot(curve_times, A[len(times) :] @ coefficients, color="grey")
    ax.plot(times, values, "o", color="black", markersize=4)
    ax.set(xlabel="minutes", ylabel="z-score")
