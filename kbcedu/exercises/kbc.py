"""The exercises of lessons 04 to 07."""

import numpy as np

from kbcedu.arrays import Array
from kbcedu.exercises.checking import Cases, Choice, Formula, normalize_sum
from kbcedu.exercises.random_inputs import InputGenerator


def gene_cost(e: Array, o: Array, w: Array) -> float:
    d = e - o
    r = d - w @ d
    return w @ (d**2 + r**2)


def generate_gene_cases(rng: InputGenerator) -> Cases:
    J = rng.draw_length()
    yield rng.draw_values(J), rng.draw_values(J), rng.draw_weights(J)
    yield rng.draw_values(J), rng.draw_values(J), np.eye(J)[rng.integers(J)]
    yield (o := rng.draw_values(J)) + rng.draw_number(1, 3), o, rng.draw_weights(J)  # parallel


def multiplier(D: Array, delta: float) -> float:
    return delta - delta * np.log(np.exp(-D / delta).sum())


def generate_multiplier_cases(rng: InputGenerator) -> Cases:
    yield rng.draw_positives(rng.draw_length()), rng.draw_number(2, 8)
    yield rng.draw_positives(1), rng.draw_number(2, 8)
    yield np.zeros(rng.draw_length()), rng.draw_number(0.1, 1)


def condition_weights(D: Array, delta: float) -> Array:
    powers = np.exp(-(D - D.min(axis=1, keepdims=True)) / delta)
    return powers / powers.sum(axis=1, keepdims=True)


def generate_dispersion_cases(rng: InputGenerator) -> Cases:
    K, J = rng.draw_shape()
    yield rng.draw_positives(K, J), rng.draw_number(2, 8)
    yield rng.draw_positives(J, J), rng.draw_number(2, 8)
    yield rng.draw_positives(K, J), 10.0 ** -rng.integers(4, 9)
    yield 2000 + rng.draw_positives(K, J), rng.draw_number(1, 2)
    yield 1 + rng.draw_positives(K, J) / 1e4, 1e-4  # a small delta that leaves no sole winner


def effective_conditions(W: Array) -> Array:
    return np.exp(-(W * np.log(np.where(W > 0, W, 1))).sum(axis=1))


def generate_weight_cases(rng: InputGenerator) -> Cases:
    K, J = rng.draw_shape()
    yield (rng.draw_weights(K, J),)
    yield (np.insert(rng.draw_weights(K, J), rng.integers(J), 0, axis=1),)
    yield (np.eye(J),)
    yield (normalize_sum(rng.draw_positives(1, J + 3) ** 4),)  # small weights count too


def one_vs_rest(plain: float, K: int) -> float:
    return 1 - 2 * (1 - plain) / K


def generate_accuracy_cases(rng: InputGenerator) -> Cases:
    yield rng.draw_number(0.3, 0.95), int(rng.integers(3, 12))
    yield float(rng.integers(2)), int(rng.integers(2, 5))


def implied_accuracy(score: float, K: int) -> float:
    return 1 - K * (1 - score) / 2


def generate_score_cases(rng: InputGenerator) -> Cases:
    for plain, K in generate_accuracy_cases(rng):
        yield one_vs_rest(plain, K), K


EXERCISES: dict[str, Choice | Formula] = {
    "gene_cost": Formula(
        gene_cost,
        generate_gene_cases,
        {
            "That is the dispersion alone; add the squared residues.": lambda e, o, w: (
                w @ (e - o) ** 2
            ),
            "That is the residue term alone.": lambda e, o, w: w @ (e - o - w @ (e - o)) ** 2,
            "The gene effect is a weighted mean, by Eq. 12.": lambda e, o, w: (
                w @ ((e - o) ** 2 + (e - o - np.mean(e - o)) ** 2)
            ),
        },
        hint="Find `d`, then the gene effect `w @ d`, then the residues.",
        explanation="This follows the definition. The lesson goes on with a shorter way.",
    ),
    "multiplier": Formula(
        multiplier,
        generate_multiplier_cases,
        {
            "A delta is missing: the derivative of w ln w is 1 + ln w.": lambda D, d: (
                multiplier(D, d) - d
            ),
            "The sum is in a denominator, so its logarithm gets a minus.": lambda D, d: (
                2 * d - multiplier(D, d)
            ),
        },
        hint="The first factor of Eq. 28 does not depend on $j$, so it comes out of the sum. Then "
        "take logarithms.",
        explanation=r"By Eq. 30, $\lambda_k = \delta - \delta \ln \sum_j \exp(-D_{kj} / \delta)$.",
    ),
    "kbc_weights": Formula(
        condition_weights,
        generate_dispersion_cases,
        {
            "Wrong axis: each bicluster's weights sum to 1 over the conditions.": lambda D, d: (
                normalize_sum(np.exp(-D / d), 0)
            ),
            "The minus is missing: a dispersed condition must get less.": lambda D, d: (
                normalize_sum(np.exp(D / d))
            ),
            "Divide by delta; do not multiply.": lambda D, d: normalize_sum(np.exp(-D * d)),
        },
        hint="`np.exp(-2000)` is 0 on a computer. Subtracting one number from a whole row of `D` "
        "multiplies the top and the bottom of Eq. 31 by the same factor.",
        explanation=r"After subtracting its least value, each row holds one $\exp(0) = 1$, so its "
        "sum is never 0.",
    ),
    "effective_conditions": Formula(
        effective_conditions,
        generate_weight_cases,
        {
            "That is the entropy itself; take exp of it.": lambda W: np.log(
                effective_conditions(W)
            ),
            "The entropy has a minus in front.": lambda W: 1 / effective_conditions(W),
            "A weight of 0 gives 0 * ln 0, which must count as 0.": lambda W: np.exp(
                -(W * np.log(W)).sum(1)
            ),
        },
        hint=r"As $w$ tends to 0, so does $w \ln w$. Replace the zeros inside the logarithm by 1.",
        explanation=r"$\ln 1 = 0$, so those terms vanish as they should.",
    ),
    "delta_units": Choice(
        "c",
        {
            "a": "Eq. 31 sees D / delta, and D changes with the data's units.",
            "b": "D is a sum of squares. What happens to a square?",
            "c": "D grows 100-fold, so delta must too. It has the units of the data, squared.",
        },
        hint=r"Eq. 31 depends only on $D_{kj} / \delta$.",
    ),
    "one_vs_rest": Formula(
        one_vs_rest,
        generate_accuracy_cases,
        {
            "A misplaced gene is wrong twice: missing here, intruding there.": lambda p, K: (
                1 - (1 - p) / K
            ),
            "The K questions are averaged, so divide the errors by K.": lambda p, K: (
                1 - 2 * (1 - p)
            ),
        },
        hint="A gene in the right place has all $K$ answers right. How many does a misplaced gene "
        "get wrong?",
        explanation='A misplaced gene has two wrong answers: "no" for its own phase, and "yes" for '
        r"another. There are $(1 - \text{plain}) \, I$ such genes, among $I K$ answers.",
    ),
    "chance_level": Choice(
        "c",
        {
            "a": "That is the plain accuracy of guessing. Put it into your formula.",
            "b": 'Most of the K questions have the easy answer "no". Use your formula.',
            "c": "1 - 2 (1 - 0.2) / 5 = 0.68, and the best matching adds a little.",
        },
        hint="Their plain accuracy is about $1/5$.",
    ),
    "implied_accuracy": Formula(
        implied_accuracy,
        generate_score_cases,
        {
            "That is the formula of lesson 06; solve it for plain.": one_vs_rest,
            "The 2 is missing: each error counted twice.": lambda s, K: 1 - K * (1 - s),
        },
        hint=r"Start from $\text{score} = 1 - 2 (1 - \text{plain}) / K$.",
        explanation=r"$1 - \text{plain} = K (1 - \text{score}) / 2$. So 0.85 stands for 0.625.",
    ),
    "what_follows": Choice(
        "b",
        {
            "a": "Agreement supports a reading, but cannot prove what another program did.",
            "b": "It is an inference: the best that the evidence allows, and to be named as one.",
            "c": "Nothing here says so: the published figures can be reproduced.",
        },
        hint="We have not seen the authors' program. What have we actually measured?",
    ),
}
