"""The steps that the analyses share, with their record and their messages."""

from collections.abc import Callable, Sequence
from typing import Any

import pandas as pd

from kbcedu.analyses.inputs import describe_file, load_input
from kbcedu.core.data import ExpressionData
from kbcedu.core.messages import Message
from kbcedu.preparation import Preparer
from kbcedu.preparation.adjustment import check_confounding
from kbcedu.report.results import Results
from kbcedu.stats.design import get_covariates

type Say = Callable[[str], Any]
type Options = dict[str, Any] | None


class Run:
    """An analysis in progress. It fills `results`, and prints through `say`."""

    def __init__(self, analysis: str, say: Say, **settings: Any) -> None:
        self.results, self.say = Results({"analysis": analysis, **settings}), say

    def record_values(self, **values: Any) -> None:
        self.results.record |= values

    def record_files(self, **files: Any) -> None:
        for key, file in files.items():
            self.results.record[key] = None if file is None else describe_file(file)

    def log_messages(self, messages: Sequence[Message]) -> None:
        self.results.messages += messages
        for message in messages:
            self.say(str(message))

    def load_data(
        self, source: Any, labels: Any, annotation: Any, reading: Options, **options: Any
    ) -> ExpressionData:
        """The result of `load_input` with these `options`."""
        data = load_input(source, labels=labels, annotation=annotation, **options, **reading or {})
        self.record_values(input=data.source, label_column=data.label_column, reading=reading or {})
        self.record_files(labels=labels, annotation=annotation)
        self.log_messages(data.messages)
        return data

    def prepare_data(
        self, data: ExpressionData, preparing: dict[str, Any], adjust_for: str | Sequence[str]
    ) -> pd.DataFrame:
        """The prepared genes x samples matrix, less the effects of the columns `adjust_for`."""
        covariates, preparer = get_covariates(data.samples, adjust_for), Preparer(**preparing)
        if data.label_column is not None and not covariates.empty:
            # Only the check: protecting the classes would write their difference into noise.
            check_confounding(covariates, data.samples[data.label_column])
        X = preparer.fit_transform(data.X.T, covariates=covariates)
        self.record_values(preparing=preparing, adjust_for=[*covariates])
        self.log_messages(preparer.messages_)
        self.results.variables["preparation"] = preparer.messages_
        return X.T
