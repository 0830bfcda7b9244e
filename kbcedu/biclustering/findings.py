"""From a prepared matrix to tables of the biclusters that beat chance, by any of the methods."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from sklearn.base import clone
from sklearn.preprocessing import normalize

from kbcedu.arrays import Array, center_rows
from kbcedu.biclustering.balanced import BalancedKBC
from kbcedu.biclustering.base import Biclusterer
from kbcedu.biclustering.cheng_church import ChengChurch
from kbcedu.biclustering.diagnostics import (
    OUTLIER_DISTANCE_RATIO,
    find_outlier_samples,
    fit_without_warnings,
)
from kbcedu.biclustering.distinct import find_distinct
from kbcedu.biclustering.kbc import KBC
from kbcedu.biclustering.overlapping import OverlappingKBC
from kbcedu.biclustering.partition_chance import chance_table
from kbcedu.biclustering.scad import SCAD
from kbcedu.core.formatting import format_count, format_names
from kbcedu.core.messages import Message
from kbcedu.core.validation import check_choice

BICLUSTERERS: dict[str, Any] = {
    "overlapping": OverlappingKBC,
    "balanced": BalancedKBC,
    "kbc": KBC,
    "scad": SCAD,
    "cheng-church": ChengChurch,
}


@dataclass
class Findings:
    """A fitted `model`, the prepared matrix `X`, and tables of the biclusters that beat chance.

    `biclusters` has a row for each, strongest first; `genes` a row for each membership, and
    bicluster -1 for a gene that has none; `conditions` a row for each bicluster and condition.
    Biclusters keep the model's numbers. `messages` say what was left out, and why.
    """

    model: Biclusterer
    X: pd.DataFrame
    biclusters: pd.DataFrame
    genes: pd.DataFrame
    conditions: pd.DataFrame
    messages: list[Message]

    def get_members(self) -> dict[int, list[Any]]:
        """Each bicluster's distinct gene IDs, best first."""
        genes, numbers = self.genes["gene"].to_numpy(), self.genes["bicluster"].to_numpy()
        return {k: list(dict.fromkeys(genes[numbers == k])) for k in self.biclusters["bicluster"]}


def make_biclusterer(
    method: str | None = None,
    clusters: int | str = "auto",
    seed: int = 0,
    n_jobs: int | None = None,
    parameters: dict[str, Any] | None = None,
) -> Biclusterer:
    """The unfitted estimator. Its `expects_standardized` says how to prepare the matrix.

    With no `method`, a number of `clusters` or a parameter that OverlappingKBC lacks selects
    BalancedKBC.
    """
    given = (parameters or {}) | ({} if clusters == "auto" else {"n_clusters": clusters})
    if method is None:
        method = "overlapping" if set(given) <= set(OverlappingKBC().get_params()) else "balanced"
    check_choice("method", method, BICLUSTERERS)
    model = BICLUSTERERS[method](random_state=seed)
    if unknown := sorted(set(given) - set(model.get_params())):
        if "n_clusters" in unknown:
            raise ValueError("`method='overlapping'` finds K itself: leave out `clusters`.")
        raise ValueError(f"`method={method!r}` has no parameter `{unknown[0]}`.")
    return _clone_with_params(model, n_clusters=clusters, n_jobs=n_jobs).set_params(**given)


def find_biclusters(
    X: pd.DataFrame,
    method: str | None = None,
    clusters: int | str = "auto",
    seed: int = 0,
    n_jobs: int | None = None,
    parameters: dict[str, Any] | None = None,
) -> Findings:
    """Fit `make_biclusterer`'s estimator to a prepared genes x samples matrix, and test it."""
    model = make_biclusterer(method, clusters, seed, n_jobs, parameters)
    if X.shape[1] < 3:
        raise ValueError(f"Biclustering needs three or more samples, not {X.shape[1]}.")
    # A seeded start depends on the order of the rows, so the model sees them in a canonical one.
    order = np.argsort(find_distinct(X.to_numpy()).inverse, kind="stable")
    if not isinstance(model.get_params().get("init", ""), str):  # a label for each row
        order = np.arange(len(X))
    if model.get_params().get("n_clusters") == "auto" and method not in (None, "balanced"):
        chooser = fit_without_warnings(BalancedKBC("auto", random_state=seed), X.iloc[order])
        model.set_params(n_clusters=chooser.n_clusters_)
    fit_without_warnings(model, X.iloc[order])
    model.reorder_genes(np.argsort(order))
    if model.strengths_ is None:
        passed, messages = _test_partition(model, X, seed, n_jobs)
    else:
        passed = pd.DataFrame({"evidence": model.strengths_, "chance_level": model.chance_level_})
        messages = _describe_single_samples(model.single_samples_, X.shape[1])
    biclusters = model.summarize_biclusters(X).loc[passed.index].rename_axis("bicluster")
    biclusters["evidence"] = passed["evidence"]
    biclusters["times_chance"] = passed["evidence"] / passed["chance_level"]
    biclusters["parent"] = biclusters.pop("parent")
    conditions = model.condition_table()
    return Findings(
        model,
        X,
        biclusters.sort_values("evidence", ascending=False, kind="stable").reset_index(),
        _build_gene_table(model, X, passed.index),
        conditions[conditions["bicluster"].isin(passed.index)].reset_index(drop=True),
        _describe_outlier_samples(X) + messages,
    )


def _clone_with_params(model: Any, **parameters: Any) -> Any:
    """An unfitted copy of `model`, with those of the `parameters` that it has."""
    known = {name: value for name, value in parameters.items() if name in model.get_params()}
    return clone(model).set_params(**known)


def _test_partition(
    model: Biclusterer, X: pd.DataFrame, seed: int, n_jobs: int | None
) -> tuple[pd.DataFrame, list[Message]]:
    """The rows of `chance_table` for the biclusters that pass, and messages about the others."""
    null_model = _clone_with_params(
        model, n_clusters=model.n_clusters_, n_init=1, init="k-means++", n_jobs=None
    )
    test = chance_table(X, model.rows_, null_model.search_rows, random_state=seed, n_jobs=n_jobs)
    sizes = pd.Series(model.rows_.sum(axis=1))
    samples = test["single_sample"][test["single_sample"] >= 0]
    gene_counts = sizes[samples.index].groupby(X.columns[samples]).sum()
    messages = _describe_single_samples(gene_counts, X.shape[1])
    if len(test) > 1:  # BalancedKBC returns one cluster of all genes when it finds nothing
        messages += [Message("warning", problem) for problem in model.problems_]
        if (is_weak := test["evidence"] <= test["chance_level"]).any():
            text = (
                f"Left out {is_weak.sum()} of {len(test)} clusters, with {sizes[is_weak].sum():,} "
                "genes: they are not clearly better than what the method finds in shuffled values."
            )
            messages.append(Message("info", text))
    if not test["beats_chance"].any():
        text = (
            "A partition assigns every gene, so it misses patterns that few genes follow. The "
            "default method looks for those: leave out `clusters` and `method`."
        )
        messages.append(Message("info", text))
    return test[test["beats_chance"]], messages


def _describe_single_samples(gene_counts: pd.Series, sample_count: int) -> list[Message]:
    """Heavy tails give every sample a few genes of its own. Name those that have far more."""
    typical = np.median(np.pad(gene_counts, (0, sample_count - len(gene_counts))))
    outliers = gene_counts[gene_counts > OUTLIER_DISTANCE_RATIO * typical]
    if outliers.empty:
        return []
    ranked = outliers.sort_values(ascending=False, kind="stable").items()
    samples = format_names([f"{name} ({format_count(count, 'gene')})" for name, count in ranked], 5)
    text = (
        f"Some genes stand out in a single sample: {samples}. One sample cannot tell biology from "
        "an artefact, so these are not listed as biclusters."
    )
    return [Message("info", text)]


def _describe_outlier_samples(X: pd.DataFrame) -> list[Message]:
    if not len(outliers := find_outlier_samples(X.to_numpy())):
        return []
    text = (
        f"Check the quality of {format_names(X.columns[outliers], 5)}: over twice as far from the "
        "genes' medians as a typical sample, and correlated with no other sample."
    )
    return [Message("warning", text)]


def _build_gene_table(model: Biclusterer, X: pd.DataFrame, passed: pd.Index) -> pd.DataFrame:
    """A row for each membership of a bicluster that passed, best first, then the other genes."""
    names = model.gene_names_.to_flat_index()
    biclusters, genes = np.nonzero(model.rows_)
    table = pd.DataFrame({"gene": names[genes], "bicluster": biclusters})
    if model.confidence_ is not None:  # it refers to a gene's best bicluster only
        is_best = model.labels_[genes] == biclusters
        table["confidence"] = np.where(is_best, model.confidence_[genes], np.nan)
    elif model.scores_ is not None:
        table["score"] = model.scores_[model.rows_].astype(float)
    else:
        table["score"] = _correlate_with_centers(X.to_numpy(), model.rows_)
    members = table[table["bicluster"].isin(passed)]
    members = members.sort_values("gene", key=lambda ids: ids.astype(str))  # for tied scores
    members = members.sort_values(list(table.columns[1:]), ascending=[True, False])
    others = pd.DataFrame({"gene": names[~model.rows_[passed].any(axis=0)], "bicluster": -1})
    return pd.concat([members, others], ignore_index=True)


def _correlate_with_centers(X: Array, rows: Array) -> Array:
    """Each member's correlation with the mean of its bicluster, in the order of `rows.nonzero`."""
    blocks = [center_rows(X[genes]) for genes in rows if genes.any()]
    return np.concatenate([[], *(normalize(G) @ normalize([G.mean(axis=0)])[0] for G in blocks)])
