"""Running many independent fits through joblib, here or on a Dask cluster."""

import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from functools import partial
from typing import Any

from joblib import Parallel, delayed, effective_n_jobs, parallel_config
from tqdm import tqdm


def run_jobs[Result](
    function: Callable[..., Result],
    jobs: Iterable[tuple[Any, ...]],
    n_jobs: int | None = None,
    progress: str | None = None,
) -> list[Result]:
    """Return ``[function(*job) for job in jobs]``, computed on `n_jobs` workers.

    A job carries its own seed, so the results do not depend on where it runs. `progress` is
    the title of the bar; None shows none, and nor does output that is redirected.

    >>> run_jobs(pow, [(2, 3), (3, 2)])
    [8, 9]
    """
    calls = [partial(function, *job) for job in jobs]
    workers = effective_n_jobs(n_jobs)
    # A notebook's output is no terminal either, but somebody is watching it.
    is_interactive = sys.stderr.isatty() or type(sys.stderr).__module__.startswith("ipykernel")
    hidden = not (progress and is_interactive)
    if workers == 1:
        return [call() for call in (calls if hidden else tqdm(calls, progress, leave=False))]
    # Packed with its data, a job can be rerun when a worker dies. Given as arguments, the data
    # would be left on that worker alone.
    tasks = [partial(_run_serially, call) for call in calls]
    # The Dask backend returns results only as a finished list, so the bar moves by batches.
    batch = max(1, len(calls)) if hidden else max(4 * workers, len(calls) // 10)
    results: list[Result] = []
    bar = tqdm(total=len(calls), desc=progress, leave=False, disable=hidden)
    with bar, Parallel(n_jobs) as parallel:
        for start in range(0, len(calls), batch):
            results += parallel(delayed(task)() for task in tasks[start : start + batch])
            bar.update(len(results) - bar.n)
    return results


def _run_serially[Result](call: Callable[[], Result]) -> Result:
    with parallel_config("sequential"):  # or a fit would hand its restarts back to the cluster
        return call()


@contextmanager
def dask_cluster(address: str) -> Iterator[None]:
    """Send all work that takes `n_jobs` to the Dask scheduler at this address."""
    try:
        from distributed import Client
    except ImportError:
        raise ValueError("A Dask cluster needs Dask: pip install 'dask[distributed]'.") from None
    with Client(address, timeout=10) as client:
        try:
            client.wait_for_workers(1, timeout=30)
        except TimeoutError:
            raise ValueError(f"The scheduler at {address} has no workers.") from None
        with parallel_config("dask", n_jobs=-1):
            yield
