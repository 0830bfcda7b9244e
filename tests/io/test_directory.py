import numpy as np
import pandas as pd
import pytest

from kbcedu.io import read_expression

rng = np.random.default_rng(0)
GENES, SAMPLES = [f"ENSG{i:011}" for i in range(30)], ["cold_1", "cold_2", "warm_1"]
COUNTS = pd.DataFrame(rng.poisson(rng.lognormal(5, 1, (30, 1)), (30, 3)), GENES, SAMPLES)
COUNTERS = "N_unmapped\t9\t9\t9\nN_noFeature\t9\t9\t9\n"


def format_columns(columns, index_name=None):
    table = pd.DataFrame(columns).rename_axis(index_name)
    return table.to_csv(sep="\t", header=index_name is not None)


TOOLS = {
    "{}_ReadsPerGene.out.tab": lambda x: COUNTERS + format_columns({0: x + 9, 1: x // 50, 2: x}),
    "{}/ReadsPerGene.out.tab": lambda x: COUNTERS + format_columns({0: x + 9, 1: x, 2: x // 50}),
    "{}ReadsPerGene.out.tab": lambda x: COUNTERS + format_columns({0: x, 1: x // 2, 2: x // 2}),
    "{}.htseq.txt": lambda x: (
        format_columns({0: x[::-1] if x.name == "warm_1" else x}) + "__no_feature\t5\n"
    ),
    "{}_counts.txt": lambda x: format_columns({"Length": 900, f"{x.name}.bam": x}, "Geneid"),
    "{}/quant.sf": lambda x: format_columns({"Length": 9, "TPM": x / 7, "NumReads": x}, "Name"),
    "{}/abundance.tsv": lambda x: format_columns({"est_counts": x, "tpm": x / 7}, "target_id"),
}


def write_directory(directory, pattern, format_sample):
    for sample, counts in COUNTS.items():
        path = directory / pattern.format(sample)
        path.parent.mkdir(exist_ok=True)
        path.write_text(format_sample(counts))
    (directory / "run.log").write_text("finished")


@pytest.mark.parametrize("pattern", TOOLS)
def test_the_files_of_a_tool_are_joined(tmp_path, pattern):
    write_directory(tmp_path, pattern, TOOLS[pattern])
    X = read_expression(tmp_path)
    pd.testing.assert_frame_equal(X, COUNTS.astype(float), check_names=False)


def test_several_columns_need_a_choice(tmp_path):
    write_directory(tmp_path, "{}.tsv", lambda x: format_columns({"a": x, "b": 2 * x}, "gene"))
    with pytest.raises(ValueError, match=r"columns=\['b'\]"):
        read_expression(tmp_path)
    np.testing.assert_array_equal(read_expression(tmp_path, columns="b"), 2 * COUNTS)


def test_a_file_of_other_genes_is_refused(tmp_path):
    write_directory(tmp_path, "{}.txt", lambda x: format_columns({0: x}))
    (tmp_path / "summary.txt").write_text("stage\tcount\nmapped\t5\nlost\t6\n")
    with pytest.raises(ValueError, match="summary.txt"):
        read_expression(tmp_path)
