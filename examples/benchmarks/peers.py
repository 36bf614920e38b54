"""Run GraphFlux, PyG and DGL in turn on the same graphs, and print medians, spread and ratios.

Linux only. docs/performance.md says how to prepare the two folders.
"""

import argparse
import subprocess
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

from measuring import GRAPHFLUX, Run, in_turn, median, output, row, spread

GRAPHS = ("arxiv-like", "products-like")
COLUMNS = {"sample": "none", "load": "x,y"}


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
