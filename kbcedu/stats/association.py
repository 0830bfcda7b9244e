"""Each bicluster's activity against each column of a sample sheet, with one FDR over all pairs.

Activities are replaced by their normal scores, so that a spike in two samples cannot decide.
"""

from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from pandas.api.types import is_numeric_dtype
from scipy import sparse, special, stats

from kbcedu.arrays import Array
from kbcedu.stats import SIGNIFICANCE_LEVEL
from kbcedu.stats.design import encode_levels, is_scale

COLUMNS = ["bicluster", "column", "n", "effect", "p", "FDR", "highest_in"]

# For each column of subjects: its indicators, and each activity's intraclass correlation.
type Clusters = list[tuple[sparse.csr_array, Array]]


class Design(NamedTuple):
    """A model of one column: a sparse orthonormal `basis` of it and the constant, samples x rank.

    `levels` names the basis vectors of a grouping, and is None for a correlation.
    """

    basis: sparse.csr_array
    levels: pd.Index | None


def compute_associations(
    activity: pd.DataFrame, sheet: pd.DataFrame, subjects: Sequence[str] = ()
) -> pd.DataFrame:
    """A row for each column of `activity` (samples x biclusters) and each testable one of `sheet`.

    `effect` is a signed correlation: with a quantity, or with the later of two groups. For more
    groups it is the root of the variance explained. `highest_in` names the top group, and is empty
    for a quantity. Samples that share a value of a column in `subjects` count as correlated.

    >>> sheet = pd.DataFrame({"dose": range(20)})
    >>> compute_associations(-sheet.set_axis([0], axis=1), sheet)["effect"].round(6).tolist()
    [-1.0]
    """
    Y = compute_normal_scores(A := activity.to_numpy(float))
    clusters = {name: _build_indicators(encode_levels(sheet[name])[0]) for name in subjects}
    correlations = {name: _estimate_intraclass_correlation(Y, G) for name, G in clusters.items()}
    tables, units = [], []
    for name, column in sheet.items():
        others = [
            (G, correlations[subject])
            for subject, G in clusters.items()
            if subject != name and (is_numeric_dtype(column) or G.shape[1] > column.nunique())
        ]
        if name in subjects and all(G.shape[1] != column.nunique() for G, _ in others):
            units.append(name)  # it names the subjects, and is no trait of theirs
        if fits := [_test_design(A, Y, design, others) for design in _build_designs(column)]:
            tables.append(_combine_tests(fits).assign(bicluster=activity.columns, column=name))
    if not tables or activity.empty:
        return pd.DataFrame(columns=COLUMNS)
    table = pd.concat(tables).sort_index(kind="stable", ignore_index=True)
    return table.assign(FDR=_compute_fdr_by_family(table, units))[COLUMNS]


def find_best_associations(
    associations: pd.DataFrame, subjects: Sequence[str], order_by: str = "p"
) -> pd.DataFrame:
    """By bicluster, the significant row of least p, or of least value in another column of FDRs.

    A trait comes before a column of subjects.
    """
    rows = associations[associations["FDR" if order_by == "p" else order_by] < SIGNIFICANCE_LEVEL]
    order = np.lexsort([rows[order_by].astype(float), rows["column"].isin(subjects)])
    return rows.iloc[order].drop_duplicates("bicluster").set_index("bicluster")


def compute_normal_scores(values: Array) -> Array:
    """Each column's ranks as quantiles of the normal distribution."""
    return special.ndtri((stats.rankdata(values, axis=0) - 0.5) / len(values))


def _build_designs(column: pd.Series) -> Iterator[Design]:
    """A quantity gets a correlation, and also groups of neighbouring values, to find a peak."""
    codes, levels = encode_levels(column)
    is_known, n = codes >= 0, column.count()
    if is_scale(column):
        basis = np.zeros((len(codes), 2))
        scores = compute_normal_scores(codes[is_known])
        basis[is_known] = np.column_stack([scores - scores.mean(), np.ones(n)])
        if n > 3:
            yield Design(sparse.csr_array(basis / np.linalg.norm(basis, axis=0)), None)
        if len(levels) > (bin_count := int(np.ceil(np.sqrt(2 * n)))):
            bins = np.floor(bin_count * (column.rank() - 1) / n)
            low, high = (column.groupby(bins).agg(end).map("{:g}".format) for end in ("min", "max"))
            codes = encode_levels(bins)[0]
            levels = pd.Index(low.mask(low != high, low + " to " + high))
    if 1 < len(levels) < n:
        indicators = _build_indicators(codes)
        yield Design((indicators / np.sqrt(indicators.sum(axis=0))).tocsr(), levels)


def _test_design(A: Array, Y: Array, design: Design, clusters: Clusters) -> pd.DataFrame:
    """Test the activities A, whose normal scores are Y, against one design.

    Once no two groups overlap, ranks can show no more, and the values themselves give p. A
    shuffle separates the groups too, with the probability `min_p`, and then gets `separated_p`.
    """
    U, levels = design
    projections, share, p = _run_f_test(Y, U, clusters)
    known = np.flatnonzero(np.diff(U.indptr))
    table: dict[str, Any] = {"n": len(known), "effect": np.sqrt(share), "p": p, "highest_in": None}
    if levels is None:
        table["effect"] *= np.sign(projections[0])
        table["min_p"] = 2 / special.gamma(len(known) + 1)
        return pd.DataFrame(table | {"separated_p": np.inf})
    sizes = np.bincount(codes := U.indices)
    means = projections / np.sqrt(sizes)[:, None]
    table["effect"] *= np.sign(means[1] - means[0]) if len(sizes) == 2 else 1
    table["highest_in"] = levels[means.argmax(axis=0)]
    table["min_p"] = _compute_shuffle_probability(sizes)
    if table["min_p"] < 1e-12:  # ranks have resolution enough
        return pd.DataFrame(table | {"separated_p": np.inf})
    order = A[known].argsort(axis=0)
    is_separated = np.count_nonzero(np.diff(codes[order], axis=0), axis=0) < len(sizes)
    table["p"] = np.where(is_separated, np.minimum(p, _run_f_test(A, U, clusters)[2]), p)
    ordered, basis = np.take_along_axis(A[known], order, axis=0), U[known[codes.argsort()]]
    separated_p = np.minimum(*(_run_f_test(ordered[::step], basis, [])[2] for step in (1, -1)))
    table["separated_p"] = np.where(is_separated, table["p"], separated_p)
    return pd.DataFrame(table)


def _compute_fdr_by_family(table: pd.DataFrame, units: list[str]) -> pd.Series:
    """The FDR over all rows, or that without the other columns in `units` if it is higher.

    Subjects nearly always differ, and those findings must not lower the FDR of other columns.
    """
    fdr, is_trait = pd.Series(_compute_fdr(table)), ~table["column"].isin(units)
    for is_own in filter(pd.Series.any, [is_trait, *(table["column"] == unit for unit in units)]):
        family = table[is_trait | is_own]
        fdr[is_own] = np.maximum(fdr[is_own], _compute_fdr(family)[is_own[family.index]])
    return fdr


def _compute_fdr(table: pd.DataFrame) -> Array:
    """Benjamini and Hochberg's FDR, or more where few samples let a shuffle do as well."""
    p, by_chance = np.sort(table["p"]), table.sort_values("separated_p")
    separations = np.r_[0, by_chance["min_p"].cumsum()]
    shuffled = separations[by_chance["separated_p"].searchsorted(p, "right")]
    expected = np.maximum(len(p) * p, shuffled)
    fdr = np.minimum.accumulate((expected / np.arange(1, len(p) + 1))[::-1])[::-1]
    is_separated = table["separated_p"] == table["p"]
    usual = stats.false_discovery_control(table["p"])
    fdr = np.where(is_separated, fdr[p.searchsorted(table["p"])], usual)
    return fdr.clip(table["min_p"].to_numpy(), 1)


def _run_f_test(Y: Array, U: sparse.csr_array, clusters: Clusters) -> tuple[Array, Array, Array]:
    """The projections of Y's centred columns on the basis U, their share of the variance, and p."""
    is_known = np.diff(U.indptr) > 0
    n, dof = is_known.sum(), U.shape[1] - 1
    Y = np.where(is_known[:, None], Y - Y[is_known].mean(axis=0), 0)
    projections = U.T @ Y
    share = (np.sum(projections**2, axis=0) / np.sum(Y**2, axis=0).clip(1e-300)).clip(0, 1)
    p, effects = np.zeros(len(share)), [_compute_design_effect(U, G, rho) for G, rho in clusters]
    for inflation, dof_ratio in [(1, 1), *effects]:
        a, b = dof_ratio * dof / 2, dof_ratio * np.maximum(n / inflation - dof - 1, 1e-9) / 2
        p = np.maximum(p, special.betaincc(a, b, share))
    return projections, share, p


def _compute_design_effect(
    U: sparse.csr_array, G: sparse.csr_array, rho: Array
) -> tuple[Array, Array]:
    """How much a correlation rho within the clusters G inflates the projections on U (Moulton's
    factor), and the share of their degrees of freedom that is left (Satterthwaite's).
    """
    is_known, dof = np.diff(U.indptr) > 0, U.shape[1] - 1
    C = (U.T @ G).toarray() - np.outer(U.sum(axis=0), G.T @ is_known / is_known.sum())
    B = C @ C.T  # the projections have the covariance (1 - rho) I + rho B
    mean, mean_square = np.trace(B) / dof, np.vdot(B, B) / dof
    inflation = 1 + rho * (mean - 1)
    return inflation.clip(1), 1 / (1 + rho**2 * (mean_square - mean**2) / inflation.clip(1) ** 2)


def _combine_tests(fits: list[pd.DataFrame]) -> pd.DataFrame:
    """Bonferroni over a column's tests. The correlation is reported unless the groups are clear."""
    first, last = fits[0], fits[-1]
    use_groups = last["p"] < np.minimum(first["p"], SIGNIFICANCE_LEVEL / 10)
    p = np.minimum(1, len(fits) * np.minimum(first["p"], last["p"]))
    return (first.mask(use_groups, last) if use_groups.any() else first).assign(p=p)


def _compute_shuffle_probability(sizes: Array) -> float:
    """How often shuffled labels give the very same groups. No FDR can be lower than that.

    >>> round(_compute_shuffle_probability(np.array([3, 3])), 6)
    0.1
    """
    symmetries = np.r_[sizes, np.bincount(sizes)]
    return float(np.exp(special.gammaln(symmetries + 1).sum() - special.gammaln(sizes.sum() + 1)))


def _estimate_intraclass_correlation(Y: Array, G: sparse.csr_array) -> Array:
    """Of each column of Y, between two samples of one cluster; at least 0."""
    sizes = G.sum(axis=0)
    products = np.sum((G.T @ Y) ** 2, axis=0) - G.sum(axis=1) @ Y**2
    return (products / max(1, sizes @ (sizes - 1)) / np.mean(Y**2, axis=0).clip(1e-300)).clip(0, 1)


def _build_indicators(codes: Array) -> sparse.csr_array:
    """Samples x levels. A sample with the code -1 is in no level."""
    known = np.flatnonzero(codes >= 0)
    shape = (len(codes), codes.max() + 1)
    return sparse.csr_array((np.ones(len(known)), (known, codes[known])), shape)
