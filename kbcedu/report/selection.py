"""The tables and figures of a `select` result."""

import pandas as pd

from kbcedu.core.formatting import sort_naturally
from kbcedu.evaluation.confounders import Confounding
from kbcedu.evaluation.predictions import count_confusions
from kbcedu.evaluation.ranking import Ranking
from kbcedu.evaluation.signature import SignatureEvaluation
from kbcedu.plots import selection as plots
from kbcedu.report.results import Results
from kbcedu.selection.folds import MIN_CLASS_SIZE
from kbcedu.selection.signature_file import FILE_NAME, encode_signature
from kbcedu.selection.training_set import TrainingSet

MAX_HEATMAP_GENES = 50


def add_selection(
    results: Results,
    annotation: pd.DataFrame,
    y: pd.Series,
    training: TrainingSet,
    ranking: Ranking,
    evaluation: SignatureEvaluation | None,
    confounding: Confounding,
) -> None:
    """Fill `results`. Without an `evaluation` there is no accuracy and no signature."""
    _add_genes(results, ranking, y, annotation)
    if len(confounding.table):
        results.tables["confounders"] = confounding.table
    if evaluation:
        _add_evaluation(results, evaluation, training)
        _add_signature(results, evaluation, y)
    results.add_text(
        training=training,
        evaluation=evaluation,
        confounding=confounding,
        preparation=training.messages,
        class_sizes=training.class_sizes[sort_naturally(training.labels)],
        min_class_size=MIN_CLASS_SIZE,
        majority=y.value_counts(normalize=True).max(),
        group_sizes={k: pd.Series(v).value_counts() for k, v in training.group_sources.items()},
    )


def _add_genes(results: Results, ranking: Ranking, y: pd.Series, annotation: pd.DataFrame) -> None:
    """The table and the lists of all genes, and a heat map of the selected ones."""
    table = ranking.table.copy()
    known = annotation.reindex(index=table["gene"], columns=["symbol", "description"])
    symbols, titles = known.astype(object).fillna("").astype(str).to_numpy().T
    if "symbol" in annotation:
        table.insert(2, "symbol", symbols)
    results.tables["genes"] = table.assign(title=titles) if "description" in annotation else table
    chosen = table[table["selected"]]
    results.add_list("selected.gmt", [["selected", "kbcedu", *chosen["gene"]]])
    results.add_list("background.txt", zip(table["gene"]))
    for name, values in ranking.t_lists.items():
        results.add_list(f"{name}.rnk", values.items())

    rows, drawn = zip(chosen["gene"], symbols, titles, strict=False), chosen[:MAX_HEATMAP_GENES]
    names = [symbol or f"{gene} ({title})".removesuffix(" ()") for gene, symbol, title in rows]
    indices = [i for c in sort_naturally(y.unique()) for i in drawn.index[drawn["highest_in"] == c]]
    genes = ranking.X.iloc[:, indices].set_axis([names[index] for index in indices], axis=1)
    axes = plots.create_narrow_axes(1.8 + len(drawn) / 6)
    results.add_figure("heatmap", plots.plot_class_heatmap(genes, y.to_numpy(), ax=axes))
    results.variables |= {"genes": names, "drawn_count": len(drawn)}


def _add_evaluation(
    results: Results, evaluation: SignatureEvaluation, training: TrainingSet
) -> None:
    folds, null = evaluation.list_folds(training), evaluation.null_accuracies
    results.tables |= {"accuracy": evaluation.table, "folds": folds}
    results.tables["confusion"] = count_confusions(folds["class"], folds["predicted"])
    axes = plots.plot_accuracy(evaluation.table, ax=plots.create_narrow_axes(3.4))
    results.add_figure("accuracy", axes)
    if len(null):
        ax = plots.create_narrow_axes(3)
        results.add_figure(
            "permutations", plots.plot_null_distribution(null, evaluation.accuracy, ax=ax)
        )
    counts = {"folds": int(folds["fold"].max()), "repeats": len(evaluation.folds)}
    results.record["cross_validation"] = counts | {"permutations": len(null)}


def _add_signature(results: Results, evaluation: SignatureEvaluation, y: pd.Series) -> None:
    evaluation.signature.about_ = {
        "input": results.record["input"],
        "samples": len(y),
        "label_column": y.name,
        "selector": results.record["estimator"],
        "adjust_for": results.record["adjust_for"],
        "accuracy": evaluation.accuracy,
        "balanced_accuracy": evaluation.balanced_accuracy,
    }
    results.files[FILE_NAME] = encode_signature(evaluation.signature).encode()
