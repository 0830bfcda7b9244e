"""The exercises of lessons 00 to 02."""

import numpy as np

from kbcedu.arrays import Array
from kbcedu.exercises.checking import Cases, Choice, Formula
from kbcedu.exercises.random_inputs import InputGenerator


def membership_matrix(labels: Array, K: int) -> Array:
    return np.eye(K)[labels]


def generate_label_cases(rng: InputGenerator) -> Cases:
    I, K = rng.draw_shape()
    yield rng.permutation(np.arange(I + K) % K), K
    yield rng.integers(K, size=I), K + 1  # an empty bicluster
    yield np.zeros(I, dtype=int), 1
    yield rng.integers(12, size=1), 12


def z_scores(E: Array) -> Array:
    return (E - E.mean(axis=1, keepdims=True)) / E.std(axis=1, keepdims=True)


def residues(B: Array) -> Array:
    return B - B.mean(axis=1, keepdims=True) - B.mean(axis=0) + B.mean()


def generate_matrix_cases(rng: InputGenerator) -> Cases:
    I, J = rng.draw_shape()
    yield (10 * rng.draw_values(I, J + 4),)
    yield (10 * rng.draw_values(J, J),)
    yield (rng.draw_counts(1, J) + 1000,)
    yield (rng.draw_values(I, J + 4),)


EXERCISES: dict[str, Choice | Formula] = {
    "weights_shape": Choice(
        "b",
        {
            "a": "That is the shape of U, which says where each gene is.",
            "b": "There is a weight for each of the K biclusters and each of the J conditions.",
            "c": "Each bicluster has its own weights; one shared row could not tell them apart.",
        },
        hint="Look at the two indices of $w_{kj}$.",
    ),
    "membership_matrix": Formula(
        membership_matrix,
        generate_label_cases,
        {
            "That is K x I. Genes are the rows of U.": lambda labels, K: np.eye(K)[labels].T,
            "An empty bicluster needs its column too.": lambda labels, K: membership_matrix(
                labels, labels.max() + 1
            ),
        },
        hint="Row $k$ of the identity matrix, `np.eye`, has its only 1 in column $k$.",
        explanation="Pick one row of the identity matrix for each gene.",
    ),
    "raw_clusters": Choice(
        "b",
        {
            "a": "Timing differs by a few hundred units, but loudness by thousands.",
            "b": "Squared distances are ruled by the largest differences: those in level.",
            "c": "The groups will be very orderly. What differs most between raw rows?",
        },
        hint="Which is larger: the distance between a loud and a quiet gene, or between two quiet "
        "genes of different phases?",
    ),
    "z_scores": Formula(
        z_scores,
        generate_matrix_cases,
        {
            "Wrong axis: that standardises conditions; genes are rows.": lambda E: z_scores(E.T).T,
            "Each gene needs its own mean and spread.": lambda E: (E - E.mean()) / E.std(),
            "Nearly: divide by J in the variance, not J - 1.": lambda E: (
                z_scores(E) * np.sqrt(1 - 1 / E.shape[1])
            ),
            "Divide by the standard deviation, not the variance.": lambda E: (
                z_scores(E) / E.std(1)[:, None]
            ),
        },
        hint="`E.mean(axis=1, keepdims=True)` is a column of means that broadcasts against `E`.",
        explanation="NumPy's `std` divides by $J$, as our formula does.",
    ),
    "residues": Formula(
        residues,
        generate_matrix_cases,
        {
            "Each base holds the background, so it went twice: add it back.": lambda B: (
                residues(B) - B.mean()
            ),
            "The background is added, not subtracted.": lambda B: residues(B) - 2 * B.mean(),
            "The paper's misprint: the second base is the column's mean.": lambda B: (
                B - 2 * B.mean(1)[:, None] + B.mean()
            ),
            "The sign is reversed: observed minus expected.": lambda B: -residues(B),
        },
        hint="You need three means: along each axis, and of everything. Use `keepdims=True` for "
        "the gene bases.",
        explanation="Each base holds the background once, so it must be added back once.",
    ),
    "msr_changes": Choice(
        "c",
        {
            "a": "The gene's base rises by as much, and Eq. 3 takes it off again.",
            "b": "The condition's base rises by as much, and Eq. 3 takes it off again.",
            "c": "The model is additive: it absorbs shifts, but not a change of amplitude.",
        },
        hint="After which change can the block still be written as Eq. 1?",
    ),
}
