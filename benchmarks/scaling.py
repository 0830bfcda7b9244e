"""What ten times the size costs, in each direction: the factors in time and in peak memory."""

import time
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from benchmarks.biclusterers import make_planted_arrays
from benchmarks.overlapping import make_modules
from benchmarks.timing import measure_peak_memory
from kbcedu import KBC, KBCGS, SCAD, BalancedKBC, ChengChurch, GreedyKBCGS, OverlappingKBC, prepare
from kbcedu.analyses import analyse_biclusters
from kbcedu.baselines import ReliefF
from kbcedu.stats.preservation import compute_preservation

MAX_GROWTH = 15
type Job = tuple[Callable[[], Any], int]  # what to run, and the bytes of its input


def _make_partition_job(method: Any, I: int, J: int, K: int, n_clusters: Any = None) -> Job:
    X = make_planted_arrays(I, J, K)[0]
    return partial(method(n_clusters or K, random_state=0).fit, X), X.nbytes


def _make_overlapping_job(I: int, J: int, K: int) -> Job:
    X = make_modules(I, J, K)[0]
    return partial(OverlappingKBC(random_state=0).fit, X), X.nbytes


def _make_selector_job(method: Any, I: int, J: int, K: int) -> Job:
    X, y = np.random.default_rng(0).normal(size=(J, I)), np.arange(J) % K
    X[:, :50] += np.random.default_rng(1).normal(size=(K, 50))[y]
    return partial(method(50).fit, X, y), X.nbytes


def _make_preparation_job(I: int, J: int, K: int) -> Job:
    rng = np.random.default_rng(0)
    X = rng.poisson(rng.lognormal(4, 2, (I, 1)), (I, J)).astype(float)
    return partial(prepare, X, verbose=False), X.nbytes


def _make_gene_sets(X: pd.DataFrame, count: int) -> dict[str, list[str]]:
    rng = np.random.default_rng(0)
    return {f"set{k}": list(rng.choice(X.index, rng.integers(10, 200))) for k in range(count)}


def _make_analysis_job(I: int, J: int, K: int) -> Job:
    """The whole of `bicluster`, with K sheet columns and 50 K gene sets."""
    X = pd.DataFrame(make_modules(I, J, 20)[0]).add_prefix("g", axis=0).add_prefix("s")
    sheet = pd.DataFrame(np.random.default_rng(0).normal(size=(J, K)), X.columns).add_prefix("t")
    analyse = partial(analyse_biclusters, X, sheet, gene_sets=_make_gene_sets(X, 50 * K), say=str)
    return lambda: analyse().render_report(), X.to_numpy().nbytes


def _make_preservation_job(I: int, J: int, K: int) -> Job:
    X = pd.DataFrame(np.random.default_rng(0).normal(size=(I, J))).add_prefix("g", axis=0)
    return partial(compute_preservation, X, _make_gene_sets(X, K)), X.to_numpy().nbytes


# Each job with its usual genes, samples, and biclusters, classes or sheet columns.
JOBS: dict[str, tuple[Callable[..., Job], tuple[int, int, int]]] = {
    "OverlappingKBC": (_make_overlapping_job, (6000, 200, 10)),
    "BalancedKBC": (partial(_make_partition_job, BalancedKBC), (20_000, 50, 10)),
    "automatic K": (partial(_make_partition_job, BalancedKBC, n_clusters="auto"), (500, 2000, 2)),
    "KBC": (partial(_make_partition_job, KBC), (5000, 50, 5)),
    "SCAD": (partial(_make_partition_job, SCAD), (5000, 50, 5)),
    "ChengChurch": (partial(_make_partition_job, ChengChurch), (2000, 50, 2)),
    "KBCGS": (partial(_make_selector_job, KBCGS), (5000, 200, 3)),
    "GreedyKBCGS": (partial(_make_selector_job, GreedyKBCGS), (5000, 200, 3)),
    "ReliefF": (partial(_make_selector_job, ReliefF), (200, 800, 3)),
    "analyse_biclusters": (_make_analysis_job, (3000, 100, 20)),
    "compute_preservation": (_make_preservation_job, (20_000, 500, 200)),
    "prepare": (_make_preparation_job, (20_000, 50, 0)),
}


def iter_rows() -> Iterator[dict[str, str]]:
    for name, (make, usual) in JOBS.items():
        seconds, memory, _ = _measure_costs(make(*usual))
        row = {"job": name, "genes, samples, K": "{:,}, {:,}, {}".format(*usual)}
        row["s"] = f"{seconds:.2f}"
        worst = 0.0
        for axis, direction in enumerate(("genes", "samples", "K")):
            row[f"10 x {direction}"] = ""
            if usual[axis]:
                larger = _measure_costs(
                    make(*(n * 10 if a == axis else n for a, n in enumerate(usual)))
                )
                growth = larger[0] / seconds, larger[1] / memory
                missed = " **missed**" * (max(growth) > MAX_GROWTH)
                row[f"10 x {direction}"] = "{:.1f} / {:.1f}".format(*growth) + missed
                worst = max(worst, larger[1] / larger[2]) if axis < 2 else worst
        yield row | {"peak / matrix": f"{worst:.1f}"}


def _measure_costs(job: Job) -> tuple[float, int, int]:
    run, size = job
    memory, start = measure_peak_memory(run), time.perf_counter()  # the first run also warms up
    run()
    return time.perf_counter() - start, memory, size
