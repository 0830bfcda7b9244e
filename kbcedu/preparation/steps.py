"""The steps of `Preparer`, in order. Each fits itself to a `Stage`, and changes nothing."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from functools import partial
from typing import Any, Literal

import numpy as np
import pandas as pd

from kbcedu.arrays import Array, map_gene_blocks
from kbcedu.core.formatting import format_names
from kbcedu.core.ranks import compute_means
from kbcedu.preparation import kinds, missing, normalization
from kbcedu.preparation.adjustment import fit_adjustment
from kbcedu.preparation.bounds import fit_bounds
from kbcedu.preparation.merging import fit_merge
from kbcedu.preparation.summaries import (
    compute_variances,
    has_gene_levels,
    is_constant,
    sample_genes,
)

MIN_COUNT = 10  # reads, or samples that detect a gene
MIN_OBSERVED_COUNT = 3
MIN_SPARSITY = 0.25  # the share of zeros after filtering; bulk libraries have under a tenth


@dataclass(frozen=True)
class Stage:
    """The training data as a step receives them.

    Attributes
    ----------
    X, genes, samples : the samples x genes values, and their IDs.
    kind : what the values now are.
    depths : each sample's size factor so far.
    resolutions : the value of one read in each sample, after division by its size factor.
    unit : the smallest value that matters, such as a count or 1 TPM; 0 if none is a true zero.
    covariates : a row for each sample, and a column for each effect to regress out.
    """

    X: Array
    genes: pd.Index
    samples: pd.Index
    kind: str
    depths: Array
    resolutions: Array
    unit: float = 0
    zeros_are_missing: bool = False
    covariates: pd.DataFrame | None = None


@dataclass(frozen=True)
class Step:
    """A fitted `transform` of any samples, its `message`, and its `changes` to the `Stage`."""

    transform: Callable[[Array], Array] = np.asarray
    message: str = ""
    changes: dict[str, Any] = field(default_factory=dict)
    level: Literal["info", "warning"] = "info"


type Steps = Iterator[Step]


def invert_logs(data: Stage, options: Any) -> Steps:
    """No shift can align log(x + 1) of small counts, whose bias depends on the depth."""
    is_allowed = data.kind == "logs" and options.normalize and options.log == "auto"
    if is_allowed and (found := kinds.find_log_base(data.X)):
        base, kind = found
        message = f"They are log(x + 1) to base {base:.3g}, and x is prepared as {kind}"
        yield Step(partial(_invert_log, base=base, kind=kind), message, {"kind": kind})


def mask_undetected(data: Stage, options: Any) -> Steps:
    """Give every spelling of "not detected" one representation, NaN."""
    zeros = options.floor == "auto" and kinds.has_undetected_zeros(data.X, data.kind)
    transform = partial(missing.mask_undetected, kind=data.kind, zeros_are_missing=zeros)
    masked = transform(data.X)
    count = 0 if masked is data.X else np.isnan(masked).sum() - np.isnan(data.X).sum()
    message = _format_message("Took {} value(s) far outside the measured range as missing", count)
    yield Step(transform, message, {"zeros_are_missing": zeros})


def drop_uninformative_genes(data: Stage, options: Any) -> Steps:
    """Constant genes go before normalization makes them vary. Empty samples are an error."""
    is_empty = np.isnan(np.fmax.reduce(data.X, axis=1))
    if data.kind in ("counts", "abundances") and options.normalize:
        # A sample of zeros is a result where the others detect few genes too.
        detected = np.count_nonzero(data.X, axis=1)
        is_empty |= (detected == 0) & (np.median(detected) >= MIN_COUNT)
    if is_empty.any() and not is_empty.all():
        raise ValueError(
            f"These samples are empty or all zero: {format_names(data.samples[is_empty], 5)}. "
            "Leave them out, with `columns` or `labels`."
        )
    is_dropped = np.isnan(np.fmax.reduce(data.X)) | (is_constant(data.X) & options.drop_constant)
    yield _drop_genes(data, is_dropped, "constant or unmeasured gene(s)")


def divide_by_size_factors(data: Stage, options: Any) -> Steps:
    """Normalize before a pseudocount or a floor distorts the ratios; else `align_samples` does."""
    if not options.normalize or data.kind in (*kinds.LOGGED_KINDS, "ratios"):
        return
    if data.kind == "counts" or not options.log or np.fmin.reduce(data.X, None) <= 0:
        reference = normalization.fit_size_factors(data.X)
        factors = normalization.compute_size_factors(data.X, reference)
        depths = factors / (median := np.median(factors))
        span = f"from {depths.min():.2f} to {depths.max():.2f} of the median"
        transform = partial(_apply_size_factors, reference=reference, median=median)
        message = f"Divided {len(depths)} samples by their depth, {span}"
        yield Step(transform, message, {"depths": depths})


def estimate_resolutions(data: Stage, options: Any) -> Steps:
    """TPM hides the depth, but a sample with k zeros cannot resolve the k-th weakest gene."""
    if data.kind == "counts":
        yield Step(changes={"unit": 1, "resolutions": 1 / data.depths})
    elif data.kind == "abundances" and not data.X.all():
        X, is_zero, levels = data.X, data.X == 0, compute_means(data.X)
        lowest = np.min(X, axis=1, where=X > 0, initial=np.nanmax(X))
        resolutions = np.quantile(levels, is_zero.mean(axis=1)).clip(lowest, 3 * lowest)
        if is_zero[:, levels <= np.quantile(levels, 0.1)].mean() <= is_zero.mean():
            resolutions[:] = 0  # weak genes have no more zeros than others: depth is not the cause
        unit = min(1, np.mean(X, where=X > 0) / 10)  # less than 1 for proportions
        yield Step(changes={"unit": max(unit, np.median(resolutions)), "resolutions": resolutions})


def drop_weak_genes(data: Stage, options: Any) -> Steps:
    """A count that only the deep libraries can see would tell depth, not expression."""
    resolutions = data.resolutions.clip(np.quantile(data.resolutions, 0.9))[:, None]
    if options.min_level not in ("auto", None, 0):
        thresholds = options.min_level * (resolutions if data.kind == "counts" else 1)
        is_weak = ~np.any(thresholds <= data.X, axis=0)
        reason = f"gene(s) that never reach `min_level={options.min_level}`"
        yield _drop_genes(data, is_weak, reason)
    elif options.min_level and options.log and data.unit:
        is_weak = ~np.any(np.maximum(MIN_COUNT * resolutions, data.unit) <= data.X, axis=0)
        if is_weak.mean() > 0.9:  # in sparse counts, the evidence is in how often a gene is seen
            is_weak &= np.sum(data.X > 0, axis=0) < min(len(data.X), MIN_COUNT)
        if not is_weak.all():
            yield _drop_genes(data, is_weak, "gene(s) too weak to measure in a shallow sample")


def apply_log(data: Stage, options: Any) -> Steps:
    """Bring the values to a log2 scale on which more is higher."""
    if data.kind == "ct":
        yield Step(np.negative)
    if not _resolve_option(options.log, data.kind not in kinds.LOGGED_KINDS):
        return
    # The log of a small count is biased downwards, and more so in a shallow library. A pseudocount
    # that grows with the difference in depth evens that out.
    deep, shallow = np.quantile(data.resolutions, [0.1, 0.9])
    pseudocount = _resolve_option(options.pseudocount, data.unit + 4 * (shallow - deep))
    lowest, floor = np.fmin.reduce(data.X, None), 0.0
    if lowest < 0 and data.kind == "intensities":
        floor = -np.median(data.X[data.X < 0])  # negative values show the size of the noise
    elif not pseudocount and options.pseudocount == "auto":
        floor = np.min(data.X, where=data.X > 0, initial=1) / 2  # for the zeros of new samples
    floor = _resolve_option(options.floor, floor)
    if floor + pseudocount == 0 and lowest <= 0:
        raise ValueError("Values of 0 or less have no log: give a `floor` or a `pseudocount`.")
    term = f"max(x, {floor:.3g})" if lowest < floor else "x"
    term += f" + {pseudocount:.3g}" if pseudocount else ""
    transform = partial(_compute_logs, floor=float(floor), pseudocount=float(pseudocount))
    changes = {"kind": "logs", "unit": data.unit * (lowest == 0)}
    yield Step(transform, f"Took log2({term}) of {len(data.genes)} genes", changes)


def align_samples(data: Stage, options: Any) -> Steps:
    """Align logged samples. In z-scores and log ratios a sample's level is a result, and stays.

    Values with true zeros are counted molecules, which have a depth but no scale.
    """
    if not options.normalize or data.kind not in kinds.LOGGED_KINDS or data.unit:
        return
    force = options.normalize is True
    if not (force or has_gene_levels(data.X)):
        return
    if alignment := normalization.fit_alignment(data.X, force=force):
        offsets, scales = alignment.compute_parameters(data.X[:, alignment.genes])
        message = f"Aligned {len(offsets)} samples' levels, "
        message += f"from {offsets.min():+.2f} to {offsets.max():+.2f}"
        if alignment.has_scales:
            message += f", and their scales, from {scales.min():.2f} to {scales.max():.2f}"
        depths = data.depths * 2 ** offsets.clip(-kinds.MAX_LOG, kinds.MAX_LOG)
        yield Step(alignment.transform, message, {"depths": depths / np.median(depths)})


def weight_sparse_samples(data: Stage, options: Any) -> Steps:
    """In sparse counts, genes that have one read in the same shallow cell would seem related."""
    if not (data.unit and options.normalize and options.min_level == "auto"):
        return  # without the filter, bulk data have as many zeros
    if np.mean((floor := np.fmin.reduce(data.X, None)) == data.X) > MIN_SPARSITY:
        weights = normalization.compute_precision_weights(data.X, floor)
        means = map_gene_blocks(lambda X: compute_means(X * weights), data.X) / weights.mean()
        transform = partial(_apply_weights, means=means, floor=floor, median=np.median(weights))
        message = "Many values are 0: weighted each sample by the genes that it detects"
        yield Step(transform, message)


def equalize_bounds(data: Stage, options: Any) -> Steps:
    """Give all samples one floor and one ceiling, and drop the genes that stay near either."""
    if data.kind not in kinds.LOGGED_KINDS or data.unit:
        return
    bounds, lowest, highest = fit_bounds(data.X), np.fmin.reduce(data.X), np.fmax.reduce(data.X)
    if options.floor == "auto" and (lowest.min() < bounds.floor or highest.max() > bounds.ceiling):
        span = f"{max(bounds.floor, lowest.min()):.3g} to {min(bounds.ceiling, highest.max()):.3g}"
        yield Step(bounds.transform, f"Clipped to the range that all samples can measure, {span}")
    if options.min_level == "auto":
        margin = min(1, np.nanstd(data.X[:, sample_genes(data.X)]) / 2)  # twofold, if in log2
        is_near = (highest < bounds.floor + margin) | (lowest > bounds.ceiling - margin)
        yield _drop_genes(data, is_near, "gene(s) that stay near the floor or the ceiling")


def drop_incomplete_genes(data: Stage, options: Any) -> Steps:
    """By default, values below the detection limit are information and do not count as missing."""
    missing_mask, max_missing = np.isnan(data.X), _resolve_option(options.max_missing, 0.5)
    if not missing_mask.any():
        return
    shares = missing_mask.mean(axis=1)  # a failed sample, once imputed, would agree with any gene
    if names := format_names(data.samples[shares > 0.5 + np.median(shares) / 2], 5):
        yield Step(message=f"these samples lack most of their values: {names}", level="warning")
    is_incomplete = missing_mask.mean(axis=0) > max_missing
    if options.max_missing == options.floor == "auto":
        is_observed = np.sum(~missing_mask, axis=0) >= MIN_OBSERVED_COUNT
        is_incomplete &= ~(is_observed & missing.find_censored_genes(data.X))
    yield _drop_genes(data, is_incomplete, f"gene(s) with over {max_missing:.0%} missing")


def merge_genes(data: Stage, options: Any) -> Steps:
    """Join the columns of one ID."""
    if options.merge and not data.genes.is_unique:
        merge = fit_merge(data.X, data.genes, options.merge)
        count = len(data.genes) - len(merge.genes)
        message = f"Merged {count} repeat(s) into the gene of the same name, by the {options.merge}"
        yield Step(merge.transform, message, {"genes": merge.genes})


def impute_missing(data: Stage, options: Any) -> Steps:
    """Every gene needs a level, because new samples may lack values that these have."""
    if not options.impute:
        return
    imputation = missing.fit_imputation(data.X, options.impute)
    if options.floor != "auto":
        imputation = missing.Imputation(imputation.levels, np.zeros(len(data.genes), bool))
    counts, is_censored = np.isnan(data.X).sum(axis=0), imputation.is_censored
    text = "Took {} missing value(s) to lie at or below their sample's detection limit"
    yield Step(message=_format_message(text, counts[is_censored].sum()))
    text = f"Filled in {{}} missing value(s) with each gene's {options.impute}"
    yield Step(imputation.transform, _format_message(text, counts[~is_censored].sum()))


def regress_covariates(data: Stage, options: Any) -> Steps:
    """This comes before the choice of variable genes, which would otherwise follow a batch."""
    if data.covariates is not None and not data.covariates.empty:
        adjusted = fit_adjustment(data.X, data.covariates).transform(data.X, data.covariates)
        message = f"Regressed {', '.join(data.covariates)} out of each gene"
        yield Step(message=message, changes={"X": adjusted})


def keep_variable_genes(data: Stage, options: Any) -> Steps:
    """Drop the genes that the steps left constant, and all but the `n_variable` that vary most."""
    is_dropped, reason = is_constant(data.X) & options.drop_constant, "gene(s) left constant"
    if options.n_variable is not None:
        is_dropped |= np.argsort(-compute_variances(data.X)).argsort() >= options.n_variable
        reason = f"gene(s) outside the {options.n_variable} most variable"
    yield _drop_genes(data, is_dropped, reason)


def standardize_genes(data: Stage, options: Any) -> Steps:
    """Turn each gene into z-scores."""
    if options.standardize:
        means = map_gene_blocks(compute_means, data.X)
        deviations = np.where(is_constant(data.X), 1, np.sqrt(compute_variances(data.X)))
        transform = partial(_compute_z_scores, means=means, deviations=deviations)
        yield Step(transform, "Standardized each gene to mean 0 and standard deviation 1")


def _drop_genes(data: Stage, is_dropped: Array, reason: str) -> Step:
    if not is_dropped.any():
        return Step()
    message = f"Dropped {is_dropped.sum()} {reason}"
    if is_dropped.all():
        raise ValueError(f"No gene is left in {len(data.X)} sample(s). {message}.")
    kept = np.flatnonzero(~is_dropped)
    return Step(partial(np.take, indices=kept, axis=1), message, {"genes": data.genes[kept]})


def _resolve_option(option: Any, automatic: Any) -> Any:
    return automatic if option == "auto" else option


def _format_message(template: str, count: Any) -> str:
    return template.format(count) if count else ""


def _invert_log(X: Array, base: float, kind: str) -> Array:
    unlogged = np.expm1(X * float(np.log(base)))
    return unlogged.round() if kind == "counts" else unlogged


def _apply_size_factors(
    X: Array, reference: normalization.Alignment | None, median: float
) -> Array:
    return X / (normalization.compute_size_factors(X, reference) / median).astype(X.dtype)[:, None]


def _apply_weights(logs: Array, means: Array, floor: float, median: float) -> Array:
    weighted = np.subtract(logs, means, out=np.empty_like(logs))
    weighted *= normalization.compute_precision_weights(logs, floor) / median
    return np.add(weighted, means, out=weighted)


def _compute_logs(X: Array, floor: float, pseudocount: float) -> Array:
    logs = np.maximum(X, floor)
    logs += pseudocount
    return np.log2(logs, out=logs)


def _compute_z_scores(X: Array, means: Array, deviations: Array) -> Array:
    scores = np.subtract(X, means, out=np.empty_like(X))
    scores /= deviations
    return scores
