"""Measures draws at a node with millions of neighbours, in seconds for a batch of 64 seeds on one thread."""

import argparse
import json
import subprocess
import sys
import tempfile
from functools import partial
from pathlib import Path

import numpy as np
from measuring import GRAPHFLUX, Run, in_turn, output, row, spread

SEEDS = 1 << 16

# Every node seed is the hub, at a time of its own. Every link has the hub at one end.
PLANS = {
    "Uniform": "",
    "`--time`": "--time edge_time",
    "`--weight`": "--weight edge_weight",
    "`--weight --time`": "--weight edge_weight --time edge_time",
    "`--weight --disjoint`": "--weight edge_weight --disjoint",
    "Links": "--links edge --negatives 1",
    "Links, `--disjoint`": "--links edge --negatives 1 --disjoint",
    "Links, `--weight --time`": "--links edge --negatives 1 --weight edge_weight --time edge_time",
}


def write_graph(folder: Path, neighbors: int) -> None:
    """Node 0 is linked both ways to all but a hundredth of the others, so its negatives are hard to find."""
    random, nodes = np.random.default_rng(0), neighbors + neighbors // 100 + 1
    others, hub = 1 + random.permutation(nodes - 1)[:neighbors], np.zeros(neighbors, dtype=np.int64)
    graph = folder / "graph"
    graph.mkdir()
    (graph / "meta.json").write_text(json.dumps({"num_nodes": nodes}))
    np.save(graph / "edge_index.npy", np.hstack([[others, hub], [hub, others]]))
    np.save(graph / "edge_weight.npy", np.tile(random.exponential(size=neighbors).astype(np.float32), 2))
    np.save(graph / "edge_time.npy", np.tile(random.permutation(neighbors), 2))
    times = random.integers(neighbors, size=SEEDS)
    (folder / "seeds.csv").write_text("key,time\n" + "".join(f"0,{time}\n" for time in times))


def measure(folder: Path, flags: str, *timing: str) -> Run:
    seeds = "--seeds=all" if "--links" in flags else f"--seed-table={folder / 'seeds.csv'}"
    plan = [seeds, *flags.split(), "--batch-size=64", "--fanout=10,10", "--columns=none"]
    run = output(GRAPHFLUX, "bench", folder / "store", *plan, "--threads=1", *timing, "--json")
    return {"first": run["first_batch_s"], "later": 1 / run["batches_per_s"]}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--neighbors", type=int, default=5_000_000)
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--warm-up", type=float, default=3, help="seconds")
    parser.add_argument("--seconds", type=float, default=3)
    args = parser.parse_args()
    timing = f"--warm-up={args.warm_up}", f"--seconds={args.seconds}"
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        write_graph(folder, args.neighbors)
        subprocess.run(
            [GRAPHFLUX, "import", folder / "graph", folder / "store"], check=True, stdout=sys.stderr
        )
        runs = in_turn(
            args.rounds, {plan: partial(measure, folder, flags, *timing) for plan, flags in PLANS.items()}
        )

    print(row("Plan", "First batch, with all that is built for it, s", "A later batch, s"))
    print(row("---", "--:", "--:"))
    for plan, rounds in runs.items():
        print(row(plan, spread(rounds, "first", digits=2), spread(rounds, "later", digits=5)))


if __name__ == "__main__":
    main()
