"""From an expression matrix to biclusters and their report."""

from collections.abc import Sequence
from typing import Any

from kbcedu.analyses.run import Options, Run, Say
from kbcedu.biclustering.findings import find_biclusters, make_biclusterer
from kbcedu.datasets import named
from kbcedu.io.gene_sets import match_gene_sets, read_gene_sets
from kbcedu.report.bicluster_summary import BiclusterAnalysis
from kbcedu.report.biclusters import add_biclusters
from kbcedu.report.results import Results
from kbcedu.stats.association import compute_associations
from kbcedu.stats.design import find_subject_columns, get_column, parse_times
from kbcedu.stats.enrichment import compute_enrichment
from kbcedu.stats.gene_sets import compute_activity
from kbcedu.stats.rhythm import fit_time_course


def analyse_biclusters(
    source: Any,
    labels: Any = None,
    *,
    label_column: str | None = None,
    groups: str | None = None,
    adjust_for: str | Sequence[str] = (),
    time: str | None = None,
    period: float | str | None = None,
    annotation: Any = None,
    gene_sets: Any = None,
    method: str | None = None,
    clusters: int | str = "auto",
    bicluster_figures: bool = False,
    seed: int = 0,
    reading: Options = None,
    preparing: Options = None,
    n_jobs: int | None = None,
    say: Say = print,
    **parameters: Any,
) -> Results:
    """Read, prepare and bicluster a matrix, as `kbcedu bicluster` does with the same options.

    `source` is a file, a data set's name, a genes x samples DataFrame or an ExpressionData.
    `labels` and `annotation` are files or DataFrames, and `gene_sets` a file or a dict of lists.
    `reading` goes to `read_expression`, `preparing` to `prepare`, `parameters` to the estimator.
    """
    model = make_biclusterer(method, clusters, seed, n_jobs, parameters)
    if (name := named.get_set_name(source)) in named.YEAST_SETS and time is None:
        time, period = named.YEAST_TIME_COLUMN, "auto" if period is None else period
    if time is None and period is not None:
        raise ValueError("`period` needs `time`, the sample sheet's column of times.")
    run = Run("bicluster", say, time=time, period=period, seed=seed)
    sets = named.load_named_gene_sets(name) if gene_sets is None else read_gene_sets(gene_sets)
    run.record_files(gene_sets=gene_sets)
    data = run.load_data(
        source, labels, annotation, reading, label_column=label_column, keep_unlabelled=True
    )
    sheet = data.samples
    if time is not None:
        times, unit = parse_times(get_column(sheet, time, "time"))
        sheet = sheet.assign(**{time: times})
    if not sheet.index.is_unique:  # replicates that share a name
        sheet = sheet.assign(name=sheet.get("name", sheet.index))
    subjects = find_subject_columns(sheet, groups)
    preparing = {"standardize": model.expects_standardized, **(preparing or {})}
    X = run.prepare_data(data, preparing, adjust_for)

    say("Looking for biclusters ...")
    run.results.findings = findings = find_biclusters(X, method, clusters, seed, n_jobs, parameters)
    run.results.messages += findings.messages
    run.record_values(estimator=type(model).__name__, parameters=findings.model.get_params())
    run.record_values(problems=findings.model.problems_, subjects=subjects)
    activity = compute_activity(X, members := findings.get_members())
    associations = compute_associations(activity, sheet, subjects)
    analysis = BiclusterAnalysis(
        findings, data.genes, sheet, data.label_column, subjects, activity, associations
    )
    if time is not None:
        analysis.time_course = fit_time_course(X, activity, sheet[time], unit, period, seed)
        analysis.marker_genes = named.YEAST_MARKERS if name in named.YEAST_SETS else []
        run.record_values(fitted_period=analysis.time_course.period)
    if sets:
        sets, matching = match_gene_sets(sets, data.genes.loc[X.index.unique()])
        analysis.enrichment = compute_enrichment(members, sets, X.index.unique())
        run.record_values(enrichment={"sets": len(sets)})
        run.results.messages += matching
    add_biclusters(run.results, analysis, bicluster_figures)
    return run.results
