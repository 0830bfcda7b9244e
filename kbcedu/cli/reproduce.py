"""kbcedu reproduce"""

from typing import Any

import click

from kbcedu.cli.runner import COMPUTE_OPTIONS, OUTPUT_OPTIONS, run_analysis
from kbcedu.options import add_options, make_choice, option


@click.command()
@option("--paper", type=make_choice("kbc kbcgs"), default="kbc")
@option("--dataset", help="kbc: yeast (default) or yeast384. kbcgs: one cancer set, not all nine.")
@add_options(OUTPUT_OPTIONS + COMPUTE_OPTIONS)
def reproduce(paper: str, dataset: str | None, **options: Any) -> None:
    """Run a paper's whole experiment; print its table and save its figures."""
    dataset = dataset or ("yeast" if paper == "kbc" else None)
    name = f"kbcedu-{paper}" + f"-{dataset}" * bool(dataset)
    run_analysis(
        f"reproduce_{paper}", f"reproduce {paper}", name, dataset=dataset, progress=True, **options
    )
