"""Runs a peer's benchmark script with the warm-up that GraphFlux gets, or for just its first epoch.

Usage: peer.py WARM_UP_SECONDS|epoch SCRIPT ARGUMENTS..., with the peer's own Python.
"""

import argparse
import importlib
import json
import runpy
import sys
import time
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

Sizes = tuple[int, int]


def take(batches: Iterator[Sizes], seconds: float) -> tuple[list[Sizes], float]:
    taken, since = [], time.perf_counter()
    while (elapsed := time.perf_counter() - since) < seconds:
        taken.append(next(batches))
    return taken, elapsed


def main() -> None:
    mode, script = sys.argv[1:3]
    sys.path.insert(0, str(Path(script).parent))
    common: Any = importlib.import_module("common")

    def measure(peer: str, args: argparse.Namespace, build: Callable[[argparse.Namespace], Any]) -> None:
        common.torch.manual_seed(0)
        common.torch.set_num_threads(args.threads)
        job = build(args)
        if args.malloc == "keep":
            common.keep_freed_memory()
        if mode == "epoch":
            print(json.dumps({"batches": sum(1 for _ in map(job.consume, job.loader))}))
            return
        batches = common.epochs(job)
        next(batches)
        take(batches, float(mode))
        before = common.cpu_seconds()
        timed, elapsed = take(batches, args.seconds)
        own, machine = (common.cpu_seconds() - before) / elapsed
        nodes, edges = (sum(each) / len(timed) for each in zip(*timed, strict=True))
        rate = {"batches_per_s": len(timed) / elapsed, "cores_used_by_others": max(0, machine - own)}
        print(json.dumps({**rate, "nodes_per_batch": nodes, "edges_per_batch": edges}))

    common.measure = measure
    sys.argv = sys.argv[2:]
    runpy.run_path(script, run_name="__main__")


if __name__ == "__main__":
    main()
