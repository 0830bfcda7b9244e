"""From the biclusters of one cohort to their activity and preservation in another."""

from collections.abc import Sequence
from typing import Any

from kbcedu.analyses.run import Options, Run, Say
from kbcedu.report.preservation import add_preservation
from kbcedu.report.results import Results
from kbcedu.report.stored_biclusters import load_biclusters
from kbcedu.stats.association import compute_associations
from kbcedu.stats.design import find_subject_columns
from kbcedu.stats.gene_sets import compute_activity
from kbcedu.stats.preservation import compute_preservation


def score_biclusters(
    result: Any,
    source: Any,
    labels: Any = None,
    *,
    label_column: str | None = None,
    groups: str | None = None,
    adjust_for: str | Sequence[str] = (),
    annotation: Any = None,
    permutations: int | None = None,
    seed: int = 0,
    reading: Options = None,
    preparing: Options = None,
    n_jobs: int | None = None,
    say: Say = print,
) -> Results:
    """Score and test biclusters in the cohort `source`, as `kbcedu score` does.

    `result` is what `analyse_biclusters` returned or saved, a file of gene sets, or a dict of them.
    The other arguments are as in `analyse_biclusters`.
    """
    run = Run("score", say, permutations=permutations, seed=seed)
    stored = load_biclusters(result)
    run.record_files(result=stored.path or result)
    data = run.load_data(
        source, labels, annotation, reading, label_column=label_column, keep_unlisted=True
    )
    run.record_values(subjects=(subjects := find_subject_columns(data.samples, groups)))
    X = run.prepare_data(data, {"standardize": False, **(preparing or {})}, adjust_for)
    members, matching = stored.match_genes(X, data.genes)
    run.log_messages(matching)
    preservation = compute_preservation(X, members, permutations, seed, n_jobs)
    activity, tested = compute_activity(X, members), preservation.dropna()["bicluster"]
    associations = compute_associations(activity[tested], data.samples, subjects)
    add_preservation(run.results, stored, preservation, activity, associations)
    return run.results
