"""The expected values are limma 3.54.1's, from eBayes(lmFit(t(X), design), trend = TRUE)."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

from kbcedu.stats.moderated_t import compute_moderated_statistics

CLASSES, PAIRS = np.arange(12) % 2, np.arange(12) // 2
COVARIATES = pd.DataFrame({"run": list("aababbbcccac"), "age": np.arange(12) ** 2 % 7})


def simulate_logs(gene_count=200):
    rng = np.random.default_rng(0)
    means = rng.uniform(2, 12, gene_count)
    deviations = 2 / means * np.sqrt(6 / rng.chisquare(6, gene_count))
    X = rng.normal(means, deviations, (12, gene_count)) + rng.normal(size=(6, gene_count))[PAIRS]
    X[:, :2] += np.outer(CLASSES, [2, -1])
    return X


@pytest.mark.parametrize(
    ("rows", "options", "expected"),
    [
        (slice(None), {}, [3.8613, -2.3904, -1.3906, -0.4465]),  # ~ class
        (slice(None), {"groups": PAIRS}, [21.9215, -4.6182, -2.1305, -0.6971]),  # ~ class + pair
        (
            slice(1, None),
            {"groups": PAIRS[1:]},
            [19.9732, -4.4024, -1.6073, -0.5778],
        ),  # one pair is incomplete
        (
            slice(None),
            {"covariates": COVARIATES},
            [2.7779, -2.2704, -1.937, -0.3503],
        ),  # ~ class + run + age
    ],
)
def test_t_equals_limma(rows, options, expected):
    result = compute_moderated_statistics(simulate_logs()[rows], CLASSES[rows], **options)
    assert_allclose(result.t[1, :4], expected, atol=1e-4)
    assert_allclose(result.t[0] ** 2, result.f)


def test_t_of_a_small_panel_equals_limma():
    result = compute_moderated_statistics(simulate_logs(10), CLASSES, PAIRS)
    assert_allclose(result.t[1, :4], [13.7873, -1.9873, 0.9899, -1.6347], atol=1e-4)


def test_three_classes_equal_limma():
    result = compute_moderated_statistics(simulate_logs(), np.arange(12) % 3)
    assert_allclose(result.f[:4], [0.6136, 0.0274, 1.2604, 0.3597], atol=1e-4)
    assert_allclose(result.p[:4], [0.5498, 0.973, 0.302, 0.7016], atol=1e-4)
    assert_allclose(result.t[0, :4], [0.4966, -0.0521, -1.2044, -0.8195], atol=1e-4)


def test_copies_of_a_subject_add_no_evidence():
    X, subjects = simulate_logs(), np.arange(12).repeat(3)
    repeated = compute_moderated_statistics(X[subjects], CLASSES[subjects], subjects)
    assert_allclose(repeated.t, compute_moderated_statistics(X, CLASSES).t)


def test_covariate_that_determines_the_classes_leaves_no_evidence():
    covariates = pd.DataFrame({"run": np.array(["a", "b"])[CLASSES]})
    assert (compute_moderated_statistics(simulate_logs(), CLASSES, None, covariates).p == 1).all()
