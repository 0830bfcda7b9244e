from itertools import zip_longest

import pandas as pd
import pytest

from kbcedu.io.gene_sets import match_gene_sets, read_gene_sets

SETS = {"GO:0001": ["TP53", "MYC", "EGFR"], "GO:0002": ["KRAS", "IL6"], "GO:0003": ["CD4", "MYC"]}
PAIRS = [(term, gene) for term, genes in SETS.items() for gene in genes]
GENES = pd.DataFrame(index=sorted({gene for _, gene in PAIRS}))


def format_rows(rows, separator="\t"):
    return "".join(separator.join(row) + "\n" for row in rows)


def build_gmt_rows(description):
    return [[term, description.format(term), *genes] for term, genes in SETS.items()]


def build_gaf_row(term, gene, qualifier="enables"):
    return ["DB", f"P{gene}", gene, qualifier, term, "REF", "IEA", "", "P", "", "", "x", "9", "1"]


FILES = {
    "placeholder.gmt": format_rows(build_gmt_rows("na")),
    "links.txt": format_rows(build_gmt_rows("http://example.org/{}")),
    "names.gmt": format_rows(build_gmt_rows("{}")),
    "blank.gmt": format_rows(build_gmt_rows("")),
    "no_description.gmt": format_rows([term, *genes] for term, genes in SETS.items()),
    "weights.gmt": format_rows([t, "", *(f"{g},1.0" for g in genes)] for t, genes in SETS.items()),
    "sets.gmx": format_rows(zip_longest(*build_gmt_rows("a set"), fillvalue="")),
    "gmx.txt": format_rows(zip_longest(*build_gmt_rows("na"), fillvalue="")),
    "pairs.tsv": format_rows(PAIRS),
    "header.csv": format_rows([("term", "gene"), *PAIRS], ","),
    "wide.csv": format_rows(
        [
            ("", "gene_set", "gene_symbol", "note"),
            *((str(i), *p, "x") for i, p in enumerate(PAIRS)),
        ],
        ",",
    ),
    "gene_first.tsv": format_rows(pair[::-1] for pair in PAIRS),
    "lists.tsv": format_rows((term, ", ".join(genes)) for term, genes in SETS.items()),
    "sets.gaf": "!gaf-version: 2.2\n"
    + format_rows([*(build_gaf_row(*p) for p in PAIRS), build_gaf_row("GO:0002", "CD4", "NOT|x")]),
}


@pytest.mark.parametrize("name", FILES)
def test_every_format_gives_the_same_sets(write_file, name):
    matched, messages = match_gene_sets(read_gene_sets(write_file(FILES[name], name)), GENES)
    assert {k: set(v) for k, v in matched.items()} == {k: set(v) for k, v in SETS.items()}
    assert all(message.level == "info" for message in messages)


@pytest.mark.parametrize(
    "text",
    [
        "gene\ts1\ts2\ts3\nTP53\t1\t2\t3\nMYC\t4\t5\t6\n",
        "gene\tname\ts1\ts2\nTP53\tp53\t2\t3\nMYC\tmyc\t5\t6\n",
        "TP53\nMYC\n",
        "A\tB\nfirst\tsecond\nTP53\tMYC\nIL6\t\n",
        format_rows((term, gene, f"ID{i}") for i, (term, gene) in enumerate(PAIRS)),
    ],
)
def test_other_tables_are_refused(write_file, text):
    with pytest.raises(ValueError, match="GMT"):
        read_gene_sets(write_file(text))


def test_a_first_set_called_protein_is_no_header(write_file):
    sets = {"protein folding": ["A1", "B1"], "two": ["C1", "D1", "E1"], "three": ["C1", "F1"]}
    sets["four"] = ["G1", "H1", "I1"]
    text = format_rows([name, "", *genes] for name, genes in sets.items())
    assert read_gene_sets(write_file(text, "library.txt")) == sets


def test_a_symbol_matches_all_its_probes():
    genes = pd.DataFrame({"symbol": ["Tp53", "Tp53", "Myc"]}, ["p1", "p2", "p3"])
    assert match_gene_sets({"a": ["TP53"]}, genes)[0] == {"a": ["p1", "p2"]}


def test_only_a_poor_match_on_both_sides_is_a_warning():
    others = [f"other{i}" for i in range(200)]
    assert match_gene_sets({"a": [*GENES.index, *others]}, GENES)[1][-1].level == "info"
    assert match_gene_sets({"a": others}, GENES)[1][-1].level == "warning"
