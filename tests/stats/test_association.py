import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from kbcedu.stats.association import compute_associations, compute_normal_scores
from kbcedu.stats.design import find_subject_columns


def compute_table(activity, sheet):
    table = compute_associations(pd.DataFrame(activity), sheet, find_subject_columns(sheet))
    return table.set_index(["bicluster", "column"])


def count_false_findings(make_case, trial_count=100):
    cases = (make_case(np.random.default_rng(seed)) for seed in range(trial_count))
    return sum((compute_table(*case)["FDR"] < 0.05).any() for case in cases)


@given(st.integers(0, 1000))
def test_groups_get_the_f_test_of_normal_scores_and_one_fdr(seed):
    rng = np.random.default_rng(seed)
    sheet = pd.DataFrame({"three": list("abc") * 20, "two": ["x"] * 25 + ["y"] * 30 + [None] * 5})
    scores = compute_normal_scores(activity := rng.lognormal(size=(60, 3)))
    table = compute_table(activity, sheet)
    for (k, name), row in table.iterrows():
        groups = [group for _, group in pd.Series(scores[:, k]).groupby(sheet[name])]
        assert row["p"] == pytest.approx(stats.f_oneway(*groups).pvalue)
        assert row["n"] == sheet[name].count()
    correlation = np.corrcoef(scores[:55, 0], sheet["two"][:55] == "y")[0, 1]
    assert table.loc[(0, "two"), "effect"] == pytest.approx(correlation)
    np.testing.assert_allclose(table["FDR"], stats.false_discovery_control(table["p"]))


def test_a_quantity_has_a_signed_effect_and_a_peak_in_its_middle_is_found():
    rng = np.random.default_rng(0)
    sheet = pd.DataFrame({"age": rng.uniform(20, 80, 90), "minute": np.tile([0, 15, 60], 30)})
    signals = np.c_[
        -sheet["age"] / 10, 3 * (sheet["minute"] == 15), 3 * sheet["age"].between(40, 60)
    ]
    table = compute_table(signals + rng.normal(size=(90, 3)), sheet)
    assert list(table.query("FDR < 0.001").index) == [(0, "age"), (1, "minute"), (2, "age")]
    assert table.loc[(0, "age"), "effect"] < -0.7
    assert table.loc[(1, "minute"), "highest_in"] == "15"


def test_columns_that_cannot_be_tested_are_skipped():
    sheet = pd.DataFrame({"id": list("abcdef"), "same": 1, "blank": np.nan, "arm": list("xxxyyy")})
    assert list(compute_table(np.arange(6.0), sheet).index) == [(0, "arm")]
    assert compute_associations(pd.DataFrame(index=range(6)), sheet).empty


@pytest.mark.parametrize(("replicate_count", "passes"), [(3, False), (4, True)])
def test_no_fdr_is_below_the_chance_that_a_shuffle_gives_the_same_groups(replicate_count, passes):
    arm = np.repeat([0, 1], replicate_count)
    table = compute_table(10 * arm + np.linspace(0, 1, len(arm)), pd.DataFrame({"arm": arm}))
    assert (table["FDR"] < 0.05).all() == passes


def test_spiky_profiles_seldom_match_random_columns():
    def make_case(rng):
        sheet = {"rare": rng.permutation(np.arange(60) < 2), "stage": rng.choice(list("abcd"), 60)}
        sheet |= {"weight": rng.lognormal(size=60), "score": rng.poisson(0.3, 60)}
        return rng.lognormal(0, 2, (60, 20)), pd.DataFrame(sheet)

    assert count_false_findings(make_case) <= 8


@pytest.mark.parametrize("as_text", [True, False])
def test_repeated_samples_of_a_subject_are_not_independent(as_text):
    def make_case(rng, effect=0):
        subject = np.repeat(np.arange(16), rng.integers(3, 9, 16))
        sheet = pd.DataFrame(
            {"code": subject, "arm": subject % 2, "bmi": rng.normal(size=16)[subject]}
        )
        sheet["drifting"] = rng.normal(size=16)[subject] + rng.normal(0, 0.3, len(subject))
        activity = rng.normal(size=(16, 10))[subject] + rng.normal(0, 0.3, (len(subject), 10))
        activity[:, 0] += effect * sheet["arm"]
        return activity, sheet.astype({"code": str} if as_text else {})

    def count_trait_findings(seed):
        table = compute_table(*make_case(np.random.default_rng(seed)))
        return (table.drop(index="code", level="column")["FDR"] < 0.05).any()

    assert sum(map(count_trait_findings, range(60))) <= 5
    assert compute_table(*make_case(np.random.default_rng(0), 6)).loc[(0, "arm"), "FDR"] < 0.05
