"""Plots of gene selectors and of their evaluation."""

from itertools import cycle
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.ticker import NullLocator
from sklearn.metrics import auc, roc_curve

from kbcedu.arrays import compute_z_scores
from kbcedu.core.formatting import sort_naturally
from kbcedu.core.validation import check_choice, match_by_name
from kbcedu.evaluation.selection import SelectorEvaluation, top_genes
from kbcedu.plots.style import (
    DIVERGING,
    add_colour_bar,
    colour,
    ensure_axes,
    escape_label,
    label_ticks,
)
from kbcedu.preparation.missing import impute_means
from kbcedu.selection.base import GeneSelector, encode_classes, match_genes

PHONE_WIDTH = 4.5  # inches; in a report, a figure this wide is legible on a 390 px screen
GREY_BASELINES = {"AllGenes": "black", "RandomGenes": "#777777"}
# The shared palette without its greys, and then enough colours for every selector.
LINE_COLORS = [*map(colour, range(9)), "#44AA99", "#EE3377", "#663300", "#AA44DD", "#88CC22"]


def plot_accuracy(
    result: SelectorEvaluation | pd.DataFrame,
    *,
    metric: str = "accuracy",
    classifier: str | None = None,
    ax: Axes | None = None,
) -> Axes:
    """Accuracy against the number of genes, a line a selector, for one classifier or their mean.

    `result` comes from `evaluate_selectors` or `cancer_contest`.
    """
    scores = result if isinstance(result, pd.DataFrame) else result.scores
    if classifier is not None:
        check_choice("classifier", classifier, scores["classifier"].unique())
        scores = scores[scores["classifier"] == classifier]
    means = scores.pivot_table(metric, "n_genes", "selector", sort=False)
    ax = ensure_axes(ax)
    names = means.columns.difference(list(GREY_BASELINES), sort=False)
    colors = dict(zip(names, cycle(LINE_COLORS), strict=False)) | GREY_BASELINES
    for index, (name, line) in enumerate(means.items()):
        style: dict[str, Any] = {
            "color": colors[name],
            "marker": "osD^v"[index % 5],
            "markersize": 4,
        }
        ax.plot(line, "--" if name in GREY_BASELINES else "-", label=escape_label(name), **style)
    ax.set(xscale="log", xlabel="number of genes", ylabel=metric.replace("_", " "))
    ax.set_xticks(means.index, map(str, means.index))
    ax.xaxis.set_minor_locator(NullLocator())
    _add_legend(ax)
    return ax


def plot_top_genes(selector: GeneSelector, n_genes: int = 20, *, ax: Axes | None = None) -> Axes:
    """A fitted selector's best genes by name, with their scores."""
    table = top_genes(selector, n_genes)
    ax = ensure_axes(ax, (6.4, 4.4))
    ax.plot(table["score"], np.arange(len(table)), "o", color=colour(0))
    label_ticks(ax.yaxis, table["gene"].tolist(), max_count=25, fontsize="small")
    ax.set(xlabel=f"{type(selector).__name__} score", ylabel="gene", ylim=(len(table) - 0.5, -0.5))
    ax.grid(axis="y", alpha=0.3)
    return ax


def plot_gene_weights(selector: Any, *, ax: Axes | None = None) -> Axes:
    """A fitted KBCGS's weights from the best gene to the worst, beside the even weight 1/p."""
    weights = selector.weights_[selector.order_]
    ranks = np.arange(1, len(weights) + 1)
    ax = ensure_axes(ax)
    ax.plot(ranks, weights, color=colour(0), label=f"{np.count_nonzero(weights)} genes with weight")
    kept = slice(selector.n_genes)
    ax.plot(ranks[kept], weights[kept], ".", color=colour(1), label="kept")
    ax.axhline(1 / len(weights), color="grey", linestyle=":", label="even weight, 1/p")
    ax.set(xscale="log", xlabel="gene's rank", ylabel="weight")
    ax.legend(frameon=False, fontsize="small")
    return ax


def plot_gene_heatmap(
    selector: GeneSelector, X: Any, y: Any, n_genes: int = 20, *, ax: Axes | None = None
) -> Axes:
    """The z-scores of a fitted selector's best genes, with the samples grouped by class."""
    table = pd.DataFrame(match_genes(X, selector.genes_))
    return plot_class_heatmap(table.iloc[:, selector.order_[:n_genes]], y, ax=ax)


def plot_class_heatmap(X: pd.DataFrame, y: Any, *, ax: Axes | None = None) -> Axes:
    """The z-scores of each gene (column) of X, with the classes in natural order."""
    labels, classes = encode_classes(y, X)
    ordered = pd.Index(sort_naturally(labels))
    classes = ordered.get_indexer(pd.Index(labels))[classes]
    genes = X.iloc[np.argsort(classes, kind="stable")]
    scores = compute_z_scores(impute_means(genes.to_numpy(float)))
    ax = ensure_axes(ax, (6.4, 4.4))
    image = ax.imshow(
        scores.T, cmap=DIVERGING, vmin=-3, vmax=3, aspect="auto", interpolation="nearest"
    )
    add_colour_bar(image, "z-score", "both")
    sizes = np.bincount(classes)
    ends = sizes.cumsum() - 0.5
    for end in ends[:-1]:
        ax.axvline(end, color="black", linewidth=1)
    is_crowded = max(len(str(label)) for label in labels) > 24 * sizes.min() / len(classes)
    ax.set_xticks(ends - sizes / 2, map(escape_label, ordered), rotation=90 * is_crowded)
    step = -(-genes.shape[1] // int(6 * ax.figure.bbox.height / ax.figure.dpi))  # 6 rows an inch
    names = [name if len(name) <= 30 else f"{name[:29]}…" for name in genes.columns.map(str)]
    tick_labels = [escape_label(name, 30) for name in names[::step]]
    ax.set_yticks(range(0, len(names), step), tick_labels, fontsize="small")
    ax.set(xlabel="samples, by class", ylabel="gene")
    return ax


def plot_roc(probabilities: pd.DataFrame, y: Any, *, ax: Axes | None = None) -> Axes:
    """The ROC curve of each class against the others, from samples x classes probabilities.

    Two classes have one curve, that of the second. A class that y lacks has none.
    """
    truth = np.asarray(match_by_name(y, probabilities))
    ax = ensure_axes(ax, (6.4, 4))
    ax.plot([0, 1], [0, 1], ":", color="grey", label="guessing")
    for index, name in enumerate(probabilities.columns[int(probabilities.shape[1] == 2) :]):
        if 0 < np.sum(truth == name) < len(truth):
            fpr, tpr, _ = roc_curve(truth == name, probabilities[name])
            label = f"{escape_label(name)} (AUC {auc(fpr, tpr):.2f})"
            ax.plot(fpr, tpr, color=colour(index), label=label)
    ax.set(xlabel="false positive rate", ylabel="true positive rate", aspect="equal")
    _add_legend(ax)
    return ax


def plot_permutations(
    result: SelectorEvaluation,
    selector: str | None = None,
    *,
    metric: str = "accuracy",
    ax: Axes | None = None,
) -> Axes:
    """Accuracy on the true labels beside that on shuffled ones, for this selector or the first."""
    if result.permuted.empty:
        raise ValueError("There are no permutations to plot: evaluate with n_permutations > 0.")
    names = result.scores["selector"].unique()
    name = names[0] if selector is None else selector
    check_choice("selector", name, names)
    null = result.permuted.pivot_table(metric, "permutation", "selector")[name]
    ax = plot_null_distribution(null, result.summary().loc[name, metric], ax=ax)
    ax.set(xlabel=metric.replace("_", " "), title=escape_label(name))
    return ax


def plot_null_distribution(null: Any, accuracy: float, *, ax: Axes | None = None) -> Axes:
    """A histogram of the accuracies on shuffled labels, and a line at the true labels' one."""
    ax = ensure_axes(ax)
    ax.hist(null, bins=np.linspace(0, 1, 41).tolist(), color="#888888", label="shuffled labels")
    ax.axvline(accuracy, color=colour(4), label="true labels")
    ax.set(xlabel="accuracy", ylabel="permutations")
    ax.legend(frameon=False, fontsize="small")
    return ax


def create_narrow_axes(height: float) -> Axes:
    """The axes of a new figure that fits a phone, `height` inches tall."""
    return ensure_axes(None, (PHONE_WIDTH, height))


def _add_legend(ax: Axes) -> None:
    """Beside the axes or, in a narrow figure, above them."""
    if ax.figure.bbox.width / ax.figure.dpi > PHONE_WIDTH:
        ax.legend(loc="center left", bbox_to_anchor=(1, 0.5), frameon=False, fontsize="small")
    else:
        ax.legend(loc="lower left", bbox_to_anchor=(0, 1), ncols=2, frameon=False, fontsize="small")
