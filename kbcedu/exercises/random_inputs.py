"""Random arguments for the exercises' cases: small, and round enough to check by hand."""

from numpy.random import Generator

from kbcedu.arrays import Array


class InputGenerator(Generator):
    def draw_shape(self, ndim: int = 2) -> list[int]:
        """Lengths from 2 to 5 that all differ, so that a wrong axis shows."""
        return self.choice([2, 3, 4, 5], ndim, replace=False).tolist()

    def draw_length(self) -> int:
        return int(self.integers(3, 7))

    def draw_values(self, *shape: int) -> Array:
        """Numbers of either sign, all different."""
        return (self.choice(120, shape, replace=False) - 40) / 10

    def draw_positives(self, *shape: int) -> Array:
        """Numbers from 1 to 9, all different."""
        return (self.choice(81, shape, replace=False) + 10) / 10

    def draw_counts(self, *shape: int) -> Array:
        """Whole numbers from 1 to 60, all different, as floats."""
        return self.choice(60, shape, replace=False) + 1.0

    def draw_weights(self, *shape: int) -> Array:
        """Positive twentieths that sum to 1 in each row."""
        *rows, n = shape
        return (self.multinomial(20 - n, self.dirichlet([1] * n, rows or None)) + 1) / 20

    def draw_number(self, low: float, high: float) -> float:
        return round(self.uniform(low, high), 2)
