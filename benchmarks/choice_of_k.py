"""How often each criterion finds the true K, over K = 2 to 10 and three seeds, and on noise."""

import time
from collections.abc import Iterator
from itertools import product

import numpy as np
import pandas as pd

from kbcedu import BalancedKBC
from kbcedu.arrays import Array
from kbcedu.datasets import make_planted
from kbcedu.evaluation.k_criteria import choices_of_k

SHAPES = {
    "1000 x 60, 6 conditions each": {},
    "sizes 4 to 1": {"imbalance": 4},
    "t noise with 4 df": {"tail_df": 4},
    "4 conditions each": {"conditions_per_cluster": 4},
}


def iter_rows() -> Iterator[dict[str, str]]:
    for name, shape in SHAPES.items():
        problems = [
            (make_planted(n_clusters=K, random_state=1000 * seed + K, **shape).X.to_numpy(), K)
            for K, seed in product(range(2, 11), range(1, 4))
        ]
        times = [_time_fit("auto", X) / _time_fit(K, X) for X, K in problems]
        yield _score_criteria(name, problems, f"{np.median(times):.0f}, {max(times):.0f}")
    noise = [np.random.default_rng(seed).normal(size=(1000, 60)) for seed in range(10)]
    yield _score_criteria("noise, 10 seeds", [(X, 1) for X in noise], "")


def _score_criteria(name: str, problems: list[tuple[Array, int]], times: str) -> dict[str, str]:
    accuracies = pd.DataFrame([pd.Series(choices_of_k(X)) == K for X, K in problems]).mean()
    return {
        "data": name,
        **accuracies.map("{:.0%}".format),
        "time over one fit: median, most": times,
    }


def _time_fit(K: int | str, X: Array) -> float:
    start = time.perf_counter()
    BalancedKBC(K, random_state=0).fit(X)
    return time.perf_counter() - start
