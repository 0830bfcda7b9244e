"""The embedded data sets, the one download, and planted biclusters. See data/README.md."""

from kbcedu.datasets.cancer import CANCER_SETS, load_cancer
from kbcedu.datasets.dataset import Dataset
from kbcedu.datasets.ecoli import Compendium, load_ecoli
from kbcedu.datasets.planted import Planted, make_planted
from kbcedu.datasets.simulated import NOISE_KINDS, make_counts, make_noise
from kbcedu.datasets.yeast import YEAST_SERIES, example_file, fetch_yeast384, load_yeast

__all__ = [
    "CANCER_SETS",
    "NOISE_KINDS",
    "YEAST_SERIES",
    "Compendium",
    "Dataset",
    "Planted",
    "example_file",
    "fetch_yeast384",
    "load_cancer",
    "load_ecoli",
    "load_yeast",
    "make_counts",
    "make_noise",
    "make_planted",
]
