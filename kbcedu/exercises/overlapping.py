"""The exercises of lesson 13."""

import numpy as np

from kbcedu.arrays import Array
from kbcedu.exercises.checking import Cases, Choice, Formula
from kbcedu.exercises.random_inputs import InputGenerator


def best_profile(G: Array, a: Array) -> Array:
    total = a @ G
    return total / np.sqrt((total**2).sum())


def generate_profile_cases(rng: InputGenerator) -> Cases:
    n, J = rng.draw_shape()
    yield rng.draw_values(n, J), rng.draw_positives(n)
    yield -rng.draw_positives(J, J), rng.draw_positives(J) / 10
    yield rng.draw_values(1, J), rng.draw_positives(1)


def joins(Z: Array, o: Array, price: float) -> Array:
    return np.maximum(Z @ o, 0) ** 2 > price


def generate_joining_cases(rng: InputGenerator) -> Cases:
    J = rng.draw_length()
    o = best_profile(rng.draw_values(1, J), np.ones(1))
    yield rng.draw_values(6, J) / 4, o, rng.draw_number(0.1, 0.9)
    # Genes on both sides of the price, near it and far from it, and their opposites.
    price = rng.draw_number(0.1, 3)
    amplitudes = np.sqrt(price) * np.array([0.6, 0.99, 1.01, 1.5, -1.5, -0.5])
    yield np.outer(amplitudes, o), o, price
    yield np.outer([0.0, 1, -1], np.eye(J)[0]), np.eye(J)[0], 0.0


EXERCISES: dict[str, Choice | Formula] = {
    "best_profile": Formula(
        best_profile,
        generate_profile_cases,
        {
            "The direction is right. Now scale it to length 1.": lambda G, a: a @ G,
            "That is a weighted mean. The constraint asks for length 1.": lambda G, a: (
                a @ G / a.sum()
            ),
            "That is the worst profile: take the positive root.": lambda G, a: -best_profile(G, a),
            "A length is the square root of the sum of squares.": lambda G, a: (
                a @ G / ((a @ G) ** 2).sum()
            ),
            "That is the best profile of any length; scale it to 1.": lambda G, a: a @ G / (a @ a),
            "A gene counts in proportion to its amplitude.": lambda G, a: best_profile(G, a**0),
        },
        hint=r"The gradient of $z \cdot o$ is $z$, and that of $\|o\|^2$ is $2 o$.",
        explanation="The multiplier is whatever gives the sum length 1.",
    ),
    "joins": Formula(
        joins,
        generate_joining_cases,
        {
            "An amplitude is never negative: opposite genes stay out.": lambda Z, o, price: (
                (Z @ o) ** 2 > price
            ),
            "Those are the genes that stay out.": lambda Z, o, price: ~joins(Z, o, price),
            "A gene saves the square of its amplitude.": lambda Z, o, price: Z @ o > price,
        },
        hint="Find each gene's best amplitude. How much does it take off the sum of squares?",
        explanation=r"Joining saves $a_i^2$ and costs $\lambda$.",
    ),
    "repeated_condition": Choice(
        "b",
        {
            "a": "That is what one weight for each condition does. Is the copy new evidence?",
            "b": "The copies vary together, so their sum has twice the variance and less weight.",
            "c": "The ridge keeps the matrix invertible, and what the copies share still counts.",
        },
        hint="Along which direction do the genes spread out, when two conditions are equal?",
    ),
}
