"""Matching the identifiers of genes or samples between two sources."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator
from typing import Any, NamedTuple

import numpy as np

from kbcedu.arrays import Array
from kbcedu.core.messages import Message
from kbcedu.io.names import split_words

type Pairs = list[tuple[str, str]]

# Elsewhere, as in SPAC212.11, the number after a point tells genes apart.
_VERSIONED = re.compile(r"\b(ENS[A-Z]*\d+|[A-Z]{2}_\d+)\.\d+(_\d+)?\b")
_SEPARATOR = re.compile(r"[|;]| \(|\)$|(?<=\d{11})_")  # as in "TP53 (7157)", or after an Ensembl ID


class Match(NamedTuple):
    """For each query its index in the targets, or -1; and how inexact matches were made."""

    indexer: Array
    messages: list[Message]


def match_identifiers(
    queries: Iterable[Any],
    targets: Iterable[Any],
    symbols: Iterable[Any] | None = None,
    *,
    substrings: bool = False,
    many_to_one: bool = False,
) -> Match:
    """Match exactly, then match the rest by the one normalisation that pairs the most.

    `symbols` is parallel to `targets`. A repeated target or symbol gives its first index.
    A pair counts only if it is one to one, unless `many_to_one` lets queries share a target.
    With `substrings`, a name may extend the other by a directory, a suffix or a barcode.

    >>> match = match_identifiers(["MYC", "Tp53", "x"], ["TP53", "MYC"])
    >>> match.indexer.tolist(), match.messages[0].text
    ([1, 0, -1], "Matched 1 name(s) ignoring case, such as 'Tp53' to 'TP53'")
    """
    names, ids = list(map(str, queries)), _index_names(map(str, targets))
    remaining = [name for name in dict.fromkeys(names) if name not in ids]
    taken = set() if many_to_one else {ids[name] for name in names if name in ids}
    by_symbol = _index_names(() if symbols is None else symbols)
    best, messages = dict[str, int](), []
    for source, known in (("", ids), (" by symbol", by_symbol)):
        free = [name for name, index in known.items() if index not in taken]
        for method, pairs in _generate_pairs(remaining, free, substrings) if remaining else ():
            if len(pairs := _drop_ambiguous(pairs, many_to_one)) > len(best):
                best = {query: known[target] for query, target in pairs}
                text = f"Matched {len(pairs):,} name(s){source}{method}"
                messages = [Message("info", "{}, such as {!r} to {!r}".format(text, *pairs[0]))]
    return Match(np.array([ids.get(name, best.get(name, -1)) for name in names], int), messages)


def _index_names(names: Iterable[Any]) -> dict[str, int]:
    return {name: i for i, name in [*enumerate(names)][::-1] if isinstance(name, str) and name}


def _generate_pairs(
    queries: list[str], targets: list[str], substrings: bool
) -> Iterator[tuple[str, Pairs]]:
    """Each normalisation's description and pairs, from the strictest to the loosest."""
    normalizations: dict[str, Callable[..., Any]] = {
        "": str,
        " ignoring versions": lambda name: _VERSIONED.sub(r"\1", name),
        " ignoring case": lambda name: _VERSIONED.sub(r"\1", name).casefold(),
        # R's make.names replaces punctuation, and puts an X before a digit.
        " ignoring punctuation": lambda name: split_words(re.sub(r"^X(?=\d)", "", name).lower()),
    }
    for index in range(3) if _SEPARATOR.search("".join([*queries, *targets])) else ():
        normalizations[f" on part {index + 1} of compound IDs"] = lambda name, index=index: (
            _SEPARATOR.split(_VERSIONED.sub(r"\1", name).casefold())[: index + 1][-1]
        )
    for method, normalize in normalizations.items():
        by_key = defaultdict(list)
        for target in targets:
            by_key[normalize(target)].append(target)
        yield method, [(query, to) for query in queries for to in by_key[normalize(query)][:2]]
    if substrings:
        yield " by their shared part", _find_substrings(queries, targets)
        yield " by their shared part", [(b, a) for a, b in _find_substrings(targets, queries)]


def _find_substrings(long_names: list[str], short_names: list[str]) -> Pairs:
    """Pair each long name with the longest short name whose words it contains, if one to one."""
    # A bare number, as of a row, is part of too many names by accident.
    by_words, pairs = (
        {split_words(name): name for name in short_names if len(name) > 3 or not name.isdecimal()},
        [],
    )
    for name in long_names:
        words = split_words(name)[:30]
        runs = {words[i:j] for j in range(len(words) + 1) for i in range(j)} & by_words.keys()
        pairs += [(name, by_words[run]) for run in runs if len(run) == max(map(len, runs))]
    # One ambiguous pair shows that the shared part is no identifier.
    return pairs if _drop_ambiguous(pairs, many_to_one=False) == pairs else []


def _drop_ambiguous(pairs: Pairs, many_to_one: bool) -> Pairs:
    queries, targets = Counter(query for query, _ in pairs), Counter(target for _, target in pairs)
    return [(a, b) for a, b in pairs if queries[a] == 1 and (many_to_one or targets[b] == 1)]
