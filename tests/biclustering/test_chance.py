from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from kbcedu import BalancedKBC, read_expression
from kbcedu.biclustering.chance import SHUFFLE_COUNT
from kbcedu.biclustering.diagnostics import fit_without_warnings
from kbcedu.biclustering.partition_chance import MAX_SAMPLE_COUNT, chance_table
from kbcedu.datasets import make_noise, make_planted

LEUKEMIA = Path(__file__).parents[3] / "shared/files/all_aml_train.gct"


def compute_chance_table(X, rows):
    def fit_rows(E):
        return fit_without_warnings(BalancedKBC(len(rows), n_init=1, random_state=0), E).rows_

    return chance_table(X, rows, fit_rows, random_state=0)


def test_genes_with_a_few_spikes_do_not_hide_a_shared_profile():
    rng = np.random.default_rng(0)
    X, labels = rng.normal(size=(2000, 40)), np.arange(2000) % 10
    X[labels < 2] += 0.8 * rng.choice([-1, 1], (2, 40))[labels[labels < 2]]
    X[labels >= 5] = 0.1 * X[labels >= 5] + 3 * (rng.random((1000, 40)) < 0.1)
    table = compute_chance_table(X, labels == np.arange(10)[:, None])
    assert np.flatnonzero(table["beats_chance"]).tolist() == [0, 1]


def test_genes_that_agree_at_the_baseline_pass(find_in_raw):
    X = make_planted(condition_effect=0, random_state=0).X
    assert len(find_in_raw(X, clusters=5).biclusters) == 5


@pytest.mark.parametrize(("K", "seed"), [(3, 102), (8, 210)], ids=["tight there", "low there"])
def test_one_noisy_sample_gives_no_finding(find_in_raw, K, seed):
    X = make_noise("one noisy sample", 600, seed)
    assert find_in_raw(X, clusters=K, seed=seed).biclusters.empty


@pytest.mark.parametrize("seed", [101, 107, 119])
def test_two_halves_of_sparse_counts_are_no_finding(find_in_raw, seed):
    X = make_noise("sparse counts", 3000, seed)
    assert find_in_raw(X, clusters=2, seed=seed).biclusters.empty


def test_genes_with_equally_many_zeros_are_no_finding(find_in_raw):
    rng = np.random.default_rng(12)
    X = pd.DataFrame(rng.poisson(rng.lognormal(-2.5, 1.8, (6000, 1)), (6000, 300)))
    assert find_in_raw(X, clusters=6, seed=12).biclusters.empty


def test_both_measures_come_from_one_search_of_each_shuffle():
    data, searched = make_planted(2000, 20, 2, random_state=0), []
    rows = data.y.to_numpy() == np.arange(2)[:, None]
    chance_table(data.X, rows, lambda E: searched.append(E) or rows, random_state=0)
    assert len(searched) == SHUFFLE_COUNT


def test_wide_matrix_is_searched_on_a_sample_of_its_columns():
    data = make_planted(200, 3 * MAX_SAMPLE_COUNT, 2, conditions_per_cluster=150, random_state=0)
    rows, shapes = data.y.to_numpy() == np.arange(2)[:, None], set()
    table = chance_table(data.X, rows, lambda E: shapes.add(E.shape) or rows, random_state=0)
    assert shapes == {(200, MAX_SAMPLE_COUNT)} and table["beats_chance"].all()


@pytest.mark.skipif(not LEUKEMIA.exists(), reason="the real files in ../shared/files are absent")
def test_leukemias_t_cell_and_myeloid_genes_pass_with_automatic_k(find_in_raw):
    genes = find_in_raw(read_expression(LEUKEMIA, verbose=False), "balanced").genes
    cd3d, cystatin_c = genes.set_index("gene")["bicluster"][["X03934_at", "M27891_at"]]
    assert min(cd3d, cystatin_c) >= 0 and cd3d != cystatin_c
