"""The false-positive rate of `kbcedu bicluster` on each kind of `make_noise`."""

from collections.abc import Iterator

import numpy as np

from kbcedu.biclustering.findings import find_biclusters
from kbcedu.datasets import NOISE_KINDS, make_noise
from kbcedu.preparation import prepare

GENE_COUNT, MATRIX_COUNT = 2000, 20


def has_finding(kind: str, seed: int, clusters: int | str) -> bool:
    """Whether the command reports a bicluster in one matrix of this kind."""
    X = prepare(make_noise(kind, GENE_COUNT, seed), standardize=clusters != "auto", verbose=False)
    return not find_biclusters(X, clusters=clusters).biclusters.empty


def iter_rows() -> Iterator[dict[str, str]]:
    seeds = range(100, 100 + MATRIX_COUNT)
    for kind in NOISE_KINDS:
        default, partition = (
            np.mean([has_finding(kind, s, k) for s in seeds]) for k in ("auto", 6)
        )
        yield {"noise": kind, "default": f"{default:.0%}", "`-k 6`": f"{partition:.0%}"}
