"""Putting any sample on the scale of the training data, whatever scale it was measured on."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd

from kbcedu.arrays import Array
from kbcedu.core.messages import Message
from kbcedu.io.identifiers import match_identifiers
from kbcedu.preparation.frames import as_frame
from kbcedu.preparation.merging import fit_merge
from kbcedu.preparation.missing import Imputation, mask_undetected
from kbcedu.preparation.normalization import compute_offsets, normalize_quantiles


@dataclass
class Reference:
    """A typical training sample, and how other samples are compared with it.

    Attributes
    ----------
    levels : the typical sample's prepared value of each gene, by name.
    n_kept : how many of those, the first, preparation kept. The rest only help to rank them.
    method : "ranks" is quantile normalisation to `levels`. "offsets" subtracts each sample's log
        size factor. "values" only takes log2, if that brings the samples nearer to `levels`.
        "shifted", of format 1, then also subtracts each sample's median difference from them.
    sign : -1 for Ct values, where lower means more.
    merge : how a repeated gene's values are joined, or False to number the repeats.
    units : what each gene is divided by at the end, if the genes are standardised.
    probes : for "max-mean", the training data's repeated IDs in order, and whether each was kept.
    has_missing, zeros_are_missing : whether codes such as -inf, and 0, spell a missing value.
    censored : the genes whose missing values lie below the detection limit, by index.
    stable_genes, takes_log, spread, floor : for "offsets", the indices of the genes that give the
        size factor; whether the training data were logged here; the standard deviation within one
        of their samples; and the least value that a logarithm may have.
    """

    levels: pd.Series
    n_kept: int
    method: str
    sign: int
    merge: str | bool
    units: list[float] | None = None
    probes: list[list[Any]] = field(default_factory=list)
    has_missing: bool = False
    zeros_are_missing: bool = False
    censored: list[int] = field(default_factory=list)
    stable_genes: list[int] = field(default_factory=list)
    takes_log: bool = False
    spread: float = 1.0
    floor: float = 0.0

    @property
    def kept(self) -> pd.Series:
        """The levels of the genes that `align_samples` returns."""
        return self.levels.iloc[: self.n_kept]

    def align_samples(self, X: Any) -> pd.DataFrame:
        """The samples (rows) of X on this scale. A missing value is NaN, unless it is censored."""
        table = self.match_columns(as_frame(X))
        is_present = self.kept.index.isin(table.columns)
        values = self.extract_values(table)
        if self.method == "ranks":
            values = self._align_ranks(values)
        else:
            values = np.where(np.isinf(values), np.nan, values)
            align = self._align_offsets if self.method == "offsets" else self._align_values
            values = align(values) if np.isfinite(values).any() else values
        if self.censored:
            is_censored = np.isin(np.flatnonzero(is_present), self.censored)
            cells = np.ix_(~np.isnan(values).all(axis=1), is_present)
            imputation = Imputation(self.kept.to_numpy()[is_present], is_censored)
            values[cells] = np.where(
                is_censored, imputation.transform(values[cells]), values[cells]
            )
        return pd.DataFrame(values, table.index, self.kept.index, copy=False)

    def apply_units(self, aligned: pd.DataFrame) -> pd.DataFrame:
        """What selectors and classifiers are given."""
        return aligned if self.units is None else aligned / self.units

    def match_columns(self, table: pd.DataFrame) -> pd.DataFrame:
        """The table with the training data's spelling of its gene IDs."""
        table = table if self.merge else rename_duplicates(table)
        genes = self.levels.index
        if genes.isin(table.columns).all():
            return table
        return table.set_axis(translate_ids(table.columns, genes)[0], axis=1)

    def extract_values(self, table: pd.DataFrame) -> Array:
        """Samples x `levels` from matched columns: merged, signed, and NaN where missing."""
        values, ids = self.decode_values(table.to_numpy()), table.columns
        if not ids.is_unique:
            values, ids = self._merge_probes(values, ids)
        indexer = ids.get_indexer(self.levels.index)
        values = values.take(indexer, axis=1)  # unlike reindex, it keeps the rows contiguous
        values[:, indexer < 0] = np.nan
        return values

    def decode_values(self, values: Array) -> Array:
        """The values with NaN for every spelling of a missing one, and higher meaning more."""
        if self.has_missing:
            kind = "ct" if self.sign < 0 else "logs"
            values = mask_undetected(values, kind, self.zeros_are_missing)
        return values if self.sign > 0 else -values

    def _merge_probes(self, values: Array, ids: pd.Index) -> tuple[Array, pd.Index]:
        is_repeated = ids.duplicated(keep=False)
        if ids[is_repeated].map(str).tolist() == [name for name, _ in self.probes]:
            # The training data's probes are kept, so that no sample depends on its cohort, unless
            # most are not the highest here: then the probes of a gene are in another order.
            is_kept = ~is_repeated
            is_kept[is_repeated] = [kept for _, kept in self.probes]
            highest = fit_merge(
                values[:, is_repeated], ids[is_repeated], "max-mean"
            ).representatives
            if is_kept[is_repeated][highest].mean() > 0.6:
                return values[:, is_kept], ids[is_kept]
        is_known = ids.isin(self.levels.index)
        if not is_known.any():
            return values[:, :1], ids[:1]
        values, ids = values[:, is_known], ids[is_known]
        if self.method == "ranks":  # a mean of values would depend on their scale
            values = normalize_quantiles(values, np.arange(len(ids), dtype=float))
        merge = fit_merge(values, ids, str(self.merge or "mean"))
        return merge.transform(values), merge.genes

    def _align_ranks(self, values: Array) -> Array:
        values = normalize_quantiles(values, self.levels.to_numpy(np.float32))[:, : self.n_kept]
        if self.n_kept < len(self.levels):
            # Noise in the faint genes pushes the kept ones down, most of all in a shallow sample.
            excess, is_observed = values - self.kept.to_numpy(values.dtype), ~np.isnan(values)
            counts = is_observed.sum(axis=1, keepdims=True).clip(1)
            values -= np.sum(excess, axis=1, where=is_observed, keepdims=True) / counts
        return values

    def _align_offsets(self, values: Array) -> Array:
        levels, stable = self.levels.to_numpy(), self.stable_genes
        unlogged, logged = (
            scaled - compute_offsets(scaled[:, stable], levels[stable])[:, None]
            for scaled in (values, np.log2(np.where(values > 0, values, np.nan)))
        )
        logged = np.where(np.isnan(values), np.nan, np.fmax(logged, self.floor))

        def compute_error(aligned: Array) -> float:
            ratio, residual = (compute_spread(v) / self.spread for v in (aligned, aligned - levels))
            return abs(np.log2(ratio + 1e-9)) + residual

        # The training data's scale holds unless the other fits their levels and spread much better.
        default, other = (logged, unlogged) if self.takes_log else (unlogged, logged)
        return other if compute_error(other) < compute_error(default) - 0.5 else default

    def _align_values(self, values: Array) -> Array:
        levels = self.levels.to_numpy()
        floor = 2 ** min(levels.min() - 3, 0)  # 1, or less where the faintest gene is near that
        logs = np.log2(np.maximum(values, floor))
        values = min(values, logs, key=lambda scaled: np.nanmean(np.abs(scaled - levels)))
        if self.method == "shifted":
            values = values - compute_offsets(values, levels)[:, None]
        return values


def translate_ids(ids: pd.Index, known: pd.Index) -> tuple[pd.Index, list[Message]]:
    """`ids` in the spelling of the `known` ones that they match, and how they were matched."""
    targets = ids.unique()
    indexer, messages = match_identifiers(known, targets)
    spellings = dict(zip(targets[indexer[indexer >= 0]], known[indexer >= 0], strict=True))
    return pd.Index([spellings.get(name, name) for name in ids]), messages


def rename_duplicates(table: pd.DataFrame) -> pd.DataFrame:
    """The table with the later columns of a repeated name called "name (2)", "name (3)", ..."""
    if table.columns.is_unique:
        return table
    copies = pd.Series(0, table.columns).groupby(level=0, dropna=False).cumcount()
    return table.set_axis([f"{g} ({k + 1})" if k else g for g, k in copies.items()], axis=1)


def compute_spread(values: Array) -> float:
    """The median over the samples (rows) of their standard deviation."""
    return float(pd.DataFrame(values).std(axis=1).median())
