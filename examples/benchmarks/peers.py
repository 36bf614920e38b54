"""Run GraphFlux, PyG and DGL in turn on the same graphs, and print medians, spread and ratios.

Linux only. docs/performance.md says how to prepare the two folders.
"""

import argparse
import json
import os
import statistics
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

Run = dict[str, float]

GRAPHFLUX = Path(__file__).resolve().parents[2] / "graphflux"
GRAPHS = ("arxiv-like", "products-like")
COLUMNS = {"sample": "none", "load": "x,y"}
MOST_CORES_USED_BY_OTHERS = 0.1
MOST_TRIES = 5


def output(*command: str | Path) -> Run:
    """The JSON object on the last line that a command prints."""
    printed = subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout
    run: Run = json.loads(printed.splitlines()[-1])
    return run


def others_cpu_seconds() -> float:
    """CPU time of the whole machine, less that of this process and the children it has waited for."""
    user, nice, system, *_, steal = map(int, Path("/proc/stat").read_text().split()[1:9])
    return (user + nice + system + steal) / os.sysconf("SC_CLK_TCK") - sum(os.times()[:4])


def undisturbed(measure: Callable[[], Run]) -> Run:
    for _ in range(MOST_TRIES):
        start, before = time.monotonic(), others_cpu_seconds()
        run = measure()
        others = (others_cpu_seconds() - before) / (time.monotonic() - start)
        if run.get("cores_used_by_others", others) <= MOST_CORES_USED_BY_OTHERS:
            return run
    sys.exit("Other programs keep using the cores. Stop them, and run this again.")


@contextmanager
def worker(store: Path) -> Iterator[str]:
    command: list[str | Path] = [GRAPHFLUX, "serve", store, "--port", "0", "--exit-with-stdin"]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as process:
        assert process.stdout is not None
        yield process.stdout.readline().split()[-1]


def bench(workload: str, *source: str | Path) -> Run:
    plan = ["--fanout", "15,10,5", "--drop-last", "--columns", COLUMNS[workload]]
    return output(GRAPHFLUX, "bench", *source, *plan, "--seconds", "5", "--json")


def bench_remote(store: Path) -> Run:
    with worker(store) as address:
        return bench("load", "--workers", address)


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


def compare_loaders(args: argparse.Namespace, graph: str, workload: str) -> str:
    def peer(name: str) -> Callable[[], Run]:
        python, script = args.folder / name / "bin/python", args.scripts / f"bench_{name}.py"
        return lambda: output(python, "-B", script, args.folder / "graphs" / graph, workload)

    store = args.folder / "stores" / graph
    contenders = {"ours": lambda: bench(workload, store), "pyg": peer("pyg"), "dgl": peer("dgl")}
    runs = in_turn(args.rounds, contenders)
    ours, pyg, dgl = (median(each, "batches_per_s") for each in runs.values())
    sizes = [
        f"{median(runs['ours'], key):,.0f} / {median(runs['pyg'], key):,.0f}"
        for key in ("nodes_per_batch", "edges_per_batch")
    ]
    rates = [spread(each, "batches_per_s") for each in runs.values()]
    return row(f"`{workload}`", f"`{graph}`", *rates, f"**{ours / max(pyg, dgl):.1f}×**", *sizes)


def compare_wire(args: argparse.Namespace, graph: str) -> str:
    contenders = {
        "worker": lambda: bench_remote(args.folder / "stores" / graph),
        "socket": lambda: output(sys.executable, args.scripts / "loopback.py"),
    }
    runs = in_turn(args.rounds, contenders)
    share = median(runs["worker"], "bytes_per_s") / median(runs["socket"], "bytes_per_s")
    rates = [spread(each, "bytes_per_s", 1e9, 2) for each in runs.values()]
    return row(f"`{graph}`", spread(runs["worker"], "batches_per_s"), *rates, f"**{share:.0%}**")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("scripts", type=Path, help="holds bench_pyg.py, bench_dgl.py and loopback.py")
    parser.add_argument("folder", type=Path, help="holds the environments pyg and dgl, and graphs")
    parser.add_argument("--rounds", type=int, default=3)
    args = parser.parse_args()
    for graph in GRAPHS:
        source, store = args.folder / "graphs" / graph, args.folder / "stores" / graph
        subprocess.run([GRAPHFLUX, "import", source, store, "--overwrite"], check=True, stdout=sys.stderr)

    print(row("Workload", "Graph", "GraphFlux", "PyG", "DGL", "Ratio", "Nodes a batch", "Edges a batch"))
    print(row("---", "---", *["--:"] * 6))
    for workload in COLUMNS:
        for graph in GRAPHS:
            print(compare_loaders(args, graph, workload), flush=True)
    print()
    print(row("Graph", "Batches/s", "From a worker, GB/s", "Bare socket, GB/s", "Share"))
    print(row("---", *["--:"] * 4))
    for graph in GRAPHS:
        print(compare_wire(args, graph), flush=True)


if __name__ == "__main__":
    main()
