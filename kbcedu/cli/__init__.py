"""The command line. Each command imports what it needs, so that --help answers at once."""

import io
import sys
from typing import Any

import click

from kbcedu.cli.bicluster import bicluster
from kbcedu.cli.lab import lab
from kbcedu.cli.predict import predict
from kbcedu.cli.reproduce import reproduce
from kbcedu.cli.score import score
from kbcedu.cli.select import select


class Commands(click.Group):
    """Turns a user's mistake into one line and a non-zero exit."""

    def invoke(self, ctx: click.Context) -> Any:
        if isinstance(sys.stdout, io.TextIOWrapper):
            sys.stdout.reconfigure(errors="backslashreplace")  # a gene's name can be in any script
        try:
            return super().invoke(ctx)
        except (ValueError, OSError, MemoryError) as error:
            raise click.ClickException(str(error) or "Out of memory.") from None


@click.group(
    cls=Commands,
    commands=[lab, reproduce, bicluster, score, select, predict],
    context_settings={"help_option_names": ["-h", "--help"]},
)
@click.version_option(package_name="kbcedu")
def main() -> None:
    """Biclustering and gene selection: take the course, or analyse your own files."""
