"""kbcedu predict"""

from typing import Any

import click

from kbcedu.cli.runner import OUTPUT_OPTIONS, run_analysis
from kbcedu.options import (
    ANNOTATION_OPTION,
    PREPARING,
    READING_OPTIONS,
    add_options,
    get_stem,
    option,
)


@click.command()
@click.argument("result", metavar="SIGNATURE")
@click.argument("file")
@option("--labels", metavar="FILE", help="Each sample's true class, to measure the accuracy.")
@option("--label-column", help="Which column of that table holds the classes.")
@option(
    "--center-cohort",
    is_flag=True,
    default=None,
    help="Standardise each gene within FILE, for another platform. It assumes a mix of classes "
    "like that of the training data.",
)
@option(
    "--kind",
    "cohort_kind",
    type=PREPARING["--kind"]["type"],
    help="What the values are, for centring.",
)
@add_options([ANNOTATION_OPTION, *READING_OPTIONS, *OUTPUT_OPTIONS])
def predict(file: str, **options: Any) -> None:
    """Classify the samples of FILE with SIGNATURE: a result of select, or its signature.json."""
    run_analysis(
        "predict_classes", "predict", f"{get_stem(file)}-predictions", source=file, **options
    )
