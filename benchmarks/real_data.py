"""OverlappingKBC at the command's defaults: known regulons, simulations, and false discoveries."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd

from kbcedu import prepare
from kbcedu.arrays import Array
from kbcedu.biclustering.findings import Findings, find_biclusters, make_biclusterer
from kbcedu.datasets import load_ecoli, make_counts
from kbcedu.evaluation.gene_sets import jaccard_indices, marks, set_scores
from kbcedu.evaluation.module_finders import ica_modules, ica_sources, k_means_modules
from kbcedu.preparation.adjustment import fit_adjustment

MATRIX_COUNT = 40
DRAW_SEEDS = range(100, 110)

type Figures = Iterator[tuple[str, str]]


def iter_rows() -> Iterator[dict[str, str]]:
    parts = score_regulons, score_rna_seq, score_nesting, count_decoys, count_redundant_noise
    for part in parts:
        yield from ({"data": data, "result": result} for data, result in part())


def find_in_raw(raw: pd.DataFrame, **options: Any) -> Array:
    """The command's biclusters as a mask over all the file's genes, the dropped ones included."""
    standardize = make_biclusterer(**options).expects_standardized
    X = prepare(raw, standardize=standardize, verbose=False)
    return marks(find_biclusters(X, **options).get_members(), raw.index)


def score_regulons() -> Figures:
    ecoli = load_ecoli()
    X, known = ecoli.X, marks(ecoli.regulons, ecoli.X.index)
    sources = [ica_sources(X, K) for K in (100, 150)]
    on_z_scores = find_biclusters(prepare(X, verbose=False))
    results = {
        "OverlappingKBC": [find_in_raw(X)],
        "the same on z-scores": [marks(on_z_scores.get_members(), X.index)],
        "the same with even weights": [find_in_raw(X, parameters={"ridge": 1e6})],
        "BalancedKBC": [find_in_raw(X, method="balanced")],
        "k-means, best K": [k_means_modules(X, K) for K in (100, 300, 600)],
        "FastICA, best K and cut": [ica_modules(S, cut) for S in sources for cut in range(3, 8)],
        "the published modules": [marks(ecoli.published_modules, X.index)],
    }
    for name, settings in results.items():
        best = max((set_scores(known, found) for found in settings), key=lambda s: s["agreement"])
        yield f"E. coli: {name}", format_scores(best)
    subsets = [X.sample(40, axis=1, random_state=seed) for seed in DRAW_SEEDS]
    scores = pd.DataFrame([set_scores(known, find_in_raw(subset)) for subset in subsets])
    minimum = f", least agreement {scores['agreement'].min():.3f}"
    yield "E. coli: 40 random samples, mean of 10", format_scores(scores.mean()) + minimum


def format_scores(scores: pd.Series) -> str:
    return "{found:.0f} found, agreement {agreement:.3f}, {matched:.1f} matched".format(**scores)


def score_rna_seq() -> Figures:
    rng, scores = np.random.default_rng(0), []
    for seed in range(100, 100 + MATRIX_COUNT):
        groups, replicates = rng.integers(2, 7), rng.integers(2, 6)
        patterns, changed = min(rng.integers(2, 5), 2**groups - 2), rng.uniform(0.01, 0.07)
        data = make_counts(
            6000, groups, replicates, n_patterns=patterns, changed=changed, random_state=seed
        )
        found, y = find_in_raw(data.X), data.y.to_numpy()
        listed = found.any(axis=0)
        agreement = set_scores(y == np.arange(patterns)[:, None], found)["agreement"]
        scores.append(
            [(y[listed] < 0).sum() / max(listed.sum(), 1), listed[y >= 0].mean(), agreement]
        )
    unchanged, recalled, agreement = np.transpose(scores)
    yield "RNA-seq: listed but unchanged", f"{unchanged.mean():.1%}, at most {unchanged.max():.1%}"
    yield "RNA-seq: changed and listed", f"{recalled.mean():.1%}, at least {recalled.min():.1%}"
    yield "RNA-seq: agreement", f"{agreement.mean():.3f}, at least {agreement.min():.2f}"


def score_nesting() -> Figures:
    """Four programmes of 60 genes. In two of them, two groups of 12 add a profile of their own."""
    programmes, groups = np.arange(2000) // 60, np.arange(2000) // 12
    planted = np.array([*(programmes == k for k in range(4)), *(groups == k for k in (0, 1, 5, 6))])
    for sample_count in (12, 40):
        is_found, is_false = [], []
        for seed in range(MATRIX_COUNT // 2):
            rng = np.random.default_rng(seed)
            profiles = rng.normal(size=(8, sample_count)) * np.repeat([3, 1.5], 4)[:, None]
            amplitudes = planted.T * rng.uniform(0.7, 1.3, (2000, 1))
            X = amplitudes @ profiles + rng.normal(size=(2000, sample_count))
            indices = jaccard_indices(planted, find_biclusters(pd.DataFrame(X)).model.rows_)
            is_found.append(indices.max(axis=1, initial=0) >= 0.5)
            is_false += list(indices.max(axis=0) < 0.5)
        broad, tight = np.mean(is_found, axis=0).reshape(2, 4).mean(axis=1)
        result = f"programmes {broad:.0%}, groups {tight:.0%}, false {np.mean(is_false):.1%}"
        yield f"nested, {sample_count} samples", result


def count_decoys() -> Figures:
    """The false discovery rate on real data, where a random half of the genes are shuffled."""
    X = prepare(load_ecoli().X, standardize=False, verbose=False)
    for sample_count in (12, 40, X.shape[1]):
        counts = np.zeros(4, int)
        for seed in DRAW_SEEDS:
            rng = np.random.default_rng(seed)
            values = X.sample(sample_count, axis=1, random_state=seed).to_numpy(copy=True)
            is_decoy = rng.random(len(X)) < 0.5
            values[is_decoy] = rng.permuted(values[is_decoy], axis=1)
            found = find_biclusters(pd.DataFrame(values), seed=seed).model.rows_
            decoys, sizes = found[:, is_decoy].sum(axis=1), found.sum(axis=1)
            counts += [np.sum(decoys > sizes / 2), len(found), decoys.sum(), sizes.sum()]
        result = f"{counts[0]} of {counts[1]} biclusters, {counts[2] / counts[3]:.1%} of members"
        yield f"decoys among {sample_count} samples", result


def count_redundant_noise() -> Figures:
    """Independent genes in a matrix of less than full rank."""
    transforms = {
        "a column twice": lambda X: pd.concat([X, X[0]], axis=1, ignore_index=True),
        "100 rows five times": lambda X: pd.concat([X, *[X[:100]] * 4], ignore_index=True),
        "four pairs regressed out": regress_out_pairs,
    }
    for name, transform in transforms.items():
        shapes = (MATRIX_COUNT, 1500, 8)
        matrices = map(pd.DataFrame, np.random.default_rng(0).standard_t(5, shapes))
        has_finding = [
            [not findings.biclusters.empty for findings in find_by_both_methods(transform(X))]
            for X in matrices
        ]
        yield f"noise: {name}", "default {:.0%}, -k 6 {:.0%}".format(*np.mean(has_finding, axis=0))


def regress_out_pairs(X: pd.DataFrame) -> pd.DataFrame:
    pairs = pd.DataFrame({"pair": (np.arange(X.shape[1]) // 2).astype(str)})
    return fit_adjustment(X.T, pairs).transform(X.T, pairs).T


def find_by_both_methods(X: pd.DataFrame) -> tuple[Findings, Findings]:
    z_scores = X.sub(X.mean(axis=1), axis=0).div(X.std(axis=1), axis=0)
    return find_biclusters(X), find_biclusters(z_scores, clusters=6)
