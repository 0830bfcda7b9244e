"""The tables with traps in ../shared/cases, where that directory exists."""

import numpy as np
import pytest

from kbcedu.analyses.inputs import get_classes, load_input
from kbcedu.io.gene_sets import match_gene_sets, read_gene_sets


@pytest.fixture(autouse=True)
def enter_cases(real_files, monkeypatch):
    monkeypatch.chdir(real_files.parent / "cases")


@pytest.mark.parametrize(
    ("name", "options", "shape", "first"),
    [
        ("class-column.csv", {"label_column": "relapse"}, (30, 24), 7),
        ("code-class-first.csv", {}, (30, 8), 96),
        ("numbered-samples.csv", {}, (30, 8), 687),
        ("minutes.cdt", {}, (12, 4), 0),
        ("numeric-ids.csv", {}, (30, 8), -0.248),
        ("mixed-annotation.csv", {}, (30, 8), -0.248),
        ("genes-like-keywords.csv", {"samples_in_rows": True}, (6, 8), 8.82),
        ("protein-groups.tsv", {"columns": "LFQ intensity *"}, (30, 6), 151919200),
        ("filtered.csv", {}, (30, 6), 362.5),
        ("samples-in-rows.csv", {}, (60, 12), 162),
        ("long.csv", {}, (30, 8), 97),
        ("no-header.tsv", {}, (12, 4), 343),
        ("table.arff", {}, (6, 10), 26.1),
        ("table.mat", {}, (6, 10), 26.1),
        ("side-files/mfuzz_time_row.txt", {}, (120, 12), 8.11),
        ("side-files/ct_999.csv", {}, (24, 12), 21.5),
        ("side-files/tmt_reference.tsv", {}, (120, 12), 20.11),
        ("side-files/prepde_class_str.csv", {}, (120, 12), 275),
        ("side-files/olink_wide.csv", {"samples_in_rows": True}, (20, 12), 4.11),
        ("side-files/biomark_table.csv", {"columns": "Value"}, (24, 12), 21.5),
        ("side-files/long_sparse.csv", {}, (40, 4), 1.95),
        ("side-files/star_folder", {}, (40, 6), 279),
        ("side-files/mzmine_empty_column.csv", {}, (40, 12), 27775),
        ("side-files/strain_names.csv", {}, (40, 6), 3397),
    ],
)
def test_matrices(name, options, shape, first):
    data = load_input(name, **options)
    assert (data.X.shape, data.X.iloc[0, 0]) == (shape, first)
    assert all(message.level == "info" for message in data.messages)
    assert np.nanmax(data.X) != 999


@pytest.mark.parametrize(
    ("name", "parameter"),
    [
        ("one-sample.tsv", "columns"),
        ("protein-groups.tsv", "columns"),
        ("side-files/fragpipe_units.tsv", "columns"),
        ("side-files/biomark_table.csv", "columns"),
        ("side-files/olink_wide.csv", "samples_in_rows"),
    ],
)
def test_refusals_name_a_parameter(name, parameter):
    with pytest.raises(ValueError, match=f"`{parameter}="):
        load_input(name)


@pytest.mark.parametrize(
    ("name", "column", "size"),
    [
        ("make-names", None, 4),
        ("barcodes", None, 4),
        ("design-across", "Treatment", 4),
        ("unlabelled", None, 5),
    ],
)
def test_sheets(name, column, size):
    data = load_input(f"{name}.csv", labels=f"{name}-labels.csv", label_column=column)
    assert get_classes(data).value_counts(dropna=False).to_dict() == {"calm": size, "heat": size}


@pytest.mark.parametrize(
    ("name", "annotation", "sets"),
    [
        *(
            ("counts.tsv", None, f"sets{end}")
            for end in (".gmx", ".gaf", "_no_description.gmt", "_term2gene.tsv", "_large.gmt")
        ),
        ("prepde_pipe_ids.csv", None, "sets.gmt"),
        ("counts_loci.tsv", "side-files/annot.gff3", "sets.gmt"),
        ("counts_loci.tsv", "side-files/annot_emapper.tsv", "sets.gaf"),
    ],
)
def test_gene_sets_and_annotation(name, annotation, sets):
    genes = load_input(f"side-files/{name}", annotation=annotation).genes
    matched, messages = match_gene_sets(read_gene_sets(f"side-files/{sets}"), genes)
    assert list(matched.values()) == genes.index.to_numpy().reshape(8, 15).tolist()
    assert all(message.level == "info" for message in messages)
