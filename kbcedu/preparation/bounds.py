"""Detection floors and saturation ceilings in a samples x genes matrix of logged values.

Where each sample has a bound of its own, the genes that lie on it move together.
"""

from dataclasses import dataclass

import numpy as np

from kbcedu.arrays import Array

MIN_TIE_COUNT = 3


@dataclass(frozen=True)
class Bounds:
    """One `floor` and one `ceiling` for all samples; infinite where there is none."""

    floor: float
    ceiling: float

    def transform(self, logs: Array) -> Array:
        """Clip to the bounds, and move the values on a sample's own bound to the common one."""
        clipped = logs.clip(self.floor, self.ceiling)
        for bound, own in zip((self.floor, self.ceiling), find_sample_bounds(logs), strict=True):
            if np.isfinite(bound):
                clipped[logs == own] = bound
        return clipped


def fit_bounds(logs: Array) -> Bounds:
    """If most samples have a floor or a ceiling, the one that suits nine in ten of those."""
    floors, ceilings = find_sample_bounds(logs)
    return Bounds(
        float(np.nanquantile(floors, 0.9)) if np.isnan(floors).mean() <= 0.5 else -np.inf,
        float(np.nanquantile(ceilings, 0.1)) if np.isnan(ceilings).mean() <= 0.5 else np.inf,
    )


def find_sample_bounds(logs: Array) -> list[Array]:
    """Two columns: each sample's lowest and highest value where genes tie on it, and else NaN."""
    extremes = [extreme.reduce(logs, axis=1, keepdims=True) for extreme in (np.fmin, np.fmax)]
    return [
        np.where(np.sum(logs == value, axis=1, keepdims=True) >= MIN_TIE_COUNT, value, np.nan)
        for value in extremes
    ]


def find_values_at_bounds(logs: Array) -> Array:
    """The mask of the values on their sample's floor or ceiling."""
    floors, ceilings = find_sample_bounds(logs)
    return (logs == floors) | (logs == ceilings)
