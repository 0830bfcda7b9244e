"""Timing one job of ours beside its peers."""

import time
import tracemalloc
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

MAX_RUN_COUNT = 5
TIME_BUDGET = 4  # seconds


@dataclass
class Comparison:
    """`target` is the expected peer's time over ours; `quality` scores each side's result."""

    job: str
    size: str
    ours: Callable[[], Any]
    peers: dict[str, Callable[[], Any]]
    target: float
    quality: Callable[[Any], float] | None = None
    traced: bool = True  # whether the memory is NumPy's and Python's, which tracemalloc sees


def run_comparison(comparison: Comparison) -> dict[str, str]:
    """A row of the table: us against the fastest peer."""
    seconds, result = measure_time(comparison.ours)
    peers = {name: measure_time(peer) for name, peer in comparison.peers.items()}
    name = min(peers, key=lambda name: peers[name][0])
    peer_seconds, peer_result = peers[name]
    ratio = peer_seconds / seconds
    sides = (comparison.ours, comparison.peers[name])
    results = (result, peer_result)
    return {
        "job": comparison.job,
        "size": comparison.size,
        "peer": name,
        "ours, ms": f"{1000 * seconds:,.1f}",
        "peer's, ms": f"{1000 * peer_seconds:,.1f}",
        "speed-up": f"{ratio:.2f}",
        "target": f"{comparison.target:.2g}" + " **missed**" * (ratio < comparison.target),
        "quality": " / ".join(f"{comparison.quality(r):.3f}" for r in results)
        if comparison.quality
        else "",
        "peak MB": " / ".join(f"{measure_peak_memory(s) / 1e6:,.0f}" for s in sides)
        if comparison.traced
        else "",
    }


def measure_time(job: Callable[[], Any]) -> tuple[float, Any]:
    """The median time of a few runs after one to warm up, and the result."""
    time.sleep(0.3)  # the last job's idle threads spin for a while
    result = job()
    times: list[float] = []
    while len(times) < MAX_RUN_COUNT and sum(times) < TIME_BUDGET:
        start = time.perf_counter()
        job()
        times.append(time.perf_counter() - start)
    return sorted(times)[(len(times) - 1) // 2], result


def measure_peak_memory(job: Callable[[], Any]) -> int:
    """The most memory that the job holds at once, beyond its input."""
    tracemalloc.start()
    job()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return peak
