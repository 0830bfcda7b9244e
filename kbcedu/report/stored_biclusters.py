"""The biclusters of an earlier result, of any format, or the sets of a gene-set file."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import pandas as pd

from kbcedu.core.formatting import format_names
from kbcedu.core.messages import Message
from kbcedu.io.gene_sets import read_gene_sets
from kbcedu.io.identifiers import match_identifiers
from kbcedu.report.results import Results
from kbcedu.report.run_record import read_record
from kbcedu.report.workbook import decode_csv


@dataclass
class StoredBiclusters:
    """Each bicluster's gene IDs, and what the first cohort's result says about them."""

    members: Mapping[Any, list[Any]]
    symbols: dict[Any, str] = field(default_factory=dict)
    associations: pd.DataFrame | None = None
    source: dict[str, str] = field(default_factory=dict)  # the first cohort
    path: Path | None = None

    def match_genes(
        self, X: pd.DataFrame, annotation: pd.DataFrame
    ) -> tuple[dict[Any, list[Any]], list[Message]]:
        """The members as IDs of X, matched by their own IDs or their symbols, whichever finds more.

        A symbol with several probes in X gets the highest one, since probes of one gene would
        correlate in any cohort.
        """
        targets = X.mean(axis=1).sort_values(ascending=False, kind="stable").index
        symbols = annotation["symbol"].reindex(targets) if "symbol" in annotation else None
        ids = list(dict.fromkeys(gene for genes in self.members.values() for gene in genes))
        spellings = ids, [self.symbols.get(gene, gene) for gene in ids]
        matches = [match_identifiers(names, targets, symbols) for names in spellings]
        match = max(matches, key=lambda match: sum(match.indexer >= 0))
        target_by_id = {g: targets[i] for g, i in zip(ids, match.indexer, strict=True) if i >= 0}
        if not target_by_id:
            raise ValueError(
                f"No gene of the biclusters is in this cohort. They have IDs such as "
                f"{format_names(ids[:3])}, and the cohort {format_names(X.index[:3])}. Give each "
                "run the genes' symbols with `annotation`, or choose the IDs with `id_column`."
            )
        members = {
            k: list(dict.fromkeys(target_by_id[gene] for gene in genes if gene in target_by_id))
            for k, genes in self.members.items()
        }
        text = f"Found {len(target_by_id):,} of the biclusters' {len(ids):,} genes"
        return members, [*match.messages, Message("info", text)]


def load_biclusters(result: Any) -> StoredBiclusters:
    """From `Results`, a result directory, a file of gene sets, or a dict of gene sets."""
    path = None if isinstance(result, Results | Mapping) else Path(result).expanduser()
    if isinstance(result, Results):
        record, tables = result.record, result.tables
    elif path and path.is_dir():
        record, files = read_record(path), (path / "genes.csv", path / "associations.csv")
        tables = {file.stem: decode_csv(file) for file in files if file.exists()}
    else:
        return StoredBiclusters(read_gene_sets(result), path=path)
    if record["analysis"] != "bicluster":
        raise ValueError(f"This is a result of {record['analysis']}, not of bicluster.")
    if "genes" not in tables or not {"gene", "bicluster"} <= set(tables["genes"]):
        raise ValueError(f"{path} has no genes.csv with the columns gene and bicluster.")
    genes = tables["genes"].astype({"bicluster": int}).query("bicluster >= 0")
    if genes.empty:
        raise ValueError("That result has no bicluster to score.")
    symbols = genes.set_index("gene").reindex(columns=["symbol"])["symbol"].dropna().to_dict()
    members = genes.groupby("bicluster")["gene"].agg(list).to_dict()
    path = path and path / "genes.csv"
    return StoredBiclusters(members, symbols, tables.get("associations"), record["input"], path)
