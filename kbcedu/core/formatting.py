"""Names, counts and classes as text for messages and reports."""

import re
from collections.abc import Iterable
from typing import Any

import pandas as pd


def format_names(names: Iterable[Any], max_count: int = 8) -> str:
    """The first `max_count` names, on one line.

    >>> format_names("abcde", max_count=2)
    'a, b and 3 more'
    """
    names = list(names)
    shown = ", ".join(" ".join(str(name).split())[:80] for name in names[:max_count])
    return shown + f" and {len(names) - max_count} more" * (len(names) > max_count)


def format_count(count: int, noun: str) -> str:
    """A count with its noun.

    >>> format_count(1, "gene"), format_count(2000, "gene")
    ('1 gene', '2,000 genes')
    """
    return f"{count:,} {noun}{'s' * int(count != 1)}"


def format_class_sizes(classes: pd.Series) -> str:
    """The largest classes with their sizes.

    >>> format_class_sizes(pd.Series(["b", "a", "a"]))
    'a (2 samples), b (1 sample)'
    """
    sizes = classes.value_counts().items()
    return format_names([f"{name} ({format_count(size, 'sample')})" for name, size in sizes], 12)


def sort_naturally[Name](names: Iterable[Name]) -> list[Name]:
    """Sort names, comparing the numbers in them by value.

    >>> sort_naturally(["day 10", "day 2", "control", "day 0.5"])
    ['control', 'day 0.5', 'day 2', 'day 10']
    """

    def split_numbers(name: Name) -> list[Any]:
        parts = re.split(r"(\d+\.?\d*)", str(name))
        return [float(part) if index % 2 else part for index, part in enumerate(parts)]

    return sorted(names, key=split_numbers)
