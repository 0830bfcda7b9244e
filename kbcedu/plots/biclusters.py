"""Plots of a fitted biclusterer.

Given the known classes `y`, biclusters are ordered and coloured like the classes they match.
"""

from typing import Any

import matplotlib.pyplot as plt
import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection, PolyCollection
from matplotlib.ticker import MaxNLocator

from kbcedu.arrays import Array, center_rows, standardize_rows
from kbcedu.biclustering.base import get_fitted_values
from kbcedu.evaluation.scores import confusion_table, match_cluster_order
from kbcedu.plots import style

MAX_ROW_COUNT = 1000  # an image has no more rows of pixels than this
MAX_PANEL_COUNT = 24


def plot_heatmap(model: Any, X: Any, y: Any = None, *, ax: Axes | None = None) -> Axes:
    """X by bicluster, with triangles where each is up and down, and a box around its conditions.

    Those of a partition are where its genes agree. A gene appears in each bicluster that it is in.
    """
    E, order = _get_model_values(model, X), _order_biclusters(model, y)
    groups = [_rank_members(model, E, k) for k in order]
    genes = np.concatenate(groups)
    ax = style.ensure_axes(ax, (7, 4.8))
    low, high = np.quantile(E[_subsample_rows(genes, 200)], [0.01, 0.99])
    limit = max(-low, high)
    colours, low, high = (
        (style.DIVERGING, -limit, limit) if low < 0 else (style.SEQUENTIAL, low, high)
    )
    image = ax.imshow(
        E[_subsample_rows(genes, MAX_ROW_COUNT)],
        colours,
        vmin=low,
        vmax=high,
        aspect="auto",
        interpolation="nearest",
        interpolation_stage="data",
        extent=(-0.5, E.shape[1] - 0.5, len(genes), 0),
    )
    style.add_colour_bar(image, "expression", "both")
    edges = np.cumsum([0, *map(len, groups)])
    boxes = []
    for k, top, bottom in zip(order, edges, edges[1:], strict=False):
        runs = np.flatnonzero(np.diff(model.columns_[k], prepend=0, append=0)).reshape(-1, 2) - 0.5
        inset = min(len(genes) / 110, (bottom - top) / 4)  # so that no two boxes share an edge
        up, down = top + inset, bottom - inset
        boxes += [[(a, up), (b, up), (b, down), (a, down)] for a, b in runs]
        if bottom - top > len(genes) / 50:
            transform = ax.get_yaxis_transform()
            ax.text(-0.01, (top + bottom) / 2, str(k), transform=transform, ha="right", va="center")
    ax.add_collection(
        PolyCollection(boxes, facecolors="none", edgecolors="black", lw=min(1.3, 15 / len(order))),
        autolim=False,
    )
    cell_size = min(300 / E.shape[1], 200 / len(order))  # in points, for one bicluster's condition
    ax.hlines(edges[1:-1], -0.5, E.shape[1] - 0.5, colors="white", linewidths=min(2, cell_size / 4))
    middles, directions = (edges[1:] + edges[:-1]) / 2, model.directions_[order]
    for sign, marker in ((1, "^"), (-1, "v")):
        bands, conditions = np.nonzero(directions == sign)
        settings: dict[str, Any] = {
            "markersize": min(5.5, cell_size),
            "mec": "black",
            "mfc": "white",
            "mew": min(0.7, cell_size / 8),
        }
        ax.plot(conditions, middles[bands], marker, scalex=False, scaley=False, **settings)
    ax.set_yticks([])
    ax.set_ylabel("genes, by bicluster", labelpad=18)
    _label_conditions(ax, model)
    ax.set_xlabel(f"condition (△ up, ▽ down, box: {model.columns_meaning})")
    return ax


def plot_profiles(model: Any, X: Any, y: Any = None) -> Array:
    """A panel for each bicluster: some of its genes, their mean, and its conditions as dots.

    Only the first 24 biclusters are drawn.
    """
    E, order = _get_model_values(model, X), _order_biclusters(model, y)[:MAX_PANEL_COUNT]
    column_count = min(len(order), 3 if len(order) < 7 else 4)
    row_count = -(-len(order) // column_count)
    size = (max(5, 2.9 * column_count), 2 * row_count + 0.8)
    figure, axes = plt.subplots(
        row_count, column_count, figsize=size, sharey=True, squeeze=False, layout="constrained"
    )
    positions = np.arange(E.shape[1])
    for index, (k, ax) in enumerate(zip(order, axes.flat, strict=False)):
        genes, colour = _rank_members(model, E, k), style.colour(index)
        lines = [np.column_stack([positions, gene]) for gene in E[_subsample_rows(genes, 60)]]
        ax.add_collection(LineCollection(lines, colors=colour, alpha=0.2, linewidths=0.7))
        if len(genes):
            mean = E[genes].mean(axis=0)
            ax.plot(mean, "o-", color="black", markersize=4, markevery=model.columns_[k].tolist())
        ax.set_title(f"bicluster {k}: {len(genes)} genes", fontsize="medium")
        if index + column_count < len(order):
            ax.set_xticks([])
        else:
            style.label_ticks(ax.xaxis, model.condition_names_, 6, rotation=90, fontsize="small")
    for ax in axes.flat[len(order) :]:
        ax.remove()
    figure.supxlabel(f"condition (dots: {model.columns_meaning})", fontsize="medium")
    figure.supylabel("expression", fontsize="medium")
    if len(order) < len(model.rows_):
        figure.suptitle(f"the first {len(order)} of {len(model.rows_)} biclusters")
    return axes.ravel()[: len(order)]


def plot_centers(model: Any, y: Any = None, *, ax: Axes | None = None) -> Axes:
    """Each bicluster's centre across the conditions, with its number at its peak."""
    ax = style.ensure_axes(ax)
    for index, k in enumerate(_order_biclusters(model, y)):
        center, colour = model.centers_[k], style.colour(index)
        ax.plot(center, color=colour)
        ax.text(center.argmax(), center.max(), str(k), color=colour, va="bottom", clip_on=True)
    ax.set(ylabel="centre", ymargin=0.1)
    _label_conditions(ax, model)
    return ax


def plot_weights(model: Any, y: Any = None, *, ax: Axes | None = None) -> Axes:
    """The condition weights over the even weight 1/J: above 1, the genes agree unusually well.

    For OverlappingKBC, a condition's weight is its share of the centre's sum of squares.
    """
    order = _order_biclusters(model, y)
    ax = style.ensure_axes(ax, (7, 1.8 + 0.22 * min(len(order), MAX_PANEL_COUNT)))
    relative = (model.weights_ / model.weights_.mean(axis=1, keepdims=True))[order]
    image = ax.imshow(relative, "PuOr_r", vmin=0, vmax=2, aspect="auto", interpolation="nearest")
    style.add_colour_bar(image, "weight × J", "max")
    for index, k in _subsample_rows(np.array(list(enumerate(order))), MAX_PANEL_COUNT):
        ax.text(-0.01, index, str(k), transform=ax.get_yaxis_transform(), ha="right", va="center")
    ax.set_yticks([])
    ax.set_ylabel("bicluster", labelpad=18)
    _label_conditions(ax, model)
    return ax


def plot_convergence(model: Any, *, ax: Axes | None = None) -> Axes:
    """The objective after each iteration. OverlappingKBC has none, and gets `plot_evidence`."""
    if model.objective_history_ is None:
        return plot_evidence(model, ax=ax)
    ax = style.ensure_axes(ax, (5.5, 3))
    ax.plot(np.arange(model.n_iter_) + 1, model.objective_history_, "o-", color=style.colour(0))
    ax.set(xlabel="iteration", ylabel="objective")
    ax.xaxis.set_major_locator(MaxNLocator(integer=True))
    return ax


def plot_confusion(y: Any, labels: Any, *, ax: Axes | None = None) -> Axes:
    """How the genes of each known class spread over the biclusters; matches are on the diagonal."""
    import seaborn  # slow to load, and only a few plots need it

    table = confusion_table(y, getattr(labels, "labels_", labels)).rename(index=style.escape_label)
    ax = style.ensure_axes(ax, (4.6, 3.6))
    seaborn.heatmap(table, annot=True, fmt="d", cmap="Blues", cbar=False, ax=ax)
    ax.tick_params(axis="y", rotation=0)
    return ax


def plot_evidence(model: Any, *, ax: Axes | None = None) -> Axes:
    """The evidence for each K that ``BalancedKBC("auto")`` tried, and the K that it chose.

    For OverlappingKBC, it is the evidence for each bicluster, beside what chance gives.
    """
    if model.strengths_ is not None:
        ax = style.ensure_axes(ax, (6, 3.2))
        ax.plot(model.strengths_, "o", color=style.colour(0), markersize=4)
        ax.axhline(model.chance_level_, color="grey", linestyle=":", label="what it must exceed")
        ax.set(xlabel="bicluster", ylabel="evidence", yscale="log")
        ax.xaxis.set_major_locator(MaxNLocator(integer=True))
        ax.legend(frameon=False)
        return ax
    if model.evidence_ is None:
        raise ValueError('Only a model fitted with n_clusters="auto" has evidence to plot.')
    ax = style.ensure_axes(ax, (6, 3.2))
    ax.plot(model.evidence_["evidence"], "o-", color=style.colour(0), label="evidence")
    ax.plot(model.evidence_["score"], ".--", color=style.colour(1), label="less the price of K")
    ax.axvline(model.n_clusters_, color="grey", linestyle=":", label=f"K = {model.n_clusters_}")
    ax.set(xlabel="number of biclusters, K", ylabel="nats gained over K = 1")
    ax.xaxis.set_major_locator(MaxNLocator(integer=True))
    ax.legend(frameon=False)
    return ax


def _order_biclusters(model: Any, y: Any) -> Array:
    if not model.rows_.any():
        raise ValueError("The model found no bicluster, so there is nothing to plot.")
    all_biclusters = np.arange(len(model.columns_))
    matched = all_biclusters if y is None else match_cluster_order(y, model.labels_)
    return np.concatenate([matched, np.setdiff1d(all_biclusters, matched)])


def _get_model_values(model: Any, X: Any) -> Array:
    """X as the model saw it: OverlappingKBC centres each gene."""
    E = get_fitted_values(model, X)
    return E if model.expects_standardized else center_rows(E)


def _rank_members(model: Any, E: Array, k: int) -> Array:
    """A bicluster's genes, those that follow its centre most closely first."""
    genes, center = np.flatnonzero(model.rows_[k]), model.centers_[k]
    return genes[np.argsort(-standardize_rows(E[genes]) @ center, kind="stable")]


def _subsample_rows(rows: Array, max_count: int) -> Array:
    return rows[:: max(1, -(-len(rows) // max_count))]


def _label_conditions(ax: Axes, model: Any) -> None:
    max_count = max(5, int(3 * ax.figure.bbox.width / ax.figure.dpi / len(ax.figure.axes)))
    style.label_ticks(ax.xaxis, model.condition_names_, max_count, rotation=90, fontsize="small")
    ax.set_xlabel("condition")
