"""The contest of biclusterers over twenty seeds: mean ARI (standard deviation), and consensus."""

from collections.abc import Iterator
from functools import partial

from kbcedu.datasets import YEAST_SERIES, fetch_yeast384, load_yeast, make_planted
from kbcedu.evaluation.biclusterers import METHODS, contest

PLANTED = {
    "1000 x 60, K = 5, 6 conditions each": {},
    "1000 x 200, K = 5, 12 each": {"n_conditions": 200, "conditions_per_cluster": 12},
    "2000 x 60, K = 10, 8 each": {"n_genes": 2000, "n_clusters": 10, "conditions_per_cluster": 8},
    "as the first, sizes 5 to 1": {"imbalance": 5},
    "as the first, t noise with 3 df": {"tail_df": 3},
    "as the first, gene effects of 0.6": {"gene_effect": 0.6},
}


def iter_rows() -> Iterator[dict[str, str]]:
    planted = {name: partial(make_planted, **shape) for name, shape in PLANTED.items()}
    real = {f"yeast, {series}": load_yeast(series) for series in YEAST_SERIES}
    rounds = contest(planted | real | {"the 384 genes": fetch_yeast384()}, n_seeds=20, n_jobs=-1)
    for name, table in rounds.groupby("data", sort=False):
        ari = table.groupby("method")["ari"].agg(["mean", "std"])
        cells = {method: f"{mean:.3f} ({sd:.2f})" for method, (mean, sd) in ari.iterrows()}
        yield {"data": name} | {method: cells.get(method, "") for method in ["oracle", *METHODS]}
    for name in list(PLANTED)[:3]:
        means = rounds[rounds["data"] == name].groupby("method")["consensus"].mean()
        yield {"data": f"consensus: {name}", "oracle": ""} | {m: f"{means[m]:.2f}" for m in METHODS}
