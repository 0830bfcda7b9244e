"""Explorers of gene selection. X is samples x genes, and y is each sample's class."""

import textwrap
from functools import cache
from typing import Any

import numpy as np
import pandas as pd

from kbcedu import KBCGS
from kbcedu.equations import kbcgs
from kbcedu.evaluation.selection import evaluate_selectors, make_default_selectors
from kbcedu.explorers.explorer import Explorer, make_dropdown, make_slider
from kbcedu.plots.selection import plot_gene_heatmap
from kbcedu.plots.style import colour, escape_label
from kbcedu.selection.base import encode_classes
from kbcedu.selection.folds import choose_fold_count
from kbcedu.selection.groups import find_replicates

GENE_COUNTS = (1, 2, 5, 10, 20, 50)
FORMS: dict[str, dict[str, Any]] = {
    "default": {},
    "plain Eq. 5 on z-scores": {"scaling": "zscores", "relative": False},
}


def explore_kernel(X: Any, y: Any) -> Explorer:
    """Move KBCGS's kernel width and delta; see which gene wins, and how the weight is shared."""
    table = pd.DataFrame(X)
    labels, classes = encode_classes(y, table)
    jitter = np.random.default_rng(0).uniform(-0.25, 0.25, len(classes))

    @cache
    def fit_selector(form: str, sigma: float) -> Any:
        return KBCGS(sigma=sigma, delta=0, **FORMS[form]).fit(table.to_numpy(), classes)

    def draw_panels(axes: Any, form: str, sigma: float, delta: float) -> str:
        selector = fit_selector(form, sigma)
        D = selector.dispersions_[selector.order_]
        D = D[np.isfinite(D)].astype(float)
        weights, gene = kbcgs.gene_weights(D, delta * D.mean()), table.iloc[:, selector.order_[0]]
        scores = (gene - gene.mean()) / gene.std()
        axes[0].scatter(classes + jitter, scores, s=14, c=[colour(c) for c in classes])
        axes[0].set_xticks(
            range(len(labels)), [escape_label(label, 48 // len(labels)) for label in labels]
        )
        limit = max(4, np.sqrt(len(gene)))
        axes[0].set(title="the best gene", xlabel="class", ylabel="z-score", ylim=(-limit, limit))
        axes[1].plot(np.arange(len(D)) + 1, weights / weights[0], ".-", color=colour(0))
        if axes[1].get_xscale() != "log":
            axes[1].set(xscale="log", xlabel="gene's rank", ylabel="weight / largest weight")
            axes[1].set(title="the weights", ylim=(-0.05, 1.05))
        return (
            f"Best gene: {gene.name}. {np.count_nonzero(weights)} of {len(D)} genes have weight; "
            f"the largest is {weights[0]:.3g}."
        )

    controls = {
        "form": make_dropdown("form", FORMS),
        "sigma": make_slider("σ", [0.1, 0.2, 0.5, 1, 2, 5, 10], 1),
        "delta": make_slider("δ / mean D", [0, 0.01, 0.1, 0.3, 1, 3, 10, 30, 100, 1000], 1),
    }
    return Explorer(draw_panels, controls)


def explore_genes(X: Any, y: Any, titles: pd.Series | None = None) -> Explorer:
    """Choose a selector and a number of genes; see the genes and their cross-validated accuracy.

    `titles` holds the genes' descriptions, by ID.
    """
    table, selectors = pd.DataFrame(X), make_default_selectors()
    selectors["RandomGenes"].set_params(random_state=0)
    title_by_id = {} if titles is None else titles.dropna().to_dict()
    del selectors["AllGenes"]
    labels, classes = encode_classes(y, table)
    y, groups = labels[classes], find_replicates(table, classes)
    folds: dict[str, Any] = {
        "groups": groups,
        "n_splits": choose_fold_count(classes, groups),
        "n_repeats": 1,
    }

    @cache
    def evaluate_selector(name: str) -> tuple[Any, pd.Series]:
        scores = evaluate_selectors(
            table, y, [selectors[name]], n_genes=GENE_COUNTS, **folds
        ).scores
        accuracy = scores.groupby("n_genes")["accuracy"].mean()
        return selectors[name].fit(table.to_numpy(), y), accuracy

    def draw_panels(axes: Any, selector: str, n_genes: int) -> str:
        model, accuracy = evaluate_selector(selector)
        plot_gene_heatmap(model, table, y, n_genes, ax=axes[0]).set(yticks=[], ylabel="")
        # Many genes share a title, such as "ESTs", so the ID comes first.
        genes = table.columns[model.order_[:n_genes]]
        names = [f"{gene} {title_by_id.get(gene, '')}" for gene in genes]
        # Text artists, not ticks, whose change would invalidate the cached background.
        style = {"transform": axes[0].get_yaxis_transform(), "ha": "right", "va": "center"}
        for row in range(0, len(names), -(-len(names) // 20)):
            axes[0].text(
                -0.01, row, _shorten_name(names[row], 40), parse_math=False, size=8, **style
            )
        axes[1].plot(accuracy.to_numpy(), "o-", color=colour(0))
        axes[1].plot(
            GENE_COUNTS.index(n_genes), accuracy[n_genes], "o", color=colour(1), markersize=12
        )
        axes[1].set_xticks(range(len(GENE_COUNTS)), map(str, GENE_COUNTS))
        axes[1].set(xlabel="number of genes", ylabel="cross-validated accuracy", ylim=(0, 1.05))
        best = "; ".join(_shorten_name(name, 65) for name in names[:3])
        return f"{selector}, {n_genes} gene(s): accuracy {accuracy[n_genes]:.3f}. First: {best}."

    return Explorer(
        draw_panels,
        {
            "selector": make_dropdown("selector", selectors),
            "n_genes": make_slider("genes", GENE_COUNTS, 20),
        },
    )


def _shorten_name(name: str, width: int) -> str:
    """The words of `name` that fit into `width` characters."""
    return textwrap.fill(name.strip(), width, max_lines=1, placeholder=" …", break_on_hyphens=False)
