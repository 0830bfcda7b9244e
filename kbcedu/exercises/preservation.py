"""The exercises of lesson 14."""

import numpy as np

from kbcedu.arrays import Array
from kbcedu.equations.preservation import normalize_genes
from kbcedu.exercises.checking import Cases, Choice, Formula
from kbcedu.exercises.random_inputs import InputGenerator


def find_peak_time(a: Array, b: Array, period: float) -> Array:
    angle = np.arctan2(b, a)
    return (period * angle / (2 * np.pi)) % period


def generate_peak_cases(rng: InputGenerator) -> Cases:
    n = rng.draw_length()
    yield rng.draw_positives(n), rng.draw_positives(n), rng.draw_number(20, 120)
    # A wave in each quadrant.
    a, b = rng.draw_positives(2, 4) * np.array([[1, -1, -1, 1], [1, 1, -1, -1]])
    yield a, b, rng.draw_number(20, 120)


def compute_mean_correlation(Z: Array) -> float:
    n, s = len(Z), Z.sum(axis=0)
    return (s @ s - n) / (n * (n - 1))


def generate_correlation_cases(rng: InputGenerator) -> Cases:
    n, J = rng.draw_shape()
    yield (normalize_genes(rng.draw_values(n + 1, J + 1)),)
    yield (normalize_genes(rng.draw_values(2, J + 1)),)
    yield (normalize_genes(rng.draw_values(J + 1, J + 1)),)


EXERCISES: dict[str, Choice | Formula] = {
    "peak_time": Formula(
        find_peak_time,
        generate_peak_cases,
        {
            "That is an angle. A whole turn, 2 pi, takes one period.": lambda a, b, period: (
                find_peak_time(a, b, 2 * np.pi)
            ),
            "The tangent of the angle is b / a, not a / b.": lambda a, b, period: find_peak_time(
                b, a, period
            ),
            "Some times are negative. The wave peaks again one period later.": (
                lambda a, b, period: period * np.arctan2(b, a) / (2 * np.pi)
            ),
            "b / a is the same for a wave and its negative. Use np.arctan2(b, a).": (
                lambda a, b, period: (period * np.arctan(b / a) / (2 * np.pi)) % period
            ),
        },
        hint=r"A cosine is highest where its argument is 0. `np.arctan2(b, a)` gives $\varphi$.",
        explanation=r"The peak is at $\omega t = \varphi$, give or take whole periods.",
    ),
    "mean_correlation": Formula(
        compute_mean_correlation,
        generate_correlation_cases,
        {
            "That mean includes each gene's correlation with itself.": lambda Z: np.mean(Z @ Z.T),
            "Take off the n terms that pair a gene with itself.": lambda Z: (
                np.sum(Z @ Z.T) / (len(Z) * (len(Z) - 1))
            ),
            "There are n (n - 1) terms left, not n squared.": lambda Z: (
                (np.sum(Z @ Z.T) - len(Z)) / len(Z) ** 2
            ),
            "The sum holds each pair twice, so divide by n (n - 1).": lambda Z: (
                2 * compute_mean_correlation(Z)
            ),
        },
        hint=r"How many of the $n^2$ terms have $i = k$, and what is each of them?",
        explanation=r"The $n$ terms with $i = k$ are 1 each, and $n (n - 1)$ terms remain.",
    ),
    "null_correlation": Choice(
        "c",
        {
            "a": "That assumes that unrelated genes have a correlation of 0. Do they, here?",
            "b": "Even a small mean can be far beyond chance, if it is over many genes.",
            "c": "Whatever moves many genes at once gives every set of genes some correlation.",
        },
        hint="Suppose that most genes rise slowly during this experiment. What does any set score?",
    ),
}
