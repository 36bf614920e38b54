"""Run GraphFlux, PyG and DGL in turn on the same graphs, and print medians, spread and ratios.

Linux only. docs/performance.md says how to prepare the two folders.
"""

import argparse
import subprocess
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from measuring import GRAPHFLUX, Run, in_turn, median, output, row, spread

PLAIN_GRAPHS = ("arxiv-like", "products-like")
UNSAFE_LINKS = ("--keep-supervision", "--unchecked-negatives")

# Run by a peer's Python, so that the positives are the ones that the peers' own code picks.
WRITE_POSITIVES = """
import sys
import numpy as np
scripts, edge_index, target = sys.argv[1:]
sys.path.insert(0, scripts)
from common import link_positives
edges = np.load(edge_index)
pairs = edges[:, link_positives(edges.shape[1]).numpy()].T
np.savetxt(target, pairs, fmt="%d", delimiter=",", header="src,dst", comments="")
"""


@dataclass(frozen=True)
class Workload:
    graphs: tuple[str, ...]
    flags: str


WORKLOADS = {
    "sample": Workload(PLAIN_GRAPHS, "--fanout 15,10,5 --columns none"),
    "load": Workload(PLAIN_GRAPHS, "--fanout 15,10,5 --columns x,y"),
    "hetero": Workload(("mag-like",), "--node-type paper --fanout 10,10 --columns x,y"),
    "link": Workload(
        ("arxiv-like",), "--links edge --negatives 1 --negative-mode triplet --fanout 10,5 --columns x"
    ),
    "graphs": Workload(("mol-like",), "--seeds all --batch-size 128 --columns x,edge_attr,y"),
}
OTHER_TABLES = ("python", "shared", "wire", "safe-links", "labor")


@cache
def store(folder: Path, graph: str) -> Path:
    source, target = folder / "graphs" / graph, folder / "stores" / graph
    subprocess.run([GRAPHFLUX, "import", source, target, "--overwrite"], check=True, stdout=sys.stderr)
    return target


@cache
def positives(folder: Path, scripts: Path, graph: str) -> Path:
    edges, target = folder / "graphs" / graph / "edge_index.npy", folder / "stores" / f"{graph}-links.csv"
    subprocess.run(
        [folder / "pyg/bin/python", "-B", "-c", WRITE_POSITIVES, scripts, edges, target], check=True
    )
    return target


@contextmanager
def worker(served: Path) -> Iterator[str]:
    command: list[str | Path] = [GRAPHFLUX, "serve", served, "--port", "0", "--exit-with-stdin"]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as process:
        assert process.stdout is not None
        yield process.stdout.readline().split()[-1]


def bench(args: argparse.Namespace, workload: str, *more: str | Path) -> Run:
    plan = [*WORKLOADS[workload].flags.split(), "--drop-last"]
    return output(GRAPHFLUX, "bench", *more, *plan, "--seconds", str(args.seconds), "--json")


def ours(args: argparse.Namespace, workload: str, graph: str, *flags: str) -> Callable[[], Run]:
    """Prepares the inputs now, and gives the run to be timed."""
    inputs: list[str | Path] = [store(args.folder, graph)]
    if workload == "link":
        inputs += ["--seed-table", positives(args.folder, args.scripts, graph)]
    return lambda: bench(args, workload, *inputs, *flags)


def peer(args: argparse.Namespace, name: str, workload: str, graph: str) -> Callable[[], Run]:
    python, script = args.folder / name / "bin/python", args.scripts / f"bench_{name}.py"
    source = args.folder / "graphs" / graph
    return lambda: output(python, "-B", script, source, workload, "--seconds", str(args.seconds))


def from_worker(args: argparse.Namespace, graph: str, *flags: str) -> Callable[[], Run]:
    served = store(args.folder, graph)

    def run() -> Run:
        with worker(served) as address:
            return bench(args, "load", "--workers", address, *flags)

    return run


def compare_loaders(args: argparse.Namespace, graph: str, workload: str) -> str:
    like_peers = UNSAFE_LINKS if workload == "link" else ()
    peers = {name: peer(args, name, workload, graph) for name in ("pyg", "dgl")}
    runs = in_turn(args.rounds, {"ours": ours(args, workload, graph, *like_peers), **peers})
    own, pyg, dgl = (median(each, "batches_per_s") for each in runs.values())
    sizes = [
        f"{median(runs['ours'], key):,.0f} / {median(runs['pyg'], key):,.0f}"
        for key in ("nodes_per_batch", "edges_per_batch")
    ]
    rates = [spread(each, "batches_per_s") for each in runs.values()]
    return row(f"`{workload}`", f"`{graph}`", *rates, f"**{own / max(pyg, dgl):.1f}×**", *sizes)


def compare_python(args: argparse.Namespace, graph: str) -> str:
    script, source = Path(__file__).with_name("python_load.py"), args.folder / "graphs" / graph
    call = (args.folder / "pyg/bin/python", "-B", script, source, "--seconds", str(args.seconds))
    runs = in_turn(args.rounds, {"ours": lambda: output(*call), "pyg": peer(args, "pyg", "load", graph)})
    ratio = median(runs["ours"], "batches_per_s") / median(runs["pyg"], "batches_per_s")
    rates = [spread(each, "batches_per_s") for each in runs.values()]
    return row(f"`{graph}`", *rates, f"**{ratio:.1f}×**", spread(runs["ours"], "first_batch_s"))


def compare_shared(args: argparse.Namespace, graph: str) -> str:
    runs = in_turn(args.rounds, {"worker": from_worker(args, graph), "local": ours(args, "load", graph)})
    share = median(runs["worker"], "batches_per_s") / median(runs["local"], "batches_per_s")
    return row(f"`{graph}`", *(spread(each, "batches_per_s") for each in runs.values()), f"**{share:.0%}**")


def compare_wire(args: argparse.Namespace, graph: str) -> str:
    contenders = {
        "worker": from_worker(args, graph, "--no-shared-memory"),
        "socket": lambda: output(sys.executable, args.scripts / "loopback.py"),
    }
    runs = in_turn(args.rounds, contenders)
    share = median(runs["worker"], "bytes_per_s") / median(runs["socket"], "bytes_per_s")
    rates = [spread(each, "bytes_per_s", 1e9, 2) for each in runs.values()]
    return row(f"`{graph}`", spread(runs["worker"], "batches_per_s"), *rates, f"**{share:.0%}**")


def compare_safe_links(args: argparse.Namespace, graph: str) -> str:
    contenders = {"safe": ours(args, "link", graph), "unsafe": ours(args, "link", graph, *UNSAFE_LINKS)}
    runs = in_turn(args.rounds, contenders)
    share = median(runs["safe"], "batches_per_s") / median(runs["unsafe"], "batches_per_s")
    return row(f"`{graph}`", *(spread(each, "batches_per_s") for each in runs.values()), f"**{share:.0%}**")


def compare_labor(args: argparse.Namespace, graph: str) -> str:
    contenders = {"uniform": ours(args, "load", graph), "labor": ours(args, "load", graph, "--labor")}
    runs = in_turn(args.rounds, contenders)
    uniform, labor = (median(each, "nodes_per_batch") for each in runs.values())
    rates = [spread(each, "batches_per_s") for each in runs.values()]
    return row(f"`{graph}`", f"{uniform:,.0f}", f"{labor:,.0f}", f"**{labor / uniform:.0%}**", *rates)


def table(names: list[str], figures: list[str], rows: Iterator[str]) -> None:
    """Prints each row as it is measured, and nothing if there is none."""
    for index, line in enumerate(rows):
        if index == 0:
            print(f"\n{row(*names, *figures)}\n{row(*['---'] * len(names), *['--:'] * len(figures))}")
        print(line, flush=True)


def main() -> None:
    parts = [*WORKLOADS, *OTHER_TABLES]
    graphs = sorted({graph for workload in WORKLOADS.values() for graph in workload.graphs})
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("scripts", type=Path, help="holds bench_pyg.py, bench_dgl.py and loopback.py")
    parser.add_argument("folder", type=Path, help="holds the environments pyg and dgl, and graphs")
    parser.add_argument("--only", nargs="+", choices=parts, default=parts, help="workloads and tables to run")
    parser.add_argument("--graphs", nargs="+", choices=graphs, default=graphs, help="graphs to run them on")
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--seconds", type=float, default=5, help="how long each loader is timed")
    args = parser.parse_args()

    def chosen(part: str, workload: str) -> list[str]:
        return [graph for graph in WORKLOADS[workload].graphs if part in args.only and graph in args.graphs]

    table(
        ["Workload", "Graph"],
        ["GraphFlux", "PyG", "DGL", "Ratio", "Nodes a batch", "Edges a batch"],
        (compare_loaders(args, graph, name) for name in WORKLOADS for graph in chosen(name, name)),
    )
    table(
        ["Graph"],
        ["GraphFlux", "PyG", "Ratio", "To the first batch, s"],
        (compare_python(args, graph) for graph in chosen("python", "load")),
    )
    table(
        ["Graph"],
        ["From a worker, batches/s", "In process, batches/s", "Share"],
        (compare_shared(args, graph) for graph in chosen("shared", "load")),
    )
    table(
        ["Graph"],
        ["Batches/s", "From a worker, GB/s", "Bare socket, GB/s", "Share"],
        (compare_wire(args, graph) for graph in chosen("wire", "load")),
    )
    table(
        ["Graph"],
        ["Safe defaults, batches/s", "Unchecked, batches/s", "Share"],
        (compare_safe_links(args, graph) for graph in chosen("safe-links", "link")),
    )
    table(
        ["Graph"],
        ["Uniform, nodes", "LABOR, nodes", "Share", "Uniform, batches/s", "LABOR, batches/s"],
        (compare_labor(args, graph) for graph in chosen("labor", "load")),
    )


if __name__ == "__main__":
    main()
