"""Running an analysis for a command, and saving its results."""

import gc
import os
import shlex
import signal
import sys
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from pathlib import Path
from typing import Any

import click

from kbcedu import analyses
from kbcedu.options import format_argument, format_flags, group_options, option
from kbcedu.report.output_directory import check_writable, find_unused_path

INPUT_PARAMETERS = (
    "source",
    "labels",
    "annotation",
    "gene_sets",
    "result",
    "shared_with",
)
OUTPUT_OPTIONS = [
    option("--out", type=Path, metavar="DIRECTORY", help="The result. [default: a new directory]"),
    option("--overwrite", is_flag=True, help="Replace an earlier result in that directory."),
]
COMPUTE_OPTIONS = [
    option("--seed", type=click.IntRange(min=0), default=0, help="Seed of all random choices."),
    option("--jobs", "n_jobs", type=int, help="Worker processes; -1 for one a core."),
    option("--scheduler", metavar="ADDRESS", help="Run the fits on this Dask cluster."),
]


def run_analysis(
    function_name: str,
    analysis: str,
    default_name: str,
    overwrite: bool,
    out: Path | None = None,
    scheduler: str | None = None,
    **options: Any,
) -> None:
    """Call a function of `kbcedu.analyses`, save its `Results` and print their summary.

    `analysis` is the name that the function gives itself in the run record.
    """
    directory, numbered = out.expanduser() if out else Path(default_name), not (out or overwrite)
    context = click.get_current_context()

    def format_text(text: str) -> str:
        return format_flags(text, context.command.params)

    try:
        check_writable(find_unused_path(directory) if numbered else directory, analysis, overwrite)
        if overwrite:
            _check_inputs_outside(directory, options)
        with _handle_sigterm():
            with _freeze_imports():
                import matplotlib

                from kbcedu.parallel import dask_cluster

                matplotlib.use("agg")
                analyse = getattr(analyses, function_name)
            with dask_cluster(scheduler) if scheduler else nullcontext():
                results = analyse(
                    **group_options(options), say=lambda text: print_text(format_text(text))
                )
            results.record["command"], results.format_text = _format_command(context), format_text
            directory = results.save(directory, overwrite=overwrite, numbered=numbered)
    except (ValueError, OSError, MemoryError) as error:
        raise click.ClickException(format_text(str(error)) or "Out of memory.") from None
    print_text(f"\n{results}\n\nSaved in {directory}; open {directory / 'report.html'}")


def print_text(text: str) -> None:
    """Print, or discard the text once the reader has closed the pipe, as `head` does."""
    try:
        click.echo(text)
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())


def _check_inputs_outside(directory: Path, options: dict[str, Any]) -> None:
    for file in filter(None, map(options.get, INPUT_PARAMETERS)):
        path = Path(file).expanduser()
        if path.exists() and path.resolve().is_relative_to(directory.resolve()):
            raise ValueError(f"Replacing {directory} would delete the input {file}. Change `out`.")


@contextmanager
def _freeze_imports() -> Iterator[None]:
    """Keep the garbage collector off what is imported here: searching it is a quarter of a run."""
    gc.disable()
    try:
        yield
    finally:
        gc.freeze()
        gc.enable()


@contextmanager
def _handle_sigterm() -> Iterator[None]:
    """Let SIGTERM unwind the program, as Ctrl-C does, so that worker processes stop too."""
    handler = signal.signal(signal.SIGTERM, lambda number, _: sys.exit(128 + number))
    try:
        yield
    finally:
        signal.signal(signal.SIGTERM, handler)


def _format_command(context: click.Context) -> str:
    """This command, without the options that say only where it runs and where its results go."""
    words = ["kbcedu", str(context.command.name)]
    for parameter in context.command.params:
        value = context.params.get(str(parameter.name))
        if value is not None and parameter.name not in ("out", "overwrite", "n_jobs", "scheduler"):
            words += format_argument(parameter, value)
    return shlex.join(words)
