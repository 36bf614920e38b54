"""Run GraphFlux, PyG and DGL in turn on the same graphs, and print medians, spread and ratios.

Linux only. docs/performance.md says how to prepare the folder.
"""

import argparse
import json
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from chart import bars
from contenders import TENTH, Setting, prepare
from measuring import Run, in_turn, median, row, spread

Runs = list[Run]
Key = tuple[str, str, str]

RATE = "batches_per_s"
PLAIN = ("arxiv-like", "products-like")
RIVALS = ("ours", "pyg", "dgl")
LOADS = [("load", graph) for graph in PLAIN]
STARTS = [*LOADS, ("graphs", "mol-like")]
WORKLOADS = [
    *(("sample", graph) for graph in PLAIN),
    *LOADS,
    ("hetero", "mag-like"),
    ("link", "arxiv-like"),
    ("graphs", "mol-like"),
]


@dataclass(frozen=True)
class Table:
    """A row for each workload and graph, whose cells are made from the runs of the contenders."""

    rows: list[tuple[str, str]]
    contenders: tuple[str, ...]
    heads: str
    cells: Callable[..., list[str]]

    def keys(self, workload: str, graph: str) -> list[Key]:
        return [(name, workload, graph) for name in self.contenders]


def lead(ours: Runs, *others: Runs) -> float:
    return median(ours, RATE) / max(median(other, RATE) for other in others)


def rates(*contenders: Runs) -> list[str]:
    return [spread(runs, RATE, digits=0 if median(runs, RATE) >= 100 else 1) for runs in contenders]


def gigabytes(runs: Runs) -> str:
    return spread(runs, "bytes_per_s", 1e9, 2)


def beside_peers(ours: Runs, pyg: Runs, dgl: Runs) -> list[str]:
    sizes = [
        f"{median(ours, k):,.0f} / {median(pyg, k):,.0f}" for k in ("nodes_per_batch", "edges_per_batch")
    ]
    return [*rates(ours, pyg, dgl), f"**{lead(ours, pyg, dgl):.2f}×**", *sizes]


def fewer_bytes(labor: Runs, half: Runs, pyg: Runs, dgl: Runs) -> list[str]:
    with_labor = [
        *rates(labor),
        f"**{lead(labor, pyg, dgl):.2f}×**",
        f"{median(labor, 'nodes_per_batch'):,.0f}",
    ]
    return [*with_labor, *rates(half), f"{lead(half, pyg, dgl):.2f}×"]


def share(part: Runs, whole: Runs) -> list[str]:
    return [*rates(part, whole), f"**{lead(part, whole):.0%}**"]


def with_checks(safe: Runs, unchecked: Runs, pyg: Runs, dgl: Runs) -> list[str]:
    return [*share(safe, unchecked), f"{lead(safe, pyg, dgl):.2f}×"]


def over_tcp(tcp: Runs, socket: Runs) -> list[str]:
    part = median(tcp, "bytes_per_s") / median(socket, "bytes_per_s")
    return [*rates(tcp), gigabytes(tcp), gigabytes(socket), f"**{part:.0%}**"]


def from_python(ours: Runs, pyg: Runs) -> list[str]:
    return [*rates(ours, pyg), f"**{lead(ours, pyg):.2f}×**", spread(ours, "first_batch_s")]


def from_the_start(one_batch: Runs, first: Runs, steady: Runs) -> list[str]:
    return [spread(one_batch, "seconds", digits=2), *share(first, steady)]


def first_epoch(ours: Runs, *peers: Runs) -> list[str]:
    ratio = min(median(runs, "seconds") for runs in peers) / median(ours, "seconds")
    return [*(spread(runs, "seconds") for runs in (ours, *peers)), f"**{ratio:.2f}×**"]


def by_size(one: Runs, scratch: Runs) -> list[str]:
    times = [{"ns": 1e9 / run["edges_per_s"]} for run in one]
    return [f"{median(one, 'edges_per_batch'):,.0f}", spread(times, "ns"), spread(scratch, "bytes", 1 << 20)]


def by_threads(one: Runs, two: Runs) -> list[str]:
    return [*rates(one, two), f"**{lead(two, one):.2f}×**"]


def from_disk(cold: Runs, warm: Runs) -> list[str]:
    firsts = [spread(runs, "first_batch_s") for runs in (cold, warm)]
    return [*share(cold, warm), *firsts, f"{median(cold, 'bytes_from_disk') / 2**20:,.0f}"]


TABLES = {
    "peers": Table(WORKLOADS, RIVALS, "GraphFlux|PyG|DGL|Ratio|Nodes a batch|Edges a batch", beside_peers),
    "labor": Table(
        LOADS,
        ("16-bit LABOR", "16-bit", "pyg", "dgl"),
        "16 bits and LABOR|Ratio|Nodes a batch|16 bits alone|Ratio",
        fewer_bytes,
    ),
    "shared": Table(LOADS, ("shared", "ours"), "From a worker|In process|Share", share),
    "wire": Table(LOADS, ("tcp", "socket"), "Over TCP|GB/s|Bare socket, GB/s|Share", over_tcp),
    "python": Table(LOADS, ("python", "pyg"), "From Python|PyG|Ratio|To the first batch, s", from_python),
    "start": Table(
        STARTS,
        ("first batch", "first seconds", "steady"),
        "A process for one batch, s|The first 3 s|After 10 s|Share",
        from_the_start,
    ),
    "epoch": Table(
        STARTS, ("our epoch", "pyg's epoch", "dgl's epoch"), "GraphFlux, s|PyG, s|DGL, s|Ratio", first_epoch
    ),
    "safe-links": Table(
        [("link", "arxiv-like")],
        ("safe", *RIVALS),
        "Safe defaults|Unchecked|Share|Ratio to the faster peer",
        with_checks,
    ),
    "sizes": Table(
        [("sample", TENTH), ("sample", "products-like")],
        ("one thread", "scratch"),
        "Edges a batch|An edge on one thread, ns|A thread's heap, MiB",
        by_size,
    ),
    "threads": Table(
        [("sample", "products-like"), ("load", "products-like")],
        ("one thread", "ours"),
        "One thread|One a core|Gain",
        by_threads,
    ),
    "disk": Table(
        LOADS[1:],
        ("on disk", "cached"),
        "First epoch from disk|From the cache|Share|First batch from disk, s|From the cache, s|Read, MiB",
        from_disk,
    ),
}


def show(table: Table, rows: list[tuple[str, str]], runs: dict[Key, Runs]) -> None:
    heads = table.heads.split("|")
    print(f"\n{row('Workload', 'Graph', *heads)}\n{row('---', '---', *['--:'] * len(heads))}")
    for workload, graph in rows:
        cells = table.cells(*(runs[key] for key in table.keys(workload, graph)))
        print(row(f"`{workload}`", f"`{graph}`", *cells))


def main() -> None:
    graphs = sorted({graph for table in TABLES.values() for _, graph in table.rows})
    workloads = sorted({workload for workload, _ in WORKLOADS})
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="holds the environments pyg and dgl, and graphs")
    parser.add_argument("--only", nargs="+", choices=TABLES, default=TABLES, help="tables to print")
    parser.add_argument("--workloads", nargs="+", choices=workloads, default=workloads)
    parser.add_argument("--graphs", nargs="+", choices=graphs, default=graphs)
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--seconds", type=float, default=3, help="how long each loader is timed")
    parser.add_argument("--warm-up", type=float, default=3, help="seconds from each side's first batch")
    args = parser.parse_args()
    setting = Setting(args.folder, args.seconds, args.warm_up)
    rows = {
        name: [each for each in TABLES[name].rows if each[0] in args.workloads and each[1] in args.graphs]
        for name in args.only
    }
    needed = dict.fromkeys(key for name in rows for each in rows[name] for key in TABLES[name].keys(*each))
    # Runs that are divided by each other follow each other, since a machine's speed drifts.
    keys = sorted(needed, key=lambda key: key[1:])
    measured = in_turn(args.rounds, {" ".join(key): prepare(setting, *key) for key in keys})
    (args.folder / "runs.json").write_text(json.dumps(measured, indent=1))
    runs = dict(zip(keys, measured.values(), strict=True))
    for name in filter(rows.get, rows):
        show(TABLES[name], rows[name], runs)
    if rows.get("peers") == WORKLOADS:
        leads = {each: lead(*(runs[key] for key in TABLES["peers"].keys(*each))) for each in rows["peers"]}
        title = "Batches a second, against the faster of PyG and DGL"
        (args.folder / "speed.svg").write_text(bars(title, {", ".join(k): v for k, v in leads.items()}))


if __name__ == "__main__":
    main()
