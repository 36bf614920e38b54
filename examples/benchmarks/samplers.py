"""Measures each sampler beside its counterpart in PyG. Neither side gathers columns."""

import argparse
import os
import subprocess
import sys
from functools import partial
from pathlib import Path

from measuring import GRAPHFLUX, in_turn, median, output, row, spread

# For each row: our sampler, its options, and further flags. pyg_samplers.py has the same settings.
SAMPLERS = {
    "saint": ("saint", "", "--drop-last"),
    "shadow": ("shadow", "", "--drop-last"),
    "hgt": ("hgt", "budget=1024,1024,1024,1024", "--drop-last"),
    "parts": ("parts", "column=y", "--batch-size=2"),
    "random parts": ("parts", "parts=20", ""),
    "walk": ("walk", "walks_per_node=10", "--drop-last"),
    "biased walk": ("walk", "walks_per_node=10 p=0.5 q=2", "--drop-last"),
    "metapath walk": ("walk", "walks_per_node=10 metapath=edge,edge", "--drop-last"),
}


def flags(name: str) -> list[str]:
    sampler, options, more = SAMPLERS[name]
    plan = [f"--sampler={sampler}", *(f"--sampler-option={each}" for each in options.split()), *more.split()]
    return [*plan, "--seeds=all", "--columns=none", "--json"]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("python", type=Path, help="one that has PyG, pyg-lib, torch-sparse and torch-cluster")
    parser.add_argument("folder", type=Path, help="holds graphs")
    parser.add_argument("--graph", default="arxiv-like")
    parser.add_argument("--samplers", nargs="+", choices=list(SAMPLERS), default=list(SAMPLERS))
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--warm-up", type=float, default=10, help="seconds, for both sides")
    parser.add_argument("--seconds", type=float, default=3)
    args = parser.parse_args()
    graph, store = args.folder / "graphs" / args.graph, args.folder / "stores" / f"{args.graph}-samplers"
    subprocess.run([GRAPHFLUX, "import", graph, store, "--overwrite"], check=True, stdout=sys.stderr)
    script = Path(__file__).with_name("pyg_samplers.py")
    times = f"--warm-up={args.warm_up}", f"--seconds={args.seconds}"

    print(row("Sampler", "GraphFlux", "PyG", "Ratio", "Edges a batch, ours and PyG's"))
    print(row("---", *["--:"] * 4))
    for name in args.samplers:
        peer = partial(output, args.python, script, graph, name, "--workers")
        workers = peer("0", str(len(os.sched_getaffinity(0))))["workers"]
        timed = {
            "graphflux": partial(output, GRAPHFLUX, "bench", store, *flags(name), *times),
            "pyg": partial(peer, str(workers), *times),
        }
        ours, theirs = in_turn(args.rounds, dict(timed)).values()
        ratio = median(ours, "batches_per_s") / median(theirs, "batches_per_s")
        rates = (spread(runs, "batches_per_s", digits=0) for runs in (ours, theirs))
        edges = ", ".join(f"{median(runs, 'edges_per_batch'):,.0f}" for runs in (ours, theirs))
        print(row(name, *rates, f"{ratio:.1f}×", edges), flush=True)


if __name__ == "__main__":
    main()
