"""kbcedu lab"""

from pathlib import Path

import click

from kbcedu.course.lessons import copy_course, open_course
from kbcedu.options import option


@click.command(context_settings={"ignore_unknown_options": True})
@click.argument("arguments", nargs=-1, metavar="[DIRECTORY] [JUPYTERLAB OPTIONS]")
@option("--copy-only", is_flag=True, help="Do not start JupyterLab.")
def lab(arguments: tuple[str, ...], copy_only: bool) -> None:
    """Copy the course to DIRECTORY (kbcedu-course) and open it. A lesson you changed is kept."""
    is_named = bool(arguments) and not arguments[0].startswith("-")
    directory = Path(arguments[0] if is_named else "kbcedu-course").expanduser()
    if kept := copy_course(directory):
        click.echo(f"Kept your own {', '.join(kept)}. Move one away to get a fresh copy.")
    click.echo(f"The course is in {directory}")
    if not copy_only:
        open_course(directory, arguments[is_named:])
