"""Imports and samples a random graph that is larger than the memory left to it.

This process holds all other free memory meanwhile, so run it on a Linux machine with no swap and no
other work. The default size needs 45 GB of disk.
"""

import argparse
import os
import re
import subprocess
import time
from pathlib import Path

import numpy as np
from measuring import GRAPHFLUX, output, row

CHUNK = 1 << 25
WIDTH = 16
PLAN = ("--fanout", "15,10", "--columns", "x,e_id", "--json")


def write_random(path: Path, shape: tuple[int, int], dtype: str, below: int) -> None:
    random = np.random.default_rng(len(path.name))
    with path.open("wb") as file:
        header = {"descr": np.dtype(dtype).str, "fortran_order": False, "shape": shape}
        np.lib.format.write_array_header_1_0(file, header)
        for start in range(0, shape[0] * shape[1], CHUNK):
            count = min(CHUNK, shape[0] * shape[1] - start)
            random.integers(below, size=count, dtype=np.int32).astype(dtype, copy=False).tofile(file)


def available() -> int:
    return int(re.findall(r"MemAvailable: +(\d+)", Path("/proc/meminfo").read_text())[0]) << 10


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="a new folder, which it leaves for you to delete")
    parser.add_argument("--edges", type=int, default=10**9)
    parser.add_argument("--memory", type=float, default=6, help="the GB that are left, page cache included")
    parser.add_argument("--seconds", default="20", help="of the warm-up, and again of the timing")
    args = parser.parse_args()
    source, store, nodes = args.folder / "arrays", args.folder / "store", args.edges // 25
    source.mkdir(parents=True)
    write_random(source / "edge_index.npy", (2, args.edges), "int32", nodes)
    write_random(source / "x.npy", (nodes, WIDTH), "float32", 100)

    os.environ["GRAPHFLUX_JAVA_OPTS"] = "-Xmx1500m"
    # If memory runs out all the same, this process is the one to go.
    Path("/proc/self/oom_score_adj").write_text("1000")
    held = np.ones(max(0, available() - int(args.memory * 1e9)), np.uint8)
    start = time.perf_counter()
    subprocess.run([GRAPHFLUX, "import", source, store], check=True, stdout=subprocess.DEVNULL)
    imported = time.perf_counter() - start
    timing = ("--warm-up", args.seconds, "--seconds", args.seconds)
    capped = output(GRAPHFLUX, "bench", store, *PLAN, *timing)
    del held
    free = output(GRAPHFLUX, "bench", store, *PLAN, *timing)

    size = sum(file.stat().st_size for file in store.iterdir())
    print(f"{args.edges:,} edges, {nodes:,} nodes, {size / 1e9:.1f} GB, imported in {imported:.0f} s\n")
    print(row("Memory, GB", "First batch, s", "Batches/s"), row(*["--:"] * 3), sep="\n")
    for memory, run in ((args.memory, capped), (available() / 1e9, free)):
        print(row(f"{memory:.0f}", f"{run['first_batch_s']:.1f}", f"{run['batches_per_s']:.2f}"))


if __name__ == "__main__":
    main()
