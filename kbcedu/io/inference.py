"""What a table's content says: which rows and columns are measurements, and which way it lies."""

import re
from typing import Any

import numpy as np
import pandas as pd

from kbcedu.arrays import Array, standardize_rows
from kbcedu.core.data import ExpressionData
from kbcedu.io import names as words
from kbcedu.io.names import find_series, get_name_pattern, has_word, is_word
from kbcedu.io.values import convert_to_numbers, is_whole

MIN_GENE_COUNT = 10  # the statistics of a shorter column mean nothing
LOW_SIMILARITY, HIGH_SIMILARITY = 0.2, 0.8  # of `compute_similarity`; in between, the name decides
OTHER_TYPE_FACTOR = 0.3
MAX_MARGIN_SIZE = 30  # rows at either end that may be annotation

_is_numbered = re.compile(r"(?!row |column ).*\d").match  # as the IDs of most genes are


def find_non_samples(X: pd.DataFrame) -> Array:
    """Which columns of X are annotation, such as lengths, means and statistics.

    They are those at either end that are unlike the samples, and are not named as replicates. Where
    the values leave it open, a name such as "length" breaks the tie, and so does lying beyond other
    annotation, as seen from the replicates.
    """
    is_single = ~find_series(names := X.columns.tolist())
    patterns = np.where(is_single, f"{words.GENE_PROPERTY}|{words.SUMMARY}", words.GENE_PROPERTY)
    is_named = np.array(list(map(has_word, patterns.tolist(), names, strict=True)))
    if is_named.all() and set.intersection(*(set(words.split_words(name)) for name in names)):
        is_named[:] = False  # a word that all names share says nothing
    if not (is_candidate := is_single | is_named).any():
        return is_candidate
    values = convert_to_numbers(X.iloc[:: 1 + len(X) // 500])
    is_reference = ~is_named & (~is_single | (np.sum(~is_candidate) < 3))
    similarity = np.where(np.isnan(values).all(axis=0), 0, np.nan)
    if len(values) >= MIN_GENE_COUNT and is_reference.sum() > 2:
        similarity = np.fmin(similarity, compute_similarity(values, is_reference))
        stems = np.array(list(map(words.get_stem, names)))
        groups = [is_reference, *(stems == stem for stem in np.unique(stems[~is_candidate])[:9])]
        for i in (i for i in np.flatnonzero(is_single).tolist() if min(i, len(names) - 1 - i) < 6):
            similarity[i] *= not any(_is_aggregate(values[:50].T, i, group) for group in groups)
    is_unlike = is_candidate & (similarity < LOW_SIMILARITY)
    is_ambiguous = is_single & ~(similarity > HIGH_SIMILARITY)
    is_other = is_named & (is_unlike | is_ambiguous)
    is_other |= is_unlike & ~_fill_span(~is_unlike & ~is_other)
    runs = np.cumsum(is_other)  # annotation divides the columns into runs
    is_beyond = ~_fill_span(np.isin(runs, runs[~is_candidate])) & (np.sum(~is_candidate) > 2)
    return is_other | is_ambiguous & is_beyond


def compute_similarity(values: Array, is_reference: Array) -> Array:
    """How like the reference columns each column is: 1 for a typical one, and NaN for all zeros.

    It is a product: of how well the column agrees with the others on the order of the genes, of how
    far its values overlap theirs, and of `OTHER_TYPE_FACTOR` if only one side has fractions or
    negative values. Where the references do not agree among themselves, or the column may be a
    mean, it is at most `HIGH_SIMILARITY`.
    """
    reference, count = values[:, is_reference], is_reference.sum()
    ranks = pd.DataFrame(values).rank(pct=True).fillna(0.5).to_numpy().T
    others = ranks[is_reference].sum(axis=0) - ranks * is_reference[:, None]
    r = np.mean(standardize_rows(ranks) * standardize_rows(others), axis=1)
    usual_r, pooled = np.median(r[is_reference]), np.sort(reference[abs(reference) > 0])
    quantiles = pd.DataFrame(pooled.searchsorted(values)).where(abs(values) > 0) / len(pooled)
    shift, spread = abs((2 * quantiles - 1).mean()), 2 * abs(2 * quantiles - 1).mean() - 1
    excess = np.maximum(shift, spread).to_numpy()  # 0 among the references, and 1 outside them
    overlap = (1 - excess * count / (count - is_reference)).clip(1e-4, 1)
    types = np.array([is_whole(values), np.any(values < 0, axis=0)])
    has_type = np.all((types[:, is_reference].mean(axis=1) > 0.5) == types.T, axis=1)
    similarity = (1 - usual_r + r).clip(0, 1) * np.where(has_type, 1, OTHER_TYPE_FACTOR)
    similarity *= overlap ** (1 - r.clip(0, 0.8))  # a sample may be shallow or deep
    similarity /= np.nanmedian([*similarity[is_reference], 1]).clip(LOW_SIMILARITY)
    # A mean is closer to the consensus than a sample can be, or never holds a gene's extreme.
    low, high = (extreme.reduce(reference, axis=1) for extreme in (np.fmin, np.fmax))
    is_inner = ~np.any((low > values.T) | (high < values.T), axis=1)
    is_ambiguous = (usual_r < 0.7) | (3 * (1 - r) < 1 - usual_r) | is_inner
    return np.where(is_ambiguous, similarity.clip(0, HIGH_SIMILARITY), similarity)


def find_non_genes(X: pd.DataFrame) -> Array:
    """Which rows at either end of X are totals, times, ages and the like.

    Such a row's name has no digit. It is the sum or the mean of the genes, or shows two of three
    signs: atypical values, a name with a pattern like no gene's, and a word such as "age". One
    sign is enough for a row that lies beyond one with atypical values.
    """
    size, mask = min(MAX_MARGIN_SIZE, max(1, len(X) // 4)), np.zeros(len(X), bool)
    inner = np.arange(size, len(X) - size)[:: 1 + len(X) // 100]
    if not len(inner) or all(map(_is_numbered, X.index[[0, -1]])):
        return mask
    values = convert_to_numbers(X.iloc[:, :: 1 + X.shape[1] // 50])
    genes, patterns = values[inner], set(map(get_name_pattern, X.index[inner]))
    lowest, highest = np.fmin.reduce(genes), np.fmax.reduce(genes)
    for rows in (range(size), range(len(X))[: -size - 1 : -1]):
        for count, row in enumerate(rows, 1):
            name, vector, levels = X.index[row], values[row], set(values[row])
            is_code = levels == {0, 1} or is_whole(vector) and is_whole(genes.T).mean() < 0.1
            is_high, is_low = np.all(vector > highest), np.all(vector < lowest)
            is_atypical = is_code and len(levels) > 1 and len(vector) > 4 or is_high and " " in name
            is_named = has_word(words.SAMPLE_PROPERTY, name) or is_word(words.SUMMARY, name)
            sign_count = sum([is_atypical, is_named, get_name_pattern(name) not in patterns])
            if not _is_numbered(name) and (sign_count > 1 or _is_aggregate(values, row, ~mask)):
                mask[rows[:count]] |= is_atypical or mask[rows[: count - 1]].all()
            elif not (sign_count or is_high or is_low):
                break
    return mask


def is_transposed(table: ExpressionData) -> bool:
    """Whether the samples are in rows: the header says so, genes outnumber samples, and the columns
    differ more in level than the rows. If only some of that holds, raise.
    """
    corner, (row_count, column_count) = "".join(table.genes.columns[:1]), table.X.shape
    describes_genes = any(
        has_word(words.GENE, title) and 2 * row.nunique() > len(row)
        for title, row in table.samples.items()
    )
    if is_word(f".*({words.GENE}).*|idref", corner) and not describes_genes:
        return False
    titles = [*table.genes, *table.X.columns[[0, -1]]]
    is_hinted = describes_genes or has_word(f"({words.SAMPLE})s?(id)?", corner)
    is_hinted |= any(is_word(words.CLASS, title) for title in titles)
    cells = table.X.iloc[:: 1 + row_count // 60, :: 1 + column_count // 60]
    if min((values := convert_to_numbers(cells)[:, ~find_non_samples(cells)]).shape) < 4:
        return False
    ranks = pd.Series(values.ravel()).rank(pct=True).fillna(0.5).to_numpy().reshape(values.shape)
    excess = (ranks.mean(axis=0).var() - ranks.mean(axis=1).var()) / (ranks.var() or 1)
    excess = min(excess, 0) if np.mean(values < 0) > 0.3 else excess  # z-scores have no levels
    is_wide = column_count > row_count
    if is_hinted and is_wide and excess > 0.5:
        return True
    is_ambiguous = row_count < 10 * column_count and (excess > -0.3 or describes_genes and is_wide)
    if excess > (0.5 if is_hinted or is_wide else 0.8) or is_hinted and is_ambiguous:
        hint = "Set `samples_in_rows=True` or `samples_in_rows=False`."
        raise ValueError(f"its rows may be samples. {hint}")
    return False


def find_id_column(texts: pd.DataFrame, is_required: bool) -> str | None:
    """The first column of text that is nearly unique, and no class, row number or prose."""
    scores: dict[str, tuple[Any, ...]] = {}
    for i, (name, cells) in enumerate(texts.select_dtypes(exclude=["number", "bool"]).items()):
        ids = cells.to_numpy(object, na_value="")
        head, share = list(map(str, ids[:200])), len(set(ids) - {""}) / len(ids)
        is_prose = 2 * sum(" " in cell for cell in head) > len(head)
        is_prose &= i > 0 or not is_word(words.ID, name)
        is_counter = all(map(str.isdecimal, head))
        is_counter &= not has_word(words.ID, name) or words.is_row_numbering(head)
        is_unique = share > 0.5 and not is_word(words.CLASS, name)
        if is_unique or is_required:
            scores[name] = is_unique, not is_counter, not is_prose, min(share, 0.9)
    return max(scores, key=scores.__getitem__, default=None)


def _fill_span(mask: Array) -> Array:
    """True from the first to the last True."""
    return (mask.cumsum() > 0) & (mask[::-1].cumsum()[::-1] > 0)


def _is_aggregate(rows: Array, index: int, is_member: Array) -> bool:
    """Whether row `index` is the sum or the mean of the other members, up to rounding."""
    others, row = rows[is_member & (np.arange(len(rows)) != index)], rows[index]
    total, count = np.nansum(others, axis=0), np.isfinite(others).sum(axis=0).clip(1)
    is_informative = (row != 0) | (total != 0)  # zeros agree with any sum of zeros
    if len(others) < 2 or is_informative.sum() < 2 or not row.any():
        return False
    matches = (np.isclose(row, x, rtol=1e-3)[is_informative] for x in (total, total / count))
    return any(is_close.mean() > 0.95 for is_close in matches)
