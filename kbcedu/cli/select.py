"""kbcedu select"""

from typing import Any

import click

from kbcedu.cli.runner import COMPUTE_OPTIONS, OUTPUT_OPTIONS, run_analysis
from kbcedu.options import (
    ADJUST_OPTION,
    ANNOTATION_OPTION,
    COUNT,
    PREPARING_OPTIONS,
    READING_OPTIONS,
    SHEET_OPTIONS,
    add_options,
    get_stem,
    make_choice,
    option,
)


@click.command()
@click.argument("file")
@option("--labels", metavar="FILE", help="Each sample's class: a CLS file or a table.")
@add_options([*SHEET_OPTIONS, ADJUST_OPTION, ANNOTATION_OPTION])
@option("--shared-with", metavar="FILE", help="Use only the genes that this other cohort has.")
@option("-n", "--genes", type=COUNT, default=50, help="How many genes to select.")
@option(
    "--method",
    type=make_choice(
        "greedy kbcgs relieff mrmr kruskal-wallis gini information-gain chi-square "
        "svm-rfe elastic-net"
    ),
    default="greedy",
)
@option("--permutations", type=click.IntRange(min=0), default=0, help="Reruns on shuffled labels.")
@add_options(READING_OPTIONS + PREPARING_OPTIONS + OUTPUT_OPTIONS + COMPUTE_OPTIONS)
def select(file: str, **options: Any) -> None:
    """Select the genes of FILE, or of a data set such as leukemia, that tell classes apart."""
    run_analysis(
        "analyse_genes", "select", f"{get_stem(file)}-genes", source=file, progress=True, **options
    )
