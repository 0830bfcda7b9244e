"""The spelling of options as flags, for the command line and the upload's options box."""

import ast
import re
import shlex
from collections.abc import Callable, Iterable
from functools import partial
from pathlib import Path
from typing import Any

import click

option = partial(click.option, show_default=True)
COUNT = click.IntRange(min=1)
PARAMETER_REFERENCE = re.compile(r"`(\w+)(?:=([^`]+))?`")


def make_choice(words: str) -> click.Choice:
    return click.Choice(words.split())


def get_stem(file: str) -> str:
    """A file's name without its suffix, and without that of its compression."""
    return Path(re.sub(r"\.(gz|bz2|xz|zst)$", "", file)).stem


def parse_period(text: str) -> float | str:
    return text if text == "auto" else float(text)


READING: dict[str, dict[str, Any]] = {
    "--samples-in-rows/--genes-in-rows": {"help": "What the file has a row for."},
    "--id-column": {"metavar": "NAME", "help": "The column that names the rows."},
    "--columns": {
        "metavar": "PATTERN",
        "multiple": True,
        "help": "The columns of values, such as 'LFQ *'; '!x' leaves x out. May be repeated.",
    },
    "--header/--no-header": {"help": "Whether a first row of numbers names the columns."},
    "--decimal": {"type": make_choice(". ,"), "help": "The decimal mark."},
    "--missing": {"metavar": "WORD", "multiple": True, "help": "A word for a missing value."},
    "--sheet": {"help": "Name or number of a workbook's sheet."},
    "--layer": {"help": "The layer of an h5ad file, or the variable of a MATLAB file."},
    "--max-values": {"type": COUNT, "help": "Refuse a file with more values than this."},
}
PREPARING: dict[str, dict[str, Any]] = {
    "--kind": {
        "type": make_choice("counts abundances intensities ratios logs ct"),
        "help": "What the values are.",
    },
    "--max-missing": {
        "type": click.FloatRange(0, 1),
        "help": "Drop genes that lack a larger share of their values.",
    },
    "--drop-constant/--keep-constant": {"help": "Drop genes that never vary."},
    "--min-level": {"type": float, "help": "Drop genes that never reach this; 0 keeps all."},
    "--normalize/--no-normalize": {"help": "Remove the samples' size factors or offsets."},
    "--log/--no-log": {"help": "Take log2."},
    "--floor": {"type": float, "help": "Raise lower values to this; 0 leaves zeros and floors."},
    "--merge": {
        "type": make_choice("mean median max-mean none"),
        "help": "How to join repeated genes; max-mean keeps the probe with the highest mean.",
    },
    "--impute": {"type": make_choice("median mean"), "help": "What replaces a missing value."},
    "--n-variable": {"type": COUNT, "help": "Keep only this many genes, the most variable."},
    "--standardize/--no-standardize": {"help": "Give each gene mean 0 and standard deviation 1."},
}
READING_OPTIONS = [option(flag, default=None, **settings) for flag, settings in READING.items()]
PREPARING_OPTIONS = [option(flag, default=None, **settings) for flag, settings in PREPARING.items()]
ANNOTATION_OPTION = option(
    "--annotation",
    metavar="FILE",
    help="Symbols and descriptions by gene ID: a table, GTF or GFF3.",
)
ADJUST_OPTION = option(
    "--adjust-for",
    metavar="COLUMN",
    multiple=True,
    help="Regress this batch or covariate of the sample sheet out. May be repeated.",
)
SHEET_OPTIONS = [
    option("--label-column", metavar="COLUMN", help="The sample sheet's column of main interest."),
    option(
        "--groups",
        metavar="COLUMN",
        help="The column of subjects, whose samples are not independent; or 'none'. "
        "[default: found from the data]",
    ),
]
BICLUSTER_OPTIONS = [
    *SHEET_OPTIONS,
    ADJUST_OPTION,
    option("--time", metavar="COLUMN", help="The sample sheet's column of times."),
    option(
        "--period",
        type=parse_period,
        metavar="NUMBER|auto",
        help="Fit a rhythm of this period to every gene.",
    ),
    option("-k", "--clusters", type=COUNT, help="How many biclusters. [default: from the data]"),
    option(
        "--method",
        type=make_choice("overlapping balanced kbc scad cheng-church"),
        help="[default: overlapping; balanced with -k or --delta]",
    ),
    option("--delta", type=float, help="For balanced and kbc; larger spreads the weights."),
    option(
        "--bicluster-figures",
        is_flag=True,
        default=None,
        help="Also write each bicluster's profile and heat map, as SVG.",
    ),
    *READING_OPTIONS,
    *PREPARING_OPTIONS,
]


def add_options(options: list[Any]) -> Callable[[Any], Any]:
    """A decorator that gives a click command these options."""

    def apply_options(command: Any) -> Any:
        for add_option in reversed(options):
            command = add_option(command)
        return command

    return apply_options


def group_options(options: dict[str, Any]) -> dict[str, Any]:
    """The options that were given, with those of `reading` and of `preparing` in dicts."""
    given = {name: value for name, value in options.items() if value not in (None, ())}
    if given.get("merge") == "none":
        given["merge"] = False
    for group, flags in (("reading", READING), ("preparing", PREPARING)):
        names = [flag.split("/")[0][2:].replace("-", "_") for flag in flags]
        if any(name in options for name in names):
            given[group] = {name: given.pop(name) for name in names if name in given}
    return given


def format_argument(parameter: click.Parameter, value: Any) -> list[str]:
    """The words of a command line that give `parameter` this value."""
    flag = [parameter.opts[-1]] if isinstance(parameter, click.Option) else []
    if isinstance(parameter, click.Option) and parameter.is_flag:
        return flag if value else parameter.secondary_opts
    values = value if isinstance(value, tuple | list) else ["none" if value is False else value]
    return [word for item in values for word in (*flag, str(item))]


def format_flags(text: str, parameters: Iterable[click.Parameter]) -> str:
    """Replace each parameter that a message names in backticks by its flag.

    >>> format_flags("Give `columns=['a *', '!b']` or `id_column`.", parse_bicluster_options.params)
    "Give --columns 'a *' --columns '!b' or --id-column."
    """
    by_name = {p.name: p for p in parameters if isinstance(p, click.Option)}

    def format_flag(reference: re.Match[str]) -> str:
        if (parameter := by_name.get(reference[1])) is None:
            return reference[0]
        try:
            return shlex.join(format_argument(parameter, ast.literal_eval(reference[2])))
        except ValueError, SyntaxError:  # no value, or a placeholder
            return parameter.opts[-1]

    return PARAMETER_REFERENCE.sub(format_flag, text)


@click.command(add_help_option=False)
@add_options(BICLUSTER_OPTIONS)
def parse_bicluster_options(**options: Any) -> dict[str, Any]:
    """Given words and ``standalone_mode=False``, the arguments for `analyse_biclusters`."""
    return group_options(options)
