"""Measures batches a second from one sampling thread to one for each core, without features and with."""

import argparse
import os
from functools import partial
from pathlib import Path

from measuring import GRAPHFLUX, in_turn, median, output, row, spread

WORKLOADS = {"sample": ["--columns=none"], "load": []}

# Two batches of `products-like` for each thread. A smaller budget would leave threads idle.
MIB_A_THREAD = 512


def thread_counts() -> list[int]:
    cores = len(os.sched_getaffinity(0))
    return sorted({cores, *(1 << power for power in range(cores.bit_length()))})


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("store", type=Path)
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--warm-up", type=float, default=5, help="seconds")
    parser.add_argument("--seconds", type=float, default=5)
    args = parser.parse_args()
    counts = thread_counts()
    bench = [GRAPHFLUX, "bench", args.store, "--fanout=15,10,5", "--drop-last", "--json"]
    bench += [f"--warm-up={args.warm_up}", f"--seconds={args.seconds}"]
    bench += [f"--memory={max(2048, MIB_A_THREAD * counts[-1])}MiB"]
    runs = in_turn(
        args.rounds,
        {
            f"{workload} {count}": partial(output, *bench, *flags, f"--threads={count}")
            for workload, flags in WORKLOADS.items()
            for count in counts
        },
    )

    print(row("Workload", "Threads", "Batches a second", "Gain"))
    print(row("---", "--:", "--:", "--:"))
    for workload in WORKLOADS:
        for count in counts:
            rounds = runs[f"{workload} {count}"]
            gain = median(rounds, "batches_per_s") / median(runs[f"{workload} 1"], "batches_per_s")
            print(row(f"`{workload}`", str(count), spread(rounds, "batches_per_s"), f"{gain:.2f}"))


if __name__ == "__main__":
    main()
