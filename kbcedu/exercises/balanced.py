"""The exercises of lessons 08 and 09."""

import numpy as np

from kbcedu.arrays import Array
from kbcedu.equations.kbc import entropies
from kbcedu.exercises.checking import Cases, Choice, Formula, normalize_sum
from kbcedu.exercises.kbc import condition_weights, generate_dispersion_cases
from kbcedu.exercises.random_inputs import InputGenerator


def balanced_weights(D: Array, sizes: Array, delta: float) -> Array:
    s = D / sizes[:, None]
    powers = np.exp(-(s - s.min(axis=1, keepdims=True)) / delta)
    return powers / powers.sum(axis=1, keepdims=True)


def generate_sized_dispersion_cases(rng: InputGenerator) -> Cases:
    for per_gene, delta in generate_dispersion_cases(rng):
        sizes = rng.draw_counts(len(per_gene))
        yield per_gene * sizes[:, None], sizes, delta


def balanced_costs(costs: Array, W: Array, delta: float) -> Array:
    return costs + delta * (W * np.log(W)).sum(axis=1)


def generate_cost_cases(rng: InputGenerator) -> Cases:
    I, J, K = rng.draw_shape(3)
    yield rng.draw_positives(I, K), rng.draw_weights(K, J), rng.draw_number(0.1, 0.9)
    yield rng.draw_positives(K, K), rng.draw_weights(K, K), rng.draw_number(1.1, 2)
    yield rng.draw_positives(1, K), rng.draw_weights(K, J), 0.0


def label_cost(sizes: Array) -> float:
    return (sizes * np.log(sizes.sum() / sizes)).sum()


def generate_size_cases(rng: InputGenerator) -> Cases:
    yield (rng.draw_counts(rng.draw_length()),)
    yield (np.array([1.0, rng.integers(20, 60)]),)


def chances(costs: Array, sizes: Array, T: float) -> Array:
    odds = sizes * np.exp(-(costs - costs.min(axis=1, keepdims=True)) / T)
    return odds / odds.sum(axis=1, keepdims=True)


def generate_confidence_cases(rng: InputGenerator) -> Cases:
    I, K = rng.draw_shape()
    yield rng.draw_positives(I, K), rng.draw_counts(K), rng.draw_number(2.1, 6)
    yield rng.draw_values(K, K) / 10, rng.draw_counts(K), rng.draw_number(0.3, 0.9)
    yield np.zeros((1, K)), rng.draw_counts(K), 1.0


EXERCISES: dict[str, Choice | Formula] = {
    "doubled_genes": Choice(
        "a",
        {
            "a": "Every D doubles while delta stays, which is the same as halving delta.",
            "b": "D is a sum over genes, not a mean. What does it do?",
            "c": "Flatter weights need a smaller D / delta. Does D shrink?",
        },
        hint="Is $D_{kj}$ a sum over genes, or a mean?",
    ),
    "balanced_weights": Formula(
        balanced_weights,
        generate_sized_dispersion_cases,
        {
            "That is Eq. 31: divide D by the bicluster's size.": lambda D, n, d: condition_weights(
                D, d
            ),
            "Each bicluster divides by its own size, not by I.": lambda D, n, d: condition_weights(
                D / n.sum(), d
            ),
        },
        hint="`sizes[:, None]` is a column. The rest is your answer from lesson 04.",
        explanation="Divide each row by its size, and take the softmax.",
    ),
    "balanced_costs": Formula(
        balanced_costs,
        generate_cost_cases,
        {
            "The sign is wrong: entropy is a reward.": lambda c, W, d: c + d * entropies(W),
            "Each bicluster pays its own entropy: sum over axis 1 only.": lambda c, W, d: (
                c - d * entropies(W).sum()
            ),
            "The entropy is multiplied by delta.": lambda c, W, d: c - entropies(W),
        },
        hint="There is one entropy for each row of `W`, and so one for each column of `costs`.",
        explanation=r"$-\delta H_k = \delta \sum_j w_{kj} \ln w_{kj}$.",
    ),
    "objective_and_k": Choice(
        "a",
        {
            "a": "Splitting a bicluster can always keep the old centres and weights, or do better.",
            "b": "Take the best partition at the true K and split a bicluster. Can that cost more?",
            "c": "Nothing in the objective charges for a bicluster.",
        },
        hint="Split one bicluster in two, and give both halves the old centre and weights. What "
        "has changed?",
    ),
    "label_cost": Formula(
        label_cost,
        generate_size_cases,
        {
            "That is the cost for one gene; there are I.": lambda n: label_cost(n) / n.sum(),
            "That holds only for equal sizes.": lambda n: n.sum() * np.log(len(n)),
            "A cost is minus the log of a probability.": lambda n: -label_cost(n),
            "That is in bits; use the natural logarithm.": lambda n: label_cost(n) / np.log(2),
        },
        hint=r"One gene of bicluster $k$ costs $-\ln(I_k / I)$, and there are $I_k$ of them.",
        explanation=r"The total is $\sum_k I_k \ln(I / I_k)$.",
    ),
    "confidence": Formula(
        chances,
        generate_confidence_cases,
        {
            "The prior is missing: multiply by the sizes.": lambda c, n, T: normalize_sum(
                np.exp(-c / T)
            ),
            "The scale is missing: divide the costs by T.": lambda c, n, T: chances(c, n, 1),
            "Wrong axis: a gene's chances sum to 1 over the biclusters.": lambda c, n, T: (
                normalize_sum(n * np.exp(-c / T), 0)
            ),
        },
        hint="It is a softmax along each row, with one more factor.",
        explanation="`sizes` broadcasts along the rows.",
    ),
}
