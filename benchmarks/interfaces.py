"""Reading files, the command line and the explorers, beside what a user would write instead."""

import io
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterator
from functools import partial
from itertools import cycle
from pathlib import Path
from typing import Any

import matplotlib.pyplot as plt
import pandas as pd

from benchmarks.timing import Comparison
from kbcedu import explorers, read_expression
from kbcedu.datasets import load_cancer, load_ecoli, load_yeast, make_counts, make_planted

# The same jobs as the two commands, without preparation, report or workbook.
BICLUSTER_SCRIPT = """
import sys, pandas, matplotlib.pyplot as plt, sklearn.cluster
X = pandas.read_csv(sys.argv[1], index_col=0)
labels = sklearn.cluster.KMeans(10, n_init=10).fit_predict(X)
pandas.Series(labels, X.index).to_csv("genes.csv")
plt.imshow(X.to_numpy()[labels.argsort()], aspect="auto"); plt.savefig("heatmap.png")
"""
SELECT_SCRIPT = """
import sys, pandas, matplotlib.pyplot as plt
from sklearn import feature_selection, model_selection, pipeline, preprocessing, svm
X, y = pandas.read_csv(sys.argv[1], index_col=0).T, pandas.read_csv(sys.argv[2])["class"]
steps = feature_selection.SelectKBest(k=50), preprocessing.StandardScaler(), svm.SVC()
steps[2].kernel = "linear"
folds = model_selection.RepeatedStratifiedKFold(n_splits=5, n_repeats=3)
model_selection.cross_val_score(pipeline.make_pipeline(*steps), X, y, cv=folds)
plt.imshow(steps[0].fit_transform(X, y).T, aspect="auto"); plt.savefig("heatmap.png")
pandas.Series(steps[0].scores_, X.columns).to_csv("genes.csv")
"""


def iter_comparisons() -> Iterator[Comparison]:
    with tempfile.TemporaryDirectory() as directory:
        yield from _compare_files_and_commands(Path(directory))
    yeast, leukemia = load_yeast(), load_cancer("leukemia")
    large = make_planted(20_000, 50, random_state=0)
    yield _compare_slider(explorers.explore_steps, yeast, "step")
    yield _compare_slider(explorers.explore_steps, yeast, "delta")
    yield _compare_slider(explorers.explore_kbc_and_scad, yeast, "delta")
    yield _compare_slider(explorers.explore_kbc_and_scad, large, "K")
    yield _compare_slider(explorers.explore_contest, yeast, "seed")
    yield _compare_slider(explorers.explore_kernel, leukemia, "sigma")
    yield _compare_slider(explorers.explore_genes, leukemia, "n_genes")


def _compare_files_and_commands(directory: Path) -> Iterator[Comparison]:
    def python(*arguments: Any) -> Callable[[], Any]:
        command = [sys.executable, *map(str, arguments)]
        return partial(subprocess.run, command, cwd=directory, check=True, capture_output=True)

    comparison = partial(Comparison, traced=False)
    path, labels = directory / "matrix.csv", directory / "labels.csv"
    bicluster = ("-m", "kbcedu", "bicluster", path, "--overwrite")
    k_means = {"a k-means script": python("-c", BICLUSTER_SCRIPT, path)}
    for I, J in ((1000, 60), (20_000, 500)):
        planted = make_planted(I, J, 10, conditions_per_cluster=J // 10, random_state=0)
        planted.X.round(4).to_csv(path)
        size, pandas = f"{I:,} x {J}", {"pandas.read_csv": partial(pd.read_csv, path, index_col=0)}
        yield comparison(
            "read_expression", size, partial(read_expression, path, verbose=False), pandas, 1 / 1.5
        )
        yield comparison("kbcedu bicluster -k 10", size, python(*bicluster, "-k", 10), k_means, 2)
    for size, X in {
        "20,000 x 24 counts": make_counts(20_000, 6, 4, random_state=0).X,
        "E. coli, 3,923 x 278": load_ecoli().X,
    }.items():
        X.to_csv(path)
        yield comparison("kbcedu bicluster", size, python(*bicluster), k_means, 2)
    prostate = load_cancer("prostate")
    prostate.X.T.to_csv(path)
    prostate.y.to_csv(labels)
    ours = python("-m", "kbcedu", "select", path, "--labels", labels, "--overwrite")
    peers = {"an F-test script": python("-c", SELECT_SCRIPT, path, labels)}
    yield comparison("kbcedu select", "102 x 6,033", ours, peers, 2)
    peers = {"import sklearn": python("-c", "import sklearn")}
    yield comparison("kbcedu --help", "", python("-m", "kbcedu", "--help"), peers, 2)


def _compare_slider(explore: Any, data: Any, control: str) -> Comparison:
    """The peer makes the same fit and plots, in a new figure that is saved as Jupyter saves one."""
    ours, peer = explore(data.X, data.y), explore(data.X, data.y)
    values = [value for _, value in ours.controls[control].options]
    values.remove(ours.controls[control].value)
    our_values, peer_values = cycle(values), cycle(values)

    def move_slider() -> None:
        ours.controls[control].value = next(our_values)

    def interact() -> None:
        figure, axes = plt.subplots(1, len(peer._axes), figsize=(10, 4.1), dpi=90, squeeze=False)
        figure.suptitle(peer._draw(axes[0], **peer._get_values() | {control: next(peer_values)}))
        figure.savefig(io.BytesIO(), format="png", bbox_inches="tight")
        plt.close(figure)

    size = f"{len(data.X):,} x {data.X.shape[1]:,}"
    return Comparison(
        f"{explore.__name__}, {control}", size, move_slider, {"interact": interact}, 2, traced=False
    )
