"""format_1/ holds signatures that kbcedu 0.3.0 fitted on generated data, and its predictions."""

import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

from kbcedu import Signature

DIRECTORY = Path(__file__).with_name("format_1")


def read_json(name):
    return json.loads((DIRECTORY / f"{name}.json").read_bytes())


@pytest.mark.parametrize("method", ["ranks", "values", "shifted"])
def test_format_1_gives_its_original_predictions(method, tmp_path):
    expected = read_json(f"{method}_expected")
    original = Signature.load(DIRECTORY / f"{method}.json")
    original.save(tmp_path / "signature.json")
    for signature in original, Signature.load(tmp_path):
        probabilities, checks = signature.assess(pd.DataFrame(**expected["cohort"]))
        assert_allclose(probabilities, expected["probabilities"], atol=1e-9)
        assert checks["unusual"].tolist() == expected["unusual"]


def test_file_without_a_usual_distance_marks_from_three(tmp_path):
    content = read_json("ranks")
    del content["usual_distance"]
    (tmp_path / "signature.json").write_text(json.dumps(content))
    assert Signature.load(tmp_path).usual_distance_ == 3


@pytest.mark.parametrize(
    ("path", "value", "cause"),
    [
        ("format", 3, "newer kbcedu"),
        ("genes", ["g0"] * 5, "genes: .*non-unique"),
        ("genes", "g0", "genes: .*not of type 'array'"),
        ("genes", ["g0"], "does not fit its genes"),
        ("genes", list("vwxyz"), "does not fit its genes"),
        ("about", {"accuracy": "high"}, "about.accuracy"),
        ("usual_distance", np.nan, "not finite"),
        ("unnamed_genes", "0", "unnamed_genes"),
        ("model", {}, "'classes' is a required"),
        ("model.classes", ["a", "a", "b"], "model.classes"),
        ("model.priors", [0.5, None, 0.5], "model.priors"),
        ("model.temperature", -1, "model.temperature"),
        ("model.covariance", np.zeros((5, 5)).tolist(), "positive definite"),
        ("model.centers", [[1], [1, 2], []], "cannot be used as a signature"),
        ("reference.n_kept", 3, "does not fit its genes"),
        ("reference.sign", 0, "reference.sign"),
        ("reference.units", [1.0], "does not fit its genes"),
        ("reference.censored", [999], "does not fit its genes"),
        ("reference.levels", {"g0": [1, 2]}, "cannot be used as a signature"),
    ],
)
def test_damaged_file_is_refused_with_the_cause(path, value, cause, tmp_path):
    content = read_json("ranks")
    section, _, key = path.rpartition(".")
    (content[section] if section else content)[key] = value
    (tmp_path / "signature.json").write_text(json.dumps(content))
    with pytest.raises(ValueError, match=cause):
        Signature.load(tmp_path)


@pytest.mark.parametrize("text", ["", "[]", '{"format": 1', "\xff"])
def test_file_that_is_no_signature_is_refused(text, tmp_path):
    (tmp_path / "signature.json").write_text(text, "latin-1")
    with pytest.raises(ValueError, match="cannot be used as a signature"):
        Signature.load(tmp_path)
