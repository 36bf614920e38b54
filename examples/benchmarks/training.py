"""Train the same GraphSAGE with GraphFlux and with PyG in turn, and count the bytes that cross the wire.

Linux only. docs/performance.md says how to prepare the folder.
"""

import argparse
import os
from collections.abc import Callable
from pathlib import Path

from contenders import store, worker
from measuring import GRAPHFLUX, Run, in_turn, median, output, row, spread

GRAPH = "arxiv-like"

# As for PyG's fastest loading: glibc reuses freed memory, so that a batch faults in no fresh pages.
KEEP_MEMORY = "GLIBC_TUNABLES=glibc.malloc.mmap_max=0:glibc.malloc.trim_threshold=8589934592"


def train(epochs: int, *source: str | Path) -> Run:
    return output(GRAPHFLUX, "train", *source, "--fanout", "15,10,5", "--epochs", str(epochs), "--json")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="holds the environment pyg, and graphs")
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--epochs", type=int, default=2)
    args = parser.parse_args()
    graph, ours = args.folder / "graphs" / GRAPH, store(args.folder, GRAPH, "float32")
    os.environ.pop("OMP_NUM_THREADS", None)

    def pyg(workers: int) -> Callable[[], Run]:
        script = Path(__file__).with_name("pyg_training.py")
        flags = f"--epochs {args.epochs} --workers {workers}".split()
        return lambda: output("env", KEEP_MEMORY, args.folder / "pyg/bin/python", "-B", script, graph, *flags)

    runs = in_turn(
        args.rounds,
        {"GraphFlux": lambda: train(args.epochs, ours), "PyG, no worker": pyg(0), "PyG, one worker": pyg(1)},
    )
    fastest_peer = min(median(each, "epoch_seconds") for name, each in runs.items() if name != "GraphFlux")
    print(row("Trainer", "An epoch, s", "Waiting for data, %", "Speed"))
    print(row("---", *["--:"] * 3))
    for name, each in runs.items():
        speed = f"{fastest_peer / median(each, 'epoch_seconds'):.1f}×"
        print(row(name, spread(each, "epoch_seconds"), spread(each, "loader_wait_share", 0.01), speed))

    with worker(ours) as address:
        whole, ids = (
            train(1, "--workers", address, *flags)["bytes_per_batch"]
            for flags in ([], ["--features-on-device"])
        )
    print(f"\nBytes a batch from a worker: {whole:,.0f}")
    print(f"With features on the trainer: {ids:,.0f} ({ids / whole:.1%})")


if __name__ == "__main__":
    main()
