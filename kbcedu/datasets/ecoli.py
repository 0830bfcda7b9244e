"""An E. coli compendium, with the regulons that are known from the literature."""

from dataclasses import dataclass

import pandas as pd

from kbcedu.datasets.dataset import read_embedded

MIN_SET_SIZE = 5


@dataclass(frozen=True, repr=False, eq=False)
class Compendium:
    """A genes x samples matrix `X`, with what is known about its genes and samples.

    `samples` holds each sample's project, condition and replicate, and `gene_names` maps IDs to
    names. `regulons` and `published_modules` map a name to the IDs of its genes.
    """

    X: pd.DataFrame
    samples: pd.DataFrame
    gene_names: pd.Series
    regulons: dict[str, list[str]]
    published_modules: dict[str, list[str]]
    description: str

    def __repr__(self) -> str:
        return f"Compendium of {self.X.shape[0]} x {self.X.shape[1]}: {self.description}"


def load_ecoli() -> Compendium:
    """3,923 genes x 278 RNA-seq samples, in log2(TPM + 1): PRECISE, of Sastry et al. 2019.

    The regulons and the study's own ICA modules are those with five or more measured genes.
    Regulators with the very same targets share one regulon, such as "galR/galS".

    >>> ecoli = load_ecoli()
    >>> ecoli.X.shape, len(ecoli.regulons)
    ((3923, 278), 152)
    """
    X = read_embedded("ecoli.tsv.gz")
    return Compendium(
        X,
        read_embedded("ecoli_samples.tsv.gz"),
        read_embedded("ecoli_names.tsv.gz")["name"],
        _read_gene_sets("ecoli_regulons.tsv.gz", X.index),
        _read_gene_sets("ecoli_modules.tsv.gz", X.index),
        "E. coli in many media, stresses and mutants (Sastry et al. 2019).",
    )


def _read_gene_sets(file: str, measured: pd.Index) -> dict[str, list[str]]:
    pairs = read_embedded(file)["gene"]
    names_by_genes: dict[frozenset[str], list[str]] = {}
    for name, genes in pairs[pairs.isin(measured)].groupby(level=0):
        names_by_genes.setdefault(frozenset(genes), []).append(name)
    return {
        "/".join(names): sorted(genes)
        for genes, names in names_by_genes.items()
        if len(genes) >= MIN_SET_SIZE
    }
