"""How often associations, rhythms and preservation are claimed on shuffled input."""

from collections.abc import Callable, Iterator
from functools import partial

import numpy as np
import pandas as pd

from benchmarks.wgcna import FILES
from kbcedu.analyses import analyse_biclusters, score_biclusters
from kbcedu.analyses.inputs import load_input
from kbcedu.datasets import load_yeast
from kbcedu.stats import SIGNIFICANCE_LEVEL
from kbcedu.stats.association import compute_associations
from kbcedu.stats.design import find_subject_columns
from kbcedu.stats.rhythm import fit_time_course

TRIAL_COUNT = 200
EXPERIMENTS = {
    "liver": ("liver_female.csv.gz", "liver_traits.csv"),
    "fission yeast": ("fission_counts.csv.gz", "fission_samples.csv"),
    "airway": ("airway_rawcounts.csv.gz", "airway_metadata.csv"),
}
type Trial = Callable[[np.random.Generator], pd.Series]  # gives the FDR of each test


def iter_rows() -> Iterator[dict[str, str]]:
    trials: dict[str, Trial] = {}
    for name, files in EXPERIMENTS.items():
        data = load_input(FILES / files[0], labels=FILES / files[1])
        activity = analyse_biclusters(data, say=str).tables["activity"].set_index("sample")
        trials[f"associations: {name}, sheet shuffled"] = partial(
            _shuffle_sheet, activity, data.samples
        )
    trials["associations: log-normal profiles, random columns"] = _draw_spiky_profiles
    trials["associations: 16 subjects of 3 to 8 samples, random traits"] = _draw_subjects
    for period in (86, "auto"):
        trials[f"rhythm: yeast, times shuffled, period {period}"] = partial(_shuffle_times, period)
    for name, run_trial in trials.items():
        fdrs = (run_trial(np.random.default_rng(seed)) for seed in range(TRIAL_COUNT))
        share = np.mean([(fdr < SIGNIFICANCE_LEVEL).any() for fdr in fdrs])
        yield {"input": name, "measure": "trials with a finding", "share": f"{share:.1%}"}

    female = analyse_biclusters(FILES / "liver_female.csv.gz", say=str)
    male, shares = load_input(FILES / "liver_male.csv.gz").X, []
    for seed in range(20):
        scrambled = male.set_axis(np.random.default_rng(seed).permutation(male.index))
        fdr = score_biclusters(female, scrambled, say=str).tables["preservation"]["FDR"]
        shares.append(np.mean(fdr < SIGNIFICANCE_LEVEL))
    name = "preservation: male liver, IDs scrambled"
    yield {"input": name, "measure": "biclusters preserved", "share": f"{np.mean(shares):.1%}"}


def _compute_trait_fdr(activity: pd.DataFrame, sheet: pd.DataFrame) -> pd.Series:
    table = compute_associations(activity, sheet, find_subject_columns(sheet))
    return table["FDR"][table["column"] != "subject"]


def _shuffle_sheet(
    activity: pd.DataFrame, sheet: pd.DataFrame, rng: np.random.Generator
) -> pd.Series:
    return _compute_trait_fdr(activity, sheet.sample(frac=1, random_state=rng))


def _draw_spiky_profiles(rng: np.random.Generator) -> pd.Series:
    sheet = {"rare": rng.permutation(np.arange(60) < 2), "stage": rng.choice(list("abcd"), 60)}
    sheet |= {"weight": rng.lognormal(size=60), "score": rng.poisson(0.3, 60)}
    return _compute_trait_fdr(pd.DataFrame(rng.lognormal(0, 2, (60, 20))), pd.DataFrame(sheet))


def _draw_subjects(rng: np.random.Generator) -> pd.Series:
    subject = np.repeat(np.arange(16), rng.integers(3, 9, 16))
    sheet = {
        "subject": subject.astype(str),
        "arm": subject % 2,
        "age": rng.normal(size=16)[subject],
    }
    activity = rng.normal(size=(16, 20))[subject] + rng.normal(0, 0.3, (len(subject), 20))
    return _compute_trait_fdr(pd.DataFrame(activity), pd.DataFrame(sheet))


def _shuffle_times(period: float | str, rng: np.random.Generator) -> pd.Series:
    yeast = load_yeast()
    times = pd.Series(rng.permutation(yeast.times))
    return fit_time_course(yeast.X, yeast.X[:1].T, times, period=period).genes["FDR"]
