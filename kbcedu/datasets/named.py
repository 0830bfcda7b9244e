"""The data sets that a command accepts by name, in place of a file."""

import hashlib
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import pandas as pd

from kbcedu.core.data import ExpressionData
from kbcedu.core.messages import Message
from kbcedu.datasets.cancer import CANCER_SETS, load_cancer
from kbcedu.datasets.dataset import Dataset
from kbcedu.datasets.ecoli import load_ecoli
from kbcedu.datasets.yeast import YEAST_SERIES, fetch_yeast384, load_yeast

YEAST_SETS: dict[str, Callable[[], Dataset]] = {"yeast": load_yeast, "yeast384": fetch_yeast384} | {
    f"yeast-{series}": partial(load_yeast, series) for series in YEAST_SERIES if series != "cho"
}
YEAST_TIME_COLUMN = "time"
YEAST_MARKERS = ["SIC1", "CLN2", "CLB2", "CDC20"]  # and the core histones:
YEAST_MARKERS += ["HTA1", "HTA2", "HTB1", "HTB2", "HHT1", "HHT2", "HHF1", "HHF2"]
NAMED_SETS = ["ecoli", *YEAST_SETS, *CANCER_SETS]


def get_set_name(source: Any) -> str | None:
    """`source` if it is one of `NAMED_SETS`. A file of that name comes first."""
    is_named = isinstance(source, str) and source in NAMED_SETS
    return source if is_named and not Path(source).is_file() else None


def load_named_set(name: str) -> ExpressionData:
    """One of `NAMED_SETS`, genes x samples.

    >>> load_named_set("leukemia")
    ExpressionData of 1,868 genes x 72 samples
    """
    label_column = None
    if name == "ecoli":
        ecoli = load_ecoli()
        X, description = ecoli.X, ecoli.description
        genes, samples = ecoli.gene_names.to_frame("symbol"), ecoli.samples
    elif name in YEAST_SETS:
        yeast = YEAST_SETS[name]()
        X, description = yeast.X, yeast.description
        columns = {"symbol": yeast.gene_symbols, "description": yeast.gene_titles, "phase": yeast.y}
        genes, samples = (
            pd.DataFrame(columns),
            yeast.times.map("{} min".format).to_frame(YEAST_TIME_COLUMN),
        )
    else:
        cancer = load_cancer(name)
        X, description, label_column = cancer.X.T, cancer.description, "class"
        genes, samples = cancer.gene_titles.to_frame("description"), cancer.y.to_frame("class")
    return ExpressionData(
        X,
        genes.reindex(X.index.unique()).dropna(axis=1, how="all").rename_axis("gene"),
        samples.reindex(X.columns).rename_axis("sample"),
        {"name": name, "sha256": hashlib.sha256(X.to_numpy().round(6).tobytes()).hexdigest()},
        (Message("info", description),),
        label_column,
    )


def load_named_gene_sets(name: str | None) -> dict[str, list[str]]:
    """The regulons of ecoli, the phases of a yeast series, and otherwise no set."""
    if name == "ecoli":
        return load_ecoli().regulons
    if name not in YEAST_SETS:
        return {}
    phases = YEAST_SETS[name]().y
    return {str(phase): list(genes.index) for phase, genes in phases.groupby(phases, observed=True)}
