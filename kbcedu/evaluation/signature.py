"""Fitting a signature and measuring it: against baselines, chance and the sample sheet."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from sklearn.base import clone

from kbcedu.arrays import Array
from kbcedu.baselines import AnovaF, RandomGenes
from kbcedu.equations.preservation import compute_permutation_p_value
from kbcedu.evaluation.selection import METRICS, SETTING, compute_accuracies
from kbcedu.selection.calibration import compute_log_likelihoods, fit_calibration
from kbcedu.selection.cross_validation import HeldOut, run_cross_validation
from kbcedu.selection.folds import MIN_CLASS_SIZE
from kbcedu.selection.signature import Signature
from kbcedu.selection.training_set import TrainingSet

GENE_COUNTS = (5, 10, 20, 50)
MIN_STANDARD_ERRORS = 2.5  # by which an accuracy must exceed chance


@dataclass(frozen=True, eq=False)
class SignatureEvaluation:
    """The result of `evaluate_signature`.

    Attributes
    ----------
    signature : fitted on all samples, and calibrated.
    table : the accuracies by selector and number of genes.
    accuracy, balanced_accuracy : those of the signature's own row.
    predicted, folds : repeats x samples, each held-out sample's class and fold.
    frequencies : by gene, the share of the folds that chose it.
    null_accuracies : the accuracy on each permutation of the classes.
    is_significant : whether the balanced accuracy exceeds chance. Rare classes are left out.
    """

    signature: Signature
    table: pd.DataFrame
    accuracy: float
    balanced_accuracy: float
    predicted: Array
    folds: Array
    frequencies: pd.Series
    null_accuracies: Array
    is_significant: bool

    @property
    def p_value(self) -> float:
        return float(
            compute_permutation_p_value(np.array(self.accuracy - 1e-12), self.null_accuracies)
        )

    def list_folds(self, training: TrainingSet) -> pd.DataFrame:
        """A row for each sample in each repeat, with its group, fold and predicted class."""
        repeats, samples = np.indices(self.folds.shape).reshape(2, -1)
        columns = {
            "repeat": repeats + 1,
            "fold": self.folds.ravel() + 1,
            "sample": training.X.index[samples],
            "group": training.groups[samples] + 1,
            "class": training.labels[training.classes[samples]],
            "predicted": training.labels[self.predicted.ravel()],
        }
        return pd.DataFrame(columns).sort_values(["repeat", "fold"], ignore_index=True)


def evaluate_signature(
    signature: Signature, training: TrainingSet, n_permutations: int = 0, **running: Any
) -> SignatureEvaluation:
    """Do what `signature.fit` does, with two baselines in its folds. `running` has `n_jobs`."""
    signature.fit_model(training)
    selector, count = clone(signature.selector_), signature.n_genes
    name, running = type(selector).__name__, running | {"seed": signature.random_state}
    selectors = {name: selector, "AnovaF": AnovaF(), "RandomGenes": RandomGenes()}
    counts = {min(n, training.prepared.shape[1]) for n in GENE_COUNTS} | {count}
    results = run_cross_validation(training, selectors, counts, **running)
    signature.calibrate_model(training, own := results[name, count])

    predicted = {key: predict_held_out(value, training.groups) for key, value in results.items()}
    rows = [(key[0], "LDA", key[1], *_score_predictions(own, p)) for key, p in predicted.items()]
    table = pd.DataFrame(rows, columns=[*SETTING, "accuracy", "sd_over_folds", METRICS[1]])
    accuracy, _, balanced = _score_predictions(own, predicted[name, count])
    null_accuracies = np.empty(0)
    if n_permutations:
        running |= {"n_repeats": 0, "n_permutations": n_permutations}
        (null,) = run_cross_validation(training, {name: selector}, [count], **running).values()
        null_accuracies = np.mean(predict_held_out(null, training.groups) == null.classes, axis=1)
    frequencies = pd.Series(np.concatenate(own.genes)).value_counts() / len(own.genes)
    is_significant = _is_above_chance(predicted[name, count], training)
    return SignatureEvaluation(
        signature,
        table,
        accuracy,
        balanced,
        predicted[name, count],
        own.folds,
        frequencies,
        null_accuracies,
        is_significant,
    )


def predict_held_out(held_out: HeldOut, groups: Array) -> Array:
    """Repeats x samples: each fold's classes, under a calibration fitted on the other folds."""
    predicted = np.empty_like(held_out.folds)
    for repeat, (classes, folds) in enumerate(zip(held_out.classes, held_out.folds, strict=True)):
        scores, priors = held_out.scores[repeat], np.bincount(classes) / len(classes)
        log_likelihoods = compute_log_likelihoods(scores[None], classes, groups)
        for fold in np.unique(folds):
            calibration = fit_calibration(log_likelihoods[..., folds != fold])
            probabilities = calibration.compute_probabilities(scores[folds == fold], priors)
            predicted[repeat, folds == fold] = probabilities.argmax(axis=1)
    return predicted


def _score_predictions(held_out: HeldOut, predicted: Array) -> tuple[float, float, float]:
    """The accuracy, its standard deviation over the folds, and the balanced accuracy."""
    accuracy, balanced = compute_accuracies(held_out.classes.ravel(), predicted.ravel())
    by_fold = [
        is_right[folds == fold].mean()
        for is_right, folds in zip(predicted == held_out.classes, held_out.folds, strict=True)
        for fold in np.unique(folds)
    ]
    return float(accuracy), float(np.std(by_fold, ddof=1)), float(balanced)


def _is_above_chance(predicted: Array, training: TrainingSet) -> bool:
    classes, sizes = training.classes, training.class_sizes.to_numpy()
    recalls = np.bincount(classes, np.mean(predicted == classes, axis=0)) / np.bincount(classes)
    is_common = sizes >= MIN_CLASS_SIZE
    chance = 1 / is_common.sum()
    error = chance * np.sqrt(chance * (1 - chance) * np.sum(1 / sizes[is_common]))
    return bool(recalls[is_common].mean() - chance >= MIN_STANDARD_ERRORS * error)
