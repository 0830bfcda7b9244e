"""Tables that give each sample in several units, such as counts and TPM."""

import re
from collections import Counter, defaultdict
from fnmatch import fnmatchcase
from statistics import median_low, multimode

import pandas as pd

from kbcedu.io.names import QUALIFIER, UNIT
from kbcedu.io.values import convert_to_numbers, is_whole

_UNIT_WORD = re.compile(rf"(?i)((?<![a-z\d])(?:{UNIT}|{QUALIFIER})+(?![a-z\d]))")


def check_units(X: pd.DataFrame, names: list[str]) -> None:
    """Raise if the columns of X have several units, with globs that select each from `names`."""
    groups, keys = defaultdict(list), {}
    for name in X:
        parts = _UNIT_WORD.split(name)  # the odd parts are units, and the rest names the sample
        keys[name] = re.sub(r"[^\w+-]|_", "", "".join(parts[::2]))
        parts[::2] = [re.sub(r"[^\W_](.*[^\W_])?", "*", part) for part in parts[::2]]
        groups["".join(parts).replace("[", "[[]")].append(name)
    counts = Counter(keys.values())
    for group in groups.values():  # a column of totals lacks some units, and is no sample
        usual = median_low(counts[keys[name]] for name in group)
        group[:] = [name for name in group if counts[keys[name]] >= usual]
    found = [(glob, group) for glob, group in groups.items() if len(group) > 1]
    if is_one_sample := not found:
        found = [(glob, group) for glob, group in groups.items() if "*" not in glob]
    units = {re.sub(rf"(?i){QUALIFIER}|[^a-z*]", "", glob).replace("**", "*") for glob, _ in found}
    is_mixed = len(counts) < len(keys) - 1 or len(units) > 1
    if len(found) < 2 and len(X) >= 10:  # under any names, half may be counts
        is_count = is_whole(convert_to_numbers(X))
        is_mixed = 2 * is_count.sum() == X.shape[1] > 3
        found = [("*", [*X.columns[mask]]) for mask in (is_count, ~is_count)]
    if len(found) > 1 and is_mixed:
        size = min(multimode(len(group) for _, group in found))  # a larger group still mixes units
        choices = [
            _suggest_globs(glob, group, names) for glob, group in found if len(group) <= size
        ]
        text = " or ".join(f"`columns={choice}`" for choice in choices[:12])
        subject = "one sample" if is_one_sample else "the samples"
        raise ValueError(f"the columns give {subject} in several units. Choose {text}.")


def _suggest_globs(template: str, group: list[str], names: list[str]) -> list[str]:
    """The template, narrowed to the group's last characters if need be; or else the names."""
    last = "".join(sorted({name[-1 - len(template.rpartition("*")[2]) :][0] for name in group}))
    globs = (template, template.replace("*", f"*[{last}]")) if group[1:] else ()
    return next(([g] for g in globs if [n for n in names if fnmatchcase(n, g)] == group), group)
