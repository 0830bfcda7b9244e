"""kbcedu bicluster"""

from typing import Any

import click

from kbcedu.cli.runner import COMPUTE_OPTIONS, OUTPUT_OPTIONS, run_analysis
from kbcedu.options import ANNOTATION_OPTION, BICLUSTER_OPTIONS, add_options, get_stem, option


@click.command()
@click.argument("file")
@option("--labels", metavar="FILE", help="The sample sheet: traits, batches and times.")
@ANNOTATION_OPTION
@option("--gene-sets", metavar="FILE", help="For enrichment: GMT, GAF, or terms and genes.")
@add_options(BICLUSTER_OPTIONS + OUTPUT_OPTIONS + COMPUTE_OPTIONS)
def bicluster(file: str, **options: Any) -> None:
    """Find biclusters in FILE, or in a data set such as yeast or leukemia."""
    name = f"{get_stem(file)}-biclusters"
    run_analysis("analyse_biclusters", "bicluster", name, source=file, **options)
