"""Time a loader from its construction to its first batch, beside PyG's own, each run in a new process."""

import argparse
import functools
import json
import sys
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
import torch
import torch_geometric.loader
from measuring import Run, in_turn, output, row, spread, watch_others
from torch_geometric.data import Data

sys.path.insert(0, str(Path(__file__).resolve().parents[2] / "connectors/python/src"))

import graphflux

SIDES = {"GraphFlux": graphflux, "PyG": torch_geometric.loader}
FURTHER_LOADERS = 5
# The cores that others use are counted in ticks, so a shorter run cannot tell them.
SHORTEST_RUN_SECONDS = 1


def first_batch_seconds(make: Callable[[], Any]) -> float:
    start = time.perf_counter()
    loader = make()
    next(iter(loader))
    return time.perf_counter() - start


def small(side: Any) -> Run:
    def on_a_new_graph() -> float:
        edges = torch.randint(200, (2, 1600))
        data = Data(x=torch.randn(200, 16), y=torch.randint(3, (200,)), edge_index=edges)
        return first_batch_seconds(lambda: side.NeighborLoader(data, [10, 5], batch_size=64, shuffle=True))

    first, *further = (on_a_new_graph() for _ in range(1 + FURTHER_LOADERS))
    return {"200 nodes": first, "A further graph of 200 nodes, the slowest of five": max(further)}


def large(side: Any, graph: Path) -> Run:
    x, y, edges, seeds = (
        torch.from_numpy(np.load(graph / f"{name}.npy")) for name in ("x", "y", "edge_index", "train_idx")
    )
    # The file's edges are sorted, which would spare both sides most of their work.
    edges = edges[:, torch.randperm(edges.size(1))]
    make = functools.partial(side.NeighborLoader, Data(x=x, y=y, edge_index=edges), [15, 10, 5], seeds)
    return {f"`{graph.name}`": first_batch_seconds(lambda: make(batch_size=1024, shuffle=True))}


def run_once(side: Any, graph: Path | None) -> Run:
    torch.manual_seed(0)
    others = watch_others()
    time.sleep(SHORTEST_RUN_SECONDS)
    return (large(side, graph) if graph else small(side)) | {"cores_used_by_others": others()}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("graph", type=Path, nargs="?", help="a folder with edge_index, x, y and train_idx")
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--once", choices=SIDES, help="time this side in this process, and print JSON")
    args = parser.parse_args()
    if args.once:
        print(json.dumps(run_once(SIDES[args.once], args.graph)))
        return

    print(row("To the first batch, s", *SIDES), row("---", *["--:"] * len(SIDES)), sep="\n")
    for case in [[], [args.graph]] if args.graph else [[]]:
        call = [sys.executable, "-B", __file__, *case, "--once"]
        runs = in_turn(args.rounds, {side: functools.partial(output, *call, side) for side in SIDES})
        for name in runs["PyG"][0]:
            if name != "cores_used_by_others":
                print(row(name, *(spread(runs[side], name, digits=3) for side in SIDES)))


if __name__ == "__main__":
    main()
