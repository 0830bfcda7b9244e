r"""Probabilities from a classifier's scores, calibrated on held-out predictions.

.. math:: p = (1 - w) \, \mathrm{softmax}(s / T) + w \pi

The temperature T corrects scores s that are too far apart. The weight w of the priors covers the
samples on which the genes say nothing: a few that are mislabelled or atypical, or all of them.
"""

from typing import NamedTuple

import numpy as np
from scipy.special import softmax

from kbcedu.arrays import Array

TEMPERATURES = np.geomspace(0.5, 200, 20)
PRIOR_WEIGHTS = np.r_[0, np.geomspace(0.01, 1, 14)]
# Half of the prior probability is on w = 1: that the genes carry no information.
LOG_PRIOR = np.log(np.where(PRIOR_WEIGHTS == 1, len(PRIOR_WEIGHTS) - 1, 1))


class Calibration(NamedTuple):
    temperature: float
    prior_weight: float = 0.0

    def compute_probabilities(self, scores: Array, priors: Array) -> Array:
        """The last axis of `scores` is the classes."""
        sharpened = softmax(scores / self.temperature, axis=-1)
        return (1 - self.prior_weight) * sharpened + self.prior_weight * priors


def compute_log_likelihoods(scores: Array, classes: Array, groups: Array) -> Array:
    """Temperatures x prior weights x samples, from held-out repeats x samples x classes scores.

    The repeats of a sample count as one observation, and so do a group's samples of one class.
    """
    priors = np.bincount(classes) / len(classes)
    probabilities = softmax(scores / TEMPERATURES[:, None, None, None], axis=-1)
    of_true_class = probabilities[:, None, :, np.arange(len(classes)), classes]
    weights = PRIOR_WEIGHTS[:, None, None]
    mixed = (1 - weights) * of_true_class + weights * priors[classes]
    cells = groups * len(priors) + classes
    return np.log(mixed.clip(1e-300)).mean(axis=2) / np.bincount(cells)[cells]


def fit_calibration(log_likelihoods: Array) -> Calibration:
    """The posterior mean. Unlike the best fit, it stays moderate after a few hits by chance."""
    posterior = softmax(log_likelihoods.sum(axis=2) + LOG_PRIOR)
    weights = posterior @ (1 - PRIOR_WEIGHTS) + 1e-300
    temperature = np.exp(np.average(np.log(TEMPERATURES), weights=weights))
    prior_weight = min(posterior.sum(axis=0) @ PRIOR_WEIGHTS, 0.999)  # the scores still break ties
    return Calibration(float(temperature), float(prior_weight))
