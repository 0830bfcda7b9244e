"""The heat maps of a report: genes as z-scores, under what is known about the samples."""

from collections.abc import Mapping
from typing import Any

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.colors import to_rgba_array

from kbcedu.arrays import Array, center_rows, standardize_rows
from kbcedu.plots import style
from kbcedu.stats.design import encode_levels, is_scale
from kbcedu.stats.rhythm import TimeCourse

MAX_Z_SCORE = 2.5  # the darkest colour
MAX_BAND_COUNT, BAND_LINE_COUNT = 30, 20


def plot_bands(bands: Mapping[str, pd.DataFrame], sheet: pd.DataFrame) -> Axes:
    """A heat map with a band for each genes x samples frame, under a strip for each sheet column.

    The samples are sorted by the sheet's columns.
    """
    lines = [
        np.linspace(0, min(len(X), 5 * BAND_LINE_COUNT) - 1, BAND_LINE_COUNT)
        for X in bands.values()
    ]
    values = [
        X.to_numpy()[rows.round().astype(int)]
        for X, rows in zip(bands.values(), lines, strict=True)
    ]
    height = 1.7 + 0.25 * sheet.shape[1] + len(bands) * np.clip(4 / len(bands), 0.22, 0.6)
    ax = style.ensure_axes(None, (9.5, height))
    _draw_genes(ax, np.vstack(values), sheet, extent=len(bands))
    ax.hlines(range(1, len(bands)), *ax.get_xlim(), colors="white", linewidths=2)
    for index, title in enumerate(bands):
        label = title[:47] + "…" if len(title) > 48 else title
        _label_row(ax, index + 0.5, style.escape_label(label, 50))
    return ax


def plot_bicluster(genes: pd.DataFrame, sheet: pd.DataFrame, title: str) -> Axes:
    """One bicluster's activity above a heat map of its first 40 genes (rows)."""
    _, (top, ax) = plt.subplots(2, figsize=(7, 8), height_ratios=(1, 3), layout="constrained")
    activity = center_rows(genes.to_numpy()).mean(axis=0)[_order_samples(sheet)]
    top.plot(activity, "o", color=style.colour(0), markersize=3)
    top.set(title=title, ylabel="activity", xlim=(-0.5, len(activity) - 0.5), xticks=[])
    _draw_genes(ax, genes[:40].to_numpy(), sheet, extent=len(genes[:40]))
    for index, name in enumerate(genes.index[:40]):
        _label_row(ax, index + 0.5, style.escape_label(name))
    return ax


def plot_rhythm(X: pd.DataFrame, time_course: TimeCourse, labels: pd.Series) -> Axes:
    """The genes in the order of their peak times. `labels` names some of them, by ID."""
    peaks = time_course.genes["peak_time"].reset_index(drop=True).sort_values(kind="stable")
    rows = peaks.index[np.linspace(0, len(peaks) - 1, min(len(peaks), 1000)).astype(int)]
    means = X.iloc[rows].T.groupby(time_course.times).mean().T
    ax, times = style.ensure_axes(None, (8, 5.5)), means.columns.to_numpy()
    settings: dict[str, Any] = {"cmap": style.DIVERGING, "vmin": -MAX_Z_SCORE, "vmax": MAX_Z_SCORE}
    positions = np.linspace(0, len(peaks) - 1, len(rows))
    z = standardize_rows(means.to_numpy())
    mesh = ax.pcolormesh(times, positions, z, rasterized=True, **settings)
    ax.figure.colorbar(mesh, location="left", shrink=0.4, pad=0.02, label="z-score")
    period = time_course.format_duration(f"{time_course.period:g}")
    name = style.escape_label(
        time_course.column + f" ({time_course.unit})" * bool(time_course.unit)
    )
    ax.set(
        xlabel=name, ylabel=f"{len(peaks):,} genes, by peak time", yticks=[], ylim=(len(peaks), 0)
    )
    ax.set_title(f"A period of {style.escape_label(period)}")
    ranks = np.flatnonzero(X.index[peaks.index].isin(labels.index))
    # Labels are pushed down until they no longer overlap.
    offsets = np.arange(len(ranks)) * len(peaks) / 26
    for rank, y in zip(ranks, np.maximum.accumulate(ranks - offsets) + offsets, strict=True):
        peak = time_course.format_time(peaks.iloc[rank])
        text = style.escape_label(f"{labels[X.index[peaks.index[rank]]]}, {peak}", 40)
        line = {"arrowstyle": "-", "relpos": (0, 0.5), "linewidth": 0.7}
        ax.annotate(
            text, (1, rank), (1.05, y), ax.get_yaxis_transform(), arrowprops=line, va="center"
        )
    return ax


def _order_samples(sheet: pd.DataFrame) -> Array:
    keys = [encode_levels(column)[0] for _, column in sheet.items()]
    return np.lexsort([np.arange(len(sheet)), *keys[::-1]])


def _draw_genes(ax: Axes, values: Array, sheet: pd.DataFrame, extent: int) -> None:
    """Z-scores from y = 0 to `extent`, with the sheet's strips above and sample labels below."""
    order, right = _order_samples(sheet), len(sheet) - 0.5
    image = ax.imshow(
        standardize_rows(values)[:, order],
        style.DIVERGING,
        vmin=-MAX_Z_SCORE,
        vmax=MAX_Z_SCORE,
        aspect="auto",
        interpolation="nearest",
        interpolation_stage="data",
        extent=(-0.5, right, extent, 0),
    )
    ax.figure.colorbar(image, location="left", shrink=0.5, fraction=0.03, pad=0.02, label="z-score")
    height = 0.2 * extent / (ax.figure.bbox.height / ax.figure.dpi - 1.5)
    for index, (_, column) in enumerate(sheet.items()):
        _draw_strip(ax, column.iloc[order], -height * (1.15 * index + 0.3), height)
    ax.set(ylim=(extent, -height * (1.15 * sheet.shape[1] + 0.15)), xlim=(-0.5, right), yticks=[])
    ax.spines[:].set_visible(False)
    if sheet.shape[1] == 0:
        style.label_ticks(ax.xaxis, sheet.index, 30 if len(sheet) <= 30 else 8, rotation=90, size=8)
        return
    codes, levels = encode_levels(sheet.iloc[order, 0])
    centers = pd.Series(range(len(codes))).groupby(codes).mean().drop(-1, errors="ignore")
    shown = slice(None, None, -(-len(levels) // 18))
    labels = [style.escape_label(level, 18) for level in levels[shown]]
    ax.set_xticks(centers[shown], labels, rotation=90 * (sum(map(len, labels)) > 50), size=9)
    ax.set_xlabel(f"samples, by {style.escape_label(sheet.columns[0], 40)}")


def _draw_strip(ax: Axes, column: pd.Series, bottom: float, height: float) -> None:
    """Shades of green for a quantity, and otherwise a colour a group. Few groups get a key."""
    codes, levels = encode_levels(column)
    if is_scale(column):
        colours = plt.colormaps["Greens"](np.linspace(0.1, 1, len(levels)))
        key = f"{levels[0]} (light) to {levels[-1]}"
    else:
        colours = to_rgba_array([style.colour(index) for index in range(len(levels))])
        pairs = zip(levels, ("blue", "orange", "green"), strict=False)
        key = ", ".join(f"{level} ({hue})" for level, hue in pairs) if len(levels) < 4 else ""
    strip = np.where(codes[:, None] >= 0, colours[codes], 1)[None]
    extent = (-0.5, len(codes) - 0.5, bottom, bottom - height)
    ax.imshow(strip, aspect="auto", interpolation="nearest", extent=extent)
    label = f"{column.name}: {key}" if key and len(key) < 45 else f"{column.name}"
    _label_row(ax, bottom - height / 2, style.escape_label(label, 60), style="italic")


def _label_row(ax: Axes, y: float, label: str, **settings: Any) -> None:
    ax.text(1.01, y, label, transform=ax.get_yaxis_transform(), va="center", size=9, **settings)
