"""Choosing K by agglomeration: start with too many biclusters, and remove them one by one."""

from dataclasses import replace
from functools import partial

import numpy as np
import pandas as pd

from kbcedu.arrays import Array, one_hot
from kbcedu.biclustering.partition_chance import chance_table
from kbcedu.biclustering.search import Search
from kbcedu.biclustering.state import State
from kbcedu.equations import balanced, evidence

MAX_K = 24
# Real data never stop yielding a little more, so each bicluster must gain this many nats per gene.
PRICE_PER_BICLUSTER = 0.03


def choose_k(search: Search, n_init: int, rng: np.random.Generator) -> tuple[State, pd.DataFrame]:
    """The partition that the evidence favours, and a table of the evidence for each K."""
    states = build_partitions(search, n_init, rng)
    gains = compute_evidence_gains(search.E, states)
    scores = gains - PRICE_PER_BICLUSTER * len(search.E) * np.arange(len(states))
    best = find_largest_rise(scores)
    if best and not is_significant(search, states[best], rng):
        best = 0
    ks = pd.RangeIndex(1, len(states) + 1, name="n_clusters")
    table = pd.DataFrame({"evidence": gains, "score": scores, "chosen": ks == best + 1}, ks)
    return states[best], table


def find_largest_rise(scores: Array) -> int:
    """Where the scores for K = 1, 2, ... stand highest above the lowest score before them.

    Biclusters that overlap much may not offset the cost of their labels, and so stay below the
    score of K = 1. They still rise out of the dip in which too few biclusters lie.

    >>> find_largest_rise(np.array([0, -500, -100, -200]))
    2
    >>> find_largest_rise(np.array([0, -500, -600]))
    0
    """
    return int((scores - np.minimum.accumulate(scores)).argmax())


def is_significant(search: Search, state: State, rng: np.random.Generator) -> bool:
    """Whether any bicluster has more evidence than the same search finds in shuffled values."""
    K, seed = len(state.centers), int(rng.integers(2**32))
    rows, null_search = one_hot(state.labels, K, bool).T, partial(_search_rows, search, K, seed)
    sample = search.sample / search.scale
    table = chance_table(sample, rows, null_search, random_state=seed, n_jobs=search.n_jobs)
    return bool(table["beats_chance"].any())


def _search_rows(search: Search, K: int, seed: int, X: Array) -> Array:
    null_search = replace(search, sample=X, delta=search.unit_delta)
    best = null_search.find_best_start(K, 1, np.random.default_rng(seed))
    return one_hot(best.labels, K, bool).T


def build_partitions(search: Search, n_init: int, rng: np.random.Generator) -> list[State]:
    """A partition for each K from 1 to `MAX_K`, found from the top down."""
    max_k = max(1, min(MAX_K, len(search.E) // 5))
    states = [search.find_best_start(max_k, n_init, rng)]
    for K in range(max_k - 1, 0, -1):
        states.append(search.run_local_search(search.run_descent(search.reduce_to(states[-1], K))))
    return states[::-1]


def compute_evidence_gains(E: Array, states: list[State]) -> Array:
    """The nats by which each partition describes E better than the first does."""
    Z = evidence.normal_scores(E)
    nats = np.zeros(len(states))
    for index, state in enumerate(states):
        labels = state.labels
        for k in np.unique(labels):
            conditions = balanced.tight_conditions(state.dispersions[k])
            nats[index] += evidence.bicluster_evidence(Z[labels == k], conditions, len(Z))
    return nats - nats[0]
