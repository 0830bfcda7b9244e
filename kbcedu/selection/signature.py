"""A gene signature: some genes and a classifier, which can be saved and applied to a new cohort."""

import os
from pathlib import Path
from typing import Any, Self

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator, ClassifierMixin, clone
from sklearn.utils import Tags
from sklearn.utils.validation import check_is_fitted

from kbcedu.arrays import Array
from kbcedu.core.formatting import format_names
from kbcedu.core.validation import match_by_name
from kbcedu.preparation.frames import as_frame
from kbcedu.preparation.missing import impute_means
from kbcedu.selection.base import GeneSelector
from kbcedu.selection.calibration import compute_log_likelihoods, fit_calibration
from kbcedu.selection.cross_validation import HeldOut, run_cross_validation
from kbcedu.selection.discriminant import ShrunkenLDA
from kbcedu.selection.folds import MIN_CLASS_SIZE
from kbcedu.selection.greedy import GreedyKBCGS
from kbcedu.selection.platforms import center_genes, compare_correlations
from kbcedu.selection.reference import ReferenceScale
from kbcedu.selection.signature_file import MAX_DISTANCE, encode_signature, read_signature
from kbcedu.selection.similarity import fit_similarity
from kbcedu.selection.training_set import TrainingSet, build_training_set, compute_nuisance

USUAL_QUANTILE = 0.95  # the share of new samples of the known classes that should pass
PLATFORM_HINT = (
    "For another platform, run kbcedu select --shared-with this cohort, and predict with "
    "`center_cohort=True`."
)


class Signature(ClassifierMixin, BaseEstimator):
    """What `kbcedu select` fits: a `ReferenceScale`, a selector and a calibrated `ShrunkenLDA`.

    X is samples x genes, as measured: preparation is part of the fit. New samples may have their
    genes in another order, lack some, and be on another scale.

    Parameters
    ----------
    n_genes : how many genes to keep.
    selector : a gene selector; `GreedyKBCGS()` if None.
    preparing : options for the `Preparer`. `merge` is "max-mean" unless it is given.
    random_state : seeds the folds that calibrate the probabilities.

    Attributes
    ----------
    genes_, classes_ : the chosen genes, best first; the labels.
    reference_, selector_, model_ : the `Reference`, the selector and the `ShrunkenLDA`.
    similarity_ : the `Similarity`, which tells an unusual sample over all genes.
    usual_distance_ : a sample that is further than this from every class is unusual too.
    unnamed_genes_ : the number of columns if X was an array, and so must be one again; else 0.
    about_ : notes that are saved with the signature, such as its accuracy.

    Examples
    --------
    >>> from kbcedu.datasets import load_cancer
    >>> leukemia = load_cancer("leukemia")
    >>> signature = Signature(20).fit(leukemia.X[::2], leukemia.y[::2])
    >>> unlogged_and_reversed = 2 ** leukemia.X.iloc[1::2, ::-1]
    >>> signature.score(unlogged_and_reversed, leukemia.y[1::2]) > 0.9
    True
    """

    def __init__(
        self,
        n_genes: int = 50,
        *,
        selector: GeneSelector | None = None,
        preparing: dict[str, Any] | None = None,
        random_state: int | None = 0,
    ) -> None:
        self.n_genes = n_genes
        self.selector = selector
        self.preparing = preparing
        self.random_state = random_state

    def fit(self, X: Any, y: Any, groups: Any = None, covariates: Any = None) -> Self:
        """Learn the scale, the genes and the classifier, and calibrate it by cross-validation.

        `groups` names each sample's subject; by default replicates are looked for in X.
        `covariates` is a table of batches or quantities to adjust for. New samples need none.
        """
        sheet = None
        if groups is not None:
            subjects = np.asarray(match_by_name(groups, X, "groups"))
            if subjects.shape != (len(X),) or pd.isna(subjects).any():
                raise ValueError(f"groups must have a name for each of the {len(X)} samples.")
            sheet = pd.DataFrame({"subject": subjects})
        column = None if sheet is None else "subject"
        training = build_training_set(X, y, self.preparing, sheet, column, covariates)
        self.fit_model(training)
        self.unnamed_genes_ = 0 if isinstance(X, pd.DataFrame) else self.n_features_in_
        if training.can_cross_validate:
            selectors, counts = {"": clone(self.selector_)}, [self.n_genes]
            (held_out,) = run_cross_validation(
                training, selectors, counts, seed=self.random_state
            ).values()
            self.calibrate_model(training, held_out)
        return self

    def fit_model(self, training: TrainingSet) -> None:
        """The first half of `fit`: everything that needs no held-out samples."""
        scale, classes = ReferenceScale(training.preparing), training.classes
        aligned = scale.fit_transform(training.X, classes).to_numpy()
        nuisance = compute_nuisance(aligned, training.covariates, classes)
        selector = GreedyKBCGS() if self.selector is None else clone(self.selector)
        self.selector_ = selector.set_params(n_genes=self.n_genes).fit(aligned - nuisance, classes)
        genes = self.selector_.order_[: self.n_genes]
        self.genes_, self.reference_ = scale.genes_[genes], scale.reference_
        labels = training.labels[classes]
        self.model_ = ShrunkenLDA().fit(aligned[:, genes], labels, nuisance[:, genes])
        all_genes = self.reference_.align_samples(training.X).to_numpy()
        self.similarity_ = fit_similarity(impute_means(all_genes))
        self.usual_distance_ = MAX_DISTANCE
        self.n_features_in_, self.unnamed_genes_ = training.X.shape[1], 0
        self.about_: dict[str, Any] = {}

    def calibrate_model(self, training: TrainingSet, held_out: HeldOut) -> None:
        """The second half of `fit`: the probabilities and the usual distance."""
        self.model_.calibration_ = fit_calibration(
            compute_log_likelihoods(held_out.scores, training.classes, training.groups)
        )
        is_common = training.class_sizes.to_numpy()[training.classes] >= MIN_CLASS_SIZE
        # Weibull's quantile is the one that a new sample exceeds as often as is asked.
        limits = np.quantile(held_out.distances[:, is_common], USUAL_QUANTILE, 1, method="weibull")
        self.usual_distance_ = min(float(limits.mean()), MAX_DISTANCE)

    @property
    def classes_(self) -> Array:
        return self.model_.classes_

    def predict(self, X: Any, **options: Any) -> Array:
        """Each sample's most probable class. `options` are those of `assess`."""
        probabilities = self.predict_proba(X, **options)
        return self.classes_[probabilities.argmax(axis=1)]

    def predict_proba(self, X: Any, **options: Any) -> Array:
        """Samples x `classes_`. A cohort that the signature does not suit raises ValueError."""
        return self.assess(X, **options)[0]

    def score(self, X: Any, y: Any, sample_weight: Any = None) -> float:
        """The share of samples that get their class."""
        return super().score(X, match_by_name(y, X), match_by_name(sample_weight, X, "weights"))

    def assess(
        self, X: Any, *, center_cohort: bool = False, kind: str = "auto"
    ) -> tuple[Array, pd.DataFrame]:
        """The probabilities, and a table of how well each sample suits the signature.

        Its columns are `genes_missing`; `correlation` with the training data, over all genes;
        `distance` from the nearest class, in standard deviations a gene; and `unusual`.

        `center_cohort` prepares X as values of this `kind`, and standardises each gene within X.
        That bridges platforms, but assumes the training data's mix of classes. `correlation` is
        then one value for the cohort, from `compare_correlations`.
        """
        check_is_fitted(self, "model_")
        table = self.reference_.match_columns(self._check_input(X))
        if center_cohort:
            self._check_coverage(table.columns, needs_scale=False)
            genes = center_genes(table, self.genes_, self.model_, self.reference_, kind)
            correlations = np.full(len(table), compare_correlations(genes, self.model_))
            is_dissimilar = np.zeros(len(table), bool)
        else:
            aligned = self.reference_.align_samples(table)
            self._check_coverage(aligned.columns[aligned.notna().any()], needs_scale=True)
            genes = self.reference_.apply_units(aligned)[self.genes_]
            levels = self.reference_.kept.to_numpy()
            correlations = self.similarity_.compute_correlations(aligned.to_numpy(), levels)
            is_dissimilar = correlations < self.similarity_.min_correlation
        counts = genes.notna().sum(axis=1).to_numpy()
        has_no_ranks = ~(table.fillna(0) != 0).any(axis=1) & (self.reference_.method == "ranks")
        if (is_empty := (counts == 0) | has_no_ranks).any():
            raise ValueError(
                "These samples are all zero, or have no value for any gene of the signature: "
                f"{format_names(table.index[is_empty])}. Leave them out with `columns`."
            )
        distances, missing = self.model_.compute_scores(genes)[1], len(self.genes_) - counts
        self._check_similarity(is_dissimilar, correlations, distances)
        checks = {"genes_missing": missing, "correlation": correlations, "distance": distances}
        checks["unusual"] = is_dissimilar | (missing >= counts) | (distances > self.usual_distance_)
        return self.model_.predict_proba(genes), pd.DataFrame(checks, table.index)

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write the signature to a JSON file."""
        check_is_fitted(self, "model_")
        Path(path).expanduser().write_text(encode_signature(self), encoding="utf-8")

    @classmethod
    def load(cls, path: str | os.PathLike[str]) -> Self:
        """Read a signature from its file, or from the directory that `kbcedu select` wrote."""
        return read_signature(cls(), path)

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = tags.input_tags.sparse = True
        # Of the two features in scikit-learn's test data, the size factor takes one.
        tags.classifier_tags.poor_score = True
        return tags

    def _check_input(self, X: Any) -> pd.DataFrame:
        table = as_frame(X)
        if not self.unnamed_genes_:
            if not isinstance(X, pd.DataFrame):
                raise ValueError("The genes are matched by name, so X must be a DataFrame.")
            return table
        if table.shape[1] != self.unnamed_genes_:
            raise ValueError(
                f"X has {table.shape[1]} features, but Signature is expecting "
                f"{self.unnamed_genes_} features as input: the genes seen by fit, in their order."
            )
        return table.set_axis(range(table.shape[1]), axis=1)

    def _check_coverage(self, present: pd.Index, needs_scale: bool) -> None:
        absent, others = self.genes_.difference(present, sort=False), self.reference_.kept.index
        if 2 * len(absent) >= len(self.genes_):
            hint = PLATFORM_HINT
            if not others.isin(present).any():
                hint = "Do they use other IDs (see `id_column`, `annotation`), or is X transposed?"
            raise ValueError(
                f"These samples lack {len(absent)} of the signature's {len(self.genes_)} genes, "
                f"such as {format_names(absent, 5)}; over half must be there. {hint}"
            )
        # The signature's genes change with the class, so others must dominate the normalisation.
        others = others.difference(self.genes_, sort=False)
        count, required = others.isin(present).sum(), min(2 * len(self.genes_), len(others) // 2)
        if needs_scale and self.reference_.method != "values" and count < required:
            raise ValueError(
                f"These samples have only {count} of the training data's other genes, and "
                f"{required} are needed to put them on its scale. Give all the measured genes. "
                + PLATFORM_HINT
            )

    def _check_similarity(
        self, is_dissimilar: Array, correlations: Array, distances: Array
    ) -> None:
        if is_dissimilar.mean() > 0.5:
            raise ValueError(
                "These samples are unlike the training data: over all genes, they have a "
                f"correlation of {np.median(correlations):.2f} with them, where "
                f"{self.similarity_.min_correlation:.2f} is needed. They may have the wrong gene "
                f"names, or come from another tissue or platform. {PLATFORM_HINT}"
            )
        if np.mean(distances > MAX_DISTANCE) > 0.5:
            raise ValueError(
                "These samples are unlike the training data: the signature's genes are "
                f"{np.median(distances):.1f} standard deviations from the nearest class. They may "
                f"be in another unit, or come from another tissue or platform. {PLATFORM_HINT}"
            )
