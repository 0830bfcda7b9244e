"""kbcedu score"""

from typing import Any

import click

from kbcedu import options as shared
from kbcedu.cli.runner import COMPUTE_OPTIONS, OUTPUT_OPTIONS, run_analysis
from kbcedu.options import COUNT, add_options, get_stem, option


@click.command()
@click.argument("result")
@click.argument("file")
@option("--labels", metavar="FILE", help="The new cohort's sample sheet.")
@add_options([*shared.SHEET_OPTIONS, shared.ADJUST_OPTION, shared.ANNOTATION_OPTION])
@option("--permutations", type=COUNT, help="Random sets to compare with. [default: 1,000 or more]")
@add_options(shared.READING_OPTIONS + shared.PREPARING_OPTIONS + OUTPUT_OPTIONS + COMPUTE_OPTIONS)
def score(file: str, **options: Any) -> None:
    """Test the biclusters of RESULT, a result of bicluster or a GMT file, in the cohort FILE."""
    run_analysis("score_biclusters", "score", f"{get_stem(file)}-scores", source=file, **options)
