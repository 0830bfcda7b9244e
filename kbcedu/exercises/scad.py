"""The exercises of lesson 03."""

import numpy as np

from kbcedu.arrays import Array
from kbcedu.exercises.checking import Cases, Choice, Formula, normalize_sum
from kbcedu.exercises.random_inputs import InputGenerator


def centers(E: Array, U: Array, alpha: float) -> Array:
    V = U**alpha
    return V.T @ E / V.sum(axis=0)[:, None]


def generate_center_cases(rng: InputGenerator) -> Cases:
    I, J, K = rng.draw_shape(3)
    yield rng.draw_values(I, J), rng.draw_weights(I, K) / 2 + 0.5 / K, rng.draw_number(1.2, 2)
    yield rng.draw_values(3, 3), rng.draw_weights(3, 3) / 4 + 1 / 4, rng.draw_number(1.2, 2)
    yield rng.draw_values(K + 1, J), np.eye(K)[np.arange(K + 1) % K], 3  # crisp


def memberships(d: Array, alpha: float) -> Array:
    powers = d ** (1 / (1 - alpha))
    return powers / powers.sum(axis=1, keepdims=True)


def generate_membership_cases(rng: InputGenerator) -> Cases:
    I, K = rng.draw_shape()
    yield rng.draw_positives(I, K), rng.draw_number(2.1, 4)
    yield rng.draw_positives(K, K) / 10, rng.draw_number(1.2, 1.9)
    yield np.full((1, K), rng.draw_number(1, 5)), 2  # a tie


EXERCISES: dict[str, Choice | Formula] = {
    "scad_centers": Formula(
        centers,
        generate_center_cases,
        {
            "The power alpha is missing: it survives the derivative.": lambda E, U, a: centers(
                E, U, 1
            ),
            "The denominator needs the power alpha too.": lambda E, U, a: (
                (U**a).T @ E / U.sum(0)[:, None]
            ),
            "Not normalised: divide by the sum of u**alpha.": lambda E, U, a: (U**a).T @ E,
        },
        hint=r"Divide by $-2 w_{kj}^\beta$, and split the sum in two. A sum over $i$ of a product "
        "is a matrix product: `V.T @ E`, with `V = U**alpha`.",
        explanation=r"From $\sum_i u_{ik}^\alpha e_{ij} = o_{kj} \sum_i u_{ik}^\alpha$, the centre "
        "is a weighted mean.",
    ),
    "scad_memberships": Formula(
        memberships,
        generate_membership_cases,
        {
            "The paper's misprint: sum over biclusters, not over genes.": lambda d, a: (
                normalize_sum(d ** (1 / (1 - a)), 0)
            ),
            "The exponent's sign is wrong: a far centre must get less.": lambda d, a: normalize_sum(
                d ** (1 / (a - 1))
            ),
            "The exponent is 1 / (1 - alpha), not 1 - alpha.": lambda d, a: normalize_sum(
                d ** (1.0 - a)
            ),
        },
        hint="Raise `d` to the power, then make each *row* sum to 1.",
        explanation="Eq. 8 asks that each gene's memberships sum to 1, so the sum runs over "
        "axis 1.",
    ),
    "large_beta": Choice(
        "b",
        {
            "a": "That is the limit as beta falls to 1. What does 1 / (1 - beta) tend to?",
            "b": "The exponent 1 / (1 - beta) tends to 0, and any dispersion to the power 0 is 1.",
            "c": "They must still sum to 1.",
        },
        hint=r"What does the exponent $1 / (1 - \beta)$ tend to?",
    ),
}
