import numpy as np
import pandas as pd
import pytest

from kbcedu.preparation.adjustment import check_confounding, fit_adjustment

CLASSES = np.repeat(["control", "treated"], 6)
SHEET = pd.DataFrame({"batch": list("aaaabbaabbbb"), "age": np.arange(12.0) ** 2 % 7})


def test_covariates_go_and_an_unbalanced_class_effect_stays():
    effects = 3.0 * (SHEET["batch"] == "b") + 0.5 * SHEET["age"] + 2 * (CLASSES == "treated")
    X = effects.to_frame("gene")
    adjusted = fit_adjustment(X, SHEET, CLASSES).transform(X, SHEET)["gene"]
    np.testing.assert_allclose(adjusted - adjusted[0], 2 * (CLASSES == "treated"), atol=1e-9)
    assert adjusted.mean() == pytest.approx(effects.mean())


def test_blank_and_unseen_levels_are_not_adjusted():
    X = np.random.default_rng(0).normal(size=(12, 3))
    new = pd.DataFrame({"batch": ["c", None], "age": [np.nan, np.nan]})
    np.testing.assert_array_equal(fit_adjustment(X, SHEET).transform(X[:2], new), X[:2])


def test_a_wholly_confounded_covariate_is_refused_despite_blank_classes():
    classes = pd.Series(CLASSES).mask(np.arange(12) == 0)
    check_confounding(SHEET, classes)
    with pytest.raises(ValueError, match="confounded"):
        check_confounding(pd.DataFrame({"run": list("caabbbcccddd")}), classes)


def test_a_covariate_that_names_each_sample_is_refused():
    with pytest.raises(ValueError, match="as many levels"):
        fit_adjustment(np.eye(3), pd.DataFrame({"id": list("abc")}))
