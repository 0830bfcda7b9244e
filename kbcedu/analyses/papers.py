"""The two papers' experiments."""

from typing import Any

import pandas as pd

from kbcedu import plots
from kbcedu.analyses.run import Say
from kbcedu.datasets import CANCER_SETS
from kbcedu.datasets.named import YEAST_SETS
from kbcedu.evaluation.kbc_paper import paper_experiment, table_one
from kbcedu.evaluation.selection import RIVALS, cancer_contest, contest_table
from kbcedu.report.results import Results


def reproduce_kbc(
    dataset: str = "yeast", seed: int = 0, say: Say = print, **options: Any
) -> Results:
    """Figs. 3 and 4 and Table I of Tsai and Chiu. `options` are `n_jobs` and `progress`."""
    if dataset not in YEAST_SETS:
        raise ValueError(f"The KBC experiment runs on {', '.join(YEAST_SETS)}, not {dataset!r}.")
    data = YEAST_SETS[dataset]()
    runs = paper_experiment(data.X, data.y, random_state=seed, **options)
    results = Results({"analysis": "reproduce kbc", "input": {"name": dataset}, "seed": seed})
    results.tables |= {"table1": table_one(runs).reset_index(), "runs": runs}
    for suffix, measure in (("", "one_vs_rest"), ("_plain", "accuracy")):
        results.add_figure(f"fig3{suffix}", plots.plot_scad_grid(runs, measure))
        results.add_figure(f"fig4{suffix}", plots.plot_delta_curve(runs, measure))
    results.add_text(data=data)
    say(_format_table("Table I", results.tables["table1"]))
    return results


def reproduce_kbcgs(
    dataset: str | None = None, seed: int = 0, say: Say = print, **options: Any
) -> Results:
    """The contest of gene selectors, on one cancer set or all. `options` are as above."""
    sets = [dataset] if dataset else list(CANCER_SETS)
    scores = cancer_contest(sets=sets, random_state=seed, **options)
    source, table = {"name": " ".join(sets)}, contest_table(scores).rename_axis(columns=None)
    results = Results({"analysis": "reproduce kbcgs", "input": source, "seed": seed})
    results.tables |= {"contest": table.reset_index(), "folds": scores}
    for name in ("SVM", "k-NN"):
        results.add_figure(f"accuracy_{name}", plots.plot_accuracy(scores, classifier=name))
    results.add_text(baselines=RIVALS)
    say(_format_table("Mean accuracy", results.tables["contest"]))
    return results


def _format_table(title: str, table: pd.DataFrame) -> str:
    return f"{title}\n{table.to_string(index=False, float_format='%.3f', na_rep='')}"
