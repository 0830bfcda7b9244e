"""Signature at its defaults on held-out samples: accuracy, calibration and the unusual mark."""

from collections.abc import Iterator

import numpy as np
import pandas as pd
from sklearn.model_selection import RepeatedStratifiedKFold

from kbcedu import Signature
from kbcedu.datasets import CANCER_SETS, load_cancer

REPEAT_COUNT, NOISE_COUNT = 3, 40
BINS = [0, 0.6, 0.8, 0.9, 0.95, 1]


def iter_rows() -> Iterator[dict[str, str]]:
    calls = pd.concat({name: predict_held_out(name) for name in CANCER_SETS}, names=["set", None])
    for name, part in calls.groupby("set", sort=False):
        result = f"accuracy {part['is_right'].mean():.3f}, {part['unusual'].mean():.0%} unusual"
        yield {"samples": str(name), "result": result}
    for interval, part in calls.groupby(pd.cut(calls["probability"], BINS), observed=True):
        stated, right = part[["probability", "is_right"]].mean()
        result = f"{len(part)} calls, stated {stated:.3f}, right {right:.3f}"
        yield {"samples": f"probability in {interval}", "result": result}
    for is_unusual, part in calls.groupby("unusual"):
        yield {
            "samples": f"unusual: {is_unusual}",
            "result": f"right {part['is_right'].mean():.3f}",
        }
    for sizes in (10, 10), (15, 5):
        highest = predict_noise(sizes)
        result = f"mean probability {highest.mean():.3f}, {np.mean(highest > 0.9):.1%} over 0.9"
        yield {"samples": f"noise, classes of {sizes}", "result": result}


def predict_held_out(name: str) -> pd.DataFrame:
    """Each call of a signature that was fitted, and calibrated, without its sample."""
    cancer, tables = load_cancer(name), []
    folds = RepeatedStratifiedKFold(n_splits=5, n_repeats=REPEAT_COUNT, random_state=0)
    for train, test in folds.split(cancer.X, cancer.y):
        signature = Signature().fit(cancer.X.iloc[train], cancer.y)
        probabilities, checks = signature.assess(cancer.X.iloc[test])
        is_right = signature.classes_[probabilities.argmax(axis=1)] == cancer.y.iloc[test]
        tables.append(checks.assign(probability=probabilities.max(axis=1), is_right=is_right))
    return pd.concat(tables)


def predict_noise(sizes: tuple[int, ...]) -> np.ndarray:
    """The probability of each call on 100 new samples, after training on pure noise."""
    classes, highest = np.repeat(np.arange(len(sizes)), sizes), []
    for seed in range(NOISE_COUNT):
        X = np.random.default_rng(seed).normal(size=(100 + len(classes), 1000))
        highest.append(Signature().fit(X[100:], classes).predict_proba(X[:100]).max(axis=1))
    return np.concatenate(highest)
