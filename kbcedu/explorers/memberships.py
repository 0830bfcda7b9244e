"""The explorer of overlapping biclusters: from a gene to its biclusters."""

import difflib
import textwrap
from collections.abc import Collection, Mapping
from typing import Any

import ipywidgets as widgets
import numpy as np
import pandas as pd

from kbcedu.biclustering.base import get_fitted_values
from kbcedu.biclustering.overlapping import OverlappingKBC
from kbcedu.evaluation.gene_sets import jaccard_indices, marks
from kbcedu.explorers.explorer import Explorer
from kbcedu.plots.style import colour, escape_label

MIN_JACCARD_INDEX = 0.1  # below this, a gene set is not reported as a match


def explore_memberships(
    model: OverlappingKBC,
    X: Any,
    names: pd.Series | None = None,
    gene_sets: Mapping[str, Collection[Any]] | None = None,
    gene: str | None = None,
    conditions: pd.Series | None = None,
) -> Explorer:
    """Pick a gene; see its biclusters, where they are up and down, and the known set that fits.

    `model` was fitted to X. `names` maps the genes' IDs to the names to look them up by, and
    `conditions` maps each sample to a name that its replicates share.
    """
    values, ids = get_fitted_values(model, X), model.gene_names_
    gene_names, samples = _map_names(ids, names), _map_names(model.condition_names_, conditions)
    index_by_name = {
        str(name).lower(): i for known in (ids, gene_names) for i, name in enumerate(known)
    }
    sets = dict(gene_sets or {})
    similarities = jaccard_indices(marks(sets, ids), model.rows_)

    def describe_bicluster(k: int) -> str:
        members = np.argsort(-model.scores_[k])[: model.rows_[k].sum()]
        lines = [f"Bicluster {k}, {len(members)} genes: {_format_names(gene_names[members], 6)}"]
        for word, sign in (("up", 1), ("down", -1)):
            peaks = np.argsort(-sign * model.centers_[k])[: np.sum(model.directions_[k] == sign)]
            if len(peaks):
                lines.append(
                    f"{word} in {len(peaks)} samples: {_format_names(samples[peaks].unique(), 10)}"
                )
        if similarities[:, k].max(initial=0) >= MIN_JACCARD_INDEX:
            best = escape_label(list(sets)[similarities[:, k].argmax()])
            lines.append(f"best known set: {best}, Jaccard index {similarities[:, k].max():.2f}")
        elif sets:
            lines.append("no known regulon or gene set fits")
        return "\n".join(textwrap.fill(line, 60, max_lines=3, placeholder=" ...") for line in lines)

    def draw_panels(axes: Any, gene: str) -> str:
        if (i := index_by_name.get(gene.strip().lower())) is None:
            matches = difflib.get_close_matches(gene.strip().lower(), index_by_name)
            suggestions = " or ".join(gene_names[index_by_name[match]] for match in matches)
            hint = f" Did you mean {suggestions}?" if matches else ""
            raise ValueError(f"No gene is called {gene!r}.{hint}")
        biclusters = np.argsort(-model.scores_[:, i])[: model.rows_[:, i].sum()]
        axes[0].plot(values[i] - values[i].mean(), ".", color="black", markersize=3)
        # Nested biclusters with similar scores are nearly the same, so the second is the largest.
        others = sorted(biclusters[1:], key=lambda k: -model.rows_[k].sum())
        for position, k in enumerate([*biclusters[:1], *others[:1]]):
            top = 1.06 - 0.6 * position
            axes[0].plot(model.centers_[k], linewidth=1, color=colour(position))
            axes[1].text(-0.05, top, "■", va="top", color=colour(position))
            axes[1].text(0, top, describe_bicluster(k), va="top")
        axes[0].set(xlabel="sample", ylabel="log expression, less the gene's mean")
        axes[0].set_title("the gene (dots) and its biclusters' centres")
        axes[1].set_axis_off()
        scores = ", ".join(f"{k} (score {model.scores_[k, i]:.2f})" for k in biclusters)
        more = " The closest and the largest other one are drawn." * (len(others) > 1)
        return f"{gene_names[i]} is in " + (
            f"bicluster {scores}.{more}" if scores else "no bicluster."
        )

    first = gene or gene_names[model.scores_.sum(axis=0).argmax()]
    box = widgets.Combobox(first, options=sorted({*gene_names}), description="gene")
    box.continuous_update = False
    return Explorer(draw_panels, {"gene": box})


def _map_names(ids: pd.Index, names: pd.Series | None) -> pd.Index:
    known = {} if names is None else names.dropna().to_dict()
    return pd.Index([str(known.get(name, name)) for name in ids])


def _format_names(names: Any, max_count: int) -> str:
    labels = [escape_label(name, 30) for name in names[:max_count]]
    return ", ".join(labels) + ",\N{NO-BREAK SPACE}..." * (len(names) > max_count)
