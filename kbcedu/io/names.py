"""What a name suggests. These words break ties and prompt questions; they overrule no content."""

import re
from collections import Counter
from collections.abc import Iterable

import numpy as np

from kbcedu.arrays import Array

GENE = "gene|probe(set)?|transcript|feature|protein|mirna|y?orf|locus|target|assay|symbol|uniprot"
SAMPLE = "sample|patient|subject|donor|specimen"
CLASS = "class|label|group|condition|phenotype|diagnosis|(sub)?type|status|treatment|outcome"
ID = rf"(.*({GENE}|entrez|row)|{SAMPLE})s?(id|name|accession.*)?|u?id(ref|entifier)?|name|index"
GENE_PROPERTY = "id|entrez.*|chr(omosome)?|start|end|.*length|width|score|sd|stat|lfcse"
GENE_PROPERTY += "|log2?(fc|foldchange|cpm)|.*([pq]val(ue)?|padj|fdr)"
SUMMARY = "total|sum|reference|mean|average|avg|median|aveexpr"
SAMPLE_PROPERTY = f"{CLASS}|time|days?|dose|batch|age|sex|survival"
UNIT = "counts?|reads|[fr]pkm|tpm|cpm|coverage|intensity|ibaq|abundances?|peptides|signal"
QUALIFIER = "(?:max)?lfq|num|expected|est|raw|norm(?:ali[sz]ed)?|log2|unique|razor|spectral|total"
COUNTERS = ["N_unmapped", "N_multimapping", "N_noFeature", "N_ambiguous"]  # STAR's; then HTSeq's
COUNTERS += [
    "__no_feature",
    "__ambiguous",
    "__too_low_aQual",
    "__not_aligned",
    "__alignment_not_unique",
]


def split_words(name: str) -> tuple[str, ...]:
    """The words of a name, in lower case.

    >>> split_words("/data/s1Aligned.bam"), split_words("NumReads")
    (('data', 's1', 'aligned', 'bam'), ('num', 'reads'))
    """
    return tuple(re.findall(r"[^\W_]+", re.sub(r"(?<=[a-z\d])(?=[A-Z][a-z])", " ", name).lower()))


def is_word(pattern: str, name: str) -> bool:
    """Whether the whole name matches `pattern`, apart from case and punctuation.

    >>> [is_word(ID, name) for name in ("Entrez Gene ID", "ID_REF", "ID1", "gene_1", "lipid")]
    [True, True, False, False, False]
    """
    return bool(re.fullmatch(pattern, re.sub(r"[\W_]", "", name).lower()))


def has_word(pattern: str, name: str) -> bool:
    """Whether the name, or one of its words, matches `pattern`."""
    return is_word(pattern, name) or any(map(re.compile(pattern).fullmatch, split_words(name)))


def get_name_pattern(name: str) -> str:
    """The name with each run of capitals, small letters or digits as one character.

    >>> get_name_pattern("ENSG00000141510.5"), get_name_pattern("Total")
    ('A9.9', 'Aa')
    """
    return re.sub(r"[a-z]+", "a", re.sub(r"[A-Z]+", "A", re.sub(r"\d+", "9", name)))


def is_row_numbering(names: list[str]) -> bool:
    """Whether the names start as row numbers do, from 0 or from 1."""
    return names[1:3] in (["1", "2"], ["2", "3"])


def get_stem(name: str) -> str:
    """The name without what tells replicates apart: numbers, or a last letter."""
    return re.sub(r"\d+|[\W_].$", "9", name)


def find_series(names: Iterable[str]) -> Array:
    """Which names share their stem with another.

    >>> find_series(["Length", "SD_1", "SD_2", "log2FC"]).tolist()
    [False, True, True, False]
    """
    counts = Counter(stems := list(map(get_stem, names)))
    return np.array([counts[stem] > 1 for stem in stems], bool)
