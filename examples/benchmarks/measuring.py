"""What the benchmarks share: undisturbed runs taken in turn, and rows of a Markdown table."""

import contextlib
import json
import os
import statistics
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from pathlib import Path

Run = dict[str, float]

GRAPHFLUX = Path(__file__).resolve().parents[2] / "graphflux"
MOST_CORES_USED_BY_OTHERS = 0.1
MOST_TRIES = 5


def output(*command: str | Path) -> Run:
    """The JSON object on the last line that a command prints."""
    printed = subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout
    run: Run = json.loads(printed.splitlines()[-1])
    return run


def others_cpu_seconds() -> float:
    """CPU time of the whole machine, less that of this process and the children it has waited for.

    The kernel's time is left out, since its threads write an import's files on our behalf.
    """
    user, nice, *_, steal = map(int, Path("/proc/stat").read_text().split()[1:9])
    return (user + nice + steal) / os.sysconf("SC_CLK_TCK") - os.times().user - os.times().children_user


def watch_others() -> Callable[[], float]:
    """Gives the cores that others have used since, for a run whose worker ends only after the run has."""

    def seconds() -> float:
        ticks = 0
        for process in Path("/proc").glob("[0-9]*/stat"):
            with contextlib.suppress(OSError):
                fields = process.read_text().rpartition(")")[2].split()
                parent, user = int(fields[1]), int(fields[11])
                ticks += user if parent == os.getpid() else 0
        return others_cpu_seconds() - ticks / os.sysconf("SC_CLK_TCK")

    start, before = time.monotonic(), seconds()
    return lambda: (seconds() - before) / (time.monotonic() - start)


def take(sizes: Iterator[tuple[int, int]], seconds: float) -> Run:
    """The rate and mean size of the batches that come in this time, each given as its nodes and edges."""
    taken, since = [], time.perf_counter()
    while (elapsed := time.perf_counter() - since) < seconds:
        taken.append(next(sizes))
    nodes, edges = (statistics.fmean(each) for each in zip(*taken, strict=True))
    return {"batches_per_s": len(taken) / elapsed, "nodes_per_batch": nodes, "edges_per_batch": edges}


def undisturbed(measure: Callable[[], Run]) -> Run:
    for _ in range(MOST_TRIES):
        start, before = time.monotonic(), others_cpu_seconds()
        run = measure()
        others = (others_cpu_seconds() - before) / (time.monotonic() - start)
        if run.get("cores_used_by_others", others) <= MOST_CORES_USED_BY_OTHERS:
            return run
    sys.exit("Other programs keep using the cores. Stop them, and run this again.")


def in_turn(rounds: int, contenders: dict[str, Callable[[], Run]]) -> dict[str, list[Run]]:
    runs: dict[str, list[Run]] = {name: [] for name in contenders}
    for _ in range(rounds):
        for name, measure in contenders.items():
            runs[name].append(undisturbed(measure))
            print(name, runs[name][-1], file=sys.stderr)
    return runs


def median(runs: list[Run], key: str) -> float:
    return statistics.median(run[key] for run in runs)


def spread(runs: list[Run], key: str, unit: float = 1, digits: int = 1) -> str:
    values = [run[key] / unit for run in runs]
    return f"{statistics.median(values):.{digits}f} ({min(values):.{digits}f} to {max(values):.{digits}f})"


def row(*cells: str) -> str:
    return "| " + " | ".join(cells) + " |"
