"""OverlappingKBC, this project's variant of KBC for real data."""

from collections.abc import Iterator
from functools import partial
from numbers import Integral
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from kbcedu.arrays import Array, center_rows, limit_blas_threads
from kbcedu.biclustering import chance, tree
from kbcedu.biclustering.base import Biclusterer
from kbcedu.biclustering.distinct import find_distinct
from kbcedu.biclustering.weighting import Weighting, center_genes, moderate_genes
from kbcedu.core.validation import check_number, check_positive
from kbcedu.equations import overlapping as eq

MAX_ITER = 20
TOL = 1e-3  # of the correlation between one profile and the next
MIN_CONTRAST = 0.3  # in Fisher's z
SEED_COUNT = 2000  # the tree of the seeds takes quadratic memory
NULL_SEED_COUNT = 250  # of a shuffled matrix only the best bicluster counts, and its seed is tight


class Bicluster(NamedTuple):
    """The profile o, the price, each gene's amplitude a, and the indices of the members."""

    profile: Array
    price: float
    amplitudes: Array
    members: Array


def overlapping_steps(
    Z: Array, seed: Array, is_free: Array, weighting: Weighting, n_genes: int
) -> Iterator[Bicluster]:
    """Grow one bicluster from the `seed` genes, and yield it after each iteration.

    Any gene may join. Only those that are in no earlier bicluster (`is_free`) shape the profile,
    or it would converge to that bicluster again.
    """
    members, a, o = seed, np.ones(len(Z), Z.dtype), np.zeros_like(Z[0])
    for _ in range(MAX_ITER):
        shaping, before = members[is_free[members]], o
        o, a = fit_profile(Z, shaping, a[shaping])
        by_chance = eq.chance_price(len(members) / n_genes, *weighting.describe_noise(o))
        price = max(eq.half_height_price(a), by_chance)
        members = np.flatnonzero(eq.memberships(a, price))
        yield Bicluster(o, price, a, members)
        if o @ before > 1 - TOL or not is_new(members, is_free):
            return


def iter_biclusters(
    Z: Array, weighting: Weighting, n_genes: int, seed_count: int
) -> Iterator[Bicluster]:
    """The biclusters that grow from the seeds, then the gene tree's nodes that stand apart."""
    seeds = tree.find_seeds(Z)
    most_variable = seeds[seeds[:, 0] < SEED_COUNT][:seed_count]  # Z is sorted by variance
    tightest = seeds[:seed_count]
    is_free, is_untried = np.ones((2, len(Z)), bool)
    rows = np.zeros((0, len(Z)), bool)
    for seed in [*most_variable, *tightest]:
        if is_untried[seed[0]] and is_new(seed, is_untried):
            *_, grown = overlapping_steps(Z, seed, is_free, weighting, n_genes)
            is_untried[seed] = is_untried[grown.members] = False
            if is_new(grown.members, is_free):
                is_free[grown.members] = False
                rows = _append_set(rows, grown.members)
                yield grown
    for genes, contrast in tree.list_nodes(Z, tightest[:, 0]):
        if contrast > MIN_CONTRAST and not tree.is_redundant(genes, rows):
            o, a = fit_profile(Z, genes, np.ones(len(genes), Z.dtype))
            by_chance = eq.chance_price(len(genes) / n_genes, *weighting.describe_noise(o))
            if eq.memberships(a[genes], by_chance).all():
                rows = _append_set(rows, genes)
                price = max(eq.compute_contrast_price(a[genes], MIN_CONTRAST), by_chance)
                yield Bicluster(o, price, a, genes)


def fit_profile(Z: Array, genes: Array, a: Array) -> tuple[Array, Array]:
    """The profile of `genes`, whose amplitudes are `a`, and all genes' new amplitudes along it."""
    G = Z[genes]
    o = eq.profile(G, a)
    amplitudes = eq.amplitudes(Z, o)
    amplitudes[genes] = eq.held_out_amplitudes(G, a)
    return o, amplitudes


def is_new(genes: Array, is_free: Array) -> bool:
    """Whether these are enough genes for a bicluster, and at least half are in no earlier one."""
    return len(genes) >= tree.MIN_SIZE and bool(is_free[genes].sum() >= len(genes) / 2)


class Candidate(NamedTuple):
    """A bicluster, its evidence, and the sample that dominates it, or -1.

    `evidence` leaves out that sample, and each member's most influential one.
    """

    bicluster: Bicluster
    evidence: float
    dominant_sample: int
    raw_evidence: float


def iter_candidates(
    E: Array, weighting: Weighting, spreads: Array, n_genes: int, seed_count: int
) -> Iterator[Candidate]:
    """Search the moderated genes E, and give both kinds of bicluster the same measure."""
    Z = weighting.transform(E)
    for found in iter_biclusters(Z, weighting, n_genes, seed_count):
        G, a = E[found.members], found.amplitudes[found.members]
        robust = np.maximum(0, a - eq.reliance_on_one_condition(G, a))
        if (sample := chance.find_dominant_sample(a @ G * spreads)) >= 0:
            robust = np.minimum(robust, eq.compute_amplitudes_without(G, sample))
        noise = weighting.describe_noise(found.profile)
        evidence, raw = (eq.strength(eq.beyond_artefacts(x), n_genes, *noise) for x in (robust, a))
        yield Candidate(found, evidence, sample, raw)


def find_best_evidence(E: Array, spreads: Array, ridge: float, n_genes: int) -> float:
    """The evidence for the best bicluster in the shuffled matrix E, or 0."""
    found = iter_candidates(E, Weighting.fit(E, ridge), spreads, n_genes, NULL_SEED_COUNT)
    return max([0, *(candidate.evidence for candidate in found)])


class OverlappingKBC(Biclusterer):
    """Find groups of genes that rise and fall together. A gene may be in none, one or several.

    The variant is this project's, not the paper's; lesson 13 derives it. X holds logged values.
    It is best not standardised: among few samples, a gene's spread is most of the evidence.
    K is however many biclusters beat chance, and they are numbered from the strongest. A tight
    group inside a broad one is a bicluster of its own. Duplicated rows and columns count once.

    Parameters
    ----------
    ridge : rho, in median eigenvalues of the conditions' covariance. Trends with more variance
        than that lose weight; a huge ridge gives even weights.
    n_searched : biclusters are sought among this many genes, the most variable. All may then join.
    random_state : seed of the shuffles in the test against chance; the search has no randomness.
    n_jobs : joblib workers for the shuffles.

    Attributes
    ----------
    n_clusters_ : K, which may be 0.
    rows_, columns_ : (K, I) and (K, J) masks: the genes, and where they are up or down.
    parents_ : (K,) the smallest larger bicluster that holds 70% of each one's genes, or -1.
    directions_ : (K, J) 1 where a bicluster is up, -1 where it is down, else 0.
    centers_ : (K, J) the members' mean, with each gene centred.
    scores_ : (K, I) each member's amplitude, a correlation with the profile; 0 for other genes.
    labels_ : (I,) the bicluster in which each gene scores highest, or -1.
    strengths_, chance_level_ : the evidence for each bicluster, and what it had to exceed.
    single_samples_ : by sample, the number of genes in patterns that depend on that sample alone.

    >>> from kbcedu import prepare
    >>> from kbcedu.datasets import make_counts
    >>> X = prepare(make_counts(n_patterns=3, random_state=0).X, standardize=False, verbose=False)
    >>> OverlappingKBC(random_state=0).fit(X).n_clusters_
    3
    """

    expects_standardized = False
    columns_meaning = "up or down"

    def __init__(
        self,
        *,
        ridge: float = 4,
        n_searched: int = 4000,
        random_state: Any = None,
        n_jobs: int | None = None,
    ) -> None:
        self.ridge = ridge
        self.n_searched = n_searched
        self.random_state = random_state
        self.n_jobs = n_jobs

    def _check_parameters(self) -> None:
        check_positive("ridge", self.ridge)
        check_number("n_searched", self.n_searched, Integral, minimum=tree.MIN_SIZE)

    def _fit(self, X: Array) -> None:
        rows, columns, inverse = find_distinct(X)
        E = center_genes(X[np.ix_(rows, columns)])
        searched = np.argsort(-np.vecdot(E, E), kind="stable")[: self.n_searched]
        spreads = chance.compute_sample_spreads(E)
        moderate_genes(E, spreads)
        G = E[searched]
        search = partial(find_best_evidence, spreads=spreads, ridge=self.ridge, n_genes=len(E))
        with limit_blas_threads():
            level = float(chance.estimate_chance_level(G, search, self.random_state, self.n_jobs))
            weighting = Weighting.fit(G, self.ridge)
            found = list(iter_candidates(G, weighting, spreads, len(E), SEED_COUNT))
        passed = sorted((c for c in found if c.evidence > level), key=lambda c: -c.evidence)
        spikes = [
            c for c in found if c.dominant_sample >= 0 and c.evidence <= level < c.raw_evidence
        ]
        scores = _compute_scores(weighting.transform(E), searched, passed + spikes)[:, inverse]
        self.chance_level_ = level
        self.strengths_ = np.array([candidate.evidence for candidate in passed])
        self._set_memberships(X, scores[: len(passed)])
        self._count_spikes(scores[len(passed) :], columns[[c.dominant_sample for c in spikes]])

    def _set_memberships(self, X: Array, scores: Array) -> None:
        self.scores_, self.rows_ = scores, scores > 0
        self.labels_ = np.vstack([np.zeros(len(X), scores.dtype), scores]).argmax(axis=0) - 1
        means = [X[genes].mean(axis=0) for genes in self.rows_]
        self.centers_ = center_rows(np.reshape(means, (-1, X.shape[1])))
        self.columns_ = self.directions_ != 0
        self.weights_ = self.centers_**2 / (self.centers_**2).sum(axis=1, keepdims=True)
        self.problems_ = []

    def _count_spikes(self, scores: Array, samples: Array) -> None:
        """Count, for each sample, the genes of the biclusters that fail the test without it."""
        distinct = np.unique(samples)
        counts = [scores[samples == sample].any(axis=0).sum() for sample in distinct]
        self.single_samples_ = pd.Series(counts, self.condition_names_[distinct], dtype=int)

    def _find_parents(self) -> Array:
        return tree.find_parents(self.rows_)

    def gene_table(self) -> pd.DataFrame:
        """A row for each membership, best first, and bicluster -1 for a gene that has none."""
        numbers, genes = np.nonzero(np.vstack([self.rows_, self.labels_ < 0]))
        is_member = numbers < self.n_clusters_
        table = pd.DataFrame({"bicluster": np.where(is_member, numbers, -1), "score": np.nan})
        table.loc[is_member, "score"] = self.scores_[self.rows_]
        table.index = self.gene_names_.to_flat_index()[genes].rename("gene")
        return table.iloc[np.lexsort([-table["score"], numbers])]


def _append_set(rows: Array, genes: Array) -> Array:
    return np.vstack([rows, np.bincount(genes, minlength=rows.shape[1]) > 0])


def _compute_scores(Z: Array, searched: Array, candidates: list[Candidate]) -> Array:
    """The members' amplitudes, K x I. A gene that was not searched joins at the same price."""
    O = np.reshape([c.bicluster.profile for c in candidates], (-1, Z.shape[1])).astype(Z.dtype)
    scores = eq.amplitudes(Z, O.T).T
    for a, ((_, price, amplitudes, members), *_) in zip(scores, candidates, strict=True):
        a *= eq.memberships(a, price)
        a[searched] = 0
        a[searched[members]] = amplitudes[members]
    return scores
