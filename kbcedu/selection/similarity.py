"""Whether a new sample resembles the training samples over all genes, whatever its class."""

from dataclasses import dataclass

import numpy as np
from sklearn.utils.extmath import randomized_svd

from kbcedu.arrays import Array

AXIS_COUNT = 5
MIN_LEVEL_CORRELATION = 0.1  # a lower correlation with the typical sample: the genes were centred


@dataclass
class Similarity:
    """A sample is unusual if `compute_correlations` gives it less than `min_correlation`.

    That is its correlation with the typical sample, of which it needs half of what nearly all
    training samples reach. Centred genes have no typical levels, but still rise and fall together.
    There it is the multiple correlation with the training data's principal `axes`, and it needs a
    third of what a training sample usually reaches with the axes of the other half of them.
    """

    min_correlation: float
    axes: list[list[float]]

    def compute_correlations(self, aligned: Array, levels: Array) -> Array:
        """Each sample's, over the genes that it has. `levels` is the typical sample."""
        if self.axes:
            return _correlate_axes(aligned, np.array(self.axes))
        return _correlate_profiles(aligned, levels)


def fit_similarity(aligned: Array) -> Similarity:
    """Learn the threshold from the training samples (rows), which have no missing values."""
    lowest = np.quantile(_correlate_profiles(aligned, aligned.sum(axis=0) - aligned), 0.05)
    if lowest > MIN_LEVEL_CORRELATION:
        return Similarity(float(lowest / 2), [])
    halves = np.array_split(aligned, 2)
    held_out = [_correlate_axes(a, _compute_axes(b)) for a, b in (halves, halves[::-1])]
    axes = _compute_axes(aligned).astype(float).round(6).tolist()
    return Similarity(float(np.median(np.concatenate(held_out)) / 3), axes)


def _compute_axes(samples: Array) -> Array:
    return randomized_svd(samples - samples.mean(axis=0), AXIS_COUNT, random_state=0)[2]


def _correlate_axes(samples: Array, axes: Array) -> Array:
    return np.linalg.norm([_correlate_profiles(samples, axis) for axis in axes], axis=0)


def _correlate_profiles(samples: Array, profiles: Array) -> Array:
    """Each sample with its profile, over the genes that it has. A constant sample gets 0."""
    is_observed = ~np.isnan(samples)
    counts = is_observed.sum(axis=1, keepdims=True, dtype=samples.dtype).clip(1)
    a, b = (np.where(is_observed, values, 0) for values in (samples, profiles))
    a, b = (is_observed * (values - values.sum(1, keepdims=True) / counts) for values in (a, b))
    norms = np.linalg.norm(a, axis=1) * np.linalg.norm(b, axis=1)
    return np.einsum("jk,jk->j", a, b) / np.where(norms > 0, norms, 1)
