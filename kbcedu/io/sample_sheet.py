"""Joining a sample sheet to a matrix, and finding the classes in it."""

import re
import unicodedata
from dataclasses import replace

import numpy as np
import pandas as pd

from kbcedu.core.data import ExpressionData
from kbcedu.core.formatting import format_names
from kbcedu.core.messages import Message
from kbcedu.io.names import CLASS, ID, has_word, is_word
from kbcedu.io.options import find_index
from kbcedu.io.side_table import SideTable
from kbcedu.io.tables import Row, convert_types


def align_sheet(sheet: SideTable, samples: Row | None) -> tuple[pd.DataFrame, list[Message], int]:
    """The sheet's text for the samples that it lists; messages; and its count of other samples."""
    names = samples or []
    if sheet.grids[0].shape[1] == 1:
        head, *rest = labels = sheet.grids[0][:, 0].tolist()
        if len(set(labels)) == len(labels) and (is_word(ID, head) or set(labels) & set(names)):
            raise ValueError("the file names the samples, but has no column of labels.")
        has_header = head not in rest and (len(rest) == len(names) or has_word(CLASS, head))
        table = pd.DataFrame({sheet.label_column or "class": labels[has_header:]})
    else:
        table, (indexer, messages) = sheet.match_names(names, substrings=True)
        is_one = table.isin(["1", "True", "TRUE"])
        is_binary = (is_one | table.isin(["0", "False", "FALSE"])).all(axis=None)
        if is_binary and table.shape[1] > 1 and (is_one.sum(axis=1) == 1).all():
            table = table.assign(**{"class": is_one.idxmax(axis=1)})  # from one-hot columns
        if len(keys := table.index[indexer[indexer >= 0]]):
            unused = table.index.difference(keys)
            text = f"{len(unused)} labelled sample(s) are not in the matrix: {format_names(unused)}"
            table = _merge_repeats(table.drop(unused), sheet.label_column).loc[keys]
            messages += [Message("info", text)] if len(unused) else []
            return table.set_axis(np.compress(indexer >= 0, names)), messages, len(unused)
        if not all(re.fullmatch(r"(row|column) \d+", name) for name in names):
            text = f"{format_names(names, 4)} against {format_names(table.index, 4)}"
            raise ValueError(f"no sample matches one to one: {text}. `columns` can exclude some.")
    if samples is None:
        return _merge_repeats(table, sheet.label_column), [], 0
    if len(table) != len(samples):
        raise ValueError(f"there are {len(table)} labels for {len(samples)} samples, and no names.")
    return table.set_axis(samples), [], 0


def join_sheet(data: ExpressionData, sheet: SideTable, keep_unlisted: bool) -> ExpressionData:
    """Add the sheet's columns to the samples'. Those that it lacks are dropped, or left blank."""
    names = data.X.columns.astype(str)
    table, messages, unused_count = align_sheet(sheet, names.tolist())
    unlisted = names[~names.isin(table.index)].tolist()
    text = f"{len(unlisted)} sample(s) that the sheet lacks: {format_names(unlisted, 20)}"
    if unlisted and keep_unlisted:
        table = table[~table.index.duplicated()].reindex(names)
    elif len(unlisted) == unused_count > 0:  # which is what a typing error looks like
        hint = f"If these differ, set `columns={['!' + name for name in unlisted]}`."
        raise ValueError(f"there are {text}. {messages[-1]}. {hint}")
    elif unlisted:
        messages.append(Message("warning", f"left out {text}"))
        data = data.select_samples(~names.isin(unlisted))
    own = {name: cells.to_numpy() for name, cells in data.samples.items() if name not in table}
    samples = convert_types(table).set_axis(data.X.columns).assign(**own)
    label_column = sheet.label_column
    if label_column is None and own and len(candidates := _list_candidates(table)) == 1:
        label_column = candidates[0]  # the sheet's classes come before the matrix file's
    return replace(data, samples=samples, label_column=label_column).add_messages(*messages)


def apply_labels(data: ExpressionData, keep_unlabelled: bool) -> ExpressionData:
    """Check the classes, drop the samples without one, and unify the other columns' spellings."""
    label, notes = None, []
    if data.label_column is not None or len(_list_candidates(data.samples)) == 1:
        label = find_label_column(data.samples, data.label_column)
        data = replace(data, label_column=data.label_column and label)
        if len(names := data.samples.index[data.samples[label].isna()]) and not keep_unlabelled:
            if len(names) == len(data.samples):
                raise ValueError(f"the column {label!r} has no label.")
            notes = [f"Left out {len(names)} sample(s) with no label: {format_names(names, 20)}"]
            data = data.select_samples(data.samples[label].notna().to_numpy())
    for name, cells in data.samples.items():
        first: dict[str, str] = {}
        for level in cells.value_counts().index if cells.dtype.kind == "O" else ():
            key = " ".join(unicodedata.normalize("NFKC", str(level)).casefold().rstrip(".").split())
            if len(key) > 2 and first.setdefault(key, level) != level:  # Aa and aa are genotypes
                text = f"{level!r} and {first[key]!r} in {name!r} differ only in how they are typed"
                if name == label:
                    raise ValueError(f"{text}.")
                data = replace(data, samples=data.samples.replace({name: {level: first[key]}}))
                notes.append(f"{text}, and are merged")
    return data.add_messages(*(Message("info", note) for note in notes))


def find_label_column(samples: pd.DataFrame, name: str | None, option: str = "label_column") -> str:
    """The column of that name, or else the only plain candidate. Errors name the `option`."""
    names = list(samples.columns)
    if name is not None:
        name = f"column {name}" if f"column {name}" in names else name
        return names[find_index(option, name, names)]
    if len(candidates := _list_candidates(samples)) != 1:
        raise ValueError(f"choose `{option}` from: {format_names(candidates or names, 30)}.")
    return candidates[0]


def _list_candidates(samples: pd.DataFrame) -> Row:
    """The only column, the only one named as classes, or else those that group the samples."""
    names = [name for name in samples if samples[name].notna().any()]
    named = [name for name in names if is_word(CLASS, name)]
    grouping = [name for name in names if 1 < samples[name].nunique() < len(samples)]
    return next((found for found in (names, named) if len(found) == 1), grouping)


def _merge_repeats(table: pd.DataFrame, label_column: str | None) -> pd.DataFrame:
    """A sample may have a row for each of its runs. Keep the columns on which those agree."""
    differs = table.groupby(level=0).nunique() > 1
    for name in differs.columns[differs.any()]:
        if name == label_column or has_word(CLASS, name) or differs.any().all():
            names = format_names(differs.index[differs[name]])
            raise ValueError(f"these samples have two different labels: {names}.")
    return table.loc[~table.index.duplicated(), ~differs.any()]
