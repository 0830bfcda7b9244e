"""From a signature and a new cohort to each sample's class."""

from dataclasses import replace
from typing import Any

import pandas as pd

from kbcedu.analyses.inputs import get_classes
from kbcedu.analyses.run import Options, Run, Say
from kbcedu.report.prediction import add_predictions
from kbcedu.report.results import Results
from kbcedu.selection.platforms import match_cohort
from kbcedu.selection.signature import Signature
from kbcedu.selection.signature_file import find_signature_file


def predict_classes(
    result: Any,
    source: Any,
    labels: Any = None,
    *,
    label_column: str | None = None,
    annotation: Any = None,
    center_cohort: bool = False,
    cohort_kind: str = "auto",
    reading: Options = None,
    say: Say = print,
) -> Results:
    """Apply a `Signature`, or the one saved in `result`, as `kbcedu predict` does.

    `source` is a file, a data set's name, a genes x samples DataFrame or an `ExpressionData`. With
    `labels` or `label_column`, the samples that have a class are scored too. `center_cohort` and
    `cohort_kind` are passed to `Signature.assess`.
    """
    run = Run("predict", say, center_cohort=center_cohort)
    is_saved = not isinstance(result, Signature)
    signature = Signature.load(result) if is_saved else result
    run.record_files(signature=find_signature_file(result) if is_saved else None)
    data = run.load_data(
        source, labels, annotation, reading, label_column=label_column, keep_unlisted=True
    )
    trained_on = signature.about_.get("label_column")
    if label_column is None and trained_on in data.samples:
        data = replace(data, label_column=trained_on)
        run.record_values(label_column=trained_on)
    data = match_cohort(replace(data, messages=()), signature.reference_.levels.index)
    run.log_messages(data.messages)
    values, checks = signature.assess(data.X.T, center_cohort=center_cohort, kind=cohort_kind)
    probabilities = pd.DataFrame(values, data.X.columns, signature.classes_.astype(str))
    y = None if labels is None and label_column is None else get_classes(data)
    run.results.variables["signature"] = signature
    add_predictions(run.results, probabilities, checks, y)
    return run.results
