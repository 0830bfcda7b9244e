import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from kbcedu.io.identifiers import match_identifiers


@pytest.mark.parametrize(
    ("query", "target"),
    [
        ("Tp53", "TP53"),
        ("ENSG00000141510", "ENSG00000141510.5_2"),
        ("NM_000546.6", "NM_000546.5"),
        ("HLA.A", "HLA-A"),
        ("X1007_s_at", "1007_s_at"),
        ("TP53", "ENSG00000141510.5|TP53"),
        ("ENSG00000141510|TP53", "ENSG00000141510.9"),
        ("TP53", "TP53 (7157)"),
        ("TP53", "ENSG00000141510_TP53"),
        ("P04637", "sp|P04637|P53_HUMAN"),
    ],
)
def test_one_normalization_matches_and_is_reported(query, target):
    indexer, (message,) = match_identifiers(["MYC", query], ["other", target, "MYC"])
    assert indexer.tolist() == [2, 1]
    assert query in message.text and target in message.text


@pytest.mark.parametrize(
    ("queries", "targets", "expected"),
    [
        (["SPAC212.11"], ["SPAC212.10"], [-1]),
        (["DL"], ["dl", "Dl"], [-1]),
        (["dl", "Dl"], ["dl"], [0, -1]),
        (["s1_1"], ["s11"], [-1]),
        (["s1"], ["s1.bam"], [-1]),
    ],
)
def test_different_or_ambiguous_names_are_not_matched(queries, targets, expected):
    assert match_identifiers(queries, targets).indexer.tolist() == expected


def test_symbols_are_matched_in_any_case():
    match = match_identifiers(["TP53", "MYC"], ["g1", "g2", "g3"], ["Myc", None, "Tp53"])
    assert match.indexer.tolist() == [2, 0]


@settings(derandomize=True, deadline=None)
@given(*[st.lists(st.text("aA1.|X_", min_size=1, max_size=4), unique=True)] * 2, st.booleans())
def test_a_match_is_one_to_one_and_keeps_exact_pairs(queries, targets, substrings):
    indexer = match_identifiers(queries, targets, substrings=substrings).indexer
    assert len(set(indexer[indexer >= 0])) == sum(indexer >= 0)
    assert all(targets[i] == q for q, i in zip(queries, indexer, strict=True) if q in targets)
