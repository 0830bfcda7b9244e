"""From an expression matrix and the samples' classes to ranked genes and a signature."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from kbcedu import KBCGS, GreedyKBCGS, Signature, baselines
from kbcedu.analyses.inputs import get_classes, load_input
from kbcedu.analyses.run import Options, Run, Say
from kbcedu.core.formatting import format_class_sizes
from kbcedu.core.validation import check_choice
from kbcedu.evaluation.confounders import assess_confounding
from kbcedu.evaluation.ranking import rank_genes
from kbcedu.evaluation.signature import evaluate_signature
from kbcedu.io.text import prefix_errors
from kbcedu.report.results import Results
from kbcedu.report.selection import add_selection
from kbcedu.selection.base import check_discrete_labels
from kbcedu.selection.platforms import keep_shared_genes
from kbcedu.selection.training_set import build_training_set
from kbcedu.stats.design import get_covariates

SELECTORS: dict[str, Any] = {
    "greedy": GreedyKBCGS,
    "kbcgs": KBCGS,
    "relieff": baselines.ReliefF,
    "mrmr": baselines.MRMR,
    "kruskal-wallis": baselines.KruskalWallis,
    "gini": baselines.GiniIndex,
    "information-gain": baselines.InformationGain,
    "chi-square": baselines.ChiSquare,
    "svm-rfe": baselines.SVMRFE,
    "elastic-net": baselines.ElasticNet,
}


def analyse_genes(
    source: Any,
    labels: Any = None,
    *,
    label_column: str | None = None,
    groups: str | None = None,
    adjust_for: str | Sequence[str] = (),
    annotation: Any = None,
    shared_with: Any = None,
    method: str = "greedy",
    genes: int = 50,
    permutations: int = 0,
    seed: int = 0,
    reading: Options = None,
    preparing: Options = None,
    n_jobs: int | None = None,
    say: Say = print,
    progress: bool = False,
) -> Results:
    """Rank genes, and fit and cross-validate a `Signature`, as `kbcedu select` does.

    `source` and `shared_with` are each a file, a data set's name, a genes x samples DataFrame or an
    `ExpressionData`. `groups` is the sample sheet's column of subjects, or "none". `reading` goes
    to `read_expression`, and `preparing` to the `Preparer` that each fold fits.
    """
    check_choice("method", method, SELECTORS)
    run = Run("select", say, seed=seed)
    data = run.load_data(source, labels, annotation, reading, label_column=label_column)
    data = replace(data, messages=())
    if shared_with is not None:
        with prefix_errors("`shared_with` takes no options for reading, so give it a plain table"):
            other = load_input(shared_with, keep_unlabelled=True)
        data = keep_shared_genes(data, other)
    run.record_files(shared_with=shared_with)
    check_discrete_labels(y := get_classes(data))
    run.log_messages(data.add_info(f"Classes: {format_class_sizes(y)}").messages)
    covariates = get_covariates(data.samples, adjust_for)
    training = build_training_set(data.X.T, y, preparing, data.samples, groups, covariates)
    run.log_messages(training.messages)
    run.record_values(preparing=training.preparing, adjust_for=[*covariates])
    run.record_values(groups={"column": groups, "count": int(training.groups.max()) + 1})

    count, evaluation = min(genes, training.prepared.shape[1]), None
    if training.can_cross_validate:
        say("Cross-validating, with preparation and selection inside each fold ...")
        signature = Signature(
            count, selector=SELECTORS[method](), preparing=preparing, random_state=seed
        )
        evaluation = evaluate_signature(
            signature, training, permutations, n_jobs=n_jobs, progress=progress
        )
    ranking = rank_genes(training, evaluation, count)
    run.record_values(estimator=ranking.estimator, parameters=ranking.parameters)
    confounding = assess_confounding(data.samples.drop(columns=y.name), training, evaluation)
    add_selection(run.results, data.genes, y, training, ranking, evaluation, confounding)
    return run.results
