"""The commands beside WGCNA, on its tutorial's liver cohorts. Needs Rscript and r-cran-wgcna."""

import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

import pandas as pd

from kbcedu import prepare, read_expression
from kbcedu.analyses import analyse_biclusters
from kbcedu.stats.preservation import compute_preservation

FILES = Path(__file__).parents[2] / "shared/files"
PERMUTATION_COUNT = 10  # WGCNA's own default is 100
# Both jobs start from prepared matrices, and print the seconds of the one call.
R_SCRIPT = """
suppressMessages(library(WGCNA))
read_cohort <- function(name) t(read.csv(name, row.names = 1))
female <- read_cohort("female.csv"); male <- read_cohort("male.csv")
seconds <- system.time(net <- blockwiseModules(
  female, power = 6, TOMType = "unsigned", minModuleSize = 30, mergeCutHeight = 0.25))[["elapsed"]]
cohorts <- list(female = list(data = female), male = list(data = male))
cat("\\n", seconds, system.time(modulePreservation(
  cohorts, list(female = net$colors), nPermutations = %d, randomSeed = 1, verbose = 0,
  savePermutedStatistics = FALSE))[["elapsed"]])
"""


def iter_rows() -> Iterator[dict[str, str]]:
    paths = {sex: FILES / f"liver_{sex}.csv.gz" for sex in ("female", "male")}
    cohorts = {sex: _load_cohort(path) for sex, path in paths.items()}
    with tempfile.TemporaryDirectory() as directory:
        for sex, X in cohorts.items():
            X.to_csv(Path(directory, f"{sex}.csv"))
        output = _run_command(directory, "Rscript", "-e", R_SCRIPT % PERMUTATION_COUNT)[1]
        find_seconds, preserve_seconds = map(float, output.split()[-2:])
        kbcedu, labels = (sys.executable, "-m", "kbcedu"), ("--labels", FILES / "liver_traits.csv")
        command = (*kbcedu, "bicluster", paths["female"], *labels, "--out", "first")
        seconds = _run_command(directory, *command)[0]
        yield _format_row("`kbcedu bicluster`", seconds, "blockwiseModules", find_seconds)
        command = (*kbcedu, "score", "first", paths["male"], *labels)
        seconds = _run_command(directory, *command, "--permutations", PERMUTATION_COUNT)[0]
        yield _format_row("`kbcedu score`", seconds, "modulePreservation", preserve_seconds)
    members = analyse_biclusters(paths["female"], say=str).findings.get_members()
    start = time.perf_counter()
    compute_preservation(cohorts["male"], members, PERMUTATION_COUNT)
    seconds = time.perf_counter() - start
    yield _format_row("`compute_preservation`", seconds, "modulePreservation", preserve_seconds)


def _load_cohort(path: Path) -> pd.DataFrame:
    return prepare(read_expression(path, verbose=False), standardize=False, verbose=False)


def _run_command(directory: str, *words: object) -> tuple[float, str]:
    """Its seconds and its output."""
    start = time.perf_counter()
    output = subprocess.check_output(list(map(str, words)), cwd=directory, text=True)
    return time.perf_counter() - start, output


def _format_row(job: str, seconds: float, peer: str, peer_seconds: float) -> dict[str, str]:
    times = {"ours, s": f"{seconds:.2f}", "peer's, s": f"{peer_seconds:.1f}"}
    return {"job": job, "peer": peer, **times, "speed-up": f"{peer_seconds / seconds:,.0f}"}
