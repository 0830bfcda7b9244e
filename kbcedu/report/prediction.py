"""The tables and figures of a `predict` result."""

import pandas as pd

from kbcedu.core.formatting import sort_naturally
from kbcedu.evaluation.predictions import count_confusions, score_predictions
from kbcedu.plots.selection import create_narrow_axes, plot_roc
from kbcedu.report.results import Results

MIN_CONFIDENT_PROBABILITY = 0.8


def add_predictions(
    results: Results, probabilities: pd.DataFrame, checks: pd.DataFrame, y: pd.Series | None
) -> None:
    """Fill `results`. `y` has the true classes, and NaN for unknown ones."""
    labels, score = sort_naturally(probabilities.columns), None
    probabilities = probabilities[labels].rename_axis("sample")
    calls = pd.DataFrame(
        {"class": probabilities.idxmax(axis=1), "probability": probabilities.max(axis=1)}
    )
    calls["doubtful"] = calls["probability"] < MIN_CONFIDENT_PROBABILITY
    # A class may itself be called "sample" or "class".
    by_class = probabilities.rename(columns={"sample": "p(sample)", "class": "p(class)"})
    results.tables["predictions"] = pd.concat([calls["class"], by_class], axis=1).reset_index()
    results.tables["checks"] = (
        pd.concat([checks, calls], axis=1).rename_axis("sample").reset_index()
    )
    shown = calls.assign(unusual=checks["unusual"].to_numpy())
    if y is not None:
        shown["true_class"], known = y.to_numpy(), probabilities[y.notna().to_numpy()]
        score = score_predictions(y := y.dropna(), known)
        results.tables["confusion"] = count_confusions(y, known.idxmax(axis=1))
        if y.nunique() > 1:
            results.add_figure("roc", plot_roc(known, y.to_numpy(), ax=create_narrow_axes(4.6)))
    table = pd.concat([shown, probabilities.rename(columns="p({})".format)], axis=1).reset_index()
    results.variables["min_probability"] = MIN_CONFIDENT_PROBABILITY
    results.add_text(table=table, labels=labels, calls=calls, checks=checks, score=score)
