import numpy as np
import pytest

from kbcedu.datasets import CANCER_SETS, load_cancer, load_ecoli, make_noise
from kbcedu.preparation import prepare
from kbcedu.preparation.kinds import infer_kind


def draw_logs(n_genes, mean=8, seed=0):
    rng = np.random.default_rng(seed)
    return rng.normal(mean, 2.5, n_genes) + rng.normal(0, 0.3, (8, n_genes))


def test_each_kind_is_inferred():
    rng = np.random.default_rng(1)
    counts = make_noise("few samples", 1000, 0).to_numpy().T
    tpm, noise = (
        make_noise("TPM at tenfold depths", 1000, 0).to_numpy().T,
        rng.normal(size=(12, 1000)),
    )
    intensities = rng.lognormal(5, 1.5, 1000) + 100 * noise
    examples = {
        "counts": [counts, counts // 100, counts // 10 * np.where(noise[0] > 0, 1, 1.01)],
        "abundances": [tpm, tpm / 1000, 2 ** (8 + 2 * noise)],
        "intensities": [intensities, intensities.round()],
        "ratios": [2**noise, 2 ** (0.3 * noise), 2 ** (0.1 * noise)],
        "logs": [noise, 100 * noise, 8 + 2 * noise, np.log2(tpm + 1), np.log10(counts + 1)],
    }
    for kind, matrices in examples.items():
        assert [infer_kind(X) for X in matrices] == [kind] * len(matrices)


@pytest.mark.parametrize("n_genes", [30, 3000])
def test_unlogged_values_are_told_from_logs_in_any_unit(n_genes):
    logs = draw_logs(n_genes)
    shares = 2**logs / np.sum(2**logs, axis=1, keepdims=True)
    assert {infer_kind(X) for X in (logs, logs - 8, logs + 3)} == {"logs"}
    assert {infer_kind(X) for X in (2**logs, 2 ** (logs - 13), shares, 100 * shares)} == {
        "abundances"
    }


def test_unlogged_values_may_lie_in_the_range_of_logs():
    rng = np.random.default_rng(0)
    assert (
        infer_kind(rng.lognormal(2.3, 0.5, 100) * rng.lognormal(0, 0.2, (8, 100))) == "abundances"
    )


def test_logs_that_flatten_towards_a_floor_are_logs():
    assert infer_kind(np.logaddexp2(1.4 * draw_logs(3000, mean=2), 2.1)) == "logs"


@pytest.mark.parametrize("level", [-4, -2, 0])
def test_normalized_cells_are_logs_only_once_logged(level):
    rng = np.random.default_rng(0)
    cells = rng.poisson(rng.lognormal(level, 1.8, 5000) * rng.lognormal(0, 0.4, (40, 1)))
    totals = cells.sum(axis=1, keepdims=True)
    for X in (cells / totals * 1e4, cells / totals * np.median(totals)):
        assert infer_kind(X) == "abundances"
        assert infer_kind(np.log1p(X)) == infer_kind(np.log2(X + 1).round(3)) == "logs"


@pytest.mark.parametrize("name", CANCER_SETS)
def test_embedded_sets_are_logs(name):
    assert infer_kind(load_cancer(name).X.to_numpy()) == "logs"


def test_panels_of_real_genes_are_seldom_misjudged():
    rng, logs, errors = np.random.default_rng(0), load_ecoli().X.to_numpy().T, []
    for _ in range(50):
        panel = rng.permutation(logs)[:8, rng.choice(logs.shape[1], rng.integers(24, 200))]
        for X, kind in ((panel, "logs"), (50 * 2**panel / 2 ** panel.max(), "abundances")):
            try:
                errors.append(infer_kind(X) != kind)
            except ValueError as error:
                assert "`kind='abundances'`" in str(error)
    assert len(errors) >= 90 and np.mean(errors) <= 0.02


def test_a_panel_between_logs_and_abundances_asks_for_the_kind():
    levels = np.repeat([2.0, 2.2, 8.5], [10, 10, 3])
    X = levels + np.outer([-1, -1, 1, 1], np.where(levels > 8, 1.2, 0.1))
    with pytest.raises(ValueError, match=r"`kind='logs'` or `kind='abundances'`"):
        infer_kind(X)


@pytest.mark.parametrize("code", [np.nan, 0, 999])
@pytest.mark.parametrize("n_assays", [24, 96, 384])
def test_ct_values_ask_for_the_kind_and_then_point_the_right_way(n_assays, code):
    rng = np.random.default_rng(n_assays)
    ct = rng.uniform(18, 33, (n_assays, 1)) + rng.normal(0, 0.2, (n_assays, 12))
    ct[:4, 6:] -= 3
    ct[4], ct[4, :6] = rng.normal(26, 0.2, 12), code
    with pytest.raises(ValueError, match=r"`kind='ct'` or `kind='logs'`"):
        prepare(ct)
    prepared = prepare(ct, kind="ct", standardize=False).to_numpy()
    changes = prepared[:, 6:].mean(axis=1) - prepared[:, :6].mean(axis=1)
    assert changes[:4] == pytest.approx(3, abs=0.5) and changes[4] > 3
    assert abs(changes[5:]).max() < 0.6


def test_gaps_among_low_values_show_that_a_panel_is_not_ct():
    logs = draw_logs(200, mean=24)
    assert infer_kind(np.where(logs < 23, np.nan, logs)) == "logs"
