from itertools import product

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import stats
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.utils.estimator_checks import parametrize_with_checks

from kbcedu import GreedyKBCGS
from kbcedu.datasets import load_cancer
from kbcedu.selection.confounding import faint_genes
from kbcedu.selection.cross_validation import run_cross_validation
from kbcedu.selection.discriminant import ShrunkenLDA
from kbcedu.selection.signature import Signature
from kbcedu.selection.training_set import build_training_set

LEUKEMIA = load_cancer("leukemia", raw=True)
IS_NEW = np.random.default_rng(0).permutation(72) < 34
OLD, NEW, y = LEUKEMIA.X[~IS_NEW], LEUKEMIA.X[IS_NEW], LEUKEMIA.y
SIGNATURE = Signature(20).fit(OLD, y)
PLAIN = SIGNATURE.predict(NEW)


def test_held_out_leukemias_get_their_class():
    assert SIGNATURE.score(NEW, y) >= 32 / 34


@pytest.mark.parametrize(
    "change",
    [
        lambda X: X.iloc[:, ::-1],
        np.log2,
        np.sqrt,
        lambda X: X.mul(np.logspace(-2, 2, 34), axis=0),
        lambda X: X.rank(axis=1),
        lambda X: X.assign(other=1e9),
        lambda X: pd.concat([X, X.iloc[:, :1]], axis=1).pipe(np.log),
    ],
)
def test_order_and_scale_change_nothing(change):
    assert_allclose(SIGNATURE.predict_proba(change(NEW)), SIGNATURE.predict_proba(NEW), atol=1e-9)


@pytest.mark.parametrize(
    "change",
    [
        lambda X: X.drop(columns=SIGNATURE.genes_[:4]),
        lambda X: X.loc[:, X.median() > X.median().quantile(0.25)],
        lambda X: X.mask(np.random.default_rng(0).random(X.shape) < 0.1),
    ],
)
def test_missing_genes_cost_one_sample_at_most(change):
    wrong = np.sum(SIGNATURE.predict(np.log2(change(NEW))) != y[IS_NEW])
    assert wrong <= np.sum(y[IS_NEW] != PLAIN) + 1


def test_losing_a_random_fifth_of_the_genes_seldom_changes_two_samples():
    cohorts = (NEW.sample(frac=0.8, axis=1, random_state=seed) for seed in range(40))
    changed = np.array([np.sum(SIGNATURE.predict(cohort) != PLAIN) for cohort in cohorts])
    assert changed.mean() < 1 and np.mean(changed <= 1) >= 0.8


def test_a_sample_does_not_depend_on_its_cohort():
    assert_allclose(SIGNATURE.predict_proba(NEW[3:4]), SIGNATURE.predict_proba(NEW)[3:4])


@pytest.mark.parametrize(
    ("cohort", "cause"),
    [
        (NEW.drop(columns=SIGNATURE.genes_[:10]), "lack 10 of the signature's 20 genes"),
        (NEW.T, "transposed"),
        (NEW[SIGNATURE.genes_], "only 0 of the training data's other genes"),
        (NEW.set_axis(NEW.columns[::-1], axis=1), "unlike the training data"),
        ((NEW - NEW.mean()) / NEW.std(), "shared-with.*center_cohort"),
        (NEW * 0, "all zero"),
        (NEW.mul([0] + [1] * 33, axis=0), f"all zero.*: {NEW.index[0]}\\."),
        (NEW.mul([np.nan] + [1] * 33, axis=0), f"no value.*: {NEW.index[0]}\\."),
        (NEW.to_numpy(), "must be a DataFrame"),
    ],
)
def test_an_unsuitable_cohort_is_refused_with_the_reason(cohort, cause):
    with pytest.raises(ValueError, match=cause):
        SIGNATURE.predict(cohort)


@pytest.mark.parametrize("name", ["lymphoma", "nci60", "leukemia"])
def test_wrong_names_are_refused_where_the_genes_were_centred(name, tmp_path):
    cancer = load_cancer(name)
    X = (cancer.X - cancer.X.mean()) / (cancer.X.std() if name == "leukemia" else 1)
    Signature(20).fit(X[::2], cancer.y).save(tmp_path / "signature.json")
    signature, new = Signature.load(tmp_path), X[1::2]
    checks = signature.assess(new.sample(frac=0.8, axis=1, random_state=0))[1]
    assert checks["correlation"].min() > signature.similarity_.min_correlation
    with pytest.raises(ValueError, match="wrong gene names"):
        signature.predict(new.set_axis(np.random.default_rng(0).permutation(new.columns), axis=1))


def test_one_odd_sample_is_marked():
    cohort = NEW.copy()
    cohort.iloc[5] = cohort.iloc[5].to_numpy()[::-1]
    assert np.flatnonzero(SIGNATURE.assess(cohort)[1]["unusual"]).tolist() == [5]


def test_a_class_that_was_never_seen_is_marked_and_not_refused(tmp_path):
    srbct = load_cancer("srbct")
    is_unseen = srbct.y == srbct.y.value_counts().index[1]
    known = srbct.X[~is_unseen]
    Signature().fit(known[::2], srbct.y).save(tmp_path / "signature.json")
    signature = Signature.load(tmp_path)
    assert signature.assess(srbct.X[is_unseen])[1]["unusual"].mean() > 0.5
    assert signature.assess(known[1::2])[1]["unusual"].mean() < 0.1


@pytest.mark.parametrize("copies", [1, 3])
def test_genes_chosen_by_chance_do_not_make_new_samples_unusual(copies):
    rng, subjects = np.random.default_rng(0), np.arange(12).repeat(copies)
    X = rng.normal(8, 2, 3000) + rng.normal(0, 0.5, (112, 3000))
    signature = Signature().fit(X[subjects], subjects % 2, groups=subjects)
    assert signature.assess(X[12:])[1]["unusual"].mean() < 0.1


def test_groups_must_name_every_sample():
    with pytest.raises(ValueError, match="a name for each of the 38 samples"):
        Signature().fit(OLD, y, groups=[1, 2])


@pytest.mark.parametrize(
    ("X", "preparing"),
    [
        (OLD, {}),
        (OLD.to_numpy(), {}),
        (OLD.set_axis(np.arange(1868) + 500, axis=1), {}),
        (OLD.set_axis(np.arange(1868) // 2, axis=1).add_prefix("基因"), {}),
        (OLD.set_axis(np.arange(1868) // 2, axis=1), {"merge": False}),
        (OLD.mask(np.random.default_rng(0).random(OLD.shape) < 0.1), {}),
        (OLD, {"normalize": False, "standardize": True}),
        (OLD.iloc[:, :60].round(), {"kind": "counts"}),
        (35 - np.log2(OLD.iloc[:, :60]), {"kind": "ct"}),
        (OLD.astype("float32"), {"n_variable": 300}),
    ],
)
def test_a_loaded_signature_is_the_saved_one(X, preparing, tmp_path):
    saved = Signature(10, preparing=preparing).fit(X, y[~IS_NEW])
    saved.save(tmp_path / "signature.json")
    loaded = Signature.load(tmp_path)
    assert_array_equal(loaded.predict_proba(X), saved.predict_proba(X))
    assert loaded.score(X, y[~IS_NEW]) > 0.85


def test_a_few_variable_genes_that_rise_together_keep_their_signal():
    ill = np.arange(40) % 2
    X = np.random.default_rng(0).normal(8, 1, (40, 300)) + 5 * np.outer(ill, np.arange(300) < 3)
    signature = Signature(preparing={"n_variable": 3}).fit(X[:20], ill[:20])
    assert sorted(signature.genes_) == [0, 1, 2] and signature.score(X[20:], ill[20:]) == 1


def test_a_quiet_gene_is_heard_among_noisy_ones():
    ill = np.arange(200) % 2
    X = np.random.default_rng(0).normal(0, [0.1, 1, 1, 1], (200, 4)) + np.outer(ill, [1, 0, 0, 0])
    assert ShrunkenLDA().fit(X[:16], ill[:16]).score(X[16:], ill[16:]) > 0.95


def test_genes_of_equal_mean_keep_their_differences():
    ill = np.arange(40) % 2
    X = np.random.default_rng(0).normal(size=(40, 200)) + 4 * np.outer(ill, np.arange(200) < 5)
    ranks = stats.rankdata(X, axis=0) - 20.5
    assert sorted(Signature(5).fit(ranks, ill).genes_) == [0, 1, 2, 3, 4]


def test_ensembl_ids_match_without_their_version():
    ids = pd.Index([f"ENSG{k:011}" for k in range(1868)])
    signature = Signature(20).fit(OLD.set_axis(ids + ".3", axis=1), y)
    assert_array_equal(signature.predict(NEW.set_axis(ids, axis=1)), PLAIN)


def test_with_many_samples_the_classifier_is_plain_lda():
    rng = np.random.default_rng(0)
    classes = rng.choice(3, 50_000, p=[0.6, 0.3, 0.1])
    X = (rng.normal(size=(50_000, 3)) + np.eye(3)[classes]) @ (np.eye(3) + 0.3)
    ours, plain = ShrunkenLDA().fit(X, classes), LinearDiscriminantAnalysis().fit(X, classes)
    assert_allclose(ours.predict_proba(X[:99]), plain.predict_proba(X[:99]), atol=0.01)
    without = LinearDiscriminantAnalysis().fit(X[:, 1:], classes).predict_proba(X[:99, 1:])
    assert_allclose(ours.predict_proba(X[:99] * [np.nan, 1, 1]), without, atol=0.01)


@parametrize_with_checks([Signature()])
def test_scikit_learn_protocol(estimator, check):
    check(estimator)


def test_cross_validation_fits_the_signature_itself():
    covariates = pd.DataFrame({"run": np.arange(38) % 3}, OLD.index).astype(str)
    training = build_training_set(OLD, y, covariates=covariates)
    held_out = run_cross_validation(training, {"": GreedyKBCGS()}, [2, 9], n_repeats=1)
    for (_, count), result in held_out.items():
        is_test, signature = result.folds[0] == 0, Signature(count)
        signature.fit_model(build_training_set(OLD[~is_test], y, covariates=covariates))
        genes = signature.reference_.align_samples(OLD[is_test])[signature.genes_]
        assert_allclose(signature.model_.compute_scores(genes)[0], result.scores[0, is_test], 1e-4)


def simulate_panel(gene_count, changed_count, seed=0):
    """Logs of 60 samples of two classes."""
    rng, classes = np.random.default_rng(seed), np.arange(60) % 2
    logs = rng.normal(rng.uniform(4, 12, gene_count), 0.3, (60, gene_count))
    logs[:, :changed_count] += np.outer(classes, rng.uniform(1.5, 2.5, changed_count))
    return pd.DataFrame(logs).add_prefix("g"), classes


@pytest.mark.parametrize(("gene_count", "changed_count"), [(3, 1), (50, 5), (50, 17), (150, 50)])
@pytest.mark.parametrize("kind", ["logs", "intensities"])
def test_panel_gives_the_same_calls_at_any_size_factor(gene_count, changed_count, kind):
    logs, classes = simulate_panel(gene_count, changed_count)
    training = logs[:30] if kind == "logs" else 2 ** logs[:30]
    signature = Signature(10, preparing={"kind": kind}).fit(training, classes[:30])
    expected, expected_checks = signature.assess(logs[30:])
    assert signature.score(logs[30:], classes[30:]) >= 0.95
    assert signature.genes_[0] in logs.columns[:changed_count]
    factors = np.geomspace(1e-3, 1e3, 30)[:, None]
    for cohort in 2 * 2 ** logs[30:], factors * 2 ** logs[30:], logs[30:] + 1, logs[30:] - 9:
        probabilities, checks = signature.assess(cohort)
        assert_allclose(probabilities, expected, atol=1e-3)
        assert_array_equal(checks["unusual"], expected_checks["unusual"])


def test_single_gene_is_not_its_own_size_factor():
    logs, classes = simulate_panel(1, 1)
    assert Signature().fit(logs[:30], classes[:30]).score(logs[30:], classes[30:]) > 0.95


@pytest.mark.parametrize("classes", [np.arange(20) % 2, np.arange(20) // 15, np.arange(21) % 3])
def test_probabilities_on_noise_stay_near_the_priors(classes):
    rng, priors = np.random.default_rng(0), np.bincount(classes) / len(classes)
    draws = rng.normal(size=(4, len(classes) + 30, 300))
    probabilities = np.vstack(
        [Signature().fit(X[30:], classes).predict_proba(X[:30]) for X in draws]
    )
    assert np.abs(probabilities - priors).mean() < 0.07
    assert np.mean(probabilities.max(axis=1) > 0.9) < 0.02


def test_probabilities_allow_for_wrong_labels():
    rng, classes = np.random.default_rng(0), np.arange(2200) % 2
    X = rng.normal(size=(2200, 100)) + 3 * np.outer(classes, np.arange(100) < 10)
    labels = classes ^ (np.arange(2200) % 25 < 3)
    signature = Signature(10).fit(X[:200], labels[:200])
    stated = signature.predict_proba(X[200:]).max(axis=1).mean()
    assert stated == pytest.approx(signature.score(X[200:], labels[200:]), abs=0.03)


def test_probe_of_highest_mean_is_kept_in_any_row_order():
    rng, classes = np.random.default_rng(0), np.arange(60) % 2
    X = pd.DataFrame(rng.normal(rng.uniform(4, 12, 400), 0.5, (60, 400))).add_prefix("g")
    X.iloc[:, :6] = rng.normal([5, 5, 5, 9, 5, 5], [1.5, 1.5, 1.5, 0.3, 1.5, 1.5], (60, 6))
    X.iloc[:, 3] += 2 * classes
    X.columns = ["marker"] * 6 + X.columns[6:].tolist()
    signature = Signature(1).fit(X[:30], classes[:30])
    assert signature.genes_.tolist() == ["marker"]
    assert (
        signature.score(X[30:], classes[30:])
        == signature.score(X.iloc[30:, ::-1], classes[30:])
        == 1
    )


def simulate_proteins(gene_count):
    """Logs in which five proteins are absent from class 0, and weak values are missing."""
    rng, classes = np.random.default_rng(0), np.arange(40) % 2
    logs = rng.normal(np.r_[[27] * 5, rng.normal(26, 2, gene_count - 5)], 0.4, (40, gene_count))
    logs[logs < rng.normal(23, 0.3, logs.shape)] = np.nan
    logs[classes == 0, :5] = np.nan
    return pd.DataFrame(logs).add_prefix("p"), classes


@pytest.mark.parametrize("gene_count", [60, 600])
@pytest.mark.parametrize(
    "spellings",
    [
        [lambda logs: 2**logs, lambda logs: (2**logs).fillna(0)],
        [lambda logs: logs, lambda logs: logs.fillna(0), lambda logs: logs.fillna(-np.inf)],
    ],
)
def test_every_spelling_of_a_missing_value_gives_one_signature(gene_count, spellings):
    logs, classes = simulate_proteins(gene_count)
    preparing = {"kind": "logs" if len(spellings) == 3 else "intensities"}
    signatures = [
        Signature(5, preparing=preparing).fit(spell(logs[:24]), classes[:24]) for spell in spellings
    ]
    expected = signatures[0].predict_proba(logs[24:])
    assert expected.argmax(axis=1).tolist() == classes[24:].tolist()
    for signature, spell in product(signatures, spellings):
        assert sorted(signature.genes_) == logs.columns[:5].tolist()
        assert_allclose(signature.predict_proba(spell(logs[24:])), expected, atol=1e-3)
        assert signature.predict(spell(logs[24:25])) == 0


def test_undetermined_ct_is_low_expression_in_any_spelling():
    logs, classes = simulate_proteins(60)
    for code in np.nan, 999:
        ct = (55 - logs).fillna(code)
        signature = Signature(5, preparing={"kind": "ct"}).fit(ct[:24], classes[:24])
        assert (signature.model_.centers_[0] < signature.model_.centers_[1] - 2).all()
        assert signature.score(ct[24:], classes[24:]) == 1


def test_faint_genes_are_found_only_where_depth_follows_the_class():
    rng, classes = np.random.default_rng(0), np.arange(40) % 2
    means = rng.lognormal(1, 2, 1000)
    for depths, is_confounded in (1 + 2 * classes, True), (1 + np.arange(40) // 20, False):
        counts = rng.poisson(np.outer(depths, means))
        is_faint = faint_genes(np.log2(counts / depths[:, None] + 1), counts, classes)
        assert is_faint[means < 1].mean() == pytest.approx(float(is_confounded), abs=0.05)
        assert not is_faint[means > 100].any()
