import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from kbcedu.datasets import load_yeast
from kbcedu.stats.rhythm import estimate_period, fit_rhythm, fit_time_course

TIMES = np.repeat(np.arange(0, 52, 4.0), 2)


@given(st.floats(0.1, 23.9), st.floats(0.1, 10), st.floats(-1, 1))
def test_a_wave_on_a_drift_gives_back_its_peak_and_amplitude(peak, amplitude, slope):
    gene = amplitude * np.cos(2 * np.pi * (TIMES - peak) / 24) + slope * TIMES + 5
    fit = fit_rhythm(pd.DataFrame([gene]), TIMES, 24).iloc[0]
    assert [fit["peak_time"], fit["amplitude"]] == pytest.approx([peak, amplitude])


def test_p_is_uniform_on_noise_with_a_drift():
    noise = np.random.default_rng(0).normal(size=(3000, len(TIMES))) + TIMES / 10
    assert stats.kstest(fit_rhythm(pd.DataFrame(noise), TIMES, 24)["p"], "uniform").pvalue > 0.01


def test_yeasts_phases_peak_in_order():
    yeast = load_yeast()
    period, search_p = estimate_period(yeast.X, yeast.times)
    peaks = fit_rhythm(yeast.X, yeast.times, period)["peak_time"].groupby(yeast.y).median()
    assert 83 < period < 89 and search_p < 0.01 and peaks.is_monotonic_increasing


@pytest.mark.parametrize("period", ["auto", 86])
def test_shuffled_times_seldom_give_a_rhythmic_gene(period):
    yeast, rng = load_yeast(), np.random.default_rng(0)
    shuffles = (pd.Series(rng.permutation(yeast.times)) for _ in range(30))
    fits = (fit_time_course(yeast.X, yeast.X.T.iloc[:, :1], t, period=period) for t in shuffles)
    assert sum((fit.genes["FDR"] < 0.05).any() for fit in fits) <= 4


@pytest.mark.parametrize(("times", "period"), [(TIMES % 16, 24), (TIMES, 8), (TIMES, 0)])
def test_a_period_that_the_times_cannot_show_is_refused(times, period):
    with pytest.raises(ValueError, match="distinct times|`period"):
        fit_rhythm(pd.DataFrame([np.sin(TIMES)]), times, period)
