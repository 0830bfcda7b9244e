"""Peak times and rhythms in a time course. X is genes x samples, and `times` has one a sample."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from scipy import stats
from sklearn.preprocessing import normalize
from sklearn.utils.extmath import randomized_svd

from kbcedu.arrays import Array, center_rows
from kbcedu.equations import rhythm as eq
from kbcedu.stats import SIGNIFICANCE_LEVEL

MIN_TIME_COUNT = 5  # one more than the model's coefficients
MAX_COMPONENT_COUNT = 30
PERMUTATION_COUNT = 199


@dataclass
class TimeCourse:
    """The samples' `times`, the `period` if one was fitted, and a row a gene and a bicluster."""

    column: str
    unit: str
    times: Array
    period: float | None
    genes: pd.DataFrame
    biclusters: pd.DataFrame

    def format_time(self, time: float | str) -> str:
        """With its unit or, if the sheet gives none, after the column's name."""
        if not isinstance(time, str):  # a fitted peak is known to about a hundredth of the period
            time = f"{round(time, 1 - int(np.log10(self.period))) if self.period else time:g}"
        return f"{time} {self.unit}" if self.unit else f"{self.column} {time}"

    def format_duration(self, duration: str) -> str:
        return f"{duration} {self.unit}" if self.unit else f"{duration} ({self.column})"


def fit_time_course(
    X: pd.DataFrame,
    activity: pd.DataFrame,
    times: pd.Series,
    unit: str = "",
    period: float | str | None = None,
    random_state: Any = 0,
) -> TimeCourse:
    """The peak times of the genes and of the biclusters, whose `activity` is samples x biclusters.

    With a `period`, or "auto", peaks are those of the fitted waves. A bicluster's `pattern` is
    then "drift" if a straight line explains more than the wave does and over half of its variance,
    else "rhythm" if the wave is significant, else "no rhythm". Only a rhythm has a peak time.
    """
    t, search_p = times.to_numpy(float), 0.0
    if period is None:
        peaks = (find_peak_times(table, t) for table in (X, activity.T))
        return TimeCourse(str(times.name), unit, t, None, *peaks)
    if period == "auto":
        period, search_p = estimate_period(X, t, random_state)
    genes, waves = (
        fit_rhythm(rows, t, float(period), search_p=search_p) for rows in (X, activity.T)
    )
    is_drift = waves["drift_share"] > waves["wave_share"].clip(0.5)
    is_rhythm = ~is_drift & (waves["FDR"] < SIGNIFICANCE_LEVEL)
    pattern = np.select([is_drift, is_rhythm], ["drift", "rhythm"], "no rhythm")
    biclusters = waves[["peak_time"]].where(is_rhythm, axis=0).assign(pattern=pattern)
    genes = genes[["peak_time", "amplitude", "p", "FDR"]]
    return TimeCourse(str(times.name), unit, t, float(period), genes, biclusters)


def find_peak_times(X: pd.DataFrame, times: Array) -> pd.DataFrame:
    """Each row's `peak_time`: the time at which the mean of its replicates is highest."""
    return X.T.groupby(np.asarray(times)).mean().idxmax().to_frame("peak_time")


def estimate_period(X: pd.DataFrame, times: Array, random_state: Any = 0) -> tuple[float, float]:
    """The period with the least total residual, and the p-value of that whole search.

    Periods run from three time steps to the series' length. The best of many periods fits even
    noise well, so the search is repeated on shuffled times.

    >>> t = np.arange(0, 48, 2)
    >>> estimate_period(pd.DataFrame([np.cos(2 * np.pi * t / 16)]), t)
    (16.0, 0.005)
    """
    t, E = _check_times(times), center_rows(X.to_numpy(float))
    # Each gene counts alike, and a few rows with the same leading cross-products stand in for all.
    _, lengths, axes = randomized_svd(normalize(E), MAX_COMPONENT_COUNT, random_state=0)
    line = np.vander(t - t.mean(), 2)
    R = lengths[:, None] * axes
    R -= eq.fit_coefficients(R, line) @ line.T
    periods = np.geomspace(3 * np.median(np.diff(np.unique(t))), np.ptp(t), 400, endpoint=False)
    bases = np.hstack([np.linalg.qr(eq.build_design(t, period))[0] for period in periods])
    rng = np.random.default_rng(random_state)
    orders = [np.arange(len(t)), *(rng.permutation(len(t)) for _ in range(PERMUTATION_COUNT))]
    explained = np.array(
        [
            np.sum((R[:, order] @ bases).reshape(len(R), len(periods), -1) ** 2, (0, 2))
            for order in orders
        ]
    )
    best = explained.max(axis=1)
    index = explained[0].argmax()
    period = f"{periods[index]:.3g}" if index < len(periods) - 1 else np.ptp(t)
    return float(period), float(np.mean(best >= best[0]))


def fit_rhythm(X: pd.DataFrame, times: Array, period: float, search_p: float = 0) -> pd.DataFrame:
    """Each row's `peak_time`, `amplitude`, `p` and `FDR`, and `wave_share` and `drift_share`.

    The shares are of the row's variance: what the wave adds to the baseline, and what a straight
    line explains. If `estimate_period` chose the period, give its p-value as `search_p`: no FDR
    is lower than that.
    """
    t, E = _check_times(times), center_rows(X.to_numpy(float))
    if not 0 < period < np.inf:
        raise ValueError(f"`period` must be a number above 0, or 'auto', not {period!r}.")
    A = eq.build_design(t, period)
    if np.linalg.cond(A / np.abs(A).max(axis=0).clip(1)) > 1e6:
        raise ValueError(f"The times fall on too few phases to fit `period={period:g}`.")
    a, b = eq.fit_coefficients(E, A).T[:2]
    wave_rss, baseline_rss = eq.sum_squared_residuals(E, A), eq.sum_squared_residuals(E, A[:, 2:])
    p = eq.compute_p_value(wave_rss, baseline_rss, len(t) - A.shape[1])
    total = np.vecdot(E, E).clip(1e-300)
    columns = {
        "peak_time": eq.compute_peak_time(a, b, period),
        "amplitude": eq.compute_amplitude(a, b),
        "p": p,
        "FDR": stats.false_discovery_control(p).clip(search_p),
        "wave_share": (baseline_rss - wave_rss) / total,
        "drift_share": 1 - eq.sum_squared_residuals(E, np.vander(t - t.mean(), 2)) / total,
    }
    return pd.DataFrame(columns, X.index)


def _check_times(times: Array) -> Array:
    t = np.asarray(times, float)
    if (count := len(np.unique(t))) < MIN_TIME_COUNT:
        raise ValueError(f"A rhythm needs {MIN_TIME_COUNT} or more distinct times, not {count}.")
    return t
