"""The yeast cell cycle: the embedded series, and the KBC paper's own 384 genes."""

import os
from pathlib import Path

import numpy as np
import pandas as pd

from kbcedu.core.resources import DATA
from kbcedu.datasets.dataset import Dataset, read_embedded

YEAST_SERIES = {
    "cho": "cdc28 cells, every 10 minutes (Cho et al. 1998)",
    "alpha": "cells released from alpha factor (Spellman et al. 1998)",
    "cdc15": "cdc15 cells (Spellman et al. 1998)",
    "elu": "cells sorted by elutriation (Spellman et al. 1998)",
}
PHASES = ["M/G1", "G1", "S", "G2", "M"]

YEAST384_FILE = "CellCycle.RData"
YEAST384_URL = (
    "https://raw.githubusercontent.com/cran/bgmm/"
    "729e30400c6b0070108fd3c2f0b699ebb7ea2a32/data/CellCycle.RData"
)
YEAST384_SHA256 = "408116054aad99d076e58b3f44472c277762dce369923ab59d9d28dc80ebb268"
YEAST384_PHASES = ["early G1", "late G1", "S", "G2", "M"]


def load_yeast(series: str = "cho", *, raw: bool = False, all_genes: bool = False) -> Dataset:
    """Genes x time points, z-scored per gene, with the phase in which each gene peaks.

    The default is the KBC paper's experiment, but not its selection of 384 genes.

    Parameters
    ----------
    series : one of `YEAST_SERIES`.
    raw : keep the published values. Spellman's series then have NaN; otherwise a gene that lacks
        over half its values is dropped, and the other gaps get the gene's mean.
    all_genes : every probe on Cho's array; `y` is missing where the phase is unknown.

    >>> yeast = load_yeast()
    >>> yeast.X.shape, yeast.gene_symbols["YPR119W"], yeast.times.max().item()
    ((796, 17), 'CLB2', 160)
    """
    if series not in YEAST_SERIES:
        raise ValueError(f"No series is called {series!r}. Choose from {', '.join(YEAST_SERIES)}.")
    X = read_embedded(f"yeast_{series}.tsv.gz").astype(float)
    phases = read_embedded("yeast_phases.tsv")["phase"]
    genes = _extract_orfs(X.index)
    if not all_genes:
        X = X.groupby(genes.where(genes.isin(phases.index)).rename("gene")).mean()
        genes = X.index
    y = pd.Series(pd.Categorical(phases.reindex(genes), PHASES), X.index, name="phase")
    if not raw:
        usable = ((X.notna().mean(axis=1) >= 0.5) & (X.std(axis=1) > 0)).to_numpy()
        X, y = X[usable], y[usable]
        X = X.sub(X.mean(axis=1), axis=0).fillna(0)
        X = X.div(X.std(axis=1, ddof=0), axis=0)
    description = f"Yeast cell cycle in {YEAST_SERIES[series]}; phases by Spellman et al. 1998."
    return _make_dataset(X, y, description)


def example_file() -> Path:
    """A real expression file to practise on: Spellman's cdc15 series, with its missing values."""
    return DATA / "yeast_cdc15.tsv.gz"


def fetch_yeast384() -> Dataset:
    """The KBC paper's benchmark: 384 genes x 17 time points, z-scored, in five phases.

    Looks in the directory that KBCEDU_DATA names, then in the user's cache, and downloads the
    file (41 kB) into that cache if it is in neither.
    """
    import rdata

    contents = rdata.read_rda(yeast384_file(), default_encoding="ascii")
    columns = contents["CellCycleData"]
    genes = pd.Index(columns["c1"].dim_0.values, name="gene")
    X = pd.DataFrame({f"{10 * j} min": np.asarray(columns[f"c{j + 1}"]) for j in range(17)}, genes)
    codes = np.asarray(contents["CellCycleClass"], dtype=int) - 1
    y = pd.Series(pd.Categorical.from_codes(codes, YEAST384_PHASES), genes, name="phase")
    return _make_dataset(X, y, "Yeung's selection from the yeast cell cycle of Cho et al. 1998.")


def yeast384_file() -> Path:
    """Where the file of the 384 genes is, after downloading it if need be."""
    import pooch

    directory = os.environ.get("KBCEDU_DATA")
    if directory and (local := Path(directory).expanduser() / YEAST384_FILE).is_file():
        if pooch.file_hash(local) != YEAST384_SHA256:
            raise OSError(f"{local} is damaged (wrong SHA-256). Replace it with {YEAST384_URL}")
        return local
    cache = pooch.os_cache("kbcedu")
    pooch.get_logger().setLevel("WARNING")
    try:
        return Path(pooch.retrieve(YEAST384_URL, YEAST384_SHA256, YEAST384_FILE, cache))
    except (OSError, ValueError) as error:
        raise OSError(
            f"Could not download the 384 genes ({type(error).__name__}). Save {YEAST384_URL} as "
            f"{cache / YEAST384_FILE}, or set KBCEDU_DATA to its directory."
        ) from None


def _extract_orfs(names: pd.Index) -> pd.Index:
    """Cho's probes are named like YDR225w/HTA1_i: the ORF comes first, in either case."""
    return names.str.upper().str.extract(r"^(Y[A-P][LR]\d{3}[WC](?:-[A-Z])?)", expand=False)


def _make_dataset(X: pd.DataFrame, y: pd.Series, description: str) -> Dataset:
    """Add the symbols, with the ID for a gene that has none, and the times of the columns."""
    known = read_embedded("yeast_symbols.tsv.gz").reindex(_extract_orfs(X.index)).set_axis(X.index)
    minutes = X.columns.str.extract(r"(\d+)(?: min)?$", expand=False).astype(int)
    return Dataset(
        X,
        y,
        description,
        gene_symbols=known["symbol"].where(known["symbol"].notna(), X.index),
        gene_titles=known["description"].dropna(),
        times=pd.Series(minutes, X.columns, name="minute"),
    )
