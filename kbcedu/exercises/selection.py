"""The exercises of lessons 10 to 12."""

import numpy as np

from kbcedu.arrays import Array
from kbcedu.equations import kbcgs
from kbcedu.exercises.checking import Cases, Choice, Formula
from kbcedu.exercises.random_inputs import InputGenerator


def kernel_distance(x: Array, v: float, sigma: float) -> Array:
    return 2 - 2 * np.exp(-((x - v) ** 2) / (2 * sigma**2))


def generate_kernel_cases(rng: InputGenerator) -> Cases:
    n = rng.draw_length()
    yield rng.draw_values(n), rng.draw_number(-2, 2), rng.draw_number(2.1, 5)
    yield rng.draw_values(n) / 10, rng.draw_number(-1, 1), rng.draw_number(0.3, 0.9)
    yield np.array([0, 1000.0]) + (v := rng.draw_number(-2, 2)), v, 1.0


def lagrange_weights(D: Array, delta: float) -> Array:
    return 1 / len(D) + (D.mean() - D) / (2 * delta)


def generate_lagrange_cases(rng: InputGenerator) -> Cases:
    yield rng.draw_positives(rng.draw_length()), rng.draw_number(20, 40)
    yield rng.draw_positives(rng.draw_length()), rng.draw_number(0.2, 0.9)  # some go negative
    yield rng.draw_positives(1), 1.0


def balanced_accuracy(y: Array, predicted: Array) -> float:
    return np.array([np.mean(predicted[y == c] == c) for c in np.unique(y)]).mean()


def generate_prediction_cases(rng: InputGenerator) -> Cases:
    C = rng.integers(2, 5)
    y = rng.permutation(np.repeat(np.arange(C), rng.choice(6, C, replace=False) + 2))
    predicted = np.where(rng.random(len(y)) < 0.6, y, rng.integers(C, size=len(y)))
    predicted[np.unique(y, return_index=True)[1]] = np.arange(C)
    yield y, predicted
    yield y, np.full_like(y, y[0])  # classes that are never predicted
    yield y, np.where(predicted == y, y, C)  # a predicted class that no sample has
    yield 2 * y + 1, 2 * predicted + 1


def fill_gaps(E: Array) -> Array:
    return np.where(np.isnan(E), np.nanmedian(E, axis=1, keepdims=True), E)


def generate_missing_value_cases(rng: InputGenerator) -> Cases:
    I, J = rng.draw_shape()
    for genes, samples in [(I + 1, J + 5), (J + 2, J + 2), (1, J + 2)]:
        E = rng.draw_values(genes, samples)
        E[np.arange(genes), rng.permutation(samples)[:genes]] = np.nan
        yield (E,)
    yield (np.array([[np.nan, 0, np.nan, 2, J + 7], [I, 0, 1, 1, -5]]),)  # 0 is not missing
    yield (rng.draw_values(I, J),)


def per_million(counts: Array) -> Array:
    return 1e6 * counts / counts.sum(axis=0)


def generate_count_cases(rng: InputGenerator) -> Cases:
    I, J = rng.draw_shape()
    yield (rng.draw_counts(I, J),)
    yield (rng.draw_counts(J, J) * (1 - np.eye(J)),)
    yield (rng.draw_counts(I, 1).astype(int),)


EXERCISES: dict[str, Choice | Formula] = {
    "kernel_distance": Formula(
        kernel_distance,
        generate_kernel_cases,
        {
            "That is the kernel, a similarity. Put it into Eq. 3.": lambda x, v, s: (
                1 - kernel_distance(x, v, s) / 2
            ),
            "K(x, x) + K(v, v) is 2, and K(x, v) counts twice.": lambda x, v, s: (
                kernel_distance(x, v, s) / 2
            ),
            "The exponent's denominator is 2 sigma**2.": lambda x, v, s: kernel_distance(
                x, v, s / np.sqrt(2)
            ),
        },
        hint="What is $K(x, x)$?",
        explanation="$K(x, x) = K(v, v) = 1$, which leaves $2 - 2 K(x, v)$.",
    ),
    "lagrange_weights": Formula(
        lagrange_weights,
        generate_lagrange_cases,
        {
            "The sign is wrong: a dispersed gene must get less.": lambda D, d: lagrange_weights(
                -D, d
            ),
            "The derivative of delta * w**2 is 2 * delta * w.": lambda D, d: lagrange_weights(
                D, d / 2
            ),
            "These sum to 0: the 1 / p is missing.": lambda D, d: (D.mean() - D) / (2 * d),
            "That is the exact answer. Here, let weights go negative.": kbcgs.gene_weights,
        },
        hint="Sum the formula over all $p$ genes, and set the sum to 1.",
        explanation=r"The sum gives $p \lambda - \sum_k D_k = 2 \delta$.",
    ),
    "delta_and_ranking": Choice(
        "c",
        {
            "a": "delta divides every D alike. Can that swap two genes?",
            "b": "Only if D changed with the weights, and the class centres are fixed.",
            "c": "The weights fall as D rises, whatever delta is; delta only sets how steeply.",
        },
        hint=r"Does $D_k$ depend on the weights, or on $\delta$?",
    ),
    "noise_accuracy": Choice(
        "c",
        {
            "a": "It would be, had the test samples played no part in choosing the genes.",
            "b": "Among thousands of genes, some fit these very labels by luck, test samples too.",
            "c": "The genes were picked for fitting all the labels, the test samples' included.",
        },
        hint="Did the test samples have a say in which genes were picked?",
    ),
    "balanced_accuracy": Formula(
        balanced_accuracy,
        generate_prediction_cases,
        {
            "That is plain accuracy, where the large class rules.": lambda y, p: np.mean(y == p),
            "That is the mean precision: group by the true class.": lambda y, p: balanced_accuracy(
                p, y
            ),
            "Average over the true classes: one that is never predicted counts as 0.": (
                lambda y, p: np.mean([np.mean(p[y == c] == c) for c in np.unique(p)])
            ),
        },
        hint="For each class `c` in `np.unique(y)`, look at `predicted[y == c]`.",
        explanation="Each class counts once, however large it is.",
    ),
    "fill_gaps": Formula(
        fill_gaps,
        generate_missing_value_cases,
        {
            "Wrong axis: that is the sample's median.": lambda E: fill_gaps(E.T).T,
            "That is the mean, which an outlier drags along.": lambda E: np.where(
                np.isnan(E), np.nanmean(E, 1)[:, None], E
            ),
            "A missing value is not a zero.": np.nan_to_num,
            "The NaNs remain. Find them with np.isnan, and fill with np.nanmedian.": lambda E: E,
        },
        hint="Look up `np.nanmedian`, `np.isnan` and `np.where`.",
        explanation="The median is a cautious guess: it says nothing about timing, so it cannot "
        "invent a pattern.",
    ),
    "per_million": Formula(
        per_million,
        generate_count_cases,
        {
            "Wrong axis: depth belongs to a sample, a column.": lambda C: per_million(C.T).T,
            "Each sample has its own total.": lambda C: 1e6 * C / C.sum(),
            "Those are shares; multiply by a million.": lambda C: C / C.sum(0),
        },
        hint="Samples are columns.",
        explanation="Divide each column by its own total.",
    ),
    "what_leaks": Choice(
        "b",
        {
            "a": "That treats each value on its own, so nothing passes between samples.",
            "b": "Variances come from all samples, so the test samples help to choose the genes. "
            "No labels are used, so the bias is milder than in lesson 11, but the rule holds.",
            "c": "That treats each sample on its own, so nothing passes between samples.",
        },
        hint="In which step does the result for one sample depend on the other samples?",
    ),
}
